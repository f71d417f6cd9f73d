"""torch's dtypes on top of numpy's, and its rules for mixing them."""

import builtins
from typing import Any

import numpy as np

from .lacking import lacks

__all__ = ["dtype", "finfo", "get_default_dtype", "set_default_dtype"]
__all__ += ["float16", "float32", "float64", "int8", "int16", "int32", "int64", "uint8", "bool"]

NumpyDtype = np.dtype[Any]


class dtype:
    """The type of a tensor's elements, such as `float32`."""

    def __init__(self, name: str, c_name: str) -> None:
        self.numpy: NumpyDtype = np.dtype(name)
        self.c_name = c_name  # as in "FloatTensor"
        self.is_floating_point = self.numpy.kind == "f"
        self.itemsize = self.numpy.itemsize
        BY_NUMPY[self.numpy] = self

    def __repr__(self) -> str:
        return f"torch.{self.numpy.name}"

    def __reduce__(self) -> str:
        return self.numpy.name  # copies and pickles are this same object


BY_NUMPY: dict[NumpyDtype, dtype] = {}
float16 = dtype("float16", "Half")
float32 = dtype("float32", "Float")
float64 = dtype("float64", "Double")
int8 = dtype("int8", "Char")
int16 = dtype("int16", "Short")
int32 = dtype("int32", "Int")
int64 = dtype("int64", "Long")
uint8 = dtype("uint8", "Byte")
bool = dtype("bool", "Bool")

_default_float = float32
_PYTHON_TYPES = {float: float64, int: int64, builtins.bool: bool}
_KINDS = {"b": 0, "u": 1, "i": 1, "f": 2}
_LARGEST = {char: float(np.finfo(char).max) for char in "ef"}


def get_default_dtype() -> dtype:
    """What Python floats become: `float32`, unless it was set."""
    return _default_float


def set_default_dtype(d: dtype) -> None:
    """Choose what Python floats become."""
    global _default_float
    if d not in (float32, float64):
        raise TypeError("only floating-point types are supported as the default type")
    _default_float = d


class finfo:
    """The limits of a float dtype, as Python's own numbers."""

    def __init__(self, type: Any = None) -> None:
        if (kind := to_numpy(type)).kind != "f":
            raise TypeError(f"finfo() requires a floating point type, not {type}")
        info = np.finfo(kind)
        self.resolution, self.min, self.max = 10**-info.precision, float(info.min), float(info.max)
        self.eps = float(info.eps)
        self.smallest_normal = self.tiny = float(info.tiny)
        self.bits, self.dtype = info.bits, kind.name

    def __repr__(self) -> str:
        limits = [f"{name}={x:g}" for name, x in vars(self).items() if type(x) is float]
        return f"finfo({', '.join(limits)}, dtype={self.dtype})"


def to_numpy(given: Any, default: NumpyDtype | None = None) -> NumpyDtype:
    """A `dtype=` argument as numpy's dtype. None means `default`, or the default float."""
    if given is None:
        return _default_float.numpy if default is None else default
    given = _PYTHON_TYPES.get(given, given)
    if not isinstance(given, dtype):
        raise TypeError(f"argument 'dtype' must be torch.dtype, not {given!r}")
    return given.numpy


def check_supported(numpy_dtype: NumpyDtype) -> None:
    """Refuse an array whose dtype no tensor can have."""
    if numpy_dtype in BY_NUMPY:
        return
    if numpy_dtype.kind in "fuc" and numpy_dtype.isnative:
        raise lacks(f"the dtype {numpy_dtype}")
    raise TypeError(f"can't convert np.ndarray of type {numpy_dtype}: it must hold plain numbers")


def of_number(number: Any) -> NumpyDtype:
    """The dtype that a plain number has when nothing else decides."""
    if isinstance(number, (float, np.floating)):
        return _default_float.numpy
    return bool.numpy if isinstance(number, (builtins.bool, np.bool_)) else int64.numpy


def check_fits(number: Any, target: NumpyDtype) -> None:
    """Refuse a number that would overflow `target`."""
    if target.kind in "iu":
        limit = 2 ** (8 * target.itemsize - (target.kind == "i"))
        overflows = not -limit <= number < limit
    else:
        overflows = _LARGEST.get(target.char, np.inf) < abs(float(number)) < np.inf
    if overflows:
        raise RuntimeError(f"value {number} cannot be converted to {target} without overflow")


def can_hold(target: NumpyDtype, value: NumpyDtype) -> builtins.bool:
    """Whether `target` is of a kind at least as wide: bool, then integer, then float."""
    return _KINDS[target.kind] >= _KINDS[value.kind]


def promote(a: NumpyDtype, b: NumpyDtype) -> NumpyDtype:
    """The wider kind wins whole, so int64 with float32 is float32; numpy would say float64."""
    if _KINDS[a.kind] == _KINDS[b.kind]:
        return np.promote_types(a, b)
    return a if can_hold(a, b) else b


def result_type(a: Any, b: Any) -> NumpyDtype:
    """The dtype in which two arrays or numbers are combined.

    An array outranks a 0-d array, which outranks a number. The lower one has a say only when
    it is of a wider kind.
    """
    (low_rank, low), (high_rank, high) = sorted([_ranked(a), _ranked(b)])
    return high if high_rank > low_rank and can_hold(high, low) else promote(low, high)


def _ranked(value: Any) -> tuple[int, NumpyDtype]:
    if isinstance(value, (int, float, np.generic)):
        return 0, of_number(value)
    return (2 if value.ndim else 1), value.dtype
