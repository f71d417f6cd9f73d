"""Division that leaves a remainder."""

import numpy as np

from ..engine.arrays import Array
from ..engine.graph import Grads
from .arithmetic import Elementwise


def _check_divisor(b: Array) -> None:
    if b.dtype.kind == "b":
        raise NotImplementedError("whole-number division is not implemented for bool tensors")
    if b.dtype.kind != "f" and not b.all():
        raise RuntimeError("ZeroDivisionError")


def floor_divide(a: Array, b: Array) -> Array:
    _check_divisor(b)
    return a // b


def trunc_divide(a: Array, b: Array) -> Array:
    _check_divisor(b)
    return np.trunc(a / b) if a.dtype.kind == "f" else (a - np.fmod(a, b)) // b


class FloorDivide(Elementwise):
    """C = floor(A / B), so dA and dB are, as in torch, not defined."""

    label = "NotImplemented"
    forward = staticmethod(floor_divide)

    def backward(self, grad: Array) -> Grads:
        raise RuntimeError("derivative for // is not implemented: detach() its operands")


class Remainder(Elementwise):
    """C = A − B ⊙ floor(A / B), so dA = dC and dB = −dC ⊙ floor(A / B)."""

    def forward(self, a: Array, b: Array) -> Array:
        _check_divisor(b)
        self.saved = (a, b) if self.sources[1] else ()
        return a % b

    def backward(self, grad: Array) -> Grads:
        return grad, -grad * floor_divide(*self.saved) if self.saved else None
