"""Layers that keep a deep model's numbers at a steady size."""

from typing import Any

from ...tensors import Tensor
from .. import functional as F
from .. import init
from .layer import describe, empty_parameter
from .module import Module


class _Norm(Module):
    def __init__(self, shape: Any, eps: float, weight: bool, bias: bool, *factory: Any) -> None:
        super().__init__()
        self.eps = eps
        for name, wanted in ("weight", weight), ("bias", weight and bias):
            self.register_parameter(name, empty_parameter(shape, *factory) if wanted else None)

    def reset_parameters(self) -> None:
        """Start by changing nothing: a weight of 1, and a bias of 0."""
        for parameter, value in (self.weight, 1), (self.bias, 0):
            if parameter is not None:
                init.constant_(parameter, value)


class LayerNorm(_Norm):
    """Gives each case mean 0 and variance 1 over its last dimensions; then · weight + bias."""

    def __init__(
        self,
        normalized_shape: Any,
        eps: float = 1e-5,
        elementwise_affine: bool = True,
        bias: bool = True,
        device: Any = None,
        dtype: Any = None,
    ) -> None:
        shape = normalized_shape if hasattr(normalized_shape, "__len__") else [normalized_shape]
        super().__init__(shape, eps, elementwise_affine, bias, device, dtype)
        self.normalized_shape, self.elementwise_affine = tuple(shape), elementwise_affine
        self.reset_parameters()

    def forward(self, input: Tensor) -> Tensor:
        return F.layer_norm(input, self.normalized_shape, self.weight, self.bias, self.eps)

    def extra_repr(self) -> str:
        settings = "{normalized_shape}, eps={eps}, elementwise_affine={elementwise_affine}"
        return describe(self, f"{settings}, bias={self.bias is not None}")
