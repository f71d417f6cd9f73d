"""What all optimizers share: the list of parameters, and the loop over it."""

import copy
from collections import defaultdict
from collections.abc import Callable, Iterable
from typing import Any

from ..compat.caller import warn
from ..compat.lacking import refuse_torchs
from ..tensors import Tensor
from ..tensors.arrays import quiet
from ..tensors.grad_mode import enable_grad
from ..tensors.watch import observed

Group = dict[str, Any]  # "params", and the settings that apply to them
Params = Iterable[Tensor] | Iterable[Group] | Iterable[tuple[str, Tensor]]
required = object()  # in place of a default, for a setting that each group must give


class Optimizer:
    """Holds the model's own parameters, not copies: so `step()` needs no arguments.

    A subclass writes `update_parameter`, or replaces `step` as in torch.
    """

    _steps_begun = 0

    @observed("made_optimizer")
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
        loss = None if closure is None else enable_grad()(closure)()
        self._steps_begun += 1
        quiet().run(self._update_all)
        return loss

    def _update_all(self) -> None:
        for group in self.param_groups:
            for param in group["params"]:
                if param._grad is not None:
                    param._check_writable()
                    self.update_parameter(param, param._grad._array, group)
                    param._mark_written()

    def update_parameter(self, param: Tensor, grad: Any, group: Group) -> None:
        """Change one parameter's array, given its gradient as an array or as `SparseRows`."""
        raise NotImplementedError

    def zero_grad(self, set_to_none: bool = True) -> None:
        """Forget the gradients, or the next `backward()` would add to them."""
        for group in self.param_groups:
            for param in group["params"]:
                param._clear_grad(set_to_none)

    def add_param_group(self, param_group: Group) -> None:
        """Train more parameters. The settings that the group leaves out are the optimizer's."""
        params = param_group["params"]
        if isinstance(params, set):
            raise TypeError("optimizer parameters need an order, which a set has not: use a list")
        params = [params] if isinstance(params, Tensor) else list(params)
        if params and isinstance(params[0], tuple):  # from named_parameters()
            param_group["param_names"], params = map(list, zip(*params))
        for param in params:
            if not isinstance(param, Tensor):
                refuse_torchs(param)
                raise TypeError(f"optimizer can only optimize Tensors, not {type(param).__name__}")
            if not (param.is_leaf or param.retains_grad):
                raise ValueError("can't optimize a non-leaf Tensor: it would never get a .grad")
        if not set(params).isdisjoint(all_params(self.param_groups)):
            raise ValueError("some parameters appear in more than one parameter group")
        if len(set(params)) < len(params):
            warn("a parameter group has duplicate parameters, and each will step twice")
        param_group["params"] = params
        for name, default in self.defaults.items():
            if param_group.setdefault(name, default) is required:
                raise ValueError(f"parameter group didn't specify the required setting {name}")
        self.param_groups.append(param_group)

    def state_dict(self) -> dict[str, Any]:
        """The settings and the memory, with numbers in place of the parameters."""
        numbers = {param: number for number, param in enumerate(all_params(self.param_groups))}
        groups = [dict(group) for group in self.param_groups]
        for group in groups:
            group["params"] = [numbers[param] for param in group.pop("params")]
        state = {numbers.get(param, param): memory for param, memory in self.state.items()}
        return {"state": state, "param_groups": groups}

    def load_state_dict(self, state_dict: dict[str, Any]) -> None:
        """Go on from a `state_dict()`. As in torch, its tensors are used and not copied."""
        groups, own = copy.deepcopy(state_dict["param_groups"]), self.param_groups
        if [len(group["params"]) for group in groups] != [len(group["params"]) for group in own]:
            raise ValueError("loaded state dict's parameter groups do not match the optimizer's")
        params, state = dict(zip(all_params(groups), all_params(own))), defaultdict[Any, Any](dict)
        for key, memory in state_dict["state"].items():
            state[params.get(key, key)] = _cast(memory, params[key]) if key in params else memory
        for group, old in zip(groups, own):
            if "param_names" in old:
                group.setdefault("param_names", old["param_names"])
            group["params"] = old["params"]
        self.__setstate__({"state": state, "param_groups": groups})

    def __setstate__(self, state: dict[str, Any]) -> None:
        """Loading, copying and unpickling all end here, so a subclass can mend what it is given."""
        vars(self).update(state)

    def __repr__(self) -> str:
        text = ""
        for number, group in enumerate(self.param_groups):
            lines = (f"    {name}: {group[name]}\n" for name in sorted(group) if name != "params")
            text += f"\nParameter Group {number}\n{''.join(lines)}"
        return f"{type(self).__name__} ({text})"


def all_params(groups: list[Group]) -> list[Any]:
    """The parameters of all the groups, in order."""
    return [param for group in groups for param in group["params"]]


def _cast(memory: Any, param: Tensor) -> Any:
    """A parameter's memory in its dtype, but for the count of steps."""
    if isinstance(memory, dict):
        return {name: v if name == "step" else _cast(v, param) for name, v in memory.items()}
    if type(memory) in (list, tuple):
        return type(memory)(_cast(item, param) for item in memory)
    return memory.type_as(param) if isinstance(memory, Tensor) else memory
