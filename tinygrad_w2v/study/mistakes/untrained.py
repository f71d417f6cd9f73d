"""Weights that end the run as they began it."""

import re
from typing import Any

from ...optim import Optimizer
from ...tensors.walk import behind
from .losses import one_class
from .run import Run, Weight, on
from .updates import lost_leaf, zero_grad_before_step

_PRODUCTS = "matmul", "bmm", "mv", "dot", "linear", "linear_with_bias"


@on("computed")
def _note_uses(run: Run, kind: str, inputs: Any, result: Any, options: Any) -> None:
    """A weight serves all the cases of a batch: it is broadcast, or multiplies from the right."""
    leaves = [x for x in inputs if result._node and x._node and x._node.op is None]
    for x in leaves:
        broadcast = kind in ("add", "sub", "mul") and x.numel() < result.numel()
        run.weight(x).is_weight |= broadcast or (kind in _PRODUCTS and leaves[0] is not inputs[0])
        run.weight(x).in_graph = True


@on("judged")
def stale_optimizer(run: Run, weight: Weight) -> None:
    """the optimizer holds the parameters of an older model

    The gradients go to another model than the one that it was made for, so step() changes nothing.

    Fix: Make the optimizer again whenever the model is made again.
    """
    if (line := run.notes[stale_optimizer].get(weight)) and weight.untouched:
        run.suspect(stale_optimizer, line)


@on("stepping")
def _note_idle_step(run: Run, optimizer: Any, weights: list[Weight]) -> None:
    if weights and all(not w.unused and run.is_spent(w.node.tensor._grad) for w in weights):
        for other in list(run.weights.values()):
            if other.in_model and other.unused and other.last_pass == run.passes:
                run.notes[stale_optimizer][other] = run.lines.get(optimizer)
    for weight in weights:  # a step with no forward or backward pass only tries out a schedule
        if weight.in_graph or weight.last_pass < run.passes:
            _gradient_is_due(run, weight)


@on("judged", unless=[stale_optimizer, lost_leaf, zero_grad_before_step])
def never_updated(run: Run, weight: Weight) -> None:
    """a parameter gets gradients but is never updated

    No step() or update changes it. A plain tensor, a layer in a plain list or dict, and a layer
    made in forward() are not among model.parameters().

    Fix: Make layers in __init__, keep lists of them in an nn.ModuleList, wrap tensors in
    nn.Parameter, give the optimizer all the parameters, and call step(). If it is meant to stay
    fixed, set requires_grad=False.
    """
    left_out = weight.left_out and not (weight.reached == 1 and weight.ever_read)
    thrown_away = run.notes[never_updated].get(weight, 0) > 1
    if (left_out or thrown_away) and weight.is_weight and weight.untouched:
        run.suspect(never_updated, weight.line, weight.name)


@on("clearing")
def _note_clearing(run: Run, owner: Any, weights: list[Weight]) -> None:
    unread = isinstance(owner, Optimizer) and all(weight.seen is None for weight in weights)
    in_training, thrown_away = any(weight.updates for weight in weights), run.notes[never_updated]
    for weight in weights:
        if in_training:
            _gradient_is_due(run, weight)
        elif unread and weight.node.tensor._grad is not None:
            thrown_away[weight] = thrown_away.get(weight, 0) + 1


@on("judged", unless=[stale_optimizer, lost_leaf])
def no_gradient(run: Run, weight: Weight) -> None:
    """a parameter never gets a gradient

    The loss does not use it, the graph is cut on the way, or backward() is never called.

    Fix: Use it in the forward pass, with no detach(), .data, no_grad() or new tensor() between it
    and the loss; study.why_no_grad(w, loss) can find the cut. If it is meant to stay fixed, set
    requires_grad=False.
    """
    if run.notes[no_gradient].get(weight) and weight.untouched:
        if not weight.reached:
            run.suspect(no_gradient, weight.line, weight.name, key=_family(weight))
        elif weight.cleared_at and not weight.ever_read:
            run.suspect(zero_grad_before_step, weight.cleared_at)


def _gradient_is_due(run: Run, weight: Weight) -> None:
    if (leaf := weight.node.tensor)._grad is None:
        run.notes[no_gradient][weight] = weight.is_weight = True
        run.introduce(weight, leaf)
        if weight.reached and _family(weight)[0] != weight.name:  # a list's layers take turns
            run.excuse(no_gradient, _family(weight))


def _family(weight: Weight) -> Any:
    """What the parameters of a `ModuleList`'s layers have in common."""
    return re.sub(r"\.\d+\.", ".", weight.name), weight.line


@on("read_grad")
def _note_skipping(run: Run, tensor: Any, grad: Any) -> None:
    """An update by hand finds no gradient, after more than one backward pass."""
    if grad is None and (weight := run.weights.get(tensor._node)):
        firsts = run.notes[_note_skipping]
        firsts[weight] = firsts.get(weight, run.passes)
        if firsts.get(weight) < run.passes and (run.updates or weight.cleared_at):
            _gradient_is_due(run, weight)


@on("judged", unless=[one_class])
def zero_gradient(run: Run, weight: Weight) -> None:
    """a parameter's gradient is zero for the whole run

    So it learns nothing. Two layers that both start at zero hold each other there, and round(),
    sign() and a ReLU that is never positive pass no gradient back.

    Fix: Start the weights at small random values, and use smooth functions on the way to the loss.
    """
    # One part of a layer may have nothing to learn, as the bias does in a difference of two scores.
    layer = weight.name.rpartition(".")[0], weight.line.file
    if weight.ever_nonzero:
        run.excuse(zero_gradient, layer)
    elif min(weight.reached, weight.updates) > 2 and weight.name:
        at_zero = weight.array.ndim > 1 and not weight.array.any()
        run.suspect(zero_gradient, weight.line, weight.name, None if at_zero else layer)


@on("mul", "mean", "mse_loss")
def _excuse_switched_off(run: Run, kind: str, inputs: Any, result: Any, options: Any) -> None:
    """A loss of exactly 0 is met already, or is switched off on purpose."""
    if result._node and not result.ndim and not result._array:
        for weight in filter(None, map(run.weights.get, behind(result._node))):
            weight.ever_nonzero = True
