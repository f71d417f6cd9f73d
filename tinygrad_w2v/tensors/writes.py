"""Changing a tensor in place, so that the graph still tells the truth about it.

The tensor takes the node of whatever computed its new values. A write to a view is a write to part
of its base, and gives the base a new node.
"""

import operator
from collections.abc import Callable
from typing import Any

import numpy as np

from ..core.graph import clock, mode
from .arrays import quiet
from .base import Array, Op, Tensor, dtypes
from .dims import is_expanded
from .gradients import AccumulateGrad
from .memory import note_write, version_of
from .places import write
from .sparse_rows import SparseRows
from .views import locate, view_node
from .watch import watchers


def _operator(ufunc: np.ufunc) -> Callable[[Tensor, Any], Tensor]:
    # With an array, Python goes on to `x = x + array`, as it does in torch.
    return lambda x, other: NotImplemented if isinstance(other, Array) else x._combine(ufunc, other)


class Writes:
    __iadd__, __isub__ = _operator(np.add), _operator(np.subtract)
    __imul__, __itruediv__ = _operator(np.multiply), _operator(np.divide)

    @property
    def _version(self: Tensor) -> int:
        return version_of(self._array).count

    def _mark_written(self: Tensor) -> None:
        note_write(self._array)
        for watcher in watchers:
            watcher.wrote(self)

    def _check_writable(self: Tensor, repeats_allowed: bool = False) -> None:
        flags = self._array.flags
        if not flags.writeable:
            raise RuntimeError(
                "this tensor was made from a read-only numpy array, so it cannot be changed or "
                "trained: copy it, with torch.tensor(array) or .clone()"
            )
        if not (flags.forc or repeats_allowed) and is_expanded(self._array):
            raise RuntimeError(
                "unsupported operation: more than one element of the written-to tensor "
                "refers to a single memory location. Write to a clone() of it."
            )

    def _check_write(self: Tensor, *others: Any) -> bool:
        """Refuse a write that backward could not follow. Returns whether it must be recorded."""
        if not mode.recording:
            return False
        owner = self if self._base is None else self._base
        if type(owner._node) is AccumulateGrad:
            raise RuntimeError(
                f"a {'' if owner is self else 'view of a '}leaf Variable that requires grad is "
                "being used in an in-place operation, which would lose the value that its "
                "gradient belongs to. Update weights inside `with torch.no_grad():`."
            )
        recorded = owner._node is not None or any(map(_needs_gradient, others))
        if recorded and owner is not self and self._viewed_at is None:
            raise RuntimeError(
                "A view was created in no_grad mode and is being modified inplace with grad mode "
                "enabled. Make the view and change it in the same mode."
            )
        return recorded

    def _before_write(self: Tensor, array: Array) -> Tensor:
        """`array`, with this tensor's history. As in torch, that passes by the hooks of views."""
        old = self._wrap(array)
        is_hooked = self._base is not None and hasattr(self._base._node, "has_hooked_view")
        old._node = view_node(self) if is_hooked else self._current_node()
        return old

    def _adopt(self: Tensor, result: Tensor) -> Tensor:
        """The values of `result` were just written here: take over its history too."""
        self._mark_written()
        node, base = result._node, self._base
        if node is None:
            return self
        result._base = None
        for _, derivative, saved in node.edges:
            if 0 in derivative.needs:  # it saved its result, which now lives here, as of now
                saved[derivative.needs.index(0)], node.time = self._array, next(clock)
        if base is None:
            self._rebase(node)
        elif self._array.size:
            key = locate(self._array, base._array)
            base._rebase(base._apply(write, [result, base], key, 0)._node)
            if self.retains_grad:
                self._current_node()  # this takes the retained gradient along
        return self

    def _write(self: Tensor, key: Any, value: Tensor, op: Op) -> Tensor:
        """`self[key] = value`. The `op` is `write`, under the name that suits."""
        self._check_writable(repeats_allowed=not self._check_write(value))
        old = self if self._base is None else self._before_write(self._array)
        return self._adopt(self._apply(op, [value, old], key, value._array.ndim))

    def _update(self: Tensor, function: Callable[..., Any], *others: Any, **named: Any) -> Tensor:
        """`self = function(self, *others)`, in this tensor's own memory."""
        old, array = self, self._array
        if self._check_write(*others, *named.values()):  # a formula may need what is overwritten
            old = self._before_write(array.copy("K"))
        result = function(old, *others, **named)
        if result._array.shape != array.shape:
            raise RuntimeError(
                f"output with shape {list(self.shape)} doesn't match the broadcast shape "
                f"{list(result.shape)}: an in-place operation cannot grow its tensor."
            )
        if not dtypes.can_hold(array.dtype, result._array.dtype):
            raise RuntimeError(
                f"result type {result.dtype.c_name} can't be cast to the desired output type "
                f"{self.dtype.c_name}: write `x = x / y` for `x /= y`, or make x a float tensor."
            )
        result = result._cast(array.dtype)
        if type(array) is SparseRows:
            rows = result._array if result.is_sparse else array.refuse()
            if function.__name__ in ("truediv", "neg"):  # as in torch, `.data` passes these on
                vars(array).update(vars(rows))
            else:
                self._array = rows
        else:
            self._check_writable()
            array[...] = result._array
        return self._adopt(result)

    def _combine(self: Tensor, ufunc: np.ufunc, other: Any) -> Tensor:
        """`_update` for + − × ÷, with no temporary where numpy can write the result directly."""
        array = self._array
        if isinstance(other, Tensor):
            value: Any = other._array
            direct = value.dtype == array.dtype and value.shape == array.shape
        else:
            value, direct = other, type(other) in (int, float)
        direct = direct and type(array) is Array and array.dtype.char in "fd"
        if not direct or self._check_write(other):
            return self._update(_OPERATORS[ufunc], other)
        self._check_writable()
        quiet().run(ufunc, array, value, array)
        self._mark_written()
        return self


def _needs_gradient(value: Any) -> bool:
    return isinstance(value, Tensor) and value.requires_grad


_OPERATORS: dict[np.ufunc, Any] = {np.add: operator.add, np.subtract: operator.sub}
_OPERATORS |= {np.multiply: operator.mul, np.divide: operator.truediv}
