"""A tensor's side of autograd, as torch spells it: `backward`, `grad`, `requires_grad`, `data`."""

from __future__ import annotations

import functools
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

import numpy as np

from .. import core
from ..compat.caller import warn
from ..compat.lacking import not_tensors
from ..core.graph import Node
from .grad_fn import GradFn, grad_fn
from .grad_mode import set_grad_enabled
from .leaves import AccumulateGrad
from .memory import alias
from .passes import run_backward
from .traced import Traced
from .versions import replace_array

if TYPE_CHECKING:
    from .tensor import Tensor


class Gradients:
    _grad: Any = None

    def backward(
        self: Tensor,
        gradient: Tensor | None = None,
        retain_graph: bool | None = None,
        create_graph: bool = False,
        inputs: Tensor | Iterable[Tensor] | None = None,
    ) -> None:
        """Add d(this) / d(leaf) to the `.grad` of every leaf behind this tensor, or of `inputs`.

        With `create_graph`, those gradients can be differentiated in turn.
        """
        seeds = {self._graph_node(): self._seed(gradient, create_graph)}
        fill_grads(seeds, retain_graph, create_graph, inputs)

    def _graph_node(self: Tensor) -> Node:
        node = self._node if self._base is None else self._current_node()
        if node is None:
            raise RuntimeError(
                "element 0 of tensors does not require grad and does not have a grad_fn: nothing "
                "that it was computed from has requires_grad=True, or the graph was cut by "
                "no_grad(), detach(), item() or a new tensor()."
            )
        return node

    def _seed(self: Tensor, gradient: Tensor | None, create_graph: bool) -> Any:
        """The gradient with which a backward pass starts here: d(loss) / d(loss) is 1."""
        array = self._array
        if gradient is None:
            if array.size != 1:
                raise RuntimeError(
                    "grad can be implicitly created only for scalar outputs, and this tensor has "
                    f"shape {array.shape}. Reduce it to one number with .sum() or .mean(), or "
                    "pass backward() a gradient of that shape."
                )
            one = np.ones_like(array) if array.ndim else array.dtype.type(1)
            return Traced(self._wrap(one)) if create_graph else one
        if not isinstance(gradient, core.Tensor):
            raise not_tensors("backward", gradient)
        if gradient._array.shape != array.shape:
            raise RuntimeError(
                f"Mismatch in shape: the gradient given has shape {gradient._array.shape}, "
                f"and the tensor has shape {array.shape}."
            )
        with set_grad_enabled(create_graph):
            seed = gradient._cast(array.dtype).clone()  # it may be a .grad that this pass adds to
        return Traced(seed) if create_graph else seed._array

    @property
    def grad(self: Tensor) -> Any:
        """The gradient of the loss with respect to this tensor, summed over backward passes."""
        if self._grad is None and type(self._node) not in _LEAVES and not self.retains_grad:
            warn(
                "The .grad attribute of a Tensor that is not a leaf Tensor is being accessed. "
                "backward() fills it only if you first call .retain_grad() on that tensor."
            )
        return self._grad

    @grad.setter
    def grad(self: Tensor, grad: Tensor | None) -> None:
        if grad is not None:
            if not isinstance(grad, core.Tensor):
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
            self._grad.detach_().zero_()

    @property
    def requires_grad(self: Tensor) -> bool:
        """Whether backward passes compute a gradient for this tensor."""
        return self._current_node() is not None

    @requires_grad.setter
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

    @property
    def grad_fn(self: Tensor) -> GradFn | None:
        """The node of the operation that computed this tensor, if it was recorded."""
        return None if self.is_leaf else grad_fn(self._node)

    def detach(self: Tensor) -> Tensor:
        """The same memory, outside the graph."""
        return self._wrap(self._array.view())

    def detach_(self: Tensor) -> Tensor:
        """Forget how this tensor was computed."""
        if self._base is not None:
            raise RuntimeError("Can't detach views in-place. Use detach() instead.")
        self._node = None
        return self

    @property
    def data(self: Tensor) -> Tensor:
        """Like `detach()`, except that writes through it go unnoticed by backward."""
        return self._wrap(alias(self._array))

    @data.setter
    def data(self: Tensor, tensor: Tensor) -> None:
        if not isinstance(tensor, core.Tensor):
            raise TypeError(f"Variable data has to be a tensor, but got {type(tensor).__name__}")
        array = tensor._array
        if self._node is not None and array.dtype.kind != "f":
            raise RuntimeError("data set to a tensor that requires gradients must be floating")
        if array is not self._array and getattr(array.base, "obj", None) is not self._array:
            replace_array(self, array)  # and not just `w.data -= ...`, which assigns it back
            self._base = None
            if type(self._node) is AccumulateGrad:
                self._node.shape = array.shape


_LEAVES = (AccumulateGrad, type(None))


def several(tensors: Any) -> tuple[Any, ...]:
    return (tensors,) if isinstance(tensors, core.Tensor) else tuple(tensors)


def nodes_of(inputs: tuple[Any, ...]) -> list[Any]:
    nodes = [x._current_node() for x in inputs]
    if None in nodes:
        raise RuntimeError("One of the differentiated Tensors does not require grad")
    if not nodes:
        raise RuntimeError("`inputs` argument cannot be empty")
    return nodes


def fill_grads(seeds: Any, retain_graph: bool | None, create_graph: bool, inputs: Any) -> None:
    if inputs is None:
        return run_backward(seeds, retain_graph, create_graph)
    for x in (inputs := several(inputs)):
        x.retain_grad()  # this fills those that are not leaves

    def arrive(node: Node, dy: Any) -> None:
        if type(node) is AccumulateGrad:
            node.backward(dy)

    run_backward(seeds, retain_graph, create_graph, set(nodes_of(inputs)), arrive)
