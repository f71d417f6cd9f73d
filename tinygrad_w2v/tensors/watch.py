"""Where study tools look into the engine. With no watcher, each place costs an `if`.

Besides operations and writes, watchers are told of these events in a backward pass:

- `started(roots)`: it begins at these nodes;
- `visiting(node)`: it has come to a node, which still holds what it saved;
- `visited(node, grad, parts)`: it turned the node's gradient into parts of its sources' gradients;
- `failed(node, error)`: it stops at this node, and is about to raise `error`.
"""

from collections.abc import Callable, Sequence
from typing import Any, TypeVar

import numpy as np

from ..core.graph import Node, Parts
from ..core.ops import Op
from .places import Scattered

Function = TypeVar("Function", bound=Callable[..., Any])


class Watcher:
    """Put one in `watchers` to be told what every thread's tensors and backward passes do."""

    def computed(self, op: Op, inputs: Sequence[Any], result: Any, options: Sequence[Any]) -> None:
        """`op` made a tensor from the input tensors, recorded or not."""

    def wrote(self, tensor: Any, *_: Any) -> None:
        """A tensor was changed in place. The study tools also hear this of `.data = ...`."""

    def hear(self, event: str, *details: Any) -> None:
        """Any other event goes to the method of that name, if there is one."""
        if hasattr(self, event):
            getattr(self, event)(*details)


watchers: list[Watcher] = []
marks: list[tuple[Any, str, bool]] = []


def tell(event: str, *details: Any) -> None:
    """Let every watcher hear of an event."""
    for watcher in watchers.copy():  # one may take itself off the list
        watcher.hear(event, *details)


def observed(event: str, first: bool = False) -> Callable[[Function], Function]:
    """Marks a function whose calls the study tools hear of. It stays as it is until one is on.

    They get `event(first argument, result, *other arguments)`. With `first` they get it before the
    call, with None for the result, and hear of no marked calls inside it.
    """

    def mark(function: Function) -> Function:
        marks.append((function, event, first))
        return function

    return mark


def numbers(grad: Any) -> Any:
    """The array in a gradient, whichever form that has. Of a scattered one, its latest piece."""
    if type(grad) is Scattered:
        return grad.pieces[-1][1] if grad.total is None else grad.total
    if isinstance(grad, dict):  # of a Function's several results
        return np.concatenate([np.ravel(numbers(part)) for part in grad.values()])
    return getattr(grad, "values", grad)


def is_finite(grad: Any) -> bool:
    return bool(np.isfinite(numbers(grad)).all())


def watched(visit: Callable[[Node, Any], Parts], roots: Sequence[Node]) -> Any:
    """`visit`, for one backward pass, with the watchers told of each step."""
    tell("started", roots)

    def visit_and_tell(node: Node, grad: Any) -> Parts:
        if type(grad) is Scattered:  # settle it, or the visit may change it
            grad = grad.settled_for(node)
        tell("visiting", node)
        try:
            parts = visit(node, grad)
        except RuntimeError as error:
            tell("failed", node, error)
            raise
        tell("visited", node, grad, parts)
        return parts

    return visit_and_tell
