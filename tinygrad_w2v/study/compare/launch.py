"""Starting the two runs in like surroundings, and collecting the verdict."""

import os
import signal
import subprocess
import sys
import tempfile
import threading
from contextlib import ExitStack, suppress
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from ...running.notebook import read_code
from .files import Mirror

# A run starts in another folder, so it is given this process's path to find the same modules.
_START = "import sys; sys.path[:] = {}; from {}.side import main; main(*sys.argv[1:])"
# Sets get the same order in both runs, and `plt.show()` does not wait for a click.
_SETTINGS = {"PYTHONHASHSEED": "0", "MPLBACKEND": "agg", "PYTHONUNBUFFERED": "1"}
# Idle threads spin, so two libraries' pools would fight for the cores.
_SETTINGS |= {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1", "MKL_NUM_THREADS": "1"}
_NOTE = "The script's writes are thrown away, but not what a subprocess or C library writes to:"

Verdict = tuple[int, str]  # an exit status (0: agree; 1: differ; 2: cannot say), and a message


def compare_script(path: str, *args: str) -> Verdict:
    """Run a script on both libraries. What it prints on torch goes to standard error."""
    read_code(path, path)  # a missing script is one error, not one from each run
    if not find_spec("torch"):
        raise ImportError('compare needs torch: pip install ".[test]"')
    with tempfile.TemporaryDirectory() as scratch, ExitStack() as stack:
        theirs, ours = (Mirror(Path(scratch, name).resolve()) for name in ("torch", "tinygrad_w2v"))
        linked = ["absolute paths", "../*", *sorted(theirs.copy_folder() | ours.copy_folder())]
        print(_NOTE, ", ".join(linked[:20] + ["..."] * (len(linked) > 20)), file=sys.stderr)
        receiving, sending = os.pipe()
        errors = stack.enter_context(open(Path(scratch, "errors"), "w+", errors="replace"))
        command = [os.path.abspath(path), path, *args]
        on_torch = _start(stack, theirs, sending, command, stdout=2)
        on_ours = _start(stack, ours, receiving, command, stdout=subprocess.DEVNULL, stderr=errors)
        threading.Thread(target=_share_input, args=[on_torch, on_ours], daemon=True).start()
        if ending := on_ours.wait():
            errors.seek(0)
            print("On tinygrad_w2v:\n", *list(errors)[-50:], sep="", end="", file=sys.stderr)
        with suppress(FileNotFoundError):
            status, _, message = (ours.home / "verdict").read_text("utf-8").partition(" ")
            return int(status), message
        return 1, f"The run on tinygrad_w2v stopped abruptly, with status {ending}."


def _start(stack: ExitStack, files: Mirror, pipe: int, command: list[str], **options: Any) -> Any:
    """Start the run that its home is named after. It and its children end when `stack` closes."""
    code = _START.format([os.path.abspath(folder) for folder in sys.path], __package__)
    command = [sys.executable, "-c", code, str(files.home), str(pipe), *command]
    options |= dict(cwd=files.twin("."), env=os.environ | _SETTINGS | {"TMPDIR": str(files.home)})
    options |= dict(stdin=subprocess.PIPE, bufsize=0, pass_fds=[pipe], start_new_session=True)
    run = stack.enter_context(subprocess.Popen(command, **options))
    stack.enter_context(suppress(ProcessLookupError, PermissionError))  # none may be left to kill
    stack.callback(os.killpg, run.pid, signal.SIGKILL)
    os.close(pipe)
    return run


def _share_input(*runs: Any) -> None:
    # An OSError means that a run has ended, or that there is no standard input.
    with suppress(OSError, ValueError), runs[0].stdin, runs[1].stdin:
        while chunk := os.read(0, 512):  # small enough that a pipe takes all of it or none
            for run in runs:
                run.stdin.write(chunk)
