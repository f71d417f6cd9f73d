"""What a trace learns about the graph, kept for `draw` and `why_no_grad` while the graph lives."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from ..compat.caller import Line, called_function, user_line
from ..compat.notes import Notes
from ..core.graph import Node, Parts
from ..core.ops import Op
from ..tensors import Tensor
from ..tensors.grad_mode import is_grad_enabled
from .describe import size
from .events import Observer


class Cut(NamedTuple):
    """A place where values went on without their history."""

    how: str
    line: Line
    certain: bool = True  # a number or an array cannot be followed once it has left its tensor


Cuts = dict[Cut, Node]  # each with the history that was left behind

lines: Notes[Line] = Notes()  # the line that made a node
grad_sizes: Notes[float] = Notes()  # the size of the gradient that reached it
_cuts: Notes[Cuts] = Notes()

_SPELLINGS = {
    "data": ".data",
    "__float__": "float()",
    "__array__": "conversion to numpy",
    "tensor": "re-wrapping in a new tensor",
    "__init__": "re-wrapping in a new tensor",
    "__call__": "re-wrapping in a new tensor",
}


def cuts_behind(tensor: Any) -> Cuts:
    return _cuts.get(tensor) or _cuts.get(tensor._array, {})


class History(Observer):
    def __init__(self) -> None:
        self._escaped: Cuts = {}  # values that left as numbers or arrays since the last backward()
        self._roots: Sequence[Node] = ()

    def computed(self, op: Op, inputs: Sequence[Any], result: Any, options: Any) -> None:
        line, cuts = user_line(), dict(self._escaped)
        for x in inputs:
            cuts |= cuts_behind(x)
            if x.requires_grad and not result.requires_grad:
                how = "an integer or boolean result" if is_grad_enabled() else "no_grad()"
                cuts[Cut(how, line)] = x._current_node()
        _cuts[result] = cuts
        if result._node:
            lines[result._node] = line

    def copied_out(self, source: Any, result: Any) -> None:
        cuts = {}
        if isinstance(source, Tensor):
            cuts = dict(cuts_behind(source))
            if node := source._current_node():
                function = called_function()
                how = _SPELLINGS.get(function, f"{function}()")
                cuts[Cut(how, user_line())] = node
        if isinstance(result, (Tensor, np.ndarray)):
            _cuts[result] = self._escaped | cuts
        if not isinstance(result, Tensor):
            for cut, node in cuts.items():
                if node not in self._roots:  # that is only a loss being printed
                    self._escaped[cut._replace(certain=False)] = node

    def started(self, roots: Sequence[Node]) -> None:
        self._escaped, self._roots = {}, roots

    def visited(self, node: Node, grad: Any, parts: Parts) -> None:
        grad_sizes[node] = size(grad)
