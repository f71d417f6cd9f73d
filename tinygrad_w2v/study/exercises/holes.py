"""Making the exercises from the installed core, which carries no marks: a hole is found by name."""

import ast
import textwrap
import tomllib
from pathlib import Path
from types import SimpleNamespace
from typing import Any

CORE = Path(__file__).parents[2] / "core"
COURSE = tomllib.loads(Path(__file__).with_name("course.toml").read_text("utf-8"))
EXERCISES = [SimpleNamespace(number=n, **table) for n, table in enumerate(COURSE["exercise"], 1)]


def write_missing(core: Path) -> list[Path]:
    """Write those of the exercises' files that the folder `core` lacks, and return them."""
    files = [core / source.name for source in sorted(CORE.glob("*.py"))]
    missing = [file for file in files if not file.exists()]
    if 2 * len(missing) > len(files) and any(core.glob("[!.]*")):
        raise ValueError(f"{core} holds something other than the exercises: give another folder")
    core.mkdir(parents=True, exist_ok=True)
    for file in missing:
        source = _with_holes(file.name)
        with open(file, "x", encoding="utf-8") as new:
            new.write(source)
    return missing


def find_hole(source: str | bytes, function: str) -> tuple[Any, list[Any]]:
    """The definition of `function`, such as "Leaf.backward", and the parts that a learner writes:
    an operation's formulas, or else the body."""
    node: Any = ast.parse(source)
    for name in function.split("."):
        node = {getattr(child, "name", None): child for child in node.body}[name]
    return node, node.decorator_list or node.body


def _with_holes(file: str) -> str:
    source = (CORE / file).read_text("utf-8")
    for function in dict.fromkeys(each.function for each in EXERCISES if each.file == file):
        node, parts = find_hole(source, function)
        lines, start, blank = source.splitlines(), parts[0].lineno - 1, "TODO"
        indent = " " * (node.col_offset if node.decorator_list else parts[0].col_offset)
        if node.decorator_list:
            formulas = [f"{keyword.arg}=lambda dy: TODO" for keyword in parts[0].keywords]
            blank = f"@op({', '.join(formulas)})"
        while lines[start - 1].lstrip().startswith("#"):  # the answer's comments go with it
            start -= 1
        tasks = [_comment(each, indent) for each in EXERCISES if each.function == function]
        lines[start : parts[-1].end_lineno] = [*tasks, indent + blank]
        source = "\n".join(lines) + "\n"
    return source


def _comment(exercise: Any, indent: str) -> str:
    lines = [f"Exercise {exercise.number}: {exercise.title}."]
    lines += textwrap.wrap(exercise.task, 98 - len(indent))
    return textwrap.indent("\n".join(lines), indent + "# ")
