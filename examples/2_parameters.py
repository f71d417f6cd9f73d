"""Stage 2: the weights become parameters, and `backward()` works the gradients out."""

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
        self.w1 = nn.Parameter(torch.tensor(w1), requires_grad=True)
        self.w2 = nn.Parameter(torch.tensor(w2), requires_grad=True)
        self.softmax = nn.Softmax(dim=1)

    def forward(self, x):
        return self.softmax(x @ self.w1 @ self.w2)


model = SkipGram()

for _ in range(20):
    p = model(x)
    err = -torch.sum(torch.log(p) * y)
    print(f"{err.data.item():.6f}")

    model.zero_grad()
    err.backward()

    with torch.no_grad():
        model.w1 -= lr * model.w1.grad
        model.w2 -= lr * model.w2.grad

quick = torch.tensor(one_hot(vocabulary.encode(["quick"]), len(vocabulary)))
likeliest = (-model(quick)[0]).argsort()[:3]
print("likeliest around quick:", sorted(vocabulary.words[i] for i in likeliest))
