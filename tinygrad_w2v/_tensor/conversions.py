"""A tensor's shape and dtype, and turning it into other things: dtypes, arrays, numbers."""

from __future__ import annotations

import copy
from typing import Any, Self

import numpy as np

from ..compat import devices, dtypes
from ..compat.lacking import torch_keywords
from ..engine.arrays import Array
from ..engine.grad_mode import mode
from ..ops.unary import Copy
from .core import TensorCore
from .dims import Size, copy_layout, is_expanded, to_axis

# Methods below take the names of these built-ins.
_Bool = bool
_Int = int
_Float = float


class Conversions(TensorCore):
    __array_priority__ = 1000  # so that `np.float64(2) * tensor` is left to the tensor
    device = devices.CPU
    is_cuda = False
    is_cpu = True

    @property
    def shape(self) -> Size:
        return Size(self._array.shape)

    def size(self, dim: _Int | None = None, *, axis: _Int | None = None) -> Any:
        shape, dim = self._array.shape, dim if axis is None else axis
        if dim is not None and not shape:
            raise IndexError(f"Dimension specified as {dim} but tensor has no dimensions")
        return Size(shape) if dim is None else shape[to_axis(dim, len(shape))]

    def stride(self, dim: _Int | None = None) -> Any:
        strides = tuple(stride // self._array.itemsize for stride in self._array.strides)
        return strides if dim is None else strides[dim]

    def dim(self) -> _Int:
        return self._array.ndim

    @property
    def ndim(self) -> _Int:
        return self._array.ndim

    def numel(self) -> _Int:
        return self._array.size

    ndimension = dim
    nelement = numel

    def __len__(self) -> _Int:
        if not self._array.ndim:
            raise TypeError("len() of a 0-d tensor")
        return self._array.shape[0]

    @property
    def dtype(self) -> dtypes.dtype:
        return dtypes.BY_NUMPY[self._array.dtype]

    def is_floating_point(self) -> _Bool:
        return self._array.dtype.kind == "f"

    def element_size(self) -> _Int:
        return self._array.dtype.itemsize

    def _cast(self, dtype: dtypes.NumpyDtype) -> Self:
        if self._array.dtype == dtype:
            return self
        return self._apply(Copy(dtype, "ToCopyBackward0", copy_layout(self._array)))

    def _floating(self) -> Self:
        """Integers become the default float, as they do in `exp` or `/`."""
        return self if self._array.dtype.kind == "f" else self._cast(dtypes.to_numpy(None))

    def _require_floating(self, name: str, error: Any = RuntimeError) -> None:
        if self._array.dtype.kind != "f":
            raise error(f"{name}() needs a floating point tensor, not {self.dtype}: use .float()")

    def _refuse_bools(self, name: str, other: Any = None) -> None:
        """numpy would go on where torch stops."""
        other_is_bool = isinstance(other, TensorCore) and other._array.dtype.kind == "b"
        if self._array.dtype.kind == "b" or other_is_bool:
            raise RuntimeError(f"bool tensors do not support {name}")

    @torch_keywords
    def to(
        self,
        *targets: Any,
        device: Any = None,
        dtype: dtypes.dtype | None = None,
        non_blocking: _Bool = False,
        copy: _Bool = False,
    ) -> Self:
        """This tensor with another dtype, given as such or by a tensor that has it."""
        flags = [target for target in targets if isinstance(target, _Bool)]
        for target in targets[: len(targets) - len(flags)]:
            if isinstance(target, (str, _Int, devices.device)):
                device = target
            elif target is not None:
                dtype = target.dtype if isinstance(target, Conversions) else target
        devices.check_device(device)
        result = self._cast(dtypes.to_numpy(dtype, self._array.dtype))
        return self.clone() if result is self and (copy or any(flags[1:])) else result

    def cpu(self) -> Self:
        return self

    def cuda(self, device: Any = None, non_blocking: _Bool = False) -> Self:
        return self.to("cuda")

    def type(self, dtype: Any = None, non_blocking: _Bool = False) -> Any:
        """With no argument, a name such as "torch.FloatTensor". With one, this tensor as that."""
        if dtype is None:
            return f"torch.{self.dtype.c_name}Tensor"
        if dtype == "torch.Tensor" or dtype in type(self).__mro__:  # the default kind of tensor
            dtype = dtypes.get_default_dtype()
        elif isinstance(dtype, str):
            names = {f"torch.{known.c_name}Tensor": known for known in dtypes.BY_NUMPY.values()}
            if dtype not in names:
                raise ValueError(f"tinygrad_w2v does not have the type {dtype!r}")
            dtype = names[dtype]
        return self._cast(dtypes.to_numpy(getattr(dtype, "dtype", dtype)))

    def type_as(self, other: TensorCore) -> Self:
        return self._cast(other._array.dtype)

    def float(self) -> Self:
        return self._cast(dtypes.float32.numpy)

    def double(self) -> Self:
        return self._cast(dtypes.float64.numpy)

    def long(self) -> Self:
        return self._cast(dtypes.int64.numpy)

    def int(self) -> Self:
        return self._cast(dtypes.int32.numpy)

    def byte(self) -> Self:
        return self._cast(dtypes.uint8.numpy)

    def bool(self) -> Self:
        return self._cast(dtypes.bool.numpy)

    @torch_keywords
    def clone(self) -> Self:
        """A copy in new memory. Unlike `detach()`, it stays in the graph."""
        return self._apply(Copy(self._array.dtype, "CloneBackward0", copy_layout(self._array)))

    def is_contiguous(self) -> _Bool:
        return self._array.flags.c_contiguous

    @torch_keywords
    def contiguous(self) -> Self:
        if self._array.flags.c_contiguous:
            return self
        return self._apply(Copy(self._array.dtype, "CloneBackward0", "C"))

    def data_ptr(self) -> _Int:
        return self._array.__array_interface__["data"][0]

    def numpy(self, *, force: _Bool = False) -> Array:
        """The same memory, as a numpy array."""
        if mode.recording and not force and self.requires_grad:
            raise RuntimeError(
                "Can't call numpy() on Tensor that requires grad. Use tensor.detach().numpy() "
                "instead."
            )
        return self._array.view()

    def __array__(self, dtype: Any = None, copy: _Bool | None = None) -> Array:
        return np.array(self.numpy(), dtype, copy=copy)

    def __array_wrap__(self, array: Array, context: Any = None, scalar: _Bool = False) -> Self:
        dtypes.check_supported(array.dtype)
        return self._wrap(array.astype(np.uint8) if array.dtype == _Bool else array)

    def tolist(self) -> Any:
        return self._array.tolist()

    def _number(self) -> Any:
        if self._array.size != 1:
            raise ValueError("only one element tensors can be converted to Python scalars")
        return self._array.item()

    def __float__(self) -> _Float:
        return _Float(self._number())

    def __int__(self) -> _Int:
        return _Int(self._number())

    def __index__(self) -> _Int:
        if self._array.size != 1 or self.is_floating_point():
            raise TypeError("only integer tensors of a single element can be converted to an index")
        return _Int(self._array.item())

    def __bool__(self) -> _Bool:
        if self._array.size != 1:
            amount = "more than one value" if self._array.size else "no values"
            raise RuntimeError(f"Boolean value of Tensor with {amount} is ambiguous")
        return _Bool(self._array.item())

    def _attributes(self) -> dict[str, Any]:
        """What the user has hung on this tensor."""
        return {name: value for name, value in vars(self).items() if name != "_accumulator"}

    def __reduce__(self) -> tuple[Any, ...]:
        state = self._array, self.requires_grad, self._attributes()
        return object.__new__, (type(self),), state

    def __setstate__(self, state: tuple[Array, _Bool, dict[str, Any]]) -> None:
        self._become(self._wrap(state[0]))
        self.requires_grad = state[1]
        vars(self).update(state[2])

    def _become(self, fresh: TensorCore) -> None:
        """Fill in a tensor that was made by calling its class."""
        self._array, self._counter = fresh._array, fresh._counter
        self._node = self._grad = self._base = None

    def __deepcopy__(self, memo: dict[_Int, Any]) -> Self:
        if not self.is_leaf:
            raise RuntimeError(
                "Only Tensors created explicitly by the user (graph leaves) support the deepcopy "
                "protocol. Use clone(), or detach() it first."
            )
        twin = copy.copy(self)
        array = self._array
        twin._array = array.copy() if is_expanded(array) else copy.deepcopy(array, memo)
        twin._grad = copy.deepcopy(self._grad, memo)
        vars(twin).update(copy.deepcopy(self._attributes(), memo))
        return twin
