"""The commands for studying: run, compare and learn.

Each imports its own tools, so that the other commands start without them.
"""

import argparse
import sys
from contextlib import ExitStack
from typing import Any

from tinygrad_w2v.cli.parsing import add_command
from tinygrad_w2v.running.script import redirect_torch, run_as_main


def add_commands(subparsers: Any) -> None:
    """For compare and learn, status 1 is a verdict, so a mistake in using them gives 2."""
    to_run = add_command(subparsers, run)
    to_run("--trace", action="store_true", help="print what the first training step did")
    to_run("--check", action="store_true", help="report silent mistakes, and exit 1 if any")
    for add in to_run, add_command(subparsers, compare, mistake_status=2):
        # PARSER takes all that follows, options and `--` included.
        add("command", nargs=argparse.PARSER, metavar="SCRIPT", help="and then its own arguments")
    to_learn = add_command(subparsers, learn, mistake_status=2)
    to_learn("folder", metavar="FOLDER", help="the exercises go in FOLDER/core")


def run(arguments: argparse.Namespace) -> None:
    """Run a Python script or notebook whose `import torch` gets tinygrad_w2v."""
    script, *args = arguments.command
    redirect_torch()
    if not arguments.trace and not arguments.check:
        sys.exit(run_as_main(script, args))  # at once: the script may have closed stdout

    from tinygrad_w2v.study import check, tracing

    with ExitStack() as tools:
        if arguments.trace:
            tools.enter_context(tracing.FirstStep())
        findings = tools.enter_context(check()) if arguments.check else check()
        status = run_as_main(script, args)
    if status:  # the rest of the script might have trained them
        findings.cut_short()
    if findings:
        print(findings, file=sys.__stderr__)
    sys.exit(status or (1 if findings else 0))


def compare(arguments: argparse.Namespace) -> int:
    """Run a script on torch and on tinygrad_w2v, and find the first number that differs."""
    from tinygrad_w2v.study.compare.launch import compare_script

    status, message = compare_script(*arguments.command)
    print(message)
    return status


def learn(arguments: argparse.Namespace) -> int:
    """Write exercises that build the core into a folder; run again, grade them."""
    from tinygrad_w2v.study.exercises import grading

    return grading.learn(arguments.folder)
