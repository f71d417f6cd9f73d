"""Making tensors."""

import math
import operator
from collections.abc import Sequence
from typing import Any, TypedDict, Unpack

import numpy as np

from ..compat import dtypes
from ..compat.devices import check_device
from ..compat.lacking import not_tensors
from ..core.ops import Array, Shape
from .data import fits, to_array
from .dims import copy_layout, to_shape
from .memory import foreign_alias
from .tensor import Tensor

__all__ = ["tensor", "as_tensor", "from_numpy", "eye", "arange", "linspace", "FloatTensor"]
__all__ += ["DoubleTensor", "HalfTensor", "IntTensor", "LongTensor", "ByteTensor", "BoolTensor"]
__all__ += ["zeros", "ones", "empty", "full", "zeros_like", "ones_like", "empty_like", "full_like"]


class Options(TypedDict, total=False):
    """The keywords that every function here takes."""

    dtype: dtypes.dtype | None
    device: Any
    requires_grad: bool


def finish(array: Array, options: Any) -> Tensor:
    """Wrap a new array, and apply the options other than its dtype."""
    options.pop("dtype", None)
    return Tensor._wrap(array)._with_options(**options) if options else Tensor._wrap(array)


def blank(shape: Shape, options: Options, default: dtypes.NumpyDtype | None = None) -> Array:
    """Zeros, of the dtype that the options ask for, or else of `default`."""
    if shape and min(shape) < 0:
        raise RuntimeError(f"Trying to create tensor with negative dimension: {list(shape)}")
    return np.zeros(shape, dtypes.to_numpy(options.get("dtype"), default))


def blank_like(input: Tensor, options: Options) -> Array:
    if not isinstance(input, Tensor):
        raise not_tensors("*_like", input)
    dtype = dtypes.to_numpy(options.get("dtype"), input._array.dtype)
    return np.zeros_like(input._array, dtype, copy_layout(input._array))


def tensor(data: Any, **options: Unpack[Options]) -> Tensor:
    """A tensor with a copy of `data`: a number, nested sequences, an array or a tensor."""
    dtype = options.get("dtype")
    return finish(to_array(data, None if dtype is None else dtypes.to_numpy(dtype)), options)


def from_numpy(ndarray: Array) -> Tensor:
    """A tensor that shares the array's memory."""
    if not isinstance(ndarray, np.ndarray):
        raise TypeError(f"expected np.ndarray (got {type(ndarray).__name__})")
    dtypes.check_supported(ndarray.dtype)
    if not fits(ndarray):
        raise ValueError("tensors cannot have negative or fractional strides: pass array.copy()")
    return Tensor._wrap(foreign_alias(ndarray))


def as_tensor(data: Any, dtype: dtypes.dtype | None = None, device: Any = None) -> Tensor:
    """Like `tensor`, but without a copy where none is needed."""
    if isinstance(data, np.ndarray) and data.dtype in dtypes.BY_NUMPY:
        data = from_numpy(data)
    if isinstance(data, Tensor):
        return data.to(device=device, dtype=dtype)
    return tensor(data, dtype=dtype, device=device)


def zeros(*sizes: Any, size: Sequence[int] | None = None, **options: Unpack[Options]) -> Tensor:
    """A tensor of the given shape, all 0. `empty` is the same here."""
    return finish(blank(to_shape(sizes, size), options), options)


def ones(*sizes: Any, size: Sequence[int] | None = None, **options: Unpack[Options]) -> Tensor:
    """A tensor of the given shape, all 1."""
    return full(to_shape(sizes, size), 1.0, **options)


def full(size: Sequence[int], fill_value: Any, **options: Unpack[Options]) -> Tensor:
    """A tensor of the given shape, with one value throughout."""
    fill_value = _number(fill_value)
    array = blank(tuple(map(operator.index, size)), options, dtypes.of_number(fill_value))
    return _filled(array, fill_value, options)


