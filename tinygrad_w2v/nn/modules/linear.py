"""The layer that multiplies by a matrix, and the one that does nothing."""

import math
from typing import Any

from ...tensors import Tensor
from .. import functional as F
from .. import init
from .layer import empty_parameter
from .module import Module


class Identity(Module):
    """Returns its input. It takes any arguments, so that it can stand in for any layer."""

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__()

    def forward(self, input: Any) -> Any:
        return input


class Weighted(Module):
    """A layer with a `weight`, and perhaps a `bias` for each of its rows."""

    def __init__(self, shape: tuple[int, ...], bias: bool, device: Any, dtype: Any) -> None:
        super().__init__()
        self.weight = empty_parameter(shape, device, dtype)
        self.register_parameter("bias", empty_parameter(shape[0], dtype=dtype) if bias else None)

    def reset_parameters(self) -> None:
        """Draw small weights: the more inputs an output adds up, the smaller."""
        inputs = math.prod(self.weight.shape[1:])
        bound = 1 / math.sqrt(inputs) if inputs else 0
        init.uniform_(self.weight, -bound, bound)
        if self.bias is not None:
            init.uniform_(self.bias, -bound, bound)


class Linear(Weighted):
    """y = x @ weightᵀ + bias."""

    def __init__(
        self,
        in_features: int,
        out_features: int,
        bias: bool = True,
        device: Any = None,
        dtype: Any = None,
    ) -> None:
        super().__init__((out_features, in_features), bias, device, dtype)
        self.in_features, self.out_features = in_features, out_features
        self.reset_parameters()

    def forward(self, input: Tensor) -> Tensor:
        return F.linear(input, self.weight, self.bias)

    def extra_repr(self) -> str:
        sizes = f"in_features={self.in_features}, out_features={self.out_features}"
        return f"{sizes}, bias={self.bias is not None}"


class NonDynamicallyQuantizableLinear(Linear):
    """A `Linear`, under the name that torch prints for the one in `MultiheadAttention`."""
