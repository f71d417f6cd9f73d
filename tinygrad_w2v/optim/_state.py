"""An optimizer's settings and memory as plain data, with numbers in place of the parameters."""

import copy
from typing import Any

from .._tensor import Tensor

Group = dict[str, Any]  # "params", and the settings that apply to them


def all_params(groups: list[Group]) -> list[Any]:
    return [param for group in groups for param in group["params"]]


def pack(groups: list[Group], state: dict[Any, Any]) -> dict[str, Any]:
    numbers = {param: number for number, param in enumerate(all_params(groups))}
    groups = [
        {name: value for name, value in group.items() if name != "params"}
        | {"params": [numbers[param] for param in group["params"]]}
        for group in groups
    ]
    state = {numbers.get(param, param): memory for param, memory in state.items()}
    return {"state": state, "param_groups": groups}


def unpack(packed: dict[str, Any], own: list[Group]) -> tuple[list[Group], dict[Any, Any]]:
    """The groups and state in `packed`, for the parameters of the groups `own`."""
    packed = copy.deepcopy(packed)
    groups = packed["param_groups"]
    if [len(group["params"]) for group in groups] != [len(group["params"]) for group in own]:
        raise ValueError("loaded state dict's parameter groups do not match the optimizer's")
    params = dict(zip(all_params(groups), all_params(own)))
    for group in groups:
        group["params"] = [params[number] for number in group["params"]]
    state = {params.get(number, number): memory for number, memory in packed["state"].items()}
    for param in params.values():
        for name, value in state.get(param, {}).items():
            if isinstance(value, Tensor) and value.is_floating_point() and name != "step":
                state[param][name] = value.type_as(param)
    return groups, state


def describe(groups: list[Group]) -> str:
    text = ""
    for number, group in enumerate(groups):
        settings = (f"    {name}: {group[name]}\n" for name in sorted(group) if name != "params")
        text += f"\nParameter Group {number}\n{''.join(settings)}"
    return text
