"""From words' numbers to vectors."""

from typing import Any

import numpy as np

from ...compat import dtypes
from ...compat.lacking import lacks, not_tensors, torch_keywords
from ...core.ops import Array, Shape, op
from ...tensors import Tensor
from ...tensors.families.joining import stack
from ...tensors.functions import where
from ...tensors.places import add_to_zeros, scatter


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


def embedding_bag(
    input: Tensor,
    weight: Tensor,
    offsets: Tensor | None = None,
    max_norm: float | None = None,
    norm_type: float = 2,
    scale_grad_by_freq: bool = False,
    mode: str = "mean",
    sparse: bool = False,
    per_sample_weights: Tensor | None = None,
    include_last_offset: bool = False,
    padding_idx: int | None = None,
) -> Tensor:
    """The mean, sum or maximum of each bag's rows of `weight`. An empty bag gives zeros.

    The bags are the rows of a 2-D `input`, or the parts of a 1-D one that start at `offsets`.
    """
    if mode not in ("mean", "sum", "max") or input.dim() != (2 if offsets is None else 1):
        raise ValueError("mode must be mean, sum or max; and input 2-D, or 1-D with offsets")
    rows = embedding(input, weight, None, max_norm, norm_type, scale_grad_by_freq, sparse)
    if per_sample_weights is not None:
        if mode != "sum" or per_sample_weights.shape != input.shape:
            raise NotImplementedError("per_sample_weights needs mode='sum', and the input's shape")
        rows = rows * per_sample_weights[..., None]
    if offsets is None:
        starts = [i * input.size(1) for i in range(len(input) + 1)]
    else:
        starts = offsets.tolist() + [len(input)] * (not include_last_offset)
    if starts[0] != 0 or starts != sorted(starts) or starts[-1] > input.numel():
        raise RuntimeError("offsets must start at 0, never decrease, and stay within the input")
    rows = rows.flatten(0, -2)[: starts[-1]]
    bags = np.arange(len(starts) - 1).repeat(np.diff(starts))  # which each row belongs to
    if padding_idx is not None:
        wanted = input.flatten()[: starts[-1]] != padding_row(padding_idx, len(weight))
        rows, bags = rows[wanted], bags[wanted.numpy()]
    counts = np.bincount(bags, minlength=len(starts) - 1)
    if mode == "max":
        return stack([x.max(0).values if len(x) else x.sum(0) for x in rows.split(counts.tolist())])
    totals = rows._apply(add_to_zeros, [rows], (len(counts), weight.size(1)), (bags,))
    return totals if mode == "sum" else totals / totals.new_tensor(counts.clip(1)[:, None])
