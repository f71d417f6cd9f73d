"""Operations that combine the elements along some axes."""

import functools

import numpy as np

from ..engine.arrays import Array, Axes, Shape, masked
from ..engine.graph import Grads, Op
from ..engine.sums import max_over, sum_over
from .unary import sign


class Reduction(Op):
    """Subclasses work with the reduced axes kept at length 1, so that all shapes broadcast."""

    def __init__(self, axes: Axes, keepdim: bool, label: str = "") -> None:
        if type(keepdim) is not bool:
            raise TypeError("keepdim must be a bool. Several dimensions go in a tuple: (0, 1)")
        self.axes, self.keepdim, self.label = axes, keepdim, label

    def reduce(self, x: Array) -> Array:
        raise NotImplementedError

    def spread(self, grad: Array) -> Array:
        raise NotImplementedError

    def forward(self, x: Array) -> Array:
        y = self.reduce(x)
        self.input_shape = x.shape
        self.kept_shape, dropped = _shapes(self.input_shape, self.axes)
        shape = self.kept_shape if self.keepdim else dropped
        return y if y.shape == shape else y.reshape(shape)

    def backward(self, grad: Array) -> Grads:
        return (self.spread(grad.reshape(self.kept_shape) if grad.ndim else grad),)


@functools.lru_cache(256)
def _shapes(shape: Shape, axes: Axes) -> tuple[Shape, Shape]:
    """What is left of `shape` with the axes kept at length 1, and with them dropped."""
    kept = tuple(1 if axis in axes else size for axis, size in enumerate(shape))
    return kept, tuple(size for axis, size in enumerate(shape) if axis not in axes)


class Sum(Reduction):
    """y = Σ X, so every element of dX is dy."""

    def reduce(self, x: Array) -> Array:
        return sum_over(x, self.axes)

    def spread(self, grad: Array) -> Array:
        repeated = np.empty(self.input_shape, grad.dtype)
        repeated[...] = grad
        return repeated


class Mean(Sum):
    """y = Σ X / n, so every element of dX is dy / n."""

    def reduce(self, x: Array) -> Array:
        totals = sum_over(x, self.axes)
        self.count = x.size // (totals.size or 1)
        return totals / self.count

    def spread(self, grad: Array) -> Array:
        return super().spread(grad / self.count)


class Prod(Reduction):
    """y = Π X, so each element of dX is dy times the product of the other elements."""

    def reduce(self, x: Array) -> Array:
        self.saved = (x,)
        return x.prod(self.axes, keepdims=True)

    def spread(self, grad: Array) -> Array:
        (x,) = self.saved
        is_zero = x == 0
        nonzero = np.where(is_zero, 1, x)  # dividing a zero back out would give NaN
        others = nonzero.prod(self.axes, keepdims=True) / nonzero
        return grad * masked(others, sum_over(is_zero, self.axes) == is_zero)


class Max(Reduction):
    """y = the largest of X, so that element gets dy; ties share it equally."""

    pick: np.ufunc = np.maximum

    def reduce(self, x: Array) -> Array:
        y = self.pick.reduce(x, self.axes, keepdims=True)
        self.saved = x, y.copy()
        return y

    def spread(self, grad: Array) -> Array:
        x, y = self.saved
        chosen = ((x == y) | np.isnan(x)).astype(x.dtype)
        return chosen * (grad / sum_over(chosen, self.axes))


class Min(Max):
    """y = the smallest of X, so that element gets dy; ties share it equally."""

    pick = np.minimum


class Norm(Reduction):
    """y = (Σ |X|ᵖ)^(1/p), so dX = dy ⊙ sign X ⊙ (|X| / y)^(p − 1), and 0 where X is 0."""

    def __init__(self, axes: Axes, keepdim: bool, p: float) -> None:
        super().__init__(axes, keepdim, "LinalgVectorNormBackward0")
        self.p = p

    def reduce(self, x: Array) -> Array:
        y = sum_over(x * x if self.p == 2 else np.abs(x) ** self.p, self.axes) ** (1 / self.p)
        self.saved = x, y.copy()
        return y

    def spread(self, grad: Array) -> Array:
        x, y = self.saved
        if self.p == 2:
            return x * masked(grad / y, y != 0)
        return masked(grad * sign(x) * (np.abs(x) / y) ** (self.p - 1), (x != 0) & (y != 0))


class Logsumexp(Reduction):
    """y = log Σ exp X, so dX = dy ⊙ exp(X − y)."""

    def reduce(self, x: Array) -> Array:
        top = max_over(x, self.axes)
        top = masked(top, np.isfinite(top))
        y = np.log(sum_over(np.exp(x - top), self.axes)) + top
        self.saved = x, y.copy()
        return y

    def spread(self, grad: Array) -> Array:
        x, y = self.saved
        return grad * np.exp(x - y)


class Cumsum(Op):
    """Y = the running sum of X, so dX = the running sum of dY from the far end."""

    def __init__(self, axis: int) -> None:
        self.axis = axis

    def forward(self, x: Array) -> Array:
        wide = np.float64 if x.dtype.kind == "f" else None  # torch keeps the total in float64
        return x.cumsum(self.axis, wide).astype(x.dtype, copy=False).reshape(x.shape)

    def backward(self, grad: Array) -> Grads:
        if grad.ndim == 0:
            return (grad,)
        return (np.flip(self.forward(np.flip(grad, self.axis)), self.axis),)
