"""Joining tensors end to end, or side by side."""

import copy
import functools
from collections.abc import Sequence
from typing import Any

import numpy as np

from ...core.ops import Derivative
from ..base import Array, Op, Tensor, dtypes, not_tensors, torch_keywords
from ..dims import ALL, to_axis


class _Part(Derivative):
    """Each input's gradient is its own part of dy."""

    needs = [-2, -1]

    def __init__(self, position: int) -> None:
        self.position = position

    def formula(self, dy: Array, axis: int, parts: Sequence[Any]) -> Array:
        return dy[(ALL,) * axis + (parts[self.position],)]


def join(*arguments: Any) -> Array:
    """The arrays, then an axis, and where each lies along it: a slice for cat, or a number."""
    *arrays, axis, parts = arguments
    if type(parts[0]) is slice:
        y = np.concatenate(arrays, axis)  # in its inputs' layout, which torch keeps for pictures
        is_channels_last = y.ndim == 4 and y.transpose(0, 2, 3, 1).flags.c_contiguous
        return y if is_channels_last else np.asarray(y, order="C")
    return np.asarray(np.moveaxis(np.array(arrays), 0, axis) if axis else arrays, order="C")


@functools.lru_cache(16)
def _joining(name: str, count: int) -> Op:
    """`op` takes a fixed number of inputs, so these are put together by hand."""
    joining = copy.copy(_JOIN)
    joining.name, joining.derivatives = name, [_Part(position) for position in range(count)]
    return joining


_JOIN = Op(join, {})


def _same_dtype(tensors: Sequence[Tensor], name: str) -> Sequence[Tensor]:
    if not isinstance(tensors, (list, tuple)):
        raise TypeError(f"{name}() needs a list or tuple of Tensors, not {type(tensors).__name__}")
    if not tensors:
        raise (ValueError if name == "cat" else RuntimeError)(f"{name}() expects a non-empty list")
    try:
        found = {tensor._array.dtype for tensor in tensors}
    except AttributeError as error:
        raise not_tensors(name, error.obj) from None
    dtype = functools.reduce(dtypes.promote, found)
    return tensors if len(found) == 1 else [tensor._cast(dtype) for tensor in tensors]


@torch_keywords
def cat(tensors: Sequence[Tensor], dim: int = 0) -> Tensor:
    """Join tensors end to end, along a dimension that they have."""
    tensors = _same_dtype(tensors, "cat")
    # Programs start from `tensor([])` and append to it, so that fits any shape.
    shape = next((x._array.shape for x in tensors if x._array.shape != (0,)), (0,))
    if not all(x._array.ndim for x in tensors):
        raise RuntimeError("zero-dimensional tensors cannot be concatenated: use torch.stack")
    axis = 0 if shape == (0,) else to_axis(dim, len(shape))
    inputs, parts, end = [], [], 0
    for x in tensors:
        if x._array.shape == (0,):
            x = x.reshape(*shape[:axis], 0, *shape[axis + 1 :])
        inputs.append(x)
        parts.append(slice(end, end := end + sum(x._array.shape[axis : axis + 1])))
    return inputs[0]._apply(_joining("cat", len(inputs)), inputs, axis, parts)


@torch_keywords
def stack(tensors: Sequence[Tensor], dim: int = 0) -> Tensor:
    """Join tensors of one shape along a new dimension."""
    tensors = _same_dtype(tensors, "stack")
    axis, count = to_axis(dim, tensors[0]._array.ndim + 1), len(tensors)
    return tensors[0]._apply(_joining("stack", count), tensors, axis, range(count))
