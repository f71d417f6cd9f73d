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
    "words", [LEE.words[:400], ["a"], ["ab", "AB"], ["İstanbul", "太陽光", "太陽光線", "😀😀😀"]]
)
def test_spelling_vectors_follow_their_definition(words):
    table, counts = LEE.vectors[: len(words)], np.arange(len(words), 0, -1)
    holders = {}
    for row, word in enumerate(words):
        for run in runs(word):
            holders.setdefault(run, []).append(row)
    units = np.array([direction(row) for row in table])
    means = {run: np.average(units[r], 0, np.log1p(counts[r])) for run, r in holders.items()}
    expected = [direction(sum((means[run] for run in runs(w)), np.zeros(10))) for w in words]
    np.testing.assert_allclose(spelling_vectors(words, table, counts), expected, atol=1e-5)
