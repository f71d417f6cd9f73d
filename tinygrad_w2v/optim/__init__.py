"""Optimizers: what `step()` does with the gradients. Start with `optimizer.py` and `sgd.py`."""

from . import lr_scheduler
from .adaptive import Adadelta, Adagrad, Adam, AdamW, RMSprop, SparseAdam
from .optimizer import Optimizer
from .sgd import SGD
