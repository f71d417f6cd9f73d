"""Losses and accuracies that are given the wrong kind of input, or are kept the wrong way."""

from typing import Any

import numpy as np

from ...compat.caller import called_function, user_frames, user_line
from ...tensors.arrays import quiet
from ...tensors.walk import sources
from ..describe import storage
from .run import Run, on

_MOVES = "reshape", "permute", "take", "cast", "join"
_SUMS = {"sum", "sum_along", "mean", "cast"}
_ELEMENTWISE = set("add sub mul div neg pow abs log exp sqrt relu clamp sigmoid where".split())
_LAYERS = "softmax", "log_softmax", "log_sigmoid", "linear", "linear_with_bias", "matmul", "bmm"


@on("computed")
def _note_maker(run: Run, kind: str, inputs: Any, result: Any, options: Any) -> None:
    """Note the operation that gave a tensor its meaning."""
    makers = run.notes["makers"]
    first = makers.get(inputs[0])
    if kind == "take" and first != "sigmoid" and result.shape[-1:] != inputs[0].shape[-1:]:
        return  # some of the rows keep their meaning, but not some of the classes
    if kind in _MOVES:
        kind = first if all(makers.get(x) == first for x in inputs) else ""
    elif kind in ("mul", "div") and first in ("softmax", "sigmoid") and result._node:
        kind = kind if inputs[1]._node else first  # by dropout's mask, or by a constant
    makers[result] = kind


def is_output(run: Run, tensor: Any) -> bool:
    """Whether it comes straight from a layer."""
    return run.notes["makers"].get(tensor) in _LAYERS


@on("cross_entropy", "class_cross_entropy")
def double_softmax(run: Run, kind: str, inputs: Any, result: Any, options: Any) -> None:
    """softmax output is passed to cross entropy

    Cross entropy applies softmax itself. Twice over, it flattens the scores and gradients.

    Fix: Remove the softmax, and pass the raw scores (logits).
    """
    x, maker = inputs[0]._array, run.notes["makers"].get(inputs[0])
    by_hand = maker in ("div", "exp") and result._node and x.shape[1] > 1 and (x >= 0).all()
    if maker == "softmax" or (by_hand and np.allclose(x.sum(1), 1, atol=1e-4)):
        run.suspect(double_softmax)


@on("binary_cross_entropy_with_logits", "log_sigmoid")
def double_sigmoid(run: Run, kind: str, inputs: Any, result: Any, options: Any) -> None:
    """sigmoid output is passed to a loss that applies its own

    Twice over, every probability lies between 0.5 and 0.73, so the model can never say no.

    Fix: Remove the sigmoid, and pass the raw scores (logits).
    """
    if run.notes["makers"].get(inputs[0]) == "sigmoid":
        run.suspect(double_sigmoid)


@on("nll_loss")
def not_log_probabilities(run: Run, kind: str, inputs: Any, result: Any, options: Any) -> None:
    """nll_loss is given something other than log-probabilities

    It only picks out and negates the target's entry, so this is not a log-likelihood.

    Fix: Pass log_softmax(scores, dim=1), taken over the classes, or use cross_entropy on scores.
    """
    x = inputs[0]._array
    # Weighted or smoothed log-probabilities, as in a focal loss, are let through.
    unweighted = is_output(run, inputs[0]) or (x > 0.01).any()
    if unweighted and (abs(quiet().run(np.logaddexp.reduce, x, 1)) > 0.05).any():
        run.suspect(not_log_probabilities)


@on("softmax", "log_softmax", "cross_entropy", "class_cross_entropy")
def one_class(run: Run, kind: str, inputs: Any, result: Any, options: Any) -> None:
    """a softmax or cross entropy runs over one class

    The only class always has probability 1, whatever its score, so the gradient is zero.

    Fix: Give the last layer an output for each class, and take the softmax along that dimension.
    For yes or no from one output, use BCEWithLogitsLoss.
    """
    shape = inputs[0].shape
    if len(shape) != 2 or shape[options[0] if options and "softmax" in kind else 1] > 1:
        run.excuse(one_class)  # attention may well have just one key
    elif result._node:
        run.suspect(one_class, user_line(), f"shape {tuple(shape)}")


