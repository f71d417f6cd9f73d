"""Changing a tensor in place, so that the graph still tells the truth about it."""

from __future__ import annotations

import operator
from collections.abc import Callable
from typing import Any, Self, cast

import numpy as np

from ..compat import dtypes
from ..compat.lacking import lacks, torch_keywords
from ..engine.arrays import Array, quiet
from ..engine.grad_mode import mode
from ..engine.sparse import Key, SparseRows
from ..engine.versions import clock
from ..ops.indexing import SetItem
from ..ops.views import locate
from .core import AccumulateGrad, TensorCore
from .dims import is_expanded
from .elementwise import NUMBERS, Operand
from .hooks import Hooks, pass_retains
from .indexing import Indexing


class InPlace(Indexing, Hooks):
    def _check_write(self, *others: Any) -> bool:
        """Refuse a write that backward could not follow. Returns whether it must be recorded."""
        if not mode.recording:
            return False
        owner = self if self._base is None else self._base
        if isinstance(owner._node, AccumulateGrad):
            raise RuntimeError(
                f"a {'' if owner is self else 'view of a '}leaf Variable that requires grad is "
                "being used in an in-place operation, which would lose the value that its "
                "gradient belongs to. Update weights inside `with torch.no_grad():`."
            )
        recorded = owner._node is not None or any(
            isinstance(other, TensorCore) and other.requires_grad for other in others
        )
        if recorded and owner is not self and self._base_version is None:
            raise RuntimeError(
                "A view was created in no_grad mode and is being modified inplace with grad mode "
                "enabled. Make the view and change it in the same mode."
            )
        return recorded

    def _check_no_repeats(self) -> None:
        array = self._array
        if not array.flags.forc and is_expanded(array):  # an empty array counts as contiguous
            raise RuntimeError(
                "unsupported operation: more than one element of the written-to tensor "
                "refers to a single memory location. Write to a clone() of it."
            )

    def _adopt(self, result: TensorCore) -> Self:
        """The values of `result` were just written here: take over its history too."""
        self._mark_written()
        node, base = result._node, self._base
        if node is None:
            return self
        if result._counter in node.versions:  # it saved its result, which is now this tensor
            node.versions, node.time = [self._counter], clock.time
        if base is None:
            self._move_to(node)
        elif self._array.size:  # a write to a view is a write to part of its base
            op = SetItem(locate(self._array, base._array), "CopySlices")
            base._move_to(base._apply(op, result)._node)
            if self.retains_grad:
                pass_retains(self._node, self._current_node())
        return self

    def _update(self, function: Callable[..., Any], *others: Any) -> Self:
        """`self = function(self, *others)`, in this tensor's own memory."""
        old = self
        if self._check_write(*others):  # the derivative may need the values about to be lost
            old = self._wrap(self._array.copy("K"))
            old._node = self._current_node()
        result = function(old, *others)
        if result._array.shape != self._array.shape:
            raise RuntimeError(
                f"output with shape {list(self.shape)} doesn't match the broadcast shape "
                f"{list(result.shape)}: an in-place operation cannot grow its tensor."
            )
        if not dtypes.can_hold(self._array.dtype, result._array.dtype):
            raise RuntimeError(
                f"result type {result.dtype.c_name} can't be cast to the desired output type "
                f"{self.dtype.c_name}: write `x = x / y` for `x /= y`, or make x a float tensor."
            )
        result = result._cast(self._array.dtype)
        if type(self._array) is SparseRows:
            rows = result._array if result.is_sparse else self._array.refuse()
            if function in (operator.truediv, Indexing.neg):  # as in torch, `.data` passes these on
                vars(self._array).update(vars(rows))
            else:
                self._array = rows
        else:
            self._check_no_repeats()
            self._array[...] = result._array
        return self._adopt(result)

    def _combine(self, ufunc: np.ufunc, function: Callable[..., Any], other: Any) -> Self:
        """`_update` for + − × ÷, with no temporary where numpy can write the result directly."""
        array = self._array
        if isinstance(other, TensorCore):
            value: Any = other._array
            direct = value.dtype == array.dtype and value.shape == array.shape
        else:
            value, direct = other, type(other) in (int, float)
        direct = direct and type(array) is Array and array.dtype.kind == "f"
        if not direct or self._check_write(other):
            return self._update(function, other)
        self._check_no_repeats()
        if type(value) is not SparseRows:
            quiet().run(ufunc, array, value, array)
        elif ufunc in (np.add, np.subtract):
            (value if ufunc is np.add else value * -1).add_to(array)
        else:
            value.refuse()
        self._mark_written()
        return self

    def __iadd__(self, other: Operand) -> Self:
        if isinstance(other, Array):
            return NotImplemented
        return self._combine(np.add, operator.add, other)

    def __isub__(self, other: Operand) -> Self:
        if isinstance(other, Array):
            return NotImplemented
        return self._combine(np.subtract, operator.sub, other)

    def __imul__(self, other: Operand) -> Self:
        return NotImplemented if isinstance(other, Array) else self.mul_(other)

    def __itruediv__(self, other: Operand) -> Self:
        return NotImplemented if isinstance(other, Array) else self.div_(other)

    def add_(self, other: Operand, scaled: Any = None, *, alpha: float = 1) -> Self:
        if scaled is not None:  # torch's older order: `w.add_(-lr, grad)`
            return self.add_(scaled, alpha=cast(float, other))
        return self._combine(np.add, operator.add, self._scaled(other, alpha))

    def sub_(self, other: Operand, scaled: Any = None, *, alpha: float = 1) -> Self:
        if scaled is not None:
            return self.sub_(scaled, alpha=cast(float, other))
        return self._combine(np.subtract, operator.sub, self._scaled(other, alpha))

    def mul_(self, other: Operand) -> Self:
        return self._combine(np.multiply, operator.mul, other)

    def div_(self, other: Operand, *, rounding_mode: str | None = None) -> Self:
        if rounding_mode is None:
            return self._combine(np.divide, operator.truediv, other)
        return self._update(lambda x, y: x.div(y, rounding_mode=rounding_mode), other)

    def pow_(self, exponent: Operand) -> Self:
        return self._update(operator.pow, exponent)

    def __ipow__(self, other: Operand) -> Self:
        return NotImplemented if isinstance(other, Array) else self.pow_(other)

    def __ifloordiv__(self, other: Operand) -> Self:
        return self._update(operator.floordiv, other)

    def __imod__(self, other: Operand) -> Self:
        return self._update(operator.mod, other)

    def __iand__(self, other: Operand) -> Self:
        return self._update(operator.and_, other)

    def __ior__(self, other: Operand) -> Self:
        return self._update(operator.or_, other)

    def __ixor__(self, other: Operand) -> Self:
        return self._update(operator.xor, other)

    def addcmul_(self, tensor1: Any, tensor2: Any, last: Any = None, *, value: float = 1) -> Self:
        if last is not None:  # the older order again, with the value first
            value, tensor1, tensor2 = tensor1, tensor2, last
        return self.add_(tensor1 * tensor2, alpha=value)

    def addcdiv_(self, tensor1: Any, tensor2: Any, last: Any = None, *, value: float = 1) -> Self:
        if last is not None:
            value, tensor1, tensor2 = tensor1, tensor2, last
        return self.add_(tensor1 / tensor2, alpha=value)

    def neg_(self) -> Self:
        return self._update(Indexing.neg)

    def abs_(self) -> Self:
        return self._update(Indexing.abs)

    def exp_(self) -> Self:
        return self._update(Indexing.exp)

    def log_(self) -> Self:
        return self._update(Indexing.log)

    def sqrt_(self) -> Self:
        return self._update(Indexing.sqrt)

    def tanh_(self) -> Self:
        return self._update(Indexing.tanh)

    def sigmoid_(self) -> Self:
        return self._update(Indexing.sigmoid)

    def relu_(self) -> Self:
        return self._update(Indexing.relu)

    def clamp_(self, min: Operand | None = None, max: Operand | None = None) -> Self:
        return self._update(Indexing.clamp, min, max)

    @torch_keywords
    def masked_fill_(self, mask: Indexing, value: Operand) -> Self:
        return self._update(Indexing.masked_fill, mask, value)

    def _write(self, key: Key, value: TensorCore, label: str, *indices: TensorCore) -> Self:
        if self._check_write(value):
            self._check_no_repeats()
        return self._adopt(self._apply(SetItem(key, label), value, *indices))

    def __setitem__(self, index: Any, value: Operand) -> None:
        if not isinstance(value, (TensorCore, *NUMBERS)):
            raise TypeError(f"can't assign a {type(value).__name__} to a {self.type()}")
        target, key, indices = self._resolve(index)
        dtype, is_single = self._array.dtype, getattr(value, "ndim", 0) == 0
        mismatch = indices and isinstance(value, TensorCore) and value._array.dtype != dtype
        if mismatch and not (is_single and all(index._array.dtype == bool for index in indices)):
            raise RuntimeError("Index put requires the source and destination dtypes match")
        if not (indices or is_single) and is_expanded(self._array):
            self.detach()[index]._check_no_repeats()
        source = self._as_filling(value) if is_single else self._operand(value, dtype)
        target._write(key, source, "IndexPutBackward0" if indices else "CopySlices", *indices)

    def copy_(self, src: Operand, non_blocking: bool = False) -> Self:
        self._check_no_repeats()
        return self._write((...,), self._operand(src, self._array.dtype), "CopyBackwards")

    def fill_(self, value: Operand) -> Self:
        return self._write((...,), self._as_filling(value), "FillBackward2")

    def zero_(self) -> Self:
        if type(self._array) is SparseRows:
            self._array = SparseRows(
                self._array.shape, self._array.rows[:0], self._array.values[:0]
            )
            return self
        return self._write((...,), self._wrap(np.zeros((), self._array.dtype)), "ZeroBackward0")

    @torch_keywords
    def index_fill_(self, dim: int, index: Indexing, value: Operand) -> Self:
        if index._array.ndim > 1 or index.dtype is not dtypes.int64:
            error = RuntimeError if index._array.ndim > 1 else IndexError
            raise error("index_fill_(): the index must be a vector or scalar of dtype int64")
        target = self if self._array.ndim else self.view(1)
        positions = np.unique(np.arange(target.size(dim))[index._array])  # each is filled once
        target._write(
            target._along(dim, positions), self._as_filling(value), "IndexFillBackward0", index
        )
        return self

    @torch_keywords
    def index_fill(self, dim: int, index: Indexing, value: Operand) -> Self:
        return self.clone().index_fill_(dim, index, value)

    @torch_keywords
    def scatter_(self, dim: int, index: Indexing, src: Any = None, *, value: Any = None) -> Self:
        """The reverse of `gather`. For dim 1, `self[i][index[i][j]] = src[i][j]`."""
        target = self if self._array.ndim else self.view(1)
        if not isinstance(src, Indexing):
            src = self._as_filling(value if src is None else src)
        elif src.dtype != self.dtype:
            raise RuntimeError("scatter(): Expected self.dtype to be equal to src.dtype")
        elif index.numel():
            src = src[tuple(map(slice, index.shape[: src.ndim]))]
            if src.numel() != index.numel():
                raise RuntimeError("scatter(): index may be no larger than src in any dimension")
        if index.numel():
            target._write(target._key_along(dim, index), src, "ScatterBackward0", index)
        return self

    @torch_keywords
    def scatter(self, dim: int, index: Indexing, src: Any = None, *, value: Any = None) -> Self:
        return self.clone().scatter_(dim, index, src, value=value)

    def _reshape_in_place(self, view: Self) -> Self:
        if self.requires_grad:
            raise lacks("in-place changes of shape where a gradient is needed: drop the _")
        base, self.data = self._base, view
        self._base = base  # it is the same memory, so a view stays one
        return self

    @torch_keywords
    def squeeze_(self, dim: int | None = None) -> Self:
        return self._reshape_in_place(self.squeeze(dim))

    @torch_keywords
    def unsqueeze_(self, dim: int) -> Self:
        return self._reshape_in_place(self.unsqueeze(dim))

    def t_(self) -> Self:
        return self._reshape_in_place(self.t())

    def detach_(self) -> Self:
        if self._base is not None:
            raise RuntimeError("Can't detach views in-place. Use detach() instead.")
        self._node = None
        return self
