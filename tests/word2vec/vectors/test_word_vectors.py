import numpy as np
import pytest
from gensim.models import KeyedVectors
from gensim.test.utils import datapath

from tinygrad_w2v.word2vec.vectors.word_vectors import WordVectors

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


def test_a_word_is_looked_up_as_typed_then_as_tokenized():
    vectors = WordVectors(["us", "US", "café", "sun's"], np.eye(4))
    typed = ["US", "Us", "CAFE\u0301", "Sun’s", " us!"]
    assert [vectors.get_index(word) for word in typed] == [1, 0, 2, 3, 0]
    assert all(word in vectors for word in typed)
    assert not any(word in vectors for word in ["us us", "", "moon", 0])
    assert "café" not in dict(vectors.most_similar("Café"))


def test_an_unknown_word_is_named_with_near_spellings():
    with pytest.raises(KeyError, match="unknown word 'goverment'; near spellings: 'government'"):
        OURS.most_similar("goverment")
    with pytest.raises(KeyError, match="unknown word 'sydney'; near spellings: 'Sydney'"):
        OURS["sydney"]
    with pytest.raises(KeyError, match="unknown word 'qqqq'$"):
        OURS.similarity("man", "qqqq")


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
    ],
)
def test_mistakes_are_named(mistake, message):
    with pytest.raises(ValueError, match=message):
        mistake()
