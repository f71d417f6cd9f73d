"""The same elements in another arrangement. Most of these are views: they share the memory."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any, Self

import numpy as np

from ..compat import dtypes
from ..compat.lacking import lacks, torch_keywords
from ..engine.arrays import Axes, Shape
from ..engine.grad_mode import mode
from ..engine.graph import Op
from ..ops.shapes import Expand, Permute, Reshape
from .core import TensorCore
from .dims import Dims, to_axes, to_axis, to_shape
from .elementwise import Elementwise


class Shapes(Elementwise):
    def _view(self, op: Op) -> Self:
        """Apply an operation whose result shows this tensor's own memory."""
        view = self._apply(op)
        view._counter = self._counter
        view._base = self if self._base is None else self._base
        recorded = mode.recording and (self._base is None or self._base_version is not None)
        view._base_version = self._counter.count if recorded else None
        return view

    def _viewable_as(self, shape: Shape) -> bool:
        if shape and min(shape) < -1:
            raise RuntimeError(f"invalid shape dimension {min(shape)}")
        if self._array.flags.c_contiguous:
            return True
        try:
            np.reshape(self._array, shape, copy=False)
        except ValueError as error:
            return "copy" not in str(error)  # a wrong size is Reshape's to explain
        return True

    def view(self, *sizes: Any, size: Sequence[int] | None = None) -> Self:
        if sizes and isinstance(sizes[0], dtypes.dtype):
            raise lacks("view(dtype)")
        shape = to_shape(sizes, size)
        if not self._viewable_as(shape):
            raise RuntimeError(
                "view size is not compatible with input tensor's size and stride: its elements "
                "are not in that order in memory. Use .reshape(...) instead."
            )
        return self._view(Reshape(shape))

    def reshape(self, *sizes: Any, shape: Sequence[int] | None = None) -> Self:
        """A view if the order in memory allows one, and otherwise a copy."""
        shape = to_shape(sizes, shape)
        if self._viewable_as(shape):
            return self._view(Reshape(shape))
        return self._apply(Reshape(shape, "UnsafeViewBackward0"))

    @torch_keywords
    def view_as(self, other: TensorCore) -> Self:
        return self.view(other._array.shape)

    @torch_keywords
    def reshape_as(self, other: TensorCore) -> Self:
        return self.reshape(other._array.shape)

    def flatten(self, start_dim: int = 0, end_dim: int = -1) -> Self:
        shape = self._array.shape
        start, end = to_axis(start_dim, len(shape)), to_axis(end_dim, len(shape)) + 1
        if start >= end:
            raise RuntimeError("flatten() has invalid args: start_dim cannot come after end_dim")
        if shape and end - start == 1:
            return self
        return self.reshape(*shape[:start], math.prod(shape[start:end]), *shape[end:])

    def ravel(self) -> Self:
        return self.contiguous().view(-1)

    @torch_keywords
    def squeeze(self, dim: Dims = None, *more_dims: int) -> Self:
        """Without the given dimensions, or all, where their size is 1."""
        shape = self._array.shape
        dims: Any = (dim, *more_dims) if more_dims else dim
        axes = to_axes(dims, len(shape), empty_is_all=False)
        kept = tuple([size for axis, size in enumerate(shape) if size != 1 or axis not in axes])
        return self._view(Reshape(kept, "SqueezeBackward0" if dim is None else "SqueezeBackward1"))

    @torch_keywords
    def unsqueeze(self, dim: int) -> Self:
        shape = self._array.shape
        axis = to_axis(dim, len(shape) + 1)
        return self._view(Reshape((*shape[:axis], 1, *shape[axis:]), "UnsqueezeBackward0"))

    def permute(self, *order: Any, dims: Sequence[int] | None = None) -> Self:
        ndim = self._array.ndim
        axes = to_shape(order, dims)
        if len(axes) == ndim:
            axes = tuple([to_axis(dim, ndim) for dim in axes])
        if sorted(axes) != list(range(ndim)):
            raise RuntimeError(f"permute needs each of the {ndim} dimensions once, not {axes}")
        return self._view(Permute(axes))

    def transpose(self, dim0: int, dim1: int) -> Self:
        ndim = self._array.ndim
        axes, first, second = list(range(ndim)), to_axis(dim0, ndim), to_axis(dim1, ndim)
        if first != second:
            axes[first], axes[second] = second, first
        return self._view(Permute(tuple(axes), "TransposeBackward0"))

    def _reversed_axes(self) -> Axes:
        return tuple(range(self._array.ndim - 1, -1, -1))

    def t(self) -> Self:
        if self._array.ndim > 2:
            raise RuntimeError(
                f"t() expects a tensor with <= 2 dimensions, but self is {self.ndim}D"
            )
        return self._view(Permute(self._reversed_axes(), "TBackward0"))

    @property
    def T(self) -> Self:
        return self._view(Permute(self._reversed_axes()))

    @property
    def mT(self) -> Self:
        if self._array.ndim == 1:
            raise RuntimeError("tensor.mT is only supported on matrices or batches of matrices")
        return self.transpose(-2, -1) if self._array.ndim else self

    def expand(self, *sizes: Any, size: Sequence[int] | None = None) -> Self:
        """Repeat dimensions of size 1 without copying. -1 keeps a size as it is."""
        shape = to_shape(sizes, size)
        own = (-1,) * (len(shape) - self._array.ndim) + self._array.shape
        return self._view(
            Expand(tuple([old if new == -1 else new for old, new in zip(own, shape)]))
        )

    @torch_keywords
    def expand_as(self, other: TensorCore) -> Self:
        return self.expand(other._array.shape)

    def repeat(self, *counts: Any, repeats: Sequence[int] | None = None) -> Self:
        """Tile the tensor, in new memory."""
        repeats = to_shape(counts, repeats)
        if len(repeats) < self._array.ndim or min(repeats, default=0) < 0:
            raise RuntimeError("repeat needs a count, of 0 or more, for each dimension")
        own = (1,) * (len(repeats) - self._array.ndim) + self._array.shape
        spaced = self.reshape([n for size in own for n in (1, size)])
        tiled = spaced.expand([n for pair in zip(repeats, own) for n in pair]).clone()
        shape = tuple([count * size for count, size in zip(repeats, own)])
        return tiled.contiguous()._apply(Reshape(shape, "RepeatBackward0"))
