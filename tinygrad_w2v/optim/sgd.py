"""Stochastic gradient descent."""

from typing import Any

from .. import core
from ..compat.lacking import torch_keywords
from ..core.optim import descend
from ..tensors import Tensor
from .optimizer import Group, Optimizer, Params, check_not_negative, with_decay


class SGD(Optimizer, core.SGD):
    """weight −= lr · grad. With momentum, a running sum of gradients takes grad's place."""

    @torch_keywords
    def __init__(
        self,
        params: Params,
        lr: float = 1e-3,
        momentum: float = 0,
        dampening: float = 0,
        weight_decay: float = 0,
        nesterov: bool = False,
        *,
        maximize: bool = False,
    ) -> None:
        check_not_negative(lr=lr, momentum=momentum, weight_decay=weight_decay)
        if nesterov and (momentum <= 0 or dampening != 0):
            raise ValueError("Nesterov momentum requires a momentum and zero dampening")
        settings = dict(lr=lr, momentum=momentum, dampening=dampening, weight_decay=weight_decay)
        settings |= dict(nesterov=nesterov, maximize=maximize)
        self._first_steps: dict[Tensor, int] = {}
        super().__init__(params, settings | dict(foreach=None, differentiable=False, fused=None))

    def update_parameter(self, param: Tensor, grad: Any, group: Group) -> None:
        """Take one step downhill."""
        grad = with_decay(grad, param._array, group)
        if group["momentum"]:
            grad = self._with_momentum(grad, param, group)
        descend(param._array, grad, float(group["lr"]))

    def _with_momentum(self, grad: Any, param: Tensor, group: Group) -> Any:
        momentum, dampening = float(group["momentum"]), float(group["dampening"])
        buffer = self.state[param].get("momentum_buffer")
        # As in torch, a parameter that is listed twice has no momentum in all of its first step.
        if buffer is None or self._first_steps.get(param) == self._steps_begun:
            buffer = self.state[param]["momentum_buffer"] = Tensor._wrap(grad.copy("K"))
            self._first_steps[param] = self._steps_begun
        else:
            buffer._array *= momentum
            buffer._array += grad * (1 - dampening) if dampening else grad
            if buffer.is_sparse:  # or it would keep every step's rows for ever
                buffer._array = buffer.coalesce()._array
        return buffer._array * momentum + grad if group["nesterov"] else buffer._array
