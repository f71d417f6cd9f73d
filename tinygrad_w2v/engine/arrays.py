"""The few numpy calls that every layer needs, made quiet and quick."""

import contextvars
import functools
import math
from typing import Any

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

# glibc hands freed memory back to the system, and a step then spends up to half its time getting
# it again. After one block of the largest size that it adapts to, it keeps up to 64 MB instead.
np.empty(2**25 - 2**16, np.uint8)

_INTEGERS = {size: np.dtype(f"i{size}") for size in (1, 2, 4, 8)}
_LONGEST_RUN = 4096  # of numbers to add one by one: a float32 total drifts over more


def quiet_here() -> contextvars.Context:
    """Like `quiet()`, for users' code such as hooks: it keeps their other settings."""
    context = contextvars.copy_context()
    for variable, value in _QUIET_SETTINGS:
        context.run(variable.set, value)
    return context


@functools.lru_cache(256)
def constant(number: float, dtype: np.dtype[Any]) -> Array:
    """`number` as an array. Converting it takes numpy as long as a small operation does."""
    return np.array(number + 0, dtype)  # + 0, as the cache cannot tell -0.0 from 0.0


@functools.lru_cache(64)
def _ones(length: int, itemsize: int) -> tuple[Array, Array, Array]:
    """As a vector, a row and a column. A product with ones is quicker than np.sum."""
    ones = np.ones(length, f"f{itemsize}")
    return ones, ones[None], ones[:, None]


def total(x: Array) -> Any:
    """The sum of all the floats in `x`, as a scalar."""
    size = x.size
    if size == 1:
        return x.flat[0]
    if size > 512:
        return np.add.reduce(x, None)  # this adds in pairs, and does not drift
    return x.ravel().dot(_ones(size, x.itemsize)[0])


def sum_over(x: Array, axes: Axes) -> Array:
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


def max_over(x: Array, axes: Axes) -> Array:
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


def clipped(x: Array, low: Any, high: Any) -> Array:
    """`x.clip(low, high)`. Given both bounds, numpy is four times as quick on floats."""
    if x.dtype.kind != "f":
        return x.clip(low, high)
    low, high = -math.inf if low is None else low, math.inf if high is None else high
    return x.clip(constant(low, x.dtype), constant(high, x.dtype))


def masked(x: Array, keep: Array) -> Array:
    """`x` where `keep` is true and 0 elsewhere.

    `x * keep` would turn inf into NaN and `np.where` is slow, so multiply the bits as integers.
    """
    return (x.view(_INTEGERS[x.itemsize]) * keep).view(x.dtype)


def within(x: Array, start: float, stop: float) -> bool:
    """Whether start <= x < stop throughout. On short arrays, argmin is far quicker than min."""
    if x.size <= 1:
        return not x.size or start <= x.item() < stop
    return start <= x.item(x.argmin()) and x.item(x.argmax()) < stop


def outside(positions: Array, size: int) -> int:
    """The first that is not from 0 to size - 1, for an error message."""
    return positions[(positions < 0) | (positions >= size)][0]
