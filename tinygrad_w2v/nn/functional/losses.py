"""Losses that compare numbers with numbers, and what all losses share.

Each is one operation, since that is both more stable and faster than its parts. Its `count` is
what the total is divided by, or None to keep a loss for each case.
"""

from typing import Any

import numpy as np

from ...compat.caller import warn
from ...compat.lacking import not_tensors
from ...core.ops import Array, Op, op
from ...tensors import Tensor
from ...tensors.arrays import evaluate
from ...tensors.families.elementwise import sigmoid
from ...tensors.watch import observed
from .activations import log_sigmoid, logsigmoid
from .layers import broadcast_together


def divisor(reduction: str, cases: Any) -> Any:
    if reduction not in ("mean", "sum", "none"):
        raise ValueError(f"{reduction} is not a valid value for reduction")
    return cases if reduction == "mean" else 1 if reduction == "sum" else None


def reduced(losses: Array, count: Any, weight: Any = None) -> Array:
    losses = losses if weight is None else losses * weight
    return losses if count is None else losses.sum() / count


def per_case(dy: Array, count: Any, weight: Any = None) -> Array:
    """The gradient of each case's loss."""
    dy = dy if count is None or count == 1 else dy / count
    return dy if weight is None else dy * weight


@op(
    x=lambda dy, x, target, count: per_case(2 * dy, count) * (x - target),
    target=lambda dy, x, target, count: per_case(2 * dy, count) * (target - x),
)
def _mse_loss(x: Array, target: Array, count: Any) -> Array:
    return reduced(np.square(x - target), count)


# torch stops the divisor at 1e-12, and the logarithms at -100, to stay finite.
@op(
    p=lambda dy, p, t, n, w: per_case(dy, n, w) * (p - t) / np.maximum(p * (1 - p), 1e-12),
    t=lambda dy, p, n, w: per_case(dy, n, w) * (np.log1p(-p) - np.log(p)),
)
def _binary_cross_entropy(p: Array, t: Array, n: Any, w: Any) -> Array:
    return reduced((t - 1) * np.maximum(np.log1p(-p), -100) - t * np.maximum(np.log(p), -100), n, w)


@op(
    x=lambda dy, x, t, n, w: per_case(dy, n, w) * (evaluate(sigmoid, x) - t),
    t=lambda dy, x, n, w: per_case(dy, n, w) * -x,
)
def _binary_cross_entropy_with_logits(x: Array, t: Array, n: Any, w: Any) -> Array:
    return reduced((1 - t) * x - log_sigmoid.forward(x), n, w)


def chosen_reduction(size_average: bool | None, reduce: bool | None, reduction: str) -> str:
    """Older programs choose the reduction with two flags."""
    if size_average is None and reduce is None:
        return reduction
    if reduce is not None and not reduce:
        return "none"
    return "mean" if size_average is None or size_average else "sum"


def reduction_of(losses: Tensor, reduction: str) -> Tensor:
    if divisor(reduction, 1) is None:
        return losses
    return losses.sum() if reduction == "sum" else losses.mean()


def check_inputs(name: str, input: Tensor, target: Tensor, weight: Tensor | None = None) -> None:
    if not (isinstance(input, Tensor) and isinstance(target, Tensor)):
        raise not_tensors(name, input, target)
    input._require_floating(name)
    if weight is None:
        return
    if not isinstance(weight, Tensor):
        raise not_tensors(name, weight)
    if weight.requires_grad:
        raise RuntimeError(f"{name}() is not differentiable with respect to argument 'weight'")


@observed("paired")
def _broadcast(input: Tensor, target: Tensor) -> tuple[Tensor, Tensor]:
    if not (isinstance(input, Tensor) and isinstance(target, Tensor)):
        raise not_tensors("loss", input, target)
    if input._array.shape != target._array.shape:
        warn(
            f"Using a target size ({target.shape}) that is different to the input size "
            f"({input.shape}): they broadcast, which is seldom what is meant."
        )
    return Tensor._promoted(*broadcast_together(input, target))


def mse_loss(
    input: Tensor,
    target: Tensor,
    size_average: bool | None = None,
    reduce: bool | None = None,
    reduction: str = "mean",
) -> Tensor:
    """The squared differences, averaged."""
    input, target = _broadcast(input, target)
    input._require_floating("mse_loss", NotImplementedError)
    count = divisor(chosen_reduction(size_average, reduce, reduction), input._array.size)
    return input._apply(_mse_loss, [input, target], count)


