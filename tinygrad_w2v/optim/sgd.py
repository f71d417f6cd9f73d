"""Stochastic gradient descent."""

from typing import Any

from .. import core
from ..core.optim import descend
from ..tensors import Tensor
from .optimizer import Group
from .settings import BuiltIn, constant, with_decay


class SGD(BuiltIn, core.SGD):
    """weight −= lr · grad. With momentum, a running sum of gradients takes grad's place."""

    _settings = dict(lr=1e-3, momentum=0, dampening=0, weight_decay=0, nesterov=False)
    _last = "maximize foreach differentiable fused"

    def _set_up(self, momentum: float, dampening: float, nesterov: bool, **_: Any) -> None:
        if nesterov and (momentum <= 0 or dampening != 0):
            raise ValueError("Nesterov momentum requires a momentum and zero dampening")
        self._first_steps: dict[Tensor, int] = {}

    def update_parameter(self, param: Tensor, grad: Any, group: Group) -> None:
        """Take one step downhill."""
        grad = with_decay(grad, param._array, group)
        if group["momentum"]:
            grad = self._with_momentum(grad, param, group)
        descend(param._array, grad, constant(float(group["lr"]), grad.dtype))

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
