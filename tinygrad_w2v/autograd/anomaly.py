"""Anomaly mode: stop at a NaN gradient, and name the line that is to blame."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from ..compat.caller import Line, user_line
from ..compat.node_names import node_name, title_of
from ..compat.notes import Notes
from ..core.graph import Node, Parts
from ..core.ops import Op
from ..tensors.memory import storage_of, version_of
from ..tensors.versions import spoiled
from ..tensors.watch import Watcher, numbers, watchers

_UNSEEN = "a line that ran before anomaly mode was on"


def _is_finite(array: Any) -> bool:
    return bool(np.isfinite(numbers(array)).all())


class _Detector(Watcher):
    """Follows each NaN or infinity from where it is made, forward and then backward.

    Like torch, it raises only for a NaN in a gradient: an infinity, as in a mask, may be meant.
    """

    check_nan = True

    def __init__(self) -> None:
        self.lines: Notes[Line] = Notes()  # where a node was made, or a version last changed
        self.origins: Notes[str | None] = Notes()  # of what is not finite in an array or a node
        self.grad_origins: Notes[str | None] = Notes()  # the same for a node's gradient
        self.latest: tuple[Line, str | None] | None = None  # the last result that was not finite

    def computed(self, op: Op, inputs: Sequence[Any], result: Any, options: Sequence[Any]) -> None:
        line, origin = user_line(), None
        for x in inputs:
            if not _is_finite(x._array):
                origin = (
                    self.origins.get(storage_of(x._array)) or f"was already in an input of {line}"
                )
                break
        if not _is_finite(result._array):
            origin = origin or f"was made in the forward pass, by {title_of(op)} at {line}"
            self.origins[storage_of(result._array)] = origin
            self.latest = line, origin
        if result._node:
            self.lines[result._node], self.origins[result._node] = line, origin

    def wrote(self, tensor: Any) -> None:
        self.lines[version_of(tensor._array)] = line = user_line()
        memory = storage_of(tensor._array)
        if _is_finite(memory):
            self.origins[memory] = None
        elif self.latest and self.latest[0] == line:  # `x += y` computes x + y, and then writes it
            self.origins[memory] = self.latest[1]
        elif not self.origins.get(memory):
            self.origins[memory] = f"was written in place at {line}"

    def visited(self, node: Any, grad: Any, parts: Parts) -> None:
        inherited, line = self.grad_origins.get(node), self.lines.get(node, _UNSEEN)
        self.grad_origins[node] = None
        for source, part in parts:
            if _is_finite(part):
                continue
            if not _is_finite(grad):
                origin = inherited or "came from a hook, or from the gradient given to backward()"
            else:
                origin = self.origins.get(node) or (
                    f"was made in the backward pass, by the derivative {node_name(node)} of {line}"
                )
            if self.check_nan and np.isnan(numbers(part)).any():
                position = node.op.derivatives.index(
                    next(d for s, d, _ in node.edges if s is source)
                )
                raise RuntimeError(
                    f"Function '{node_name(node)}' returned nan values in its {position}th output. "
                    f"It is the derivative of {line}. The first NaN or infinity {origin}."
                )
            self.grad_origins[source] = origin

    def failed(self, node: Node, error: RuntimeError) -> None:
        message = str(error).partition(" torch.autograd.set_detect_anomaly")[0]  # it is on already
        message += f"\n{node_name(node)} was made at {self.lines.get(node, _UNSEEN)}."
        if version := next(spoiled(node), None):
            message += f" What it saved was changed at {self.lines.get(version, _UNSEEN)}."
        error.args = (message,)


_detector = _Detector()


def is_anomaly_enabled() -> bool:
    """Whether anomaly mode is on."""
    return _detector in watchers


def _switch(on: bool, check_nan: bool) -> tuple[bool, bool]:
    """Returns the settings that held before."""
    before = is_anomaly_enabled(), _detector.check_nan
    if on and not is_anomaly_enabled():
        watchers.append(_detector)
    elif not on and is_anomaly_enabled():
        watchers.remove(_detector)
    _detector.check_nan = check_nan
    return before


class detect_anomaly:
    """Anomaly mode, inside a `with` block. Put the forward pass in it too."""

    def __init__(self, check_nan: bool = True) -> None:
        self.check_nan = check_nan

    def __enter__(self) -> None:
        self.before = _switch(True, self.check_nan)

    def __exit__(self, *exception: object) -> None:
        _switch(*self.before)


class set_detect_anomaly(detect_anomaly):
    """Turn anomaly mode on or off at once. Used in a `with`, it is set back at the end."""

    def __init__(self, mode: bool, check_nan: bool = True) -> None:
        self.before = _switch(mode, check_nan)

    def __enter__(self) -> None:
        pass
