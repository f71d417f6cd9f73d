"""Attention: each query takes a mean of the values, weighted by how well it fits their keys."""

import math

import numpy as np

from ...compat import dtypes
from ...compat.lacking import torch_keywords
from ...tensors import Tensor
from ...tensors.creation import from_numpy
from ...tensors.functions import where
from .layers import dropout


def as_scores(hidden: Tensor, like: Tensor) -> Tensor:
    """A mask as numbers to add to the scores: −∞, which softmax makes 0, where it is True."""
    if hidden.dtype is not dtypes.bool and not hidden.is_floating_point():
        raise RuntimeError(f"a mask must be of bools or floats, not {hidden.dtype}")
    return (where(hidden, -math.inf, 0.0) if hidden.dtype is dtypes.bool else hidden).type_as(like)


def attention_weights(
    query: Tensor, key: Tensor, mask: Tensor | None, scale: float | None = None
) -> Tensor:
    """softmax(Q Kᵀ / √d + mask). Without the √d, long vectors would give all to one key."""
    scores = (query * (1 / math.sqrt(query.size(-1)) if scale is None else scale)) @ key.mT
    scores, others = scores if mask is None else scores + mask, range(scores.dim() - 1)
    # numpy is slow along many short rows, so the keys' dimension goes first for the softmax.
    return scores.permute(-1, *others).contiguous().softmax(0).permute(*[i + 1 for i in others], 0)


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
        later = np.triu(np.full((query.size(-2), key.size(-2)), -np.inf, query._array.dtype), 1)
        mask = from_numpy(later) if mask is None else mask + from_numpy(later)
    if mask is not None and attn_mask is not None:
        blind = (mask == -math.inf).all(-1, keepdim=True)
        mask = mask.masked_fill(blind, 0)
    weights = attention_weights(query, key, mask, scale)
    result = (dropout(weights.contiguous(), dropout_p) if dropout_p else weights) @ value
    result = result if blind is None else result.masked_fill(blind, 0)
    if query.dim() == 4 and query.stride(1) < query.stride(2) and not dropout_p:
        return result.transpose(1, 2).contiguous().transpose(1, 2)  # torch keeps heads side by side
    return result
