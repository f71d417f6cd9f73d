"""Seeing or changing a gradient on its way through the graph."""

from __future__ import annotations

import weakref
from collections.abc import Callable
from typing import Any, Self

import numpy as np

from ..engine.grad_mode import no_grad
from ..engine.gradients import shared
from ..engine.graph import Node
from .core import TensorCore


class RemovableHandle:
    """What registering a hook returns."""

    def __init__(self, remove: Callable[[], Any]) -> None:
        self.remove = remove

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.remove()


class _Retain:
    """The hook that keeps a gradient in the `.grad` of a tensor that is not a leaf."""

    def __init__(self, tensor: TensorCore) -> None:
        self.tensor = weakref.ref(tensor)

    def __call__(self, grad: Any) -> Any:
        if (tensor := self.tensor()) is not None:
            tensor._add_to_grad(shared(grad))
        return grad


def _split(node: Node) -> tuple[tuple[Any, ...], tuple[Any, ...]]:
    """A node's hooks: the user's, and then the one that retains what those leave."""
    retains = tuple(hook for hook in node.hooks if isinstance(hook, _Retain))
    return node.hooks[: len(node.hooks) - len(retains)], retains


def pass_retains(old: Node | None, new: Node | None) -> None:
    """After a write, a retained gradient is that of the newest values."""
    if old is not None and old.hooks and new is not None:
        old.hooks, retains = _split(old)
        new.hooks += retains


class Hooks(TensorCore):
    def _hooked_node(self, action: str) -> Node:
        node = self._current_node()
        if node is None:
            raise RuntimeError(f"cannot {action} on a tensor that doesn't require gradient")
        return node

    def register_hook(self, hook: Callable[[Any], Any]) -> RemovableHandle:
        """Call `hook(grad)` in each backward pass. A tensor that it returns replaces `grad`."""
        node, wrap = self._hooked_node("register a hook"), self._wrap

        def call(grad: Any) -> Any:
            given = wrap(np.array(grad) if isinstance(grad, np.generic) else grad.copy())
            with no_grad():
                result = hook(given)
            if not isinstance(result, TensorCore | None):
                raise TypeError(f"a hook must return a Tensor or None, not {type(result).__name__}")
            array = (given if result is None else result)._array
            if array.shape != grad.shape or array.dtype != grad.dtype:
                raise RuntimeError("hook has changed the size or the type of the gradient")
            return shared(array)

        def remove() -> None:
            node.hooks = tuple(other for other in node.hooks if other is not call)

        earlier, retains = _split(node)
        node.hooks = (*earlier, call, *retains)
        return RemovableHandle(remove)

    def retain_grad(self) -> None:
        """Fill this tensor's `.grad` in backward passes, though it is not a leaf."""
        node = self._hooked_node("retain_grad")
        if not self.is_leaf and not self.retains_grad:
            node.hooks += (_Retain(self),)

    @property
    def retains_grad(self) -> bool:
        return self._node is not None and bool(_split(self._node)[1])

    def _move_to(self, node: Node | None) -> None:
        """Take a new place in the graph."""
        pass_retains(self._node, node)
        self._node = node
