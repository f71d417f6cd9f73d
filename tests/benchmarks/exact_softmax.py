"""A step of the exact softmax on pair counts, beside the one-hot program on torch.

    python tests/benchmarks/exact_softmax.py TEXT

It takes the first 5,000 words of TEXT. Both sides start from the same float32 weights and use Adam.
"""

import statistics
import sys
import time
from pathlib import Path

import numpy as np
import torch

import tinygrad_w2v as ours
from tinygrad_w2v.word2vec import Vocabulary, one_hot, skipgram_pairs, tokenize
from tinygrad_w2v.word2vec.models import SoftmaxSkipGram


def timed_steps(library, parameters, loss):
    """Each item is the milliseconds of one more step, and its loss."""
    optimizer = library.optim.Adam(parameters, lr=0.05)
    while True:
        started = time.perf_counter()
        optimizer.zero_grad()
        err = loss()
        err.backward()
        optimizer.step()
        yield 1000 * (time.perf_counter() - started), err.item()


def main(path):
    tokens = tokenize(Path(path).read_text(encoding="utf-8"))[:5000]
    vocabulary = Vocabulary(tokens)
    pairs = skipgram_pairs(vocabulary.encode(tokens), window=2)
    x, y = (torch.tensor(one_hot(ids, len(vocabulary))).float() for ids in pairs.T)
    tables = np.random.default_rng(0).standard_normal((2, len(vocabulary), 24), np.float32) / 10

    counts, model = ours.tensor((x.T @ y).numpy()), SoftmaxSkipGram(*map(ours.tensor, tables))
    w1, w2 = (torch.tensor(table, requires_grad=True) for table in tables)
    cross_entropy = torch.nn.CrossEntropyLoss(reduction="sum")
    sides = {
        "tinygrad_w2v, counts": timed_steps(ours, model.parameters(), lambda: model(counts)),
        "torch, one-hot": timed_steps(torch, [w1, w2], lambda: cross_entropy(x @ w1 @ w2.T, y)),
    }
    steps = {name: [] for name in sides}
    for _ in range(3):  # taking turns
        for name, side in sides.items():
            steps[name] += [next(side) for _ in range(8)]

    print(f"{len(tokens):,} words, {len(vocabulary):,} in the vocabulary, {len(pairs):,} pairs")
    medians = [statistics.median(took for took, _ in steps[name]) for name in sides]
    for name, median in zip(sides, medians):
        loss = steps[name][-1][1] / len(pairs)
        print(
            f"{name:22}{median:7.1f} ms a step {median / medians[0]:6.1f}x   last loss {loss:.4f}"
        )


if __name__ == "__main__":
    main(sys.argv[1]) if len(sys.argv) == 2 else sys.exit(__doc__)
