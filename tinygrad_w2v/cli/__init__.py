"""The command line: arguments in, one library call, results out."""

import os
import signal
import sys
from collections.abc import Sequence
from contextlib import ExitStack, suppress
from threading import current_thread, main_thread
from typing import Any

from tinygrad_w2v.cli import parsing, study, train, vectors
from tinygrad_w2v.compat.version import __version__

PROGRAM = "tinygrad-w2v"
_ABOUT = "PyTorch's training loop on numpy, small enough to learn from, with word2vec built on it."

# Each has add_commands(subparsers), and gives each command a `handler`: a function of the parsed
# arguments that may return an exit status.
COMMAND_MODULES = (study, train, vectors)

_MISTAKES = (ValueError, KeyError, OSError, ImportError, MemoryError, FloatingPointError)


def main(argv: Sequence[str] | None = None) -> int:
    """Run one command and return its exit status."""
    parser = parsing.Parser(PROGRAM, description=_ABOUT)
    parser.add_argument("--version", action="version", version=f"{PROGRAM} {__version__}")
    parser.set_defaults(handler=lambda arguments: parser.print_help(), mistake_status=1)
    subparsers = parser.add_subparsers(title="commands", metavar="COMMAND", dest="subcommand")
    for module in COMMAND_MODULES:
        module.add_commands(subparsers)
    arguments = parser.parse_args(argv)
    with ExitStack() as stack:
        if arguments.subcommand != "run":  # a script gets the process as `python` would give it
            _prepare(stack)
        try:
            if sys.stdout is None and getattr(arguments, "output", None) == "-":
                raise ValueError("cannot write -: standard output is closed")
            status = arguments.handler(arguments)
            print(end="", flush=True)  # so that a closed pipe shows here, and not as Python exits
            return status or 0
        except KeyboardInterrupt:
            return 130  # what a shell reports for SIGINT
        except BrokenPipeError:
            return 141  # and for SIGPIPE
        except _MISTAKES as error:
            with suppress(OSError):
                print(f"{PROGRAM}: {_describe(error)}", file=sys.stderr)
            return arguments.mistake_status


def _prepare(stack: ExitStack) -> None:
    """Until the stack closes, let no signal leave drafts behind, and no stream stop the work."""
    for stop in {signal.SIGTERM, getattr(signal, "SIGHUP", signal.SIGTERM)}:
        # nohup ignores SIGHUP, and only the main thread may handle a signal.
        if signal.getsignal(stop) == signal.SIG_DFL and current_thread() is main_thread():
            signal.signal(stop, lambda number, frame: sys.exit(128 + number))
            stack.callback(signal.signal, stop, signal.SIG_DFL)
    if sys.stderr is None:  # closed, and print would take standard output in its place
        sys.stderr = open(os.devnull, "w")  # noqa: SIM115
    if hasattr(sys.stdout, "reconfigure"):
        sys.stdout.reconfigure(errors="backslashreplace")  # cp1252 lacks most letters
    stack.callback(_finish, sys.stdout)
    stack.callback(_finish, sys.stderr)


def _finish(stream: Any) -> None:
    """Drop what a stream cannot take, which Python would report as it exits."""
    try:
        print(end="", file=stream, flush=True)
    except OSError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


def _describe(error: Exception) -> str:
    message = str(error) or ("out of memory" if isinstance(error, MemoryError) else repr(error))
    if isinstance(error, OSError) and error.strerror:
        message = f"{error.filename}: {error.strerror}" if error.filename else error.strerror
    return " ".join(message.splitlines())
