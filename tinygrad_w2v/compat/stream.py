"""torch's CPU random stream, so that one seed gives torch's own numbers.

The source is MT19937, seeded as numpy's legacy `RandomState` seeds it. Every method uses up its
32-bit words in the number and order that torch does; one word more or less would shift all
later draws.
"""

import functools
import math
import os
import struct
from typing import Any

import numpy as np

from ..core.ops import Array
from .dtypes import NumpyDtype

FLOAT64 = np.dtype(np.float64)
# torch's state: the seed, 1 + the words left, 1, the next word's place, MT19937's words, the spare
# normal and whether there is one. Format 1: the words, the place, the seed, the spare or NaN.
_STATE, _STATE_OF_FORMAT_1 = struct.Struct("<QiiQ624Q8xd8xi12x"), struct.Struct("<624IIQd")


class Stream:
    """The words that follow from a seed, and the draws that are made of them."""

    def __init__(self, seed: int) -> None:
        self.restart(seed)

    def restart(self, seed: int) -> None:
        """Begin again, from `seed`."""
        if not -(2**63) <= seed < 2**64:
            raise ValueError("Overflow when unpacking long long: a seed must fit in 64 bits")
        self.seed = seed % 2**64
        self._spare_normal = math.nan
        vars(self).pop("_twister", None)

    @functools.cached_property
    def _twister(self) -> Any:  # made on first use, since importing numpy.random takes a while
        twister = np.random.MT19937(0)
        np.random.RandomState(twister).seed(self.seed % 2**32)
        return twister

    def to_bytes(self) -> bytes:
        """The state, as torch lays it out."""
        state, has_spare = self._twister.state["state"], not math.isnan(self._spare_normal)
        place, spare = state["pos"], self._spare_normal if has_spare else 0
        return _STATE.pack(self.seed, 625 - place, 1, place % 624, *state["key"], spare, has_spare)

    def from_bytes(self, data: bytes) -> None:
        """Go on from a state that `to_bytes` or torch gave."""
        position = -1
        if len(data) == _STATE.size:
            seed, left, _, _, *key, spare, has_spare = _STATE.unpack(data)
            position, spare = 625 - left, spare if has_spare else math.nan
        elif len(data) == _STATE_OF_FORMAT_1.size:
            *key, position, seed, spare = _STATE_OF_FORMAT_1.unpack(data)
        if not 0 < position <= 624 or max(key) >= 2**32:
            raise RuntimeError("this is not the state of a CPU Generator")
        self.seed, self._spare_normal = seed, spare
        self._twister.state = {"bit_generator": "MT19937", "state": {"key": key, "pos": position}}

    def words(self, count: int) -> Array:
        """The next 32-bit words."""
        return self._twister.random_raw(count)

    def _double_words(self, count: int) -> Array:
        words = self.words(2 * count)
        return words[0::2] << 32 | words[1::2]

    def uniform(self, count: int, dtype: NumpyDtype = FLOAT64) -> Array:
        """From [0, 1): as many random bits as the dtype has digits."""
        digits = 53 if dtype == FLOAT64 else 24
        bits = self._double_words(count) if digits > 32 else self.words(count)
        bits &= 2**digits - 1
        uniform = bits.view(np.int64).astype(dtype)
        uniform *= 2.0**-digits
        return uniform

    def integers(self, count: int, span: int) -> Array:
        """From 0 to span - 1."""
        bits = self._double_words(count) if span >= 2**28 else self.words(count)
        return (bits % span).view(np.int64)

    def new_seed(self) -> int:
        """A seed for another stream."""
        return self.integers(1, 2**63).item()

    def permutation(self, count: int) -> Array:
        """Fisher-Yates: each place swaps with itself or a later one."""
        places = np.arange(max(count - 1, 0))
        partners = places + self.words(len(places)).view(np.int64) % (count - places)
        order = list(range(count))
        for place, partner in enumerate(partners.tolist()):
            order[place], order[partner] = order[partner], order[place]
        return np.array(order, np.int64)

    def normal_in_blocks(self, count: int, dtype: NumpyDtype) -> Array:
        """Box-Muller on 16 uniforms at a time: 8 radii, then 8 angles. For 16 or more."""

        def transform(uniform: Array) -> None:
            first, second = uniform.reshape(-1, 2, 8).swapaxes(0, 1)
            radius, angle = np.sqrt(-2 * np.log(1 - first)), 2 * math.pi * second
            first[...], second[...] = radius * np.cos(angle), radius * np.sin(angle)

        if dtype.itemsize == 2:  # torch draws these in float32, and none for an unfinished block
            dtype = np.dtype(np.float32)
            normal = np.resize(self.uniform(count - count % 16, dtype), count)
        else:
            normal = self.uniform(count, dtype)
        transform(normal[: count - count % 16])
        if count % 16:
            normal[-16:] = self.uniform(16, dtype)
            transform(normal[-16:])
        return normal

    def normal_in_pairs(self, count: int) -> Array:
        """Box-Muller on 2 uniforms at a time. An unused second result waits for the next call."""
        normal = [] if math.isnan(self._spare_normal) else [self._spare_normal]
        uniform = self.uniform((count - len(normal) + 1) // 2 * 2).tolist()
        for turn, other in zip(uniform[0::2], uniform[1::2]):
            radius, angle = math.sqrt(-2 * math.log1p(-other)), 2 * math.pi * turn
            normal += radius * math.cos(angle), radius * math.sin(angle)
        self._spare_normal = normal.pop() if len(normal) > count else math.nan
        return np.array(normal)


def unpredictable_seed() -> int:
    """A seed from the operating system."""
    return int.from_bytes(os.urandom(8))


DEFAULT_STREAM = Stream(unpredictable_seed())


def stream(generator: Any) -> Stream:
    """The stream behind a `generator=` argument."""
    return DEFAULT_STREAM if generator is None else generator._stream
