"""A notebook's cells as plain Python, with IPython's own lines taken out. IPython is not needed."""

import ast
import json
import linecache
import re
import textwrap
from pathlib import Path
from typing import Any

# `!ls`, `%magic`, `files = !ls`, `torch.sum?`, and `pip install`, which needs no sign.
_IPYTHON = re.compile(r"([\w., ]+=\s*)?[!%]|\?|pip |[\w.*]+\?+$")
# These only measure or hide the code that follows them, so it runs without them, once.
_WRAPPER = re.compile(r"%%capture.*|%%?(timeit|time|prun)\b( +-[nrpls] *\w+| +--?[\w-]+)* *")
# These only change what is shown, so passing over them is not worth a word.
_DISPLAY = r"%(matplotlib|config|\w*load_ext|autoreload|%html|%latex|%markdown)|\?|\S+\?$"
_SAY = "__import__('sys').stderr.write('{}: passed over `' + {!r} + '`\\n')"
_IS_CODE = {"code": True, "markdown": False, "raw": False}


def read_code(path: str, shown_as: str) -> list[tuple[str, Any]]:
    """The parts to compile and run in turn, each with its name for tracebacks.

    A script is one part. A notebook has one for each statement, as in IPython, so that a
    `__future__` import may stand anywhere. Its cells are numbered as by Jupyter's "Run All".
    """
    if not path.lower().endswith(".ipynb"):
        return [(shown_as, Path(path).read_bytes())]
    try:
        cells = json.loads(Path(path).read_bytes())["cells"]
        sources = ["".join(cell["source"]) for cell in cells if _IS_CODE[cell["cell_type"]]]
    except (ValueError, LookupError, TypeError, RecursionError) as error:
        raise ValueError(f"{path} is not a notebook in Jupyter's format 4 ({error})") from None
    parts: list[tuple[str, Any]] = []
    for number, source in enumerate(filter(str.strip, sources), 1):
        name = f"{shown_as}, cell {number}"
        lines = _to_python(textwrap.dedent(re.sub("\r\n?", "\n", source)), f"cell {number}")
        linecache.cache[name] = 0, None, [f"{line}\n" for line in lines], name  # for tracebacks
        try:
            parts += [(name, ast.Module([each], [])) for each in ast.parse("\n".join(lines)).body]
        except SyntaxError:  # which shows when the cell's turn comes
            parts.append((name, "\n".join(lines)))
    return parts


def _to_python(source: str, cell: str) -> list[str]:
    """Mend the lines that Python refuses, so a `%` in a string or a formula is never touched."""
    lines = source.lstrip("\n").split("\n")
    while (at := _first_refused(lines)) is not None:
        if not (sign := _IPYTHON.match(line := lines[at].strip())):
            break  # a plain syntax error
        indent = lines[at][: lines[at].index(line)]
        if _WRAPPER.match(line, sign.end(1) if sign[1] else 0):
            lines[at] = indent + _WRAPPER.sub("", line, count=1)
            continue
        lines[at] = indent + ("pass" if re.match(_DISPLAY, line) else _SAY.format(cell, line))
        if line.startswith("%%"):  # the rest of the cell is in another language
            del lines[at + 1 :]
        while line.endswith("\\") and at + 1 < len(lines):
            at += 1
            line, lines[at] = lines[at].rstrip(), ""
    return lines


def _first_refused(lines: list[str]) -> int | None:
    if lines[0].startswith("%%"):  # Python might stumble first on a later line, of HTML say
        return 0
    try:
        ast.parse("\n".join(lines))
    except SyntaxError as error:
        return min(error.lineno or 1, len(lines)) - 1
    return None
