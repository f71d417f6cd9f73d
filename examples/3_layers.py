"""Stage 3: layers hold the parameters, and the softmax moves into the loss."""

import numpy as np

import tinygrad_w2v as torch
from tinygrad_w2v import nn
from tinygrad_w2v.word2vec import Vocabulary, one_hot, skipgram_pairs, tokenize

tokens = tokenize("The quick brown fox jumps over the lazy dog.")
vocabulary = Vocabulary(tokens)
pairs = skipgram_pairs(vocabulary.encode(tokens), window=2)
x = torch.tensor(one_hot(pairs[:, 0], len(vocabulary)))  # each pair's centre word
y = torch.tensor(one_hot(pairs[:, 1], len(vocabulary)))  # and its context word

np.random.seed(0)
w1 = np.random.randn(len(vocabulary), 10)  # a vector for each centre word: the result
w2 = np.random.randn(10, len(vocabulary))  # a vector for each context word
lr = 0.05


class SkipGram(nn.Module):
    def __init__(self):
        super().__init__()
        self.layers = nn.Sequential(
            nn.Linear(len(vocabulary), 10, bias=False), nn.Linear(10, len(vocabulary), bias=False)
        )
        self.layers[0].weight = nn.Parameter(torch.from_numpy(w1.T))  # Linear stores Wᵀ
        self.layers[1].weight = nn.Parameter(torch.from_numpy(w2.T))

    def forward(self, x):
        return self.layers(x)


model = SkipGram()
loss = nn.CrossEntropyLoss(reduction="sum")

for _ in range(20):
    err = loss(model(x), y)
    print(f"{err.data.item():.6f}")

    model.zero_grad()
    err.backward()

    with torch.no_grad():
        for layer in model.layers:
            layer.weight -= lr * layer.weight.grad

quick = torch.tensor(one_hot(vocabulary.encode(["quick"]), len(vocabulary)))
likeliest = (-model(quick)[0]).argsort()[:3]
print("likeliest around quick:", sorted(vocabulary.words[i] for i in likeliest))
