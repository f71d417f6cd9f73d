"""Naming tensors as the script would: `model.fc.weight`, `params[2]`.

The script's variables are the same on both libraries, though the graphs are not. So the order in
which this search finds tensors is also what pairs one run's tensors with the other's.
"""

import sys
from collections.abc import Iterator
from types import FrameType, ModuleType
from typing import Any

_DEEPEST = 8
_PATIENCE = 50  # a list or dict that starts with this many items without a leaf is taken for data


def is_script(frame: FrameType) -> bool:
    return frame.f_globals.get("__name__", "").partition(".")[0] not in ("torch", "tinygrad_w2v")


def script_frames() -> list[FrameType]:
    """The script's calls that are under way, outermost first."""
    frame: FrameType | None = sys._getframe()
    frames = []
    while frame:
        frames.append(frame)
        frame = frame.f_back
    return [frame for frame in reversed(frames) if is_script(frame)]


def named_leaves(torch: Any) -> Iterator[tuple[str, Any]]:
    """Each leaf that the script's variables lead to, in the order they were defined."""
    seen: dict[int, Any] = {}

    def search(name: str, value: Any, depth: int) -> Iterator[tuple[str, Any]]:
        if id(value) in seen or depth > _DEEPEST or isinstance(value, (str, int, float, type)):
            return
        seen[id(value)] = value
        if torch.is_tensor(value):
            if value.requires_grad and value.is_leaf:
                yield name, value
        elif isinstance(value, (dict, list, tuple)):
            found = False
            items = value.items() if isinstance(value, dict) else enumerate(value)
            for count, (key, item) in enumerate(items):
                if count == _PATIENCE and not found:
                    break
                label = repr(key) if isinstance(key, (str, int)) else "..."
                for leaf in search(f"{name}[{label}]", item, depth + 1):
                    found = True
                    yield leaf
        else:
            for key, item in _attributes(torch, value):
                yield from search(f"{name}.{key}", item, depth + 1)

    for frame in script_frames():
        for name, value in [*frame.f_globals.items(), *frame.f_locals.items()]:
            if not name.startswith("__"):
                yield from search(name, value, 0)


def _attributes(torch: Any, value: Any) -> list[tuple[str, Any]]:
    state = getattr(value, "__dict__", {})
    if isinstance(value, torch.nn.Module):
        return [*value.named_parameters(), *value.named_children(), *state.items()]
    if isinstance(value, ModuleType):  # only the script's own
        file = state.get("__file__") or ""
        if not file.startswith(f"{sys.path[0]}/{value.__name__.replace('.', '/')}"):
            return []
        if value is torch or value.__name__.startswith("tinygrad_w2v"):
            return []
    return [(key, item) for key, item in state.items() if not key.startswith("__")]
