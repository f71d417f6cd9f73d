"""What the layers compute."""

import warnings
from typing import Any

import numpy as np

from ..._creation import empty_like
from ..._joining import where
from ..._tensor import Tensor
from ..._tensor.core import AccumulateGrad
from ..._tensor.products import mixed_dtypes
from ...compat import dtypes
from ...compat.lacking import lacks, not_tensors, torch_keywords
from ...ops.indexing import Embedding
from ...ops.products import Linear
from ...ops.unary import LogSigmoid


def broadcast_together(a: Tensor, b: Tensor) -> tuple[Tensor, Tensor]:
    if a._array.shape == b._array.shape:
        return a, b
    shape = (a == b).shape
    return a.expand(shape), b.expand(shape)


def linear(input: Tensor, weight: Tensor, bias: Tensor | None = None) -> Tensor:
    if not isinstance(input, Tensor):
        raise not_tensors("linear", input)
    x = input._array
    if x.dtype != weight._array.dtype:
        raise mixed_dtypes(input, weight)
    if x.ndim == 0 or weight._array.ndim != 2 or x.dtype.kind != "f":
        return input @ weight.t() if bias is None else input @ weight.t() + bias
    if bias is None:
        return input._apply(Linear(), weight)
    if x.dtype != bias._array.dtype:
        raise mixed_dtypes(input, bias)
    return input._apply(Linear(), weight, bias)


def padding_row(padding_idx: int | None, rows: int) -> int | None:
    if padding_idx is not None and not -rows <= padding_idx < rows:
        raise AssertionError("Padding_idx must be within num_embeddings")
    return None if padding_idx is None else padding_idx % rows


def embedding(
    input: Tensor,
    weight: Tensor,
    padding_idx: int | None = None,
    max_norm: float | None = None,
    norm_type: float = 2.0,
    scale_grad_by_freq: bool = False,
    sparse: bool = False,
) -> Tensor:
    """The rows of `weight` that `input` names. The padding row gets no gradient."""
    if not isinstance(input, Tensor):
        raise not_tensors("embedding", input)
    if scale_grad_by_freq:
        raise lacks("scale_grad_by_freq")
    if weight._array.ndim != 2:
        raise RuntimeError("'weight' must be 2-D")
    size = len(weight._array)
    input._check_positions(size, IndexError)
    if max_norm is not None:  # rows that are too long are shortened in the table itself
        table, rows = weight.detach(), Tensor._wrap(np.unique(input._array))
        lengths = table[rows].norm(norm_type, 1, keepdim=True)
        table[rows] *= where(lengths > max_norm, max_norm / (lengths + 1e-7), 1)
    sparse = sparse and isinstance(weight._node, AccumulateGrad)  # other nodes take only arrays
    return weight._apply(Embedding(padding_row(padding_idx, size), sparse), input)


@torch_keywords
def one_hot(tensor: Tensor, num_classes: int = -1) -> Tensor:
    if tensor.dtype is not dtypes.int64:
        raise RuntimeError("one_hot is only applicable to index tensor of type LongTensor.")
    if num_classes == -1:
        num_classes = tensor.max().item() + 1
    tensor._check_positions(num_classes, RuntimeError)
    rows = np.zeros((tensor.numel(), num_classes), np.int64)
    rows[np.arange(len(rows)), tensor._array.reshape(-1)] = 1
    return Tensor._wrap(rows.reshape(*tensor.shape, num_classes))


def relu(input: Tensor, inplace: bool = False) -> Tensor:
    if not isinstance(input, Tensor):
        raise not_tensors("relu", input)
    return input.relu_() if inplace else input.relu()


@torch_keywords
def leaky_relu(input: Tensor, negative_slope: float = 0.01, inplace: bool = False) -> Tensor:
    if inplace:
        return input._update(leaky_relu, negative_slope)
    input._require_floating("leaky_relu", NotImplementedError)
    return input.where(input > 0, input * negative_slope)


def logsigmoid(input: Tensor) -> Tensor:
    if not isinstance(input, Tensor):
        raise not_tensors("logsigmoid", input)
    input._require_floating("logsigmoid", NotImplementedError)
    return input._apply(LogSigmoid())


@torch_keywords
def softplus(input: Tensor, beta: float = 1.0, threshold: float = 20.0) -> Tensor:
    input._require_floating("softplus", NotImplementedError)
    return input.where(input * beta > threshold, logsigmoid(input * -beta) / -beta)


def _implicit_dim(input: Tensor) -> int:
    dim = 0 if input.dim() in (0, 1, 3) else 1
    warnings.warn(
        f"Implicit dimension choice for softmax is deprecated: pass dim={dim}.", stacklevel=3
    )
    return dim


def softmax(
    input: Tensor, dim: int | None = None, _stacklevel: int = 3, dtype: Any = None
) -> Tensor:
    return input.softmax(_implicit_dim(input) if dim is None else dim, dtype)


def log_softmax(
    input: Tensor, dim: int | None = None, _stacklevel: int = 3, dtype: Any = None
) -> Tensor:
    return input.log_softmax(_implicit_dim(input) if dim is None else dim, dtype)


def probability(p: float) -> float:
    if not 0 <= p <= 1:
        raise ValueError(f"dropout probability has to be between 0 and 1, but got {p}")
    return p


def dropout(input: Tensor, p: float = 0.5, training: bool = True, inplace: bool = False) -> Tensor:
    """Zero each element with probability `p`, and scale the rest to keep the mean."""
    if probability(p) == 0 or not training or not input.numel():
        return input
    kept = 0 if p == 1 else empty_like(input).bernoulli_(1 - float(p)).div_(1 - p)
    return input.mul_(kept) if inplace else input * kept


@torch_keywords
def normalize(input: Tensor, p: float = 2.0, dim: Any = 1, eps: float = 1e-12) -> Tensor:
    """Scale to length 1 along `dim`."""
    return input / input.norm(p, dim, keepdim=True).clamp(min=eps)


@torch_keywords
def cosine_similarity(x1: Tensor, x2: Tensor, dim: int = 1, eps: float = 1e-8) -> Tensor:
    dtype = dtypes.result_type(x1._array, x2._array)
    units = []
    for x in broadcast_together(x1._cast(dtype), x2._cast(dtype)):
        length = x.norm(2, dim, keepdim=True)
        length.data.clamp_(min=eps)  # unseen, since torch's gradient flows through it even so
        units.append(x / length)
    return (units[0] * units[1]).sum(dim)
