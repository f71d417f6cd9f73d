"""Optimizers that give each weight a step size of its own, from the squares of its gradients."""

import math
from typing import Any

import numpy as np

from .._tensor import Tensor
from ..compat.lacking import torch_keywords
from ..engine.arrays import Array
from ..engine.sparse import SparseRows
from .optimizer import Group, Optimizer, Params, check_not_negative, with_decay


class _Adaptive(Optimizer):
    def _count_step(self, param: Tensor) -> int:
        """Which step this is for `param`, from 1. torch keeps the count in a tensor."""
        state = self.state[param]
        if "step" not in state:
            state["step"] = Tensor._wrap(np.zeros((), np.float32))
        counter = state["step"]._array
        counter[()] = step = counter.item() + 1
        return step

    def _memory(self, param: Tensor, name: str) -> Array:
        """An array like `param` that lasts from step to step, and starts as zeros."""
        state = self.state[param]
        if name not in state:
            state[name] = Tensor._wrap(np.zeros_like(param._array))
        return state[name]._array

    def _refuse_sparse(self, grad: Any) -> None:
        if type(grad) is SparseRows:
            raise RuntimeError(
                f"{type(self).__name__} does not support sparse gradients, please consider "
                "SparseAdam instead"
            )


def _blend(average: Array, new: Array, keep: float) -> Array:
    """Move a running average toward `new`, in place."""
    average *= keep
    average += (1 - keep) * new
    return average


def _scaled(direction: Array, squares: Array, eps: float, size: float) -> Array:
    """size · direction / (√squares + eps), in one new array."""
    step = np.sqrt(squares, out=np.empty_like(squares))
    step += eps
    np.divide(direction, step, out=step)
    step *= size
    return step


def _check_betas(betas: tuple[float, float]) -> None:
    for index, beta in enumerate(betas):
        if not 0 <= beta < 1:
            raise ValueError(f"Invalid beta parameter at index {index}: {beta}")


class Adam(_Adaptive):
    """Steps by the running mean of the gradient, over the root of that of its square."""

    @torch_keywords
    def __init__(
        self,
        params: Params,
        lr: float = 1e-3,
        betas: tuple[float, float] = (0.9, 0.999),
        eps: float = 1e-8,
        weight_decay: float = 0,
        amsgrad: bool = False,
        *,
        maximize: bool = False,
        decoupled_weight_decay: bool = False,
    ) -> None:
        check_not_negative(lr=lr, eps=eps, weight_decay=weight_decay)
        _check_betas(betas)
        settings = dict(lr=lr, betas=tuple(betas), eps=eps, weight_decay=weight_decay)
        settings |= dict(amsgrad=amsgrad, maximize=maximize, foreach=None, capturable=False)
        settings |= dict(differentiable=False, fused=None)
        super().__init__(params, settings | dict(decoupled_weight_decay=decoupled_weight_decay))

    def update_parameter(self, param: Tensor, grad: Any, group: Group) -> None:
        self._refuse_sparse(grad)
        lr, step = float(group["lr"]), self._count_step(param)
        beta1, beta2 = map(float, group["betas"])
        if group["decoupled_weight_decay"]:
            param._array *= 1 - lr * group["weight_decay"]
            grad = -grad if group["maximize"] else grad
        else:
            grad = with_decay(grad, param, group)
        mean = _blend(self._memory(param, "exp_avg"), grad, beta1)
        squares = _blend(self._memory(param, "exp_avg_sq"), grad * grad, beta2)
        if group["amsgrad"]:
            largest = self._memory(param, "max_exp_avg_sq")
            squares = np.maximum(largest, squares, out=largest)
        # Both averages start at 0, so early on they are too small by 1 - beta^step.
        root = math.sqrt(1 - beta2**step)
        param._array -= _scaled(mean, squares, group["eps"] * root, lr * root / (1 - beta1**step))


class AdamW(Adam):
    """Adam, with the weights shrunk directly and not through the gradient."""

    @torch_keywords
    def __init__(
        self,
        params: Params,
        lr: float = 1e-3,
        betas: tuple[float, float] = (0.9, 0.999),
        eps: float = 1e-8,
        weight_decay: float = 1e-2,
        amsgrad: bool = False,
        *,
        maximize: bool = False,
    ) -> None:
        settings = lr, betas, eps, weight_decay, amsgrad
        super().__init__(params, *settings, maximize=maximize, decoupled_weight_decay=True)


