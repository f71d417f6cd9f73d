"""Recording a script's backward passes and optimizer steps.

This runs on torch too, so it uses torch's public names only.
"""

import sys
import threading
from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

from ...compat.caller import user_frames, user_line
from ...compat.notes import Notes
from ...tensors.walk import behind
from ...tensors.watch import Watcher, watchers
from ..names import named_tensors


class Value(NamedTuple):
    kind: str  # "weights", "loss" or "gradient"
    name: str  # a leaf's, or else words such as "the gradient of w"
    tensor: Any


class Event(NamedTuple):
    kind: str  # "pass", "step" or "end"
    place: str  # such as "backward pass in train.py:7"
    values: list[Value]
    failed: bool = False
    left_out: Iterable[str] = ()  # at the end: what could not be compared
    chance: Any = None  # alike in two runs that were seeded alike


class Recorder(Watcher):
    """Wraps `backward` and `autograd.grad`, hears of each `step`, and reports their results."""

    def __init__(self, torch: Any, report: Callable[[Event], None]) -> None:
        self.torch, self.report, self.thread = torch, report, threading.get_native_id()
        # The order in which leaves are found is what pairs one run's with the other's.
        self.names: Notes[str] = Notes()
        self.left_out: set[str] = set()
        self.latest: list[Value] = []  # the leaves of the last backward pass
        torch.Tensor.backward = self._recorded(torch.Tensor.backward)
        torch.autograd.backward = self._recorded(torch.autograd.backward)
        torch.autograd.grad = self._recorded(torch.autograd.grad)
        watchers.append(self)

    def finish(self, status: int) -> None:
        """An update made by hand shows at the next backward pass, so the last one shows here."""
        self.report(Event("end", "end of the script", self.latest, status != 0, self.left_out))

    def called(self, owner: Any, method: str, params: list[Any]) -> None:
        weights = self._weights(params) if method == "step" else []
        if weights and threading.get_native_id() == self.thread:
            self.report(Event("step", f"optimizer step in {user_line().place}", weights))

    def _recorded(self, backward: Callable[..., Any]) -> Callable[..., Any]:
        def recorded(*args: Any, **kwargs: Any) -> Any:
            returned = backward(*args, **kwargs)
            roots: Any = args[0] if args else kwargs.get("tensors", kwargs.get("outputs"))
            # Other threads come in no fixed order, and the libraries' own calls do not pair up.
            if threading.get_native_id() != self.thread:
                self.left_out.add("Backward passes on other threads")
            elif next(user_frames(), None) is sys._getframe(1):
                self._report_pass([roots] if self.torch.is_tensor(roots) else list(roots), returned)
            return returned

        return recorded

    def _report_pass(self, roots: list[Any], returned: tuple[Any, ...] | None) -> None:
        starts = [root.grad_fn for root in roots if not root.is_leaf]
        nodes = behind(*starts, sources=lambda node: [source for source, _ in node.next_functions])
        leaves: list[Any] = [getattr(node, "variable", None) for node in nodes] + roots
        leaves = [leaf for leaf in leaves if leaf is not None and leaf.is_leaf]
        unnamed = {id(leaf): True for leaf in leaves if not self.names.get(leaf)}
        for name, tensor in named_tensors(self.torch) if unnamed else ():
            if unnamed.pop(id(tensor), False):
                self.names[tensor] = name
        if unnamed:
            self.left_out.add("Leaves that no variable of the script leads to")
        self.latest = self._weights(leaves)
        grads = [(name, leaf.grad) for _, name, leaf in self.latest]
        if returned is not None:
            grads = [(f"input {n}", grad) for n, grad in enumerate(returned)]
        values = self.latest + [Value("loss", "the loss", root) for root in roots]
        values += [Value("gradient", f"the gradient of {name}", grad) for name, grad in grads]
        self.report(Event("pass", f"backward pass in {user_line().place}", values))

    def _weights(self, leaves: Iterable[Any]) -> list[Value]:
        ids = set(map(id, leaves))
        return [Value("weights", name, w) for w, name in self.names.items() if id(w) in ids]
