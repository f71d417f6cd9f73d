"""Putting the graph into words: its nodes, what they saved, and their gradients."""

import math
import sys
from typing import Any

import numpy as np

from ..core.ops import argument_names
from ..tensors.memory import storage_of
from ..tensors.sparse_rows import SparseRows
from ..tensors.traced import Kept
from ..tensors.watch import numbers

_MOST_NUMBERS = 4  # an array of up to this many is written out


def storage(tensor: Any) -> Any:
    """The array that a tensor shares with its views, its `.data` and its `.detach()`."""
    return storage_of(tensor._array)


def size(array: Any) -> float:
    """The root of the sum of squares, of an array, a sparse gradient or a tensor. None is 0."""
    array = getattr(array, "_array", array)
    array = array.coalesce() if type(array) is SparseRows else array
    flat = np.ravel(0 if array is None else numbers(array), "K").astype(float, copy=False)
    return math.sqrt(np.vdot(flat, flat))


def spelled(array: Any) -> str:
    """One or a few numbers, written out. Nothing, if there are more."""
    array = getattr(array, "_array", array)
    if type(array) is SparseRows or np.size(array := numbers(array)) > _MOST_NUMBERS:
        return ""
    return ", ".join(f"{number:.4g}" for number in np.ravel(array).tolist())


def sized(array: Any) -> str:
    """Its size, and its few numbers if they say more, as a sign does."""
    length, few = f"{size(array):.4g}", spelled(array)
    return length if few in ("", length) else f"{length} ({few})"


def saved(node: Any) -> str:
    """The arrays and numbers that the node holds for its formulas, under their names there."""
    held: dict[str, Any] = {}
    for _, derivative, values in node.edges:
        numbered = [f"saved_tensors[{at}]" for at in range(len(values))]  # as a Function has them
        names = argument_names(derivative.formula)[1:] if derivative.needs else numbered
        for name, value in zip(names, values):
            held |= vars(value) if type(value) is Kept else {name: getattr(value, "_array", value)}
    shown = [
        f"{name} = {spelled(value)}" if spelled(value) else f"{name} of shape {np.shape(value)}"
        for name, value in held.items()
        if type(value) in (np.ndarray, int, float) or isinstance(value, np.number)
    ]
    return "; ".join(shown)


def printable(text: str, stream: Any = None) -> str:
    """With nothing in it that the stream, or else standard output, cannot encode."""
    encoding = getattr(stream or sys.stdout, "encoding", None) or "utf-8"
    text = text if "→".encode(encoding, "ignore") else text.replace("→", "->")
    return text.encode(encoding, "backslashreplace").decode(encoding)
