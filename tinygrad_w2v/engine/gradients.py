"""Fitting gradients to their tensors, and adding them up.

One rule saves copies: a writeable gradient belongs to whoever holds it, and may be changed in
place. Whoever hands out an array that is also held elsewhere hands it out `shared`.
"""

import functools
from typing import Any

import numpy as np

from .arrays import Array, Axes, Shape
from .sparse import Scattered, SparseRows
from .sums import sum_over


def shared(grad: Any) -> Any:
    """A read-only view of `grad`."""
    if type(grad) is np.ndarray:
        grad = grad.view()
        grad.setflags(write=False)
    return grad


def owned(grad: Array) -> Array:
    """`grad` if it may be changed in place, or else a copy that may."""
    return grad if grad.flags.writeable else np.array(grad)


def fit(grad: Array, shape: Shape, dtype: np.dtype[Any]) -> Array:
    """Undo broadcasting: a value that was repeated gets the sum of its repeats' gradients."""
    if grad.shape != shape:
        if repeated := _repeated_axes(grad.shape, shape):
            grad = sum_over(grad, repeated)
        grad = grad.reshape(shape) if shape or grad.ndim else grad
    return grad if grad.dtype == dtype else grad.astype(dtype)


@functools.lru_cache(256)
def _repeated_axes(grown: Shape, shape: Shape) -> Axes:
    added = len(grown) - len(shape)
    return tuple(
        axis
        for axis, size in enumerate(grown)
        if size != 1 and (axis < added or shape[axis - added] == 1)
    )


def accumulate(total: Any, part: Any) -> Any:
    """`total + part`, in place where that is allowed."""
    if type(total) is SparseRows:
        if type(part) is SparseRows:
            return total.joined(part)
        total = total.to_dense()
    return add_into(owned(total), part)


def add_into(total: Array, part: Any) -> Array:
    """`total += part`, where `part` may be sparse."""
    if type(part) is Scattered or type(part) is SparseRows:
        part.add_to(total)
    else:
        total += part
    return total
