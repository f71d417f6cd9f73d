"""The arithmetic of cosines. A vector of zeros has no direction, so its cosines are 0."""

import numpy as np


def inverse_lengths(vectors: np.ndarray) -> np.ndarray:
    """One over the length of each row, summed in float64 where no square overflows."""
    lengths = np.sqrt(np.einsum("...i,...i", vectors, vectors, dtype=np.float64))
    return (1 / np.where(lengths > 1e-38, lengths, np.inf)).astype(np.float32)


def unit(vectors: np.ndarray) -> np.ndarray:
    """Each row scaled to length 1."""
    return vectors * inverse_lengths(vectors)[..., None]


def largest(scores: np.ndarray, count: int) -> np.ndarray:
    """The places of the `count` largest scores, best first, and earliest first among equals."""
    # The count-th best of a sample is a floor that few scores pass; only those are sorted.
    sample = scores[:: max(1, int((len(scores) / count) ** 0.5))]
    floor = np.sort(sample)[-min(count, len(sample))]
    places = (scores >= floor).nonzero()[0]
    return places[(-scores[places]).argsort(kind="stable")[:count]]
