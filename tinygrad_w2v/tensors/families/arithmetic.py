"""Operations that pair up the elements of two tensors, with broadcasting."""

from collections.abc import Callable
from typing import Any

import numpy as np

from ...core import ops
from ..arrays import evaluate, masked
from ..base import Array, Family, Op, Tensor, dtypes, op, renamed
from ..promotion import NUMBERS, result_type


@op(a=lambda dy: dy, b=lambda dy: -dy)
def sub(a: Array, b: Array) -> Array:
    return a - b


@op(a=lambda dy, b: dy / b, b=lambda dy, a, b: -dy * (a / b / b))
def div(a: Array, b: Array) -> Array:
    return a / b


# a⁰ is flat, at a = 0 too; and so is 0ᵇ.
@op(
    a=lambda dy, a, b: masked(dy * b * a ** (b - 1 + (b == 0)), b != 0),
    b=lambda dy, a, b: dy * masked(a**b * np.log(a + (a == 0) * (b >= 0)), (a != 0) | (b < 0)),
)
def pow_tensors(a: Array, b: Array) -> Array:
    if a.dtype.kind == "b":
        raise NotImplementedError("pow is not implemented for two bool tensors")
    if a.dtype.kind == "i":  # a negative power rounds to 0, but for those of 1 and -1
        return np.where(b < 0, (abs(a) == 1) * a ** (b & 1), a ** abs(b))
    return a**b


@op(x=lambda dy, x, n: dy * (n * evaluate(pow, x, n - 1)) if n else np.zeros_like(dy))
def pow(x: Array, n: float) -> Array:
    return x * x * x if n == 3 else x**n  # numpy is fifty times slower on negative cubes


def _share(dy: Array, loses: Array, ties: Array) -> Array:
    return masked(np.where(ties, dy / 2, dy), ~loses)


@op(a=lambda dy, a, b: _share(dy, a < b, a == b), b=lambda dy, a, b: _share(dy, b < a, a == b))
def maximum(a: Array, b: Array) -> Array:
    return np.maximum(a, b)


@op(a=lambda dy, a, b: _share(dy, a > b, a == b), b=lambda dy, a, b: _share(dy, b > a, a == b))
def minimum(a: Array, b: Array) -> Array:
    return np.minimum(a, b)


def _divisor(b: Array) -> Array:
    if b.dtype.kind == "b":
        raise NotImplementedError("whole-number division is not implemented for bool tensors")
    if b.dtype.kind != "f" and not b.all():
        raise RuntimeError("ZeroDivisionError")
    return b


@op(a=lambda dy: dy, b=lambda dy, a, b: -dy * evaluate(divide_whole, a, b, "floor"))
def remainder(a: Array, b: Array) -> Array:
    return a % _divisor(b)


@op(a=lambda dy: np.zeros_like(dy), b=lambda dy: np.zeros_like(dy))
def divide_whole(a: Array, b: Array, rounding: str) -> Array:
    if rounding == "floor":
        return a // _divisor(b)
    return np.trunc(a / b) if a.dtype.kind == "f" else (a - np.fmod(a, _divisor(b))) // b


def undefined(dy: Array) -> Array:
    raise NotImplementedError("//, unique and histogram have no derivative: detach() their inputs")


@op(a=undefined, b=undefined)
def floor_divide(a: Array, b: Array) -> Array:
    return a // _divisor(b)


@op(a=lambda dy, condition: masked(dy, condition), b=lambda dy, condition: masked(dy, ~condition))
def where(a: Array, b: Array, condition: Array) -> Array:
    return np.where(condition, a, b)


def _operator(op: Op, swap: bool = False) -> Callable[[Tensor, Any], Tensor]:
    return lambda self, other: self._binary(op, other, swap=swap)


