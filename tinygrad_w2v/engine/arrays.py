"""The few numpy calls that every layer needs, made quiet and quick."""

import contextvars
import functools
import math
from typing import Any

import numpy as np

Array = np.ndarray
Shape = tuple[int, ...]
Axes = tuple[int, ...]

# torch makes inf and NaN without a warning. numpy keeps its warning switches in a context
# variable, and running in a copy of a prepared context is ten times cheaper than np.errstate.
_QUIET = contextvars.Context()
_QUIET.run(np.seterr, all="ignore")
_QUIET.run(np.setbufsize, 1024)  # broadcasting copies rows shorter than this through a buffer
quiet = _QUIET.copy  # `quiet().run(function, *args)` calls it with numpy's warnings off
_QUIET_SETTINGS = tuple(_QUIET.items())

# glibc hands freed memory back to the system, and a step then spends up to half its time getting
# it again. After one block of the largest size that it adapts to, it keeps up to 64 MB instead.
np.empty(2**25 - 2**16, np.uint8)

_INTEGERS = {size: np.dtype(f"i{size}") for size in (1, 2, 4, 8)}


def quiet_here() -> contextvars.Context:
    """Like `quiet()`, for users' code such as hooks: it keeps their other settings."""
    context = contextvars.copy_context()
    for variable, value in _QUIET_SETTINGS:
        context.run(variable.set, value)
    return context


@functools.lru_cache(256)
def constant(number: float, dtype: np.dtype[Any]) -> Array:
    """`number` as an array. Converting it takes numpy as long as a small operation does."""
    return np.array(number + 0, dtype)  # + 0, as the cache cannot tell -0.0 from 0.0


def clipped(x: Array, low: Any, high: Any) -> Array:
    """`x.clip(low, high)`. Given both bounds, numpy is four times as quick on floats."""
    if x.dtype.kind == "f":
        low = constant(-math.inf, x.dtype) if low is None else low
        high = constant(math.inf, x.dtype) if high is None else high
    return x.clip(low, high)


def masked(x: Array, keep: Array) -> Array:
    """`x` where `keep` is true and 0 elsewhere.

    `x * keep` would turn inf into NaN and `np.where` is slow, so multiply the bits as integers.
    """
    return (x.view(_INTEGERS[x.itemsize]) * keep).view(x.dtype)


def within(x: Array, start: float, stop: float) -> bool:
    """Whether start <= x < stop throughout. On short arrays, argmin is far quicker than min."""
    if x.size <= 1:
        return not x.size or start <= x.item() < stop
    return start <= x.item(x.argmin()) and x.item(x.argmax()) < stop


def outside(positions: Array, size: int) -> int:
    """The first that is not from 0 to size - 1, for an error message."""
    return positions[(positions < 0) | (positions >= size)][0]