@on("paired")
def broadcast_loss(run: Run, input: Any, _: Any, target: Any) -> None:
    """a loss broadcasts (N, 1) against (N,)

    The result is (N, N): every prediction is compared with every target, not with its own.

    Fix: Give the two one shape, with .squeeze(1) on the first or .unsqueeze(1) on the second.
    """
    if shapes := _column_and_vector(input, target):
        run.suspect(broadcast_loss, user_line(), shapes)
    elif (square := run.notes["squares"].get(input)) and target.ndim == 1:
        run.suspect(broadcast_loss, *square[1:])


@on("compare")
def broadcast_accuracy(run: Run, kind: str, inputs: Any, result: Any, options: Any) -> None:
    """an accuracy compares (N, 1) with (N,)

    The result is (N, N): every prediction is compared with every label, so the count is wrong.

    Fix: Give the two one shape, with .squeeze(1) on the first or .unsqueeze(1) on the second.
    """
    if options[0] in (np.equal, np.not_equal) and len({id(storage(x)) for x in inputs}) > 1:
        _note_square(run, broadcast_accuracy, inputs, result)


@on("computed")
def _follow_square(run: Run, kind: str, inputs: Any, result: Any, options: Any) -> None:
    """A square is noted as (mistake, line, shapes), and is reported once it is summed up.

    One of predictions alone, as from a bias left (N, 1), is no mistake until it meets N targets.
    """
    squares = run.notes["squares"]
    if square := next(filter(None, map(squares.get, inputs)), None):
        mistake, line, shapes = square
        if kind == "sub" and any(x.ndim == 1 and not x._node for x in inputs):
            mistake = mistake or broadcast_loss
        if kind in _SUMS or (mistake is not broadcast_accuracy and kind in {"norm", *_ELEMENTWISE}):
            squares[result] = mistake, line, shapes
            if mistake and result.numel() == 1:
                run.suspect(mistake, line, shapes)
    elif kind in ("add", "sub", "mul", "div") and result._node:
        trained = [x._node.op for x in inputs if x._node]  # a leaf is a weight, no prediction
        if all(trained):
            _note_square(run, broadcast_loss if len(trained) == 1 else None, inputs, result)


@on("reshape", "permute", "take")
def _note_column(run: Run, kind: str, inputs: Any, result: Any, options: Any) -> None:
    """`a[:, None] - b` asks for all pairs. `y.view(-1, 1)` is only meant to fit a prediction."""
    if result.shape[1:] == (1,) and (result._node or called_function() not in ("view", "reshape")):
        run.notes["columns"][result] = user_line()


def _note_square(run: Run, mistake: Any, inputs: Any, result: Any) -> None:
    shapes = _column_and_vector(*inputs)
    if shapes and user_line() not in map(run.notes["columns"].get, inputs):
        run.notes["squares"][result] = mistake, user_line(), shapes


def _column_and_vector(a: Any, b: Any) -> str:
    count, shapes = a._array.size, (a._array.shape, b._array.shape)
    crossed = count > 1 and {*shapes} == {(count, 1), (count,)}
    return f"shapes {shapes[0]} and {shapes[1]}" if crossed else ""


@on("computed")
def kept_graphs(run: Run, kind: str, inputs: Any, result: Any, options: Any) -> None:
    """losses are summed across steps with their graphs attached

    The sum keeps every step's graph alive, so memory grows as training goes on.

    Fix: Add loss.item() or loss.detach() instead.
    """
    # The sign is a sum of two numbers that the same code computed, with an update between.
    if result._node and (result.numel() == 1 or kind == "join"):
        terms: dict[Any, int] = {}  # for each call stack that made one: the updates before it
        for part in filter(None, map(run.notes[kept_graphs].get, sources(result._node))):
            adds = kind == "add" or (kind == "join" and "backward ran" in part)
            if adds and any(terms.get(stack, step) != step for stack, step in part.items()):
                run.suspect(kept_graphs)
            terms |= part
        if not terms and result.numel() == 1:
            terms[tuple((frame.f_code, frame.f_lineno) for frame in user_frames())] = run.updates
        run.notes[kept_graphs][result._node] = terms


@on("visited")
def _excuse_used_sum(run: Run, node: Any, *_: Any) -> None:
    """The graphs were kept for this backward pass."""
    if terms := run.notes[kept_graphs].get(node):
        terms["backward ran"] = 0
        if node.op.name in ("add", "stack", "cat"):
            run.excuse(kept_graphs, run.lines.get(node))
