"""Losses. Each is one operation, since that is both more stable and faster than its parts."""

from typing import Any

import numpy as np

from ..engine.arrays import Array, masked, outside, within
from ..engine.graph import Grads, Op
from ..engine.sums import row_starts, sum_over, total
from .softmax import exponentials, shifted
from .unary import log_sigmoid, sigmoid


class Loss(Op):
    """Subclasses give a loss for each case. This applies `reduction` to them, and undoes it."""

    def __init__(self, reduction: str) -> None:
        if reduction not in ("mean", "sum", "none"):
            raise ValueError(f"{reduction} is not a valid value for reduction")
        self.reduction = reduction

    def reduce(self, losses: Array, count: float) -> Array:
        if self.reduction == "none":
            return losses
        return self.average(total(losses), count)

    def average(self, summed: Any, count: float) -> Array:
        self.count = count
        return summed / count if self.reduction == "mean" else summed

    def backward(self, grad: Array) -> Grads:
        return self.derivative(grad / self.count if self.reduction == "mean" else grad)

    def derivative(self, grad: Array) -> Grads:
        raise NotImplementedError


def _across_classes(grad: Array) -> Array:
    """The gradient of each case's loss, or of their total, shaped to broadcast along axis 1."""
    return grad[:, None] if grad.ndim else grad


class CrossEntropy(Loss):
    """L = −Σ Y ⊙ log P with P = softmax X, so dX = dL ⊙ (P ⊙ Σ Y − Y) and dY = −dL ⊙ log P.

    The classes run along axis 1. Where a row of Y sums to 1, dX is the familiar P − Y.
    """

    def forward(self, x: Array, y: Array) -> Array:
        # −log P = log Σ exp S − S, for the shifted scores S. Neither term is negative, so they
        # can be summed apart without cancelling, and log P itself is never needed.
        scores, mass = shifted(x, (1,)), sum_over(y, (1,))
        exps = np.exp(scores)
        totals = sum_over(exps, (1,))
        logs = np.log(totals)
        self.saved = y, exps, mass / totals, scores - logs if self.sources[1] else None
        if self.reduction == "none":
            losses = mass * logs - sum_over(scores * y, (1,))
            return losses.reshape(len(x), *x.shape[2:])
        return self.average(np.vdot(mass, logs) - np.vdot(scores, y), totals.size)

    def derivative(self, grad: Array) -> Grads:
        y, exps, scale, log_p = self.saved
        grad = _across_classes(grad)
        grad_x = exps * scale
        grad_x -= y
        if grad.ndim or grad != 1:  # it is 1 when this is the loss itself
            grad_x *= grad
        return grad_x, None if log_p is None else -grad * log_p

    def name(self) -> str:
        return "DivBackward1" if self.reduction == "mean" else "NegBackward0"


class NllLoss(Loss):
    """L = −X[row, target], so dX = −dL at each row's target, and 0 elsewhere."""

    label = "NllLossBackward0"

    def __init__(self, reduction: str, ignore_index: int) -> None:
        super().__init__(reduction)
        self.ignore_index = ignore_index

    def forward(self, x: Array, target: Array, weight: Array | None = None) -> Array:
        self.saved = target, weight
        self.input_shape = x.shape
        self.counted = self.weights = None  # every row counts once, unless these say otherwise
        classes, target = x.shape[1], target[:, None]  # what belongs to a row stands in a column
        if weight is not None or 0 <= self.ignore_index < classes or not within(target, 0, classes):
            self.counted = target != self.ignore_index
            target = target * self.counted
            if not within(target, 0, classes):
                raise IndexError(f"Target {outside(target, classes)} is out of bounds.")
            self.weights = self.counted * (
                np.ones((), x.dtype) if weight is None else weight[target]
            )
        self.places = target + row_starts(x.shape)
        count = len(x) if self.weights is None else self.weights.sum()
        return self.reduce(self.weigh(self.losses(x))[:, 0], count)

    def weigh(self, values: Array) -> Array:
        return values if self.counted is None else masked(values * self.weights, self.counted)

    def losses(self, x: Array) -> Array:
        return -x.take(self.places)

    def derivative(self, grad: Array) -> Grads:
        grad_x = np.zeros(self.input_shape, self.dtype)
        grad_x.put(self.places, self.weigh(-_across_classes(grad)))
        return (grad_x,)


class ClassCrossEntropy(NllLoss):
    """L = −log P[row, target] with P = softmax X, so dX = dL ⊙ (P − 1 at the target)."""

    def losses(self, x: Array) -> Array:
        scores, exps, totals = exponentials(x, (1,))
        odds = totals / exps.take(self.places)  # 1 / P[row, target]
        self.saved += exps, totals, odds
        if within(odds, 0, 1e30):
            return np.log(odds)
        # The odds overflow long before their logarithm does.
        return np.where(odds < 1e30, np.log(odds), np.log(totals) - scores.take(self.places))

    def derivative(self, grad: Array) -> Grads:
        _, _, exps, totals, odds = self.saved
        grad = self.weigh(_across_classes(grad))
        grad_x = exps * (grad / totals)
        grad_x.put(self.places, grad / odds - grad)
        return (grad_x,)


class MseLoss(Loss):
    """L = (X − Y)², so dX = 2 dL ⊙ (X − Y) and dY = −dX."""

    def forward(self, x: Array, y: Array) -> Array:
        error = x - y
        self.saved = x, y, error
        return self.reduce(error * error, error.size)

    def derivative(self, grad: Array) -> Grads:
        grad_x = self.saved[-1] * (grad + grad)
        return grad_x, -grad_x if self.sources[1] else None


class BinaryCrossEntropy(Loss):
    """L = −Y log P − (1 − Y) log(1 − P), so dP = dL ⊙ (P − Y) / (P (1 − P))."""

    def forward(self, p: Array, y: Array, weight: Array | None = None) -> Array:
        self.saved = p, y, weight
        # torch stops the logarithms at -100, and the divisor below at 1e-12, to stay finite.
        losses = (y - 1) * np.maximum(np.log1p(-p), -100) - y * np.maximum(np.log(p), -100)
        return self.reduce(losses if weight is None else losses * weight, p.size)

    def derivative(self, grad: Array) -> Grads:
        p, y, weight = self.saved
        grad = grad if weight is None else grad * weight
        grad_y = grad * (np.log1p(-p) - np.log(p)) if self.sources[1] else None
        return grad * (p - y) / np.maximum(p * (1 - p), 1e-12), grad_y


class BinaryCrossEntropyWithLogits(Loss):
    """L = (1 − Y) X − log sigmoid X, so dX = dL ⊙ (sigmoid X − Y) and dY = −dL ⊙ X."""

    def forward(self, x: Array, y: Array, weight: Array | None = None) -> Array:
        self.saved = x, y, weight
        losses = (1 - y) * x - log_sigmoid(x)
        return self.reduce(losses if weight is None else losses * weight, x.size)

    def derivative(self, grad: Array) -> Grads:
        x, y, weight = self.saved
        grad = grad if weight is None else grad * weight
        return (sigmoid(x) - y) * grad, -grad * x if self.sources[1] else None
