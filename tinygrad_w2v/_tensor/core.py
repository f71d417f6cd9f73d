"""The heart of `Tensor`: an array, its gradient, and its place in the graph."""

from __future__ import annotations

import functools
import threading
import weakref
from typing import Any, Self

import numpy as np
from numpy import asarray  # quicker than `np.asarray`, which Python looks up afresh each time

from ..compat.lacking import lacks, not_tensors
from ..engine.arrays import Array, quiet, quiet_here
from ..engine.backward import backward
from ..engine.grad_mode import mode
from ..engine.gradients import accumulate, shared
from ..engine.graph import Grads, Node, Op
from ..engine.sparse import SparseRows
from ..engine.versions import Version, clock
from ..engine.watch import watchers
from ..ops.views import view_node


class TensorCore:
    """What autograd needs of a tensor. `Tensor` adds the other methods, a family at a time."""

    __slots__ = (
        *("_array", "_node", "_grad", "_counter", "_base", "_base_version"),
        *("__dict__", "__weakref__"),
    )
    _array: Array
    _node: Node | None  # where its gradient is sent; None if it needs none
    _grad: Any
    _counter: Version
    _base: Self | None  # for a view, the tensor whose memory it shows
    _base_version: int | None  # when the view's node was made; None for a view under no_grad

    @classmethod
    def _wrap(cls, array: Any, counter: Version | None = None) -> Self:
        """A tensor around `array` itself, outside the graph."""
        tensor = object.__new__(cls)
        tensor._array = array
        tensor._counter = counter or Version()
        tensor._node = tensor._grad = tensor._base = None
        return tensor

    def _apply(self, op: Op, *others: TensorCore) -> Self:
        """Run an operation on tensors. If any needs a gradient, the operation joins the graph."""
        inputs: tuple[TensorCore, ...] = (self,) + others
        arrays, sources = [], []
        for tensor in inputs:
            arrays.append(tensor._array)
            sources.append(tensor._node if tensor._base is None else tensor._current_node())
        if not mode.recording:
            sources = [None] * len(inputs)
        op.sources = sources

        try:
            array = output = quiet().run(op.forward, *arrays)
        except (ValueError, TypeError) as error:  # numpy's refusals; torch's are RuntimeErrors
            raise RuntimeError(op.explain(error, *arrays)) from None
        if type(output) is not SparseRows:
            array = asarray(output, None, op.layout)
        result = self._wrap(array)

        if any(sources) and array.dtype.kind == "f":
            result._node = op
            op.stand_for(array)
            if op.saved:  # note whose arrays those are, to notice a later write to them
                op.versions = versions = []
                op.time = clock.time
                for saved in op.saved:
                    if saved is output:
                        versions.append(result._counter)
                    elif saved is not None:
                        for tensor in inputs:
                            if saved is tensor._array:
                                versions.append(tensor._counter)
        if watchers:
            for watcher in watchers:
                watcher.computed(op, inputs, result)
        return result

    def backward(
        self,
        gradient: TensorCore | None = None,
        retain_graph: bool | None = None,
        create_graph: bool = False,
        inputs: Any = None,
    ) -> None:
        """Add to the `.grad` of every leaf behind this tensor: d(this) / d(that leaf)."""
        if create_graph or inputs is not None:
            raise lacks("create_graph" if create_graph else "inputs=: use autograd.grad")
        node, seed = self._seed(gradient)
        quiet_here().run(backward, {node: seed}, bool(retain_graph))

    def _seed(self, gradient: TensorCore | None) -> tuple[Node, Array]:
        """Where a backward pass from here starts, and with what: d(loss) / d(loss) is 1."""
        node, array = self._current_node(), self._array
        if node is None:
            raise RuntimeError(
                "element 0 of tensors does not require grad and does not have a grad_fn: nothing "
                "that it was computed from has requires_grad=True, or the graph was cut by "
                "no_grad(), detach(), item() or a new tensor()."
            )
        if gradient is not None:
            if not isinstance(gradient, TensorCore):
                raise not_tensors("backward", gradient)
            if gradient._array.shape != array.shape:
                raise RuntimeError(
                    f"Mismatch in shape: the gradient given has shape {gradient._array.shape}, "
                    f"and the tensor has shape {array.shape}."
                )
            return node, shared(gradient._array.astype(array.dtype, copy=False))
        if array.size != 1:
            raise RuntimeError(
                "grad can be implicitly created only for scalar outputs, and this tensor has "
                f"shape {array.shape}. Reduce it to one number with .sum() or .mean(), or pass "
                "backward() a gradient of that shape."
            )
        return node, np.ones_like(array) if array.ndim else array.dtype.type(1)

    @property
    def grad(self) -> Any:
        """The gradient of the loss with respect to this tensor, summed over backward passes."""
        return self._grad

    @grad.setter
    def grad(self, grad: TensorCore | None) -> None:
        if grad is not None:
            if not isinstance(grad, TensorCore):
                raise TypeError(f"assigned grad must be a Tensor or None, not {type(grad)}")
            if grad._array.shape != self._array.shape or grad._array.dtype != self._array.dtype:
                raise RuntimeError("assigned grad must have the shape and dtype of its tensor")
        self._grad = grad

    @grad.deleter
    def grad(self) -> None:
        self._grad = None

    def _add_to_grad(self, grad: Any) -> None:
        if self._grad is not None:
            self._grad._array = accumulate(self._grad._array, grad)
            self._grad._counter.note_write()
            return
        if type(grad) is not SparseRows and not (
            grad.flags.writeable and grad.strides == self._array.strides
        ):  # .grad gets memory of its own, laid out like its tensor
            grad, values = np.empty_like(self._array), grad
            grad[...] = values
        self._grad = self._wrap(grad)

    def _clear_grad(self, set_to_none: bool) -> None:
        if set_to_none:
            self._grad = None
        elif self._grad is not None:
            self._grad.zero_()

    @property
    def requires_grad(self) -> bool:
        """Whether backward passes compute a gradient for this tensor."""
        return self._current_node() is not None

    @requires_grad.setter
    def requires_grad(self, requires_grad: bool) -> None:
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

    def requires_grad_(self, requires_grad: bool = True) -> Self:
        self.requires_grad = requires_grad
        return self

    @functools.cached_property
    def _accumulator(self) -> AccumulateGrad:
        return AccumulateGrad(self)

    @property
    def grad_fn(self) -> Node | None:
        """The operation that computed this tensor, if it was recorded."""
        node = self._current_node()
        return None if isinstance(node, AccumulateGrad) else node

    @property
    def is_leaf(self) -> bool:
        return self.grad_fn is None

    def detach(self) -> Self:
        """The same memory, outside the graph."""
        return self._wrap(self._array, self._counter)

    @property
    def data(self) -> Self:
        """Like `detach()`, except that writes through it go unnoticed by backward."""
        return self._wrap(self._array)

    @data.setter
    def data(self, tensor: TensorCore) -> None:
        if not isinstance(tensor, TensorCore):
            raise TypeError(f"Variable data has to be a tensor, but got {type(tensor).__name__}")
        if self._node is not None and tensor._array.dtype.kind != "f":
            raise RuntimeError("data set to a tensor that requires gradients must be floating")
        if tensor._array is not self._array:
            self._array, self._base = tensor._array, None
            self._accumulator.shape, self._accumulator.dtype = self._array.shape, self._array.dtype

    def item(self) -> Any:
        """The one element, as a Python number."""
        if self._array.size != 1:
            raise RuntimeError(
                f"a Tensor with {self._array.size} elements cannot be converted to Scalar"
            )
        return self._array.item()

    def _current_node(self) -> Node | None:
        """After a write to its memory, a view's history is "these elements of the base, now"."""
        base = self._base
        if base is not None and self._base_version not in (self._counter.count, None):
            self._base_version = self._counter.count
            if base._node is not None:
                self._node = view_node(self._array, base._array, base._node)
        return self._node

    def _mark_written(self) -> None:
        self._counter.note_write()
        if watchers:
            for watcher in watchers:
                watcher.wrote(self)


class AccumulateGrad(Node):
    """A leaf is where a gradient ends, so leaf.grad += dLeaf."""

    label = "AccumulateGrad"
    reached = False  # tells a .grad that was cleared from one that never came

    def __init__(self, leaf: TensorCore) -> None:
        self._leaf = weakref.ref(leaf)  # the leaf holds this node, and a cycle would leak both
        self._lock = threading.Lock()  # graphs on separate threads may share a leaf
        self.stand_for(leaf._array)

    @property
    def variable(self) -> Any:
        return self._leaf()

    def backward(self, grad: Array) -> Grads:
        leaf = self._leaf()
        if leaf is not None and leaf._node is self:
            with self._lock:
                leaf._add_to_grad(grad)
            self.reached = True
        return ()
