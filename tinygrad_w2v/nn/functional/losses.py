"""What the losses compute: checking and shaping the inputs for `ops/losses.py`."""

import math
import warnings

from ..._tensor import Tensor
from ...compat import dtypes
from ...compat.lacking import not_tensors
from ...ops import losses as ops
from .layers import broadcast_together, logsigmoid


def chosen_reduction(size_average: bool | None, reduce: bool | None, reduction: str) -> str:
    """Older programs choose the reduction with two flags."""
    if size_average is None and reduce is None:
        return reduction
    if reduce is not None and not reduce:
        return "none"
    return "mean" if size_average is None or size_average else "sum"


def _reduce(losses: Tensor, reduction: str) -> Tensor:
    if ops.Loss(reduction).reduction == "none":
        return losses
    return losses.sum() if reduction == "sum" else losses.mean()


def _check_inputs(name: str, input: Tensor, target: Tensor, weight: Tensor | None = None) -> None:
    if not (isinstance(input, Tensor) and isinstance(target, Tensor)):
        raise not_tensors(name, input, target)
    input._require_floating(name)
    if weight is None:
        return
    if not isinstance(weight, Tensor):
        raise not_tensors(name, weight)
    if weight.requires_grad:
        raise RuntimeError(f"{name}() is not differentiable with respect to argument 'weight'")


def _same_dtype(input: Tensor, target: Tensor) -> tuple[Tensor, Tensor]:
    dtype = dtypes.promote(input._array.dtype, target._array.dtype)
    return input._cast(dtype), target._cast(dtype)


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
    _check_inputs("cross_entropy", input, target, weight)
    if label_smoothing > 1:
        raise RuntimeError(f"label_smoothing must be between 0.0 and 1.0. Got: {label_smoothing}")
    x, y = input._array, target._array
    if x.shape != y.shape:
        loss = _class_loss(ops.ClassCrossEntropy(reduction, ignore_index), input, target, weight)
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
    if x.dtype != y.dtype:
        input, target = _same_dtype(input, target)
    if label_smoothing > 0:
        target = target * (1 - label_smoothing) + label_smoothing / input.size(1)
    if weight is not None:
        input, target = _same_dtype(input, target * _per_class(weight, input))
    loss = input._apply(ops.CrossEntropy(reduction), target)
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
    return _reduce(losses, reduction)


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
    _check_inputs("nll_loss", input, target, weight)
    op = ops.NllLoss(chosen_reduction(size_average, reduce, reduction), ignore_index)
    return _class_loss(op, input, target, weight)


def _class_loss(op: ops.NllLoss, input: Tensor, target: Tensor, weight: Tensor | None) -> Tensor:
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
        loss = _class_loss(op, rows, target.reshape(-1), weight)
        return loss.view(expected) if op.reduction == "none" else loss
    if weight is None:
        return input._apply(op, target.long())
    if weight.dtype is not input.dtype:
        raise RuntimeError(f"expected weight of dtype {input.dtype}, but found {weight.dtype}")
    return input._apply(op, target.long(), _per_class(weight, input))


def _broadcast(input: Tensor, target: Tensor) -> tuple[Tensor, Tensor]:
    if not (isinstance(input, Tensor) and isinstance(target, Tensor)):
        raise not_tensors("loss", input, target)
    if input._array.shape != target._array.shape:
        warnings.warn(
            f"Using a target size ({target.shape}) that is different to the input size "
            f"({input.shape}): they broadcast, which is seldom what is meant.",
            stacklevel=3,
        )
    return _same_dtype(*broadcast_together(input, target))


def mse_loss(
    input: Tensor,
    target: Tensor,
    size_average: bool | None = None,
    reduce: bool | None = None,
    reduction: str = "mean",
) -> Tensor:
    input, target = _broadcast(input, target)
    input._require_floating("mse_loss", NotImplementedError)
    return input._apply(ops.MseLoss(chosen_reduction(size_average, reduce, reduction)), target)


def l1_loss(
    input: Tensor,
    target: Tensor,
    size_average: bool | None = None,
    reduce: bool | None = None,
    reduction: str = "mean",
) -> Tensor:
    input, target = _broadcast(input, target)
    return _reduce((input - target).abs(), chosen_reduction(size_average, reduce, reduction))


def _check_same_size(input: Tensor, target: Tensor) -> None:
    if input._array.shape != target._array.shape:
        raise ValueError(f"Target size ({target.shape}) must be the input's size ({input.shape})")


def _binary_loss(op: ops.Loss, input: Tensor, target: Tensor, weight: Tensor | None) -> Tensor:
    if weight is None:
        return input._apply(op, target)
    if weight._array.shape != input._array.shape:
        weight = weight.expand_as(input)
    return input._apply(op, target, weight._cast(input._array.dtype))


def binary_cross_entropy(
    input: Tensor,
    target: Tensor,
    weight: Tensor | None = None,
    size_average: bool | None = None,
    reduce: bool | None = None,
    reduction: str = "mean",
) -> Tensor:
    """For probabilities, such as a sigmoid's."""
    _check_inputs("binary_cross_entropy", input, target, weight)
    _check_same_size(input, target)
    if input.dtype is not target.dtype:
        raise RuntimeError(f"Found dtype {target.dtype.c_name} but expected {input.dtype.c_name}")
    for name, values in ("input", input._array), ("target", target._array):
        if values.size and not 0 <= values.min() <= values.max() <= 1:
            raise RuntimeError(f"all elements of {name} should be between 0 and 1")
    op = ops.BinaryCrossEntropy(chosen_reduction(size_average, reduce, reduction))
    return _binary_loss(op, input, target, weight)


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
    _check_inputs("binary_cross_entropy_with_logits", input, target, weight)
    _check_same_size(input, target)
    target._require_floating("the target of binary_cross_entropy_with_logits")
    input = input._cast(target._array.dtype)
    if pos_weight is None:
        return _binary_loss(ops.BinaryCrossEntropyWithLogits(reduction), input, target, weight)
    if not isinstance(pos_weight, Tensor):
        raise not_tensors("binary_cross_entropy_with_logits", pos_weight)
    scale = (pos_weight.type_as(target).expand_as(target) - 1) * target + 1
    losses = (1 - target) * input - scale * logsigmoid(input)
    return _reduce(losses if weight is None else losses * weight.type_as(target), reduction)
