"""Where gradients end: torch's rules for what goes into a leaf's `.grad`."""

import threading
import weakref
from typing import Any

import numpy as np

from ..core.graph import Parts
from ..core.ops import Array
from ..core.tensor import Leaf
from .places import Scattered
from .sparse_rows import SparseRows
from .traced import Traced
from .versions import note_write


class AccumulateGrad(Leaf):
    reached = False  # tells a .grad that was cleared from one that never came

    def __init__(self, tensor: Any) -> None:
        super().__init__(tensor)
        self._lock = threading.Lock()  # graphs on separate threads may share a leaf

    @property
    def tensor(self) -> Any:
        return self._tensor()

    @tensor.setter
    def tensor(self, tensor: Any) -> None:
        self._tensor = weakref.ref(tensor)  # it holds this node, and a cycle would leak both

    def backward(self, dy: Any) -> Parts:
        tensor = self._tensor()
        if tensor is None or tensor._node is None:  # gone, or frozen since the forward pass
            return []
        with self._lock:
            held, array = tensor._grad, tensor._array
            if held is None:
                if type(dy) is Array and dy.strides == array.strides and dy.dtype == array.dtype:
                    Leaf.backward(self, dy)
                else:
                    tensor._grad = gradient_for(tensor, dy)
            elif type(dy) is Traced:
                tensor._grad = held + dy.tensor
            else:
                if held.is_sparse:
                    held._array = held._array + gradient_for(tensor, dy)._array
                elif type(dy) is Scattered:
                    dy.add_to(held._array)
                else:
                    Leaf.backward(self, dy)
                note_write(held._array)
        self.reached = True
        return []


def gradient_for(tensor: Any, dy: Any) -> Any:
    """`dy` as a tensor in memory of its own, with the dtype and layout of `tensor`."""
    array = tensor._array
    if type(dy) is Traced:
        return dy.tensor._cast(array.dtype).clone()
    if type(dy) is Scattered:
        dy = dy.finished()
        if type(dy) is SparseRows or (dy.strides == array.strides and dy.dtype == array.dtype):
            return tensor._wrap(dy)
    if type(dy) is SparseRows:
        return tensor._wrap(dy.copy())
    own = np.empty_like(array)
    own[...] = dy
    return tensor._wrap(own)
