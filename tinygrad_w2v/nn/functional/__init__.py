"""Layers and losses as plain functions: `import tinygrad_w2v.nn.functional as F`."""

from ..._functions import sigmoid, tanh
from ...compat.lacking import missing_name
from .layers import (
    cosine_similarity,
    dropout,
    embedding,
    leaky_relu,
    linear,
    log_softmax,
    logsigmoid,
    normalize,
    one_hot,
    relu,
    softmax,
    softplus,
)
from .losses import (
    binary_cross_entropy,
    binary_cross_entropy_with_logits,
    cross_entropy,
    l1_loss,
    mse_loss,
    nll_loss,
)

__getattr__ = missing_name(__name__)
