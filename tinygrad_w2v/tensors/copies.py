"""`copy`, `deepcopy` and `pickle` of a tensor."""

import copy
from typing import Any

import numpy as np

from .base import Array, Tensor
from .memory import address, span, storage_of


class Copies:
    def _attributes(self) -> dict[str, Any]:
        """What the user has hung on this tensor."""
        return {name: value for name, value in vars(self).items() if name != "_accumulator"}

    def __reduce__(self: Tensor) -> tuple[Any, ...]:
        state = self._array.view(), self.requires_grad, self._attributes()
        return object.__new__, (type(self),), state

    def __setstate__(self: Tensor, state: tuple[Array, bool, dict[str, Any]]) -> None:
        self._become(self._wrap(state[0]))
        vars(self.requires_grad_(state[1])).update(state[2])

    def __deepcopy__(self: Tensor, memo: dict[int, Any]) -> Tensor:
        """Tensors that share memory and are copied together share the copy."""
        if not self.is_leaf:
            raise RuntimeError(
                "Only Tensors created explicitly by the user (graph leaves) support the deepcopy "
                "protocol. Use clone(), or detach() it first."
            )
        twin = memo[id(self)] = copy.copy(self)
        twin._array = _copy_on_shared_storage(self._array, memo)
        twin._grad = copy.deepcopy(self._grad, memo)
        vars(twin).update(copy.deepcopy(self._attributes(), memo))
        return twin


def _copy_on_shared_storage(array: Any, memo: dict[Any, Any]) -> Any:
    if type(array) is not Array or not array.size:
        return array.copy()
    storage = storage_of(array)
    key = "storage", id(storage)
    if key not in memo:
        memo[key] = span(storage).copy(), storage  # held, so that its id is not used again
    offset = address(array) - address(storage)
    return np.ndarray(array.shape, array.dtype, memo[key][0], offset, array.strides)
