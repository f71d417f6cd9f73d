"""Layers that slide small filters over their input, so that one pattern is found anywhere."""

from typing import Any

from ...tensors import Tensor
from ..functional.windows import Sizes, convolve, sizes
from .layer import describe
from .linear import Weighted


class _ConvNd(Weighted):
    def __init__(
        self,
        in_channels: int,
        out_channels: int,
        kernel_size: Sizes,
        stride: Sizes = 1,
        padding: Sizes = 0,
        dilation: Sizes = 1,
        groups: int = 1,
        bias: bool = True,
        padding_mode: str = "zeros",
        device: Any = None,
        dtype: Any = None,
    ) -> None:
        if groups <= 0 or in_channels % groups or out_channels % groups:
            raise ValueError("in_channels and out_channels must be divisible by groups")
        size = sizes(kernel_size, self._dims)
        super().__init__((out_channels, in_channels // groups, *size), bias, device, dtype)
        self.in_channels, self.out_channels, self.kernel_size = in_channels, out_channels, size
        self.stride, self.dilation = sizes(stride, self._dims), sizes(dilation, self._dims)
        self.padding = padding if isinstance(padding, str) else sizes(padding, self._dims)
        self.groups, self.padding_mode = groups, padding_mode
        self.output_padding = (0,) * self._dims  # torch reads it from a layer that was saved whole
        self.reset_parameters()

    def forward(self, input: Tensor) -> Tensor:
        settings = self.stride, self.padding, self.dilation, self.groups
        mode = "constant" if self.padding_mode == "zeros" else self.padding_mode
        return convolve(self._dims, input, self.weight, self.bias, *settings, mode=mode)

    def extra_repr(self) -> str:
        text = "{in_channels}, {out_channels}, kernel_size={kernel_size}, stride={stride}"
        text = describe(self, text, padding=(0,) * self._dims, dilation=(1,) * self._dims, groups=1)
        return describe(self, text + ", bias=False" * (self.bias is None), padding_mode="zeros")


class Conv1d(_ConvNd):
    """Slides filters along (batch, channels, length)."""

    _dims = 1


class Conv2d(_ConvNd):
    """Slides filters over (batch, channels, height, width)."""

    _dims = 2
