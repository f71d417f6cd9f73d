"""The same elements in another arrangement. Most of these are views: they share the memory."""

import math
import operator
from collections.abc import Sequence
from typing import Any

import numpy as np

from ..arrays import Axes, evaluate, masked
from ..base import Array, Family, Shape, Tensor, dtypes, lacks, op, renamed
from ..dims import Dims, to_axes, to_axis, to_shape


@op(x=lambda dy, old: dy.reshape(old))
def reshape(x: Array, old: Shape, new: Shape) -> Array:
    return x.reshape(new)


@op(x=lambda dy, axes: evaluate(permute, dy, tuple(map(axes.index, range(len(axes))))))
def permute(x: Array, axes: Axes) -> Array:
    return x.transpose(axes)


@op(x=lambda dy: dy)
def expand(x: Array, shape: Shape) -> Array:
    repeated = np.broadcast_to(x, shape)
    repeated.setflags(write=x.flags.writeable)
    return repeated


@op(x=lambda dy, axes: np.flip(dy, axes))
def flip(x: Array, axes: Axes) -> Array:
    return np.flip(x, axes).copy()


@op(x=lambda dy, shifts, axes: np.roll(dy, np.negative(shifts), axes))
def roll(x: Array, shifts: Shape, axes: Axes | None) -> Array:
    return np.asarray(np.roll(x, shifts, axes), order="C")


@op(x=lambda dy, diagonal, lower: evaluate(triangle, dy, diagonal, lower))
def triangle(x: Array, diagonal: int, lower: bool) -> Array:
    below = np.tri(x.shape[-2], x.shape[-1], diagonal, dtype=bool)
    return np.asarray(masked(x, below if lower else ~below), order="C")


