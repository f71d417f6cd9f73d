"""From words to the (centre, context) pairs that skip-gram learns from."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import ArrayLike


class Vocabulary:
    """Words numbered in the order first seen: `words[number]` and `index[word]`."""

    def __init__(self, tokens: Iterable[str]) -> None:
        if isinstance(tokens, str):
            raise TypeError("Vocabulary takes a list of words, not a string: use tokenize(text)")
        self.words = list(dict.fromkeys(tokens))
        self.index = {word: number for number, word in enumerate(self.words)}

    def __len__(self) -> int:
        return len(self.words)

    def encode(self, tokens: Iterable[str]) -> list[int]:
        return [self.index[token] for token in tokens]


def skipgram_pairs(ids: ArrayLike, window: int) -> np.ndarray:
    """Each word with every other up to `window` places away: N rows of (centre, context)."""
    if window < 1:
        raise ValueError(f"window must be at least 1, not {window}")
    ids = np.asarray(ids, dtype=np.int64)
    offsets = np.r_[-window:0, 1 : window + 1]
    places = np.arange(len(ids))[:, None] + offsets
    inside = (places >= 0) & (places < len(ids))
    centres, _ = np.nonzero(inside)
    return np.stack([ids[centres], ids[places[inside]]], axis=1)


def one_hot(ids: ArrayLike, size: int) -> np.ndarray:
    """A row of `size` zeros for each id, with a one in that id's column."""
    ids = np.asarray(ids)
    if ((ids < 0) | (ids >= size)).any():
        raise ValueError(f"ids must be from 0 to {size - 1}")
    return (ids[..., None] == np.arange(size)).astype(np.float64)
