"""Tables of which only some rows matter: the gradients of embeddings."""

from __future__ import annotations

import functools
import math
from typing import Any, NoReturn

import numpy as np

from .base import Array, Shape, Tensor

_LACKING = "tinygrad_w2v does not have this operation for sparse tensors: call .to_dense() first"


def add_rows(table: Array, rows: Array, values: Array, add: Any = np.add) -> None:
    """`table[rows] += values`, with a repeated row counted each time. `add` may be subtract."""
    if table.ndim == 1:  # np.add.at is quick on single numbers, and slow on rows
        add.at(table, rows.ravel(), values.ravel())
    elif table.size <= 2**17 and table.flags.c_contiguous:  # so treat a small one as flat
        add.at(table.ravel(), _cell_numbers(table.shape).take(rows, 0).ravel(), values.ravel())
    else:
        rows = rows.ravel()
        values = values.reshape(len(rows), *table.shape[1:])
        if len(rows) <= 8 or values[0].size >= 512:  # few or wide rows: a loop is quickest
            for row, value in zip(rows.tolist(), values):
                add(table[row], value, table[row])
        else:
            rows, sums = sum_repeats(rows % np.intp(len(table)), values)
            table[rows] = add(table.take(rows, 0), sums, sums)


@functools.lru_cache(16)
def _cell_numbers(shape: Shape) -> Array:
    return np.arange(math.prod(shape)).reshape(shape)


def sum_repeats(rows: Array, values: Array) -> tuple[Array, Array]:
    """The distinct `rows` in rising order, and for each the sum of its `values`.

    Sorting brings a row's repeats together. They are then added as in a knockout tournament, all
    rows at once, which is quicker than np.add.at and lets other threads run.
    """
    order = rows.argsort()
    rows, sums = rows[order], values.take(order, 0)
    is_first = np.ones(len(rows), bool)
    is_first[1:] = rows[1:] != rows[:-1]
    firsts, repeats = np.flatnonzero(is_first), np.flatnonzero(~is_first)
    ranks = repeats - firsts[is_first.cumsum()[repeats] - 1]  # 1 for a row's second place, ...
    gaps = ranks & -ranks  # ranks 1, 3, 5... go to the place before; 2, 6, 10... go back two; ...
    for level in range(int(gaps.max(initial=0)).bit_length()):
        givers = repeats[gaps == 2**level]
        takers = givers - 2**level
        sums[takers] = sums.take(takers, 0) + sums.take(givers, 0)
    return rows[firsts], sums.take(firsts, 0)


class SparseRows:
    """A table that is zero except for `values[i]` in row `rows[i]`; repeated rows add up.

    It is the gradient of `Embedding(sparse=True)`, and takes an array's place inside a sparse
    tensor. Nothing changes `rows` or `values` in place, so they are shared freely.
    """

    base = None  # it is a view of nothing

    def __init__(self, shape: Shape, rows: Array, values: Array, coalesced: bool = False) -> None:
        self.shape, self.rows, self.values, self.coalesced = shape, rows, values, coalesced
        self.dtype, self.ndim, self.size = values.dtype, len(shape), math.prod(shape)

    def coalesce(self) -> SparseRows:
        """The same table with each row listed once, in rising order."""
        if self.coalesced:
            return self
        return SparseRows(self.shape, *sum_repeats(self.rows, self.values), coalesced=True)

    def to_dense(self) -> Array:
        table = np.zeros(self.shape, self.dtype)
        add_rows(table, self.rows, self.values)
        return table

    def astype(self, dtype: Any, order: str = "K") -> SparseRows:
        return SparseRows(self.shape, self.rows, self.values.astype(dtype), self.coalesced)

    def copy(self, order: str = "K") -> SparseRows:
        return self.astype(self.dtype)

    def view(self) -> SparseRows:
        return self

    def __mul__(self, factor: Any) -> SparseRows:
        if np.ndim(factor):
            self.refuse()
        return SparseRows(self.shape, self.rows, self.values * factor, self.coalesced)

    __rmul__ = __mul__

    def __add__(self, other: Any) -> Any:
        if type(other) is SparseRows:
            rows = np.concatenate([self.rows, other.rows])
            return SparseRows(self.shape, rows, np.concatenate([self.values, other.values]))
        if other.shape != self.shape:
            self.refuse()
        return other + self.to_dense()

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *inputs: Any, **options: Any) -> Any:
        """numpy comes here for `array + rows`, `array - rows` and `array * rows`, and for `+=`."""
        if (
            ufunc in (np.add, np.subtract)
            and options.get("out", [None])[0] is inputs[0] is not self
        ):
            add_rows(inputs[0], self.rows, self.values, ufunc)
            return inputs[0]
        if method == "__call__" and inputs[-1] is self and not options:
            if ufunc is np.multiply:
                return self * inputs[0]
            if ufunc in (np.add, np.subtract):
                return (self if ufunc is np.add else -self) + inputs[0]
        self.refuse()

    def __truediv__(self, divisor: Any) -> SparseRows:
        return self * (1 / divisor)

    def __neg__(self) -> SparseRows:
        return self * -1

    def refuse(self, *args: Any, **kwargs: Any) -> NoReturn:
        raise NotImplementedError(_LACKING)

    __array__ = __getitem__ = __setitem__ = refuse

    def __getattr__(self, name: str) -> NoReturn:
        raise AttributeError(_LACKING)


class Sparse:
    """The methods of a sparse gradient: a tensor that holds `SparseRows` for an array."""

    @property
    def is_sparse(self: Tensor) -> bool:
        """Whether it lists only some of its rows."""
        return type(self._array) is SparseRows

    def _rows(self: Tensor, coalesced: bool = False) -> Any:
        rows: Any = self._array
        if not self.is_sparse:
            raise RuntimeError("expected a sparse tensor, but this one is dense")
        if coalesced and not rows.coalesced:
            raise RuntimeError("Cannot read an uncoalesced tensor, please call .coalesce() first")
        return rows

    def to_dense(self: Tensor) -> Tensor:
        """An ordinary tensor with the same values."""
        return self._wrap(self._rows().to_dense()) if self.is_sparse else self

    def coalesce(self: Tensor) -> Tensor:
        """With each row listed once."""
        return self._wrap(self._rows().coalesce())

    def is_coalesced(self: Tensor) -> bool:
        """Whether each row is known to be listed once."""
        return self._rows().coalesced

    def indices(self: Tensor) -> Tensor:
        """The numbers of the rows that are listed."""
        return self._wrap(self._rows(coalesced=True).rows[None])

    def values(self: Tensor) -> Tensor:
        """The rows that are listed."""
        return self._rows(coalesced=True) and self._values()

    def _indices(self: Tensor) -> Tensor:
        return self._wrap(self._rows().rows[None])

    def _values(self: Tensor) -> Tensor:
        rows = self._rows()
        if rows.values.base is not None:  # it may be another gradient's too, and users write to it
            rows.values = rows.values.copy()
        return self._wrap(rows.values)

    def _nnz(self: Tensor) -> int:
        return len(self._rows().rows)
