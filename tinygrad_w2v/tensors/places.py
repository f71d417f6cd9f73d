"""Reading and writing some of an array's elements, at the cost of only those.

The gradient of `x[i]` is zeros but for one row. Made in full each time, it would turn a loop over
n rows into n² work. So it travels as a `Scattered`, and is added straight into the total.
"""

from __future__ import annotations

from typing import Any

import numpy as np

from .arrays import NUMPY, evaluate
from .base import Array, Shape, lacks, op
from .sparse_rows import SparseRows, add_rows


class Key(tuple[Any, ...]):
    """What goes between numpy's square brackets, when some of it is tensors' arrays."""


class Scattered:
    """A gradient being put together. Only the backward loop holds it, so it may change in place.

    It is `pieces`, each some values and their key, until something needs the `total`.
    """

    __array_ufunc__ = None  # so that numpy leaves `array + scattered` to us

    def __init__(
        self, shape: Shape, pieces: list[Any], total: Any = None, sparse: bool = False
    ) -> None:
        self.shape, self.pieces, self.total, self.sparse = shape, pieces, total, sparse

    def __add__(self, other: Any) -> Scattered:
        if type(other) is not Scattered:
            total = self.to_dense()
            total += other
        elif self.sparse and other.sparse:
            self.pieces += other.pieces
        else:
            other.add_to(self.to_dense())
        return self

    __radd__ = __add__

    def add_to(self, total: Array) -> None:
        if self.total is not None:
            total += self.total
        for key, values in self.pieces:
            _add_at(total, key, values)

    def to_dense(self) -> Array:
        if self.total is None:
            total = np.zeros(self.shape, self.pieces[0][1].dtype)
            self.add_to(total)
            self.total, self.pieces, self.sparse = total, [], False
        return self.total

    def finished(self) -> Any:
        """As a leaf gets it, in memory of its own: sparse, if all of it asked to be."""
        if not self.sparse:
            return self.to_dense()
        rows = np.concatenate([key[0].ravel() for key, _ in self.pieces], dtype=np.int64)
        values = [values.reshape(key[0].size, self.shape[1]) for key, values in self.pieces]
        is_ours = len(values) == 1 and values[0].flags.writeable  # and not the user's own seed
        return SparseRows(self.shape, rows, values[0] if is_ours else np.concatenate(values))

    def settled_for(self, node: Any) -> Any:
        """As hooks and watchers see it at `node`. Only a leaf's can stay sparse."""
        return self.to_dense() if node.op else self.finished()


def fresh(grad: Array) -> Any:
    """A gradient that nothing else holds. A large one then becomes a `.grad` without a copy."""
    return Scattered(grad.shape, [], grad) if type(grad) is Array and grad.size > 2**16 else grad


def _add_at(total: Array, key: Any, values: Array) -> None:
    lists = 0
    for part in key:
        lists += isinstance(part, Array) and part.dtype.kind != "b"
    if not lists:  # only a list of indices can name a place twice
        total[key] += values
    elif len(key) == 1:
        add_rows(total, key[0], values)
    elif lists == len(key) and total.flags.c_contiguous and values.size:
        rows = np.ravel_multi_index(key, total.shape[:lists], mode="wrap")
        add_rows(total.reshape(-1, *total.shape[lists:]), np.asarray(rows), values)
    else:
        np.add.at(total, key, values)


def scatter(dy: Array, shape: Shape, key: Any, sparse: bool = False) -> Any:
    """Zeros of `shape`, with `dy` added at `key`."""
    if isinstance(dy, NUMPY):
        return Scattered(shape, [(key, dy)], None, sparse)
    if sparse:
        raise lacks("create_graph through a sparse embedding: pass sparse=False")
    return evaluate(add_to_zeros, dy, shape, key)


@op(values=lambda dy, key: dy[key])
def add_to_zeros(values: Array, shape: Shape, key: Any) -> Array:
    return scatter(values, shape, key).to_dense()


@op(x=lambda dy, shape, key: scatter(dy, shape, key))
def take(x: Array, shape: Shape, key: Any) -> Array:
    return np.asarray(x[key], order="C") if type(key) is Key else x[key]


def _at(dy: Any, key: Any, rank: int) -> Array:
    part = np.copy(dy.to_dense()[key]) if type(dy) is Scattered else dy[key]
    return part if part.ndim >= rank else part[(None,) * (rank - part.ndim)]


def _emptied_at(dy: Any, key: Any) -> Any:
    rest = dy.to_dense() if type(dy) is Scattered else np.copy(dy)
    rest[key] = 0
    return Scattered(rest.shape, [], rest) if type(rest) is Array else rest


# The one operation whose `dy` may be a `Scattered`: a run of writes hands one total along.
# The value comes first, so that its part is read before it is emptied.
@op(value=lambda dy, key, rank: _at(dy, key, rank), x=lambda dy, key: _emptied_at(dy, key))
def write(value: Array, x: Array, key: Any, rank: int) -> Array:
    x[key] = value
    return x
