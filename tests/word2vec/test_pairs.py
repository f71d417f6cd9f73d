import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tinygrad_w2v.word2vec import Vocabulary, one_hot, skipgram_pairs, tokenize


def test_the_fox_sentence():
    tokens = tokenize("The quick brown fox jumps over the lazy dog.")
    vocabulary = Vocabulary(tokens)
    ids = vocabulary.encode(tokens)
    assert ids == [0, 1, 2, 3, 4, 5, 0, 6, 7]
    assert len(vocabulary) == 8
    assert vocabulary.words[vocabulary.index["fox"]] == "fox"
    pairs = skipgram_pairs(ids, window=2)
    assert pairs.shape == (30, 2)
    assert pairs[:3].tolist() == [[0, 1], [0, 2], [1, 0]]


@settings(derandomize=True, deadline=None)
@given(st.lists(st.integers(0, 9)), st.integers(1, 6))
def test_pairs_are_those_of_two_loops(ids, window):
    places = range(len(ids))
    expected = [[ids[i], ids[j]] for i in places for j in places if 0 < abs(i - j) <= window]
    assert skipgram_pairs(ids, window).tolist() == expected


def test_one_hot():
    rows = one_hot([2, 0], 3)
    assert rows.dtype == np.float64
    assert rows.tolist() == [[0, 0, 1], [1, 0, 0]]


def test_mistakes_are_named():
    with pytest.raises(TypeError, match="tokenize"):
        Vocabulary("the fox")
    with pytest.raises(ValueError, match="window"):
        skipgram_pairs([0, 1], 0)
    with pytest.raises(ValueError, match="from 0 to 2"):
        one_hot([3], 3)
