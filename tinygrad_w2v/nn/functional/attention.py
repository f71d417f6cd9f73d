"""Attention: each query takes a mean of the values, weighted by how well it fits their keys."""

import math

from ...compat import dtypes
from ...compat.lacking import torch_keywords
from ...tensors import Tensor
from ...tensors.creation import ones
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
    return (scores if mask is None else scores + mask.expand_as(scores)).softmax(-1)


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
        later = ones(query.size(-2), key.size(-2), dtype=dtypes.bool).triu(1)
        mask = as_scores(later, query) + (0 if mask is None else mask)
    if mask is not None and attn_mask is not None:
        blind = (mask == -math.inf).all(-1, keepdim=True)
        mask = mask.masked_fill(blind, 0)
    result = dropout(attention_weights(query, key, mask, scale), dropout_p) @ value
    return result if blind is None else result.masked_fill(blind, 0)
