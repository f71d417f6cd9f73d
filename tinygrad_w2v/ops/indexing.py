"""Reading and writing some of an array's elements.

The index tensors follow as extra inputs, though `key` already holds their arrays. That is how
a change to an index between forward and backward is noticed.
"""

import numpy as np

from ..engine.arrays import Array
from ..engine.gradients import owned
from ..engine.graph import Grads, Op
from ..engine.sparse import Key, Scattered, SparseRows


class Index(Op):
    """Y = X[index], so dX is 0 with dY added at the index."""

    def __init__(self, key: Key, label: str = "") -> None:
        self.key, self.label = key, label

    def forward(self, x: Array, *indices: Array) -> Array:
        self.input_shape, self.saved = x.shape, indices
        self.layout = "C" if indices else "K"  # with no index tensor, the result is a view
        return x[self.key]

    def backward(self, grad: Array) -> Grads:
        return (Scattered(self.input_shape, self.key, grad),)


class Embedding(Op):
    """Y = W[rows], so dW is 0 with each row of dY added to the row that it came from."""

    def __init__(self, padding_row: int | None, sparse: bool) -> None:
        self.padding_row, self.sparse = padding_row, sparse

    def forward(self, table: Array, rows: Array) -> Array:
        self.table_shape, self.saved = table.shape, (rows,)
        return table.take(rows, 0)

    def backward(self, grad: Array) -> Grads:
        (rows,) = self.saved
        if self.padding_row is not None:
            learned = rows != self.padding_row
            rows, grad = rows[learned], grad[learned]
        if not self.sparse:
            return (Scattered(self.table_shape, (rows,), grad),)
        # This outlives the pass, so it needs memory of its own.
        values = owned(grad.reshape(rows.size, self.table_shape[1]))
        return (SparseRows(self.table_shape, rows.ravel().astype(np.int64), values),)


class SetItem(Op):
    """X[index] = V, in place, so dV = dY[index], and dX = dY with 0 at the index."""

    layout = "K"

    def __init__(self, key: Key, label: str) -> None:
        self.key, self.label = key, label

    def forward(self, x: Array, value: Array, *indices: Array) -> Array:
        self.saved, self.value_rank = indices, value.ndim
        x[self.key] = value
        return x

    def backward(self, grad: Array) -> Grads:
        grad = owned(grad)
        grad_value = np.array(grad[self.key], ndmin=self.value_rank) if self.sources[1] else None
        grad[self.key] = 0
        return grad, grad_value

    def explain(self, error: Exception, *arrays: Array) -> str:
        if "read-only" in str(error):
            return "this tensor was made from a read-only numpy array: write to a clone()"
        return (
            f"a value of shape {arrays[1].shape} cannot be written to a place of shape "
            f"{arrays[0][self.key].shape}: lined up from the right, each of its sizes must be "
            "equal to the place's, or 1."
        )