def zeros_like(input: Tensor, **options: Unpack[Options]) -> Tensor:
    """Zeros, in the shape and dtype of `input`."""
    return finish(blank_like(input, options), options)


def ones_like(input: Tensor, **options: Unpack[Options]) -> Tensor:
    """Ones, in the shape and dtype of `input`."""
    return full_like(input, 1, **options)


def full_like(input: Tensor, fill_value: Any, **options: Unpack[Options]) -> Tensor:
    """One value throughout, in the shape and dtype of `input`."""
    return _filled(blank_like(input, options), _number(fill_value), options)


empty, empty_like = zeros, zeros_like  # any values will do, and zeros cost no more


def _filled(array: Array, value: float, options: Options) -> Tensor:
    array[...] = Tensor._wrap(array)._as_filling(value)._array
    return finish(array, options)


def _number(value: Any) -> Any:
    return value.item() if isinstance(value, (Tensor, np.generic)) else value


def eye(n: int, m: int | None = None, **options: Unpack[Options]) -> Tensor:
    """A matrix with 1 on its diagonal, and 0 elsewhere."""
    array = blank(to_shape([n, n if m is None else m]), options)
    np.fill_diagonal(array, 1)
    return finish(array, options)


def arange(start: Any = 0, end: Any = None, step: Any = 1, **options: Unpack[Options]) -> Tensor:
    """From `start` up to but not including `end`. One number alone is the end."""
    start, end, step = map(_number, (0, start, step) if end is None else (start, end, step))
    if step == 0 or not math.isfinite(end - start) or (end - start) * step < 0:
        raise RuntimeError(f"cannot count from {start} to {end} in steps of {step}")
    dtype = dtypes.to_numpy(options.get("dtype"), dtypes.of_number(start + end + step))
    if dtype == np.int64:
        start, end, step = int(start), int(end), int(step)
        if step == 0:
            raise ValueError("step must be nonzero")
    values = np.arange(math.ceil((end - start) / step))
    if (start, step) != (0, 1):
        values = values * step + start
    return finish(values.astype(dtype, copy=False), options)


def linspace(start: Any, end: Any, steps: int, **options: Unpack[Options]) -> Tensor:
    """`steps` evenly spaced values, both ends included."""
    array = blank(to_shape([steps]), options)
    steps = len(array)
    start, end = np.array([_number(start), _number(end)]).astype(array.dtype).tolist()
    # As in torch: the step is rounded first, and each half is counted from its own end.
    rounded = np.float32 if array.dtype == np.float32 else np.float64
    step = float(rounded(end - start) / max(steps - 1, 1))
    counts = np.arange(steps)
    from_end = end - step * counts[::-1]
    array[...] = np.where(counts < max(steps // 2, 1), start + step * counts, from_end)
    return finish(array, options)


class _TensorType(type):
    """Lets `LongTensor` make tensors and test for them, though every tensor is a `Tensor`."""

    dtype: dtypes.dtype

    def __call__(cls, *args: Any, device: Any = None) -> Tensor:
        check_device(device)
        return Tensor._wrap(np.empty(0, cls.dtype.numpy)).new(*args)

    def __instancecheck__(cls, instance: Any) -> bool:
        return isinstance(instance, Tensor) and instance.dtype is cls.dtype


def _tensor_type(dtype: dtypes.dtype) -> Any:
    members = {"dtype": dtype, "__module__": "torch", "__doc__": f"`Tensor(...)`, as {dtype}."}
    return _TensorType(f"{dtype.c_name}Tensor", (), members)


FloatTensor = _tensor_type(dtypes.float32)
DoubleTensor = _tensor_type(dtypes.float64)
HalfTensor = _tensor_type(dtypes.float16)
IntTensor = _tensor_type(dtypes.int32)
LongTensor = _tensor_type(dtypes.int64)
ByteTensor = _tensor_type(dtypes.uint8)
BoolTensor = _tensor_type(dtypes.bool)
