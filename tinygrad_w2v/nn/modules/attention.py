"""Attention with several heads, each of which looks for something else."""

from typing import Any

from ...compat.lacking import lacks
from ...tensors import Tensor
from .. import functional as F
from .. import init
from ..functional.attention import as_scores, attention_weights
from .layer import empty_parameter
from .linear import NonDynamicallyQuantizableLinear
from .module import Module

SEPARATE = "q_proj_weight", "k_proj_weight", "v_proj_weight"


class MultiheadAttention(Module):
    """Projects the query, key and value, attends within each head, and joins the heads again.

    Inputs are (tokens, batch, features), or with `batch_first` (batch, tokens, features). The
    result is the output and the attention weights. A mask is True where a query may *not* look.
    """

    def __init__(
        self,
        embed_dim: int,
        num_heads: int,
        dropout: float = 0.0,
        bias: bool = True,
        add_bias_kv: bool = False,
        add_zero_attn: bool = False,
        kdim: int | None = None,
        vdim: int | None = None,
        batch_first: bool = False,
        device: Any = None,
        dtype: Any = None,
    ) -> None:
        super().__init__()
        if add_bias_kv or add_zero_attn:
            raise lacks("the arguments add_bias_kv= and add_zero_attn=")
        if embed_dim % num_heads:
            raise AssertionError("embed_dim must be divisible by num_heads")
        self.embed_dim, self.kdim, self.vdim = embed_dim, kdim or embed_dim, vdim or embed_dim
        self.num_heads, self.head_dim = num_heads, embed_dim // num_heads
        self.dropout, self.batch_first, self.add_zero_attn = dropout, batch_first, False
        shapes = {n: (embed_dim, d) for n, d in zip(SEPARATE, (embed_dim, self.kdim, self.vdim))}
        self._qkv_same_embed_dim = embed_dim == self.kdim == self.vdim
        if self._qkv_same_embed_dim:  # then the three are kept as one
            shapes = {"in_proj_weight": (3 * embed_dim, embed_dim)}
        self.in_proj_weight = self.in_proj_bias = self.bias_k = self.bias_v = None
        self.out_proj = NonDynamicallyQuantizableLinear(embed_dim, embed_dim, bias, device, dtype)
        for name, shape in shapes.items():
            setattr(self, name, init.xavier_uniform_(empty_parameter(shape, device, dtype)))
        if bias:
            self.in_proj_bias = init.zeros_(empty_parameter(3 * embed_dim, device, dtype))
            init.zeros_(self.out_proj.bias)

    def forward(
        self,
        query: Tensor,
        key: Tensor,
        value: Tensor,
        key_padding_mask: Tensor | None = None,
        need_weights: bool = True,
        attn_mask: Tensor | None = None,
        average_attn_weights: bool = True,
        is_causal: bool = False,
    ) -> tuple[Tensor, Tensor | None]:
        if self.bias_k is not None or self.add_zero_attn:  # in a layer that torch saved
            raise lacks("the arguments add_bias_kv= and add_zero_attn=")
        if is_causal and attn_mask is None:
            raise RuntimeError("is_causal only describes attn_mask, so give that too")
        if not query.dim() == key.dim() == value.dim():
            raise AssertionError("query, key and value must all have a batch, or all have none")
        q, k, v = self._heads([query, key, value])
        mask = None if attn_mask is None else as_scores(attn_mask, q)
        if mask is not None and mask.shape[-2:] != (sizes := (q.size(-2), k.size(-2))):
            raise RuntimeError(f"attn_mask has shape {mask.shape}, which should end in {sizes}")
        if mask is not None and mask.dim() == 3:  # one for each head of each case
            mask = mask.reshape(*q.shape[:-2], *mask.shape[1:])
        if key_padding_mask is not None:
            if key_padding_mask.shape != (sizes := (*k.shape[:-3], k.size(-2))):
                raise AssertionError(f"key_padding_mask must have shape {sizes}")
            padding = as_scores(key_padding_mask, q)[..., None, None, :]
            mask = padding if mask is None else mask + padding

        p, weights = self.dropout if self.training else 0.0, None
        if need_weights:
            weights = F.dropout(attention_weights(q, k, mask).contiguous(), p)
            heads, weights = weights @ v, weights.mean(-3) if average_attn_weights else weights
        else:
            heads = F.scaled_dot_product_attention(q, k, v, mask, p)
        output = self.out_proj.forward(heads.permute(-2, *range(q.dim() - 2), -1).flatten(-2))
        return output.transpose(0, -2) if self.batch_first else output, weights

    def _heads(self, inputs: list[Tensor]) -> list[Tensor]:
        """Project each input, and split it into (batch, heads, tokens, d)."""
        inputs = [x.transpose(0, -2) for x in inputs] if self.batch_first else inputs
        joint, bias = self.in_proj_weight, self.in_proj_bias
        weights = [getattr(self, name) for name in SEPARATE] if joint is None else joint.chunk(3)
        projected = map(F.linear, inputs, weights, [None] * 3 if bias is None else bias.chunk(3))
        split = [x.view(*x.shape[:-1], self.num_heads, self.head_dim) for x in projected]
        return [x.permute(*range(1, x.dim() - 1), 0, -1) for x in split]
