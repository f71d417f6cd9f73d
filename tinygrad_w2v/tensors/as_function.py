"""Turning the method `x.exp()` into the function `torch.exp(x)`."""

import functools
from collections.abc import Callable
from typing import Any, TypeVar

from ..compat.lacking import check_was_tensor, lacks, not_tensors, translate_keywords
from .promotion import NUMBERS, result_type
from .tensor import Tensor

Result = TypeVar("Result")


def as_function(method: Callable[..., Result], number_first: bool = False) -> Callable[..., Result]:
    """With `number_first`, the first argument may be a number, as in `torch.pow(2, x)`."""
    bare = getattr(method, "__wrapped__", method)  # the keywords are translated here instead

    @functools.wraps(bare)
    def function(input: Any, *args: Any, **keywords: Any) -> Result:
        if keywords:
            if (out := keywords.pop("out", None)) is not None:
                return _write_into(out, function(input, *args, **keywords))
            translate_keywords(keywords)
        if not isinstance(input, Tensor):
            if not number_first or not isinstance(input, NUMBERS):
                raise not_tensors(bare.__name__, input)
            other = (*args, *keywords.values(), input)[0]
            input = Tensor()._operand(input, result_type(input, other))
        try:
            return bare(input, *args, **keywords)
        except AttributeError as error:
            check_was_tensor(error, bare, (*args, *keywords.values()))
            raise

    return function


def _write_into(out: Any, result: Any) -> Any:
    if not isinstance(result, Tensor) or (out.shape, out.dtype) != (result.shape, result.dtype):
        raise lacks("out= for anything but one tensor of the result's own shape and dtype")
    if result.requires_grad:
        raise RuntimeError("functions with out=... arguments don't support differentiation")
    return out.copy_(result)
