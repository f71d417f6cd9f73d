"""The methods that change a tensor in place. `writes.py` keeps the graph true to them."""

import functools
import math
import operator
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from ..base import Array, Family, Tensor, dtypes, lacks, named, renamed
from ..dims import is_expanded, to_shape
from ..memory import address, replace_array, span, storage_of
from ..places import Key, write
from ..promotion import NUMBERS
from ..sparse_rows import SparseRows
from .arithmetic import Arithmetic
from .elementwise import Elementwise
from .shapes import Shapes


def _in_place(method: Callable[..., Any]) -> Callable[..., Tensor]:
    """`x.exp_()` is `x = x.exp()`, in x's own memory."""

    def change(self: Tensor, *args: Any, **keywords: Any) -> Tensor:
        return self._update(method, *args, **keywords)

    return named(change, f"{method.__name__}_", f"`{method.__name__}`, in place.")


def _reshaping(method: Callable[..., Any]) -> Callable[..., Tensor]:
    @functools.wraps(method)
    def change(self: Tensor, *args: Any, **keywords: Any) -> Tensor:
        if self.requires_grad:
            raise lacks("in-place changes of shape where a gradient is needed: drop the _")
        self._array = method(self, *args, **keywords)._array
        return self

    return change


def _adding(ufunc: np.ufunc, name: str, sign: str) -> Callable[..., Tensor]:
    def change(self: Tensor, other: Any, scaled: Any = None, *, alpha: float = 1) -> Tensor:
        if scaled is not None:  # torch's older order: `w.add_(-lr, grad)`
            other, alpha = scaled, other
        return self._combine(ufunc, self._scaled(other, alpha))

    return named(change, name, f"`self {sign} alpha * other`.")


def _adding_pair(pair: Callable[..., Any], name: str, sign: str) -> Callable[..., Tensor]:
    def add(self: Tensor, tensor1: Any, tensor2: Any, last: Any = None, *, value: Any = 1) -> Any:
        if last is not None:  # the older order again, with the value first
            value, tensor1, tensor2 = tensor1, tensor2, last
        return self.add_(pair(tensor1, tensor2), alpha=value)

    return named(add, name, f"`self += value * tensor1 {sign} tensor2`.")


