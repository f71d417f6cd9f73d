"""Reading parts of a tensor: with square brackets, and by the methods that amount to them."""

from __future__ import annotations

import functools
import itertools
import operator
from collections.abc import Iterator, Sequence
from typing import Any, Self

import numpy as np

from ..compat.lacking import torch_keywords
from ..engine.arrays import Shape, outside, within
from ..engine.sparse import Key
from ..ops.indexing import Index
from .core import TensorCore
from .data import to_array
from .dims import to_axes, to_axis, to_shape
from .shapes import Shapes

ALL = slice(None)
_NESTED = (list, tuple, range, np.ndarray, TensorCore, slice, type(None), type(...))


class Indexing(Shapes):
    def __getitem__(self, index: Any) -> Self:
        target, key, indices = self._resolve(index)
        if indices:
            return target._apply(Index(key), *indices)
        return target._view(Index(key, _view_label(key)))

    def _resolve(self, index: Any) -> tuple[Self, Key, list[TensorCore]]:
        """Translate torch's `index` to numpy's: whom to index, the key, and the tensors in it."""
        if type(index) is int:
            return self, (index, ...), []
        if not isinstance(index, tuple):
            # torch reads a short list with sequences in it as if it were a tuple.
            nested = type(index) is list and len(index) < 32
            nested = nested and any(isinstance(part, _NESTED) for part in index)
            index = tuple(index) if nested else (index,)
        key: list[Any] = []
        indices = []
        has_ellipsis = has_number = False
        for part in index:
            part = self._index_part(part)
            if isinstance(part, TensorCore):
                indices.append(part)
                part = part._array
            has_ellipsis |= part is ...
            has_number |= type(part) is int
            key.append(part)
        if not indices:  # the ellipsis makes numpy return a view even of a single element
            return self, tuple(key) if has_ellipsis else (*key, ...), indices
        if not has_number:
            return self, tuple(key), indices
        # torch applies plain numbers first. numpy would count them among the index tensors,
        # which can put the result's dimensions in another order.
        first: list[Any] = []
        for part in key:
            if type(part) is np.ndarray:
                first += [ALL] * (part.ndim if part.dtype == bool else 1)
            elif part is not None:
                first.append(ALL if type(part) is slice else part)
        return self[tuple(first)], tuple([part for part in key if type(part) is not int]), indices

    def _index_part(self, part: Any) -> Any:
        """One dimension's index as an int, slice, None, `...`, or tensor of integers or bools."""
        if type(part) is int or part is None or part is ...:
            return part
        if type(part) is slice:
            if part.step is not None and part.step <= 0:
                raise ValueError("step must be greater than zero")
            return part
        if isinstance(part, np.integer):
            return int(part)
        if not isinstance(part, TensorCore):
            of_tensors = type(part) is list and part and isinstance(part[0], TensorCore)
            array = to_array(part, None) if of_tensors else np.array(part)
            whole = array.ndim and (array.dtype.kind == "f" or not array.size)  # as torch casts it
            part = self._wrap(array.astype(np.int64) if whole else array)
        dtype = part._array.dtype
        if dtype.kind == "b":
            return part
        if dtype == np.uint8:
            return part.bool()
        if dtype.kind not in "iu":
            raise IndexError("only integers, slices, `...`, None, and long or bool tensors index")
        return part if part._array.ndim else part._array.item()

    def __iter__(self) -> Iterator[Self]:
        if not self._array.ndim:
            raise TypeError("iteration over a 0-d tensor")
        return iter(self.unbind())

    def __reversed__(self) -> Self:
        return self.flip(0)

    def _along(self, dim: int, part: Any) -> Key:
        """The index that is `part` in one dimension and everything in the others."""
        return (ALL,) * to_axis(dim, self._array.ndim) + (part, ...)

    @torch_keywords
    def select(self, dim: int, index: int) -> Self:
        return self[self._along(dim, operator.index(index))]

    @torch_keywords
    def unbind(self, dim: int = 0) -> tuple[Self, ...]:
        keys = (self._along(dim, i) for i in range(self.size(dim)))
        return tuple([self._view(Index(key, "UnbindBackward0")) for key in keys])

    @torch_keywords
    def split(self, split_size: int | Sequence[int], dim: int = 0) -> tuple[Self, ...]:
        """Views of the given sizes, or all of one size but the last."""
        length = self._length_to_split(dim)
        if isinstance(split_size, Sequence):
            sizes = list(split_size)
        else:
            starts = range(0, length, max(split_size, 1))
            sizes = [min(split_size, length - start) for start in starts] or [0]
        if sum(sizes) != length or min(sizes, default=0) < 0:
            raise RuntimeError(f"cannot split a size of {length} into {split_size}")
        bounds = itertools.pairwise(itertools.accumulate(sizes, initial=0))
        keys = (self._along(dim, slice(*bound)) for bound in bounds)
        return tuple([self._view(Index(key, "SplitBackward0")) for key in keys])

    @torch_keywords
    def chunk(self, chunks: int, dim: int = 0) -> tuple[Self, ...]:
        if chunks <= 0:
            raise RuntimeError(f"chunk expects `chunks` to be greater than 0, got: {chunks}")
        return self.split(-(-self._length_to_split(dim) // chunks) or [0] * chunks, dim)

    def _length_to_split(self, dim: int) -> int:
        if not self._array.ndim:
            raise RuntimeError("split and chunk expect at least a 1-dimensional tensor")
        return self.size(dim)

    def flip(self, *which: Any, dims: Sequence[int] | None = None) -> Self:
        dims, result = to_shape(which, dims), self.clone()
        for axis in to_axes(dims, self._array.ndim) if dims else ():
            result = result.index_select(axis, self._wrap(np.arange(self.size(axis))[::-1].copy()))
        return result

    @torch_keywords
    def index_select(self, dim: int, index: Indexing) -> Self:
        if self._array.ndim == 0:
            return self.reshape(1).index_select(dim, index).reshape(())
        if index._array.ndim > 1:
            raise IndexError("index_select(): Index is supposed to be a vector")
        index._check_positions(self.size(dim), IndexError)
        key = self._along(dim, index._array.reshape(-1))
        return self._apply(Index(key, "IndexSelectBackward0"), index)

    @torch_keywords
    def gather(self, dim: int, index: Indexing) -> Self:
        """For dim 1, `result[i][j] = self[i][index[i][j]]`; likewise for the others."""
        x = self if self._array.ndim else self.reshape(1)
        return x._apply(Index(x._key_along(dim, index), "GatherBackward0"), index)

    def _key_along(self, dim: int, index: Indexing) -> Key:
        shape, positions = self._array.shape, index._array
        axis = to_axis(dim, len(shape))
        if not positions.size:
            return (positions.astype(np.int64),) * len(shape)
        sizes = enumerate(zip(positions.shape, shape))
        if (positions.ndim or 1) != len(shape) or any(i != axis and a > b for i, (a, b) in sizes):
            raise RuntimeError(
                f"an index of shape {positions.shape} does not fit a tensor of shape {shape}: it "
                f"must have as many dimensions, and be no larger except in dimension {axis}"
            )
        index._check_positions(shape[axis], RuntimeError)
        grid = _grid(positions.shape)
        return (*grid[:axis], positions, *grid[axis + 1 :])

    def _check_positions(self, size: int, error: type[Exception]) -> None:
        """Refuse positions outside 0 to size - 1, where numpy would count from the end."""
        positions = self._array
        if positions.dtype.kind != "i" or positions.itemsize < 4:
            raise RuntimeError(f"indices must be torch.int64 or torch.int32, not {self.dtype}")
        if not within(positions, 0, size):
            raise error(f"index out of range: {outside(positions, size)} is not in 0 to {size - 1}")

    @torch_keywords
    def masked_select(self, mask: Indexing) -> Self:
        if mask._array.dtype != bool:
            raise RuntimeError("masked_select: expected BoolTensor for mask")
        shape = mask.logical_and(self).shape
        return self.expand(shape)[mask.expand(shape)]

    def nonzero(self, *, as_tuple: bool = False) -> Any:
        if as_tuple:
            return tuple(self._wrap(axis.copy()) for axis in np.atleast_1d(self._array).nonzero())
        return self._wrap(np.argwhere(self._array).copy())

    def tril(self, diagonal: int = 0) -> Self:
        return self.masked_fill(~self._lower_triangle(diagonal), 0)

    def triu(self, diagonal: int = 0) -> Self:
        return self.masked_fill(self._lower_triangle(diagonal - 1), 0)

    def _lower_triangle(self, diagonal: int) -> Self:
        if self._array.ndim < 2:
            raise RuntimeError("input tensor must have at least 2 dimensions")
        return self._wrap(np.tri(self.size(-2), self.size(-1), diagonal, dtype=bool))


@functools.lru_cache(16)
def _grid(shape: Shape) -> Key:
    """For each dimension, every element's own position in it."""
    return np.indices(shape, sparse=True)


def _view_label(key: Key) -> str:
    """torch applies the parts in turn, so its node is the last one's that did something."""
    label = "AliasBackward0"
    for part in key:
        if type(part) is int:
            label = "SelectBackward0"
        elif part is None:
            label = "UnsqueezeBackward0"
        elif part is not ... and (len(key) == 2 or part != ALL):
            label = "SliceBackward0"
    return label
