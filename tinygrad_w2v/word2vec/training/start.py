"""Training on: learning from more text, starting from vectors that exist."""

import hashlib
from typing import Any

import numpy as np

from ..vectors.cosines import unit
from ..vectors.word_vectors import WordVectors

_OLD_PACE = 0.1  # an old word learns this much as fast as a new one, so the axes stay put
_LENGTH = 3.0  # of a typical vector in training, whatever scale the old ones came in


class Start:
    """The `old` vectors, as they bear on a text with the vocabulary `words`.

    `centres` is the table to begin with, where a new word is zero. `paces` has each row's pace.
    """

    def __init__(self, old: WordVectors, words: list[str]) -> None:
        self._old, self._words = old, words
        self._rows = np.array([old.key_to_index.get(word, -1) for word in words])
        is_old = self._rows >= 0
        self.centres = old.vectors[self._rows] * is_old[:, None]
        if not self.centres.any():
            raise ValueError("--start has a vector for no word of the text")
        self._scale = np.linalg.norm(self.centres[is_old], axis=1).mean() / _LENGTH
        self.centres /= self._scale
        self.paces = np.where(is_old, np.float32(_OLD_PACE), 1)
        self.digest = hashlib.sha256(self.centres.data).hexdigest()

    def merge(self, centres: np.ndarray, counts: np.ndarray) -> tuple[Any, ...]:
        """The words, vectors and counts: every old word in its old row, then the new ones."""
        old, new = self._old, np.flatnonzero(self._rows < 0)
        self._rows[new] = len(old) + np.arange(len(new))
        # New contexts pull all words along the direction that they share, which means nothing.
        change, shared = centres - self.centres, unit(self.centres.mean(axis=0))
        table = np.pad(old.vectors, [(0, len(new)), (0, 0)])
        table[self._rows] += (change - np.outer(change @ shared, shared)) * self._scale
        totals = np.append([0] * len(old) if old.counts is None else old.counts, 0 * new)
        totals[self._rows] += counts
        return old.words + [self._words[row] for row in new], table, totals


def settings_to_train_on(old: WordVectors, given: dict[str, Any]) -> dict[str, Any]:
    """The `given` settings with the old vectors' size, and negative sampling for any text."""
    if not isinstance(old, WordVectors):
        raise TypeError(f"start must be a path or word2vec.WordVectors, not {type(old).__name__}")
    if given.get("dim", old.vector_size) != old.vector_size or given.get("negative") == 0:
        raise ValueError(f"--start needs --dim {old.vector_size}, and a --negative above 0")
    return {"dim": old.vector_size, "negative": 6} | given
