"""Seeing or changing a gradient on its way through the graph."""

from collections.abc import Callable
from typing import Any, Self

import numpy as np

from .base import Tensor
from .grad_mode import set_grad_enabled
from .gradients import AccumulateGrad
from .traced import Traced


class RemovableHandle:
    """What registering a hook returns."""

    def __init__(self, remove: Callable[[], Any]) -> None:
        self.remove = remove

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.remove()


class _Retain(AccumulateGrad):
    """The hook that keeps a gradient in the `.grad` of a tensor that is not a leaf."""

    def __call__(self, dy: Any) -> Any:
        self.backward(dy)
        return dy


def _split(node: Any) -> tuple[list[Any], list[Any]]:
    """A node's hooks: the user's, and then the one that retains what those leave."""
    hooks = getattr(node, "hooks", [])
    retains = [hook for hook in hooks if type(hook) is _Retain]
    return hooks[: len(hooks) - len(retains)], retains


def as_tensor(dy: Any, wrap: Callable[[Any], Any]) -> Any:
    """A gradient as users' code gets it: a tensor that it is free to change."""
    if type(dy) is Traced:
        return dy.tensor.clone()
    return wrap(np.copy(dy) if isinstance(dy, np.generic) else dy.copy())


class Hooks:
    def _rebase(self: Tensor, node: Any) -> None:
        """Take a new node after a write. A retained gradient is that of the newest values."""
        old, self._node = self._node, node
        if hasattr(old, "hooks"):
            old.hooks, node.hooks = _split(old)

    def _hooked_node(self: Tensor, action: str) -> Any:
        node = self._current_node()
        if node is None:
            raise RuntimeError(f"cannot {action} on a tensor that doesn't require gradient")
        if self._base is not None and self._base._node:
            self._base._node.has_hooked_view = True
        return node

    def register_hook(self: Tensor, hook: Callable[[Any], Any]) -> RemovableHandle:
        """Call `hook(grad)` in each backward pass. A tensor that it returns replaces `grad`."""
        node, wrap = self._hooked_node("register a hook"), self._wrap

        def call(dy: Any) -> Any:
            with set_grad_enabled(type(dy) is Traced):
                result = hook(given := as_tensor(dy, wrap))
            result = given if result is None else result
            if not isinstance(result, Tensor):
                raise TypeError(f"a hook must return a Tensor or None, not {type(result).__name__}")
            if result._array.shape != dy.shape or result._array.dtype != dy.dtype:
                raise RuntimeError("hook has changed the size or the type of the gradient")
            return Traced(result) if type(dy) is Traced else result._array.copy()

        def remove() -> None:
            node.hooks = [other for other in node.hooks if other is not call]

        earlier, retains = _split(node)
        node.hooks = [*earlier, call, *retains]
        return RemovableHandle(remove)

    def retain_grad(self: Tensor) -> None:
        """Fill this tensor's `.grad` in backward passes, though it is not a leaf."""
        node = self._hooked_node("retain_grad")
        if not self.is_leaf and not self.retains_grad:
            node.hooks = [*_split(node)[0], _Retain(self)]

    @property
    def retains_grad(self: Tensor) -> bool:
        """Whether `retain_grad()` was called on it."""
        return bool(_split(self._node)[1])
