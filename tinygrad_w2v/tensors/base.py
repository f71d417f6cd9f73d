"""What the parts of `Tensor` start from. They come before it, and know nothing of each other."""

import inspect
from typing import TYPE_CHECKING, Any

from .. import core
from ..compat import dtypes
from ..compat.lacking import lacks, not_tensors, torch_keywords
from ..compat.node_names import renamed
from ..core.ops import Array, Op, Shape, op

if TYPE_CHECKING:
    from .tensor import Tensor
else:
    Tensor = core.Tensor  # at run time, this much is enough for `isinstance`


def named(method: Any, name: str, doc: str) -> Any:
    """For a method that a function made: what `help()` and error messages show of it."""
    method.__name__, method.__qualname__, method.__doc__ = name, f"Tensor.{name}", doc
    return method


class Family:
    """Some of `Tensor`'s methods. Those that take arguments also take `axis=` and the like."""

    def __init_subclass__(cls) -> None:
        for name, method in list(vars(cls).items()):
            if inspect.isfunction(method) and name[0] != "_" and method.__code__.co_argcount > 1:
                setattr(cls, name, torch_keywords(method))
