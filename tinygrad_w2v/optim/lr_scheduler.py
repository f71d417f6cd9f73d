"""Changing the learning rate as training goes on."""

import math
from collections import Counter
from dataclasses import InitVar, dataclass
from typing import Any

from ..compat.caller import warn
from ..compat.lacking import lacks, refuse_torchs
from ..tensors import Tensor
from .optimizer import Optimizer


class LRScheduler:
    """Each `step()` sets every parameter group's rate to what `get_lr()` says."""

    def __init__(self, optimizer: Optimizer, last_epoch: int = -1) -> None:
        self.optimizer = _checked(optimizer)
        for group, lr in zip(optimizer.param_groups, self._times(1)):
            if last_epoch != -1 and "initial_lr" not in group:
                raise KeyError("resuming needs 'initial_lr': load the optimizer's state first")
            group.setdefault("initial_lr", lr)
        self.base_lrs = [group["initial_lr"] * 1 for group in optimizer.param_groups]
        self.last_epoch, self._step_count, self._is_initial = last_epoch, 0, True
        self._get_lr_called_within_step = False  # torch's state has it
        self.step()
        self._is_initial = False

    def get_lr(self) -> list[float]:
        """The next rate of each group. A subclass writes this."""
        raise NotImplementedError

    def step(self, epoch: int | None = None) -> None:
        """Go on to the next epoch's rates. Call it after the optimizer's `step()`."""
        if epoch is not None:
            raise lacks("step(epoch), which torch has deprecated: call step()")
        tells = type(self.optimizer).step is Optimizer.step  # a step of the user's own does not
        if self._step_count == 1 and tells and not self.optimizer._steps_begun:
            warn("`lr_scheduler.step()` before `optimizer.step()` skips the first rate: swap them")
        self._step_count += 1
        self.last_epoch += 1
        self._set(self.get_lr())

    def _set(self, rates: list[float]) -> None:
        for group, lr in zip(self.optimizer.param_groups, rates, strict=True):
            group["lr"] = group["lr"].fill_(float(lr)) if isinstance(group["lr"], Tensor) else lr
        self._last_lr = self._times(1)

    def get_last_lr(self) -> list[float]:
        """The rate that each group was last given."""
        return self._last_lr

    def _times(self, factor: float) -> list[float]:
        """The present rates, scaled. Building on them lets schedulers be chained."""
        return [group["lr"] * factor for group in self.optimizer.param_groups]

    def state_dict(self) -> dict[str, Any]:
        """All but the optimizer, which has a state of its own."""
        return {name: value for name, value in vars(self).items() if name != "optimizer"}

    def load_state_dict(self, state_dict: dict[str, Any]) -> None:
        """Go on from a `state_dict()`."""
        vars(self).update(state_dict)


def _checked(optimizer: Optimizer) -> Optimizer:
    if not isinstance(optimizer, Optimizer):
        refuse_torchs(optimizer)
        raise TypeError(f"{type(optimizer).__name__} is not an Optimizer")
    return optimizer


def _for_each_group(optimizer: Optimizer, given: Any, name: str) -> list[Any]:
    count = len(optimizer.param_groups)
    if isinstance(given, (list, tuple)) and len(given) != count:
        raise ValueError(f"Expected {count} {name}, but got {len(given)}")
    return list(given) if isinstance(given, (list, tuple)) else [given] * count


_LRScheduler = LRScheduler


class LambdaLR(LRScheduler):
    """The first rate, times a function of the epoch."""

    def __init__(self, optimizer: Optimizer, lr_lambda: Any, last_epoch: int = -1) -> None:
        self.lr_lambdas = _for_each_group(optimizer, lr_lambda, "lr_lambdas")
        super().__init__(optimizer, last_epoch)

    def get_lr(self) -> list[float]:
        """Each group's first rate, times its function's value."""
        return [lr * factor(self.last_epoch) for lr, factor in zip(self.base_lrs, self.lr_lambdas)]

    def state_dict(self) -> dict[str, Any]:
        """Functions are not saved, but the attributes of callable objects are."""
        attributes = [None if hasattr(f, "__code__") else dict(vars(f)) for f in self.lr_lambdas]
        return super().state_dict() | {"lr_lambdas": attributes}

    def load_state_dict(self, state_dict: dict[str, Any]) -> None:
        """Go on from a `state_dict()`, with this scheduler's own functions."""
        super().load_state_dict(state_dict | {"lr_lambdas": self.lr_lambdas})
        for function, attributes in zip(self.lr_lambdas, state_dict["lr_lambdas"]):
            if attributes:
                vars(function).update(attributes)


class StepLR(LRScheduler):
    """Times `gamma` every `step_size` epochs."""

    def __init__(
        self, optimizer: Optimizer, step_size: int, gamma: float = 0.1, last_epoch: int = -1
    ) -> None:
        self.step_size, self.gamma = step_size, gamma
        super().__init__(optimizer, last_epoch)

    def get_lr(self) -> list[float]:
        """The present rates, lowered if it is due."""
        due = self.last_epoch > 0 and self.last_epoch % self.step_size == 0
        return self._times(self.gamma if due else 1)