class InPlace(Family):
    __ifloordiv__, __imod__ = _in_place(operator.floordiv), _in_place(operator.mod)
    __iand__, __ior__ = _in_place(operator.and_), _in_place(operator.or_)
    __ixor__ = _in_place(operator.xor)

    def __ipow__(self: Tensor, other: Any) -> Tensor:
        return NotImplemented if isinstance(other, Array) else self.pow_(other)

    neg_, abs_ = _in_place(Elementwise.neg), _in_place(Elementwise.abs)
    exp_, log_ = _in_place(Elementwise.exp), _in_place(Elementwise.log)
    tanh_, sigmoid_ = _in_place(Elementwise.tanh), _in_place(Elementwise.sigmoid)
    sqrt_, relu_ = _in_place(Elementwise.sqrt), _in_place(Elementwise.relu)
    clamp_, pow_ = _in_place(Elementwise.clamp), _in_place(Arithmetic.pow)
    masked_fill_ = _in_place(Arithmetic.masked_fill)
    squeeze_, unsqueeze_ = _reshaping(Shapes.squeeze), _reshaping(Shapes.unsqueeze)
    t_ = _reshaping(Shapes.t)

    add_, sub_ = _adding(np.add, "add_", "+="), _adding(np.subtract, "sub_", "-=")
    addcmul_ = _adding_pair(operator.mul, "addcmul_", "*")
    addcdiv_ = _adding_pair(operator.truediv, "addcdiv_", "/")

    def mul_(self: Tensor, other: Tensor | float) -> Tensor:
        """`self *= other`."""
        return self._combine(np.multiply, other)

    def div_(self: Tensor, other: Tensor | float, *, rounding_mode: str | None = None) -> Tensor:
        """`self /= other`."""
        if rounding_mode is None:
            return self._combine(np.divide, other)
        return self._update(Arithmetic.div, other, rounding_mode=rounding_mode)

    def __setitem__(self: Tensor, index: Any, value: Any) -> None:
        if not isinstance(value, (Tensor, *NUMBERS)):
            raise TypeError(f"can't assign a {type(value).__name__} to a {self.type()}")
        target, key = self._resolve(index)
        dtype, listed = self._array.dtype, type(key) is Key
        is_single = getattr(value, "ndim", 0) == 0
        if listed and isinstance(value, Tensor) and value._array.dtype != dtype:
            by_mask = all(part.dtype == bool for part in key if type(part) is Array)
            if not (is_single and by_mask):
                raise RuntimeError("Index put requires the source and destination dtypes match")
        if not (listed or is_single) and is_expanded(self._array):
            self.detach()[index]._check_writable()
        source = self._as_filling(value) if is_single else self._operand(value, dtype)
        target._write(key, source, renamed(write, "index_put") if listed else write)

    def copy_(self: Tensor, src: Tensor | float, non_blocking: bool = False) -> Tensor:
        """Take the values of `src`, broadcast and cast to fit."""
        self._check_writable()
        return self._write((...,), self._operand(src, self._array.dtype), renamed(write, "copy"))

    def fill_(self: Tensor, value: Tensor | float) -> Tensor:
        """Set every element to `value`."""
        name = "fill_tensor" if isinstance(value, Tensor) else "fill"
        return self._write((...,), self._as_filling(value), renamed(write, name))

    def zero_(self: Tensor) -> Tensor:
        """Set every element to 0."""
        array: Any = self._array
        if type(array) is SparseRows:
            array = SparseRows(array.shape, array.rows[:0], array.values[:0])
            vars(self._array).update(vars(array))
            return self
        return self._write((...,), self._operand(0, array.dtype), renamed(write, "zero"))

    def index_fill_(self: Tensor, dim: int, index: Tensor, value: Tensor | float) -> Tensor:
        """Set the positions that `index` lists along `dim` to `value`."""
        if index._array.ndim > 1 or index.dtype is not dtypes.int64:
            error = RuntimeError if index._array.ndim > 1 else IndexError
            raise error("index_fill_(): the index must be a vector or scalar of dtype int64")
        target = self if self._array.ndim else self.view(1)
        positions = np.unique(np.arange(target.size(dim))[index._array])  # each is filled once
        name = "index_fill_tensor" if isinstance(value, Tensor) else "index_fill"
        key = Key(target._along(dim, positions))
        target._write(key, self._as_filling(value), renamed(write, name))
        return self

    def index_fill(self: Tensor, dim: int, index: Tensor, value: Tensor | float) -> Tensor:
        """`index_fill_` on a copy."""
        return self.clone().index_fill_(dim, index, value)

    def scatter_(
        self: Tensor, dim: int, index: Tensor, src: Any = None, *, value: Any = None
    ) -> Any:
        """The reverse of `gather`. For dim 1, `self[i][index[i][j]] = src[i][j]`."""
        target, name = self if self._array.ndim else self.view(1), "scatter"
        if not isinstance(src, Tensor):
            src, name = self._as_filling(value if src is None else src), "scatter_value"
        elif src.dtype != self.dtype:
            raise RuntimeError("scatter(): Expected self.dtype to be equal to src.dtype")
        elif index.numel() and src.shape != index.shape:
            src = src[tuple(map(slice, index.shape[: src.ndim]))]
            if src.numel() != index.numel():
                raise RuntimeError("scatter(): index may be no larger than src in any dimension")
        if index.numel():
            target._write(target._key_along(dim, index), src, renamed(write, name))
        return self

    def scatter(self: Tensor, dim: int, index: Tensor, src: Any = None, **value: Any) -> Tensor:
        """`scatter_` on a copy."""
        return self._copy("C").scatter_(dim, index, src, **value)

    def resize_(self: Tensor, *sizes: Any, size: Sequence[int] | None = None) -> Tensor:
        """Take any shape. The first elements stay; any beyond them are zeros, in new memory."""
        shape, array = to_shape(sizes, size), self._array
        if self.requires_grad:
            raise RuntimeError("cannot resize variables that require grad")
        if min(shape, default=0) < 0:
            raise RuntimeError(f"Trying to create tensor with negative dimension: {list(shape)}")
        if shape != array.shape:
            count, storage = math.prod(shape), storage_of(array)
            rest = span(storage)[(address(array) - address(storage)) // array.itemsize :]
            if count > len(rest):
                rest, self._base = np.pad(rest, (0, count - len(rest))), None
            replace_array(self, rest[:count].reshape(shape))
        return self
