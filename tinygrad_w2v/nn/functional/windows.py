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
from ...tensors.creation import tensor
from ...tensors.places import scatter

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


def _overlay(dy: Array, shape: Shape, places: list[Any]) -> Any:
    """An element that was in several windows adds up what each gives it."""
    return sum(scatter(dy[:, i], shape, place) for i, place in enumerate(places))


@op(x=_overlay)
def _slide(x: Array, shape: Shape, places: list[Any]) -> Array:
    """For each place in the window, the elements that it meets as the window slides."""
    return np.stack([x[place] for place in places], 1)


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


def convolution(dims: int, mode: str = "constant") -> Any:
    """The function for windows of so many dimensions, which pads in this `mode`."""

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
        outputs, inputs, *size = weight.shape
        x = input if input.dim() == dims + 2 else input[None]
        if len(size) != dims or x.dim() != dims + 2 or x.size(1) != inputs * groups:
            raise RuntimeError(f"weight {weight.shape} in {groups} groups can't take {input.shape}")
        stride, dilation = sizes(stride, dims), sizes(dilation, dims)
        if padding == "same" and max(stride) == 1:
            reach = [(k - 1) * d for k, d in zip(size, dilation)]
            x = padded(x, [n // 2 for n in reach], [n - n // 2 for n in reach], mode=mode)
        elif not isinstance(padding, str):
            x = padded(x, sizes(padding, dims), sizes(padding, dims), mode=mode)
        elif padding != "valid":
            raise RuntimeError("padding must be sizes, 'valid', or with a stride of 1, 'same'")

        # Every window becomes a column, and one matrix product applies each filter to them all.
        columns = windows(x.permute(*range(1, dims + 2), 0), size, stride, dilation)
        filters = weight.reshape(groups, outputs // groups, -1)
        y = filters @ columns.view(groups, filters.size(2), -1)
        y = y if bias is None else y + bias.view(groups, outputs // groups, 1)
        y = y.view(outputs, *columns.shape[2:]).permute(-1, *range(dims + 1)).contiguous()
        return in_layout_of(input, y) if input.dim() == y.dim() else y[0]

    conv.__name__ = conv.__qualname__ = f"conv{dims}d"
    return conv


conv1d, conv2d = convolution(1), convolution(2)
