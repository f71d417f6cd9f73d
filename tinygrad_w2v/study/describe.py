"""Putting the graph into words: its nodes, their formulas, and the sizes of gradients."""

import math
from typing import Any

import numpy as np

from ..engine.graph import Node
from ..engine.sparse import Scattered, SparseRows


def operation(node: Node) -> str:
    """The class to read in `ops/`, or the user's own `Function`."""
    function = getattr(getattr(node, "call", node), "function", None)
    return (function if isinstance(function, type) else type(node)).__name__


def formula(node: Node) -> str:
    """An operation and its derivative, as the first line of its class's docstring has them."""
    return (type(node).__doc__ or "").partition("\n")[0].rstrip(".")


def size(array: Any) -> float:
    """The root of the sum of squares, of an array, a sparse gradient or a tensor. None is 0."""
    array = getattr(array, "_array", array)
    if array is None:
        return 0.0
    if isinstance(array, SparseRows):
        array = array.coalesce().values
    elif isinstance(array, Scattered):
        array = array.values
    flat = np.ravel(array, "K").astype(np.float64, copy=False)
    with np.errstate(all="ignore"):
        return math.sqrt(flat.dot(flat))
