import numpy as np
import pytest
from gensim.models import KeyedVectors
from gensim.test.utils import datapath

import tinygrad_w2v as torch
from tinygrad_w2v.word2vec import WordVectors, tokenize

PATH = datapath("lee_fasttext.vec")
OURS, THEIRS = WordVectors.load(PATH), KeyedVectors.load_word2vec_format(PATH)


@pytest.mark.parametrize(
    "query",
    [
        {"positive": "government"},
        {"positive": "The", "topn": 1},
        {"positive": ["man", "police"], "negative": ["fire"], "topn": 25},
        {"negative": "man"},
        {"positive": ["man", "man", "fire"]},
        {"positive": [("man", 2.0), ("fire", -0.5)]},
        {"positive": THEIRS["man"]},
        {"positive": [THEIRS["man"], "fire"]},
        {"positive": "government", "restrict_vocab": 50},
        {"positive": "the", "restrict_vocab": 3, "topn": 5000},
        {"positive": "the", "topn": 0},
    ],
)
def test_most_similar_is_gensims(query):
    ours, theirs = OURS.most_similar(**query), THEIRS.most_similar(**query)
    assert [word for word, _ in ours] == [word for word, _ in theirs]
    assert dict(ours) == pytest.approx(dict(theirs), abs=1e-6)


@pytest.mark.parametrize("topn", [3, 100, 1761, 5000])
def test_neighbours_are_the_best_of_all_words(topn):
    for word in OURS.words[::200]:
        ours, theirs = OURS.most_similar(word, topn=topn), THEIRS.most_similar(word, topn=topn)
        assert [c for _, c in ours] == pytest.approx([c for _, c in theirs], abs=1e-6)


def test_lookups_are_gensims():
    assert (len(OURS), OURS.vector_size, list(OURS)) == (len(THEIRS), 10, THEIRS.index_to_key)
    assert np.array_equal(OURS["man"], THEIRS["man"])
    assert np.array_equal(OURS[["man", "The"]], THEIRS[["man", "The"]])
    for word in OURS.words[::50]:
        assert OURS.similarity("man", word) == pytest.approx(
            THEIRS.similarity("man", word), abs=1e-6
        )


def test_a_lookup_may_change_case_and_unicode_form():
    vectors = WordVectors(["us", "US", "café", "sun's", "Noe\u0308l", "c++"], np.eye(6))
    typed = ["US", "Us", "CAFE\u0301", "Sun’s", "Noël", "C++"]
    assert [vectors.get_index(word) for word in typed] == [1, 0, 2, 3, 4, 5]
    assert all(word in vectors for word in typed)
    assert "café" not in dict(vectors.most_similar("Café"))


@pytest.mark.parametrize(
    "word", ["C++", ".NET", "c#", " c", "net!", "«net»", "é!", "c c", "", None]
)
def test_a_lookup_drops_nothing(word):
    vectors = WordVectors(["c", "net", "é"], np.eye(3))
    assert word not in vectors
    with pytest.raises(KeyError):
        vectors.get_vector(word)


@pytest.mark.parametrize("word", ["İstanbul", "ﬁnd", "Straße", "ΟΔΟΣ", "O’Clock"])
def test_a_word_is_found_as_the_text_had_it(word):
    assert word in WordVectors(tokenize(word), [[1]])


def test_a_whole_number_stands_for_its_digits():
    items = WordVectors([30, 7, 0], [[1, 0], [1, 1], [0, 1]])
    assert items.words == ["30", "7", "0"] and 7 in items and 1 not in items
    assert items[np.array([0, 30])].tolist() == [items[0].tolist(), [1, 0]]
    assert items.most_similar(np.int64(30)) == items.most_similar("30")


SENTENCE = ["the", "police", "qqqq", "fire", "the"]
WEIGHTS = [1, -2, 5, 0.5, 1]


@pytest.mark.parametrize(
    "call",
    [
        lambda v: v.get_vector("man"),
        lambda v: v.get_vector("man", norm=True),
        lambda v: v.get_index("qqqq", -1),
        lambda v: v.get_index(key="man", default=-1),
        lambda v: v.similarity(w1="man", w2="fire"),
        lambda v: v.distance("man", "fire"),
        lambda v: v.get_mean_vector(SENTENCE),
        lambda v: v.get_mean_vector(SENTENCE, WEIGHTS),
        lambda v: v.get_mean_vector(SENTENCE, np.float32(WEIGHTS), pre_normalize=False),
        lambda v: v.get_mean_vector(SENTENCE, post_normalize=True),
        lambda v: v.get_mean_vector(["man", v["fire"]]),
        lambda v: v.get_mean_vector(v[["man", "fire"]]),
        lambda v: v.get_mean_vector(["qqqq"], post_normalize=True),
        lambda v: v.n_similarity(SENTENCE, ["man", "said"]),
        lambda v: v.n_similarity(["qqqq"], ["man"]),
        lambda v: v.most_similar("man", topn=None),
        lambda v: v.most_similar(["man", "he"], "fire", topn=None, restrict_vocab=40),
        lambda v: v.most_similar_cosmul(["man", "he"], ["fire"], topn=None),
        lambda v: v.similar_by_word("man", None),
    ],
)
def test_numbers_are_gensims(call):
    ours, theirs = np.asarray(call(OURS)), np.asarray(call(THEIRS))
    assert ours.shape == theirs.shape and (not ours.ndim or ours.dtype == theirs.dtype)
    np.testing.assert_allclose(ours, theirs, atol=1e-6)


