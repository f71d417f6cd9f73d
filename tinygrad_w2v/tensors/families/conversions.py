"""A tensor's shape and dtype, and turning it into other things: dtypes, arrays, numbers."""

from collections.abc import Callable
from typing import Any

import numpy as np

from ...compat import devices
from ...core.graph import mode
from ..base import Array, Tensor, dtypes, named, renamed, torch_keywords
from ..data import shape_or_data, to_array
from ..dims import Size, copy_layout, to_axis, to_shape
from ..memory import address
from ..promotion import cast
from ..watch import observed

# Methods below take the names of these built-ins.
_Bool = bool
_Int = int
_Float = float


def _to(dtype: dtypes.dtype) -> Callable[[Tensor], Tensor]:
    return named(lambda self: self._cast(dtype.numpy), "to", f"This tensor as {dtype}.")


class Conversions:
    __array_priority__ = 1000  # so that `np.float64(2) * tensor` is left to the tensor
    device = devices.CPU
    is_cuda, is_cpu = False, True

    @property
    def shape(self: Tensor) -> Size:
        """The length of each dimension."""
        return Size(self._array.shape)

    def size(self: Tensor, dim: _Int | None = None, *, axis: _Int | None = None) -> Any:
        """The shape, or the length of one dimension."""
        shape, dim = self._array.shape, dim if axis is None else axis
        if dim is not None and not shape:
            raise IndexError(f"Dimension specified as {dim} but tensor has no dimensions")
        return Size(shape) if dim is None else shape[to_axis(dim, len(shape))]

    def stride(self: Tensor, dim: _Int | None = None) -> Any:
        """How many elements of memory lie between neighbours, in each dimension or in one."""
        strides = tuple(stride // self._array.itemsize for stride in self._array.strides)
        return strides if dim is None else strides[dim]

    def dim(self: Tensor) -> _Int:
        """The number of dimensions."""
        return self._array.ndim

    def numel(self: Tensor) -> _Int:
        """The number of elements."""
        return self._array.size

    ndim: Any = property(dim)
    ndimension, nelement = dim, numel

    def __len__(self: Tensor) -> _Int:
        if not self._array.ndim:
            raise TypeError("len() of a 0-d tensor")
        return self._array.shape[0]

    @property
    def dtype(self: Tensor) -> dtypes.dtype:
        """The type of the elements."""
        return dtypes.BY_NUMPY[self._array.dtype]

    def is_floating_point(self: Tensor) -> _Bool:
        """Whether the elements are floats. Only those can have gradients."""
        return self._array.dtype.kind == "f"

    def element_size(self: Tensor) -> _Int:
        """The bytes in one element."""
        return self._array.dtype.itemsize

    @torch_keywords
    def to(
        self: Tensor,
        *targets: Any,
        device: Any = None,
        dtype: dtypes.dtype | None = None,
        non_blocking: _Bool = False,
        copy: _Bool = False,
    ) -> Tensor:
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

    def cpu(self: Tensor) -> Tensor:
        """This tensor: all of them are on the CPU."""
        return self

    def cuda(self: Tensor, device: Any = None, non_blocking: _Bool = False) -> Tensor:
        """Raises an error: there is no GPU back end."""
        return self.to("cuda")

    def type(self: Tensor, dtype: Any = None, non_blocking: _Bool = False) -> Any:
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

    def type_as(self: Tensor, other: Tensor) -> Tensor:
        """This tensor with the dtype of `other`."""
        return self._cast(other._array.dtype)

    half, float, double = _to(dtypes.float16), _to(dtypes.float32), _to(dtypes.float64)
    long, int, short = _to(dtypes.int64), _to(dtypes.int32), _to(dtypes.int16)
    byte, bool = _to(dtypes.uint8), _to(dtypes.bool)

    def _copy(self: Tensor, layout: Any) -> Tensor:
        dtype = self._array.dtype
        return self._apply(renamed(cast, "clone"), [self], dtype, dtype, layout)

    @torch_keywords
    def clone(self: Tensor) -> Tensor:
        """A copy in new memory. Unlike `detach()`, it stays in the graph."""
        return self._copy(copy_layout(self._array))

    def is_contiguous(self: Tensor) -> _Bool:
        """Whether the elements lie in memory row after row, with no gaps."""
        return self._array.flags.c_contiguous

    @torch_keywords
    def contiguous(self: Tensor) -> Tensor:
        """This tensor if it `is_contiguous()`, or else a copy that is."""
        return self if self._array.flags.c_contiguous else self._copy("C")

    def data_ptr(self: Tensor) -> _Int:
        """The address of the first element."""
        return address(self._array)

    @observed("copied_out")
    def numpy(self: Tensor, *, force: _Bool = False) -> Array:
        """The same memory, as a numpy array."""
        if mode.recording and not force and self.requires_grad:
            raise RuntimeError(
                "Can't call numpy() on Tensor that requires grad. Use tensor.detach().numpy() "
                "instead."
            )
        return np.asarray(self._array).view()

    def __array__(self: Tensor, dtype: Any = None, copy: _Bool | None = None) -> Array:
        return np.array(self.numpy(), dtype, copy=copy)

    def __array_wrap__(self: Tensor, array: Array, *context: Any) -> Tensor:
        dtypes.check_supported(array.dtype)
        return self._wrap(array.astype(np.uint8) if array.dtype == _Bool else array)

    @observed("copied_out")
    def tolist(self: Tensor) -> Any:
        """The elements as nested lists of Python numbers."""
        return self._array.tolist()

    def _number(self: Tensor) -> Any:
        if self._array.size != 1:
            raise ValueError("only one element tensors can be converted to Python scalars")
        return self._array.item()

    @observed("copied_out")
    def __float__(self: Tensor) -> _Float:
        return _Float(self._number())

    def __int__(self: Tensor) -> _Int:
        return _Int(self._number())

    def __index__(self: Tensor) -> _Int:
        if self._array.size != 1 or self.is_floating_point():
            raise TypeError("only integer tensors of a single element can be converted to an index")
        return _Int(self._array.item())

    def __bool__(self: Tensor) -> _Bool:
        if self._array.size != 1:
            amount = "more than one value" if self._array.size else "no values"
            raise RuntimeError(f"Boolean value of Tensor with {amount} is ambiguous")
        return _Bool(self._array.item())

    def new(self: Tensor, *args: Any) -> Tensor:
        """A tensor of this dtype, from a shape or from data."""
        if len(args) == 1 and isinstance(args[0], Tensor):
            if args[0].dtype is not self.dtype:
                raise TypeError(f"{self.type()} expected {self.dtype}, but got {args[0].dtype}")
            return args[0][...]
        return self._wrap(shape_or_data(args, self._array.dtype))

    @torch_keywords
    def _with_options(self: Tensor, device: Any = None, requires_grad: Any = False) -> Tensor:
        devices.check_device(device)
        return self.requires_grad_(requires_grad)

    def new_tensor(self: Tensor, data: Any, *, dtype: Any = None, **options: Any) -> Tensor:
        """A copy of `data`, with this tensor's dtype unless another is given."""
        array = to_array(data, dtypes.to_numpy(dtype, self._array.dtype))
        return self._wrap(array)._with_options(**options)

    def new_full(self: Tensor, size: Any, fill_value: _Float, **options: Any) -> Tensor:
        """A tensor of this dtype, filled with one value."""
        dtype = dtypes.to_numpy(options.get("dtype"), self._array.dtype)
        dtypes.check_fits(np.asarray(fill_value).item(), dtype)
        return self.new_tensor(np.full(to_shape([size]), fill_value), **options)

    def new_zeros(self: Tensor, *sizes: Any, size: Any = None, **options: Any) -> Tensor:
        """Zeros of this dtype."""
        return self.new_full(to_shape(sizes, size), 0, **options)

    def new_ones(self: Tensor, *sizes: Any, size: Any = None, **options: Any) -> Tensor:
        """Ones of this dtype."""
        return self.new_full(to_shape(sizes, size), 1, **options)

    new_empty = new_zeros
