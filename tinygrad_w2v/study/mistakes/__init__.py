"""Mistakes that let a program run. Each file watches for one family of them."""

from collections.abc import Iterator
from contextlib import contextmanager

from .findings import Findings, Mistake
from .kept_graphs import KeptGraphs
from .loss_inputs import LossInputs
from .lost_leaves import LostLeaves
from .untrained import Untrained
from .updates import Updates


@contextmanager
def check() -> Iterator[Findings]:
    """Watch the training inside a `with` block. After it, the findings can be printed."""
    findings = Findings()
    with (
        LostLeaves(findings) as lost,
        Updates(findings) as updates,
        Untrained(findings, updates, lost.left_behind) as untrained,
        KeptGraphs(findings, updates),
        LossInputs(findings),
    ):
        yield findings
        untrained.judge_the_rest()
