"""An array that records the graph as you compute with it."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np

from . import graph, ops
from .graph import Node, Parts, mode
from .ops import Array, Op


class Tensor:
    """An array, its place in the graph if it needs a gradient, and that gradient."""

    _node: Node | None = None
    grad: Any = None  # a Tensor, once backward() has reached this one

    def __init__(self, array: Any, requires_grad: bool = False) -> None:
        self._array: Array = np.asarray(array)
        if requires_grad:
            if self._array.dtype.kind != "f":
                raise TypeError(f"only floats can have a gradient, not {self._array.dtype}")
            self._node = Leaf(self)  # at the foot of this file

    @property
    def requires_grad(self) -> bool:
        return self._node is not None

    def __repr__(self) -> str:
        return f"Tensor({self._array})"

    @staticmethod
    def _wrap(array: Any) -> Any:
        """Results and gradients are made here, so that a subclass can make its own kind."""
        return Tensor(array)

    def _apply(self, op: Op, inputs: Sequence[Tensor], *options: Any) -> Any:
        """Run an operation. If any input needs a gradient, record how to get it."""
        arguments = [x._array for x in inputs]
        arguments += options
        result = self._wrap(op.forward(*arguments))
        if mode.recording:
            values = [result._array, *arguments]  # in the order of op.names
            edges = []
            for position, x in enumerate(inputs):
                if x._node is not None:
                    derivative = op.derivatives[position]
                    edges.append((x._node, derivative, derivative.pick(values)))
            if edges:
                result._node = Node(op, edges, result._array.shape)
        return result

    def backward(self) -> None:
        """Add to the `.grad` of every leaf that this one number was computed from."""
        if self._node is None or self._array.size != 1:
            raise RuntimeError("backward() needs one number, computed from what requires a grad")
        graph.backward({self._node: np.ones_like(self._array)})  # ∂loss/∂loss is 1

    def item(self) -> Any:
        return self._array.item()

    def __add__(self, other: Tensor) -> Tensor:
        return self._apply(ops.add, [self, other])

    def __neg__(self) -> Tensor:
        return self._apply(ops.neg, [self])

    def __mul__(self, other: Tensor) -> Tensor:
        return self._apply(ops.mul, [self, other])

    def log(self) -> Tensor:
        return self._apply(ops.log, [self])

    def sum(self) -> Tensor:
        return self._apply(ops.sum, [self], self._array.shape)

    def __matmul__(self, other: Tensor) -> Tensor:
        if self._array.ndim != 2 or other._array.ndim != 2:
            raise RuntimeError("@ needs two matrices")
        return self._apply(ops.matmul, [self, other])

    def softmax(self, dim: int) -> Tensor:
        return self._apply(ops.softmax, [self], dim)


class Leaf(Node):
    """The node of a tensor that no operation made, such as a weight. Gradients end here."""

    def __init__(self, tensor: Tensor) -> None:
        super().__init__(None, [], tensor._array.shape)
        self.tensor = tensor

    def backward(self, dy: Array) -> Parts:
        tensor = self.tensor
        if tensor.grad is None:
            tensor.grad = tensor._wrap(np.array(dy))  # a copy: two leaves may get the same dy
        else:
            tensor.grad._array += dy  # this is why a training loop calls zero_grad()
        return []
