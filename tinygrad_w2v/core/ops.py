"""An operation is a function of arrays, with a formula for each input's gradient.

The gradient of an array says how fast the loss changes with each of its elements, so it has the
array's shape. We call an operation's result `y`, and its gradient `dy`: that is ∂loss/∂y. A formula
is one step of the chain rule: from `dy`, it gives the gradient of one input.

    @op(x=lambda dy, x: np.cos(x) * dy)     # the gradient of x is sin's slope, times dy
    def sin(x):
        return np.sin(x)

After `dy`, a formula names whatever else it needs: any of the function's arguments, or `y`. Just
those are saved when the operation runs, and handed to the formula in the backward pass. The two
classes below only do that bookkeeping. On a first reading, skip to the calculus, at `add`.
"""

import inspect
from collections.abc import Callable
from typing import Any

import numpy as np

Array = np.ndarray
Shape = tuple[int, ...]
Function = Callable[..., Any]


def argument_names(function: Function) -> list[str]:
    return list(inspect.signature(function).parameters)


class Derivative:
    """One input's formula, and which values it asks for.

    `names` is y, and then the function's arguments: ["y", "x"] for sin above. That formula asks
    for x, so `needs` is [1].
    """

    def __init__(self, formula: Function, names: list[str]) -> None:
        self.formula = formula
        asked = argument_names(formula)[1:]
        if unknown := set(asked) - set(names):
            raise TypeError(f"after dy, a formula may ask for any of {names}, but not {unknown}")
        self.needs = [names.index(name) for name in asked]

    def pick(self, values: list[Any]) -> list[Any]:
        """From a value for each of `names`, those that the formula needs. Nothing is copied."""
        picked = []
        for place in self.needs:
            picked.append(values[place])
        return picked


class Op:
    """A function, and a derivative for each input. Later arguments are options, like an axis."""

    def __init__(self, forward: Function, formulas: dict[str, Function]) -> None:
        self.forward, self.name = forward, forward.__name__
        arguments = argument_names(forward)
        inputs = arguments[: len(formulas)]
        self.names = ["y", *arguments]  # all that a formula may ask for
        if "y" in arguments or set(inputs) != set(formulas):
            raise TypeError(f"{self.name} must take {list(formulas)} first, and nothing named y")
        self.derivatives = [Derivative(formulas[name], self.names) for name in inputs]


def op(**formulas: Function) -> Callable[[Function], Op]:
    """A decorator: it turns the function below it into an `Op` with these formulas."""
    return lambda forward: Op(forward, formulas)


# Nudge a or b, and y moves by just as much. If their shapes differ, graph.py sees to that.
@op(a=lambda dy: dy, b=lambda dy: dy)
def add(a: Array, b: Array) -> Array:
    return a + b


@op(x=lambda dy: -dy)
def neg(x: Array) -> Array:
    return -x


# Nudge a, and y moves b times as much.
@op(a=lambda dy, b: dy * b, b=lambda dy, a: dy * a)
def mul(a: Array, b: Array) -> Array:
    return a * b


# The slope of log x is 1 / x.
@op(x=lambda dy, x: dy / x)
def log(x: Array) -> Array:
    return np.log(x)


# Every element counts once in the total, so each slope is 1. The formula needs only x's shape.
@op(x=lambda dy, shape: dy * np.ones(shape, dy.dtype))
def sum(x: Array, shape: Shape) -> Array:
    return x.sum()


# y[i, j] adds up a[i, k] * b[k, j] over k. So a[i, k] gets dy[i, j] * b[k, j], added up over j,
# and b[k, j] gets a[i, k] * dy[i, j], added up over i.
@op(a=lambda dy, b: dy @ b.T, b=lambda dy, a: a.T @ dy)
def matmul(a: Array, b: Array) -> Array:
    return a @ b


# Raising x[i] does two things. Through its exp, it raises y[i] at the rate y[i]. Through the total,
# it lowers every y[j], y[i] too, at the rate y[i] * y[j]. So x[i] gets
# y[i] * dy[i], less y[i] * y[j] * dy[j] added up over j.
@op(x=lambda dy, y, axis: y * (dy - (dy * y).sum(axis, keepdims=True)))
def softmax(x: Array, axis: int) -> Array:
    """Scores become probabilities: numbers from 0 to 1 that add up to 1 along `axis`."""
    exps = np.exp(x - x.max(axis, keepdims=True))  # the shift cancels out, and stops overflow
    return exps / exps.sum(axis, keepdims=True)
