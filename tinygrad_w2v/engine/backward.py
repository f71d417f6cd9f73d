"""The backward pass: the chain rule, as a loop over the graph."""

from collections.abc import Callable
from heapq import heappop, heappush
from typing import Any

from .gradients import accumulate, fit
from .graph import Grads, Node
from .sparse import Scattered
from .versions import clock
from .watch import watched, watchers

Visit = Callable[[Node, Any, bool], Grads]


def visit(node: Node, grad: Any, retain_graph: bool, hooks: bool = True) -> Grads:
    """Turn a node's gradient into its inputs' gradients, and free what it saved for that."""
    if node.hooks and hooks:
        for hook in node.hooks:
            grad = hook(grad)
    if node.saved is None:
        raise node.freed_error()
    if not node.saved:
        return node.backward(grad)
    if node.time != clock.time and (version := node.spoiled()):
        raise node.changed_error(version)
    parts = node.backward(grad)
    if not retain_graph:
        node.saved, node.versions = None, ()
    return parts


def backward(pending: dict[Node, Any], retain_graph: bool, visit: Visit = visit) -> None:
    """Send gradients from the nodes in `pending` back to the leaves.

    A tensor is always older than what was computed from it. So by visiting the newest node
    first, each node has heard from all of its users, and its gradient is whole, when its turn
    comes.
    """
    if watchers:
        visit = watched(visit, pending)
    queue: list[tuple[int, Node]] = []
    for node in pending:
        heappush(queue, (node.order, node))
    while queue:
        _, node = heappop(queue)
        parts = visit(node, pending.pop(node), retain_graph)
        if not parts:
            continue
        for position, source in enumerate(node.sources):
            if source is None or (part := parts[position]) is None:
                continue
            if part.shape != source.shape or part.dtype != source.dtype:
                part = fit(part, source.shape, source.dtype)
            if source in pending:  # a tensor that was used twice gets the sum
                pending[source] = accumulate(pending[source], part)
            else:
                pending[source] = part.to_dense() if type(part) is Scattered else part
                heappush(queue, (source.order, source))
