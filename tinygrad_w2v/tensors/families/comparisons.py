"""Comparisons and logic. Their results are bools or whole numbers, and so have no gradient."""

import functools
from collections.abc import Callable
from typing import Any

import numpy as np

from ..base import Array, Family, Tensor, dtypes, named, op


@op(a=lambda dy: np.zeros_like(dy), b=lambda dy: np.zeros_like(dy))
def compare(a: Array, b: Array, function: Any) -> Array:
    return function(a, b)


def _operator(function: np.ufunc) -> Callable[[Tensor, Any], Tensor]:
    return lambda self, other: self._binary(compare, other, function)


def _method(function: np.ufunc, doc: str) -> Callable[[Tensor, Any], Tensor]:
    def method(self: Tensor, other: Tensor | float) -> Tensor:
        if function in (np.logical_and, np.logical_or, np.logical_xor):
            self, other = self.bool(), other.bool()  # type: ignore[union-attr]
        return self._paired(compare, other, function)

    return named(method, function.__name__, f"{doc}, element by element.")


class Comparisons(Family):
    def __eq__(self: Tensor, other: Any) -> Any:
        if isinstance(other, np.ndarray) and other.dtype in dtypes.BY_NUMPY:
            other = self._wrap(other)  # of the comparisons, torch takes an array in this one only
        return self._binary(compare, other, np.equal)

    __hash__ = object.__hash__
    __ne__: Any = _operator(np.not_equal)
    __lt__, __le__ = _operator(np.less), _operator(np.less_equal)
    __gt__, __ge__ = _operator(np.greater), _operator(np.greater_equal)
    __and__ = __rand__ = _operator(np.bitwise_and)
    __or__ = __ror__ = _operator(np.bitwise_or)
    __xor__ = __rxor__ = _operator(np.bitwise_xor)

    eq = _method(np.equal, "`self == other`")
    ne = _method(np.not_equal, "`self != other`")
    lt = _method(np.less, "`self < other`")
    le = _method(np.less_equal, "`self <= other`")
    gt = _method(np.greater, "`self > other`")
    ge = _method(np.greater_equal, "`self >= other`")
    bitwise_and = _method(np.bitwise_and, "`self & other`")
    bitwise_or = _method(np.bitwise_or, "`self | other`")
    bitwise_xor = _method(np.bitwise_xor, "`self ^ other`")
    logical_and = _method(np.logical_and, "Whether neither is zero")
    logical_or = _method(np.logical_or, "Whether either is not zero")
    logical_xor = _method(np.logical_xor, "Whether just one is not zero")

    def __invert__(self: Tensor) -> Tensor:
        if self.is_floating_point():
            raise TypeError("~ is only implemented on integer and Boolean-type tensors")
        return self._stepwise(np.invert)

    def logical_not(self: Tensor) -> Tensor:
        """Whether each element is zero."""
        return self._stepwise(np.logical_not)

    def isnan(self: Tensor) -> Tensor:
        """Whether each element is NaN."""
        return self._stepwise(np.isnan)

    def isinf(self: Tensor) -> Tensor:
        """Whether each element is infinite."""
        return self._stepwise(np.isinf)

    def isfinite(self: Tensor) -> Tensor:
        """Whether each element is neither infinite nor NaN."""
        return self._stepwise(np.isfinite)

    def isclose(
        self: Tensor, other: Tensor, rtol: float = 1e-5, atol: float = 1e-8, equal_nan: bool = False
    ) -> Tensor:
        """Whether each element is within `atol + rtol * abs(other)` of `other`."""
        if self._array.dtype != other._array.dtype:
            raise RuntimeError(f"{self.dtype.c_name} did not match {other.dtype.c_name}")
        if rtol < 0 or atol < 0:
            raise RuntimeError("rtol and atol must be greater than or equal to zero")
        close = functools.partial(np.isclose, rtol=rtol, atol=atol, equal_nan=equal_nan)
        return self._floating()._binary(compare, other, close)

    def allclose(
        self: Tensor, other: Tensor, rtol: float = 1e-5, atol: float = 1e-8, equal_nan: bool = False
    ) -> bool:
        """Whether `isclose` holds throughout."""
        return bool(self.isclose(other, rtol, atol, equal_nan)._array.all())

    def equal(self: Tensor, other: Tensor) -> bool:
        """Whether the two have the same shape and the same elements."""
        return self._array.shape == other._array.shape and bool(self.eq(other)._array.all())

    def __contains__(self: Tensor, element: Tensor | float) -> bool:
        return bool(self.eq(element)._array.any())