def l1_loss(
    input: Tensor,
    target: Tensor,
    size_average: bool | None = None,
    reduce: bool | None = None,
    reduction: str = "mean",
) -> Tensor:
    """The sizes of the differences, averaged."""
    input, target = _broadcast(input, target)
    return reduction_of((input - target).abs(), chosen_reduction(size_average, reduce, reduction))


def smooth_l1_loss(
    input: Tensor,
    target: Tensor,
    size_average: bool | None = None,
    reduce: bool | None = None,
    reduction: str = "mean",
    beta: float = 1.0,
) -> Tensor:
    """The error squared while it is below `beta`, and its size beyond, so outliers pull less."""
    if beta < 0:
        raise RuntimeError("smooth_l1_loss does not support negative values for beta.")
    input, target = _broadcast(input, target)
    error = input - target
    far = error.abs() >= beta
    near = error.masked_fill(far, 0)
    losses = (error.abs() - beta / 2).where(far, near * near / (2 * beta or 1))
    return reduction_of(losses, chosen_reduction(size_average, reduce, reduction))


def kl_div(
    input: Tensor,
    target: Tensor,
    size_average: bool | None = None,
    reduce: bool | None = None,
    reduction: str = "mean",
    log_target: bool = False,
) -> Tensor:
    """target · (log target − input), where `input` holds log-probabilities.

    The divergence itself is `reduction="batchmean"`: "mean" also divides by the classes.
    """
    if log_target:
        losses = target.exp() * (target - input)
    else:
        losses = (target * target.log()).masked_fill(target == 0, 0) - target * input
    if (reduction := chosen_reduction(size_average, reduce, reduction)) == "batchmean":
        return losses.sum() / (len(input) if input.dim() else 1)
    return reduction_of(losses, reduction)


def _check_same_size(input: Tensor, target: Tensor) -> None:
    if input._array.shape != target._array.shape:
        raise ValueError(f"Target size ({target.shape}) must be the input's size ({input.shape})")


def _binary_loss(op: Op, input: Tensor, target: Tensor, weight: Any, reduction: str) -> Tensor:
    weights = None if weight is None else weight.type_as(input).expand_as(input)._array
    return input._apply(op, [input, target], divisor(reduction, input._array.size), weights)


def binary_cross_entropy(
    input: Tensor,
    target: Tensor,
    weight: Tensor | None = None,
    size_average: bool | None = None,
    reduce: bool | None = None,
    reduction: str = "mean",
) -> Tensor:
    """For probabilities, such as a sigmoid's."""
    check_inputs("binary_cross_entropy", input, target, weight)
    _check_same_size(input, target)
    if input.dtype is not target.dtype:
        raise RuntimeError(f"Found dtype {target.dtype.c_name} but expected {input.dtype.c_name}")
    for name, values in ("input", input._array), ("target", target._array):
        if values.size and not 0 <= values.min() <= values.max() <= 1:
            raise RuntimeError(f"all elements of {name} should be between 0 and 1")
    reduction = chosen_reduction(size_average, reduce, reduction)
    return _binary_loss(_binary_cross_entropy, input, target, weight, reduction)


def binary_cross_entropy_with_logits(
    input: Tensor,
    target: Tensor,
    weight: Tensor | None = None,
    size_average: bool | None = None,
    reduce: bool | None = None,
    reduction: str = "mean",
    pos_weight: Tensor | None = None,
) -> Tensor:
    """For raw scores: the sigmoid is part of the loss, which keeps it stable."""
    reduction = chosen_reduction(size_average, reduce, reduction)
    check_inputs("binary_cross_entropy_with_logits", input, target, weight)
    _check_same_size(input, target)
    target._require_floating("the target of binary_cross_entropy_with_logits")
    input = input._cast(target._array.dtype)
    if pos_weight is None:
        return _binary_loss(_binary_cross_entropy_with_logits, input, target, weight, reduction)
    if not isinstance(pos_weight, Tensor):
        raise not_tensors("binary_cross_entropy_with_logits", pos_weight)
    scale = (pos_weight.type_as(target).expand_as(target) - 1) * target + 1
    losses = (1 - target) * input - scale * logsigmoid(input)
    return reduction_of(losses if weight is None else losses * weight.type_as(target), reduction)