class SparseAdam(_Adaptive):
    """Adam for sparse gradients: only the rows that were looked up, and their averages, change."""

    def __init__(
        self,
        params: Params,
        lr: float = 1e-3,
        betas: tuple[float, float] = (0.9, 0.999),
        eps: float = 1e-8,
        maximize: bool = False,
    ) -> None:
        if not (lr > 0 and eps > 0):
            raise ValueError(f"Invalid learning rate or epsilon value: {lr}, {eps}")
        _check_betas(betas)
        super().__init__(params, dict(lr=lr, betas=betas, eps=eps, maximize=maximize))

    def update_parameter(self, param: Tensor, grad: Any, group: Group) -> None:
        if type(grad) is not SparseRows:
            raise RuntimeError("SparseAdam does not support dense gradients, please consider Adam")
        grad, state, (beta1, beta2) = grad.coalesce(), self.state[param], group["betas"]
        rows, values = grad.rows, -grad.values if group["maximize"] else grad.values
        step = state["step"] = state.get("step", 0) + 1
        means, all_squares = self._memory(param, "exp_avg"), self._memory(param, "exp_avg_sq")
        means[rows] = mean = _blend(means.take(rows, 0), values, beta1)
        all_squares[rows] = squares = _blend(all_squares.take(rows, 0), values * values, beta2)
        size = float(group["lr"]) * math.sqrt(1 - beta2**step) / (1 - beta1**step)
        param._array[rows] -= _scaled(mean, squares, group["eps"], size)


class Adagrad(_Adaptive):
    """Steps by the gradient, over the root of the sum of all its squares so far."""

    @torch_keywords
    def __init__(
        self,
        params: Params,
        lr: float = 1e-2,
        lr_decay: float = 0,
        weight_decay: float = 0,
        initial_accumulator_value: float = 0,
        eps: float = 1e-10,
        *,
        maximize: bool = False,
    ) -> None:
        settings = dict(lr=lr, lr_decay=lr_decay, eps=eps, weight_decay=weight_decay)
        settings |= dict(initial_accumulator_value=initial_accumulator_value)
        check_not_negative(**settings)
        fixed = dict(foreach=None, maximize=maximize, differentiable=False, fused=None)
        super().__init__(params, settings | fixed)

    def add_param_group(self, param_group: Group) -> None:
        super().add_param_group(param_group)
        for param in param_group["params"]:
            self.state[param]["step"] = Tensor._wrap(np.zeros((), np.float32))
            self._memory(param, "sum").fill(self.defaults["initial_accumulator_value"])

    def update_parameter(self, param: Tensor, grad: Any, group: Group) -> None:
        grad = with_decay(grad, param, group)
        size = float(group["lr"]) / (1 + (self._count_step(param) - 1) * group["lr_decay"])
        rows: Any = ...
        if type(grad) is SparseRows:
            grad = grad.coalesce()
            rows, grad = grad.rows, grad.values
        sums = self._memory(param, "sum")
        squares = sums[rows]
        squares += grad * grad
        sums[rows] = squares
        param._array[rows] -= _scaled(grad, squares, group["eps"], size)


class RMSprop(_Adaptive):
    """Steps by the gradient, over the root of the running mean of its square."""

    @torch_keywords
    def __init__(
        self,
        params: Params,
        lr: float = 1e-2,
        alpha: float = 0.99,
        eps: float = 1e-8,
        weight_decay: float = 0,
        momentum: float = 0,
        centered: bool = False,
        *,
        maximize: bool = False,
    ) -> None:
        check_not_negative(
            lr=lr, alpha=alpha, eps=eps, weight_decay=weight_decay, momentum=momentum
        )
        settings = dict(lr=lr, momentum=momentum, alpha=alpha, eps=eps, centered=centered)
        fixed = dict(capturable=False, foreach=None, maximize=maximize, differentiable=False)
        super().__init__(params, settings | dict(weight_decay=weight_decay) | fixed)

    def update_parameter(self, param: Tensor, grad: Any, group: Group) -> None:
        self._refuse_sparse(grad)
        self._count_step(param)
        grad, lr = with_decay(grad, param, group), float(group["lr"])
        squares = _blend(self._memory(param, "square_avg"), grad * grad, group["alpha"])
        velocity = self._memory(param, "momentum_buffer") if group["momentum"] else None
        if group["centered"]:
            squares = squares - _blend(self._memory(param, "grad_avg"), grad, group["alpha"]) ** 2
        if velocity is None:
            param._array -= _scaled(grad, squares, group["eps"], lr)
        else:
            velocity *= group["momentum"]
            velocity += _scaled(grad, squares, group["eps"], 1)
            param._array -= lr * velocity
