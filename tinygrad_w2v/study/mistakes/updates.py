"""Noticing each update of a weight, and the two ways to misplace `zero_grad()` around it."""

import weakref
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

from ...compat.caller import Line, called_function, user_line
from ...compat.notes import Notes
from ..describe import memory_of, size
from ..events import Observer, current
from .findings import Findings, Mistake


class _Leftover(NamedTuple):
    """A `.grad` that an update had used, and that a later backward pass added to."""

    grad: Any
    used_by_step: bool
    backward_line: Line


@dataclass
class Gradient:
    """What has become of the latest gradient to reach a leaf."""

    nonzero: bool = False
    size_when_read: float | None = None
    cleared_at: Line | None = None  # by a zero_grad() that came before any update
    used: bool = False
    used_by_step: bool = False  # and not by hand
    size_when_used: float = 0.0
    leftover: _Leftover | None = None


class Updates(Observer):
    """A change to a leaf is an update if `step()` makes it, or if its `.grad` was just read."""

    def __init__(self, findings: Findings) -> None:
        self.findings = findings
        self.count = 0
        self.gradients: Notes[Gradient] = Notes()
        self.listeners: list[Callable[[Any], None]] = []  # each is told of every updated leaf
        self._leaves: Notes[Any] = Notes()  # by their arrays, to follow a write through `.data`
        self._step_line = Line("?", 0)

    def unused_gradient(self, leaf: Any) -> Gradient | None:
        gradient = self.gradients.get(leaf)
        return gradient if gradient and not gradient.used else None

    def arriving(self, leaf: Any, grad: Any) -> None:
        self._leaves[memory_of(leaf)] = weakref.ref(leaf)
        old, new = self.gradients.get(leaf), Gradient(nonzero=size(grad) > 0)
        if old and (held := size(leaf._grad)):
            new.leftover = None if old.used else old.leftover
            if held == old.size_when_used:  # one that was scaled by hand is meant as momentum
                new.leftover = _Leftover(leaf._grad, old.used_by_step, user_line())
        self.gradients[leaf] = new

    def read_grad(self, tensor: Any) -> None:
        if gradient := self.unused_gradient(tensor):
            gradient.size_when_read = size(tensor._grad)

    def calling(self, owner: Any, method: str, params: list[Any]) -> None:
        line = user_line()
        if method == "step":
            self._step_line = line
        for leaf in params:
            gradient = self.unused_gradient(leaf)
            if gradient is None or not leaf.requires_grad:
                continue
            if method == "step":
                gradient.size_when_read = size(leaf._grad)
                if leaf._grad is None:  # step() will skip it, so no write will tell of this
                    self._record(leaf, gradient)
            elif leaf._grad is not None:
                gradient.cleared_at = line

    def wrote(self, tensor: Any) -> None:
        reference = self._leaves.get(memory_of(tensor))
        self._changed(reference() if reference else tensor)

    def assigned(self, tensor: Any, name: str) -> None:
        if name == "data":
            self._changed(tensor)

    def _changed(self, leaf: Any) -> None:
        gradient = self.unused_gradient(leaf)
        if gradient is None:
            return
        if current.method == "step" and gradient.size_when_read is None:  # it came from a closure
            gradient.size_when_read = size(leaf._grad)
        # An Embedding with max_norm shortens its rows in the forward pass, which is no update.
        if gradient.size_when_read is None or called_function() in ("__call__", "embedding"):
            return
        self._record(leaf, gradient, by_step=current.method == "step")

    def _record(self, leaf: Any, gradient: Gradient, by_step: bool = True) -> None:
        gradient.used, gradient.used_by_step = True, by_step
        gradient.size_when_used = size(leaf._grad)
        self.count += 1
        for listener in self.listeners:
            listener(leaf)

        line = self._step_line if by_step else user_line()
        if gradient.size_when_read:  # this line does train, even if it skips a batch at times
            self.findings.excuse(Mistake.ZERO_GRAD_BEFORE_STEP, line)
        elif gradient.nonzero:
            self.findings.add(Mistake.ZERO_GRAD_BEFORE_STEP, line, show=gradient.cleared_at)

        # Adversarial training moves weights by hand, adds a second gradient, and then calls
        # step(). So only two updates of the same kind show that zero_grad() was forgotten.
        leftover = gradient.leftover
        if leftover and leftover.grad is leaf._grad and leftover.used_by_step == by_step:
            self.findings.add(Mistake.FORGOT_ZERO_GRAD, leftover.backward_line)
