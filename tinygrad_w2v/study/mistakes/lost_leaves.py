"""`w = w - lr * w.grad`: an update that makes a new tensor where it should change the old one."""

import re
from collections.abc import Sequence
from typing import Any

from ...compat.caller import Line, user_line
from ...compat.node_names import kind_of
from ...compat.notes import Notes
from ...core.ops import Op
from ..describe import memory_of
from ..events import Observer, current
from .findings import Findings, Mistake

_REBINDS = re.compile(r"(?:^|[:;]\s*)([\w.\[\]'\"]+)\s*=(?!=).*(?<![\w.])\1(?!\w)")  # w = ... w ...


class LostLeaves(Observer):
    """The line is suspected at once, and excused if its result is written back or made a leaf."""

    def __init__(self, findings: Findings) -> None:
        self.findings = findings
        self.has_grad: Notes[bool] = Notes()  # the arrays of tensors whose .grad was read
        self.from_grad: Notes[bool] = Notes()  # arrays computed from a .grad
        self.results: Notes[Line] = Notes()  # tensors computed as w ± something from a .grad
        self.left_behind: Notes[Line] = Notes()  # the arrays of leaves that lost their name
        self.shapes: dict[Line, tuple[int, ...]] = {}  # of each suspected line's result

    def read_grad(self, tensor: Any) -> None:
        line = self.results.get(tensor)
        if tensor._grad is not None:
            self.has_grad[memory_of(tensor)] = self.from_grad[memory_of(tensor._grad)] = True
        elif line and not (tensor.is_leaf and tensor.requires_grad):
            self.findings.add(Mistake.LOST_LEAF, line)

    def computed(self, op: Op, inputs: Sequence[Any], result: Any, options: Any) -> None:
        # `x - eps * x.grad.sign()` makes an adversarial input, which is meant to be a new tensor.
        if kind_of(op) in ("stepwise", "compare") or not any(
            self.from_grad.get(memory_of(x)) for x in inputs
        ):
            return
        self.from_grad[memory_of(result)] = True
        if kind_of(op) in ("add", "sub") and self.has_grad.get(old := memory_of(inputs[0])):
            self.results[result] = line = user_line()
            self.shapes[line] = inputs[0]._array.shape
            if kind_of(op) == "sub" and not current.method and _REBINDS.search(line.code):
                self.left_behind[old] = line
                self.findings.add(Mistake.LOST_LEAF, line)

    def made_leaf(self, leaf: Any) -> None:
        for line, shape in self.shapes.items():
            if shape == leaf.shape:
                self.findings.excuse(Mistake.LOST_LEAF, line)

    def wrote(self, tensor: Any) -> None:
        if line := self.left_behind.get(memory_of(tensor)):
            self.findings.excuse(Mistake.LOST_LEAF, line)

    def assigned(self, tensor: Any, name: str) -> None:
        if name == "data":
            self.made_leaf(tensor)
