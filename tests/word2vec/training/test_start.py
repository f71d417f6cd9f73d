"""Training on from vectors that exist."""

import numpy as np
import pytest

from tests.word2vec.training.texts import FOX, topics, train
from tinygrad_w2v.word2vec import WordVectors


@pytest.fixture(scope="module")
def old():
    return train(topics())


def later_text():
    """Topic f is gone, a0 is now called "fresh", and b0 has moved to topic c."""
    renamed = {"a0": "fresh", "b0": "b1", "c0": "b0"}
    return [[renamed.get(word, word) for word in line] for line in topics() if line[0][0] != "f"]


@pytest.mark.parametrize("scale", [1, 0.01, 100])
def test_new_words_join_and_old_ones_stay_comparable(old, scale):
    old = WordVectors(old.words, old.vectors * scale)
    new = train(later_text(), start=old)
    assert new.words == [*old.words, "fresh"]
    assert {word[0] for word, _ in new.most_similar("fresh", topn=5)} == {"a"}
    assert np.array_equal(new["f3"], old["f3"])
    moved = {
        word: np.linalg.norm(new[word] - old[word]) / np.linalg.norm(old[word]) for word in old
    }
    assert max(moved, key=moved.get) == "b0"
    assert np.median(list(moved.values())) < 0.3


def test_counts_add_up_and_subwords_leave_old_words_alone(old):
    new = train([["a0", "a1", "a0", "a0s"]], start=old, subwords=True)
    assert new.counts[new.words.index("a0")] == old.counts[old.words.index("a0")] + 2
    assert new.counts[-1] == 1
    assert np.array_equal(new["b0"], old["b0"])


def test_a_checkpoint_knows_what_it_started_from(old, tmp_path):
    options = {"checkpoint": tmp_path / "run", "epochs": 2}
    first, again = (train(later_text(), start=old, **options) for _ in range(2))
    assert np.array_equal(first.vectors, again.vectors)
    for other in None, WordVectors(old.words, -old.vectors):
        with pytest.raises(ValueError, match="--start"):
            train(later_text(), start=other, **options)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"dim": 5}, "--dim 24"),
        ({"negative": 0}, "--negative above 0"),
        ({}, "no word of the text"),
    ],
)
def test_what_cannot_be_trained_on_is_refused(old, settings, message):
    with pytest.raises(ValueError, match=message):
        train(FOX, start=old, **settings)
