"""Trying the learner's answers in order, and saying what is wrong with the first that fails."""

import textwrap
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np

from .cases import cases_of
from .holes import COURSE, EXERCISES, find_hole, write_missing
from .running import Engine


def learn(folder: str) -> int:
    """Write the exercises into `folder`, or grade those that are there. Return an exit status."""
    engine = Engine(core := Path(folder, "core"))
    written = write_missing(core)
    if len(written) == len(list(core.glob("*.py"))):
        print(f"Wrote {len(EXERCISES)} exercises in {core}. Read its __init__.py, then start at")
        print(f"{_heading(core, EXERCISES[0])}\nRun this command again to have them graded.")
        return 0
    for file in written:
        print(f"{file} was missing, so it has been written afresh.")
    if failure := engine.run("load_core()"):
        print(f"Your core cannot be imported: {failure}")
        return 1
    for exercise in EXERCISES:
        for code, expected in cases_of(exercise):
            if fault := _find_fault(engine, code, expected):
                hint = textwrap.fill(exercise.hint, 100, initial_indent="Hint: ")
                print(f"\n{_heading(core, exercise)}\n{fault}\n{hint}")
                return 1
        print(f"passed {exercise.number:2}: {exercise.title}")
    if fault := _find_fault(engine, **COURSE["skip_gram"]):
        print(f"\nSkip-gram does not train. Has a line outside the exercises changed?\n{fault}")
        return 1
    print("\nAll pass. This is skip-gram, on your own engine:", engine.printed.getvalue(), sep="\n")
    return 0


def _heading(core: Path, exercise: Any) -> str:
    file, line = core / exercise.file, 1
    with suppress(KeyError):  # the learner has renamed it
        line = find_hole(file.read_bytes(), exercise.function)[1][0].lineno
    return f"{file}:{line}: exercise {exercise.number}: {exercise.title}"


def _find_fault(engine: Engine, code: str, expected: Any) -> str:
    actual = engine.run(code)
    with suppress(TypeError, ValueError):  # it is not numbers
        if np.shape(actual) == np.shape(expected) and np.allclose(actual, expected, 1e-6, 1e-7):
            return ""
    lines = [f"    {line}" for line in code.split("\n")]
    lines += [f"expected: {_show(expected)}", f"actual:   {_show(actual)}"]
    printed = engine.printed.getvalue()[-1000:].splitlines()[-10:]
    return "\n".join(lines + [f"printed:  {line}" for line in printed])


def _show(value: Any) -> str:
    with suppress(TypeError, ValueError):  # it is not numbers
        numbers = np.round(value, 5) + 0  # the sum turns -0.0 into 0.0
        return f"{numbers.tolist()}" + (f", of shape {numbers.shape}" if numbers.ndim else "")
    return str(value)
