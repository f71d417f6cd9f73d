"""`tensor.grad_fn`: a node of the graph, shown with torch's name and edges."""

from __future__ import annotations

import functools
import weakref
from typing import Any

import numpy as np

from ..compat.lacking import mark_missing
from ..compat.node_names import WEIGHT, Outline, name_of, outline
from .arrays import quiet
from .base import Tensor, lacks, not_tensors
from .passes import visit
from .places import Scattered

_shown: weakref.WeakValueDictionary[Any, GradFn] = weakref.WeakValueDictionary()


def grad_fn(node: Any, part: Outline | None = None) -> GradFn:
    """The same object each time, of a class with torch's name, as graph walkers expect."""
    node = getattr(node, "call", node)  # a Function's several results have one node in torch
    part = part or outline(node)
    return _shown.setdefault((id(node), part), _class_named(part[0].rpartition(":")[2])(node, part))


@functools.cache
def _class_named(name: str) -> type:
    return type(name, (GradFn,), {"__doc__": GradFn.__doc__})


class GradFn:
    """A step of the backward pass. Call it with a gradient to get those of `next_functions`."""

    def __init__(self, node: Any, part: Outline) -> None:
        self._node, self._outline = node, part

    def name(self) -> str:
        return self._outline[0]

    def __repr__(self) -> str:
        return f"<{type(self).__name__} object at {id(self):#x}>"

    def _follow(self, to: Any, sources: dict[Any, Any]) -> tuple[GradFn | None, int]:
        if type(to) is int:
            source = sources.get(self._node.op.derivatives[to])
            return source and grad_fn(source), getattr(source, "position", 0)
        is_needed = any(self._follow(each, sources)[0] for each in to[1:])
        return grad_fn(self._node, to) if is_needed else None, 0

    @property
    def next_functions(self) -> tuple[tuple[GradFn | None, int], ...]:
        """For each input that needs a gradient, its node and its place among that one's results."""
        sources = {derivative: source for source, derivative, _ in self._node.edges}
        return tuple(self._follow(to, sources) for to in self._outline[1:])

    @property
    def variable(self) -> Any:
        """The leaf of an `AccumulateGrad`."""
        return self._node.tensor

    def __call__(self, gradient: Any) -> Any:
        if not isinstance(gradient, Tensor):
            raise not_tensors(self.name(), gradient)
        node, edges = self._node, self._outline[1:]
        if self.name() == "TBackward0":
            return gradient.t()
        if gradient._array.shape != node.shape:
            raise RuntimeError(f"{self.name()} takes a gradient of shape {node.shape}")
        has_parts = any(type(to) is tuple and to != WEIGHT for to in edges)
        if has_parts or self._outline != outline(node):
            raise lacks(f"{self.name()} as a step of its own: it is part of {name_of(node.op)}")
        parts = quiet().run(visit, node, gradient._array, keep=True, by_hand=True)
        found = {edge[1]: part for edge, (_, part) in zip(node.edges, parts)}

        def along(to: Any) -> Tensor | None:
            part = found.get(node.op.derivatives[1 if to == WEIGHT else to])
            if part is None:
                return None
            grad = gradient._wrap(np.array(part.to_dense() if type(part) is Scattered else part))
            return grad.t() if to == WEIGHT else grad

        return along(edges[0]) if len(edges) == 1 else tuple(map(along, edges))


class Nodes:
    @property
    def grad_fn(self: Tensor) -> GradFn | None:
        """The node of the operation that computed this tensor, if it was recorded."""
        return None if self.is_leaf else grad_fn(self._node)


mark_missing(GradFn, "register_hook register_prehook metadata _saved_self _saved_result")
