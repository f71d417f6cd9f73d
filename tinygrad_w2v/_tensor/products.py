"""Matrix products. They are all `matmul`; the other names insist on certain ranks."""

from __future__ import annotations

from typing import Any, Self

from ..ops.products import GeneralMatMul, MatMul
from .conversions import Conversions
from .core import TensorCore
from .shapes import Shapes


def mixed_dtypes(a: Conversions, b: Conversions) -> RuntimeError:
    return RuntimeError(
        f"mat1 and mat2 must have the same dtype, but got {a.dtype} and {b.dtype}. Convert one "
        "with .float() or .double(); numpy arrays are float64, and layers float32, by default."
    )


class Products(Shapes):
    def __matmul__(self, other: Conversions) -> Self:
        return self._multiply(other) if isinstance(other, TensorCore) else NotImplemented

    def matmul(self, other: Conversions) -> Self:
        return self._multiply(other)

    def mm(self, mat2: Conversions) -> Self:
        return self._multiply(mat2, (2, 2))

    def mv(self, vec: Conversions) -> Self:
        return self._multiply(vec, (2, 1))

    def dot(self, tensor: Conversions) -> Self:
        return self._multiply(tensor, (1, 1))

    def bmm(self, mat2: Conversions) -> Self:
        product = self._multiply(mat2, (3, 3), "BmmBackward0")
        if len(self._array) != len(mat2._array):
            raise RuntimeError(f"bmm needs equal batches, but got {self.shape} and {mat2.shape}")
        return product

    def outer(self, vec2: Conversions) -> Self:
        if self.ndim != 1 or vec2.ndim != 1:
            raise RuntimeError(f"outer needs two vectors, but got {self.shape} and {vec2.shape}")
        return self.unsqueeze(1) * vec2

    def _multiply(self, other: Conversions, ranks: Any = None, label: str = "") -> Self:
        if not isinstance(other, TensorCore):
            raise TypeError(f"a matrix product needs two Tensors, not {type(other).__name__}")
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
        op = MatMul() if a.ndim == 2 == b.ndim else GeneralMatMul(label)
        return self._apply(op, other)
