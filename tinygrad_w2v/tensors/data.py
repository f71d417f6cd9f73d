"""Reading what users hand to `tensor()`: numbers, nested sequences, arrays and tensors."""

import functools
from typing import Any

import numpy as np

from .arrays import quiet
from .base import Array, Tensor, dtypes
from .dims import Size, copy_layout, to_shape
from .memory import foreign_alias
from .watch import observed

_PLAIN = {bool, int, float}


@observed("copied_out")
def to_array(data: Any, dtype: dtypes.NumpyDtype | None) -> Array:
    """A copy of `data`, as `dtype` or else as the dtype that torch would infer."""
    if isinstance(data, Tensor):
        data = data._array
    if isinstance(data, (np.ndarray, np.generic)):
        if dtype is None or data.dtype.kind not in "biuf":
            dtypes.check_supported(data.dtype)
        return quiet().run(np.asarray(data).astype, dtype or data.dtype, copy_layout(data))
    found: set[dtypes.NumpyDtype] = set()
    numbers = _numbers(data, found)
    if dtype is None:
        dtype = functools.reduce(dtypes.promote, found) if found else dtypes.to_numpy(None)
        dtypes.check_supported(dtype)
    try:
        return quiet().run(np.array, numbers, dtype)
    except OverflowError as error:
        raise RuntimeError(f"value cannot be converted without overflow: {error}") from None
    except ValueError as error:
        raise ValueError(f"expected sequences of equal length, and numbers: {error}") from None


def _numbers(data: Any, found: set[dtypes.NumpyDtype]) -> Any:
    """`data` with no tensors left in it. The dtypes met on the way are added to `found`."""
    if isinstance(data, (list, tuple, range)):
        kinds = set(map(type, data))
        if not kinds <= _PLAIN:
            return [_numbers(element, found) for element in data]
        for kind in kinds:
            found.add(dtypes.of_number(kind()))
    elif isinstance(data, (np.ndarray, np.generic)):
        if data.dtype.kind not in "biuf":
            dtypes.check_supported(data.dtype)
        found.add(data.dtype)
    elif isinstance(data, (int, float)):
        found.add(dtypes.of_number(data))
    elif isinstance(data, Tensor):
        if data._array.size != 1:
            raise ValueError(
                "only one element tensors can be converted to Python scalars: use torch.stack"
            )
        found.add(data._array.dtype)
        return data.item()
    elif isinstance(data, (str, bytes)):
        raise TypeError(f"a tensor holds numbers, not text such as {data[:20]!r}")
    elif hasattr(data, "__getitem__") and hasattr(data, "__len__") and not isinstance(data, dict):
        return _numbers(list(data), found)
    else:
        raise RuntimeError(f"Could not infer dtype of {type(data).__name__}")
    return data


def shape_or_data(args: tuple[Any, ...], dtype: dtypes.NumpyDtype) -> Array:
    """The array that `Tensor(...)` and `LongTensor(...)` mean by their arguments."""
    if len(args) != 1 or isinstance(args[0], (int, np.integer, Size)):
        return np.zeros(to_shape(args or [0]), dtype)
    if isinstance(data := args[0], (float, np.floating)):
        raise TypeError("new(): data must be a sequence (got float)")
    if isinstance(data, Array) and data.dtype == dtype and data.flags.writeable and fits(data):
        return foreign_alias(data)  # as in torch, it is not copied
    return to_array(data, dtype)


def fits(array: Array) -> bool:
    """Whether a tensor can have its strides, and so share its memory."""
    return all(stride >= 0 and stride % array.itemsize == 0 for stride in array.strides)
