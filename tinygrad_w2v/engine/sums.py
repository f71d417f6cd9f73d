"""Sums and maxima along axes, by the quickest numpy call that does not drift."""

import functools
import math
from typing import Any

import numpy as np

from .arrays import Array, Axes, Shape

_LONGEST_RUN = 4096  # of numbers to add one by one: a float32 total drifts over more


@functools.lru_cache(64)
def _ones(length: int, itemsize: int) -> tuple[Array, Array, Array]:
    """As a vector, a row and a column. A product with ones is quicker than np.sum."""
    ones = np.ones(length, f"f{itemsize}")
    return ones, ones[None], ones[:, None]


def total(x: Array) -> Any:
    """The sum of all the floats in `x`, as a scalar."""
    size = x.size
    if size == 1:
        return x.flat[0] + 0  # a sum of -0.0 is 0.0
    if size > 512:
        return np.add.reduce(x, None)  # this adds in pairs, and does not drift
    return x.ravel().dot(_ones(size, x.itemsize)[0])


def sum_over(x: Array, axes: Axes) -> Any:
    """Sum over `axes`, which are in rising order, so that the result broadcasts against `x`.

    They are kept with length 1, but a single sum may come as a scalar, which broadcasts quicker.
    """
    if x.dtype.kind != "f" or not axes or not x.size:
        return np.add.reduce(x, axes, keepdims=True)
    axis, ndim = axes[0], x.ndim
    length = x.shape[axis]
    if length == x.size or len(axes) == ndim:
        return total(x)
    if len(axes) > 1:
        return sum_over(sum_over(x, axes[:1]), axes[1:])
    if length > _LONGEST_RUN:
        # Along unbroken memory numpy adds in pairs, and BLAS keeps eight totals or more.
        if x.strides[axis] != x.itemsize:
            runs = np.array_split(x, 2 * length // _LONGEST_RUN, axis)
            return functools.reduce(np.add, [sum_over(run, axes) for run in runs])
        if length > 8 * _LONGEST_RUN:
            return np.add.reduce(x, axis, keepdims=True)
    _, row, column = _ones(length, x.itemsize)
    if ndim == 2:
        return x.dot(column) if axis else row.dot(x)
    return row @ x if axis == ndim - 2 else np.add.reduce(x, axis, keepdims=True)


def max_over(x: Array, axes: Axes) -> Any:
    """The largest of floats over `axes`, shaped as by `sum_over`."""
    shape = x.shape
    if axes == (1,) and len(shape) == 2 and 0 < shape[1] <= 256:
        # numpy's max is slow to start on each row; its argmax is not.
        if shape[0] == 1:
            return x[0, x.argmax()]
        places = x.argmax(1)[:, None]
        places += row_starts(shape)
        return x.take(places)
    return np.maximum.reduce(x, axes, keepdims=True, initial=-math.inf)


@functools.lru_cache(16)
def row_starts(shape: Shape) -> Array:
    """A column of where a matrix's rows begin, if it is counted through as one long vector."""
    return np.arange(shape[0])[:, None] * shape[1]
