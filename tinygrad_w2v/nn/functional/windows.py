"""Padding an input, sliding a window over it, and convolution, which does both."""

import itertools
import math
import operator
from collections.abc import Sequence
from typing import Any

import numpy as np

from ...compat.lacking import refuse_torchs
from ...core.ops import Array, Shape, op
from ...tensors import Tensor
from ...tensors.arrays import evaluate
from ...tensors.creation import tensor

Sizes = Any  # one number for each dimension that the window slides along, or one for them all


def sizes(value: Sizes, dims: int) -> tuple[int, ...]:
    """One number for each of `dims` dimensions."""
    given = tuple(map(operator.index, value if isinstance(value, Sequence) else [value]))
    if len(given) not in (1, dims):
        raise RuntimeError(f"expected one size or {dims}, but got {value}")
    return given * (dims // len(given))


def in_layout_of(x: Tensor, y: Tensor) -> Tensor:
    """The fresh result `y`, with its channels last in memory if the pictures `x` came so.

    torch does this, and dropout shows it, since that draws in the order of memory.
    """
    if x.dim() == 4 and x.numel():
        batch, channels, rows, columns = x._array.strides
        if 0 < channels <= columns <= rows <= batch and channels < rows:
            y._array, y._base = y._array.transpose(0, 2, 3, 1).copy().transpose(0, 3, 1, 2), None
    return y


def pad(input: Tensor, pad: Sequence[int], mode: str = "constant", value: Any = None) -> Tensor:
    """Lengthen dimensions, the last first: `pad` is (left, right, top, bottom, ...)."""
    if len(pad) % 2 or len(pad) > 2 * input.dim():
        raise RuntimeError(f"pad needs two sizes for each of at most {input.dim()} dimensions")
    modes: Any = {"constant": "", "reflect": "reflect", "replicate": "edge", "circular": "wrap"}
    if mode not in modes or (value and mode != "constant"):
        raise RuntimeError(f"mode must be one of {list(modes)}, and only the first takes a value")
    given = input
    for dim, before, after in zip(range(-1, -len(pad), -1), pad[::2], pad[1::2]):
        length, kept = input.size(dim), input.size(dim) + min(before, 0) + min(after, 0)
        first, added = max(-before, 0), (max(before, 0), max(after, 0))  # a size below 0 cuts
        if mode != "constant":
            if max(added) > {"reflect": length - 1, "circular": kept}.get(mode, math.inf):
                raise RuntimeError(f"padding of {added} is too much for a dimension of {length}")
            cycle = np.arange(first, first + kept) if mode == "circular" else np.arange(length)
            sources = np.pad(cycle, added, modes[mode])[first * (mode != "circular") :]
            input = input.index_select(dim, tensor(sources[: length + before + after]))
        elif before or after:
            shape = [*input.shape[:dim], length + before + after, *input.shape[dim:][1:]]
            middle, input = input.narrow(dim, first, kept), input.new_full(shape, value or 0)
            input[..., added[0] : added[0] + kept, *[slice(None)] * (-1 - dim)] = middle
    return in_layout_of(given, input) if any(pad) else input.clone()


@op(x=lambda dy, shape, places: evaluate(_overlay, dy, shape, places))
def _slide(x: Array, shape: Shape, places: list[Any]) -> Array:
    """For each place in the window, the elements that it meets as the window slides."""
    return np.stack([x[place] for place in places], 1)


@op(windows=lambda dy, shape, places: evaluate(_slide, dy, shape, places))
def _overlay(windows: Array, shape: Shape, places: list[Any]) -> Array:
    """The way back: an element that was in several windows adds up what each gives it."""
    total = np.zeros(shape, windows.dtype)
    for i, place in enumerate(places):
        total[place] += windows[:, i]
    return total


def windows(x: Tensor, size: Sizes, stride: Sizes, dilation: Sizes) -> Tensor:
    """From (channels, *lengths, ...) to (channels, place in the window, *windows, ...)."""
    refuse_torchs(x)
    along = []
    for n, k, s, d in zip(x.shape[1:], size, stride, dilation):
        if min(k, s, d) < 1 or ((starts := n - (k - 1) * d) < 1 and k > 1):
            raise RuntimeError(f"kernel size {k}, stride {s} and dilation {d} do not fit size {n}")
        along.append([slice(i * d, i * d + starts, s) for i in range(k)])
    places = list(itertools.product([slice(None)], *along))
    return x._apply(_slide, [x.contiguous()], x.shape, places)


def padded(x: Tensor, before: Sizes, after: Sizes, **how: Any) -> Tensor:
    """`pad`, with the sizes in the order of the dimensions."""
    both = [n for pair in zip(before[::-1], after[::-1]) for n in pair]
    if min(both) < 0:
        raise RuntimeError("negative padding is not supported")
    return pad(x, both, **how) if any(both) else x


def convolve(
    dims: int, x: Tensor, weight: Tensor, bias: Any, *settings: Any, mode: str = "constant"
) -> Tensor:
    """Every window becomes a column, and one matrix product applies each filter to them all."""
    (stride, padding, dilation, groups), given = settings, x
    outputs, inputs, *size = weight.shape
    if len(size) != dims or x.dim() - dims not in (1, 2) or x.size(-dims - 1) != inputs * groups:
        raise RuntimeError(f"weight {weight.shape} in {groups} groups can't take input {x.shape}")
    stride, dilation = sizes(stride, dims), sizes(dilation, dims)
    if padding == "same" and max(stride) == 1:
        reach = [(k - 1) * d for k, d in zip(size, dilation)]
        x = padded(x, [n // 2 for n in reach], [n - n // 2 for n in reach], mode=mode)
    elif not isinstance(padding, str):
        x = padded(x, sizes(padding, dims), sizes(padding, dims), mode=mode)
    elif padding != "valid":
        raise RuntimeError("padding must be sizes, 'valid', or with a stride of 1, 'same'")
    batch = x if x.dim() == dims + 2 else x[None]
    columns = windows(batch.permute(*range(1, dims + 2), 0), size, stride, dilation)
    # With few weights, a product for each row of the picture is quicker than one for it all.
    rows = columns.size(2) if dims == 2 and weight.numel() < 5000 else 1
    filters = weight.reshape(groups, 1, outputs // groups, -1).expand(-1, rows, -1, -1)
    y = filters @ columns.view(groups, filters.size(3), rows, -1).transpose(1, 2)
    y = y if bias is None else y + bias.view(groups, 1, outputs // groups, 1)
    y = y.view(*y.shape[:3], math.prod(columns.shape[2:-1]) // rows, len(batch))
    y = y.permute(4, 0, 2, 1, 3).contiguous().view(len(batch), outputs, *columns.shape[2:-1])
    return in_layout_of(given, y) if x is batch else y[0]


def _convolution(dims: int) -> Any:
    def conv(
        input: Tensor,
        weight: Tensor,
        bias: Tensor | None = None,
        stride: Sizes = 1,
        padding: Sizes = 0,
        dilation: Sizes = 1,
        groups: int = 1,
    ) -> Tensor:
        """Slide filters over (batch, channels, ...). `weight` is (filters, channels, *window)."""
        return convolve(dims, input, weight, bias, stride, padding, dilation, groups)

    conv.__name__ = conv.__qualname__ = f"conv{dims}d"
    return conv


conv1d, conv2d = _convolution(1), _convolution(2)
