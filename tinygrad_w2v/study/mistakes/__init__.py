"""Mistakes that let a program run. Each file watches for one family of them."""

from collections.abc import Iterator
from contextlib import contextmanager

from .findings import Findings, Mistake
from .kept_graphs import KeptGraphs
from .loss_inputs import LossInputs
from .lost_leaves import LostLeaves
from .updates import Updates


@contextmanager
def check() -> Iterator[Findings]:
    """Watch the training inside a `with` block. After it, the findings can be printed."""
    findings = Findings()
    with (
        LostLeaves(findings) as lost,
        Updates(findings, lost.left_behind) as updates,
        KeptGraphs(findings, updates),
        LossInputs(findings),
    ):
        yield findings
        updates.judge_all()
