"""Training on a small text. It is Python's own language reference, which every install has."""

from functools import partial
from pydoc_data.topics import topics

import numpy as np
import torch
from loops import stepper
from vector_files import python
from word_vectors import GENSIM, SKIP_GRAM

import tinygrad_w2v
from tinygrad_w2v.word2vec import Vocabulary, one_hot, skipgram_pairs, tokenize
from tinygrad_w2v.word2vec.models import SoftmaxSkipGram

LINES = [tokenize(paragraph) for topic in topics.values() for paragraph in topic.split("\n\n")]


def softmax_steps(length):
    """Our step on the pair counts and torch's on one-hot rows, from the same weights, by Adam."""
    tokens = [word for line in LINES for word in line][:length]
    vocabulary = Vocabulary(tokens)
    pairs = skipgram_pairs(vocabulary.encode(tokens), window=2)
    x, y = (torch.tensor(one_hot(ids, len(vocabulary))).float() for ids in pairs.T)
    tables = np.random.default_rng(0).standard_normal((2, len(vocabulary), 24), np.float32) / 10

    counts = tinygrad_w2v.tensor((x.T @ y).numpy())
    model = SoftmaxSkipGram(*map(tinygrad_w2v.tensor, tables))
    ours = stepper(tinygrad_w2v.optim.Adam(model.parameters()), lambda: model(counts))
    w1, w2 = (torch.tensor(table, requires_grad=True) for table in tables)
    loss = torch.nn.CrossEntropyLoss(reduction="sum")
    theirs = stepper(torch.optim.Adam([w1, w2]), lambda: loss(x @ w1 @ w2.T, y))
    np.testing.assert_allclose(ours(), theirs(), rtol=1e-4)
    return f"exact softmax step, {length:,} words, {len(vocabulary):,} different", ours, theirs


def jobs(folder):
    yield softmax_steps(5000)
    for lines in LINES[:200], LINES:
        text, output = folder / "text.txt", folder / "vectors.bin"
        text.write_text("\n".join(map(" ".join, lines)), encoding="utf-8")
        yield (
            f"command train, {sum(map(len, lines)):,} words",
            partial(python, "-m", "tinygrad_w2v", "train", text, "-o", output, "--quiet"),
            partial(python, "-c", GENSIM.format(SKIP_GRAM), text, output, "2"),
        )
