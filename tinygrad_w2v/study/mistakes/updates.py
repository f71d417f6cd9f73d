"""Mistakes in the order or the manner of an update."""

import re
from typing import Any

from ...compat.caller import Line, user_line
from ...tensors.watch import is_finite
from ..describe import size, storage
from ..events import current
from .run import Run, Weight, on

_REBINDS = re.compile(r"(?:^|[:;]\s*)([\w.\[\]'\"]+)\s*=(?!=).*(?<![\w.])\1(?!\w)")  # w = ... w ...


@on("updated")
def forgot_zero_grad(run: Run, weight: Weight, line: Line, by_step: bool) -> None:
    """zero_grad() is forgotten between steps

    backward() adds to .grad, so each step also repeats the gradients of the steps before.

    Fix: Call zero_grad(), or set .grad to None, after each update or before this backward().
    """
    # Adversarial training moves weights by hand, adds a second gradient, and then calls step().
    # So only two updates of the same kind show that zero_grad() was forgotten.
    notes, grad = run.notes[forgot_zero_grad], weight.node.tensor._grad
    if notes.get(grad) and notes.get(weight) == by_step:
        run.suspect(forgot_zero_grad, notes.get(grad))
    notes[weight] = by_step


@on("adding")
def _note_leftover(run: Run, weight: Weight, held: Any) -> None:
    """A used gradient that was then scaled by hand is meant as momentum."""
    if held is not None and (not weight.unused or not size(held)):
        run.notes[forgot_zero_grad][held] = size(held) and run.is_spent(held) and user_line()


@on("updated")
def zero_grad_before_step(run: Run, weight: Weight, line: Line, by_step: bool) -> None:
    """zero_grad() comes between backward() and step()

    The gradients are cleared before the update has used them, so nothing is learned.

    Fix: Use the order zero_grad(), backward(), step().
    """
    if weight.seen:  # this line does train, even if it skips a batch at times
        run.excuse(zero_grad_before_step, line)
    elif weight.arrived:
        run.suspect(zero_grad_before_step, weight.cleared_at or line, key=line)


@on("clipping")
def clipped_too_early(run: Run, parameters: Any, grads: list[Any]) -> None:
    """gradients are clipped before backward()

    There is no new gradient here, so clipping does nothing and step() gets them unclipped.

    Fix: Clip between backward() and step().
    """
    if (run.trained or not run.passes) and all(map(run.is_spent, grads)):
        run.suspect(clipped_too_early)
    elif grads:
        run.excuse(clipped_too_early)


@on("called")
def rebuilt_optimizer(run: Run, optimizer: Any, method: str, params: list[Any]) -> None:
    """the optimizer is made anew for every step

    It remembers earlier gradients, as momentum or as averages, and each new one has forgotten them.

    Fix: Make it once, before the loop. To change the learning rate, use a scheduler.
    """
    if method == "step" and getattr(optimizer, "state", None) and params:
        makers, line = run.notes[rebuilt_optimizer], run.lines.get(optimizer)
        makers[params[0]] = last = [*makers.get(params[0], [])[-2:], (line, type(optimizer))]
        if last == [(line, type(optimizer))] * 3:  # three in a row have stepped the same parameter
            run.suspect(rebuilt_optimizer, line)


@on("stepping")
def _excuse_memory(run: Run, optimizer: Any, weights: list[Weight]) -> None:
    """It has stepped before, or has loaded a state. Adagrad starts with one, at step 0."""
    if any(memory.get("step", 1) for memory in getattr(optimizer, "state", {}).values()):
        run.excuse(rebuilt_optimizer, run.lines.get(optimizer))


@on("computed")
def lost_leaf(run: Run, kind: str, inputs: Any, result: Any, options: Any) -> None:
    """an update makes a new tensor, and loses the leaf

    `w = w - lr * w.grad` gives the name to a new tensor, for which backward() keeps no .grad, and
    leaves the weight itself unchanged.

    Fix: Update in place: `with torch.no_grad(): w -= lr * w.grad`.
    """
    # `x - eps * x.grad.sign()` makes an adversarial input, which is meant to be a new tensor.
    notes = run.notes[lost_leaf]  # True on memory that comes from a .grad; a line on a new tensor
    if kind not in ("stepwise", "compare") and any(notes.get(storage(x)) for x in inputs):
        notes[storage(result)] = True
        if kind in ("add", "sub") and run.owners.get(storage(inputs[0])) and not current.call:
            notes[result] = line = user_line()
            run.facts.setdefault((lost_leaf, result.shape), set()).add((lost_leaf, line))
            if kind == "sub" and _REBINDS.search(line.code):
                run.suspect(lost_leaf, line)


@on("read_grad")
def _follow_grad(run: Run, tensor: Any, grad: Any) -> None:
    if grad is not None:
        run.notes[lost_leaf][storage(grad)] = True
    elif (line := run.notes[lost_leaf].get(tensor)) and tensor._node not in run.weights:
        run.suspect(lost_leaf, line)


@on("made_weight")
def _excuse_kept_leaf(run: Run, weight: Weight) -> None:
    """The result is made a leaf, or is written back."""
    run.excused |= run.facts.get((lost_leaf, weight.node.shape), set())


@on("started")
def not_finite(run: Run, nodes: Any, origins: Any = None) -> None:
    """the loss or a weight becomes NaN or infinite

    The first such value comes from this line, and spreads to all that is computed from it.

    Fix: Use F.logsigmoid(x) for x.sigmoid().log() and log_softmax for softmax().log(), keep what
    goes into log, sqrt or a divisor away from 0, and look for NaN in the data. If the loss grew
    first, lower the learning rate.
    """
    for how, line in filter(None, map((origins or run.origins).get, nodes)):
        if isinstance(line, Line) and not_finite not in run.mistakes:
            run.suspect(not_finite, line, f"it {how} this line")


@on("updated")
def _look_at_weight(run: Run, weight: Weight, line: Line, by_step: bool) -> None:
    if run.grad_origins.get(weight.node) and not is_finite(weight.node.tensor._array):
        not_finite(run, [weight.node], run.grad_origins)
