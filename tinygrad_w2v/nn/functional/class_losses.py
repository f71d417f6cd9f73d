"""Losses that choose among classes, which run along dimension 1."""

import math
import operator
from typing import Any

import numpy as np

from ...compat import dtypes
from ...compat.node_names import renamed
from ...core.ops import Array, Op, op
from ...tensors import Tensor
from ...tensors.arrays import evaluate, masked, outside, shifted, sum_over, within
from ...tensors.families.reductions import log_softmax
from ...tensors.places import Key, write
from ...tensors.traced import Kept
from .losses import check_inputs, chosen_reduction, divisor, per_case, reduced, reduction_of

_MANY = 4096  # scores


def _times(rows: Array, dy: Array) -> Array:
    """Each case's row, times the gradient of its loss. That is 1 when this is the loss itself."""
    if type(dy) is dy.dtype.type and dy == 1:
        return rows
    return rows * (dy[:, None] if dy.ndim else dy)


# Where each row of the target adds up to 1, x gets the familiar softmax(x) - target.
@op(
    x=lambda dy, target, count, kept: _times(kept.exps * kept.scale - target, per_case(dy, count)),
    target=lambda dy, x, count: _times(-evaluate(log_softmax, x, 1), per_case(dy, count)),
)
def _cross_entropy(x: Array, target: Array, count: Any, kept: Kept) -> Array:
    # -log p = log Σ exp s - s, for the shifted scores s. Neither term is negative, so they can be
    # summed apart without cancelling, and log p itself is never needed.
    scores, mass = shifted(x, 1), sum_over(target, (1,))
    kept.exps = np.exp(scores)
    totals = sum_over(kept.exps, (1,))
    kept.scale = mass / totals
    if count is None:
        return (mass * np.log(totals) - sum_over(scores * target, (1,)))[:, 0].copy()
    return (np.vdot(mass, np.log(totals)) - np.vdot(scores, target)) / count


def _weighed(values: Array, weights: Any) -> Array:
    """`weights` is None, or each case's weight and whether it counts at all."""
    return values if weights is None else masked(values * weights[0], weights[1])


def _picked_gradient(dy: Array, key: Key, weights: Any, count: Any, kept: Kept) -> Array:
    each = _weighed(-per_case(dy, count), weights)
    return evaluate(write, each, np.zeros(kept.shape, dy.dtype), key, 0)


@op(x=_picked_gradient)
def _nll_loss(x: Array, key: Key, weights: Any, count: Any, kept: Kept) -> Array:
    kept.shape = x.shape
    return reduced(_weighed(-x[key], weights), count)


def _exps(x: Array, key: Key) -> tuple[Array, Array, Array]:
    """The scores' exps, each row's total, and -log p at the `key`."""
    if x.size > _MANY and type(x) is Array:  # try without the shift, which takes two passes
        exps = np.exp(x)
        totals = sum_over(exps, (1,))[:, 0]
        losses = np.log(totals / exps[key])
        if within(totals, 1, 1e20) and within(losses, 0, 80):  # so no exp has lost its digits
            return exps, totals, losses
    scores = shifted(x, 1)
    picked = scores[key]
    totals = sum_over(np.exp(scores, out=scores), (1,))[:, 0]
    return scores, totals, np.log(totals) - picked


# The formula names the key so that, as in torch, a change to the target is noticed.
@op(x=lambda dy, key, kept: _times(kept.p_minus_target, dy))
def _class_cross_entropy(x: Array, key: Key, weights: Any, count: Any, kept: Kept) -> Array:
    exps, totals, losses = _exps(x, key)
    share = _weighed(per_case(x.dtype.type(1), count), weights)
    exps[key] -= totals  # in place, as a vocabulary is wide
    exps *= (share / totals)[:, None]
    kept.p_minus_target = exps
    return reduced(_weighed(losses, weights), count)


