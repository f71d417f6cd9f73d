"""What all optimizers share: the list of parameters, and the loop over it."""

import copy
from collections import defaultdict
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np

from .._tensor import Tensor
from ..engine.arrays import quiet
from ..engine.grad_mode import enable_grad

Group = dict[str, Any]  # "params", and the settings that apply to them
Params = Iterable[Tensor] | Iterable[Group] | Iterable[tuple[str, Tensor]]


class Optimizer:
    """Holds the model's own parameters, not copies: so `step()` needs no arguments.

    A subclass writes `update`, or replaces `step` as in torch.
    """

    def __init__(self, params: Params, defaults: dict[str, Any]) -> None:
        if isinstance(params, Tensor):
            raise TypeError("params should be an iterable of Tensors or dicts: pass [tensor]")
        self.defaults = defaults
        self.param_groups: list[Group] = []
        self.state: defaultdict[Tensor, dict[str, Any]] = defaultdict(dict)
        given: list[Any] = list(params)
        if not given:
            raise ValueError("optimizer got an empty parameter list")
        for group in given if isinstance(given[0], dict) else [{"params": given}]:
            self.add_param_group(group)

    def step(self, closure: Callable[[], Any] | None = None) -> Any:
        """Change each parameter in place, by the `.grad` that `backward()` left on it."""
        loss = None
        if closure is not None:
            with enable_grad():
                loss = closure()
        for group in self.param_groups:
            for param in group["params"]:
                if param._grad is not None:
                    quiet().run(self.update, param, param._grad._array, group)
                    param._mark_written()
        return loss

    def update(self, param: Tensor, grad: Any, group: Group) -> None:
        """Change one parameter's array, given its gradient as an array or as `SparseRows`."""
        raise NotImplementedError

    def zero_grad(self, set_to_none: bool = True) -> None:
        """Forget the gradients, or the next `backward()` would add to them."""
        for group in self.param_groups:
            for param in group["params"]:
                param._clear_grad(set_to_none)

    def add_param_group(self, param_group: Group) -> None:
        params = param_group["params"]
        if isinstance(params, set):
            raise TypeError("optimizer parameters need an order, which a set has not: use a list")
        params = [params] if isinstance(params, Tensor) else list(params)
        if params and isinstance(params[0], tuple):  # from named_parameters()
            param_group["param_names"], params = map(list, zip(*params))
        for param in params:
            if not isinstance(param, Tensor):
                raise TypeError(f"optimizer can only optimize Tensors, not {type(param).__name__}")
            if not param.is_leaf:
                raise ValueError("can't optimize a non-leaf Tensor: it would never get a .grad")
        if not set(params).isdisjoint(self._params()):
            raise ValueError("some parameters appear in more than one parameter group")
        param_group["params"] = params
        for name, default in self.defaults.items():
            param_group.setdefault(name, default)
        self.param_groups.append(param_group)

    def _params(self) -> list[Tensor]:
        return [param for group in self.param_groups for param in group["params"]]

    def state_dict(self) -> dict[str, Any]:
        """The settings and what is remembered of each parameter, with numbers for parameters."""
        numbers = {param: number for number, param in enumerate(self._params())}
        groups = [
            {name: value for name, value in group.items() if name != "params"}
            | {"params": [numbers[param] for param in group["params"]]}
            for group in self.param_groups
        ]
        state = {numbers.get(param, param): memory for param, memory in self.state.items()}
        return {"state": state, "param_groups": groups}

    def load_state_dict(self, state_dict: dict[str, Any]) -> None:
        saved = copy.deepcopy(state_dict)
        groups = saved["param_groups"]
        if [len(g["params"]) for g in groups] != [len(g["params"]) for g in self.param_groups]:
            raise ValueError("loaded state dict's parameter groups do not match the optimizer's")
        params = dict(
            zip([number for group in groups for number in group["params"]], self._params())
        )
        for group in groups:
            group["params"] = [params[number] for number in group["params"]]
        state = {params.get(number, number): memory for number, memory in saved["state"].items()}
        for param in params.values():
            for name, value in state.get(param, {}).items():
                if isinstance(value, Tensor) and value.is_floating_point() and name != "step":
                    state[param][name] = value.type_as(param)
        self.param_groups, self.state = groups, defaultdict(dict, state)

    def __repr__(self) -> str:
        text = ""
        for number, group in enumerate(self.param_groups):
            settings = (
                f"    {name}: {group[name]}\n" for name in sorted(group) if name != "params"
            )
            text += f"\nParameter Group {number}\n{''.join(settings)}"
        return f"{type(self).__name__} ({text})"


def check_not_negative(**settings: float) -> None:
    for name, value in settings.items():
        if not value >= 0:
            raise ValueError(f"Invalid {'learning rate' if name == 'lr' else name}: {value}")


def with_decay(grad: Any, param: Tensor, group: Group) -> Any:
    """The gradient to descend: reversed if maximizing, and pulling the weights toward 0."""
    if group["maximize"]:
        grad = grad * -1
    if not group["weight_decay"]:
        return grad
    if not isinstance(grad, np.ndarray):
        raise RuntimeError("weight_decay option is not compatible with sparse gradients")
    return grad + float(group["weight_decay"]) * param._array
