"""The command that runs a torch script on tinygrad_w2v."""

import argparse
import sys
from typing import Any

from tinygrad_w2v.study.script import run_script

_SUMMARY = "run a Python script whose `import torch` gets tinygrad_w2v"


def add_commands(subparsers: Any) -> None:
    parser = subparsers.add_parser("run", help=_SUMMARY, description=_SUMMARY)
    parser.set_defaults(handler=_run)
    add_script_argument(parser)


def add_script_argument(parser: argparse.ArgumentParser) -> None:
    """`command` is the script and all that follows it, options and `--` included."""
    parser.add_argument(
        "command", nargs=argparse.PARSER, metavar="SCRIPT", help="the script, then its arguments"
    )


def _run(arguments: argparse.Namespace) -> None:
    script, *args = arguments.command
    sys.exit(run_script(script, args))  # at once: the script may have closed or replaced stdout
