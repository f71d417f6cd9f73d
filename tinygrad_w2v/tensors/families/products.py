"""Matrix products. Two matrices go to the core's `matmul`; other ranks come down to these."""

import math
from typing import Any

import numpy as np

from ...compat.lacking import refuse_torchs
from ..base import Array, Family, Shape, Tensor, core, not_tensors, op, renamed
from ..explanations import cannot_multiply
from ..promotion import mixed_dtypes


@op(a=lambda dy, b: dy * b, b=lambda dy, a: dy * a)
def dot(a: Array, b: Array) -> Array:
    return a @ b


@op(a=lambda dy, b: dy[:, None] * b, b=lambda dy, a: dy @ a)
def mv(a: Array, b: Array) -> Array:
    return a @ b


@op(
    a=lambda dy, b, layouts: _stacked(dy, b.mT, layouts[0]),
    b=lambda dy, a, layouts: _stacked(a.mT, dy, layouts[1]),
)
def bmm(a: Array, b: Array, layouts: Any) -> Array:
    """A product for each matrix of two stacks."""
    return _stacked(a, b, None)


def _stacked(a: Array, b: Array, layout: Any) -> Array:
    if type(a) is not Array or type(b) is not Array:
        return a @ b
    if a.shape[-1] == 1 == b.shape[-2]:  # numpy is slow to start on each of these
        return np.multiply(a, b, order="C")
    if layout and layout[0][:-2] == a.shape[:-2] == b.shape[:-2]:
        return np.matmul(a, b, out=np.ndarray(layout[0], a.dtype, strides=layout[1]))
    return np.matmul(a, b, order="C")


def _layout(x: Array) -> tuple[Shape, Shape] | None:
    """That of a transposed view. A gradient made in it is in plain order once transposed back."""
    if x.flags.c_contiguous or x.itemsize not in x.strides[-2:]:
        return None
    is_dense = x.transpose(np.argsort(x.strides)).flags.f_contiguous
    return (x.shape, x.strides) if is_dense else None


class Products(Family):
    def __matmul__(self: Tensor, other: Tensor) -> Tensor:
        if isinstance(other, Tensor):
            return self._multiply(other)
        refuse_torchs(other)
        return NotImplemented

    def matmul(self: Tensor, other: Tensor) -> Tensor:
        """`self @ other`, for vectors, matrices, and stacks of matrices that broadcast."""
        return self._multiply(other)

    def mm(self: Tensor, mat2: Tensor) -> Tensor:
        """The product of two matrices."""
        return self._multiply(mat2, (2, 2))

    def mv(self: Tensor, vec: Tensor) -> Tensor:
        """The product of a matrix and a vector."""
        return self._multiply(vec, (2, 1))

    def dot(self: Tensor, tensor: Tensor) -> Tensor:
        """The sum of two vectors' products."""
        return self._multiply(tensor, (1, 1))

    def bmm(self: Tensor, mat2: Tensor) -> Tensor:
        """A product for each pair of matrices, from two stacks of the same length."""
        product = self._multiply(mat2, (3, 3))
        if len(self._array) != len(mat2._array):
            raise RuntimeError(f"bmm needs equal batches, but got {self.shape} and {mat2.shape}")
        return product

    def outer(self: Tensor, vec2: Tensor) -> Tensor:
        """The matrix of all products of two vectors' elements."""
        if self.ndim != 1 or vec2.ndim != 1:
            raise RuntimeError(f"outer needs two vectors, but got {self.shape} and {vec2.shape}")
        return self.reshape(len(self), 1) * vec2

    def _multiply(self: Tensor, other: Tensor, ranks: Any = None) -> Any:
        if not isinstance(other, Tensor):
            raise not_tensors("matmul", other)
        a, b = self._array, other._array
        if ranks and ranks != (a.ndim, b.ndim):
            raise RuntimeError(
                f"expected a {ranks[0]}D and a {ranks[1]}D tensor, but got shapes {a.shape} and "
                f"{b.shape}. matmul takes any ranks."
            )
        if a.dtype != b.dtype:
            raise mixed_dtypes(self, other)
        if a.dtype.kind == "b" and a.size:
            self._refuse_bools("matrix products")
        if a.ndim == 2 == b.ndim:
            return core.Tensor.__matmul__(self, other)
        if not (a.ndim and b.ndim) or a.shape[-1] != b.shape[-min(2, b.ndim)]:
            raise cannot_multiply(a, b)
        if b.ndim == 1 and a.ndim <= 2:
            return self._apply(dot if a.ndim == 1 else mv, [self, other])
        if a.ndim == 1:
            product = self.unsqueeze(0) @ other
            return product._reshaped((*b.shape[:-2], b.shape[-1]), "squeeze_product")
        if b.ndim <= 2:  # one matrix serves the whole stack, which is then just more rows
            product = self.reshape(math.prod(a.shape[:-1]), a.shape[-1]) @ other
            return product._reshaped((*a.shape[:-1], *b.shape[1:]), "unsafe_view")
        stacked = bmm if ranks else renamed(bmm, "stacked_matmul")
        return self._apply(stacked, [self, other], (_layout(a), _layout(b)))
