"""What the plainest layers compute: products, probabilities, dropout and lengths."""

from typing import Any

from ...compat import dtypes
from ...compat.caller import warn
from ...compat.lacking import not_tensors, torch_keywords
from ...core.ops import Array, op
from ...tensors import Tensor
from ...tensors.arrays import as_rows, product
from ...tensors.creation import empty_like
from ...tensors.places import fresh
from ...tensors.promotion import mixed_dtypes
from ...tensors.watch import observed


def broadcast_together(a: Tensor, b: Tensor) -> tuple[Tensor, Tensor]:
    if a._array.shape == b._array.shape:
        return a, b
    shape = (a == b).shape
    return a.expand(shape), b.expand(shape)


_LINEAR: Any = dict(
    x=lambda dy, weight: product(dy, weight),
    weight=lambda dy, x, by_columns: fresh(product(as_rows(dy).T, as_rows(x), by_columns)),
)


@op(**_LINEAR)
def _linear(x: Array, weight: Array, by_columns: bool) -> Array:
    return product(x, weight.T)


@op(**_LINEAR, bias=lambda dy: dy)
def _linear_with_bias(x: Array, weight: Array, bias: Array, by_columns: bool) -> Array:
    y = product(x, weight.T)
    y += bias
    return y


def linear(input: Tensor, weight: Tensor, bias: Tensor | None = None) -> Tensor:
    """`input @ weight.T + bias`, as one operation."""
    if not isinstance(input, Tensor):
        raise not_tensors("linear", input)
    x, w = input._array, weight._array
    if x.dtype != w.dtype or (bias is not None and x.dtype != bias._array.dtype):
        raise mixed_dtypes(input, weight if bias is None or x.dtype != w.dtype else bias)
    if x.ndim and w.ndim == 2 and x.dtype.kind == "f":
        if bias is None:
            return input._apply(_linear, [input, weight], w.flags.f_contiguous)
        if bias._array.shape == w.shape[:1]:
            return input._apply(_linear_with_bias, [input, weight, bias], w.flags.f_contiguous)
    return input @ weight.t() if bias is None else input @ weight.t() + bias


def _implicit_dim(input: Tensor) -> int:
    dim = 0 if input.dim() in (0, 1, 3) else 1
    warn(f"Implicit dimension choice for softmax is deprecated: pass dim={dim}.")
    return dim


def softmax(
    input: Tensor, dim: int | None = None, _stacklevel: int = 3, dtype: Any = None
) -> Tensor:
    """Scores as probabilities, which add up to 1 along `dim`."""
    return input.softmax(_implicit_dim(input) if dim is None else dim, dtype)


def log_softmax(
    input: Tensor, dim: int | None = None, _stacklevel: int = 3, dtype: Any = None
) -> Tensor:
    """`log(softmax(x))`, without underflow."""
    return input.log_softmax(_implicit_dim(input) if dim is None else dim, dtype)


def probability(p: float) -> float:
    if not 0 <= p <= 1:
        raise ValueError(f"dropout probability has to be between 0 and 1, but got {p}")
    return p


@observed("dropped_out")
def dropout(input: Tensor, p: float = 0.5, training: bool = True, inplace: bool = False) -> Tensor:
    """Zero each element with probability `p`, and scale the rest to keep the mean."""
    if probability(p) == 0 or not training or not input.numel():
        return input
    kept = 0 if p == 1 else empty_like(input).bernoulli_(1 - float(p)).div_(1 - p)
    return input.mul_(kept) if inplace else input * kept


def dropout2d(
    input: Tensor, p: float = 0.5, training: bool = True, inplace: bool = False
) -> Tensor:
    """Like `dropout`, for whole channels of (batch, channels, ...)."""
    kept = dropout(input.new_ones(*input.shape[:2], *[1] * (input.dim() - 2)), p, training)
    return input.mul_(kept) if inplace else input * kept


@torch_keywords
def normalize(input: Tensor, p: float = 2.0, dim: Any = 1, eps: float = 1e-12) -> Tensor:
    """Scale to length 1 along `dim`."""
    return input / input.norm(p, dim, keepdim=True).clamp(min=eps)


@torch_keywords
def cosine_similarity(x1: Tensor, x2: Tensor, dim: int = 1, eps: float = 1e-8) -> Tensor:
    """The cosine of the angle between vectors along `dim`."""
    dtype = dtypes.result_type(x1._array, x2._array)
    units = []
    for x in broadcast_together(x1._cast(dtype), x2._cast(dtype)):
        length = x.norm(2, dim, keepdim=True).clone()
        length.data.clamp_(min=eps)  # unseen, since torch's gradient flows through it even so
        units.append(x / length)
    return (units[0] * units[1]).sum(dim)
