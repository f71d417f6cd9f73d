"""Attention: each query takes a mean of the values, weighted by how well it fits their keys."""

import functools
import math
from typing import Any

import numpy as np

from ...compat import dtypes
from ...compat.lacking import torch_keywords
from ...core.ops import Array, op
from ...tensors import Tensor
from ...tensors.arrays import shifted, sum_over
from ...tensors.creation import from_numpy
from ...tensors.functions import where
from ...tensors.promotion import mixed_dtypes
from ...tensors.traced import Kept
from .layers import dropout


def as_scores(hidden: Tensor, like: Tensor) -> Tensor:
    """A mask as numbers to add to the scores: −∞, which softmax makes 0, where it is True."""
    if hidden.dtype is not dtypes.bool and not hidden.is_floating_point():
        raise RuntimeError(f"a mask must be of bools or floats, not {hidden.dtype}")
    return (where(hidden, -math.inf, 0.0) if hidden.dtype is dtypes.bool else hidden).type_as(like)


def _to_scores(dy: Array, y: Array, kept: Kept) -> Array:
    """Softmax's own formula. The three below share its result."""
    if kept.dy is not dy:
        weighed = dy.mT * y.mT
        kept.dy, kept.ds = dy, weighed - y.mT * sum_over(weighed, (y.ndim - 2,))
    return kept.ds


@op(
    query=lambda dy, y, key, scale, kept: _to_scores(dy, y, kept).mT @ key * scale,
    key=lambda dy, y, query, scale, kept: _to_scores(dy, y, kept) @ query * scale,
    mask=lambda dy, y, kept: _to_scores(dy, y, kept).mT,
)
def _attention(query: Array, key: Array, mask: Array, scale: float, kept: Kept) -> Array:
    # With a column for each query, since numpy is slow along many short rows.
    scores, kept.dy = key @ np.multiply(query.mT, scale, order="C"), None
    scores += mask.mT.copy()
    if scores.shape[-1] <= 32:  # with the keys outermost in memory, all queries are one long row
        scores = scores.swapaxes(0, -2).copy().swapaxes(0, -2)
    scores = shifted(scores, axis := scores.ndim - 2)
    exps = np.exp(scores, out=scores)
    return np.divide(exps, sum_over(exps, (axis,)), out=exps).mT


def attention_weights(query: Tensor, key: Tensor, mask: Any, scale: float | None = None) -> Tensor:
    """softmax(Q Kᵀ / √d + mask). Without the √d, long vectors would give all to one key."""
    if key.dtype is not query.dtype:
        raise mixed_dtypes(query, key)
    inputs = [query, key, query.new_zeros(1, 1) if mask is None else mask]
    scale = query.size(-1) ** -0.5 if scale is None else float(scale)
    return query._apply_fused(_attention, inputs, scale)


@functools.lru_cache(4)
def _hide_later(queries: int, keys: int, dtype: Any) -> Tensor:
    return from_numpy(np.triu(np.full((queries, keys), -np.inf, dtype), 1))


@torch_keywords
def scaled_dot_product_attention(
    query: Tensor,
    key: Tensor,
    value: Tensor,
    attn_mask: Tensor | None = None,
    dropout_p: float = 0.0,
    is_causal: bool = False,
    *,
    scale: float | None = None,
) -> Tensor:
    """softmax(Q Kᵀ / √d) V, for tensors of shape (..., tokens, d).

    `attn_mask` is True where a query may look, or holds numbers to add to the scores. With
    `is_causal`, no token looks at a later one. A query that may look nowhere gets zeros.
    """
    mask, blind = attn_mask, None
    if mask is not None:
        mask = as_scores(~mask if mask.dtype is dtypes.bool else mask, query)
    if is_causal:
        later = _hide_later(query.size(-2), key.size(-2), query._array.dtype)
        mask = later if mask is None else mask + later
    if mask is not None and attn_mask is not None:
        blind = (mask == -math.inf).all(-1, keepdim=True)
        mask = mask.masked_fill(blind, 0)
    weights = attention_weights(query, key, mask, scale)
    result = (dropout(weights.contiguous(), dropout_p) if dropout_p else weights) @ value
    result = result if blind is None else result.masked_fill(blind, 0)
    if query.dim() == 4 and query.stride(1) < query.stride(2) and not dropout_p:
        # The result is fresh, and torch lays it out with the heads side by side.
        result._array = result._array.swapaxes(1, 2).copy().swapaxes(1, 2)
    return result
