"""Training on: learning from more text, starting from vectors that exist."""

import hashlib
from typing import Any

import numpy as np

from tinygrad_w2v.word2vec.vectors.word_vectors import WordVectors

_OLD_PACE = 0.1  # an old word learns this much as fast as a new one, so the axes stay put
_LENGTH = 2.0  # of a typical vector in training, whatever scale the old ones came in


class Start:
    """The `old` vectors, as they bear on a text with the vocabulary `words`.

    `is_old` marks the words that both have, and `digest` is a hash of what they start from.
    """

    def __init__(self, old: WordVectors, words: list[str]) -> None:
        rows = np.array([old.key_to_index.get(word, -1) for word in words])
        self._old, self._words, self.is_old, self._rows = old, words, rows >= 0, rows[rows >= 0]
        shared = old.vectors[self._rows]
        if not shared.any():
            raise ValueError("--start has a vector for no word of the text")
        self._scale = np.linalg.norm(shared, axis=1).mean() / _LENGTH
        self.paces = np.where(self.is_old, np.float32(_OLD_PACE), 1)
        self.digest = hashlib.sha256(shared.tobytes() + self.is_old.tobytes()).hexdigest()

    def fill(self, centres: np.ndarray) -> None:
        """Put the old words' vectors into a new table."""
        centres[self.is_old] = self._old.vectors[self._rows] / self._scale

    def merge(self, centres: np.ndarray, counts: np.ndarray) -> tuple[Any, ...]:
        """The words, vectors and counts: every old word in its old row, then the new ones."""
        old, new = self._old, np.flatnonzero(~self.is_old)
        table = np.concatenate([old.vectors, centres[new] * self._scale])
        table[self._rows] = centres[self.is_old] * self._scale
        totals = np.append([0] * len(old) if old.counts is None else old.counts, counts[new])
        totals[self._rows] += counts[self.is_old]
        return old.words + [self._words[row] for row in new], table, totals


def settings_to_train_on(old: WordVectors, given: dict[str, Any]) -> dict[str, Any]:
    """The `given` settings with the old vectors' size, and negative sampling for any text."""
    if not isinstance(old, WordVectors):
        raise TypeError(f"start must be a path or word2vec.WordVectors, not {type(old).__name__}")
    if given.get("dim", old.vector_size) != old.vector_size or given.get("negative") == 0:
        raise ValueError(f"--start needs --dim {old.vector_size}, and a --negative above 0")
    return {"dim": old.vector_size, "negative": 8} | given
