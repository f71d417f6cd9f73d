"""A backward pass as torch runs it: the core's loop, with more to do at each node."""

from collections.abc import Collection
from typing import Any

from .. import core
from ..compat.node_names import node_name
from ..core import graph
from ..core.graph import Node, Parts
from ..core.ops import Array
from .arrays import LONGEST_RUN, quiet_here, sum_over
from .grad_mode import enable_grad
from .places import Key, Scattered, write
from .traced import Kept, Traced, traced_backward
from .versions import anywhere, check_unchanged
from .walk import behind, sources
from .watch import watched, watchers

_LARGE = (Array, Key, Kept, core.Tensor)  # what is worth freeing


def step_back(node: Any, dy: Any) -> Parts:
    """Run one node's formulas, if what they need is still as it was."""
    if type(dy) is Scattered and node.op and node.op.forward is not write.forward:
        dy = dy.to_dense()
    if hasattr(node, "freed"):
        raise RuntimeError(
            "Trying to backward through the graph a second time: the first backward() freed the "
            f"values that {node_name(node)} saved. Compute the loss again before each backward(), "
            "detach() tensors that you carry between steps, or pass retain_graph=True to the "
            "first call."
        )
    if anywhere.time > node.time and node.edges:
        check_unchanged(node)
    if type(dy) is Traced and type(node) is Node:
        return traced_backward(node, dy)
    if type(dy) is Array and dy.size > LONGEST_RUN:
        return [(source, _shrunk(part, source.shape)) for source, part in node.backward(dy)]
    return node.backward(dy)


def _shrunk(part: Any, shape: tuple[int, ...]) -> Any:
    """Do the long sums of `unbroadcast` ahead of it, so that they do not drift."""
    if part.shape == shape or part.ndim < len(shape):
        return part
    padded = (1,) * (part.ndim - len(shape)) + shape
    return sum_over(part, tuple(axis for axis, size in enumerate(padded) if size == 1))


def _free(node: Any) -> None:
    for _, _, saved in node.edges:
        for value in saved:
            if isinstance(value, _LARGE):
                saved.clear()
                node.freed = True


def _hooked(node: Any, dy: Any) -> Any:
    for hook in node.hooks:
        if type(dy) is Scattered:
            dy = dy.to_dense() if node.op else dy.finished()
        dy = hook(dy)
    return dy


def run_backward(
    seeds: dict[Node, Any],
    retain_graph: bool | None,
    create_graph: bool,
    targets: Any = None,
    arrive: Any = None,
) -> None:
    """With `targets`, go only as far as those, and call `arrive` with each and its gradient."""
    keep = create_graph if retain_graph is None else retain_graph
    needed = None if targets is None else _leading_to(targets, seeds)

    def visit(node: Node, dy: Any) -> Parts:
        if hasattr(node, "hooks") and (needed is None or node in needed or node in targets):
            dy = _hooked(node, dy)
        if needed is not None:
            if node in targets:
                dy = dy.to_dense() if type(dy) is Scattered and node.op else dy
                arrive(node, dy)
            if node not in needed:
                return []
        parts = step_back(node, dy)
        if not keep:
            _free(node)
        return parts

    loop = enable_grad(graph.backward) if create_graph else graph.backward
    quiet_here().run(loop, seeds, watched(visit, list(seeds)) if watchers else visit)


def _leading_to(targets: Collection[Node], roots: Collection[Node]) -> set[Node]:
    """The nodes behind `roots` that have one of `targets` behind them."""
    reached, leading = set(targets), set()
    for node in sorted(behind(*roots), key=lambda node: node.time):
        if not reached.isdisjoint(sources(node)):
            reached.add(node)
            leading.add(node)
    return leading
