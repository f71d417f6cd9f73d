"""Vectors from spelling: words that share runs of letters tend to share meaning.

Each run of 4 to 6 letters of "<word>" gets the mean direction of the words that hold it, weighted
by the logs of their counts. A word's spelling vector is the direction of the sum over its runs.
"""

from collections.abc import Sequence

import numpy as np

from tinygrad_w2v.word2vec.vectors.cosines import unit

_SHORTEST_RUN, _LONGEST_RUN = 4, 6
_MIXER = np.uint64(0x9E3779B97F4A7C15)  # any large odd number spreads runs over 64 bits


def spelling_vectors(words: Sequence[str], table: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """Every word's spelling vector, or zeros for one that is too short to hold a run."""
    _, rows, shares, runs = index_runs(words, counts)
    # A dimension at a time: a vector for every run would be ten times the size of the table.
    columns = np.ascontiguousarray(unit(table).T)
    for column in columns:
        means = np.bincount(runs, shares * column[rows])
        column[:] = np.bincount(rows, means[runs], minlength=len(words))
    return np.ascontiguousarray(unit(columns.T))


def spelling_vector(word: str, table: np.ndarray, index: Sequence[np.ndarray]) -> np.ndarray:
    """Any word's spelling vector, or zeros if it shares no run with the words of the index."""
    hashes, rows, shares = index
    wanted = _find_runs([word])[0]
    total = np.zeros(table.shape[1], np.float32)
    for start, end in zip(hashes.searchsorted(wanted), hashes.searchsorted(wanted, "right")):
        total += shares[start:end] @ unit(table[rows[start:end]])
    return unit(total)


def index_runs(words: Sequence[str], counts: np.ndarray) -> tuple[np.ndarray, ...]:
    """Each run of each word, sorted: its hash, the word's row and share in it, and its number."""
    hashes, rows = _find_runs(words)
    order = hashes.argsort()
    hashes, rows = hashes[order], rows[order]
    runs = (hashes != np.roll(hashes, 1)).cumsum()
    weights = np.log1p(np.maximum(counts, 1))[rows]
    return hashes, rows, (weights / np.bincount(runs, weights)[runs]).astype(np.float32), runs


def _find_runs(words: Sequence[str]) -> list[np.ndarray]:
    """A hash of each run, whatever its case, and the row of the word that it stands in."""
    marked = [f"<{word.lower()}>" for word in words]
    letters = np.frombuffer("".join(marked).encode("utf-32-le", "surrogatepass"), "<u4")
    rows = np.repeat(np.arange(len(words)), [len(word) for word in marked])
    hashes, found = letters.astype(np.uint64), []
    for last in range(1, _LONGEST_RUN):
        hashes = hashes[:-1] * _MIXER + letters[last:]  # each run grows by a letter
        if last + 1 >= _SHORTEST_RUN:
            within_a_word = rows[:-last] == rows[last:]
            found.append((hashes[within_a_word], rows[last:][within_a_word]))
    return [np.concatenate(part) for part in zip(*found)]
