"""Trying the learner's answers in order, and saying what is wrong with the first that fails."""

import importlib.util
import io
import os
import signal
import sys
import textwrap
import threading
from contextlib import suppress
from pathlib import Path
from traceback import extract_tb
from typing import Any
from unittest.mock import Mock, patch

import numpy as np

from .cases import cases_of, gradient_of
from .holes import COURSE, EXERCISES, find_hole, write_missing

PATIENCE = 3.0  # seconds for one case, where a right answer needs a few thousandths


def learn(folder: str) -> int:
    """Write the exercises into `folder`, or grade those that are there. Return an exit status."""
    engine = Engine(core := Path(folder, "core"))
    written = write_missing(core)
    if len(written) == len(list(core.glob("*.py"))):
        print(f"Wrote {len(EXERCISES)} exercises in {core}. Read its __init__.py, then start at")
        print(f"{_heading(core, EXERCISES[0])}\nRun this command again to have them graded.")
        return 0
    for file in written:
        print(f"{file} was missing, so it has been written afresh.")
    if failure := engine.run("load_core()"):
        print(f"Your core cannot be imported: {failure}")
        return 1
    for exercise in EXERCISES:
        for code, expected in cases_of(exercise):
            if fault := _find_fault(engine, code, expected):
                hint = textwrap.fill(exercise.hint, 100, initial_indent="Hint: ")
                print(f"\n{_heading(core, exercise)}\n{fault}\n{hint}")
                return 1
        print(f"passed {exercise.number:2}: {exercise.title}")
    if fault := _find_fault(engine, **COURSE["skip_gram"]):
        print(f"\nSkip-gram does not train. Has a line outside the exercises changed?\n{fault}")
        return 1
    print("\nAll pass. This is skip-gram, on your own engine:", engine.printed.getvalue(), sep="\n")
    return 0


def _heading(core: Path, exercise: Any) -> str:
    file, line = core / exercise.file, 1
    with suppress(KeyError):  # the learner has renamed it
        line = find_hole(file.read_bytes(), exercise.function)[1][0].lineno
    return f"{file}:{line}: exercise {exercise.number}: {exercise.title}"


def _find_fault(engine: "Engine", code: str, expected: Any) -> str:
    actual = engine.run(code)
    with suppress(TypeError, ValueError):  # it is not numbers
        if np.shape(actual) == np.shape(expected) and np.allclose(actual, expected, 1e-6, 1e-7):
            return ""
    lines = [f"    {line}" for line in code.split("\n")]
    lines += [f"expected: {_show(expected)}", f"actual:   {_show(actual)}"]
    printed = engine.printed.getvalue()[-1000:].splitlines()[-10:]
    return "\n".join(lines + [f"printed:  {line}" for line in printed])


def _show(value: Any) -> str:
    with suppress(TypeError, ValueError):  # it is not numbers
        numbers = np.round(value, 5) + 0  # the sum turns -0.0 into 0.0
        return f"{numbers.tolist()}" + (f", of shape {numbers.shape}" if numbers.ndim else "")
    return str(value)


class Engine:
    """The learner's `core`, in the folder `path`. It may do anything, or never end."""

    def __init__(self, path: Path) -> None:
        self.path, self.folder = path, path.resolve()
        self.names = {f.__name__: f for f in (np.array, Mock, gradient_of, self.load_core)}
        signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job ignores it

    def load_core(self) -> None:
        """Import it as `core`, without putting the learner's other files on the path."""
        for name in [name for name in sys.modules if name.partition(".")[0] == "core"]:
            del sys.modules[name]
        spec: Any = importlib.util.spec_from_file_location("core", self.folder / "__init__.py")
        core = sys.modules["core"] = importlib.util.module_from_spec(spec)
        spec.loader.exec_module(core)
        self.names |= vars(core)

    @np.errstate(all="ignore")
    def run(self, code: str) -> Any:
        """The value of the last line of `code`, or else words for what went wrong, and where.

        What it prints is kept in `self.printed`.
        """
        *lines, last = code.split("\n")
        names, finished = dict(self.names), threading.Event()
        self.printed = io.StringIO()
        streams: Any = dict(stdin=io.StringIO(), stdout=self.printed, stderr=self.printed)
        threading.Thread(target=_stop_if_endless, args=[code, finished], daemon=True).start()
        try:
            with patch.multiple(sys, dont_write_bytecode=True, **streams):
                exec("\n".join(lines), names)
                return eval(last, names)
        except (Exception, SystemExit, KeyboardInterrupt) as error:
            return self._describe(error)
        finally:
            finished.set()

    def _describe(self, error: BaseException) -> str:
        if isinstance(error, NameError) and error.name == "TODO":
            what = "a TODO, still to be written"
        elif isinstance(error, KeyboardInterrupt):
            what = "no end after a long wait, as in an endless loop"
        else:
            what = f"{type(error).__name__}: {getattr(error, 'msg', error)}"
        # An error during an import is the fault of the line being imported, not of what it called.
        frames = sorted(extract_tb(error.__traceback__), key=lambda f: f.name == "<module>")
        places = [(frame.filename, frame.lineno) for frame in frames]
        if isinstance(error, SyntaxError):
            places.append((error.filename or "", error.lineno))
        for file, line in reversed(places):
            if Path(file).parent == self.folder:
                return f"{what}, at {self.path / Path(file).name}:{line}"
        return what


def _stop_if_endless(code: str, finished: threading.Event) -> None:
    """Press Ctrl-C for the learner. A bare `except:` outlasts that, and only an exit ends it."""
    if not finished.wait(PATIENCE):
        signal.raise_signal(signal.SIGINT)
    if not finished.wait(PATIENCE):
        print(f"\nStopped, as in an endless loop, in:\n{code}", file=sys.__stdout__, flush=True)
        os._exit(1)
