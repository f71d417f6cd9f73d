"""Layers and losses as plain functions: `import tinygrad_w2v.nn.functional as F`."""

from ...tensors.functions import sigmoid, tanh
from .activations import elu, gelu, leaky_relu, logsigmoid, relu, silu, softplus
from .attention import scaled_dot_product_attention
from .class_losses import cross_entropy, nll_loss
from .embeddings import embedding, embedding_bag, one_hot
from .layers import cosine_similarity, dropout, dropout2d, linear, log_softmax, normalize, softmax
from .losses import (
    binary_cross_entropy,
    binary_cross_entropy_with_logits,
    kl_div,
    l1_loss,
    mse_loss,
    smooth_l1_loss,
)
from .normalization import batch_norm, layer_norm
from .pooling import *
from .windows import conv1d, conv2d, pad
