"""Functions of one number, applied to every element."""

import functools
import math
from collections.abc import Callable
from typing import Any

import numpy as np

from ..arrays import evaluate, masked
from ..base import Array, Family, Op, Tensor, core, named, op, renamed
from ..promotion import result_type


@op(x=lambda dy, y: -0.5 * dy * (y * y * y))
def rsqrt(x: Array) -> Array:
    return 1 / np.sqrt(x)


@op(x=lambda dy, y: dy * (1 - y) * y)
def sigmoid(x: Array) -> Array:
    return np.reciprocal(1 + np.exp(-x))  # an exp that overflows to inf still gives the right 0


# numpy has no erf, and Python's is slow. erf x = tanh(x * p(x²)) to within float32's rounding,
# with these coefficients for p, fitted for the least relative error.
_ERF = [1.41894121e-7, -5.66903578e-6, 8.76399213e-5, -6.19789731e-4, -1.91826717e-4]
_ERF += [0.102769055, 1.12837927]


@op(x=lambda dy, x: dy * (2 / math.sqrt(math.pi)) * np.exp(-x * x))
def erf(x: Array) -> Array:
    if x.dtype != np.float32:
        return np.fromiter(map(math.erf, x.flat), x.dtype, x.size).reshape(x.shape)
    squares = x * x
    total = _ERF[0] * squares
    for coefficient, factor in zip(_ERF[1:], [squares] * 5 + [x]):
        total += coefficient
        total *= factor
    return np.tanh(total)


@op(x=lambda dy: np.zeros_like(dy))
def stepwise(x: Array, function: Any) -> Array:
    """Flat between its jumps, like a rounding."""
    return function(x)


def sign(x: Array) -> Array:
    """Unlike `np.sign`, 0 for NaN."""
    return x.copy() if x.dtype == bool else (x > 0).astype(x.dtype) - (x < 0)


@op(x=lambda dy, x: dy * evaluate(stepwise, x, sign))
def abs(x: Array) -> Array:
    return np.abs(x)


@op(x=lambda dy, x, low, high: masked(dy, (x >= low) & (x <= high)))
def clamp(x: Array, low: float, high: float) -> Array:
    return x.clip(low, high)


@functools.cache
def _positive(dtype: np.dtype[Any]) -> tuple[Array, Any]:
    """From 0 up. numpy is quicker given arrays, and four times as quick given both bounds."""
    return np.zeros((), dtype), np.array(math.inf, dtype) if dtype.kind == "f" else None


@op(x=lambda dy, y: evaluate(unless_zero, dy, y))
def relu(x: Array) -> Array:
    return x.clip(*_positive(x.dtype))


# As in torch, relu's gradient stays tied to its result, so that its own gradient is 0, not None.
@op(x=lambda dy, gate: evaluate(unless_zero, dy, gate), gate=lambda dy: np.zeros_like(dy))
def unless_zero(x: Array, gate: Array) -> Array:
    return masked(x, gate != _positive(gate.dtype)[0])


def _method(op: Op, doc: str) -> Callable[[Tensor], Tensor]:
    """The method of an operation that takes floats. Whole numbers become floats first."""

    def method(self: Tensor) -> Tensor:
        x = self if self._array.dtype.kind == "f" else self._floating()
        return x._apply(op, [x])

    vars(method)["op"] = op
    return named(method, op.name, doc)


def _ufunc(ufunc: np.ufunc, formula: Callable[..., Array], doc: str) -> Callable[[Tensor], Tensor]:
    """The same, where numpy has the function and only its formula is left to write."""
    forward = named(lambda x: ufunc(x), ufunc.__name__.replace("arc", "a"), doc)
    return _method(Op(forward, {"x": formula}), doc)


