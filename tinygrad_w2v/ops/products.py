"""Matrix products."""

import math

import numpy as np

from ..engine.arrays import Array
from ..engine.graph import Grads, Op


class MatMul(Op):
    """C = A @ B, so dA = dC @ Bᵀ and dB = Aᵀ @ dC."""

    label = "MmBackward0"

    def forward(self, a: Array, b: Array) -> Array:
        need_a, need_b = self.sources
        self.saved = a if need_b else None, b if need_a else None
        return a.dot(b)

    def backward(self, grad: Array) -> Grads:
        a, b = self.saved
        return None if b is None else grad.dot(b.T), None if a is None else a.T.dot(grad)

    def explain(self, error: Exception, *arrays: Array) -> str:
        a, b = ("x".join(map(str, array.shape)) or "a scalar" for array in arrays)
        return (
            f"mat1 and mat2 shapes cannot be multiplied ({a} and {b}). The first's last size must "
            "equal the second's next-to-last, or a vector's only one. Any sizes before the last "
            "two must broadcast."
        )


class GeneralMatMul(MatMul):
    """C = A @ B, so dA = dC @ Bᵀ and dB = Aᵀ @ dC.

    Here either may be a vector, or a stack of matrices.
    """

    def __init__(self, label: str) -> None:
        self.label = label

    def forward(self, a: Array, b: Array) -> Array:
        need_a, need_b = self.sources
        self.saved = a if need_b else None, b if need_a else None
        self.ranks = rank_a, rank_b = a.ndim, b.ndim
        return _product(a, b) if rank_a > 1 < rank_b else a @ b

    def backward(self, grad: Array) -> Grads:
        (a, b), (rank_a, rank_b) = self.saved, self.ranks
        # A vector on the right is a matrix of one column; on the left, of one row.
        if rank_b == 1:
            grad, b = grad[..., None], None if b is None else b[:, None]
        if rank_a == 1:
            grad, a = grad[..., None, :], None if a is None else a[None]
        grad_a = grad_b = None
        if b is not None:
            grad_a = _product(grad, b.mT, a)
        if a is not None:
            if rank_b <= 2:  # one B served the whole stack: sum inside the product
                a, grad = _rows(a), _rows(grad)
            grad_b = _product(a.mT, grad, b)
            grad_b = grad_b[..., 0] if rank_b == 1 else grad_b
        return grad_a, grad_b

    def name(self) -> str:
        names = {(1, 1): "DotBackward0", (2, 1): "MvBackward0", (1, 2): "SqueezeBackward4"}
        return self.label or names.get(self.ranks, "UnsafeViewBackward0")


class Linear(Op):
    """Y = X @ Wᵀ + b, so dX = dY @ W, dW = dYᵀ @ X and db = Σ dY."""

    def forward(self, x: Array, weight: Array, bias: Array | None = None) -> Array:
        sources = self.sources
        self.saved = x if sources[1] else None, weight if sources[0] else None
        self.by_columns = weight.flags.f_contiguous  # dW is made in W's order, to need no copy
        y = _product(x, weight.T)
        if bias is not None:
            y += bias
        return y

    def backward(self, grad: Array) -> Grads:
        x, weight = self.saved
        grad_x = grad_weight = None
        if weight is not None:
            grad_x = _product(grad, weight)
        if x is not None:
            x, rows = (x, grad) if x.ndim == 2 else (_rows(x), _rows(grad))
            grad_weight = x.T.dot(rows).T if self.by_columns else rows.T.dot(x)
        return grad_x, grad_weight, grad

    def name(self) -> str:
        names = {1: "SqueezeBackward4", 2: "MmBackward0"}
        if len(self.sources) == 2:
            return names.get(len(self.shape), "UnsafeViewBackward0")
        return "AddmmBackward0" if len(self.shape) == 2 else "ViewBackward0"

    def explain(self, error: Exception, *arrays: Array) -> str:
        x, weight = arrays[:2]
        if x.shape[-1] == weight.shape[1]:
            return f"a bias of shape {np.shape(arrays[-1])} does not fit {len(weight)} outputs"
        return (
            f"mat1 and mat2 shapes cannot be multiplied ({len(_rows(x))}x{x.shape[-1]} and "
            f"{weight.shape[1]}x{len(weight)}): the input has shape {x.shape}, and its last size "
            f"must equal the layer's in_features, {weight.shape[1]}."
        )


def _product(a: Array, b: Array, like: Array | None = None) -> Array:
    """`a @ b` for matrices and stacks of them, by whichever numpy call is quickest.

    A stack that is the gradient of `like` takes its order in memory: if that is a transposed
    view, the gradient is then in plain order once it is transposed back.
    """
    if b.ndim == 2:
        if a.ndim > 2:
            return _product(_rows(a), b).reshape(*a.shape[:-1], b.shape[1])
        # dot starts sooner than @, but it first fills its result with zeros.
        is_large = len(a) * b.shape[1] > 2**20 and len(b) > 1 and a.flags.forc and b.flags.forc
        return a @ b if is_large else a.dot(b)
    if a.shape[-1] == 1 == b.shape[-2]:
        return a * b
    if like is None or like.flags.c_contiguous:
        return a @ b
    if like.shape[:-2] == a.shape[:-2] == b.shape[:-2] and _is_tiled(like):
        return np.matmul(a, b, out=np.empty_like(like))
    return a @ b


def _is_tiled(x: Array) -> bool:
    """Whether the rows or the columns of its matrices are unbroken in memory, as BLAS needs."""
    return min(x.strides) > 0 and x.itemsize in x.strides[-2:]


def _rows(x: Array) -> Array:
    """A vector or a stack of matrices as one matrix."""
    return x if x.ndim == 2 else x.reshape(math.prod(x.shape[:-1]), x.shape[-1])
