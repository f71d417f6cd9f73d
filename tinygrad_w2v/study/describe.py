"""Putting the graph into words: its nodes, their formulas, and the sizes of gradients."""

import ast
import functools
import inspect
import math
import textwrap
from typing import Any

import numpy as np

from ..compat.node_names import title_of
from ..tensors.memory import storage_of
from ..tensors.sparse_rows import SparseRows
from ..tensors.watch import numbers


def memory_of(tensor: Any) -> Any:
    """The array that a tensor shares with its views, its `.data` and its `.detach()`."""
    return storage_of(tensor._array)


def operation(node: Any) -> str:
    """The name of the node's operation, or of the user's own `Function`."""
    return title_of(node.op)


def formula(node: Any) -> str:
    """The formulas that the node runs, read from their source so that they cannot differ."""
    if node.op is None or hasattr(node, "function"):
        return f"{operation(node)}.backward" if node.op else "grad += dy"
    inputs = dict(zip(node.op.derivatives, node.op.names[1:]))
    lines = (f"d{inputs.get(each, 'x')} = {_source(each.formula)}" for _, each, _ in node.edges)
    return "; ".join(dict.fromkeys(lines))


@functools.lru_cache(1024)
def _source(function: Any) -> str:
    """A lambda's body, or a call of a named function."""
    code = function.__code__
    call = f"{function.__name__}({', '.join(inspect.signature(function).parameters)})"
    try:
        tree = ast.parse(textwrap.dedent("".join(inspect.findsource(code)[0])))
    except (OSError, SyntaxError):  # as for one typed at the prompt
        return call
    places = [(line, column) for line, _, column, end in code.co_positions() if end]
    for node in ast.walk(tree):
        if isinstance(node, ast.Lambda) and node.lineno == code.co_firstlineno:
            start, end = (node.lineno, node.col_offset), (node.end_lineno, node.end_col_offset)
            if function.__name__ == "<lambda>" and all(start <= at <= end for at in places):
                return ast.unparse(node.body)
    return call


def size(array: Any) -> float:
    """The root of the sum of squares, of an array, a sparse gradient or a tensor. None is 0."""
    array = getattr(array, "_array", array)
    if array is None:
        return 0.0
    if isinstance(array, SparseRows):
        array = array.coalesce().values
    flat = np.ravel(numbers(array), "K").astype(np.float64, copy=False)
    with np.errstate(all="ignore"):
        return math.sqrt(flat.dot(flat))
