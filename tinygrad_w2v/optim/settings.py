"""The settings of the built-in optimizers: taking them, checking them and applying them."""

import functools
from inspect import Parameter, Signature
from typing import Any

import numpy as np

from ..compat.lacking import torch_keywords
from ..tensors.sparse_rows import SparseRows
from .optimizer import Group, Optimizer, Params

_NOT_NEGATIVE = "lr lr_decay eps alpha rho momentum weight_decay initial_accumulator_value".split()


class BuiltIn(Optimizer):
    """An optimizer whose constructor, and what `help()` says of it, follow from four tables.

    `_settings` has the arguments after `params`, with their defaults, and `_keywords` those that
    must be given by name. `_fixed` has what a group holds though nobody chooses it. `_last` is
    how torch's groups end: it picks from `_fixed`, and gives the order in which a state is printed.
    """

    _settings: Group = {}
    _keywords: Group = dict(maximize=False)
    _fixed: Group = dict(foreach=None, fused=None, capturable=False, differentiable=False)
    _last = ""

    def __init_subclass__(cls: Any) -> None:
        super().__init_subclass__()
        usual, named = Parameter.POSITIONAL_OR_KEYWORD, Parameter.KEYWORD_ONLY
        arguments = [Parameter("params", usual)]
        for kind, table in (usual, cls._settings), (named, cls._keywords):
            arguments += [Parameter(name, kind, default=table[name]) for name in table]
        cls._signature = Signature(arguments)
        cls.__signature__ = cls._signature if cls.__init__ is BuiltIn.__init__ else None

    @torch_keywords
    def __init__(self: Any, params: Params, *args: Any, **keywords: Any) -> None:
        given = self._signature.bind(params, *args, **keywords).arguments
        values, last = self._fixed | self._settings | self._keywords | given, self._last.split()
        for name in _NOT_NEGATIVE:
            if not values.get(name, 0) >= 0:
                title = "learning rate" if name == "lr" else f"{name} value"
                raise ValueError(f"Invalid {title}: {values[name]}. It must be 0 or more")
        if not all(0 <= beta < 1 for beta in values.get("betas", ())):
            raise ValueError(f"Invalid betas: {values['betas']}. Each must be from 0 to below 1")
        names = [name for name in self._settings if name not in last] + last
        super().__init__(params, {name: values[name] for name in names})
        self._set_up(**self.defaults)

    def _set_up(self, *args: Any, **settings: Any) -> None:
        """The end of the constructor, for an optimizer's own checks and first state."""


def with_decay(grad: Any, weight: Any, group: Group) -> Any:
    """The gradient to descend: reversed if maximizing, and pulling the weights toward 0."""
    if group.get("maximize"):
        grad = grad * -1
    if not group.get("weight_decay") or group.get("decoupled_weight_decay"):
        return grad
    if type(grad) is SparseRows:
        raise RuntimeError("weight_decay option is not compatible with sparse gradients")
    return grad + float(group["weight_decay"]) * weight


@functools.lru_cache(64)
def constant(number: float, dtype: np.dtype[Any]) -> Any:
    """A setting as an array. Converting it takes numpy as long as a small operation does."""
    return np.array(number, dtype)