def cross_entropy(
    input: Tensor,
    target: Tensor,
    weight: Tensor | None = None,
    size_average: bool | None = None,
    ignore_index: int = -100,
    reduce: bool | None = None,
    reduction: str = "mean",
    label_smoothing: float = 0.0,
) -> Tensor:
    """−log softmax(input) at the target, which is class numbers or a probability for each class.

    The classes run along dimension 1, or along the only one.
    """
    reduction = chosen_reduction(size_average, reduce, reduction)
    check_inputs("cross_entropy", input, target, weight)
    if label_smoothing > 1:
        raise RuntimeError(f"label_smoothing must be between 0.0 and 1.0. Got: {label_smoothing}")
    x, y = input._array, target._array
    if x.shape != y.shape:
        loss = _class_loss(_class_cross_entropy, input, target, weight, ignore_index, reduction)
        if label_smoothing <= 0:
            return loss
        spread = _loss_over_all_classes(input, target, weight, ignore_index, reduction)
        return (1 - label_smoothing) * loss + label_smoothing * spread

    if y.dtype.kind != "f":
        raise RuntimeError(f"Expected floating point type for class probabilities, got {y.dtype}")
    if ignore_index >= 0:
        raise RuntimeError("ignore_index is not supported for floating point target")
    if x.ndim < 2:
        input, target = input.view(1, input.size(0)), target.view(1, -1)
    if not input._array.shape[1] and reduction != "mean":  # no classes: each loss is an empty sum
        return reduction_of(-(input * target).sum(1), reduction)
    if label_smoothing > 0:
        target = target * (1 - label_smoothing) + label_smoothing / max(input.size(1), 1)
    if weight is not None:
        target = target * _per_class(weight, input)
    if input._array.dtype != target._array.dtype:
        input, target = input._promoted(target)
    count = divisor(reduction, input._array.size // max(input._array.shape[1], 1))
    op = renamed(_cross_entropy, "mean_cross_entropy") if reduction == "mean" else _cross_entropy
    loss = input._apply_fused(op, [input, target], count)
    return loss.view(()) if x.ndim < 2 else loss


def _per_class(weight: Tensor, input: Tensor) -> Tensor:
    """The class weights, shaped to line up with the classes of `input`."""
    classes = input.size(min(1, input.dim() - 1))
    if weight.shape != (classes,):
        raise RuntimeError(f"weight should hold {classes} classes' weights, not {weight.shape}")
    return weight.view(classes, *[1] * (input.dim() - 2))


def _loss_over_all_classes(
    input: Tensor, target: Tensor, weight: Tensor | None, ignore_index: int, reduction: str
) -> Tensor:
    """The part of a smoothed loss that treats every class as equally likely."""
    dim, ignored = min(1, input.dim() - 1), target == ignore_index
    weight = input.new_ones(input.size(dim)) if weight is None else weight
    losses = -(input.log_softmax(dim) * _per_class(weight, input)).mean(dim).masked_fill(ignored, 0)
    if reduction == "mean":
        return losses.sum() / weight[target[~ignored].long()].sum()
    return reduction_of(losses, reduction)


def nll_loss(
    input: Tensor,
    target: Tensor,
    weight: Tensor | None = None,
    size_average: bool | None = None,
    ignore_index: int = -100,
    reduce: bool | None = None,
    reduction: str = "mean",
) -> Tensor:
    """−input at the target class, where `input` holds log-probabilities."""
    check_inputs("nll_loss", input, target, weight)
    reduction = chosen_reduction(size_average, reduce, reduction)
    return _class_loss(_nll_loss, input, target, weight, ignore_index, reduction)


def _class_loss(
    op: Op, input: Tensor, target: Tensor, weight: Any, ignored: int, reduction: str
) -> Tensor:
    shape, cases = input._array.shape, target._array.shape
    if not shape:
        raise ValueError("Expected 1 or more dimensions (got 0)")
    expected = (shape[0], *shape[2:]) if len(shape) > 1 else ()
    if cases != expected and not (cases == (1,) and expected == ()):
        wrong_batch = len(shape) > 1 and cases[:1] != shape[:1] or len(shape) == len(cases) == 1
        raise (ValueError if wrong_batch else RuntimeError)(
            f"Expected input batch_size and target batch_size to match: scores of shape {shape} "
            f"need one class number per case, in shape {expected}, but got shape {cases}."
        )
    if target.dtype not in (dtypes.int64, dtypes.uint8):
        raise RuntimeError(
            f"expected target dtype to be Long or Byte, but got {target.dtype.c_name}: use .long()"
        )
    if len(shape) != 2:  # make it one row of scores for each case
        rows = input if len(shape) == 1 else input.permute(0, *range(2, len(shape)), 1)
        rows = rows.reshape(math.prod(expected), rows.size(-1))
        loss = _class_loss(op, rows, target.reshape(-1), weight, ignored, reduction)
        return loss.view(expected) if reduction == "none" else loss
    if weight is not None and weight.dtype is not input.dtype:
        raise RuntimeError(f"expected weight of dtype {input.dtype}, but found {weight.dtype}")
    classes, labels, weights = shape[1], target.long()._array, None
    total = shape[0]  # of the weights; every case counts once, unless the arguments say otherwise
    if weight is not None or 0 <= ignored < classes or not within(labels, 0, classes):
        counted = labels != operator.index(ignored)
        labels = labels * counted
        if not within(labels, 0, classes):
            raise IndexError(f"Target {outside(labels, classes)} is out of bounds.")
        one = input._array.dtype.type(1)
        each = one if weight is None else _per_class(weight, input)._array[labels]
        weights = each * counted, counted
        total = weights[0].sum()
    key = Key((np.arange(shape[0]), labels))
    return input._apply_fused(op, [input], key, weights, divisor(reduction, total))
