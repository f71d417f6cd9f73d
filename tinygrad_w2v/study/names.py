"""What the user calls their tensors. A tensor has no name, so their variables are searched."""

from collections.abc import Iterable
from itertools import islice
from types import FunctionType, ModuleType
from typing import Any

from .._caller import user_frames
from .._notes import Notes
from .._tensor import Tensor
from ..nn import Module

# A program's variables may hold a whole corpus, so the search stops at these limits.
_MOST_FRAMES, _MOST_DEPTH, _MOST_ITEMS, _MOST_OBJECTS = 6, 4, 100, 5000


def tensor_names() -> Notes[str]:
    """The shortest way to write each tensor in reach, such as `model.layers.0.weight`."""
    frames = list(islice(user_frames(), _MOST_FRAMES))
    scopes = [frame.f_locals for frame in frames] + [frame.f_globals for frame in frames[:1]]
    level = [item for scope in scopes for item in list(scope.items()) if item[0][:1] != "_"]
    level = [(name, value) for name, value in level if name not in ("In", "Out")]  # a notebook's
    level.sort(key=lambda item: item[0] == "self")  # `model.w` says more than `self.w`
    names: Notes[str] = Notes()
    seen: set[int] = set()
    for _ in range(_MOST_DEPTH):
        found: list[Any] = []  # a module's name for a parameter beats a loop's `p`
        for name, value in level:
            if isinstance(value, Module) and hasattr(value, "training"):  # or it is half made
                found += list(value.named_parameters(name))
        found += [(name, value) for name, value in level if isinstance(value, Tensor)]
        for name, tensor in reversed(found):
            if id(tensor) not in seen:
                names[tensor] = name
        fresh = {id(value): (name, value) for name, value in reversed(level + found)}
        unopened = [item for key, item in reversed(fresh.items()) if key not in seen]
        seen.update(fresh)
        level = list(islice((x for item in unopened for x in _contents(*item)), _MOST_OBJECTS))
    return names


def _contents(name: str, value: Any) -> Iterable[tuple[str, Any]]:
    if isinstance(value, (list, tuple)):
        return [(f"{name}[{i}]", item) for i, item in enumerate(islice(value, _MOST_ITEMS))]
    if isinstance(value, dict):
        items = islice(value.items(), _MOST_ITEMS)
        return [(f"{name}[{key!r}]", item) for key, item in items if isinstance(key, (str, int))]
    if isinstance(value, (Tensor, type, ModuleType, FunctionType)):
        return ()
    attributes = vars(value) if type(value).__dictoffset__ else {}
    return [(f"{name}.{key}", item) for key, item in attributes.items() if str(key)[:1] != "_"]


def unnamed(tensor: Any) -> str:
    return f"({type(tensor).__name__} of shape {tuple(tensor.shape)})"
