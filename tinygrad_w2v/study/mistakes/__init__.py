"""Mistakes that let a program run.

Each is one function, which hears the events named in its `@on`. Its docstring is the report: a
title, why it matters, and the fix. `run.py` keeps the books that they share.
"""

from . import evaluation, losses, untrained, updates
from .run import Run
