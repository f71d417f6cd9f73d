"""Operations that pair up the elements of their inputs, with broadcasting."""

from collections.abc import Callable
from typing import Any

import numpy as np

from ..engine.arrays import Array, masked
from ..engine.gradients import shared
from ..engine.graph import Grads, Op


class Elementwise(Op):
    layout = "K"

    def explain(self, error: Exception, *arrays: Array) -> str:
        if "broadcast" not in str(error):
            return super().explain(error, *arrays)
        shapes = " and ".join(str(array.shape) for array in arrays)
        return (
            f"The size of tensor a must match the size of tensor b: shapes {shapes} do not "
            "broadcast. Lined up from the right, sizes must be equal or one of them must be 1."
        )


class Add(Elementwise):
    """C = A + B, so dA = dC and dB = dC."""

    def forward(self, a: Array, b: Array) -> Array:
        return a + b

    def backward(self, grad: Array) -> Grads:
        if all(self.sources):
            grad = shared(grad)
        return grad, grad


class Sub(Elementwise):
    """C = A − B, so dA = dC and dB = −dC."""

    def forward(self, a: Array, b: Array) -> Array:
        return a - b

    def backward(self, grad: Array) -> Grads:
        _, need_b = self.sources
        return grad, -grad if need_b else None


class Mul(Elementwise):
    """C = A ⊙ B, so dA = dC ⊙ B and dB = dC ⊙ A."""

    def forward(self, a: Array, b: Array) -> Array:
        need_a, need_b = self.sources
        self.saved = a if need_b else None, b if need_a else None
        return a * b

    def backward(self, grad: Array) -> Grads:
        a, b = self.saved
        return None if b is None else grad * b, None if a is None else grad * a


class Div(Elementwise):
    """C = A / B, so dA = dC / B and dB = −dC ⊙ A / B²."""

    def forward(self, a: Array, b: Array) -> Array:
        _, need_b = self.sources
        self.saved = a if need_b else None, b
        return a / b

    def backward(self, grad: Array) -> Grads:
        a, b = self.saved
        need_a, need_b = self.sources
        return grad / b if need_a else None, -grad * (a / b / b) if need_b else None


def _power(base: Array, exponent: Array) -> Array:
    if exponent.ndim or (times := float(exponent)) not in (1, 2, 3):
        return np.power(base, exponent)
    # Multiplying is quicker, and fifty times so for cubes of negative numbers.
    return +base if times == 1 else base * base if times == 2 else base * base * base


class Pow(Elementwise):
    """C = A ^ B, so dA = dC ⊙ B ⊙ A^(B − 1) and dB = dC ⊙ C ⊙ log A."""

    def forward(self, a: Array, b: Array) -> Array:
        self.saved = a, b
        if a.dtype.kind == "b":
            raise NotImplementedError("pow is not implemented for two bool tensors")
        if a.dtype.kind == "i":  # a negative power rounds to 0, but for those of 1 and -1
            return np.where(b < 0, (abs(a) == 1) * a ** (b & 1), a ** abs(b))
        return _power(a, b)

    def backward(self, grad: Array) -> Grads:
        a, b = self.saved
        need_a, need_b = self.sources
        grad_a = grad_b = None
        if need_a:  # A⁰ is flat, at A = 0 too
            grad_a = grad * (b * _power(a, b - 1))
            grad_a = masked(grad_a, b != 0) if b.ndim or not b else grad_a
        if need_b:  # and so is 0^B
            grad_b = grad * masked(_power(a, b) * np.log(a), (a != 0) | (b < 0))
        return grad_a, grad_b


class Maximum(Elementwise):
    """C = the larger of A and B, so that one gets dC; a tie gives half to each."""

    pick: np.ufunc = np.maximum
    loses: np.ufunc = np.less

    def forward(self, a: Array, b: Array) -> Array:
        self.saved = a, b
        return self.pick(a, b)

    def backward(self, grad: Array) -> Grads:
        a, b = self.saved
        share = np.where(a == b, grad / 2, grad)
        return masked(share, ~self.loses(a, b)), masked(share, ~self.loses(b, a))


class Minimum(Maximum):
    """C = the smaller of A and B, so that one gets dC; a tie gives half to each."""

    pick = np.minimum
    loses = np.greater


class Where(Elementwise):
    """C = A where the condition holds and B elsewhere, so each gets dC where it was chosen."""

    def forward(self, a: Array, b: Array, condition: Array) -> Array:
        self.saved = (condition,)
        return np.where(condition, a, b)

    def backward(self, grad: Array) -> Grads:
        (condition,) = self.saved
        need_a, need_b, _ = self.sources
        return (
            masked(grad, condition) if need_a else None,
            masked(grad, ~condition) if need_b else None,
        )


class Stepwise(Elementwise):
    """Y is flat between jumps, like a comparison or a rounding, so dX = 0."""

    def __init__(self, function: Callable[..., Any]) -> None:
        self.forward = function

    def backward(self, grad: Array) -> Grads:
        return [np.zeros_like(grad) for _ in self.sources]

    def name(self) -> str:
        return self.label or f"{self.forward.__name__.strip('_').capitalize()}Backward0"
