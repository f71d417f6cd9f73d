"""What the user calls their tensors. A tensor has no name, so their variables are searched."""

from collections.abc import Iterator
from itertools import islice
from types import FunctionType, ModuleType
from typing import Any

import tinygrad_w2v

from ..compat.caller import user_frames
from ..compat.notes import Notes

# A program's variables may hold a whole corpus, so the search stops at these limits.
_MOST_FRAMES, _MOST_DEPTH, _MOST_ITEMS, _MOST_OBJECTS = 6, 6, 100, 5000
_NOT_SEARCHED = (str, int, float, type, ModuleType, FunctionType)

Named = tuple[str, Any]


class Names(Notes[str]):
    """The names that tensors have at this moment."""

    def __init__(self) -> None:
        super().__init__()
        for name, tensor in named_tensors(tinygrad_w2v):
            self[tensor] = name

    def of(self, tensor: Any) -> str:
        return self.get(tensor) or f"({type(tensor).__name__} of shape {tuple(tensor.shape)})"


def named_tensors(torch: Any) -> Iterator[Named]:
    """Each tensor in reach, under its shortest name, such as `model.layers.0.weight`.

    `torch` is this library or the real one: a script gives the same names, in one order, on both.
    """
    seen: dict[int, Any] = {}
    level = _variables()
    for _ in range(_MOST_DEPTH):
        modules = [(name, value) for name, value in level if _is_module(torch, value)]
        # These go first: `model.weight` says more than a loop's `p`.
        parameters = [named for name, module in modules for named in module.named_parameters(name)]
        deeper: list[Named] = []
        for name, value in parameters + level:
            if id(value) in seen or isinstance(value, _NOT_SEARCHED):
                continue
            seen[id(value)] = value
            if torch.is_tensor(value):
                yield name, value
            elif len(deeper) < _MOST_OBJECTS:
                inside = _contents(torch, name, value)
                deeper += [item for item in inside if not isinstance(item[1], _NOT_SEARCHED)]
        level = deeper


def _is_module(torch: Any, value: Any) -> bool:
    return isinstance(value, torch.nn.Module) and hasattr(value, "training")  # and not half made


def _variables() -> list[Named]:
    frames = list(islice(user_frames(), _MOST_FRAMES))
    scopes = [frame.f_locals for frame in frames] + [frame.f_globals for frame in frames[:1]]
    variables = [item for scope in scopes for item in list(scope.items())]
    # A notebook keeps its past results in `_`, `In` and `Out`.
    variables = [item for item in variables if item[0][:1] != "_" and item[0] not in ("In", "Out")]
    return sorted(variables, key=lambda variable: variable[0] == "self")  # `model.w` over `self.w`


def _contents(torch: Any, name: str, value: Any) -> list[Named]:
    if not isinstance(value, (list, tuple, dict)):
        attributes = list(vars(value).items()) if type(value).__dictoffset__ else []
        if _is_module(torch, value):
            attributes = [*value.named_children(), *attributes]
        return [(f"{name}.{key}", item) for key, item in attributes if str(key)[:1] != "_"]
    first: Any = next(iter(value.values() if isinstance(value, dict) else value), None)
    is_weight = torch.is_tensor(first) and first.is_leaf and first.requires_grad
    if len(value) > _MOST_ITEMS and not is_weight and not isinstance(first, torch.nn.Module):
        return []  # it is data
    items = list(value.items()) if isinstance(value, dict) else enumerate(value)
    return [(f"{name}[{key!r}]", item) for key, item in items if isinstance(key, (str, int))]
