"""A backward pass as torch runs it: the core's loop, with more to do at each node."""

import contextvars
import functools
from typing import Any

import numpy as np

from ..compat.node_names import node_name
from ..core import graph
from ..core.graph import Edge, Node, Parts
from .arrays import LONGEST_RUN, QUIET_SETTINGS, sum_to
from .base import Array, Tensor, not_tensors
from .grad_mode import enable_grad
from .memory import anywhere
from .places import Key, Scattered, write
from .traced import Kept, Traced, traced_edges
from .versions import check_unchanged
from .walk import behind, sources
from .watch import watched, watchers

_LARGE = {Array, Key, Kept}  # what is worth freeing


def visit(node: Any, dy: Any, keep: bool = False, by_hand: bool = False) -> Parts:
    """Run a node's hooks, and its formulas if what they need is as it was. Then free that."""
    if hasattr(node, "hooks") and not by_hand:
        dy = _hooked(node, dy)
    if node.op is None:
        return node.backward(dy)
    if type(dy) is Scattered and node.op.forward is not write.forward:
        dy = dy.to_dense()
    if hasattr(node, "freed"):
        raise RuntimeError(
            "Trying to backward through the graph a second time: the first backward() freed the "
            f"values that {node_name(node)} saved. Compute the loss again before each backward(), "
            "detach() tensors that you carry between steps, or pass retain_graph=True to the "
            "first call."
        )
    if anywhere.time > node.time:
        check_unchanged(node)
    is_ours = _is_ours(node.op.forward.__module__)
    if (is_ours and type(dy) is not Traced) or hasattr(node, "function"):  # that takes tensors
        parts = node.backward(dy)
    else:
        edges = traced_edges(node, dy) if type(dy) is Traced else node.edges
        parts = _run_with_care(edges, dy, is_ours)
    for _, _, saved in () if keep else node.edges:
        for value in saved:
            if type(value) in _LARGE or isinstance(value, Tensor):
                saved.clear()
                node.freed = True
    if type(dy) is Scattered or (type(dy) is Array and dy.size > LONGEST_RUN and not by_hand):
        # Do the long sums of `unbroadcast` ahead of it, so that they do not drift.
        return [(source, sum_to(part, source.shape)) for source, part in parts]
    return parts


@functools.cache
def _is_ours(module: str | None) -> bool:
    return str(module).startswith("tinygrad_w2v.")


def _run_with_care(edges: list[Edge], dy: Any, is_ours: bool) -> Parts:
    """A user's formula gets copies, as it may write to them: `dy[x < 0] = 0` is a common relu."""
    parts = []
    for source, derivative, saved in edges:
        values = [dy, *saved]
        if not is_ours:
            values = [x.copy() if type(x) in (Array, Traced) else x for x in values]
        if (part := derivative.formula(*values)) is None:
            raise RuntimeError("a formula must return a gradient, not None")
        if type(part) is not Traced:
            part = Traced(dy.tensor._wrap(part)) if type(dy) is Traced else np.asarray(part)
        parts.append((source, part))
    return parts


def _hooked(node: Any, dy: Any) -> Any:
    for hook in getattr(node, "hooks", ()):
        if type(dy) is Scattered:
            dy = dy.settled_for(node)
        dy = hook(dy)
    return dy


def run_backward(seeds: Any, retain_graph: Any, create_graph: bool, targets: Any) -> None:
    """`targets`, if any: the nodes to go as far as, and a function to call as each is reached."""
    keep = create_graph if retain_graph is None else retain_graph
    step: Any = functools.partial(visit, keep=True) if keep else visit
    if targets:
        step = _only_as_far_as(seeds, keep, *targets)
    loop = enable_grad(graph.backward) if create_graph else graph.backward
    context = contextvars.copy_context()  # not `quiet()`: hooks must keep their user's settings
    for variable, value in QUIET_SETTINGS:
        context.run(variable.set, value)
    context.run(loop, seeds, watched(step, list(seeds)) if watchers else step)


def _only_as_far_as(roots: Any, keep: bool, targets: Any, arrive: Any) -> Any:
    oldest = min(node.time for node in targets)  # no target lies behind a node older than this
    nodes = behind(*roots, sources=lambda node: sources(node) if node.time > oldest else ())
    leading: set[Node] = set()  # those with a target behind them
    for node in sorted(nodes, key=lambda node: node.time):
        if any(source in targets or source in leading for source in sources(node)):
            leading.add(node)

    def step(node: Node, dy: Any) -> Parts:
        if node in targets:
            dy = dy.to_dense() if type(dy) is Scattered and node.op else dy
            # As in torch, a node that is going to run gives its gradient from before its hooks.
            arrive(node, dy if node in leading else _hooked(node, dy))
        return visit(node, dy, keep) if node in leading else []

    return step


class Backward:
    def backward(
        self: Tensor,
        gradient: Any = None,
        retain_graph: Any = None,
        create_graph: bool = False,
        inputs: Any = None,
    ) -> None:
        """Add d(this) / d(leaf) to the `.grad` of every leaf behind this tensor, or of `inputs`.

        With `create_graph`, those gradients can be differentiated in turn.
        """
        seeds = {self._graph_node(): self._seed(gradient, create_graph)}
        run_backward(seeds, retain_graph, create_graph, None if inputs is None else filling(inputs))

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
        if not isinstance(gradient, Tensor):
            raise not_tensors("backward", gradient)
        if gradient._array.shape != array.shape:
            raise RuntimeError(
                f"Mismatch in shape: the gradient given has shape {gradient._array.shape}, "
                f"and the tensor has shape {array.shape}."
            )
        if create_graph:
            with enable_grad():
                return Traced(gradient._cast(array.dtype).clone())
        seed = gradient._array.astype(array.dtype, copy=False).view()
        seed.setflags(write=False)  # it is the user's, so nothing may keep it
        return seed


def several(tensors: Any) -> tuple[Any, ...]:
    return (tensors,) if isinstance(tensors, Tensor) else tuple(tensors)


def nodes_of(inputs: tuple[Any, ...]) -> list[Any]:
    if not all(isinstance(x, Tensor) for x in inputs):
        raise RuntimeError("`inputs` must be a Tensor or a sequence of Tensors")
    nodes = [x._current_node() for x in inputs]
    if None in nodes:
        raise RuntimeError("One of the differentiated Tensors does not require grad")
    if not nodes:
        raise RuntimeError("`inputs` argument cannot be empty")
    return nodes


def filling(inputs: Any) -> tuple[Any, Any]:
    """The targets for a pass that fills the `.grad` of `inputs` alone."""
    nodes = nodes_of(inputs := several(inputs))
    for x in inputs:
        x.retain_grad()  # this fills those that are not leaves
    return set(nodes), lambda node, dy: node.op or node.backward(dy)
