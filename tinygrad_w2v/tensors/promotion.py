"""Bringing an operation's inputs to one dtype first. The cast is an operation like any other."""

import functools
from typing import Any

import numpy as np

from ..compat.dtypes import NumpyDtype
from ..compat.lacking import refuse_torchs
from .arrays import quiet
from .base import Array, Op, Tensor, dtypes, not_tensors, op
from .dims import copy_layout

NUMBERS = (float, int, np.number, np.bool_)


@op(x=lambda dy, old: dy if dy.dtype == old else dy.astype(old))
def cast(x: Array, old: NumpyDtype, new: NumpyDtype, layout: Any) -> Array:
    return x.astype(new, layout)


@functools.lru_cache(256)
def _constant(kind: Any, number: Any, dtype: NumpyDtype, sign: Any) -> Any:
    """A loop uses the same few numbers again and again. `sign` keeps -0.0 apart from 0.0."""
    return kind._wrap(quiet().run(np.array(number).astype, dtype))


def result_type(a: Any, b: Any) -> NumpyDtype:
    """The dtype in which two tensors or numbers are combined."""
    for value in a, b:
        if not isinstance(value, (Tensor, *NUMBERS)):
            raise not_tensors("this operation", value)
    return dtypes.result_type(getattr(a, "_array", a), getattr(b, "_array", b))


def mixed_dtypes(a: Tensor, b: Tensor) -> RuntimeError:
    return RuntimeError(
        f"mat1 and mat2 must have the same dtype, but got {a.dtype} and {b.dtype}. Convert one "
        "with .float() or .double(); numpy arrays are float64, and layers float32, by default."
    )


class Promotion:
    def _cast(self: Tensor, dtype: NumpyDtype) -> Tensor:
        array = self._array
        if array.dtype == dtype:
            return self
        return self._apply(cast, [self], array.dtype, dtype, copy_layout(array))

    def _promoted(self: Tensor, other: Tensor) -> tuple[Tensor, Tensor]:
        """Both in the wider of their dtypes, whatever their ranks."""
        dtype = dtypes.promote(self._array.dtype, other._array.dtype)
        return self._cast(dtype), other._cast(dtype)

    def _floating(self: Tensor) -> Tensor:
        """Integers become the default float, as they do in `exp` or `/`."""
        return self if self._array.dtype.kind == "f" else self._cast(dtypes.to_numpy(None))

    def _require_floating(self: Tensor, name: str, error: Any = RuntimeError) -> None:
        if self._array.dtype.kind != "f":
            raise error(f"{name}() needs a floating point tensor, not {self.dtype}: use .float()")

    def _refuse_bools(self: Tensor, name: str, other: Any = None) -> None:
        """numpy would go on where torch stops."""
        other_is_bool = isinstance(other, Tensor) and other._array.dtype.kind == "b"
        if self._array.dtype.kind == "b" or other_is_bool:
            raise RuntimeError(f"bool tensors do not support {name}")

    def _operand(self: Tensor, value: Any, dtype: NumpyDtype) -> Tensor:
        """A tensor or a number, as a tensor of `dtype`."""
        if isinstance(value, Promotion):
            return value._cast(dtype)
        if not isinstance(value, NUMBERS):
            raise TypeError(f"expected a Tensor or a number, but got {type(value).__name__}")
        kind: Any = type(self)
        return _constant(kind, value, dtype, value or repr(value))

    def _as_filling(self: Tensor, value: Any) -> Tensor:
        """A number or 0-d tensor, in this tensor's dtype."""
        if not isinstance(value, Tensor):
            dtypes.check_fits(value, self._array.dtype)
        elif value._array.ndim:
            raise RuntimeError("the value to fill with must be a number or a 0-d tensor")
        return self._operand(value, self._array.dtype)

    def _binary(self: Tensor, op: Op, other: Any, *options: Any, swap: bool = False) -> Any:
        """Apply `op` to this tensor and a tensor or number, once both have the same dtype."""
        dtype = self._array.dtype
        if type(other) in (float, int) and dtype.kind == "f":
            other = self._operand(other, dtype)
        elif not (isinstance(other, Tensor) and other._array.dtype == dtype):
            if not isinstance(other, (Tensor, *NUMBERS)):
                refuse_torchs(other)
                return NotImplemented
            other = float(other) if type(other) is np.bool_ else other  # as torch reads it
            dtype = result_type(self, other)
            self, other = self._cast(dtype), self._operand(other, dtype)
        return self._apply(op, (other, self) if swap else (self, other), *options)

    def _paired(self: Tensor, op: Op, other: Any, *options: Any) -> Tensor:
        """`_binary` for a method: only an operator may answer NotImplemented."""
        if (result := self._binary(op, other, *options)) is NotImplemented:
            raise not_tensors(op.name, other)
        return result