class Elementwise(Family):
    exp = _ufunc(np.exp, lambda dy, y: dy * y, "e to the power of each element.")
    log1p = _ufunc(np.log1p, lambda dy, x: dy / (1 + x), "`log(1 + x)`, exact for a small x too.")
    log2 = _ufunc(np.log2, lambda dy, x: dy / (x * math.log(2)), "The logarithm to base 2.")
    log10 = _ufunc(np.log10, lambda dy, x: dy / (x * math.log(10)), "The logarithm to base 10.")
    sqrt = _ufunc(np.sqrt, lambda dy, y: dy / (2 * y), "The square root.")
    reciprocal = _ufunc(np.reciprocal, lambda dy, y: -dy * (y * y), "`1 / x`.")
    sin = _ufunc(np.sin, lambda dy, x: dy * np.cos(x), "The sine, of radians.")
    cos = _ufunc(np.cos, lambda dy, x: dy * -np.sin(x), "The cosine, of radians.")
    tan = _ufunc(np.tan, lambda dy, y: dy * (1 + y * y), "The tangent, of radians.")
    asin = _ufunc(np.arcsin, lambda dy, x: dy / np.sqrt(1 - x * x), "The angle with this sine.")
    acos = _ufunc(np.arccos, lambda dy, x: -dy / np.sqrt(1 - x * x), "The angle with this cosine.")
    atan = _ufunc(np.arctan, lambda dy, x: dy / (1 + x * x), "The angle with this tangent.")
    tanh = _ufunc(np.tanh, lambda dy, y: dy * (1 - y * y), "The hyperbolic tangent, from -1 to 1.")
    rsqrt = _method(rsqrt, "`1 / sqrt(x)`.")
    sigmoid = _method(sigmoid, "`1 / (1 + exp(-x))`, which squeezes numbers into 0 to 1.")
    erf = _method(erf, "The error function: the normal distribution's integral, from -1 to 1.")

    def log(self: Tensor) -> Any:
        """The natural logarithm."""
        return core.Tensor.log(self if self._array.dtype.kind == "f" else self._floating())

    def neg(self: Tensor) -> Any:
        """`-x`."""
        return core.Tensor.__neg__(self)

    def abs(self: Tensor) -> Tensor:
        """Each element without its sign."""
        self._refuse_bools("abs")
        return self._apply(abs, [self])

    __neg__, __abs__ = neg, abs

    def __pos__(self: Tensor) -> Tensor:
        self._refuse_bools("unary +")
        return self

    def relu(self: Tensor) -> Tensor:
        """`max(x, 0)`."""
        self._refuse_bools("relu")
        return self._apply(relu, [self])

    def _stepwise(self: Tensor, function: Any, name: str = "") -> Tensor:
        if name in ("floor", "ceil", "round"):
            self._refuse_bools(name)
        return self._apply(renamed(stepwise, name or function.__name__), [self], function)

    def sign(self: Tensor) -> Tensor:
        """-1, 0 or 1."""
        return self._stepwise(sign)

    def floor(self: Tensor) -> Tensor:
        """Rounded down."""
        return self._stepwise(np.floor, "floor")

    def ceil(self: Tensor) -> Tensor:
        """Rounded up."""
        return self._stepwise(np.ceil, "ceil")

    def round(self: Tensor, *, decimals: int = 0) -> Tensor:
        """Rounded to the nearest; a half goes to the even neighbour."""
        return self._stepwise(lambda x: np.array(x.round(decimals)), "round")

    def clamp(self: Tensor, min: Any = None, max: Any = None) -> Tensor:
        """Held between two bounds. Either may be left out."""
        if min is None and max is None:
            raise RuntimeError("torch.clamp: At least one of 'min' or 'max' must not be None")
        x = self
        if isinstance(min, Tensor) or isinstance(max, Tensor):
            x = x if min is None else x.where(~((x < min) | (min != min)), min)
            return x if max is None else x.where(~((x > max) | (max != max)), max)
        for bound in min, max:
            x = x if bound is None else x._cast(result_type(x, bound))
        if x.is_floating_point():
            min, max = (-math.inf if min is None else min), (math.inf if max is None else max)
        return x._apply(clamp, [x], *(np.array(bound).item() for bound in (min, max)))

    clip = clamp
