"""Why is my gradient None?"""

import tomllib
from pathlib import Path
from typing import Any

from ..compat.caller import Line, called_function, user_line
from ..compat.node_names import title_of
from ..compat.notes import Notes
from ..core.graph import Node, mode
from ..tensors import Tensor
from ..tensors.walk import behind
from .events import Observer
from .names import Names

_ANSWERS = tomllib.loads(Path(__file__).with_name("why.toml").read_text("utf-8"))

# A cut is where values went on without their history: how, the line, and whether that is certain.
# A number or an array cannot be followed once it has left its tensor.
Cuts = dict[tuple[str, Line, bool], Node]  # each with the history that was left behind

lines: Notes[Line] = Notes()  # the line that made a node
_cuts: Notes[Cuts] = Notes()  # those behind an array

_SPELLINGS = {"data": ".data", "__float__": "float()", "__array__": "conversion to numpy"}
_SPELLINGS |= dict.fromkeys(["tensor", "__init__", "__call__"], "re-wrapping in a new tensor")


def why_no_grad(tensor: Tensor, loss: Tensor | None = None) -> str:
    """Say why `tensor.grad` is None, and how to fix it.

    With `loss`, it can tell whether the two are connected; and if `loss` was computed under
    `trace()`, which line cut the graph between them.
    """
    if not isinstance(tensor, Tensor) or not isinstance(loss, Tensor | None):
        raise TypeError("why_no_grad(w, loss) takes tensors: w and loss, not w.grad or loss.item()")
    answer, details = _diagnose(tensor, tensor._current_node(), tensor._grad, loss)
    return _ANSWERS[answer].format(name=Names().get(tensor, "tensor"), **details)


def _diagnose(tensor: Tensor, node: Any, grad: Any, loss: Any) -> tuple[str, dict[str, str]]:
    if node is None and grad is None:
        cuts = [f" It came from {how} at {at}." for how, at, sure in _cuts_behind(tensor) if sure]
        cast = "" if tensor.is_floating_point() else ".float()"
        return "requires_grad_off", dict(origin=cuts[-1] if cuts else "", cast=cast)
    graph = list(behind(loss._node)) if loss is not None and loss.requires_grad else []
    if loss is not None and node not in graph:
        return "not_connected" if grad is None else "other_loss", dict(cause=_cut(node, loss))
    if grad is not None:
        return "filled" if grad.to_dense().any() else "all_zeros", {}
    if not tensor.is_leaf and not tensor.retains_grad:
        place = f" at {lines.get(node)}" if lines.get(node) else ""
        return "not_a_leaf", dict(operation=title_of(node.op), place=place)
    if getattr(node, "reached", False):
        return "cleared", {}
    if any(hasattr(other, "freed") for other in graph):
        return "passed_by", {}
    return "waiting" if graph else "not_reached", {}


def _cut(node: Any, loss: Tensor) -> str:
    cuts = [cut for cut, history in _cuts_behind(loss).items() if node in behind(history)]
    if not cuts:
        return _ANSWERS["no_cut" if lines.get(loss._node) else "untraced"]
    how, line, certain = max(reversed(cuts), key=lambda cut: cut[2])
    return _ANSWERS["cut"].format(how=how, line=line, probably="" if certain else "probably ")


def _cuts_behind(tensor: Any) -> Cuts:
    return _cuts.get(tensor._array, {})


class History(Observer):
    """The part of a trace that notes where the graph was cut, for as long as the graph lives."""

    _escaped: Cuts = {}  # values that left as numbers or arrays since the last backward()
    _roots: Any = ()

    def computed(self, op: Any, inputs: Any, result: Any, options: Any) -> None:
        line, cuts = user_line(), dict(self._escaped)
        for x in inputs:
            cuts |= _cuts_behind(x)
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
            cuts = dict(_cuts_behind(source))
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
