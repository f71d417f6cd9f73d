"""The numpy calls that formulas share, made quiet, quick and exact.

In a pass with `create_graph`, a formula gets stand-ins for its arrays (`traced.py`). So each
shortcut here is taken for real arrays only.
"""

import contextvars
import functools
import math
from typing import Any

import numpy as np

from ..core.ops import Array, Op

Axes = tuple[int, ...]
NUMPY = (np.ndarray, np.generic)

# torch makes inf and NaN without a warning. numpy keeps its warning switches in a context
# variable, and running in a copy of a prepared context is ten times cheaper than np.errstate.
_QUIET = contextvars.Context()
_QUIET.run(np.seterr, all="ignore")
_QUIET.run(np.setbufsize, 1024)  # broadcasting copies rows shorter than this through a buffer
quiet = _QUIET.copy  # `quiet().run(function, *args)` calls it with numpy's warnings off
QUIET_SETTINGS = tuple(_QUIET.items())

# glibc hands freed memory back to the system, and a step then spends up to half its time getting
# it again. After one block of the largest size that it adapts to, it keeps up to 64 MB instead.
np.empty(2**25 - 2**16, np.uint8)

_INTEGERS = {size: np.dtype(f"i{size}") for size in (1, 2, 4, 8)}
LONGEST_RUN = 4096  # of numbers to add one by one: a float32 total drifts over more


def evaluate(op: Op, x: Any, *rest: Any) -> Any:
    """One operation inside another's formula. Its own formulas then give the second derivative."""
    return op.forward(x, *rest) if isinstance(x, NUMPY) else x.apply(op, *rest)


def masked(x: Array, keep: Array) -> Array:
    """`x` where `keep` is true and 0 elsewhere. `x * keep` would turn inf into NaN."""
    if type(x) is Array:  # np.where is slow, so multiply the bits as integers
        return (x.view(_INTEGERS[x.itemsize]) * keep).view(x.dtype)
    return np.where(keep, x, x.dtype.type(0))


def within(x: Array, start: float, stop: float) -> bool:
    """Whether start <= x < stop throughout. On short arrays, argmin is far quicker than min."""
    if x.size <= 1:
        return not x.size or start <= x.item() < stop
    return start <= x.item(x.argmin()) and x.item(x.argmax()) < stop


def outside(positions: Array, size: int) -> int:
    """The first that is not from 0 to size - 1, for an error message."""
    return positions[(positions < 0) | (positions >= size)][0]


def as_rows(x: Array) -> Array:
    """A vector or a stack of matrices as one matrix."""
    return x if x.ndim == 2 else x.reshape(math.prod(x.shape[:-1]), x.shape[-1])


def product(a: Array, b: Array, by_columns: bool = False) -> Array:
    """`a @ b` for a matrix b, and the result's order in memory."""
    if by_columns:
        return product(b.T, a.T).T
    if a.ndim > 2:
        return product(as_rows(a), b).reshape(*a.shape[:-1], b.shape[1])
    if type(a) is type(b) and (a.size * b.size <= 2**24 or len(b) == 1):
        return a.dot(b)  # it starts sooner than `@`, but first fills its result with zeros
    return a @ b


def sum_over(x: Array, axes: Axes) -> Array:
    """`x.sum(axes, keepdims=True)`, but without drift, and by a product where that is quicker."""
    ndim = x.ndim
    if type(x) is not Array or x.dtype.kind != "f" or len(axes) in (0, ndim):
        return x.sum(axes, keepdims=True)
    if len(axes) > 1:
        if axes[1] == 1 and x.flags.c_contiguous:  # a batch of sequences is one long batch
            rows = x.reshape(len(x) * x.shape[1], *x.shape[2:])
            return sum_over(rows, tuple(axis - 1 for axis in axes[1:]))[None]
        return sum_over(sum_over(x, axes[:1]), axes[1:])
    axis = axes[0]
    length = x.shape[axis]
    if length > LONGEST_RUN and x.strides[axis] != x.itemsize:  # here numpy adds one by one
        runs = np.array_split(x, 2 * length // LONGEST_RUN, axis)
        return functools.reduce(np.add, [sum_over(run, axes) for run in runs])
    if length > 8 * LONGEST_RUN or axis < ndim - 2:
        return np.add.reduce(x, axis, keepdims=True)
    row, column = _ones(length, x.dtype)
    if axis == ndim - 1 and length > 512:  # on one core, whose cache the next pass will want
        return np.vecdot(x, row[0])[..., None]
    if ndim == 2:
        return x.dot(column) if axis else row.dot(x)
    return product(x, column) if axis == ndim - 1 else row @ x


def sum_to(x: Array, shape: tuple[int, ...]) -> Array:
    """Sum `x` over the axes along which an array of `shape` was broadcast to it."""
    if x.shape == shape or x.ndim < len(shape):
        return x
    padded = (1,) * (x.ndim - len(shape)) + shape
    total = sum_over(x, tuple(axis for axis, size in enumerate(padded) if size == 1))
    return total.reshape(shape) if total.shape == padded else total


@functools.lru_cache(64)
def _ones(length: int, dtype: np.dtype[Any]) -> tuple[Array, Array]:
    return np.ones((1, length), dtype), np.ones((length, 1), dtype)


def shifted(x: Array, axis: int) -> Array:
    """Scores less their largest: the same probabilities, and an exp that cannot overflow."""
    if type(x) is Array and x.size:
        if x.size == x.shape[axis]:  # numpy's argmax is quicker than its max
            return x - x.flat[x.argmax()]
        if axis == 1 and x.ndim == 2 and x.flags.c_contiguous:
            return x - x.take(x.argmax(1) + _row_starts(*x.shape))[:, None]
    return x - x.max(axis, keepdims=True) if x.size else x.copy()


@functools.lru_cache(16)
def _row_starts(rows: int, width: int) -> Array:
    """Where a matrix's rows begin, if it is counted through as one long vector."""
    return np.arange(rows) * width
