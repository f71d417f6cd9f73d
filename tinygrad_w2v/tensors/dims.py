"""Sizes and dimensions, in all the ways that torch lets them be written."""

import math
import operator
from collections.abc import Sequence
from typing import Any

from ..core.ops import Shape
from .arrays import Axes

ALL = slice(None)
Dims = int | Sequence[int] | None


class Size(tuple[int, ...]):
    """The shape of a tensor."""

    __slots__ = ()

    def numel(self) -> int:
        return math.prod(self)

    def __getitem__(self, index: Any) -> Any:
        part = tuple.__getitem__(self, index)
        return Size(part) if type(index) is slice else part

    def __add__(self, other: tuple[Any, ...]) -> "Size":
        return Size(tuple(self) + tuple(other))

    def __radd__(self, other: tuple[Any, ...]) -> "Size":
        return Size(other) + self

    def __repr__(self) -> str:
        return f"torch.Size({list(self)})"


def to_shape(sizes: Sequence[Any], by_keyword: Sequence[int] | None = None) -> Shape:
    """`f(2, 3)`, `f((2, 3))` and `f(size=(2, 3))` all mean (2, 3)."""
    if by_keyword is not None:
        sizes = by_keyword
    elif not sizes:
        raise TypeError("missing the sizes; for a single number, pass ()")
    elif len(sizes) == 1 and isinstance(sizes[0], (tuple, list)):
        sizes = sizes[0]
    return tuple(map(operator.index, sizes))


def is_expanded(array: Any) -> bool:
    """Whether several of its elements are one place in memory, as after `expand`."""
    strides = getattr(array, "strides", ())
    return 0 in strides and any(n > 1 and not step for n, step in zip(array.shape, strides))


def copy_layout(array: Any) -> Any:
    """A copy keeps its original's order in memory, if that has one."""
    return "C" if is_expanded(array) else "K"


def to_axis(dim: int, ndim: int) -> int:
    """`dim` counted from the front. A 0-d tensor takes 0 and -1, as if it had one dimension."""
    ndim = ndim or 1
    if -ndim <= dim < ndim:
        return operator.index(dim) % ndim
    raise IndexError(
        f"Dimension out of range (expected to be in range of [{-ndim}, {ndim - 1}], but got {dim})"
    )


def to_axes(dims: Dims, ndim: int, empty_is_all: bool = True) -> Axes:
    """The axes that `dims` names, in rising order. None names them all, and mostly so does ()."""
    if dims is None:
        return tuple(range(ndim))
    if not isinstance(dims, (tuple, list)):
        axis = to_axis(dims, ndim)  # type: ignore[arg-type]
        return (axis,) if ndim else ()
    axes = sorted({to_axis(dim, ndim) for dim in dims})
    if len(axes) < len(dims):
        raise RuntimeError(f"a dim appears multiple times in the list of dims {list(dims)}")
    return tuple(axes if ndim and (axes or not empty_is_all) else range(ndim))
