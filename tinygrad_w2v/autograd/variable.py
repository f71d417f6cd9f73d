"""`Variable`, which older programs wrap their tensors in. Every tensor is one."""

import warnings
from typing import Any

from ..tensors import Tensor


class _VariableType(type):
    def __call__(cls, data: Tensor, requires_grad: bool = False, volatile: bool = False) -> Tensor:
        if volatile:
            warnings.warn("volatile has no effect: use `with torch.no_grad():`", stacklevel=2)
        if not isinstance(data, Tensor):
            raise TypeError(f"Variable data has to be a tensor, but got {type(data).__name__}")
        return data.detach().requires_grad_(requires_grad)

    def __instancecheck__(cls, instance: Any) -> bool:
        return isinstance(instance, Tensor)


Variable: Any = _VariableType("Variable", (), {"__doc__": __doc__})
