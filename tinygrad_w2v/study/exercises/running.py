"""Running a few lines on the learner's engine, whatever that engine may do."""

import importlib.util
import io
import os
import signal
import sys
import threading
from pathlib import Path
from traceback import extract_tb
from typing import Any
from unittest.mock import Mock, patch

import numpy as np

from .cases import gradient_of

PATIENCE = 3.0  # seconds for one case, where a right answer needs a few thousandths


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
