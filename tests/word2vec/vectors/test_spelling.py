import numpy as np
import pytest
from gensim.test.utils import datapath

from tinygrad_w2v.word2vec import WordVectors
from tinygrad_w2v.word2vec.vectors.spelling import spelling_vectors

LEE = WordVectors.load(datapath("lee_fasttext.vec"))


def runs(word):
    marked = f"<{word.lower()}>"
    return [marked[at : at + n] for n in (4, 5, 6) for at in range(len(marked) - n + 1)]


def direction(vector):
    return vector / (np.linalg.norm(vector) or 1)


def by_definition(wanted, words, table, counts):
    holders = {}
    for row, word in enumerate(words):
        for run in runs(word):
            holders.setdefault(run, []).append(row)
    units = np.array([direction(row) for row in table])

    def mean(rows):
        return np.average(units[rows], axis=0, weights=np.log1p(counts[rows]))

    means = [[mean(holders[run]) for run in runs(word) if run in holders] for word in wanted]
    return [direction(sum(some, np.zeros(table.shape[1]))) for some in means]


@pytest.mark.parametrize(
    "words", [LEE.words[:400], ["a"], ["ab", "AB"], ["İstanbul", "太陽光", "太陽光線", "😀😀😀"]]
)
def test_spelling_vectors_follow_their_definition(words):
    table, counts = LEE.vectors[: len(words)], np.arange(len(words), 0, -1)
    expected = by_definition(words, words, table, counts)
    np.testing.assert_allclose(spelling_vectors(words, table, counts), expected, atol=1e-5)


@pytest.mark.parametrize("has_counts", [True, False])
def test_a_guess_follows_the_same_definition(has_counts):
    zipf = 5 * len(LEE) / np.arange(1, len(LEE) + 1)
    counts = np.random.default_rng(0).integers(1, 999, len(LEE)) if has_counts else zipf
    vectors = WordVectors(LEE.words, LEE.vectors, counts if has_counts else None)
    unseen = ["goverment", "Australians'", "POLICEMEN", "re-attacking"]
    guesses = np.array([vectors.guess(word) for word in unseen])
    expected = by_definition(unseen, LEE.words, LEE.vectors, counts)
    np.testing.assert_allclose([direction(guess) for guess in guesses], expected, atol=1e-5)
    usual = np.linalg.norm(LEE.vectors, axis=1).mean()
    assert guesses.dtype == np.float32
    assert np.linalg.norm(guesses, axis=1) == pytest.approx([usual] * 4, rel=0.1)


def test_a_guess_finds_the_word_that_was_meant():
    vectors = WordVectors(LEE.words, np.random.default_rng(0).normal(size=(len(LEE), 100)))
    for typed, meant in [("goverment", "government"), ("hospitol", "hospital")]:
        assert vectors.similar_by_vector(vectors.guess(typed))[0][0].lower() == meant


def test_a_known_word_is_not_guessed_and_an_alien_one_cannot_be():
    assert np.array_equal(LEE.guess("Man"), LEE["man"])
    for word in ["qqqq", "太陽", "", "q"]:
        with pytest.raises(KeyError, match="unknown word"):
            LEE.guess(word)
    with pytest.raises(KeyError, match="unknown word"):
        WordVectors("ab", np.eye(2)).guess("abab")
