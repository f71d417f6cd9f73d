"""Limiting gradients, and batching sequences of unlike lengths."""

from . import rnn
from .clip_grad import clip_grad_norm_, clip_grad_value_

clip_grad_norm = clip_grad_norm_  # its older name
