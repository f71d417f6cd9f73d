"""Stage 1: skip-gram in plain numpy, with the gradients worked out by hand (docs/model.md)."""

import numpy as np

from tinygrad_w2v.word2vec import Vocabulary, one_hot, skipgram_pairs, tokenize

tokens = tokenize("The quick brown fox jumps over the lazy dog.")
vocabulary = Vocabulary(tokens)
pairs = skipgram_pairs(vocabulary.encode(tokens), window=2)
x = one_hot(pairs[:, 0], len(vocabulary))  # a row for each pair: its centre word
y = one_hot(pairs[:, 1], len(vocabulary))  # and its context word

np.random.seed(0)
w1 = np.random.randn(len(vocabulary), 10)  # a vector for each centre word: the result
w2 = np.random.randn(10, len(vocabulary))  # a vector for each context word
lr = 0.05


def model(x):
    scores = x @ w1 @ w2
    exps = np.exp(scores - scores.max(axis=1, keepdims=True))
    return exps / exps.sum(axis=1, keepdims=True)


for _ in range(20):
    p = model(x)
    err = -np.sum(np.log(p) * y)
    print(f"{err:.6f}")

    grad_scores = p - y
    grad_w2 = (x @ w1).T @ grad_scores
    grad_w1 = x.T @ grad_scores @ w2.T

    w1 -= lr * grad_w1
    w2 -= lr * grad_w2

quick = one_hot(vocabulary.encode(["quick"]), len(vocabulary))
likeliest = (-model(quick)[0]).argsort()[:3]
print("likeliest around quick:", sorted(vocabulary.words[i] for i in likeliest))
