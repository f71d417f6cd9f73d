"""A tensor that a module counts among its weights."""

from typing import Any, Self

from .. import core
from .._tensor import Tensor


class Parameter(Tensor, core.Parameter):  # type: ignore[misc]
    """A leaf that requires a gradient. Assign it to a `Module`, and `parameters()` lists it."""

    _wrap = Tensor._wrap  # type: ignore[assignment]  # what is computed from one is a plain Tensor

    def __init__(self, data: Tensor | None = None, requires_grad: bool = True) -> None:
        if data is not None and not isinstance(data, Tensor):
            raise TypeError(f"a Parameter is made from a Tensor, not {type(data).__name__}")
        self._become(Tensor() if data is None else data)
        self.requires_grad = requires_grad

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        twin = super().__deepcopy__(memo)
        twin.grad = None  # as in torch, a copied model starts without gradients
        return twin

    def __repr__(self) -> str:
        return f"Parameter containing:\n{super().__repr__()}"
