"""Finding the line of the user's program that the framework is working for."""

import linecache
import os
import sys
import warnings
from collections.abc import Iterator
from itertools import filterfalse, takewhile
from types import FrameType
from typing import NamedTuple

_NOT_THE_USER = {"tinygrad_w2v", "torch", "numpy", "copy", "functools", "contextlib", "random"}


class Line(NamedTuple):
    """A line of the user's program."""

    file: str
    number: int

    @property
    def code(self) -> str:
        """Its text, if the file can be read."""
        return linecache.getline(self.file, self.number).strip()

    @property
    def in_notebook(self) -> bool:
        """Whether it is in a cell that IPython has run."""
        return bool(_live_cell(self.file))

    @property
    def place(self) -> str:
        """Such as "train.py:12"."""
        return f"{_live_cell(self.file) or os.path.basename(self.file)}:{self.number}"

    def __str__(self) -> str:
        return f"{self.place} `{self.code}`" if self.code else self.place


def _live_cell(file: str) -> str:
    """Such as "cell In[3]", if `file` is IPython's made-up name for a cell that it has run."""
    shell = sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None
    label = shell and shell.compile.format_code_name(file)
    return f"cell {label[1]}" if label else ""


def _frames(frame: FrameType | None) -> Iterator[FrameType]:
    while frame is not None:
        yield frame
        frame = frame.f_back


def _is_ours(frame: FrameType) -> bool:
    package, _, module = frame.f_globals.get("__name__", "").partition(".")
    return package in _NOT_THE_USER and not module.startswith("word2vec")


def user_frames() -> Iterator[FrameType]:
    """The user's calls in progress, from the newest out to their script or notebook cell."""
    for frame in filterfalse(_is_ours, _frames(sys._getframe(1))):
        yield frame
        if frame.f_code.co_name == "<module>":
            return


def being_made() -> list[object]:
    """The user's objects whose `__init__` is in progress."""
    return [f.f_locals.get("self") for f in user_frames() if f.f_code.co_name == "__init__"]


def user_line() -> Line:
    """The user's line that is running."""
    for frame in user_frames():
        return Line(frame.f_code.co_filename, frame.f_lineno)
    return Line("?", 0)


def _our_calls() -> list[str]:
    """The names of the functions in progress, from our caller out to the user's line."""
    return [frame.f_code.co_name for frame in takewhile(_is_ours, _frames(sys._getframe(1)))]


def called_function() -> str:
    """The name of the framework's function that the user's line called."""
    return [name for name in _our_calls() if name != "call"][-1]  # "call" is a decorator's wrapper


def warn(message: str) -> None:
    """A warning that names the user's line, however deep in the framework it arises."""
    warnings.warn(message, stacklevel=len(_our_calls()) + 1)
