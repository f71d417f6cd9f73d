"""`Tensor`: the core and all the families of methods, in one class."""

from __future__ import annotations

from typing import Any, Self

import numpy as np

from ..compat import devices, dtypes
from ..compat.lacking import mark_missing
from .core import TensorCore
from .data import to_array
from .dims import Size, to_shape
from .missing import TENSOR_MEMBERS
from .printing import Printing
from .products import Products
from .sampling import Sampling


class Tensor(Sampling, Products, Printing):
    """An array that remembers how it was computed, so that `backward()` can find gradients.

    `Tensor(2, 3)` takes a shape and `Tensor([2, 3])` takes data; `tensor()` is the usual way.
    """

    def __init__(self, *args: Any, device: Any = None) -> None:
        devices.check_device(device)
        if len(args) == 1 and isinstance(args[0], TensorCore):
            view: Any = args[0]
            view = view[...]
            self._become(view)
            self._node, self._base, self._base_version = view._node, view._base, view._base_version
        else:
            self._become(self._wrap(shape_or_data(args, dtypes.to_numpy(None))))

    @property
    def _version(self) -> int:
        return self._counter.count

    def _new(self, array: Any, device: Any, requires_grad: bool) -> Self:
        devices.check_device(device)
        return self._wrap(array).requires_grad_(requires_grad)

    def new(self, *args: Any) -> Self:
        return self._wrap(shape_or_data(args, self._array.dtype))

    def new_tensor(
        self, data: Any, *, dtype: Any = None, device: Any = None, requires_grad: bool = False
    ) -> Self:
        array = to_array(data, dtypes.to_numpy(dtype, self._array.dtype))
        return self._new(array, device, requires_grad)

    def new_full(self, size: Any, fill_value: float, **options: Any) -> Self:
        dtype = dtypes.to_numpy(options.get("dtype"), self._array.dtype)
        dtypes.check_fits(np.asarray(fill_value).item(), dtype)
        return self.new_tensor(np.full(to_shape([size]), fill_value), **options)

    def new_zeros(self, *sizes: Any, size: Any = None, **options: Any) -> Self:
        return self.new_full(to_shape(sizes, size), 0, **options)

    def new_ones(self, *sizes: Any, size: Any = None, **options: Any) -> Self:
        return self.new_full(to_shape(sizes, size), 1, **options)

    new_empty = new_zeros


mark_missing(Tensor, TENSOR_MEMBERS)


def shape_or_data(args: tuple[Any, ...], dtype: dtypes.NumpyDtype) -> np.ndarray:
    """The array that `Tensor(...)` and `LongTensor(...)` mean by their arguments."""
    if not args:
        return np.zeros(0, dtype)
    if len(args) > 1 or isinstance(args[0], (int, np.integer, Size)):
        return np.zeros(to_shape(args), dtype)
    if isinstance(args[0], (float, np.floating)):
        raise TypeError("new(): data must be a sequence (got float)")
    return to_array(args[0], dtype)
