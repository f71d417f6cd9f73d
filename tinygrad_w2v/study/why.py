"""Why is my gradient None?"""

import tomllib
from importlib.resources import files
from typing import Any

from ..compat.node_names import title_of
from ..tensors import Tensor
from ..tensors.walk import behind
from .history import cuts_behind, lines
from .names import Names

_ANSWERS = tomllib.loads(files(__package__).joinpath("why.toml").read_text("utf-8"))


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
        cuts = [f" It came from {how} at {at}." for how, at, sure in cuts_behind(tensor) if sure]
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
    cuts = [cut for cut, history in cuts_behind(loss).items() if node in behind(history)]
    if not cuts:
        return _ANSWERS["no_cut" if lines.get(loss._node) else "untraced"]
    how, line, certain = max(reversed(cuts), key=lambda cut: cut[2])
    return _ANSWERS["cut"].format(how=how, line=line, probably="" if certain else "probably ")
