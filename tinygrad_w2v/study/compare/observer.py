"""Watching a script's backward passes and optimizer steps, on either library alike."""

import functools
import os
import sys
import threading
import weakref
from collections.abc import Callable
from types import MethodType
from typing import Any, NamedTuple

from .names import is_script, named_leaves, script_frames


class Value(NamedTuple):
    kind: str  # "weights", "loss" or "gradient"
    name: str
    tensor: Any


class Event(NamedTuple):
    kind: str  # "backward pass", "optimizer step" or "end"
    line: str
    values: list[Value]
    failed: bool = False
    unnamed: int = 0  # how many of the pass's leaves no variable leads to


class Observer:
    """Wraps `backward`, `autograd.grad` and each optimizer's `step`, and reports their results."""

    def __init__(self, torch: Any, report: Callable[[Event], None]) -> None:
        self.torch, self.report, self.thread = torch, report, threading.get_native_id()
        self.names: dict[int, tuple[int, str]] = {}  # by the leaf's id: when it was found, as what
        self.found = 0
        self.latest: list[tuple[str, Any]] = []  # the leaves of the last backward pass
        torch.Tensor.backward = self._observed(torch.Tensor.backward)
        torch.autograd.backward = self._observed(torch.autograd.backward)
        torch.autograd.grad = self._observed(torch.autograd.grad)
        construct = torch.optim.Optimizer.__init__

        def construct_observed(optimizer: Any, *args: Any, **kwargs: Any) -> None:
            construct(optimizer, *args, **kwargs)
            optimizer.step = MethodType(step, optimizer)

        def step(optimizer: Any, *args: Any, **kwargs: Any) -> Any:
            result = type(optimizer).step(optimizer, *args, **kwargs)
            params = [param for group in optimizer.param_groups for param in group["params"]]
            if threading.get_native_id() == self.thread and (leaves := self._named(params)):
                self.report(Event("optimizer step", _line(), _weights(leaves)))
            return result

        torch.optim.Optimizer.__init__ = construct_observed

    def finish(self, status: int) -> None:
        """An update made by hand shows at the next backward pass, so the last one shows here."""
        self.report(Event("end", "", _weights(self.latest), failed=status != 0))

    def _observed(self, backward: Callable[..., Any]) -> Callable[..., Any]:
        @functools.wraps(backward)
        def observed(*args: Any, **kwargs: Any) -> Any:
            # Other threads come in no fixed order, and the libraries' own calls do not pair up.
            if threading.get_native_id() != self.thread or not is_script(sys._getframe(1)):
                return backward(*args, **kwargs)
            roots: Any = args[0] if args else kwargs.get("tensors", kwargs.get("outputs"))
            returned = backward(*args, **kwargs)
            self._passed([roots] if self.torch.is_tensor(roots) else list(roots), returned)
            return returned

        return observed

    def _passed(self, roots: list[Any], returned: tuple[Any, ...] | None) -> None:
        found = _leaves_behind(roots)
        self._learn_names(found)
        self.latest = leaves = self._named(found)
        values = _weights(leaves) + [Value("loss", "", root) for root in roots]
        if returned is None:
            values += [Value("gradient", name, leaf.grad) for name, leaf in leaves]
        else:
            values += [Value("gradient", f"input {n}", grad) for n, grad in enumerate(returned)]
        self.report(Event("backward pass", _line(), values, unnamed=len(found) - len(leaves)))

    def _learn_names(self, leaves: list[Any]) -> None:
        wanted = {id(leaf) for leaf in leaves if id(leaf) not in self.names}
        search = named_leaves(self.torch)
        while wanted and (pair := next(search, None)):
            name, leaf = pair
            if id(leaf) in wanted:
                wanted.remove(id(leaf))
                self.found += 1
                self.names[id(leaf)] = self.found, name
                weakref.finalize(leaf, self.names.pop, id(leaf))

    def _named(self, leaves: list[Any]) -> list[tuple[str, Any]]:
        known = {self.names[id(leaf)]: leaf for leaf in leaves if id(leaf) in self.names}
        return [(name, known[order, name]) for order, name in sorted(known)]


def _leaves_behind(roots: list[Any]) -> list[Any]:
    leaves = [root for root in roots if root.is_leaf]
    nodes = [root.grad_fn for root in roots if not root.is_leaf]
    seen = set(nodes)
    for node in nodes:  # the list grows as the walk goes on
        if (leaf := getattr(node, "variable", None)) is not None:
            leaves.append(leaf)
        for source, _ in node.next_functions:
            if source is not None and source not in seen:
                seen.add(source)
                nodes.append(source)
    return leaves


def _weights(leaves: list[tuple[str, Any]]) -> list[Value]:
    return [Value("weights", name, leaf) for name, leaf in leaves]


def _line() -> str:
    frame = script_frames()[-1]
    return f"{os.path.basename(frame.f_code.co_filename)}:{frame.f_lineno}"
