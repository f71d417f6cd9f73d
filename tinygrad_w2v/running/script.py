"""Running a script or notebook as `python` would, except that `import torch` gets tinygrad_w2v.

Like `python`, this takes over the process: the script's threads and exit handlers outlive its last
line, so `sys.argv`, `__main__` and the redirection are not put back.
"""

import __future__

import builtins
import importlib
import os
import sys
import traceback
from collections.abc import Sequence
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from types import ModuleType
from typing import Any

from .notebook import read_code


def redirect_torch() -> None:
    """From now on, `torch` and `torch.x.y` are other names of tinygrad_w2v's own modules."""
    for name in [name for name in sys.modules if name.partition(".")[0] == "torch"]:
        del sys.modules[name]
    sys.meta_path.insert(0, _TorchImporter())


def redirect_in_ipython() -> None:
    """What `%load_ext tinygrad_w2v` does. Names that are bound to torch cannot be taken back."""
    from IPython.core.error import UsageError  # shown as one line, with no traceback

    if getattr(sys.modules.get("torch"), "__name__", "") == "torch":
        raise UsageError("the real torch is already loaded: restart the kernel, and run this first")
    redirect_torch()


class _TorchImporter:
    def find_spec(self, name: str, path: Any, target: Any = None) -> ModuleSpec | None:
        package, dot, rest = name.partition(".")
        # Our own name comes here too: `from torch.nn import LSTM` tries tinygrad_w2v.nn.LSTM.
        if package in ("torch", "tinygrad_w2v") and rest and not PathFinder.find_spec(name, path):
            missing = f"torch.{rest}"
            raise ModuleNotFoundError(f"tinygrad_w2v does not have {missing}", name=missing)
        if package != "torch":
            return None
        loader: Any = self
        return ModuleSpec(name, loader, loader_state=f"tinygrad_w2v{dot}{rest}")

    def create_module(self, spec: ModuleSpec) -> None:
        """Let Python make a blank module."""

    def exec_module(self, module: Any) -> None:
        """Put our module in the blank one's place. A second copy would have a second `Tensor`."""
        ours = sys.modules[module.__name__] = importlib.import_module(module.__spec__.loader_state)
        vars(ours).setdefault("__path__", [])  # torch's may be a package: ask us about its parts


def run_as_main(path: str, args: Sequence[str], shown_as: str = "") -> int:
    """Do as `python path *args`, and return the exit status. Tracebacks name `shown_as`."""
    file = os.path.join(os.getcwd(), path)
    parts = read_code(path, shown_as or file)
    main = sys.modules["__main__"] = ModuleType("__main__")
    vars(main).update(__file__=file, __cached__=None, __builtins__=builtins, __annotations__={})
    main.__loader__ = SourceFileLoader("__main__", file)
    sys.argv = [path, *args]
    if not sys.flags.safe_path:
        sys.path[0] = os.path.dirname(os.path.realpath(path))
    if path.lower().endswith(".ipynb"):
        os.chdir(os.path.dirname(file))  # as Jupyter does
        vars(main)["display"] = print
        sys.excepthook = traceback.print_exception  # the built-in one shows only lines of files
    futures = 0
    try:
        for name, source in parts:
            code = compile(source, name, "exec", futures, dont_inherit=True)
            futures |= code.co_flags & __future__.annotations.compiler_flag  # no other matters
            exec(code, vars(main))
    except SystemExit as request:
        if request.code is None or isinstance(request.code, int):
            return request.code or 0
        print(request.code, file=sys.stderr)
        return 1
    except BaseException as error:
        frames = error.__traceback__ and error.__traceback__.tb_next  # all but this function's
        sys.excepthook(type(error), error.with_traceback(frames), frames)
        return 130 if isinstance(error, KeyboardInterrupt) else 1
    return 0
