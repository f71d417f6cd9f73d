"""A sum of losses that holds on to the graphs of many steps."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from ...compat.caller import Line, user_frames, user_line
from ...compat.node_names import kind_of
from ...compat.notes import Notes
from ...core.graph import Node, Parts
from ...core.ops import Op
from ...tensors.walk import sources
from ..events import Observer
from .findings import Findings, Mistake
from .updates import Updates


@dataclass
class _Terms:
    """The scalars, such as losses, that a value was computed from."""

    steps: dict[Any, int]  # for each call stack that made one: how many updates had come before
    backward_ran: bool = False  # through one of them
    summed_at: Line | None = None


class KeptGraphs(Observer):
    """The sign is a sum of two numbers that the same code computed, with an update between."""

    def __init__(self, findings: Findings, updates: Updates) -> None:
        self.findings, self.updates = findings, updates
        self.terms: Notes[_Terms] = Notes()

    def computed(self, op: Op, inputs: Sequence[Any], result: Any, options: Any) -> None:
        if not result.requires_grad or (result.numel() > 1 and kind_of(op) != "join"):
            return
        parts = list(filter(None, map(self.terms.get, sources(result._node))))
        terms = _Terms({}, backward_ran=any(part.backward_ran for part in parts))
        if not parts and result.numel() == 1:
            place = tuple((frame.f_code, frame.f_lineno) for frame in user_frames())
            terms.steps[place] = self.updates.count
        adds = kind_of(op) == "add" or (kind_of(op) == "join" and terms.backward_ran)
        for part in parts:
            if adds and any(terms.steps.get(at, step) != step for at, step in part.steps.items()):
                line = user_line()
                self.findings.add(Mistake.KEPT_GRAPHS, line)
                terms.summed_at = None if terms.backward_ran else line
            terms.steps |= part.steps
        if terms.steps:
            self.terms[result._node] = terms

    def visited(self, node: Node, grad: Any, parts: Parts) -> None:
        if terms := self.terms.get(node):
            terms.backward_ran = True
            if terms.summed_at:  # the graphs were kept for this backward pass
                self.findings.excuse(Mistake.KEPT_GRAPHS, terms.summed_at)
