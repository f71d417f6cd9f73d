"""Views: tensors that show another's memory, so that a write to either changes both.

A view is some of its base's elements, however it was made. So after a write, its history is
simply "these elements of the base, as it is now". That is worked out only when someone asks.
"""

from typing import Any

import numpy as np

from ..core import ops
from ..core.graph import Node, clock, mode
from .base import Array, Tensor, renamed
from .memory import address, anywhere, memory_of, storage_of, written_since
from .places import take


class Views:
    _base: Any  # for a view, the tensor whose memory it shows
    _viewed_at: Any  # when its node was made; None for a view made under no_grad

    def _current_node(self: Tensor) -> Any:
        time = self._viewed_at
        if time is not None and anywhere.time > time and self._base is not None:
            self._viewed_at = next(clock)
            array, base = self._array, self._base
            is_stale = base._node is not None and written_since(array, time)
            if is_stale and storage_of(array) is storage_of(base._array):  # not after `.data = `
                self._rebase(view_node(self))
        return self._node

    def _note_if_view_of(self: Tensor, x: Tensor) -> bool:
        """Any operation whose result shows an input's memory has made a view."""
        array, other = self._array, x._array
        if array is other or array.base is other or memory_of(array) is memory_of(other):
            self._base = x if x._base is None else x._base
            if mode.recording and (x._base is None or x._viewed_at is not None):
                self._viewed_at = next(clock)
        return self._base is not None


def locate(view: Array, base: Array) -> tuple[Any, ...]:
    """The index at which `base` holds the elements of `view`, worked out from their addresses."""
    if base.ndim == 0:
        return (None,) * view.ndim
    if view.size and not np.may_share_memory(view, base):
        raise RuntimeError("this view's base was given new .data: make the view again")
    offsets = np.full(view.shape, address(view) - address(base))
    for axis, stride in enumerate(view.strides):
        offsets += np.indices(view.shape, sparse=True)[axis] * stride
    key = [np.zeros_like(offsets)] * base.ndim
    for axis in sorted(range(base.ndim), key=lambda axis: -base.strides[axis]):
        if base.shape[axis] > 1 and base.strides[axis]:
            steps, offsets = np.divmod(offsets, base.strides[axis])
            key[axis] = np.asarray(steps)
    return tuple(key)


def view_node(tensor: Any) -> Node:
    view, base, source = tensor._array, tensor._base._array, tensor._base._node
    # A view of a single number only repeats it, so the gradient passes as it does through add.
    op, saved = (take, [base.shape, locate(view, base)]) if base.ndim else (ops.add, [])
    return Node(renamed(op, "as_strided"), [(source, op.derivatives[0], saved)], view.shape)
