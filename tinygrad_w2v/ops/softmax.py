"""Turning scores into probabilities."""

import numpy as np

from ..engine.arrays import Array, Axes, within
from ..engine.graph import Grads, Op
from ..engine.sums import max_over, sum_over


def shifted(x: Array, axes: Axes) -> Array:
    """Scores less their largest: the same probabilities, and an exp that cannot overflow."""
    return np.asarray(x - max_over(x, axes), None, "C")


def exponentials(x: Array, axes: Axes) -> tuple[Array, Array, Array]:
    """Scores, their exps, and the sums of those. The scores are shifted only if they must be.

    With sums from 1 up, an exp underflows only where its probability would. With sums below 1e12,
    a gradient can be divided by them.
    """
    exps = np.exp(x, order="C")
    totals = sum_over(exps, axes)
    if not within(totals, 1, 1e12):
        x = shifted(x, axes)
        exps = np.exp(x)
        totals = sum_over(exps, axes)
    return x, exps, totals


class Softmax(Op):
    """P = exp X / Σ exp X, so dX = P ⊙ (dP − Σ dP ⊙ P)."""

    def __init__(self, axes: Axes) -> None:
        self.axes = axes

    def forward(self, x: Array) -> Array:
        _, p, totals = exponentials(x, self.axes)
        p /= totals
        self.saved = (p,)
        return p

    def backward(self, grad: Array) -> Grads:
        (p,) = self.saved
        grad = grad - sum_over(grad * p, self.axes)
        grad *= p
        return (grad,)


class LogSoftmax(Softmax):
    """Y = X − log Σ exp X, so dX = dY − exp Y ⊙ Σ dY."""

    def forward(self, x: Array) -> Array:
        y = shifted(x, self.axes)
        y -= np.log(sum_over(np.exp(y), self.axes))
        self.saved = (y,)
        return y

    def backward(self, grad: Array) -> Grads:
        (y,) = self.saved
        grad_x = np.exp(y)
        grad_x *= -sum_over(grad, self.axes)
        grad_x += grad
        return (grad_x,)
