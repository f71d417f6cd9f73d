"""A tensor's side of autograd, as torch spells it: `grad`, `requires_grad`, `detach`, `data`."""

import functools
import threading
import weakref
from typing import Any

import numpy as np

from ..compat.caller import warn
from ..core.graph import Parts
from ..core.tensor import Leaf
from .base import Array, Tensor
from .memory import alias, note_write, replace_array
from .places import Scattered
from .sparse_rows import SparseRows
from .traced import Traced
from .watch import observed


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

    @observed("arriving", first=True)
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
            elif held._array.shape != dy.shape:
                raise RuntimeError("this .grad has the shape of older .data: set it to None first")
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


class Gradients:
    _grad: Any

    @property
    @observed("read_grad")
    def grad(self: Tensor) -> Any:
        """The gradient of the loss with respect to this tensor, summed over backward passes."""
        if self._grad is None and type(self._node) not in _LEAVES and not self.retains_grad:
            warn(
                "The .grad attribute of a Tensor that is not a leaf Tensor is being accessed. "
                "backward() fills it only if you first call .retain_grad() on that tensor."
            )
        return self._grad

    @grad.setter
    @observed("assigned_grad")
    def grad(self: Tensor, grad: Tensor | None) -> None:
        if grad is not None:
            if not isinstance(grad, Tensor):
                raise TypeError(f"assigned grad must be a Tensor or None, not {type(grad)}")
            if grad._array.shape != self._array.shape or grad._array.dtype != self._array.dtype:
                raise RuntimeError("assigned grad must have the shape and dtype of its tensor")
        self._grad = grad

    @grad.deleter
    def grad(self) -> None:
        self._grad = None

    def _clear_grad(self, set_to_none: bool) -> None:
        if set_to_none:
            self._grad = None
        elif self._grad is not None:
            self._grad._node = None
            self._grad.zero_()

    @property
    def requires_grad(self: Tensor) -> bool:
        """Whether backward passes compute a gradient for this tensor."""
        return self._current_node() is not None

    @requires_grad.setter
    @observed("flagged")
    def requires_grad(self: Tensor, requires_grad: bool) -> None:
        if not isinstance(requires_grad, bool):
            raise RuntimeError("requires_grad must be a bool")
        if not self.is_leaf:
            if not requires_grad:
                raise RuntimeError(
                    "you can only change requires_grad flags of leaf variables. To use a computed "
                    "tensor without its history, detach() it."
                )
        elif not requires_grad:
            self._node = None
        elif self._array.dtype.kind != "f":
            raise RuntimeError("only Tensors of floating point dtype can require gradients")
        else:
            self._node, self._base = self._accumulator, None
            self._node.shape = self._array.shape

    def requires_grad_(self: Tensor, requires_grad: bool = True) -> Any:
        """Set `requires_grad`, and return this tensor."""
        self.requires_grad = requires_grad
        return self

    @functools.cached_property
    def _accumulator(self) -> AccumulateGrad:
        return AccumulateGrad(self)

    @property
    def is_leaf(self: Tensor) -> bool:
        """Whether no recorded operation made it. Only a leaf's `.grad` is filled."""
        return type(self._current_node()) in _LEAVES

    @observed("copied_out")
    def detach(self: Tensor) -> Tensor:
        """The same memory, outside the graph."""
        return self._wrap(self._array.view())

    @observed("copied_out", first=True)
    def detach_(self: Tensor) -> Tensor:
        """Forget how this tensor was computed."""
        if self._base is not None:
            raise RuntimeError("Can't detach views in-place. Use detach() instead.")
        self._node = None
        return self

    @property
    @observed("copied_out")
    def data(self: Tensor) -> Tensor:
        """Like `detach()`, except that writes through it go unnoticed by backward."""
        return self._wrap(alias(self._array))

    @data.setter
    @observed("wrote")
    def data(self: Tensor, tensor: Tensor) -> None:
        if not isinstance(tensor, Tensor):
            raise TypeError(f"Variable data has to be a tensor, but got {type(tensor).__name__}")
        array = tensor._array
        if self._node is not None and array.dtype.kind != "f":
            raise RuntimeError("data set to a tensor that requires gradients must be floating")
        original = array.base.obj if type(array.base) is memoryview else None
        if array is not self._array and original is not self._array:
            replace_array(self, array)  # and not just `w.data -= ...`, which assigns it back
            self._base = None
            if type(self._node) is AccumulateGrad:
                self._node.shape = array.shape


_LEAVES = (AccumulateGrad, type(None))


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
