"""What is done to the vectors once they are trained."""

import numpy as np

from tinygrad_w2v.word2vec.vectors.spelling import spelling_vectors

_SPELLING = 0.35  # its share in a blended vector


def even_out(table: np.ndarray) -> None:
    """Turn the vectors to their principal axes, and shrink the strongest: all words share those."""
    spreads, directions = np.linalg.eigh(table.T @ table)
    directions *= (spreads / spreads.max()).clip(1e-6) ** -0.2
    for rows in np.array_split(table, 64):  # in place, as another table may not fit
        rows @= directions


def blend_spelling(words: list[str], table: np.ndarray, counts: np.ndarray, first: int) -> None:
    """Turn each vector from row `first` on toward those of the words that are spelled like it."""
    spelled = spelling_vectors(words, table, counts)[first:]
    spelled *= _SPELLING * np.linalg.norm(table[first:], axis=1, keepdims=True)
    table[first:] = (1 - _SPELLING) * table[first:] + spelled
