"""Starting the two runs in like surroundings, and collecting the verdict."""

import os
import subprocess
import sys
import tempfile
import threading
from collections import deque
from collections.abc import Sequence
from contextlib import ExitStack, suppress
from importlib.util import find_spec
from pathlib import Path
from typing import Any, NamedTuple

from .files import copy_working_folder

# A run starts in another folder, so it is given this process's path to find the same modules.
_START = "import sys; sys.path[:] = {}; from {}.side import main; main(*sys.argv[1:])"
# Sets get the same order in both runs, and `plt.show()` does not wait for a click.
_SETTINGS = {"PYTHONHASHSEED": "0", "MPLBACKEND": "agg", "PYTHONUNBUFFERED": "1"}
# Idle threads spin, so two libraries' pools would fight for the cores.
_SETTINGS |= {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1", "MKL_NUM_THREADS": "1"}


class Verdict(NamedTuple):
    status: int  # 0: the runs agree; 1: they differ; 2: they could not be compared
    message: str


def compare_script(path: str, args: Sequence[str] = ()) -> Verdict:
    """Run a script on both libraries. What it prints on torch goes to standard error."""
    Path(path).read_bytes()  # a missing script is one error, not one from each run
    if not find_spec("torch"):
        raise ImportError('compare needs torch: pip install ".[test]"')
    with tempfile.TemporaryDirectory() as scratch, ExitStack() as stack:
        theirs, ours = Path(scratch, "torch"), Path(scratch, "tinygrad_w2v")
        receiving, sending = os.pipe()
        errors = stack.enter_context(open(Path(scratch, "errors"), "w+", errors="replace"))
        command = [os.path.abspath(path), path, *args]
        runs = [
            _start(stack, theirs, sending, command, stdout=2),
            _start(stack, ours, receiving, command, stdout=subprocess.DEVNULL, stderr=errors),
        ]
        inputs = [run.stdin for run in runs]
        threading.Thread(target=_share_input, args=[inputs], daemon=True).start()
        ending = runs[1].wait()
        verdict = Verdict(1, f"The run on tinygrad_w2v stopped abruptly, with status {ending}.")
        with suppress(FileNotFoundError):
            status, _, message = (ours / "verdict").read_text("utf-8").partition(" ")
            verdict = Verdict(int(status), message)
        if ending:
            errors.seek(0)
            print("On tinygrad_w2v:\n", *deque(errors, 50), sep="", end="", file=sys.stderr)
        return verdict


def _start(stack: ExitStack, home: Path, pipe: int, command: list[str], **streams: Any) -> Any:
    """Start the run that `home` is named after. It ends, at the latest, when `stack` closes."""
    code = _START.format([os.path.abspath(folder) for folder in sys.path], __package__)
    run = subprocess.Popen(
        [sys.executable, "-c", code, str(home), str(pipe), *command],
        cwd=copy_working_folder(home),
        env=os.environ | _SETTINGS | {"TMPDIR": str(home)},
        pass_fds=[pipe],
        stdin=subprocess.PIPE,
        bufsize=0,
        **streams,
    )
    os.close(pipe)
    stack.callback(run.wait)
    stack.callback(run.kill)
    return run


def _share_input(inputs: list[Any]) -> None:
    with suppress(OSError):  # a run has ended, or there is no standard input
        while chunk := os.read(0, 512):  # small enough that a pipe takes all of it or none
            for pipe in inputs:
                pipe.write(chunk)
    for pipe in inputs:
        pipe.close()
