"""Shifting and scaling numbers to mean 0 and variance 1. The kinds differ in which numbers."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from ...compat.lacking import refuse_torchs
from ...tensors import Tensor
from ...tensors.arrays import Axes, sum_over, sum_to
from ...tensors.base import Array, op, renamed
from ...tensors.traced import Kept
from ...tensors.watch import observed
from .windows import in_layout_of


def _mean(x: Array, axes: Axes) -> Array:
    return sum_over(x, axes) / math.prod(x.shape[axis] for axis in axes)


def _input_gradient(dy: Array, weight: Array, axes: Axes, kept: Kept) -> Array:
    """Shifting or stretching all the numbers changes nothing, so those parts are taken out."""
    dz = dy * weight
    dz = dz - kept.z * _mean(dz * kept.z, axes)
    dz -= _mean(dz, axes)
    dz *= kept.scale
    return dz


@op(
    x=_input_gradient,
    weight=lambda dy, kept: sum_to(dy * kept.z, kept.shape),
    bias=lambda dy, kept: sum_to(dy, kept.shape),
)
def _standardize(x: Array, weight: Array, bias: Array, axes: Axes, eps: float, kept: Kept) -> Array:
    kept.shape, kept.mean = weight.shape, _mean(x, axes)
    centred = x - kept.mean
    kept.variance = _mean(centred * centred, axes)
    kept.scale = 1 / np.sqrt(kept.variance + eps)
    kept.z = centred * kept.scale
    y = kept.z * weight
    y += bias
    return y


def _affine(x: Tensor, shape: Any, weight: Any, bias: Any, *others: Any) -> list[Any]:
    """The weight and bias, or 1 and 0 for None; and any others. All must be of this shape."""
    refuse_torchs(x)
    x._require_floating("normalizing")
    given = [x.new_ones(shape) if weight is None else weight]
    given += [x.new_zeros(shape) if bias is None else bias, *others]
    for other in given:
        if other is not None and (other.shape != shape or other.dtype is not x.dtype):
            raise RuntimeError(
                f"an input of shape {x.shape} and dtype {x.dtype} does not fit the layer's "
                f"tensors, of shape {other.shape} and dtype {other.dtype}"
            )
    return given


def layer_norm(
    input: Tensor,
    normalized_shape: Sequence[int],
    weight: Tensor | None = None,
    bias: Tensor | None = None,
    eps: float = 1e-5,
) -> Tensor:
    """Standardize each case by itself, over its last dimensions. Then · weight + bias."""
    shape = tuple(normalized_shape)
    if input.shape[-len(shape) :] != shape:
        raise RuntimeError(f"expected an input whose shape ends in {shape}, got {input.shape}")
    inputs = [input.contiguous(), *_affine(input, shape, weight, bias)]
    axes = tuple(range(input.dim()))[-len(shape) :]
    return input._apply_fused(renamed(_standardize, "layer_norm"), inputs, axes, eps)


@observed("batch_normed")
def batch_norm(
    input: Tensor,
    running_mean: Tensor | None,
    running_var: Tensor | None,
    weight: Tensor | None = None,
    bias: Tensor | None = None,
    training: bool = False,
    momentum: float = 0.1,
    eps: float = 1e-5,
) -> Tensor:
    """Standardize each channel, which is dimension 1, over the batch. Then · weight + bias.

    Training keeps running averages of the mean and variance. Evaluation uses those instead.
    """
    given = _affine(input, (input.size(1),), weight, bias, running_mean, running_var)
    if extra := [1] * (input.dim() - 2):  # line them up with the channels
        given = [None if x is None else x.view(-1, *extra) for x in given]
    scale, shift, mean, variance = given
    if not training:
        if mean is None or variance is None:
            raise RuntimeError("running_mean and running_var must be defined in evaluation mode")
        scale = scale * (variance + eps).rsqrt()
        return in_layout_of(input, (input.contiguous() - mean) * scale + shift)
    if (count := input.numel() // input.size(1)) == 1:
        raise ValueError(f"Expected more than 1 value per channel when training, got {input.shape}")
    inputs, axes = [input.contiguous(), scale, shift], (0, *range(2, input.dim()))
    kept = Kept(_arrays=[x._array for x in inputs], _options=(axes, eps))
    y = input._apply(renamed(_standardize, "batch_norm"), inputs, axes, eps, kept)
    if mean is not None and variance is not None and count:
        for average, new in (mean, kept.mean), (variance, kept.variance * (count / (count - 1))):
            average._array += momentum * (new[0] - average._array)
    return in_layout_of(input, y)
