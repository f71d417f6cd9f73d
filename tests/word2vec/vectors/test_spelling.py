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


@pytest.mark.parametrize(
    "words",
    [LEE.words[:400], ["a"], ["ab", "AB", "cd"], ["İstanbul", "太陽光", "太陽光線", "😀😀😀"]],
)
def test_spelling_vectors_follow_their_definition(words):
    table, counts = LEE.vectors[: len(words)], np.arange(len(words), 0, -1)
    holders = {}
    for row, word in enumerate(words):
        for run in runs(word):
            holders.setdefault(run, []).append(row)
    units = np.array([direction(row) for row in table])
    units -= units.mean(axis=0)
    means = {run: np.average(units[r], 0, np.log1p(counts[r])) for run, r in holders.items()}
    expected = [direction(sum((means[run] for run in runs(w)), np.zeros(10))) for w in words]
    np.testing.assert_allclose(spelling_vectors(words, table, counts), expected, atol=1e-5)


def test_a_guess_finds_the_word_that_was_meant_though_all_words_lean_one_way():
    words = [word for word in LEE if word.isalpha() and word.islower()]
    vectors = WordVectors(words, np.random.default_rng(0).normal(0.5, 1, (len(words), 100)))
    typos = {word[:3] + word[4:]: word for word in words if len(word) > 8}
    found = [
        meant in dict(vectors.similar_by_vector(vectors.guess(typo), topn=3))
        for typo, meant in typos.items()
    ]
    assert len(found) > 100 and np.mean(found) > 0.9


def test_a_guess_prefers_the_whole_word_to_a_long_shared_ending():
    vectors = WordVectors(["averment", "government", "sun"], np.eye(3))
    assert vectors.similar_by_vector(vectors.guess("goverment"))[0][0] == "government"


def test_a_guess_leans_to_the_more_frequent_word():
    words, table = ["walked", "walker", "sun"], np.eye(3)
    for counts, nearest in [(None, "walked"), ([1, 900, 1], "walker")]:
        vectors = WordVectors(words, table, counts)
        assert vectors.similar_by_vector(vectors.guess("WALKING"))[0][0] == nearest


def test_a_guess_is_like_any_other_row():
    guess = LEE.guess("goverment")
    assert (guess.dtype, guess.shape) == (np.float32, (10,))
    assert np.linalg.norm(guess) == pytest.approx(np.linalg.norm(LEE.vectors, axis=1).mean(), 0.05)


def test_a_known_word_is_not_guessed_and_an_alien_one_cannot_be():
    assert np.array_equal(LEE.guess("Man"), LEE["man"])
    for word in ["qqqq", "太陽", "", "q"]:
        with pytest.raises(KeyError, match="unknown word"):
            LEE.guess(word)
    with pytest.raises(KeyError, match="unknown word"):
        WordVectors("ab", np.eye(2)).guess("abab")