class MultiStepLR(LRScheduler):
    """Times `gamma` at each of the `milestones`."""

    def __init__(
        self, optimizer: Optimizer, milestones: Any, gamma: float = 0.1, last_epoch: int = -1
    ) -> None:
        self.milestones, self.gamma = Counter(milestones), gamma
        super().__init__(optimizer, last_epoch)

    def get_lr(self) -> list[float]:
        """The present rates, lowered once for each time that this epoch is listed."""
        return self._times(self.gamma ** self.milestones[self.last_epoch])

    def load_state_dict(self, state_dict: dict[str, Any]) -> None:
        """Go on from a `state_dict()`. In one of release 0.1.0, the milestones are a list."""
        super().load_state_dict(state_dict)
        self.milestones = Counter(self.milestones)


class ExponentialLR(LRScheduler):
    """Times `gamma` every epoch."""

    def __init__(self, optimizer: Optimizer, gamma: float, last_epoch: int = -1) -> None:
        self.gamma = gamma
        super().__init__(optimizer, last_epoch)

    def get_lr(self) -> list[float]:
        """The present rates, lowered."""
        return self._times(1 if self._is_initial else self.gamma)


class CosineAnnealingLR(LRScheduler):
    """Down half a cosine wave to `eta_min` in `T_max` epochs, and then up again."""

    def __init__(
        self, optimizer: Optimizer, T_max: int, eta_min: float = 0.0, last_epoch: int = -1
    ) -> None:
        self.T_max, self.eta_min = T_max, eta_min
        super().__init__(optimizer, last_epoch)

    def get_lr(self) -> list[float]:
        """The present rates, moved along the wave by one epoch."""
        epoch, floor, rates = self.last_epoch, self.eta_min, self._times(1)
        if self._is_initial:
            return rates
        before, now = ((1 + math.cos(math.pi * t / self.T_max)) / 2 for t in (epoch - 1, epoch))
        if self._step_count == 1 and epoch > 0:
            return [floor + (base - floor) * now for base in self.base_lrs]
        if (epoch - 1) % (2 * self.T_max) == self.T_max:  # at the bottom, nothing is left to scale
            return [lr + (base - floor) * now for lr, base in zip(rates, self.base_lrs)]
        return [floor + (lr - floor) * now / before for lr in rates]


@dataclass(eq=False, repr=False)
class ReduceLROnPlateau(LRScheduler):
    """Times `factor` once the number given to `step` has not improved for `patience` epochs."""

    optimizer: Optimizer
    mode: str = "min"
    factor: float = 0.1
    patience: int = 10
    threshold: float = 1e-4
    threshold_mode: str = "rel"
    cooldown: int = 0
    min_lr: InitVar[float | list[float]] = 0
    eps: float = 1e-8

    def __post_init__(self, min_lr: float | list[float]) -> None:
        known = self.mode in ("min", "max") and self.threshold_mode in ("rel", "abs")
        if self.factor >= 1 or not known:
            raise ValueError("factor must be below 1, mode min or max, threshold_mode rel or abs")
        self.min_lrs = _for_each_group(_checked(self.optimizer), min_lr, "min_lrs")
        self.default_min_lr = None if isinstance(min_lr, (list, tuple)) else min_lr
        self.best = self.mode_worse = math.inf if self.mode == "min" else -math.inf
        self.last_epoch = self.cooldown_counter = self.num_bad_epochs = 0
        self._last_lr = self._times(1)

    def step(self, metrics: Any) -> None:  # type: ignore[override]
        """Note this epoch's loss or score, and lower the rates if it is time."""
        sign, rates = -1 if self.mode == "min" else 1, self._times(1)
        margin = sign * self.threshold
        goal = self.best * (1 + margin) if self.threshold_mode == "rel" else self.best + margin
        self.last_epoch, self.num_bad_epochs = self.last_epoch + 1, self.num_bad_epochs + 1
        if sign * float(metrics) > sign * goal:
            self.best, self.num_bad_epochs = float(metrics), 0
        if self.cooldown_counter > 0:
            self.cooldown_counter, self.num_bad_epochs = self.cooldown_counter - 1, 0
        if self.num_bad_epochs > self.patience:
            self.cooldown_counter, self.num_bad_epochs = self.cooldown, 0
            if len(rates) != len(self.min_lrs) and self.default_min_lr is not None:
                self.min_lrs = [self.default_min_lr] * len(rates)  # a group has been added
            lower = [max(float(lr) * self.factor, low) for lr, low in zip(rates, self.min_lrs)]
            rates = [new if float(lr) - new > self.eps else lr for lr, new in zip(rates, lower)]
        self._set(rates)
