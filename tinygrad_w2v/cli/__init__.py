"""The command line: arguments in, one library call, results out."""

import argparse
import os
import sys
from collections.abc import Sequence
from typing import NoReturn

from tinygrad_w2v.cli import compare, run, train, vectors
from tinygrad_w2v.compat.version import __version__

PROGRAM = "tinygrad-w2v"

# Each has add_commands(subparsers), and gives each command a `handler`: a function of the parsed
# arguments that may return an exit status.
COMMAND_MODULES = (train, vectors, run, compare)

_MISTAKES = (ValueError, KeyError, OSError, ImportError, MemoryError, FloatingPointError)
_INTERRUPTED, _PIPE_CLOSED = 130, 141  # what a shell reports for SIGINT and SIGPIPE


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"{self.prog}: {message} (see {self.prog} --help)\n")


def main(argv: Sequence[str] | None = None) -> int:
    """Run one command and return its exit status."""
    parser = _Parser(PROGRAM, description="Train, query and draw word vectors.")
    parser.add_argument("--version", action="version", version=f"{PROGRAM} {__version__}")
    parser.set_defaults(handler=lambda arguments: parser.print_help(), mistake_status=1)
    subparsers = parser.add_subparsers(title="commands", metavar="COMMAND")
    for module in COMMAND_MODULES:
        module.add_commands(subparsers)
    arguments = parser.parse_args(argv)
    try:
        status = arguments.handler(arguments)
        sys.stdout.flush()  # so that a closed pipe shows here, and not as Python exits
        return status or 0
    except KeyboardInterrupt:
        return _INTERRUPTED
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # exit flushes it again
        return _PIPE_CLOSED
    except _MISTAKES as error:
        print(f"{PROGRAM}: {_describe(error)}", file=sys.stderr)
        return arguments.mistake_status


def _describe(error: Exception) -> str:
    if isinstance(error, OSError) and error.strerror:
        message = f"{error.filename}: {error.strerror}" if error.filename else error.strerror
    elif isinstance(error, MemoryError):
        message = str(error) or "out of memory"
    else:
        message = str(error)
    return " ".join(message.splitlines())
