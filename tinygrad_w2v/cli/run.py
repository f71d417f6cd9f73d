"""The command that runs a torch script on tinygrad_w2v."""

import argparse
import sys
from contextlib import ExitStack
from typing import Any

from tinygrad_w2v.study.script import redirect_torch, run_as_main

_SUMMARY = "run a Python script whose `import torch` gets tinygrad_w2v"


def add_commands(subparsers: Any) -> None:
    parser = subparsers.add_parser("run", help=_SUMMARY, description=_SUMMARY)
    parser.set_defaults(handler=_run)
    parser.add_argument(
        "--trace", action="store_true", help="print what the first training step did"
    )
    parser.add_argument(
        "--check", action="store_true", help="report silent mistakes, and exit 1 if there are any"
    )
    add_script_argument(parser)


def add_script_argument(parser: argparse.ArgumentParser) -> None:
    """`command` is the script and all that follows it, options and `--` included."""
    parser.add_argument(
        "command", nargs=argparse.PARSER, metavar="SCRIPT", help="the script, then its arguments"
    )


def _run(arguments: argparse.Namespace) -> None:
    script, *args = arguments.command
    redirect_torch()
    if not arguments.trace and not arguments.check:
        sys.exit(run_as_main(script, args))  # at once: the script may have closed stdout

    # Imported here, so that all other commands start without the study tools.
    from tinygrad_w2v.study.mistakes import Findings, Mistake, check
    from tinygrad_w2v.study.tracing import FirstStep

    with ExitStack() as tools:
        if arguments.trace:
            tools.enter_context(FirstStep(_print_trace))
        findings = tools.enter_context(check()) if arguments.check else Findings()
        status = run_as_main(script, args)
    if status:  # the rest of the script might have trained them
        findings.excuse_all(Mistake.NEVER_UPDATED, Mistake.NO_GRADIENT)
    if findings:
        print(findings, file=sys.__stderr__)
    sys.exit(status or (1 if findings else 0))


def _print_trace(trace: object) -> None:
    stream = sys.__stdout__
    if stream and not stream.closed:  # the formulas have signs that not every terminal has
        text = f"\n{trace}\n".encode(stream.encoding, "replace").decode(stream.encoding)
        print(text, file=stream)
