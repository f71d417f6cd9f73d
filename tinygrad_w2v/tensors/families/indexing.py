"""Reading parts of a tensor: with square brackets, and by the methods that amount to them."""

import itertools
import operator
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from ..arrays import outside, within
from ..base import Array, Family, Tensor, core, renamed
from ..data import to_array
from ..dims import ALL, to_axis, to_shape
from ..places import Key, take, write

_NESTED = (list, tuple, range, np.ndarray, core.Tensor, slice, type(None), type(...))


class Indexing(Family):
    def _take(self: Tensor, key: Any, name: str) -> Tensor:
        return self._apply(renamed(take, name), [self], self._array.shape, key)

    def __getitem__(self: Tensor, index: Any) -> Tensor:
        if type(index) is int:  # the commonest by far, in loops over rows
            return self._take((index, ...), "select")
        target, key = self._resolve(index)
        return target._take(key, "index" if type(key) is Key else _view_name(key))

    def _resolve(self: Tensor, index: Any) -> tuple[Tensor, Any]:
        """Translate torch's `index` to numpy's: whom to index, and with what key."""
        if type(index) is int:
            return self, (index, ...)
        if not isinstance(index, tuple):
            # torch reads a short list with sequences in it as if it were a tuple.
            nested = type(index) is list and len(index) < 32
            nested = nested and any(isinstance(part, _NESTED) for part in index)
            index = tuple(index) if nested else (index,)
        key = list(map(_index_part, index))
        kinds = set(map(type, key))
        if Array not in kinds:  # the ellipsis makes numpy return a view even of a single element
            return self, tuple(key) if type(...) in kinds else (*key, ...)
        if int not in kinds:
            return self, Key(key)
        # torch applies plain numbers first. numpy would count them among the index tensors,
        # which can put the result's dimensions in another order.
        first: list[Any] = []
        for part in key:
            if type(part) is Array:
                first += [ALL] * (part.ndim if part.dtype == bool else 1)
            elif part is not None:
                first.append(ALL if type(part) is slice else part)
        return self[tuple(first)], Key([part for part in key if type(part) is not int])

    def __iter__(self: Tensor) -> Iterator[Tensor]:
        if not self._array.ndim:
            raise TypeError("iteration over a 0-d tensor")
        return iter(self.unbind())

    def __reversed__(self: Tensor) -> Tensor:
        return self.flip(0)

    def _along(self: Tensor, dim: int, part: Any) -> tuple[Any, ...]:
        """The index that is `part` in one dimension and everything in the others."""
        return (ALL,) * to_axis(dim, self._array.ndim) + (part, ...)

    def select(self: Tensor, dim: int, index: int) -> Tensor:
        """A view of one position along `dim`, without that dimension."""
        return self[self._along(dim, operator.index(index))]

    def narrow(self: Tensor, dim: int, start: int, length: int) -> Tensor:
        """A view of `length` positions along `dim`."""
        size, start = self._length_to_split(dim), operator.index(start)
        if not -size <= start <= size:
            raise IndexError(f"start out of range: {start} is not in {-size} to {size}")
        start += size * (start < 0)
        if not 0 <= length <= size - start:
            raise RuntimeError(f"start ({start}) + length ({length}) exceeds the size ({size})")
        return self._take(self._along(dim, slice(start, start + operator.index(length))), "slice")

    def unbind(self: Tensor, dim: int = 0) -> tuple[Tensor, ...]:
        """A view of each position along `dim`."""
        return tuple([self._take(self._along(dim, i), "unbind") for i in range(self.size(dim))])

    def split(self: Tensor, split_size: int | Sequence[int], dim: int = 0) -> tuple[Tensor, ...]:
        """Views of the given sizes, or all of one size but the last."""
        length, sizes = self._length_to_split(dim), to_shape([split_size])
        if not isinstance(split_size, Sequence):
            starts = range(0, length, max(sizes[0], 1))
            sizes = tuple(min(sizes[0], length - start) for start in starts) or (0,)
        if sum(sizes) != length or min(sizes, default=0) < 0:
            raise RuntimeError(f"cannot split a size of {length} into {split_size}")
        bounds = itertools.pairwise(itertools.accumulate(sizes, initial=0))
        return tuple([self._take(self._along(dim, slice(*bound)), "split") for bound in bounds])

    def chunk(self: Tensor, chunks: int, dim: int = 0) -> tuple[Tensor, ...]:
        """Up to `chunks` views, all of one size but the last."""
        if chunks <= 0:
            raise RuntimeError(f"chunk expects `chunks` to be greater than 0, got: {chunks}")
        return self.split(-(-self._length_to_split(dim) // chunks) or [0] * chunks, dim)

    def _length_to_split(self: Tensor, dim: int) -> int:
        if not self._array.ndim:
            raise RuntimeError("cutting a tensor into parts needs at least one dimension")
        return self.size(dim)

    def index_select(self: Tensor, dim: int, index: Tensor) -> Tensor:
        """A copy of the positions that `index` lists along `dim`."""
        if self._array.ndim == 0:
            return self.reshape(1).index_select(dim, index).reshape(())
        if index._array.ndim > 1:
            raise IndexError("index_select(): Index is supposed to be a vector")
        index._check_positions(self.size(dim), IndexError)
        return self._take(Key(self._along(dim, index._array.reshape(-1))), "index_select")

    def repeat_interleave(self: Tensor, repeats: Any, dim: int | None = None) -> Tensor:
        """Each element, or each position along `dim`, so many times in a row."""
        x, counts = self.flatten() if dim is None else self, getattr(repeats, "_array", repeats)
        if np.any(counts < 0) or np.size(counts) not in (1, x.size(dim or 0)):
            raise RuntimeError("repeats must be one count, or one for each position; none below 0")
        return x.index_select(dim or 0, x._wrap(np.arange(x.size(dim or 0)).repeat(counts)))

    def gather(self: Tensor, dim: int, index: Tensor) -> Tensor:
        """For dim 1, `result[i][j] = self[i][index[i][j]]`; likewise for the others."""
        x = self if self._array.ndim else self.reshape(1)
        return x._take(x._key_along(dim, index), "gather")

    def _key_along(self: Tensor, dim: int, index: Tensor) -> Key:
        shape, positions = self._array.shape, index._array
        axis = to_axis(dim, len(shape))
        if not positions.size:
            return Key((positions.astype(np.int64),) * len(shape))
        sizes = enumerate(zip(positions.shape, shape))
        if (positions.ndim or 1) != len(shape) or any(i != axis and a > b for i, (a, b) in sizes):
            raise RuntimeError(
                f"an index of shape {positions.shape} does not fit a tensor of shape {shape}: it "
                f"must have as many dimensions, and be no larger except in dimension {axis}"
            )
        index._check_positions(shape[axis], RuntimeError)
        grid = np.indices(positions.shape, sparse=True)
        return Key((*grid[:axis], positions, *grid[axis + 1 :]))

    def _check_positions(self: Tensor, size: int, error: type[Exception]) -> None:
        """Refuse positions outside 0 to size - 1, where numpy would count from the end."""
        positions = self._array
        if positions.dtype.kind != "i" or positions.itemsize < 4:
            raise RuntimeError(f"indices must be torch.int64 or torch.int32, not {self.dtype}")
        if not within(positions, 0, size):
            raise error(f"index out of range: {outside(positions, size)} is not in 0 to {size - 1}")

    def masked_select(self: Tensor, mask: Tensor) -> Tensor:
        """A vector of the elements where `mask` is true."""
        if mask._array.dtype != bool:
            raise RuntimeError("masked_select: expected BoolTensor for mask")
        shape = mask.logical_and(self).shape
        return self.expand(shape)[mask.expand(shape)]

    def nonzero(self: Tensor, *, as_tuple: bool = False) -> Any:
        """Where the elements are not zero: a row for each, or a vector for each dimension."""
        if as_tuple:
            return tuple(self._wrap(axis.copy()) for axis in np.atleast_1d(self._array).nonzero())
        return self._wrap(np.argwhere(self._array).copy())

    def diag(self: Tensor, diagonal: int = 0) -> Tensor:
        """A matrix's diagonal; or, from a vector, the matrix that has it for its diagonal."""
        if self.ndim not in (1, 2):
            raise RuntimeError(f"diag(): Supports 1D or 2D tensors. Got {self.ndim}D")
        matrix = self if self.ndim == 2 else self.new_zeros([len(self) + abs(int(diagonal))] * 2)
        grid = np.broadcast_arrays(*np.indices(matrix.shape, sparse=True))
        key = Key(axis.diagonal(diagonal) for axis in grid)
        if self.ndim == 2:
            return self._take(key, "diagonal")
        return matrix._write(key, self, renamed(write, "diag_embed"))


def _index_part(part: Any) -> Any:
    """One dimension's index as an int, slice, None, `...`, or array of integers or bools.

    Lists, arrays and the bounds of slices are copied, as the program may change them later.
    """
    if type(part) is int or part is None or part is ...:
        return part
    if type(part) is slice:
        if part.step is not None and part.step <= 0:
            raise ValueError("step must be greater than zero")
        bounds = part.start, part.stop, part.step
        return slice(*[bound if bound is None else operator.index(bound) for bound in bounds])
    if isinstance(part, np.integer):
        return int(part)
    if isinstance(part, Tensor):
        array = part._array
    else:
        of_tensors = type(part) is list and part and isinstance(part[0], Tensor)
        array = to_array(part, None) if of_tensors else np.array(part)
        if array.ndim and (array.dtype.kind == "f" or not array.size):  # as torch casts it
            array = array.astype(np.int64)
    if array.dtype.kind == "b" or array.dtype == np.uint8:
        return array.astype(bool, copy=False)
    if array.dtype.kind not in "iu":
        raise IndexError("only integers, slices, `...`, None, and long or bool tensors index")
    return array if array.ndim else array.item()


def _view_name(key: Any) -> str:
    """torch applies the parts in turn, so its node is the last one's that did something."""
    name = "alias"
    for part in key:
        if type(part) is int:
            name = "select"
        elif part is None:
            name = "unsqueeze"
        elif part is not ... and (len(key) == 2 or part != ALL):
            name = "slice"
    return name
