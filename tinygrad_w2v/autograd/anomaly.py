"""Anomaly mode: stop at a NaN gradient, and name the line that is to blame."""

from typing import Any

import numpy as np

from ..compat.caller import user_line
from ..compat.node_names import node_name, title_of
from ..compat.notes import Notes
from ..tensors.memory import storage_of, version_of
from ..tensors.versions import spoiled
from ..tensors.watch import Watcher, is_finite, numbers, watchers

_UNSEEN = "a line that ran before anomaly mode was on"


class Origins(Watcher):
    """Follows each NaN or infinity, forward and then backward. An origin is (how, line)."""

    def __init__(self) -> None:
        self.lines: Notes[Any] = Notes()  # where a node was made, or a version last changed
        self.origins: Notes[Any] = Notes()  # of what is not finite in some memory, or in a node
        self.grad_origins: Notes[Any] = Notes()  # the same for a node's gradient

    def computed(self, op: Any, inputs: Any, result: Any, options: Any) -> None:
        if result._node:
            self.lines[result._node] = user_line()
        if not is_finite(result._array):
            origin = f"was made in the forward pass, by {title_of(op)} at", user_line()
            for x in (x for x in inputs[::-1] if not is_finite(x._array)):  # the first one counts
                known = self.origins.get(x._node) or self.origins.get(storage_of(x._array))
                origin = known or ("was already in an input of", user_line())
            self.origins[storage_of(result._array)] = self.origins[result._node or result] = origin

    def wrote(self, tensor: Any, *_: Any) -> None:
        self.lines[version_of(tensor._array)] = user_line()
        if not is_finite(tensor._array):
            self.origins[storage_of(tensor._array)] = "was written in place at", user_line()

    def visited(self, node: Any, grad: Any, parts: Any) -> None:
        for source in (source for source, part in parts if not is_finite(part)):
            how = f"was made in the backward pass, by the derivative {node_name(node)} of"
            own = self.origins.get(node, (how, self.lines.get(node, _UNSEEN)))
            passed_on = self.grad_origins.get(node, ("came from a hook or from", "backward()"))
            self.grad_origins[source] = own if is_finite(grad) else passed_on


class _Detector(Origins):
    """Like torch, it raises only for a NaN in a gradient. An infinity may be meant, as a mask."""

    check_nan = True

    def visited(self, node: Any, grad: Any, parts: Any) -> None:
        super().visited(node, grad, parts)
        for (_, derivative, _), (source, part) in zip(node.edges, parts):
            if self.check_nan and np.isnan(numbers(part)).any():
                how, line = self.grad_origins.get(source)
                raise RuntimeError(
                    f"Function '{node_name(node)}' returned nan values in its "
                    f"{node.op.derivatives.index(derivative)}th output. It is the derivative of "
                    f"{self.lines.get(node, _UNSEEN)}. The first NaN or infinity {how} {line}."
                )

    def failed(self, node: Any, error: RuntimeError) -> None:
        message = str(error).partition(" torch.autograd.set_detect_anomaly")[0]  # it is on already
        message += f"\n{node_name(node)} was made at {self.lines.get(node, _UNSEEN)}."
        changes = {self.lines.get(version, _UNSEEN) for version in spoiled(node)}
        error.args = (message + "".join(f" What it saved was changed at {at}." for at in changes),)


_detector = _Detector()


def is_anomaly_enabled() -> bool:
    """Whether anomaly mode is on."""
    return _detector in watchers


class set_detect_anomaly:
    """Turn anomaly mode on or off at once. Used in a `with`, it is set back at the end."""

    def __init__(self, mode: bool, check_nan: bool = True) -> None:
        self.before = is_anomaly_enabled(), _detector.check_nan
        watchers[:] = [one for one in watchers if one is not _detector] + [_detector] * bool(mode)
        _detector.check_nan = check_nan

    def __enter__(self) -> None:
        """The mode is set already."""

    def __exit__(self, *exception: object) -> None:
        set_detect_anomaly(*self.before)


class detect_anomaly(set_detect_anomaly):
    """Anomaly mode, inside a `with` block. Put the forward pass in it too."""

    def __init__(self, check_nan: bool = True) -> None:
        self.check_nan = check_nan

    def __enter__(self) -> None:
        super().__init__(True, self.check_nan)
