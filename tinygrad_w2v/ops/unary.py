"""Functions of one number, applied to every element."""

from typing import Any

import numpy as np

from ..engine.arrays import Array, clipped, constant, masked
from ..engine.graph import Grads
from .arithmetic import Elementwise


def sigmoid(x: Array) -> Array:
    return np.reciprocal(1 + np.exp(-x))  # an exp that overflows to inf still gives the right 0


def log_sigmoid(x: Array) -> Array:
    rest = np.asarray(-np.abs(x))
    np.exp(rest, rest)  # this exp cannot overflow
    return np.subtract(clipped(x, None, constant(0, x.dtype)), np.log1p(rest, rest), rest)


class Neg(Elementwise):
    """Y = −X, so dX = −dY."""

    def forward(self, x: Array) -> Array:
        return -x

    def backward(self, grad: Array) -> Grads:
        return (-grad,)


class Copy(Elementwise):
    """Y = X in new memory, perhaps in another dtype, so dX = dY."""

    def __init__(self, dtype: np.dtype[Any], label: str, layout: Any = "K") -> None:
        self.target, self.label = dtype, label
        self.layout: Any = layout

    def forward(self, x: Array) -> Array:
        return x.astype(self.target, self.layout)

    def backward(self, grad: Array) -> Grads:
        return (grad,)


class FromInput(Elementwise):
    """A `function` whose `derivative(dY, X)` is written in terms of its input."""

    function: Any
    derivative: Any

    def forward(self, x: Array) -> Array:
        self.saved = (x,)
        return self.function(x)

    def backward(self, grad: Array) -> Grads:
        return (self.derivative(grad, self.saved[0]),)


class FromResult(FromInput):
    """A `function` whose `derivative(dY, Y)` is written in terms of its result."""

    def forward(self, x: Array) -> Array:
        y = self.function(x)
        self.saved = (y,)
        return y


class Exp(FromResult):
    """Y = exp X, so dX = dY ⊙ Y."""

    function = np.exp

    def derivative(self, grad: Array, y: Array) -> Array:
        return grad * y


class Log(FromInput):
    """Y = log X, so dX = dY / X."""

    function = np.log

    def derivative(self, grad: Array, x: Array) -> Array:
        return grad / x


class Log1P(FromInput):
    """Y = log(1 + X), so dX = dY / (1 + X)."""

    function = np.log1p

    def derivative(self, grad: Array, x: Array) -> Array:
        return grad / (1 + x)


class Log10(FromInput):
    """Y = log₁₀ X, so dX = dY / (X log 10)."""

    function = np.log10

    def derivative(self, grad: Array, x: Array) -> Array:
        return grad / (x * float(np.log(10)))


class Log2(FromInput):
    """Y = log₂ X, so dX = dY / (X log 2)."""

    function = np.log2

    def derivative(self, grad: Array, x: Array) -> Array:
        return grad / (x * float(np.log(2)))


class Sqrt(FromResult):
    """Y = √X, so dX = dY / 2Y."""

    function = np.sqrt

    def derivative(self, grad: Array, y: Array) -> Array:
        return grad / (2 * y)


class Abs(FromInput):
    """Y = |X|, so dX = dY ⊙ sign X."""

    function = np.abs

    def derivative(self, grad: Array, x: Array) -> Array:
        return grad * sign(x)


def sign(x: Array) -> Array:
    """Unlike `np.sign`, 0 for NaN."""
    return x.copy() if x.dtype == bool else (x > 0).astype(x.dtype) - (x < 0)


class Sin(FromInput):
    """Y = sin X, so dX = dY ⊙ cos X."""

    function = np.sin

    def derivative(self, grad: Array, x: Array) -> Array:
        return grad * np.cos(x)


class Cos(FromInput):
    """Y = cos X, so dX = −dY ⊙ sin X."""

    function = np.cos

    def derivative(self, grad: Array, x: Array) -> Array:
        return grad * -np.sin(x)


class Tanh(FromResult):
    """Y = tanh X, so dX = dY ⊙ (1 − Y²)."""

    function = np.tanh

    def derivative(self, grad: Array, y: Array) -> Array:
        return grad * (1 - y * y)


class Sigmoid(FromResult):
    """Y = 1 / (1 + exp(−X)), so dX = dY ⊙ Y ⊙ (1 − Y)."""

    function = staticmethod(sigmoid)

    def derivative(self, grad: Array, y: Array) -> Array:
        return grad * (1 - y) * y


class LogSigmoid(FromInput):
    """Y = log sigmoid X, so dX = dY ⊙ sigmoid(−X)."""

    function = staticmethod(log_sigmoid)

    def derivative(self, grad: Array, x: Array) -> Array:
        return grad / (np.exp(x) + constant(1, x.dtype))


class Relu(FromResult):
    """Y = max(X, 0), so dX = dY where X > 0, and 0 elsewhere."""

    def function(self, x: Array) -> Array:
        return clipped(x, constant(0, x.dtype), None)

    def derivative(self, grad: Array, y: Array) -> Array:
        return masked(grad, y != constant(0, y.dtype))


class Clamp(FromInput):
    """Y = X held between two bounds, so dX = dY where X is within them, and 0 elsewhere."""

    label = "ClampBackward1"

    def __init__(self, low: Any, high: Any) -> None:
        self.low, self.high = low, high

    def function(self, x: Array) -> Array:
        return clipped(x, self.low, self.high).astype(x.dtype, copy=False)

    def derivative(self, grad: Array, x: Array) -> Array:
        low = -np.inf if self.low is None else self.low
        high = np.inf if self.high is None else self.high
        return masked(grad, (x >= low) & (x <= high))
