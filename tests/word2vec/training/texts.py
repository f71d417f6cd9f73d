"""Small texts to train on, and short ways to train."""

import re

import numpy as np
import pytest

from tinygrad_w2v import word2vec

FOX = [word2vec.tokenize("The quick brown fox jumps over the lazy dog.")]
METHODS = pytest.mark.parametrize("negative", [0, 5], ids=["softmax", "sampled"])


def topics(lines=600):
    """Lines that each keep to one of six topics, whose words are a0 to a9, b0 to b9 and so on."""
    random = np.random.default_rng(0)
    for topic in random.choice(list("abcdef"), lines):
        yield [f"{topic}{n}" for n in random.integers(10, size=random.integers(3, 15))]


def train(text, **settings):
    return word2vec.train(text, quiet=True, **settings)


def losses(printed):
    return [float(loss) for loss in re.findall(r"loss (\S+)", printed)]
