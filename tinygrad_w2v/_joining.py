"""Functions of several tensors, which are no one tensor's method."""

import functools
from collections.abc import Sequence
from typing import Any

from ._tensor import Tensor
from ._tensor.dims import to_axis
from ._tensor.elementwise import condition_picks
from ._tensor.products import mixed_dtypes
from .compat import dtypes
from .compat.lacking import lacks, torch_keywords
from .ops.einsum import Einsum
from .ops.shapes import Cat, Stack


def is_tensor(obj: Any) -> bool:
    return isinstance(obj, Tensor)


def _same_dtype(tensors: Sequence[Tensor], name: str) -> Sequence[Tensor]:
    if not isinstance(tensors, (list, tuple)):
        raise TypeError(f"{name}() needs a list or tuple of Tensors, not {type(tensors).__name__}")
    if not tensors:
        raise (ValueError if name == "cat" else RuntimeError)(f"{name}() expects a non-empty list")
    try:
        found = {tensor._array.dtype for tensor in tensors}
    except AttributeError as error:
        raise TypeError(f"{name}() expected Tensors, but got {type(error.obj).__name__}") from None
    if len(found) == 1:
        return tensors
    dtype = functools.reduce(dtypes.promote, found)
    return [tensor._cast(dtype) for tensor in tensors]


@torch_keywords
def cat(tensors: Sequence[Tensor], dim: int = 0) -> Tensor:
    """Join tensors end to end, along a dimension that they have."""
    tensors = _same_dtype(tensors, "cat")
    # Programs start from `tensor([])` and append to it, so that fits any shape.
    shaped = [tensor for tensor in tensors if tensor._array.shape != (0,)]
    if not shaped:
        return tensors[0]._apply(Cat(0), *tensors[1:])
    if not all(tensor._array.ndim for tensor in shaped):
        raise RuntimeError("zero-dimensional tensors cannot be concatenated: use torch.stack")
    shape = list(shaped[0]._array.shape)
    axis = to_axis(dim, len(shape))
    shape[axis] = 0
    first, *rest = (t.reshape(shape) if t._array.shape == (0,) else t for t in tensors)
    return first._apply(Cat(axis), *rest)


concat = concatenate = cat


@torch_keywords
def split(tensor: Tensor, split_size_or_sections: Any, dim: int = 0) -> tuple[Tensor, ...]:
    """The reverse of `cat`."""
    return tensor.split(split_size_or_sections, dim)


@torch_keywords
def stack(tensors: Sequence[Tensor], dim: int = 0) -> Tensor:
    """Join tensors of one shape along a new dimension."""
    first, *rest = _same_dtype(tensors, "stack")
    return first._apply(Stack(to_axis(dim, first._array.ndim + 1)), *rest)


@torch_keywords
def where(condition: Tensor, input: Any = None, other: Any = None) -> Any:
    """`input` where the condition holds, else `other`. With neither, the places where it holds."""
    if not isinstance(condition, Tensor):
        raise TypeError(f"where(): the condition must be a Tensor, not {type(condition).__name__}")
    if input is None and other is None:
        return condition.nonzero(as_tuple=True)
    return condition_picks(condition, input, other)


@torch_keywords
def einsum(equation: str, *operands: Any) -> Tensor:
    """A sum of products in index notation, such as "bd,bkd->bk"."""
    if len(operands) == 1 and isinstance(operands[0], (list, tuple)):
        operands = tuple(operands[0])
    inputs, arrow, result = equation.replace(" ", "").partition("->")
    terms = inputs.split(",")
    if "." in equation or any(len(set(term)) < len(term) for term in terms):
        raise lacks("einsum with `...`, or with a letter twice in one operand")
    if not arrow:
        result = "".join(sorted(c for c in inputs if c != "," and inputs.count(c) == 1))
    first, *rest = operands
    for other in rest:
        if other.dtype is not first.dtype:
            raise mixed_dtypes(first, other)
    first._require_floating("einsum", NotImplementedError)
    return first._apply(Einsum(terms, result), *rest)
