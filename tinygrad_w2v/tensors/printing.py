"""Showing a tensor the way torch shows it."""

from collections.abc import Callable
from types import SimpleNamespace
from typing import Any

import numpy as np

from ..compat.node_names import node_name
from .base import Array, Tensor, dtypes

_OPENING = "tensor("
_Style = Callable[[Any], str]


# A tensor with more elements than the threshold shows only its edges.
_DEFAULTS: Any = dict(precision=4, threshold=1000, edgeitems=3, linewidth=80, sci_mode=None)
_PROFILES: Any = dict(default={}, short=dict(precision=2, edgeitems=2), full=dict(threshold=np.inf))
_options = SimpleNamespace(**_DEFAULTS)


def set_printoptions(
    precision: int | None = None,
    threshold: float | None = None,
    edgeitems: int | None = None,
    linewidth: int | None = None,
    profile: str | None = None,
    sci_mode: bool | None = None,
) -> None:
    """Choose how tensors print: the digits, and how much of a large one is shown."""
    if profile is not None:
        vars(_options).update(_DEFAULTS | _PROFILES[profile])
    given = dict(precision=precision, threshold=threshold, edgeitems=edgeitems, linewidth=linewidth)
    changes = {name: value for name, value in given.items() if value is not None}
    vars(_options).update(changes, sci_mode=sci_mode)


def _number_style(shown: Array) -> tuple[_Style, int]:
    """One way to write all of these numbers, and the width that lines them up."""
    style: _Style = str
    numbers = shown.reshape(-1)
    if shown.dtype.kind == "f":
        numbers = numbers[np.isfinite(numbers) & (numbers != 0)].astype(np.float64)
        whole = bool((numbers == np.ceil(numbers)).all())
        least, most = (float(f(np.abs(numbers))) if len(numbers) else 1 for f in (np.min, np.max))
        scientific = _options.sci_mode
        if scientific is None:
            scientific = most / least > 1000 or most > 1e8 or least < 1e-4
        if scientific and len(numbers):
            style = f"{{:.{_options.precision}e}}".format
        else:
            style = "{:#.0f}".format if whole else f"{{:.{_options.precision}f}}".format
    return style, max(map(len, map(style, numbers.tolist())), default=1)


def _elements(array: Array, indent: int) -> str:
    """The nested brackets. `indent` is the column at which they open."""
    if not array.size:
        return "[]"
    edge = _options.edgeitems
    cut = [array.size > _options.threshold and size > 2 * edge for size in array.shape]
    for axis, size in enumerate(array.shape):
        if cut[axis]:
            array = array.take([*range(edge), *range(size - edge, size)], axis)
    style, width = _number_style(array)

    return _nest(array.tolist(), cut, lambda number: style(number).rjust(width), width, indent)


def _nest(values: Any, cut: list[bool], write: _Style, width: int, indent: int) -> str:
    """`cut` says for each remaining dimension whether its middle has been left out."""
    if not cut:
        return write(values)
    parts = [_nest(value, cut[1:], write, width, indent + 1) for value in values]
    if cut[0]:
        parts.insert(_options.edgeitems, " ..." if len(cut) == 1 else "...")
    if len(cut) == 1:
        per_line = max(1, (_options.linewidth - indent) // (width + 2))
        parts = [", ".join(parts[i : i + per_line]) for i in range(0, len(parts), per_line)]
    separator = "," + "\n" * max(1, len(cut) - 1) + " " * (indent + 1)
    return f"[{separator.join(parts)}]"


def _close(text: str, notes: list[str], own_line: bool) -> str:
    """Add the notes, such as the dtype, each on the last line if it fits there."""
    used = len(text) - text.rfind("\n") + 1
    for note in notes:
        if own_line or used + len(note) + 2 > _options.linewidth:
            text += ",\n" + " " * len(_OPENING) + note
            used, own_line = len(_OPENING) + len(note), False
        else:
            text += ", " + note
            used += len(note) + 2
    return text + ")"


def _part(name: str, array: Array) -> str:
    opening = f"{name}={_OPENING}"
    size = "" if array.size else f", size={array.shape}"
    return f"{opening}{_elements(array, len(_OPENING) + len(opening))}{size})"


class Printing:
    def __repr__(self: Tensor) -> str:
        array: Any = self._array
        notes = []
        implied = [dtypes.get_default_dtype()]
        if self.is_sparse:
            body = f"{_part('indices', array.rows[None])},\n       {_part('values', array.values)}"
            notes += [f"size={array.shape}", f"nnz={len(array.rows)}"]
        else:
            body = _elements(array, len(_OPENING))
            if array.size:
                implied += [dtypes.int64, dtypes.bool]
            elif array.ndim != 1:
                notes.append(f"size={array.shape}")
        if self.dtype not in implied:
            notes.append(f"dtype={self.dtype}")
        if self.is_sparse:
            notes.append("layout=torch.sparse_coo")
        if not self.is_leaf:
            notes.append(f"grad_fn=<{node_name(self._node)}>")
        elif self.requires_grad:
            notes.append("requires_grad=True")
        return _close(_OPENING + body, notes, own_line=self.is_sparse)

    def __format__(self: Tensor, spec: str) -> str:
        return object.__format__(self, spec) if self._array.ndim else format(self.item(), spec)
