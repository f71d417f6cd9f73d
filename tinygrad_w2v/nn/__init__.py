"""Models: `Module`, `Parameter`, layers and losses. Start with `tree.py`."""

from ..compat.lacking import missing_name
from . import functional, init, utils
from .activations import (
    CosineSimilarity,
    Dropout,
    Flatten,
    Identity,
    LeakyReLU,
    LogSigmoid,
    LogSoftmax,
    ReLU,
    Sigmoid,
    Softmax,
    Tanh,
)
from .containers import ModuleList, Sequential
from .layers import Embedding, Linear
from .losses import BCELoss, BCEWithLogitsLoss, CrossEntropyLoss, L1Loss, MSELoss, NLLLoss
from .module import Module
from .parameter import Parameter

__getattr__ = missing_name(__name__)
