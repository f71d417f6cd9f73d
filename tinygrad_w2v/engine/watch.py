"""The one seam at which study tools look into the engine. With no watcher it costs an `if`."""

from collections.abc import Callable, Sequence
from typing import Any

from .gradients import shared
from .graph import Grads, Node, Op


class Watcher:
    """Put one in `watchers` to be told what every thread's tensors and backward passes do."""

    def computed(self, op: Op, inputs: Sequence[Any], result: Any) -> None:
        """`op` made a tensor from the input tensors, recorded or not."""

    def wrote(self, tensor: Any) -> None:
        """A tensor was changed in place."""

    def started(self, roots: Sequence[Node]) -> None:
        """A backward pass begins at these nodes."""

    def visited(self, node: Node, grad: Any, parts: Grads) -> None:
        """The backward pass turned `grad` into `parts`, one for each of the node's sources."""

    def failed(self, node: Node, error: RuntimeError) -> None:
        """The backward pass stops at this node, and is about to raise `error`."""


watchers: list[Watcher] = []


def watched(visit: Callable[..., Grads], roots: dict[Node, Any]) -> Callable[..., Grads]:
    """`visit`, for one backward pass, with the watchers told of each step."""
    for watcher in watchers.copy():  # one may take itself off the list
        watcher.started(list(roots))

    def visit_and_tell(node: Node, grad: Any, retain_graph: bool) -> Grads:
        try:
            parts = visit(node, shared(grad), retain_graph)
        except RuntimeError as error:
            for watcher in watchers:
                watcher.failed(node, error)
            raise
        for watcher in watchers:
            watcher.visited(node, grad, parts)
        return parts

    return visit_and_tell
