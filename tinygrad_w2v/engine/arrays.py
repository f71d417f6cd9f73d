"""The few numpy calls that every layer needs, made quiet and quick."""

import contextvars
import functools
import math

import numpy as np

Array = np.ndarray
Shape = tuple[int, ...]
Axes = tuple[int, ...]

# torch makes inf and NaN without a warning. numpy keeps its warning switches in a context
# variable, and running in a copy of a prepared context is ten times cheaper than np.errstate.
_QUIET = contextvars.Context()
_QUIET.run(np.seterr, all="ignore")
_QUIET.run(np.setbufsize, 1024)  # broadcasting copies rows shorter than this through a buffer
quiet = _QUIET.copy  # `quiet().run(function, *args)` calls it with numpy's warnings off
_QUIET_SETTINGS = tuple(_QUIET.items())

_INTEGERS = {size: np.dtype(f"i{size}") for size in (1, 2, 4, 8)}
_LONGEST_RUN = 4096  # of numbers to add one by one: a float32 total drifts over more


def quiet_here() -> contextvars.Context:
    """Like `quiet()`, for users' code such as hooks: it keeps their other settings."""
    context = contextvars.copy_context()
    for variable, value in _QUIET_SETTINGS:
        context.run(variable.set, value)
    return context


@functools.lru_cache(64)
def _ones(length: int, itemsize: int) -> tuple[Array, Array]:
    return np.ones((1, length), f"f{itemsize}"), np.ones((length, 1), f"f{itemsize}")


def sum_over(x: Array, axes: Axes) -> Array:
    """Sum over `axes`, which are in rising order, keeping each with length 1."""
    if len(axes) == x.ndim or x.dtype.kind != "f":
        return np.add.reduce(x, axes, keepdims=True)  # this adds in pairs, and does not drift
    if x.ndim == 2 and axes and (length := x.shape[axes[0]]) <= _LONGEST_RUN:
        row, column = _ones(length, x.itemsize)  # a product with ones is quicker than np.sum
        return x.dot(column) if axes[0] else row.dot(x)
    for axis in axes:
        length = x.shape[axis]
        if length <= _LONGEST_RUN or x.strides[axis] == x.itemsize:
            x = np.add.reduce(x, axis, keepdims=True)
        else:
            runs = np.array_split(x, -(-length // _LONGEST_RUN), axis)
            x = functools.reduce(np.add, [sum_over(run, (axis,)) for run in runs])
    return x


def max_over(x: Array, axes: Axes) -> Array:
    """The largest of floats over `axes`, keeping each with length 1."""
    shape = x.shape
    if axes == (1,) and len(shape) == 2 and 0 < shape[1] <= 256:
        # numpy's max is slow to start on each row; its argmax is not.
        places = x.argmax(1)
        places += row_starts(shape)
        return x.take(places)[:, None]
    return np.maximum.reduce(x, axes, keepdims=True, initial=-math.inf)


@functools.lru_cache(16)
def row_starts(shape: Shape) -> Array:
    """Where each row of a matrix begins, if it is counted through as one long vector."""
    return np.arange(shape[0]) * shape[1]


def masked(x: Array, keep: Array) -> Array:
    """`x` where `keep` is true and 0 elsewhere.

    `x * keep` would turn inf into NaN and `np.where` is slow, so multiply the bits as integers.
    """
    return (x.view(_INTEGERS[x.itemsize]) * keep).view(x.dtype)


def within(positions: Array, size: int) -> bool:
    """Whether all are from 0 to size - 1. On short arrays, argmin is far quicker than min."""
    item = positions.item
    return not positions.size or (item(positions.argmin()) >= 0 and item(positions.argmax()) < size)


def outside(positions: Array, size: int) -> int:
    """The first that is not, for an error message."""
    return positions[(positions < 0) | (positions >= size)][0]
