"""Finding the line of the user's program that the framework is working for."""

import linecache
import os
import sys
import warnings
from collections.abc import Iterator
from types import FrameType
from typing import NamedTuple

_NOT_THE_USER = {"tinygrad_w2v", "torch", "numpy", "copy", "functools", "contextlib", "random"}


class Line(NamedTuple):
    file: str
    number: int

    @property
    def code(self) -> str:
        return linecache.getline(self.file, self.number).strip()

    @property
    def in_notebook(self) -> bool:
        return bool(_live_cell(self.file))

    @property
    def place(self) -> str:
        return f"{_live_cell(self.file) or os.path.basename(self.file)}:{self.number}"

    def __str__(self) -> str:
        return f"{self.place} `{self.code}`" if self.code else self.place


def _live_cell(file: str) -> str:
    """Such as "cell In[3]", if `file` is IPython's made-up name for a cell that it has run."""
    shell = sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None
    label = shell and shell.compile.format_code_name(file)
    return f"cell {label[1]}" if label else ""


def _frames() -> Iterator[tuple[FrameType, bool]]:
    """The calls in progress, newest first, each with whether it is the user's."""
    frame: FrameType | None = sys._getframe()
    while frame is not None:
        package, _, module = frame.f_globals.get("__name__", "").partition(".")
        yield frame, package not in _NOT_THE_USER or module.startswith("word2vec")
        frame = frame.f_back


def user_frames() -> Iterator[FrameType]:
    """The user's calls in progress, from the newest out to their script or notebook cell."""
    for frame, is_users in _frames():
        if is_users:
            yield frame
            if frame.f_code.co_name == "<module>":
                return


def user_line() -> Line:
    for frame in user_frames():
        return Line(frame.f_code.co_filename, frame.f_lineno)
    return Line("?", 0)


def called_function() -> str:
    """The name of the framework's function that the user's line called."""
    name = ""
    for frame, is_users in _frames():
        if is_users:
            break
        if frame.f_code.co_name != "call":  # a decorator's wrapper
            name = frame.f_code.co_name
    return name


def warn(message: str) -> None:
    """A warning that names the user's line, however deep in the framework it arises."""
    depth = next((depth for depth, (_, is_users) in enumerate(_frames()) if is_users), 1)
    warnings.warn(message, stacklevel=depth)
