"""A tensor that a module counts among its weights."""

import copy
from typing import Any, Self

from .. import core
from ..compat.caller import being_made
from ..compat.lacking import refuse_torchs
from ..tensors import Tensor


class Parameter(Tensor, core.Parameter):  # type: ignore[misc]
    """A leaf that requires a gradient. Assign it to a `Module`, and `parameters()` lists it."""

    _wrap = Tensor._wrap  # what is computed from one is a plain Tensor

    def __init__(self, data: Tensor | None = None, requires_grad: bool = True) -> None:
        if data is not None and not isinstance(data, Tensor):
            refuse_torchs(data)
            raise TypeError(f"a Parameter is made from a Tensor, not {type(data).__name__}")
        # A module of torch's that is making this would silently leave it out of its parameters().
        refuse_torchs(*being_made())
        self._become(Tensor() if data is None else data.detach())
        self.requires_grad = requires_grad

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        """As in torch: the values in memory of their own, and no gradient."""
        twin = memo[id(self)] = copy.copy(self)
        twin._array = self.detach().clone()._array
        vars(twin).update(copy.deepcopy(self._attributes(), memo))
        return twin

    def __repr__(self) -> str:
        return f"Parameter containing:\n{super().__repr__()}"
