"""What a trace learns about the graph, kept for `draw` and `why_no_grad` while the graph lives."""

from typing import Any

from ..compat.caller import Line, called_function, user_line
from ..compat.notes import Notes
from ..core.graph import Node, mode
from ..tensors import Tensor
from .describe import saved, sized
from .events import Observer

# A cut is where values went on without their history: how, the line, and whether that is certain.
# A number or an array cannot be followed once it has left its tensor.
Cuts = dict[tuple[str, Line, bool], Node]  # each with the history that was left behind

lines: Notes[Line] = Notes()  # the line that made a node
saves: Notes[str] = Notes()  # what it held, before the backward pass freed that
gradients: Notes[str] = Notes()  # the gradient that reached it
_cuts: Notes[Cuts] = Notes()  # those behind an array

_SPELLINGS = {"data": ".data", "__float__": "float()", "__array__": "conversion to numpy"}
_SPELLINGS |= dict.fromkeys(["tensor", "__init__", "__call__"], "re-wrapping in a new tensor")


def cuts_behind(tensor: Any) -> Cuts:
    return _cuts.get(tensor._array, {})


class History(Observer):
    _escaped: Cuts = {}  # values that left as numbers or arrays since the last backward()
    _roots: Any = ()

    def computed(self, op: Any, inputs: Any, result: Any, options: Any) -> None:
        line, cuts = user_line(), dict(self._escaped)
        for x in inputs:
            cuts |= cuts_behind(x)
            if x.requires_grad and not result.requires_grad:
                how = "an integer or boolean result" if mode.recording else "no_grad()"
                cuts[how, line, True] = x._current_node()
        _cuts[result._array] = cuts
        if result._node:
            lines[result._node] = line

    def copied_out(self, source: Any, result: Any, *_: Any) -> None:
        """`result` has the values of `source`, and none of its history. None is `source` itself."""
        result, cuts = source if result is None else result, {}
        if isinstance(source, Tensor):
            cuts = dict(cuts_behind(source))
            if node := source._current_node():
                function = called_function()
                cuts[_SPELLINGS.get(function, f"{function}()"), user_line(), True] = node
        if hasattr(result, "shape"):
            _cuts[getattr(result, "_array", result)] = self._escaped | cuts
        if not isinstance(result, Tensor):  # a root that leaves is only a loss being printed
            left = {(*cut[:2], False): old for cut, old in cuts.items() if old not in self._roots}
            self._escaped = self._escaped | left

    def started(self, roots: Any) -> None:
        self._escaped, self._roots = {}, roots

    def visiting(self, node: Node) -> None:
        saves[node] = saved(node)

    def visited(self, node: Node, grad: Any, parts: Any) -> None:
        gradients[node] = sized(grad)
