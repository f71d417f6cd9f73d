"""What the layers compute."""

from typing import Any

import numpy as np

from ...compat import dtypes
from ...compat.caller import warn
from ...compat.lacking import lacks, not_tensors, torch_keywords
from ...core.ops import Array, Shape, op
from ...tensors import Tensor
from ...tensors.arrays import as_rows, evaluate, product, sum_over
from ...tensors.creation import empty_like
from ...tensors.functions import where
from ...tensors.places import scatter
from ...tensors.promotion import mixed_dtypes


def broadcast_together(a: Tensor, b: Tensor) -> tuple[Tensor, Tensor]:
    if a._array.shape == b._array.shape:
        return a, b
    shape = (a == b).shape
    return a.expand(shape), b.expand(shape)


_LINEAR: Any = dict(
    x=lambda dy, weight: product(dy, weight),
    weight=lambda dy, x, by_columns: product(as_rows(dy).T, as_rows(x), by_columns),
)


@op(**_LINEAR)
def _linear(x: Array, weight: Array, by_columns: bool) -> Array:
    return product(x, weight.T)


@op(**_LINEAR, bias=lambda dy: sum_over(as_rows(dy), (0,))[0])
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


def _table_gradient(dy: Array, rows: Array, shape: Shape, padding: Any, sparse: bool) -> Any:
    """Each row of dy is added to the row that it came from."""
    if padding is not None:
        dy, rows = dy[rows != padding], rows[rows != padding]
    return scatter(dy, shape, (rows,), sparse)


@op(table=_table_gradient)
def _embedding(table: Array, rows: Array, shape: Shape, padding: Any, sparse: bool) -> Array:
    return table.take(rows, 0)


def padding_row(padding_idx: int | None, rows: int) -> int | None:
    if padding_idx is not None and not -rows <= padding_idx < rows:
        raise AssertionError("Padding_idx must be within num_embeddings")
    return None if padding_idx is None else int(padding_idx) % rows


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
    options = weight._array.shape, padding_row(padding_idx, size), bool(sparse)
    return weight._apply(_embedding, [weight], input._array, *options)


@torch_keywords
def one_hot(tensor: Tensor, num_classes: int = -1) -> Tensor:
    """A row for each class number, with 1 at that class and 0 elsewhere."""
    if tensor.dtype is not dtypes.int64:
        raise RuntimeError("one_hot is only applicable to index tensor of type LongTensor.")
    if num_classes == -1:
        num_classes = tensor.max().item() + 1
    tensor._check_positions(num_classes, RuntimeError)
    rows = np.zeros((tensor.numel(), num_classes), np.int64)
    rows[np.arange(len(rows)), tensor._array.reshape(-1)] = 1
    return Tensor._wrap(rows.reshape(*tensor.shape, num_classes))


def relu(input: Tensor, inplace: bool = False) -> Tensor:
    """`max(x, 0)`."""
    if not isinstance(input, Tensor):
        raise not_tensors("relu", input)
    return input.relu_() if inplace else input.relu()


@op(x=lambda dy, x, slope: evaluate(_sloped, dy, x, slope))
def _leaky_relu(x: Array, slope: float) -> Array:
    return _sloped.forward(x, x, slope)


@op(x=lambda dy, gate, slope: evaluate(_sloped, dy, gate, slope), gate=lambda dy: np.zeros_like(dy))
def _sloped(x: Array, gate: Array, slope: float) -> Array:
    return np.where(gate > 0, x, x * slope)


@torch_keywords
def leaky_relu(input: Tensor, negative_slope: float = 0.01, inplace: bool = False) -> Tensor:
    """`x` where it is positive, and `x * negative_slope` elsewhere."""
    if inplace:
        return input._update(leaky_relu, negative_slope)
    input._require_floating("leaky_relu", NotImplementedError)
    return input._apply(_leaky_relu, [input], float(negative_slope))


@op(x=lambda dy, y: dy * y * (y - 1))
def _sigmoid_of_minus(x: Array) -> Array:
    y = np.asarray(np.exp(x))
    y += 1
    return np.reciprocal(y, y)


@op(x=lambda dy, x: dy * evaluate(_sigmoid_of_minus, x))
def log_sigmoid(x: Array) -> Array:
    rest = np.asarray(-np.abs(x))
    np.exp(rest, rest)  # this exp cannot overflow
    return np.subtract(x.clip(-np.inf, 0), np.log1p(rest, rest), rest)


def logsigmoid(input: Tensor) -> Tensor:
    """`log(sigmoid(x))`, without underflow."""
    if not isinstance(input, Tensor):
        raise not_tensors("logsigmoid", input)
    input._require_floating("logsigmoid", NotImplementedError)
    return input._apply(log_sigmoid, [input])


@torch_keywords
def softplus(input: Tensor, beta: float = 1.0, threshold: float = 20.0) -> Tensor:
    """`log(1 + exp(beta * x)) / beta`: a smooth `relu`."""
    input._require_floating("softplus", NotImplementedError)
    return input.where(input * beta > threshold, logsigmoid(input * -beta) / -beta)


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
    """The cosine of the angle between vectors along `dim`."""
    dtype = dtypes.result_type(x1._array, x2._array)
    units = []
    for x in broadcast_together(x1._cast(dtype), x2._cast(dtype)):
        length = x.norm(2, dim, keepdim=True).clone()
        length.data.clamp_(min=eps)  # unseen, since torch's gradient flows through it even so
        units.append(x / length)
    return (units[0] * units[1]).sum(dim)
