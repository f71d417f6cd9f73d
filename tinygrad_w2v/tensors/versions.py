"""The in-place check: a write can spoil what an operation saved for its formulas.

A write stamps the memory with the time, on the clock that orders the nodes. So the forward pass
notes nothing, and the backward pass looks for saved arrays that are newer than their node.
"""

import weakref
from collections.abc import Iterator
from typing import Any

import numpy as np

from ..compat.node_names import kind_of, node_name
from ..compat.notes import Notes
from ..core.graph import Node, clock
from ..core.ops import Array
from .memory import lasting_alias, memory_of
from .places import Key


class Version:
    """The writes to some memory: how many, and the time of the latest."""

    def __init__(self) -> None:
        self.count, self.time = 0, -1


anywhere = Version()  # in a usual step this stands still from the forward pass until `step()`
_UNWRITTEN = Version()
_versions: Notes[Version] = Notes()
_replaced: Notes[Any] = Notes()  # arrays that `.data = ...` took from a tensor, and that tensor


def version_of(array: Any) -> Version:
    return _versions.get(memory_of(array), _UNWRITTEN)


def _own_version(array: Any) -> Version:
    memory = memory_of(array)
    version = _versions.get(memory)
    if version is None:
        version = _versions[memory] = Version()
    return version


def note_write(array: Any) -> None:
    version = _own_version(array)
    version.count += 1
    version.time = anywhere.time = next(clock)


def replace_array(tensor: Any, array: Any) -> None:
    """`tensor.data = ...`. As in torch, the count of writes stays with the tensor."""
    old, tensor._array = tensor._array, lasting_alias(array)
    _versions[tensor._array] = _own_version(old)
    _replaced[old] = weakref.ref(tensor)
    anywhere.time = next(clock)


def spoiled(node: Node) -> Iterator[Version]:
    """The versions of what the node saved, where that has been written to since."""
    for _, _, saved in node.edges:
        for value in saved:
            for part in value if type(value) is Key else (getattr(value, "_array", value),):
                if type(part) is Array and version_of(part).time > node.time:
                    yield version_of(part)


def check_unchanged(node: Any) -> None:
    for version in spoiled(node):
        raise changed_error(node, f"written to afterwards (its _version is now {version.count})")
    # torch would go on with an input's new values, and give the gradient of no function at all.
    # It keeps the old ones of a result, and of the weight that Linear transposes.
    for _, derivative, saved in node.edges:
        for place, value in zip(derivative.needs, saved):
            holder = _replaced.get(value)
            if not holder or not place or (place == 2 and kind_of(node.op).startswith("linear")):
                continue
            if holder() is None or not np.array_equal(holder()._array, value, equal_nan=True):
                raise changed_error(node, "given other .data afterwards")


def changed_error(node: Node, how: str) -> RuntimeError:
    return RuntimeError(
        "one of the variables needed for gradient computation has been modified by an inplace "
        f"operation: {node_name(node)} saved it, and it was {how}. Write `x = x + y` for "
        "`x += y`, change a clone(), or call backward() before the change or the optimizer's "
        "step. torch.autograd.set_detect_anomaly(True) names the line that changed it."
    )
