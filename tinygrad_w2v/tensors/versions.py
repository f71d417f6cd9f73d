"""The in-place check: a write can spoil what an operation saved for its formulas.

A write stamps the memory with the time, on the clock that orders the nodes. So the forward pass
notes nothing, and the backward pass looks for saved arrays that are newer than their node.
"""

from typing import Any

import numpy as np

from ..compat.node_names import kind_of, node_name
from .base import Array
from .memory import Version, holders, replaced, version_of, written_since
from .places import Key


def spoiled(node: Any) -> list[Version]:
    """The versions of what the node saved, where that has been written to since."""
    versions = []
    for _, _, saved in node.edges:
        for value in saved:
            if type(value) is tuple or type(value) is int:  # the usual options
                continue
            for part in value if type(value) is Key else (getattr(value, "_array", value),):
                if type(part) is Array and written_since(part, node.time):
                    versions.append(version_of(part))
    return versions


def check_unchanged(node: Any) -> None:
    for version in spoiled(node):
        raise changed_error(node, f"written to afterwards (its _version is now {version.count})")
    # torch would go on with an input's new .data, and give the gradient of no function at all.
    # It keeps the old values of a result, and of the weight that Linear transposes.
    for _, derivative, saved in node.edges if replaced.time > node.time else ():
        for place, value in zip(derivative.needs, saved):
            holder = place and holders.get(value)
            if not holder or (place == 2 and kind_of(node.op).startswith("linear")):
                continue
            if holder() is None or not np.array_equal(holder()._array, value, equal_nan=True):
                raise changed_error(node, "given other .data afterwards")


def changed_error(node: Any, how: str) -> RuntimeError:
    return RuntimeError(
        "one of the variables needed for gradient computation has been modified by an inplace "
        f"operation: {node_name(node)} saved it, and it was {how}. Write `x = x + y` for "
        "`x += y`, change a clone(), or call backward() before the change or the optimizer's "
        "step. torch.autograd.set_detect_anomaly(True) names the line that changed it."
    )
