"""The command that has a learner build the core."""

import argparse
from typing import Any

_SUMMARY = "write exercises that build the core into a folder; run again, grade them"


def add_commands(subparsers: Any) -> None:
    parser = subparsers.add_parser("learn", help=_SUMMARY, description=_SUMMARY)
    parser.set_defaults(handler=_learn, mistake_status=2)  # 1 means that an exercise fails
    parser.add_argument("folder", metavar="FOLDER", help="the exercises go in FOLDER/core")


def _learn(arguments: argparse.Namespace) -> int:
    from tinygrad_w2v.study.exercises.grading import learn  # other commands start without it

    return learn(arguments.folder)
