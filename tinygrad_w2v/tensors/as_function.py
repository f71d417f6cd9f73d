"""Turning the method `x.exp()` into the function `torch.exp(x)`."""

import functools
from collections.abc import Callable
from typing import Any, TypeVar

from ..compat.lacking import lacks, not_tensors
from .promotion import NUMBERS, result_type
from .tensor import Tensor

Result = TypeVar("Result")


def as_function(method: Callable[..., Result], number_first: bool = False) -> Callable[..., Result]:
    """With `number_first`, the first argument may be a number, as in `torch.pow(2, x)`."""

    @functools.wraps(method)
    def function(input: Any, *args: Any, out: Any = None, **keywords: Any) -> Result:
        if not isinstance(input, Tensor):
            if not number_first or not isinstance(input, NUMBERS):
                raise not_tensors(method.__name__, input)
            other = (*args, *keywords.values(), input)[0]
            input = Tensor()._operand(input, result_type(input, other))
        result = method(input, *args, **keywords)
        return result if out is None else _write_into(out, result)

    return function


def _write_into(out: Any, result: Any) -> Any:
    if not isinstance(result, Tensor) or (out.shape, out.dtype) != (result.shape, result.dtype):
        raise lacks("out= for anything but one tensor of the result's own shape and dtype")
    if result.requires_grad:
        raise RuntimeError("functions with out=... arguments don't support differentiation")
    return out.copy_(result)
