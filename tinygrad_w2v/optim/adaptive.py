"""Optimizers that give each weight a step size of its own, from the squares of its gradients.

Each has its settings, a list of the arrays that it remembers, and a formula, `_move`. `_Adaptive`
hands the formula a piece of the weights, and the same piece of the gradient and of each memory.
"""

import math
from typing import Any

import numpy as np

from ..tensors import Tensor
from ..tensors.sparse_rows import SparseRows
from .optimizer import Group, all_params
from .settings import BuiltIn, constant, with_decay

Array = np.ndarray
_BLOCK = 2**16  # this many numbers stay in the processor's cache from line to line of a formula


class _Adaptive(BuiltIn):
    _gradients: tuple[type, ...] = (Array,)
    _memories: dict[str, str]  # each array's name, and the setting that switches it on, if any
    _move: Any

    def _start(self, param: Tensor, group: Group) -> None:
        state, first = self.state[param], self.defaults.get("initial_accumulator_value", 0)
        # torch keeps the count in a tensor, but for SparseAdam.
        state["step"] = Tensor._wrap(np.zeros((), np.float32)) if Array in self._gradients else 0
        for name in (name for name, on in self._memories.items() if group.get(on, True)):
            state[name] = Tensor._wrap(np.full_like(param._array, first))

    def update_parameter(self, param: Tensor, grad: Any, group: Group) -> None:
        """Count the step, and apply the formula to the parameter, or to its rows or blocks."""
        if type(grad) not in self._gradients:
            kind, fit = ("dense", "Adam") if type(grad) is Array else ("sparse", "SparseAdam")
            raise RuntimeError(f"{type(self).__name__} takes no {kind} gradients: use {fit}")
        if not (state := self.state[param]):
            self._start(param, group)
        if isinstance(count := state["step"], Tensor):
            count._array[()] = step = count._array.item() + 1
        else:
            state["step"] = step = count + 1
        weight = param._array
        memory = [state[name]._array for name, on in self._memories.items() if group.get(on, True)]
        if type(grad) is SparseRows:
            grad = with_decay(grad, weight, group).coalesce()
            rows = [table.take(grad.rows, 0) for table in (weight, *memory)]
            self._move(group, step, grad.values, *rows)
            for table, moved in zip((weight, *memory), rows):
                table[grad.rows] = moved
        elif grad.size < 2 * _BLOCK:
            self._move(group, step, with_decay(grad, weight, group), weight, *memory)
        else:
            count = min(len(grad), grad.size // _BLOCK)
            for part, *block in zip(*(np.array_split(a, count) for a in (grad, weight, *memory))):
                self._move(group, step, with_decay(part, block[0], group), *block)


def _blend(average: Array, new: Array, keep: float) -> Array:
    """Move a running average toward `new`, in place."""
    average *= constant(keep, average.dtype)
    average += new * constant(1 - keep, average.dtype)
    return average


def _scaled(direction: Array, squares: Array, eps: float, size: float) -> Array:
    """size · direction / (√squares + eps), in one new array."""
    step = np.sqrt(squares, out=np.empty_like(squares))
    step += eps
    np.divide(direction, step, out=step)
    return np.multiply(step, size, out=step)


class Adam(_Adaptive):
    """Steps by the running mean of the gradient, over the root of that of its square."""

    _settings = dict(lr=1e-3, betas=(0.9, 0.999), eps=1e-8, weight_decay=0, amsgrad=False)
    _keywords = dict(maximize=False, decoupled_weight_decay=False)
    _last = "maximize foreach capturable differentiable fused decoupled_weight_decay"
    _memories = dict(exp_avg="", exp_avg_sq="", max_exp_avg_sq="amsgrad")

    def _move(self, group: Group, step: int, grad: Array, weight: Array, *memory: Array) -> None:
        lr, beta1, beta2 = float(group["lr"]), float(group["betas"][0]), float(group["betas"][1])
        if group.get("decoupled_weight_decay"):
            weight *= 1 - lr * float(group["weight_decay"])
        mean, squares = _blend(memory[0], grad, beta1), _blend(memory[1], grad * grad, beta2)
        if group["amsgrad"]:
            squares = np.maximum(memory[2], squares, out=memory[2])
        # Both averages start at 0, so early on they are too small by 1 - beta^step.
        root = math.sqrt(1 - beta2**step)
        weight -= _scaled(mean, squares, group["eps"] * root, lr * root / (1 - beta1**step))


class AdamW(Adam):
    """Adam, with the weights shrunk directly and not through the gradient."""

    _settings = Adam._settings | dict(weight_decay=1e-2)
    _keywords = dict(maximize=False)
    _fixed = Adam._fixed | dict(decoupled_weight_decay=True)

    def __setstate__(self, state: dict[str, Any]) -> None:
        super().__setstate__(state)
        for group in self.param_groups:  # it is still AdamW with the state of an Adam
            group["decoupled_weight_decay"] = True


class SparseAdam(_Adaptive):
    """Adam for sparse gradients: only the rows that were looked up, and their averages, change."""

    _settings, _keywords = dict(lr=1e-3, betas=(0.9, 0.999), eps=1e-8, maximize=False), {}
    _gradients, _memories = (SparseRows,), dict(exp_avg="", exp_avg_sq="")

    def _set_up(self, lr: float, eps: float, **_: Any) -> None:
        if not (lr > 0 and eps > 0):
            raise ValueError(f"Invalid learning rate or epsilon value: {lr}, {eps}")

    def _move(self, group: Group, step: int, grad: Array, weight: Array, *memory: Array) -> None:
        beta1, beta2 = map(float, group["betas"])
        mean, squares = _blend(memory[0], grad, beta1), _blend(memory[1], grad * grad, beta2)
        size = float(group["lr"]) * math.sqrt(1 - beta2**step) / (1 - beta1**step)
        weight -= _scaled(mean, squares, group["eps"], size)


class Adagrad(_Adaptive):
    """Steps by the gradient, over the root of the sum of all its squares so far."""

    _settings = dict(lr=1e-2, lr_decay=0, weight_decay=0, initial_accumulator_value=0, eps=1e-10)
    _last = "weight_decay initial_accumulator_value foreach maximize differentiable fused"
    _gradients, _memories = (Array, SparseRows), dict(sum="")

    def _set_up(self, **_: Any) -> None:
        for param in all_params(self.param_groups):  # torch's has its state before any step
            self._start(param, {})

    def _move(self, group: Group, step: int, grad: Array, weight: Array, squares: Array) -> None:
        squares += grad * grad
        size = float(group["lr"]) / (1 + (step - 1) * group["lr_decay"])
        weight -= _scaled(grad, squares, group["eps"], size)


class RMSprop(_Adaptive):
    """Steps by the gradient, over the root of the running mean of its square."""

    _settings = dict(lr=1e-2, alpha=0.99, eps=1e-8, weight_decay=0, momentum=0, centered=False)
    _last = "alpha eps centered weight_decay capturable foreach maximize differentiable"
    _memories = dict(square_avg="", momentum_buffer="momentum", grad_avg="centered")

    def _move(self, group: Group, step: int, grad: Array, weight: Array, *memory: Array) -> None:
        squares = _blend(memory[0], grad * grad, alpha := float(group["alpha"]))
        if group["centered"]:
            squares = squares - _blend(memory[-1], grad, alpha) ** 2
        direction = _scaled(grad, squares, group["eps"], 1)
        if group["momentum"]:
            direction = np.add(group["momentum"] * memory[1], direction, out=memory[1])
        weight -= float(group["lr"]) * direction


class Adadelta(_Adaptive):
    """RMSprop, times the root of the running mean of the squares of its own steps."""

    _settings = dict(lr=1.0, rho=0.9, eps=1e-6, weight_decay=0)
    _last = "maximize capturable foreach differentiable"
    _memories = dict(square_avg="", acc_delta="")

    def _set_up(self, rho: float, **_: Any) -> None:
        if rho > 1:
            raise ValueError(f"Invalid rho: {rho}. It must be from 0 to 1")

    def _move(self, group: Group, step: int, grad: Array, weight: Array, *memory: Array) -> None:
        (squares, steps), rho, eps = memory, float(group["rho"]), group["eps"]
        delta = np.sqrt(steps + eps) / np.sqrt(_blend(squares, grad * grad, rho) + eps) * grad
        _blend(steps, delta * delta, rho)
        weight -= float(group["lr"]) * delta
