"""Layers and losses as plain functions: `import tinygrad_w2v.nn.functional as F`."""

from ...compat.lacking import missing_name
from ...tensors.functions import sigmoid, tanh
from .class_losses import cross_entropy, nll_loss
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
    l1_loss,
    mse_loss,
)

__getattr__ = missing_name(__name__)
