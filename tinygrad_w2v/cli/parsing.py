"""What the commands' parsers share."""

import argparse
from typing import Any, NoReturn


class Parser(argparse.ArgumentParser):
    """A parser that reports wrong usage in one line."""

    def error(self, message: str) -> NoReturn:
        self.exit(2, f"{self.prog}: {message} (see {self.prog} --help)\n")


def add_command(subparsers: Any, handler: Any, **defaults: Any) -> Any:
    """Add a command that has its handler's name and docstring. Return its `add_argument`."""
    about = handler.__doc__ or ""
    summary = about[:1].lower() + about[1:-1]
    parser = subparsers.add_parser(handler.__name__, help=summary, description=about)
    parser.set_defaults(handler=handler, **defaults)
    return parser.add_argument


def count(text: str) -> int:
    """The type of an option such as `--limit N`."""
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"expected a whole number of at least 1, not {text!r}")
    return int(text)
