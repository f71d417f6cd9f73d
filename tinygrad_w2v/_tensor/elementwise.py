"""Arithmetic, comparisons and functions of each element."""

from __future__ import annotations

import functools
from typing import Any, Self

import numpy as np

from ..compat import dtypes
from ..compat.lacking import torch_keywords
from ..engine.arrays import quiet
from ..engine.graph import Op
from ..ops import unary
from ..ops.arithmetic import Add, Div, Maximum, Minimum, Mul, Pow, Stepwise, Sub, Where
from ..ops.division import FloorDivide, Remainder, floor_divide, trunc_divide
from .conversions import Conversions
from .core import TensorCore

Operand = TensorCore | float  # to a type checker, `float` covers int and bool too
NUMBERS = (float, int, np.number, np.bool_)


@functools.lru_cache(256)
def _constant(kind: Any, number: Any, dtype: dtypes.NumpyDtype, sign: Any) -> Any:
    """A loop uses the same few numbers again and again. `sign` keeps -0.0 apart from 0.0."""
    return kind._wrap(quiet().run(np.array(number).astype, dtype))


class Elementwise(Conversions):
    def _operand(self, value: Any, dtype: dtypes.NumpyDtype) -> Any:
        """A tensor or a number, as a tensor of `dtype`."""
        if isinstance(value, Conversions):
            return value._cast(dtype)
        if not isinstance(value, NUMBERS):
            raise TypeError(f"expected a Tensor or a number, but got {type(value).__name__}")
        kind: Any = type(self)
        return _constant(kind, value, dtype, value or repr(value))

    def _binary(self, op: Op, other: Any, swap: bool = False, floating: bool = False) -> Any:
        """Apply `op` to this tensor and a tensor or number, once both have the same dtype."""
        dtype = self._array.dtype
        if isinstance(other, TensorCore):
            if other._array.dtype != dtype or (floating and dtype.kind != "f"):
                self, other = self._promoted(other, floating)
        elif (type(other) is float or type(other) is int) and dtype.kind == "f":
            other = self._operand(other, dtype)
        elif isinstance(other, NUMBERS):
            self, other = self._promoted(other, floating)
        else:
            return NotImplemented
        return other._apply(op, self) if swap else self._apply(op, other)

    def _promoted(self, other: Any, floating: bool) -> tuple[Self, Any]:
        dtype = dtypes.result_type(self._array, getattr(other, "_array", other))
        if floating and dtype.kind != "f":
            dtype = dtypes.to_numpy(None)
        return self._cast(dtype), self._operand(other, dtype)

    def __add__(self, other: Operand) -> Self:
        return self._binary(Add(), other)

    def __sub__(self, other: Operand) -> Self:
        self._refuse_bools("subtraction (to invert a mask, use ~)", other)
        return self._binary(Sub(), other)

    def __rsub__(self, other: Operand) -> Self:
        self._refuse_bools("subtraction (to invert a mask, use ~)", other)
        return self._binary(Sub().named("RsubBackward1"), other, swap=True)

    def __mul__(self, other: Operand) -> Self:
        return self._binary(Mul(), other)

    def __truediv__(self, other: Operand) -> Self:
        return self._binary(Div(), other, floating=True)

    def __rtruediv__(self, other: Operand) -> Self:
        return self.reciprocal() * other

    def __floordiv__(self, other: Operand) -> Self:
        return self._binary(FloorDivide(), other)

    def __rfloordiv__(self, other: Operand) -> Self:
        return self._binary(FloorDivide(), other, swap=True)

    def __mod__(self, other: Operand) -> Self:
        return self._binary(Remainder(), other)

    def __rmod__(self, other: Operand) -> Self:
        return self._binary(Remainder(), other, swap=True)

    def __pow__(self, other: Operand) -> Self:
        if isinstance(other, TensorCore):
            return self._binary(Pow().named("PowBackward1"), other)
        if isinstance(other, int) and other < 0 and not self.is_floating_point():
            raise RuntimeError("Integers to negative integer powers are not allowed.")
        return self._binary(Pow(), other)

    def __rpow__(self, other: Operand) -> Self:
        return self._binary(Pow().named("PowBackward2"), other, swap=True)

    def __and__(self, other: Operand) -> Self:
        return self._binary(Stepwise(np.bitwise_and), other)

    def __or__(self, other: Operand) -> Self:
        return self._binary(Stepwise(np.bitwise_or), other)

    def __xor__(self, other: Operand) -> Self:
        return self._binary(Stepwise(np.bitwise_xor), other)

    def __invert__(self) -> Self:
        if self.is_floating_point():
            raise TypeError("~ is only implemented on integer and Boolean-type tensors")
        return self._apply(Stepwise(np.invert))

    def __eq__(self, other: Any) -> Self:  # type: ignore[override]
        if isinstance(other, np.ndarray) and other.dtype in dtypes.BY_NUMPY:
            other = self._wrap(other)  # of the comparisons, torch takes an array in this one only
        return self._binary(Stepwise(np.equal), other)

    def __ne__(self, other: Any) -> Self:  # type: ignore[override]
        return self._binary(Stepwise(np.not_equal), other)

    def __lt__(self, other: Operand) -> Self:
        return self._binary(Stepwise(np.less), other)

    def __le__(self, other: Operand) -> Self:
        return self._binary(Stepwise(np.less_equal), other)

    def __gt__(self, other: Operand) -> Self:
        return self._binary(Stepwise(np.greater), other)

    def __ge__(self, other: Operand) -> Self:
        return self._binary(Stepwise(np.greater_equal), other)

    def __pos__(self) -> Self:
        self._refuse_bools("unary +")
        return self

    __radd__, __rmul__, __rand__, __ror__, __rxor__ = __add__, __mul__, __and__, __or__, __xor__
    __hash__ = object.__hash__

    def _scaled(self, other: Any, alpha: float) -> Any:
        """`alpha * other`, with no rounding to a narrower dtype than the sum will have."""
        if alpha == 1:
            return other
        dtype = dtypes.result_type(self._array, getattr(other, "_array", other))
        if dtype.kind != "f" and isinstance(alpha, float):
            raise RuntimeError("For integral input tensors, argument alpha must be an integer.")
        return self._operand(other, dtype) * self._operand(alpha, dtype)

    def add(self, other: Operand, scaled: Any = None, *, alpha: Any = 1) -> Self:
        if scaled is not None:  # torch's older order: `w.add(-lr, grad)`
            other, alpha = scaled, other
        return self + self._scaled(other, alpha)

    def sub(self, other: Operand, *, alpha: float = 1) -> Self:
        self._refuse_bools("subtraction", other)
        return self - self._scaled(other, alpha)

    def mul(self, other: Operand) -> Self:
        return self * other

    def div(self, other: Operand, *, rounding_mode: str | None = None) -> Self:
        if rounding_mode is None:
            return self / other
        if rounding_mode == "floor":
            return _checked(self._binary(Stepwise(floor_divide), other))
        if rounding_mode == "trunc":
            return _checked(self._binary(Stepwise(trunc_divide), other))
        raise RuntimeError(f"rounding_mode must be None, 'trunc' or 'floor', not {rounding_mode!r}")

    def remainder(self, other: Operand) -> Self:
        return self % other

    def pow(self, exponent: Operand) -> Self:
        return self**exponent

    def maximum(self, other: TensorCore) -> Self:
        return _checked(self._binary(Maximum(), other))

    def minimum(self, other: TensorCore) -> Self:
        return _checked(self._binary(Minimum(), other))

    def eq(self, other: Operand) -> Self:
        return _checked(self.__eq__(other))

    def ne(self, other: Operand) -> Self:
        return _checked(self.__ne__(other))

    def lt(self, other: Operand) -> Self:
        return self < other

    def le(self, other: Operand) -> Self:
        return self <= other

    def gt(self, other: Operand) -> Self:
        return self > other

    def ge(self, other: Operand) -> Self:
        return self >= other

    @torch_keywords
    def logical_and(self, other: Conversions) -> Self:
        return self.bool() & other.bool()

    @torch_keywords
    def logical_or(self, other: Conversions) -> Self:
        return self.bool() | other.bool()

    @torch_keywords
    def logical_xor(self, other: Conversions) -> Self:
        return self.bool() ^ other.bool()

    def logical_not(self) -> Self:
        return ~self.bool()

    def isnan(self) -> Self:
        return self._apply(Stepwise(np.isnan))

    def isinf(self) -> Self:
        return self._apply(Stepwise(np.isinf))

    def isfinite(self) -> Self:
        return self._apply(Stepwise(np.isfinite))

    @torch_keywords
    def isclose(
        self, other: Conversions, rtol: float = 1e-5, atol: float = 1e-8, equal_nan: bool = False
    ) -> Self:
        if self._array.dtype != other._array.dtype:
            raise RuntimeError(f"{self.dtype.c_name} did not match {other.dtype.c_name}")
        if rtol < 0 or atol < 0:
            raise RuntimeError("rtol and atol must be greater than or equal to zero")
        return self._apply(Stepwise(lambda a, b: np.isclose(a, b, rtol, atol, equal_nan)), other)

    def allclose(
        self, other: Conversions, rtol: float = 1e-5, atol: float = 1e-8, equal_nan: bool = False
    ) -> bool:
        return bool(self.isclose(other, rtol, atol, equal_nan)._array.all())

    @torch_keywords
    def equal(self, other: TensorCore) -> bool:
        """Whether the two have the same shape and the same elements."""
        return self._array.shape == other._array.shape and bool(self.eq(other)._array.all())

    def __contains__(self, element: Operand) -> bool:
        return bool(self.eq(element)._array.any())

    def neg(self) -> Self:
        return self._apply(unary.Neg())

    def abs(self) -> Self:
        self._refuse_bools("abs")
        return self._apply(unary.Abs())

    __neg__, __abs__ = neg, abs

    def sign(self) -> Self:
        return self._apply(Stepwise(unary.sign))

    def floor(self) -> Self:
        self._refuse_bools("floor")
        return self._apply(Stepwise(np.floor))

    def ceil(self) -> Self:
        self._refuse_bools("ceil")
        return self._apply(Stepwise(np.ceil))

    def round(self, *, decimals: int = 0) -> Self:
        self._refuse_bools("round")
        rounded = Stepwise(lambda x: np.array(x.round(decimals)))
        return self._apply(rounded.named("RoundBackward0"))

    def square(self) -> Self:
        return self**2

    def reciprocal(self) -> Self:
        return self._binary(Div().named("ReciprocalBackward0"), 1, swap=True, floating=True)

    def sqrt(self) -> Self:
        return self._floating()._apply(unary.Sqrt())

    def rsqrt(self) -> Self:
        return self.sqrt().reciprocal()

    def exp(self) -> Self:
        return self._floating()._apply(unary.Exp())

    def log(self) -> Self:
        return self._floating()._apply(unary.Log())

    def log1p(self) -> Self:
        return self._floating()._apply(unary.Log1P())

    def log2(self) -> Self:
        return self._floating()._apply(unary.Log2())

    def log10(self) -> Self:
        return self._floating()._apply(unary.Log10())

    def sin(self) -> Self:
        return self._floating()._apply(unary.Sin())

    def cos(self) -> Self:
        return self._floating()._apply(unary.Cos())

    def tanh(self) -> Self:
        return self._floating()._apply(unary.Tanh())

    def sigmoid(self) -> Self:
        return self._floating()._apply(unary.Sigmoid())

    def relu(self) -> Self:
        self._refuse_bools("relu")
        return self._apply(unary.Relu())

    def clamp(self, min: Operand | None = None, max: Operand | None = None) -> Self:
        if min is None and max is None:
            raise RuntimeError("torch.clamp: At least one of 'min' or 'max' must not be None")
        result: Any = self
        if isinstance(min, TensorCore) or isinstance(max, TensorCore):
            if min is not None:
                result = result.where(~((result < min) | (min != min)), min)
            if max is not None:
                result = result.where(~((result > max) | (max != max)), max)
            return result
        for bound in min, max:
            if bound is not None:
                result = result._cast(dtypes.result_type(result._array, bound))
        return result._apply(unary.Clamp(min, max))

    clip = clamp

    @torch_keywords
    def where(self, condition: Conversions, other: Operand) -> Self:
        """This tensor where `condition` holds, and `other` elsewhere."""
        return condition_picks(condition, self, other)

    @torch_keywords
    def masked_fill(self, mask: Conversions, value: Operand) -> Self:
        if mask._array.dtype != bool:
            raise RuntimeError(f"masked_fill only supports boolean masks, but got {mask.dtype}")
        filling = self._as_filling(value)
        op = Where().named("MaskedFillBackward0")
        op.layout = "C"
        return filling._apply(op, self, mask)

    def _as_filling(self, value: Operand) -> Self:
        """A number or 0-d tensor, in this tensor's dtype."""
        dtype = self._array.dtype
        if isinstance(value, TensorCore):
            if value._array.ndim:
                raise RuntimeError("the value to fill with must be a number or a 0-d tensor")
        else:
            dtypes.check_fits(value, dtype)
        return self._operand(value, dtype)


def condition_picks(condition: Any, a: Any, b: Any) -> Any:
    """`where`, in which both choices may be plain numbers."""
    if condition._array.dtype not in (bool, np.uint8):
        raise RuntimeError(f"where expected a boolean condition, but got {condition.dtype}")
    dtype = dtypes.result_type(getattr(a, "_array", a), getattr(b, "_array", b))
    for choice in a, b:
        if isinstance(choice, NUMBERS):
            dtypes.check_fits(choice, dtype)
    a, b = condition._operand(a, dtype), condition._operand(b, dtype)
    return a._apply(Where(), b, condition.bool())


def _checked(result: Any) -> Any:
    """Only an operator may answer NotImplemented."""
    if result is NotImplemented:
        raise TypeError("argument 'other' must be a Tensor or a number")
    return result
