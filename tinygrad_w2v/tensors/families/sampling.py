"""Filling a tensor with random numbers, and drawing from the weights in one."""

from typing import Any

import numpy as np

from ...compat.stream import stream
from ..arrays import quiet
from ..base import Array, Tensor, dtypes, lacks


class Sampling:
    def _fill_in_memory_order(self: Tensor, values: Array) -> Tensor:
        self._check_writable()
        if self._check_write():
            self.zero_()  # the old values have no part in the new ones
        array = self._array
        if not array.flags.c_contiguous:
            array = array.transpose(np.argsort(np.negative(array.strides), stable=True))
        array[...] = values.reshape(array.shape)
        self._mark_written()
        return self

    def uniform_(self: Tensor, a: float = 0, to: float = 1, *, generator: Any = None) -> Tensor:
        """Fill with numbers drawn evenly from `a` to below `to`."""
        self._require_floating("uniform_", NotImplementedError)
        if a > to:
            raise RuntimeError(f"uniform_ expects from <= to, but found from={a} > to={to}")
        dtype = self._array.dtype
        drawn = np.promote_types(dtype, np.float32)
        values = stream(generator).uniform(self._array.size, drawn)
        if (a, to, drawn) != (0, 1, dtype):  # torch rounds the bounds first, and the sum only once
            low, high = drawn.type(float(a)), drawn.type(float(to))
            values = (values * np.float64(high - low) + low).astype(dtype)
            values[values == dtype.type(high)] = low  # rounding must not reach the upper bound
        return self._fill_in_memory_order(values)

    def normal_(self: Tensor, mean: float = 0, std: float = 1, *, generator: Any = None) -> Tensor:
        """Fill with numbers drawn from a normal distribution."""
        self._require_floating("normal_", NotImplementedError)
        if std < 0:
            raise RuntimeError(f"normal expects std >= 0.0, but found std {std}")
        array, source = self._array, stream(generator)
        if array.size >= 16 and array.flags.c_contiguous:
            values = source.normal_in_blocks(array.size, array.dtype)
        else:
            values = source.normal_in_pairs(array.size)
        if (mean, std) != (0, 1):
            values = values * float(std) + float(mean)
        return self._fill_in_memory_order(values)

    def random_(self: Tensor, a: Any = None, to: Any = ..., *, generator: Any = None) -> Tensor:
        """Whole numbers below `a`, or from `a` to below `to`. No upper bound is the dtype's own."""
        low, high = (0, a) if to is ... else (int(a or 0), to)
        dtype = self._array.dtype
        top = 2 ** (np.finfo(dtype).nmant + 1) if dtype.kind == "f" else 1
        top = np.iinfo(dtype).max if dtype.kind in "iu" else top
        high = top + 1 if high is None else int(high)
        if dtype.kind == "f" and max(-low, high - 1) > top:
            raise lacks(f"random whole numbers beyond {top} in {dtype}, which cannot hold them")
        if low >= high:
            raise RuntimeError(f"random_ expects 'from' to be less than 'to', not {low}, {high}")
        dtypes.check_fits(low, dtype)
        dtypes.check_fits(high - 1, dtype)
        values = stream(generator).integers(self.numel(), high - low) + low
        return self._fill_in_memory_order(values)

    def bernoulli_(self: Tensor, p: float = 0.5, *, generator: Any = None) -> Tensor:
        """Fill with 1 at probability `p`, and otherwise 0."""
        if isinstance(p, Sampling):
            raise lacks("bernoulli_ with a tensor of probabilities: use torch.bernoulli")
        if not 0 <= p <= 1:
            raise RuntimeError(f"bernoulli_ expects p to be in [0, 1], but got p={p}")
        return self._fill_in_memory_order(stream(generator).uniform(self._array.size) < float(p))

    def multinomial(
        self: Tensor, num_samples: int, replacement: bool = False, *, generator: Any = None
    ) -> Tensor:
        """Draw positions from each row, in proportion to the weights there."""
        self._require_floating("multinomial")
        if self.ndim not in (1, 2):
            raise RuntimeError("prob_dist must be 1 or 2 dim")
        weights: Any = np.atleast_2d(self._array)
        if num_samples <= 0 or (not replacement and num_samples > weights.shape[1]):
            raise RuntimeError(f"cannot draw {num_samples} samples from {weights.shape[1]} weights")
        totals = quiet().run(weights.sum, 1)
        if weights.size and not (weights.min() >= 0 and 0 < totals.min() <= totals.max() < np.inf):
            raise RuntimeError("weights must be finite and not negative, and some must be above 0")
        source = stream(generator)
        if replacement and num_samples > 1:
            running = weights.cumsum(1)
            running /= running[:, -1:].copy()
            draws = source.uniform(len(weights) * num_samples).reshape(-1, num_samples)
            picks = np.empty(draws.shape, np.int64)
            for row in range(len(weights)):
                picks[row] = running[row].searchsorted(draws[row])
        else:  # a race: each position finishes at an exponential time, sooner the more it weighs
            times = -np.log1p(-source.uniform(weights.size)).astype(weights.dtype)
            speeds = quiet().run(np.divide, weights, times.reshape(weights.shape))
            if num_samples == 1:
                picks = speeds.argmax(1, keepdims=True)
            else:
                picks = self._wrap(speeds).topk(num_samples).indices._array
        return self._wrap(picks if self.ndim == 2 else picks[0])