@pytest.mark.parametrize(
    "call",
    [
        lambda v: v.similar_by_word("man"),
        lambda v: v.similar_by_word("man", 3, 100),
        lambda v: v.similar_by_vector(v["man"] - v["fire"], topn=5, restrict_vocab=500),
        lambda v: v.most_similar_cosmul("man"),
        lambda v: v.most_similar_cosmul(["man", "police"], ["fire", "he"], topn=20),
        lambda v: v.most_similar_cosmul([v["man"] / 9, "police"], "fire"),
        lambda v: v.most_similar_cosmul("man", topn=0),
    ],
)
def test_rankings_are_gensims(call):
    ours, theirs = call(OURS), call(THEIRS)
    assert [word for word, _ in ours] == [word for word, _ in theirs]
    assert dict(ours) == pytest.approx(dict(theirs), abs=1e-6)


def test_cosmul_keeps_to_restrict_vocab():
    every = OURS.most_similar_cosmul("man", "fire", topn=len(OURS))
    frequent = [word for word, _ in every if OURS.get_index(word) < 50]
    assert list(dict(OURS.most_similar_cosmul("man", "fire", 5, 50))) == frequent[:5]


def test_the_odd_one_out_is_gensims(caplog):
    rng = np.random.default_rng(0)
    for _ in range(100):
        words = rng.choice(OURS.words, rng.integers(3, 8), replace=False).tolist()
        assert OURS.doesnt_match(words) == THEIRS.doesnt_match(words)
    assert OURS.doesnt_match(SENTENCE) == THEIRS.doesnt_match(SENTENCE)
    assert "left out the unknown words ['qqqq']" in caplog.messages


def test_keys_are_gensims_and_counts_are_kept():
    assert (OURS.index_to_key, OURS.key_to_index) == (THEIRS.index_to_key, THEIRS.key_to_index)
    assert OURS.counts is None
    assert WordVectors("ab", np.eye(2), [9, 4]).counts.tolist() == [9, 4]


@pytest.mark.parametrize("share", [lambda array: array, torch.from_numpy, memoryview])
def test_the_vectors_are_their_own(share):
    table = np.float32([[1, 0], [1, 1]])
    vectors = WordVectors("ab", share(table))
    before = vectors.similarity("a", "b")
    table *= 5
    assert vectors.similarity("a", "b") == before and vectors["a"].tolist() == [1, 0]


def test_a_table_can_be_handed_over():
    table = np.ones((2, 3), np.float32)
    assert np.shares_memory(WordVectors("ab", table, copy=False).vectors, table)


def test_an_unknown_word_is_named_with_near_spellings():
    with pytest.raises(KeyError, match="unknown word 'goverment'; near spellings: 'government'"):
        OURS.most_similar("goverment")
    with pytest.raises(KeyError, match="unknown word 'sydney'; near spellings: 'Sydney'"):
        OURS["sydney"]
    with pytest.raises(KeyError, match="unknown word 'qqqq'$"):
        OURS.similarity("man", "qqqq")
    with pytest.raises(KeyError, match="unknown word 'qqqq'$"):
        OURS.get_mean_vector(SENTENCE, ignore_missing=False)


def test_zero_tiny_and_huge_vectors_have_finite_cosines():
    vectors = WordVectors(["a", "zero", "tiny", "huge"], [[1, 0], [0, 0], [-1e-30, 0], [1e30, 0]])
    assert dict(vectors.most_similar("a")) == pytest.approx({"huge": 1, "zero": 0, "tiny": -1})
    assert vectors.most_similar("zero") == [("a", 0), ("tiny", 0), ("huge", 0)]
    assert vectors.similarity("huge", "huge") == pytest.approx(1)


def test_vectors_are_read_only():
    with pytest.raises(ValueError, match="read-only"):
        OURS["man"][0] = 1


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda: WordVectors(["a"], np.ones((2, 3))), r"shape \(2, 3\) for 1 words"),
        (lambda: WordVectors([], np.ones((0, 3))), "one or more words"),
        (lambda: WordVectors("aba", np.ones((3, 3))), "'a' is repeated"),
        (lambda: OURS.most_similar(), "at least one word"),
        (lambda: OURS.most_similar(np.ones(1)), "array of 10"),
        (lambda: OURS.most_similar("man", restrict_vocab=-5), "at least 1"),
        (lambda: WordVectors("ab", np.eye(2), [1]), "a count for each of 2"),
        (lambda: OURS.get_mean_vector([]), "at least one word"),
        (lambda: OURS.get_mean_vector("the man"), "a list of .* not 'the man'"),
        (lambda: OURS.get_mean_vector(["the", "man"], [1]), "a weight for each of 2"),
        (lambda: OURS.n_similarity([], ["man"]), "at least one word"),
        (lambda: OURS.doesnt_match(["qqqq"]), "at least one word"),
        (lambda: OURS.most_similar_cosmul(negative="man"), "one positive word"),
        (lambda: OURS.most_similar_cosmul([("man", 2)]), "no weights"),
    ],
)
def test_mistakes_are_named(mistake, message):
    with pytest.raises(ValueError, match=message):
        mistake()
