"""Vectors from spelling: words that share runs of letters tend to share meaning.

Each run of 4 to 6 letters of "<word>" gets the mean direction of the words that hold it, and a
word's spelling vector is the sum over its runs.
"""

from collections.abc import Iterator, Sequence

import numpy as np

from tinygrad_w2v.word2vec.vectors.cosines import unit

_SHORTEST_RUN, _LONGEST_RUN = 4, 6


def spelling_vectors(words: Sequence[str], table: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """A unit vector for each word from its spelling, or zeros if it is too short to hold a run.

    A word weighs in its runs by the log of its count, so one with a count of 0 only takes.
    """
    weights = np.log1p(counts)
    weighted = unit(table).T * weights.astype(np.float32)
    sums = np.zeros(weighted.shape, np.float32)
    for rows, runs in _runs(words):
        shares = 1 / np.bincount(runs, weights[rows]).clip(1e-9)
        # A dimension at a time: a vector for every run would be ten times the size of the table.
        for column, total in zip(weighted, sums):
            means = np.bincount(runs, column[rows]) * shares
            total += np.bincount(rows, means[runs], minlength=len(words))
    return np.ascontiguousarray(unit(sums.T))


def _runs(words: Sequence[str]) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """For each length, every run's word and a number that equal runs share, whatever their case."""
    marked = [f"<{word.lower()}>" for word in words]
    letters = np.frombuffer("".join(marked).encode("utf-32-le", "surrogatepass"), "<u4")
    rows = np.repeat(np.arange(len(words)), [len(word) for word in marked])
    runs = letters.astype(np.int64)
    for last in range(1, _LONGEST_RUN):  # a run is a shorter run and a letter, of 21 bits
        runs = np.unique(runs[:-1] << 21 | letters[last:], return_inverse=True)[1]
        if last + 1 >= _SHORTEST_RUN:
            within_a_word = rows[:-last] == rows[last:]
            yield rows[last:][within_a_word], runs[within_a_word]
