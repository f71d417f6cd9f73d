"""Mistakes that let a program run.

Each is one function, which hears the events named in its `@on`. Its docstring is the report: a
title, why it matters, and the fix. `run.py` keeps the books that they share.
"""

from collections.abc import Iterator
from contextlib import contextmanager

from . import evaluation, losses, untrained, updates
from .findings import Findings
from .run import Run


@contextmanager
def check() -> Iterator[Findings]:
    """Watch the training inside a `with` block. After it, the findings can be printed."""
    with Run() as run:
        yield run.findings
        run.judge(ended=True)
