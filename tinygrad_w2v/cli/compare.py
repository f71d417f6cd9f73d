"""The command that runs a script on torch and on tinygrad_w2v, and compares the two."""

import argparse
from typing import Any

from tinygrad_w2v.cli.run import add_script_argument

_SUMMARY = "run a script on torch and on tinygrad_w2v, and find the first number that differs"


def add_commands(subparsers: Any) -> None:
    parser = subparsers.add_parser("compare", help=_SUMMARY, description=_SUMMARY)
    parser.set_defaults(handler=_compare, mistake_status=2)  # 1 means that the runs differ
    add_script_argument(parser)


def _compare(arguments: argparse.Namespace) -> int:
    from tinygrad_w2v.study.compare.launch import compare_script  # other commands start without it

    status, message = compare_script(*arguments.command)
    print(message)
    return status
