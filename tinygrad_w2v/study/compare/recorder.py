"""Recording a script's backward passes and optimizer steps.

This runs on torch too, so it uses torch's public names only, and not `study/events.py`.
"""

import functools
import sys
import threading
from collections.abc import Callable
from types import MethodType
from typing import Any, NamedTuple

from ...compat.caller import user_line
from ...compat.notes import Notes
from ...engine.walk import behind
from ..names import named_tensors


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


class Recorder:
    """Wraps `backward`, `autograd.grad` and each optimizer's `step`, and reports their results."""

    def __init__(self, torch: Any, report: Callable[[Event], None]) -> None:
        self.torch, self.report, self.thread = torch, report, threading.get_native_id()
        # The order in which leaves are found is what pairs one run's with the other's.
        self.names: Notes[tuple[int, str]] = Notes()
        self.found = 0
        self.latest: list[tuple[str, Any]] = []  # the leaves of the last backward pass
        torch.Tensor.backward = self._recorded(torch.Tensor.backward)
        torch.autograd.backward = self._recorded(torch.autograd.backward)
        torch.autograd.grad = self._recorded(torch.autograd.grad)
        construct = torch.optim.Optimizer.__init__

        def construct_recorded(optimizer: Any, *args: Any, **kwargs: Any) -> None:
            construct(optimizer, *args, **kwargs)
            optimizer.step = MethodType(step, optimizer)

        def step(optimizer: Any, *args: Any, **kwargs: Any) -> Any:
            result = type(optimizer).step(optimizer, *args, **kwargs)
            params = [param for group in optimizer.param_groups for param in group["params"]]
            if threading.get_native_id() == self.thread and (leaves := self._named(params)):
                self.report(Event("optimizer step", user_line().place, _weights(leaves)))
            return result

        torch.optim.Optimizer.__init__ = construct_recorded

    def finish(self, status: int) -> None:
        """An update made by hand shows at the next backward pass, so the last one shows here."""
        self.report(Event("end", "", _weights(self.latest), failed=status != 0))

    def _recorded(self, backward: Callable[..., Any]) -> Callable[..., Any]:
        @functools.wraps(backward)
        def recorded(*args: Any, **kwargs: Any) -> Any:
            # Other threads come in no fixed order, and the libraries' own calls do not pair up.
            caller = sys._getframe(1).f_globals.get("__name__", "").partition(".")[0]
            if threading.get_native_id() != self.thread or caller in ("torch", "tinygrad_w2v"):
                return backward(*args, **kwargs)
            roots: Any = args[0] if args else kwargs.get("tensors", kwargs.get("outputs"))
            returned = backward(*args, **kwargs)
            self._report_pass([roots] if self.torch.is_tensor(roots) else list(roots), returned)
            return returned

        return recorded

    def _report_pass(self, roots: list[Any], returned: tuple[Any, ...] | None) -> None:
        found = _leaves_behind(roots)
        self._learn_names(found)
        self.latest = leaves = self._named(found)
        values = _weights(leaves) + [Value("loss", "", root) for root in roots]
        if returned is None:
            values += [Value("gradient", name, leaf.grad) for name, leaf in leaves]
        else:
            values += [Value("gradient", f"input {n}", grad) for n, grad in enumerate(returned)]
        self.report(
            Event("backward pass", user_line().place, values, unnamed=len(found) - len(leaves))
        )

    def _learn_names(self, leaves: list[Any]) -> None:
        wanted = {id(leaf) for leaf in leaves if not self.names.get(leaf)}
        for name, tensor in named_tensors(self.torch) if wanted else ():
            if id(tensor) in wanted:
                wanted.remove(id(tensor))
                self.found += 1
                self.names[tensor] = self.found, name
                if not wanted:
                    break

    def _named(self, leaves: list[Any]) -> list[tuple[str, Any]]:
        known = {self.names.get(leaf): leaf for leaf in leaves if self.names.get(leaf)}
        return [(name, known[order, name]) for order, name in sorted(known)]


def _leaves_behind(roots: list[Any]) -> list[Any]:
    nodes = behind(*(root.grad_fn for root in roots if not root.is_leaf))
    leaves = [getattr(node, "variable", None) for node in nodes]
    return [leaf for leaf in roots + leaves if leaf is not None and leaf.is_leaf]


def _weights(leaves: list[tuple[str, Any]]) -> list[Value]:
    return [Value("weights", name, leaf) for name, leaf in leaves]
