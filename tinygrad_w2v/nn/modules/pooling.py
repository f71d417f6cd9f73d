"""Layers that shrink their input, by keeping one number for each window."""

from typing import Any

from .. import functional as F
from ..functional.windows import sizes
from .layer import FunctionLayer

_SHOWN = "kernel_size stride padding"
_MAX_SHOWN = f"{_SHOWN} dilation ceil_mode"
_MAX_TAKES = f"{_SHOWN} dilation return_indices ceil_mode"
_AVG_TAKES = f"{_SHOWN} ceil_mode count_include_pad"


class _Pool(FunctionLayer):
    def _keep(self, **settings: Any) -> None:
        super()._keep(**settings | {"stride": settings["stride"] or settings["kernel_size"]})


class MaxPool1d(_Pool, function=F.max_pool1d, takes=_MAX_TAKES, shown=_MAX_SHOWN):
    """The largest number in each window along (batch, channels, length)."""


class MaxPool2d(_Pool, function=F.max_pool2d, takes=_MAX_TAKES, shown=_MAX_SHOWN):
    """The largest number in each window over (batch, channels, height, width)."""


class AvgPool1d(_Pool, function=F.avg_pool1d, takes=_AVG_TAKES, shown=_SHOWN):
    """The mean of each window along (batch, channels, length)."""

    def _keep(self, **settings: Any) -> None:
        super()._keep(**settings)
        vars(self).update({name: sizes(vars(self)[name], 1) for name in self._shown})


class AvgPool2d(_Pool, function=F.avg_pool2d, shown=_SHOWN):
    """The mean of each window over (batch, channels, height, width)."""


class AdaptiveAvgPool1d(FunctionLayer, function=F.adaptive_avg_pool1d, shown="output_size"):
    """Means over windows that leave the length `output_size`."""


class AdaptiveAvgPool2d(FunctionLayer, function=F.adaptive_avg_pool2d, shown="output_size"):
    """Means over windows that leave the height and width `output_size`."""


class _AdaptiveMax(FunctionLayer):
    def _keep(self, **settings: Any) -> None:
        super()._keep(**settings, return_indices=False)  # torch reads it from a saved layer


class AdaptiveMaxPool1d(_AdaptiveMax, function=F.adaptive_max_pool1d, shown="output_size"):
    """The largest in each of the windows that leave the length `output_size`."""


class AdaptiveMaxPool2d(_AdaptiveMax, function=F.adaptive_max_pool2d, shown="output_size"):
    """The largest in each of the windows that leave the height and width `output_size`."""