class Shapes(Family):
    def _reshaped(self: Tensor, shape: Shape, name: str) -> Tensor:
        return self._apply(renamed(reshape, name), [self], self._array.shape, shape)

    def reshape(self: Tensor, *sizes: Any, shape: Sequence[int] | None = None) -> Tensor:
        """The same elements in another shape: a view if their order allows one, or else a copy."""
        new, array = to_shape(sizes, shape), self._array
        if new and min(new) < -1:
            raise RuntimeError(f"invalid shape dimension {min(new)}")
        result = self._apply(reshape, [self], array.shape, new)
        if result._base is None and result._node:
            result._node.op = renamed(reshape, "reshaped_copy")
        return result

    def view(self: Tensor, *sizes: Any, size: Sequence[int] | None = None) -> Tensor:
        """The same memory in another shape. One size may be -1, for whatever is left."""
        if sizes and isinstance(sizes[0], dtypes.dtype):
            raise lacks("view(dtype)")
        view = self.reshape(*sizes, shape=size)
        if view._base is None:
            raise RuntimeError(
                "view size is not compatible with input tensor's size and stride: its elements "
                "are not in that order in memory. Use .reshape(...) instead."
            )
        return view

    def view_as(self: Tensor, other: Tensor) -> Tensor:
        """`view` in the shape of `other`."""
        return self.view(other._array.shape)

    def reshape_as(self: Tensor, other: Tensor) -> Tensor:
        """`reshape` to the shape of `other`."""
        return self.reshape(other._array.shape)

    def flatten(self: Tensor, start_dim: int = 0, end_dim: int = -1) -> Tensor:
        """With the dimensions from `start_dim` to `end_dim` made one."""
        shape = self._array.shape
        start, end = to_axis(start_dim, len(shape)), to_axis(end_dim, len(shape)) + 1
        if start >= end:
            raise RuntimeError("flatten() has invalid args: start_dim cannot come after end_dim")
        if shape and end - start == 1:
            return self
        return self.reshape(*shape[:start], math.prod(shape[start:end]), *shape[end:])

    def ravel(self: Tensor) -> Tensor:
        """All the elements, as a contiguous vector."""
        return self.contiguous().view(-1)

    def squeeze(self: Tensor, dim: Dims = None, *more_dims: int) -> Tensor:
        """Without the given dimensions, or all, where their size is 1."""
        shape = self._array.shape
        dims: Any = (dim, *more_dims) if more_dims else dim
        axes = to_axes(dims, len(shape), empty_is_all=False)
        kept = tuple([size for axis, size in enumerate(shape) if size != 1 or axis not in axes])
        return self._reshaped(kept, "squeeze" if dim is None else "squeeze_along")

    def unsqueeze(self: Tensor, dim: int) -> Tensor:
        """With a new dimension of size 1."""
        shape = self._array.shape
        axis = to_axis(dim, len(shape) + 1)
        return self._reshaped((*shape[:axis], 1, *shape[axis:]), "unsqueeze")

    def permute(self: Tensor, *order: Any, dims: Sequence[int] | None = None) -> Tensor:
        """With the dimensions in the given order."""
        ndim, axes = self._array.ndim, to_shape(order, dims)
        if len(axes) == ndim:
            axes = tuple([to_axis(dim, ndim) for dim in axes])
        if sorted(axes) != list(range(ndim)):
            raise RuntimeError(f"permute needs each of the {ndim} dimensions once, not {axes}")
        return self._apply(permute, [self], axes)

    def transpose(self: Tensor, dim0: int, dim1: int) -> Tensor:
        """With two dimensions swapped."""
        ndim = self._array.ndim
        axes, first, second = list(range(ndim)), to_axis(dim0, ndim), to_axis(dim1, ndim)
        if first != second:
            axes[first], axes[second] = second, first
        return self._apply(renamed(permute, "transpose"), [self], tuple(axes))

    def t(self: Tensor) -> Tensor:
        """A matrix's transpose."""
        if (ndim := self._array.ndim) > 2:
            raise RuntimeError(f"t() expects a tensor with <= 2 dimensions, but self is {ndim}D")
        return self._apply(renamed(permute, "t"), [self], tuple(range(ndim))[::-1])

    @property
    def T(self: Tensor) -> Tensor:
        """With the dimensions in reverse order."""
        return self._apply(permute, [self], tuple(range(self._array.ndim))[::-1])

    @property
    def mT(self: Tensor) -> Tensor:
        """With the last two dimensions swapped."""
        if self._array.ndim == 1:
            raise RuntimeError("tensor.mT is only supported on matrices or batches of matrices")
        return self.transpose(-2, -1) if self._array.ndim else self

    def expand(self: Tensor, *sizes: Any, size: Sequence[int] | None = None) -> Tensor:
        """Repeat dimensions of size 1 without copying. -1 keeps a size as it is."""
        shape = to_shape(sizes, size)
        own = (-1,) * (len(shape) - self._array.ndim) + self._array.shape
        shape = tuple([old if new == -1 else new for old, new in zip(own, shape)])
        return self._apply(expand, [self], shape)

    def expand_as(self: Tensor, other: Tensor) -> Tensor:
        """`expand` to the shape of `other`."""
        return self.expand(other._array.shape)

    def repeat(self: Tensor, *counts: Any, repeats: Sequence[int] | None = None) -> Tensor:
        """Tile the tensor, in new memory."""
        repeats = to_shape(counts, repeats)
        if len(repeats) < self._array.ndim or min(repeats, default=0) < 0:
            raise RuntimeError("repeat needs a count, of 0 or more, for each dimension")
        own = (1,) * (len(repeats) - self._array.ndim) + self._array.shape
        spaced = self.reshape([n for size in own for n in (1, size)])
        tiled = spaced.expand([n for pair in zip(repeats, own) for n in pair])._copy("C")
        result = tiled._reshaped(tuple(map(operator.mul, repeats, own)), "repeat")
        result._base = None  # nothing else holds the copy
        return result

    def flip(self: Tensor, *which: Any, dims: Sequence[int] | None = None) -> Tensor:
        """A copy, in reverse order along the given dimensions."""
        return self._apply(flip, [self], to_axes(to_shape(which, dims), self.ndim, False))

    def roll(self: Tensor, shifts: Any, dims: Dims = None) -> Tensor:
        """A copy, moved along so that what falls off the end comes in at the start."""
        axes = None if dims is None else to_shape([dims])
        if len(shifts := to_shape([shifts])) != len(axes or [0]):
            raise RuntimeError("shifts and dimensions must align")
        for axis in axes or ():
            self.size(axis)  # this refuses one that is not there
        return self._apply(roll, [self], shifts, axes or None)

    def tril(self: Tensor, diagonal: int = 0) -> Tensor:
        """With zeros above the diagonal."""
        return self._triangle("tril", operator.index(diagonal))

    def triu(self: Tensor, diagonal: int = 0) -> Tensor:
        """With zeros below the diagonal."""
        return self._triangle("triu", operator.index(diagonal) - 1)

    def _triangle(self: Tensor, name: str, diagonal: int) -> Tensor:
        if self._array.ndim < 2:
            raise RuntimeError("input tensor must have at least 2 dimensions")
        return self._apply(renamed(triangle, name), [self], diagonal, name == "tril")
