"""Normalizing over the batch, with running averages to stand in for it after training."""

from typing import Any

from ...tensors import Tensor
from ...tensors.creation import tensor, zeros
from .. import functional as F
from .layer import describe
from .normalization import _Norm


class _BatchNorm(_Norm):
    _version = 2

    def __init__(
        self,
        num_features: int,
        eps: float = 1e-5,
        momentum: float | None = 0.1,
        affine: bool = True,
        track_running_stats: bool = True,
        device: Any = None,
        dtype: Any = None,
        *,
        bias: bool = True,
    ) -> None:
        super().__init__(num_features, eps, affine, bias, device, dtype)
        self.num_features, self.momentum, self.affine = num_features, momentum, affine
        self.track_running_stats = track_running_stats
        starts = *(zeros(num_features, dtype=dtype) for _ in range(2)), tensor(0)
        for name, start in zip(("running_mean", "running_var", "num_batches_tracked"), starts):
            self.register_buffer(name, start if track_running_stats else None)
        self.reset_parameters()

    def reset_running_stats(self) -> None:
        """Forget the batches seen so far."""
        if self.track_running_stats:
            self.running_mean.zero_()
            self.running_var.fill_(1)
            self.num_batches_tracked.zero_()

    def reset_parameters(self) -> None:
        self.reset_running_stats()
        super().reset_parameters()

    def forward(self, input: Tensor) -> Tensor:
        if input.dim() not in self._dims:
            raise ValueError(f"expected dimensions: {self._dims}, but got a {input.dim()}D input")
        averages, momentum = (self.running_mean, self.running_var), self.momentum or 0.0
        if self.training and not self.track_running_stats:
            averages = None, None
        elif self.training and self.num_batches_tracked is not None:
            seen = self.num_batches_tracked.add_(1).item()
            momentum = 1 / seen if self.momentum is None else momentum  # None: a plain mean
        by_batch = self.training or averages[0] is None
        return F.batch_norm(input, *averages, self.weight, self.bias, by_batch, momentum, self.eps)

    def extra_repr(self) -> str:
        settings = "{num_features}, eps={eps}, momentum={momentum}, affine={affine}"
        tracks = "track_running_stats={track_running_stats}"
        return describe(self, f"{settings}, bias={self.bias is not None}, {tracks}")


class BatchNorm1d(_BatchNorm):
    """Standardizes each feature of (batch, features) or (batch, features, length)."""

    _dims = 2, 3


class BatchNorm2d(_BatchNorm):
    """Standardizes each channel of (batch, channels, height, width)."""

    _dims = (4,)