class Arithmetic(Family):
    def __add__(self: Tensor, other: Tensor | float) -> Tensor:
        return self._binary(ops.add, other)

    def __sub__(self: Tensor, other: Tensor | float) -> Tensor:
        self._refuse_bools("subtraction (to invert a mask, use ~)", other)
        return self._binary(sub, other)

    def __rsub__(self: Tensor, other: Tensor | float) -> Tensor:
        self._refuse_bools("subtraction (to invert a mask, use ~)", other)
        return self._binary(renamed(sub, "rsub"), other, swap=True)

    def __mul__(self: Tensor, other: Tensor | float) -> Tensor:
        return self._binary(ops.mul, other)

    __radd__, __rmul__ = __add__, __mul__

    def __truediv__(self: Tensor, other: Tensor | float) -> Tensor:
        if self._array.dtype.kind != "f" and isinstance(other, (Tensor, *NUMBERS)):
            self = self._cast(result_type(self, other))._floating()
        return self._binary(div, other)

    def __rtruediv__(self: Tensor, other: Tensor | float) -> Tensor:
        return self.reciprocal() * other

    __floordiv__, __rfloordiv__ = _operator(floor_divide), _operator(floor_divide, swap=True)
    __mod__, __rmod__ = _operator(remainder), _operator(remainder, swap=True)
    __rpow__ = _operator(renamed(pow_tensors, "rpow"), swap=True)

    def __pow__(self: Tensor, other: Tensor | float) -> Tensor:
        if not isinstance(other, NUMBERS):
            return self._binary(pow_tensors, other)
        x = self if self._array.dtype.kind == "f" else self._cast(result_type(self, other))
        if x._array.dtype.kind != "f" and other < 0:
            raise RuntimeError("Integers to negative integer powers are not allowed.")
        return x._apply(pow, [x], other.item() if isinstance(other, np.generic) else other)

    def _scaled(self: Tensor, other: Any, alpha: float) -> Any:
        """`alpha * other`, with no rounding to a narrower dtype than the sum will have."""
        if alpha == 1:
            return other
        dtype = result_type(self, other)
        if dtype.kind != "f" and isinstance(alpha, float):
            raise RuntimeError("For integral input tensors, argument alpha must be an integer.")
        return self._operand(other, dtype) * self._operand(alpha, dtype)

    def add(self: Tensor, other: Any, scaled: Any = None, *, alpha: Any = 1) -> Tensor:
        """`self + alpha * other`."""
        if scaled is not None:  # torch's older order: `w.add(-lr, grad)`
            other, alpha = scaled, other
        return self + self._scaled(other, alpha)

    def sub(self: Tensor, other: Tensor | float, *, alpha: float = 1) -> Tensor:
        """`self - alpha * other`."""
        self._refuse_bools("subtraction", other)
        return self - self._scaled(other, alpha)

    def mul(self: Tensor, other: Tensor | float) -> Tensor:
        """`self * other`, element by element."""
        return self * other

    def div(self: Tensor, other: Tensor | float, *, rounding_mode: str | None = None) -> Tensor:
        """`self / other`, made whole if `rounding_mode` is "floor" or "trunc"."""
        if rounding_mode is None:
            return self / other
        if rounding_mode not in ("floor", "trunc"):
            raise RuntimeError(f"rounding_mode is None, 'trunc' or 'floor', not {rounding_mode!r}")
        return self._paired(divide_whole, other, rounding_mode)

    def remainder(self: Tensor, other: Tensor | float) -> Tensor:
        """`self % other`, which has the sign of `other`."""
        return self % other

    def pow(self: Tensor, exponent: Tensor | float) -> Tensor:
        """`self ** exponent`."""
        return self**exponent

    def square(self: Tensor) -> Tensor:
        """`self ** 2`."""
        return self**2

    def maximum(self: Tensor, other: Tensor) -> Tensor:
        """The larger of each pair. It gets the gradient; a tie gives half to each."""
        return self._paired(maximum, other)

    def minimum(self: Tensor, other: Tensor) -> Tensor:
        """The smaller of each pair. It gets the gradient; a tie gives half to each."""
        return self._paired(minimum, other)

    def where(self: Tensor, condition: Tensor, other: Tensor | float) -> Tensor:
        """This tensor where `condition` holds, and `other` elsewhere."""
        return condition_picks(condition, self, other)

    def masked_fill(self: Tensor, mask: Tensor, value: Tensor | float) -> Tensor:
        """A copy with `value` wherever `mask` is true."""
        if mask._array.dtype != bool:
            raise RuntimeError(f"masked_fill only supports boolean masks, but got {mask.dtype}")
        name = "masked_fill_tensor" if isinstance(value, Tensor) else "masked_fill"
        filled = self._apply(renamed(where, name), [self._as_filling(value), self], mask._array)
        filled._array = np.asarray(filled._array, order="C")
        return filled


def condition_picks(condition: Tensor, a: Any, b: Any) -> Tensor:
    """`where`, in which both choices may be plain numbers."""
    if condition._array.dtype not in (bool, np.uint8):
        raise RuntimeError(f"where expected a boolean condition, but got {condition.dtype}")
    dtype = result_type(a, b)
    for choice in a, b:
        if isinstance(choice, NUMBERS):
            dtypes.check_fits(choice, dtype)
    choices = [condition._operand(choice, dtype) for choice in (a, b)]
    return condition._apply(where, choices, condition.bool()._array)
