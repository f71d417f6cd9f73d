"""The few numpy calls that every layer needs, made quiet and quick."""

import contextvars
import math
from collections.abc import Callable
from typing import Any

import numpy as np

Array = np.ndarray
Shape = tuple[int, ...]
Axes = tuple[int, ...]

# torch makes inf and NaN without a warning. numpy keeps its warning switches in a context
# variable, and running in a copy of a prepared context is ten times cheaper than np.errstate.
_QUIET = contextvars.Context()
_QUIET.run(np.seterr, all="ignore")


def quiet() -> Callable[..., Any]:
    """`quiet()(function, *args)` calls the function with numpy's warnings off."""
    return _QUIET.copy().run


def sum_over(x: Array, axes: Axes) -> Array:
    """Sum over `axes`, which are in rising order, keeping each with length 1."""
    return np.add.reduce(x, axes, keepdims=True)


def max_over(x: Array, axes: Axes) -> Array:
    """The largest of floats over `axes`, keeping each with length 1."""
    return np.maximum.reduce(x, axes, keepdims=True, initial=-math.inf)


def masked(x: Array, keep: Array) -> Array:
    """`x` where `keep` is true and 0 elsewhere.

    `x * keep` would turn inf into NaN and `np.where` is slow, so multiply the bits as integers.
    """
    return (x.view(f"i{x.itemsize}") * keep).view(x.dtype)
