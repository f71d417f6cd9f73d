"""Running a few lines on the learner's engine, whatever that engine may do."""

import importlib.util
import io
import os
import sys
import threading
import time
from pathlib import Path
from traceback import extract_tb
from typing import Any

import numpy as np

PATIENCE = 5.0  # seconds for one case, where a right answer needs a few thousandths


class Failure(Exception):
    """What the learner's code did in place of giving a value, and where."""


class _Stuck(BaseException):
    """Raised inside the learner's code, where `except Exception` does not catch it."""


class Engine:
    """The learner's `core`, in the folder `path`."""

    def __init__(self, path: Path) -> None:
        self.path, self.folder, self.printed = path, os.path.realpath(path), io.StringIO()
        self.names: dict[str, Any] = dict(array=np.array, load=self._load)

    def _load(self) -> None:
        """Import it as `core`, without putting the learner's other files on the path."""
        for name in [name for name in sys.modules if name.partition(".")[0] == "core"]:
            del sys.modules[name]
        spec: Any = importlib.util.spec_from_file_location("core", Path(self.folder, "__init__.py"))
        core = sys.modules["core"] = importlib.util.module_from_spec(spec)
        spec.loader.exec_module(core)
        self.names |= vars(core)

    @np.errstate(all="ignore")
    def run(self, code: str) -> Any:
        """The value of the last line of `code`. What it prints is kept in `self.printed`."""
        *lines, last = code.split("\n")
        names, deadline = dict(self.names), time.monotonic() + PATIENCE

        def watch(frame: Any, *_: Any) -> Any:
            if os.path.dirname(frame.f_code.co_filename) != self.folder:
                return None
            if time.monotonic() > deadline:
                raise _Stuck
            frame.f_trace_opcodes = True  # `while True: pass` never comes to a new line
            return watch

        before = sys.stdin, sys.stdout, sys.stderr, sys.dont_write_bytecode, sys.gettrace()
        sys.stdout = sys.stderr = self.printed = io.StringIO()
        sys.stdin, sys.dont_write_bytecode = io.StringIO(), True
        (last_resort := threading.Timer(2 * PATIENCE, _give_up, [code])).start()
        sys.settrace(watch)
        try:
            exec("\n".join(lines), names)
            return eval(last, names)
        except (Exception, SystemExit, _Stuck) as error:
            raise Failure(self._describe(error)) from None
        finally:
            sys.settrace(before[-1])
            last_resort.cancel()
            sys.stdin, sys.stdout, sys.stderr, sys.dont_write_bytecode = before[:-1]

    def _describe(self, error: BaseException) -> str:
        if isinstance(error, NameError) and error.name == "TODO":
            what = "a TODO, still to be written"
        elif isinstance(error, _Stuck):
            what = f"no end after {PATIENCE:g} seconds, as in an endless loop"
        else:
            what = f"{type(error).__name__}: {getattr(error, 'msg', error)}"
        # An error during an import is the fault of the line being imported, not of what it called.
        frames = sorted(extract_tb(error.__traceback__), key=lambda f: f.name == "<module>")
        places = [(frame.filename, frame.lineno) for frame in frames]
        if isinstance(error, SyntaxError):
            places.append((error.filename or "", error.lineno))
        for file, line in reversed(places):
            if Path(file).parent == Path(self.folder):
                return f"{what}, at {self.path / Path(file).name}:{line}"
        return what


def _give_up(code: str) -> None:
    """A bare `except:` or a long sleep has outlasted `_Stuck`, so only an exit can end it."""
    print(f"\nStopped, as in an endless loop, in:\n{code}", file=sys.__stdout__, flush=True)
    os._exit(1)
