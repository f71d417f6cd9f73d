"""Why is my gradient None?"""

from typing import Any

from ..tensors import Tensor
from ..tensors.walk import behind
from .describe import operation
from .history import cuts_behind, lines
from .names import Names


def why_no_grad(tensor: Tensor, loss: Tensor | None = None) -> str:
    """Say why `tensor.grad` is None, and how to fix it.

    With `loss`, it can tell whether the two are connected; and if `loss` was computed under
    `trace()`, which line cut the graph between them.
    """
    for given in (tensor,) if loss is None else (tensor, loss):
        if not isinstance(given, Tensor):
            raise TypeError(
                f"why_no_grad(w, loss) takes tensors, not {type(given).__name__}: "
                "pass w and loss themselves, not w.grad or loss.item()"
            )
    name = Names().get(tensor, "tensor")
    node: Any = tensor._current_node()
    if node is None and tensor._grad is None:
        cuts = [
            f" It came from {how} at {line}." for how, line, sure in cuts_behind(tensor) if sure
        ]
        return (
            f"{name} has requires_grad=False, so backward() passes it by.{''.join(cuts[-1:])} "
            f"Call {name}{'' if tensor.is_floating_point() else '.float()'}.requires_grad_() "
            "before computing the loss from it."
        )
    root = None if loss is None else loss._current_node()
    graph = list(behind(root)) if root else []
    if loss is not None and node not in graph:
        if tensor._grad is None:
            return f"{name} is not connected to the loss: {_how_cut(node, loss)}"
        return f"{name}.grad is not None, but is not from this loss: {_how_cut(node, loss)}"
    if tensor._grad is not None:
        if not tensor._grad.to_dense().any():
            return (
                f"{name}.grad is not None but all zeros: it was zeroed, as by "
                "zero_grad(set_to_none=False), or the loss is flat there."
            )
        return f"{name}.grad is not None: backward() has filled it."
    if not tensor.is_leaf and not tensor.retains_grad:
        place = f" at {lines.get(node)}" if lines.get(node) else ""
        return (
            f"{name} is not a leaf: it was computed by {operation(node)}{place}, and backward() "
            f"fills .grad only for leaves. Call {name}.retain_grad() before backward(); or, to "
            "train it, make it a leaf with .detach().requires_grad_()."
        )
    if getattr(node, "reached", False):
        return (
            f"{name} had a gradient, but it was cleared by zero_grad() or by setting .grad to "
            "None. Read it after backward() and before the next zero_grad()."
        )
    if loss is None:
        return (
            f"No backward() has reached {name} yet. Call loss.backward(); if you have, it is not "
            f"connected to that loss, and why_no_grad({name}, loss) says more."
        )
    return f"{name} is connected to the loss, but no backward() has reached it yet. " + (
        "Compute the loss again, and call loss.backward(): autograd.grad() fills no .grad, and "
        "retain_grad() must come first."
        if any(hasattr(other, "freed") for other in graph)
        else "Call loss.backward()."
    )


def _how_cut(node: Any, loss: Tensor) -> str:
    cuts = [cut for cut, history in cuts_behind(loss).items() if node in behind(history)]
    if cuts:
        how, line, certain = max(reversed(cuts), key=lambda cut: cut[2])
        return (
            f"the graph was {'' if certain else 'probably '}cut by {how} at {line}. "
            "Gradients cannot flow back through that: leave it out, or use a differentiable "
            "operation in its place."
        )
    if lines.get(loss._current_node()):
        return (
            "the trace saw no cut. So the loss uses it only to choose, as in torch.argmax(), or "
            "used it before it required a gradient, or does not use it. Use it in the forward pass."
        )
    return (
        "the loss was not computed from it, or the graph was cut on the way, by detach(), .data, "
        "no_grad(), item() or re-wrapping in a new tensor. To find the line, compute the loss "
        "inside `with study.trace():` and ask again."
    )
