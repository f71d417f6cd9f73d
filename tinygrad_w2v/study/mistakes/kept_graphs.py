"""A sum of losses that holds on to the graphs of many steps."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from ..._caller import Line, user_frames, user_line
from ..._notes import Notes
from ...engine.graph import Grads, Node, Op
from ...ops.arithmetic import Add
from ...ops.shapes import Cat, Stack
from ..events import Observer
from .findings import Findings, Mistake
from .updates import Updates


@dataclass
class _Terms:
    """The single numbers that went into one: for each place in the program, in which step."""

    steps: dict[Any, int]
    spent: bool = False  # whether a backward pass has been through one of them
    summed_at: Line | None = None


class KeptGraphs(Observer):
    """The sign is a sum of two numbers that the same code computed, with an update between."""

    def __init__(self, findings: Findings, updates: Updates) -> None:
        self.findings, self.updates = findings, updates
        self.terms: Notes[_Terms] = Notes()

    def computed(self, op: Op, inputs: Sequence[Any], result: Any) -> None:
        if not result.requires_grad or (result.numel() > 1 and not isinstance(op, (Stack, Cat))):
            return
        parts = list(filter(None, map(self.terms.get, op.sources)))
        terms = _Terms({}, spent=any(part.spent for part in parts))
        if not parts and result.numel() == 1:
            place = tuple((frame.f_code, frame.f_lineno) for frame in user_frames())
            terms.steps[place] = self.updates.count
        adds = isinstance(op, Add) or (isinstance(op, (Stack, Cat)) and terms.spent)
        for part in parts:
            across = any(terms.steps.get(place, step) != step for place, step in part.steps.items())
            if across and adds:
                line = user_line()
                self.findings.add(Mistake.KEPT_GRAPHS, line)
                terms.summed_at = None if terms.spent else line
            terms.steps |= part.steps
        if terms.steps:
            self.terms[op] = terms

    def visited(self, node: Node, grad: Any, parts: Grads) -> None:
        if terms := self.terms.get(node):
            terms.spent = True
            if terms.summed_at:  # the graphs were kept for this backward pass
                self.findings.acquit(Mistake.KEPT_GRAPHS, terms.summed_at)
