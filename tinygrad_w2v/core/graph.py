"""The record of the operations that ran, and the walk back through it.

A result that depends on a weight gets a node, with an edge back to each input that does too:

    w ◄── matmul ◄── softmax ◄── log ◄── sum        for (x @ w).softmax(1).log().sum()

The backward pass starts at the loss, on the right, and carries gradients along the edges. They
end at the weights, whose nodes put them in `.grad`: see `Leaf` in tensor.py.
"""

import itertools
import threading
from collections.abc import Callable
from heapq import heappop, heappush
from typing import Any

from .ops import Array, Derivative, Op, Shape

clock = itertools.count()  # next(clock) gives 0, 1, 2, ...

Edge = tuple["Node", Derivative, list[Any]]  # an input's node, its formula, and the saved values
Parts = list[tuple["Node", Array]]  # inputs' nodes, each with what this use adds to its gradient


class Node:
    """A tensor's place in the graph: which operation made it, from what, and when."""

    def __init__(self, op: Op | None, edges: list[Edge], shape: Shape) -> None:
        self.op, self.edges, self.shape = op, edges, shape  # a weight has no op and no edges
        self.time = next(clock)

    def backward(self, dy: Array) -> Parts:
        """One step of the chain rule: from this tensor's gradient to its inputs' gradients."""
        parts = []
        for source, derivative, saved in self.edges:
            parts.append((source, derivative.formula(dy, *saved)))
        return parts


def run_node(node: Node, dy: Array) -> Parts:
    """Read `visit` below as this. Only the full library brings another, with checks and hooks."""
    return node.backward(dy)


def backward(grads: dict[Node, Array], visit: Callable[[Node, Array], Parts] = run_node) -> None:
    """Carry gradients back through the graph, starting from the nodes in `grads`.

    A tensor that was used twice gets a part of its gradient from each use, and must wait for both
    before it passes anything on. Whatever used a tensor is newer than it. So we always visit the
    newest node that is waiting: all of its parts are in.
    """
    waiting: list[tuple[int, Node]] = []  # a heap gives its smallest first, hence the minus signs
    for node in grads:
        heappush(waiting, (-node.time, node))
    while waiting:
        _, node = heappop(waiting)
        for source, part in visit(node, grads.pop(node)):
            if part.shape != source.shape:
                part = unbroadcast(part, source.shape)
            if source in grads:
                grads[source] = grads[source] + part
            else:
                grads[source] = part
                heappush(waiting, (-source.time, source))


def unbroadcast(grad: Array, shape: Shape) -> Array:
    """Sum `grad` down to `shape`.

    To add a row to a matrix, numpy repeats the row: that is broadcasting. It puts new axes in
    front, and stretches axes of length 1. Each repeat is one more use, so their gradients add up.
    """
    while grad.ndim > len(shape):
        grad = grad.sum(0)
    for axis in range(grad.ndim):
        if shape[axis] == 1 and grad.shape[axis] != 1:
            grad = grad.sum(axis, keepdims=True)
    if grad.shape != shape:
        raise RuntimeError(f"a formula gave a gradient of shape {grad.shape}, in place of {shape}")
    return grad


class Mode(threading.local):
    """A global switch. `threading.local` only gives each thread one of its own."""

    recording = True


mode = Mode()


class no_grad:
    """Inside `with no_grad():` nothing is recorded. That saves work when you only want answers."""

    def __enter__(self) -> None:
        self.before = mode.recording
        mode.recording = False

    def __exit__(self, *exception: object) -> None:
        mode.recording = self.before
