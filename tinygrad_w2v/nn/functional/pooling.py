"""Pooling: one number for each place of a sliding window."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from ...compat.lacking import lacks
from ...core.ops import Array, op
from ...tensors import Tensor
from ...tensors.arrays import masked
from ...tensors.families.joining import stack
from ...tensors.traced import Kept
from .windows import Sizes, in_layout_of, padded, sizes, windows


def _pool(dims: int, x: Tensor, *settings: Any, fill: float, beyond: float) -> Tensor:
    """The windows, as (place in the window, batch, channels, *windows). `fill` pads the input.

    With `ceil_mode`, a last window may hang over the padding, where it finds `beyond`.
    """
    *lengths, ceil_mode = settings
    size, stride, padding, dilation = (sizes(length, dims) for length in lengths)
    if x.dim() not in (dims + 1, dims + 2) or any(p > k // 2 for p, k in zip(padding, size)):
        raise RuntimeError(f"expected {dims + 1}D or {dims + 2}D input, and pad ≤ half the kernel")
    over = []
    for n, k, s, p, d in zip(x.shape[-dims:], size, stride, padding, dilation):
        room = n + 2 * p - (k - 1) * d - 1
        over.append(-room % s if ceil_mode and room + -room % s < n + p else 0)
    x = padded(padded(x, padding, padding, value=fill), [0] * dims, over, value=beyond)
    ones = (1,) * (x.dim() - dims)  # the window is one case wide, and one channel
    return windows(x.unsqueeze(0), ones + size, ones + stride, ones + dilation).squeeze(0)


def _to_first_largest(dy: Array, x: Array, kept: Kept) -> Array:
    winners, free = x == kept.largest, np.ones(dy.shape, bool)
    for place in winners:  # in a tie, only the first wins
        place &= free
        free ^= place
    return masked(dy, winners)


@op(x=_to_first_largest)
def _largest_in_window(x: Array, kept: Kept) -> Array:
    kept.largest = x.max(0)
    return kept.largest.copy()  # the next layer may change it in place


def _max_pooling(dims: int) -> Any:
    def max_pool(
        input: Tensor,
        kernel_size: Sizes,
        stride: Sizes = None,
        padding: Sizes = 0,
        dilation: Sizes = 1,
        ceil_mode: bool = False,
        return_indices: bool = False,
    ) -> Tensor:
        """The largest number in each window. `stride` is the window's size unless given."""
        if return_indices:
            raise lacks("the argument return_indices=")
        settings = kernel_size, stride or kernel_size, padding, dilation, ceil_mode
        found = _pool(dims, input, *settings, fill=-math.inf, beyond=-math.inf)
        return in_layout_of(input, found._apply_fused(_largest_in_window, [found]))

    max_pool.__name__ = max_pool.__qualname__ = f"max_pool{dims}d"
    return max_pool


def _average_pooling(dims: int) -> Any:
    def avg_pool(
        input: Tensor,
        kernel_size: Sizes,
        stride: Sizes = None,
        padding: Sizes = 0,
        ceil_mode: bool = False,
        count_include_pad: bool = True,
        divisor_override: int | None = None,
    ) -> Tensor:
        """The mean of each window. `stride` is the window's size unless given."""
        input._require_floating("avg_pool")
        settings = kernel_size, stride or kernel_size, padding, 1, ceil_mode
        ones = input.new_ones(1, *input.shape[-dims:])
        counts = _pool(dims, ones, *settings, fill=count_include_pad, beyond=0).sum(0)
        totals = _pool(dims, input, *settings, fill=0, beyond=0).sum(0)
        return in_layout_of(input, totals / (divisor_override or counts))

    avg_pool.__name__ = avg_pool.__qualname__ = f"avg_pool{dims}d"
    return avg_pool


def _adaptive_pooling(dims: int, kind: str) -> Any:
    def adaptive_pool(input: Tensor, output_size: Sizes) -> Tensor:
        """Pool with whatever windows give `output_size`. A size of None stays as it is."""
        if input.dim() not in (dims + 1, dims + 2):
            raise RuntimeError(f"expected {dims + 1}D or {dims + 2}D input, got {input.shape}")
        wanted = output_size if isinstance(output_size, Sequence) else [output_size] * dims
        y = input
        for dim, count in zip(range(-1, -1 - dims, -1), wanted[::-1], strict=True):
            x, n, count = y.transpose(dim, -1), input.size(dim), count or input.size(dim)
            parts = [x[..., i * n // count : math.ceil((i + 1) * n / count)] for i in range(count)]
            pooled = [part.max(-1).values if kind == "max" else part.mean(-1) for part in parts]
            y = stack(pooled, -1).transpose(dim, -1)
        return in_layout_of(input, y.contiguous())

    adaptive_pool.__name__ = adaptive_pool.__qualname__ = f"adaptive_{kind}_pool{dims}d"
    return adaptive_pool


max_pool1d, max_pool2d = _max_pooling(1), _max_pooling(2)
avg_pool1d, avg_pool2d = _average_pooling(1), _average_pooling(2)
adaptive_avg_pool1d, adaptive_avg_pool2d = _adaptive_pooling(1, "avg"), _adaptive_pooling(2, "avg")
adaptive_max_pool1d, adaptive_max_pool2d = _adaptive_pooling(1, "max"), _adaptive_pooling(2, "max")
