"""An article about the sun, in three dimensions. The picture needs the plot extra."""

import tinygrad_w2v as torch
from tinygrad_w2v import nn, optim
from tinygrad_w2v.word2vec import ARTICLE, Vocabulary, WordVectors, skipgram_pairs, tokenize
from tinygrad_w2v.word2vec.plots import plot

tokens = tokenize(ARTICLE.read_text(encoding="utf-8"))
vocabulary = Vocabulary(tokens)

# The loss needs only how often each pair occurs: a row for each word, not one for each pair.
counts = torch.zeros(len(vocabulary), len(vocabulary))
for centre, context in skipgram_pairs(vocabulary.encode(tokens), window=2).tolist():
    counts[centre, context] += 1

torch.manual_seed(0)
model = nn.Sequential(
    nn.Embedding(len(vocabulary), 3),  # picks the row of W1 that a one-hot row would
    nn.Linear(3, len(vocabulary), bias=False),
)
loss = nn.CrossEntropyLoss(reduction="sum")
optimizer = optim.AdamW(model.parameters(), lr=0.1, weight_decay=0.1)
words = torch.arange(len(vocabulary))

for step in range(501):
    err = loss(model(words), counts) / counts.sum()
    if step % 100 == 0:
        print(f"step {step:3}  loss {err.item():.4f}")

    optimizer.zero_grad()
    err.backward()
    optimizer.step()

vectors = WordVectors(vocabulary.words, model[0].weight.detach().numpy())
for word in ["sunrise", "morning", "rises"]:
    print(f"{word}:", ", ".join(near for near, _ in vectors.most_similar(word, topn=3)))
plot(vectors, "sun.png", vocabulary.words)
print("drew sun.png")
