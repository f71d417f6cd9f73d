"""PyTorch's training loop on numpy, small enough to read: `import tinygrad_w2v as torch`."""

from math import e, inf, nan, pi

from . import accelerator, autograd, backends, cuda, linalg, nn, optim, random, utils
from .autograd.anomaly import is_anomaly_enabled
from .compat.devices import *
from .compat.dtypes import *
from .compat.lacking import name_what_is_missing as _name_what_is_missing
from .compat.version import __version__
from .random import *
from .serialization import load, save
from .tensors import Size, Tensor
from .tensors.creation import *
from .tensors.families.einsum import einsum
from .tensors.families.joining import cat, stack
from .tensors.functions import *
from .tensors.grad_mode import *
from .tensors.printing import set_printoptions

half, float, double, short, int, long = float16, float32, float64, int16, int32, int64  # noqa: F405
concat = concatenate = cat
cosine_similarity = nn.functional.cosine_similarity

_name_what_is_missing()


def load_ipython_extension(shell: object) -> None:
    """In a notebook, `%load_ext tinygrad_w2v` makes `import torch` get tinygrad_w2v."""
    from .running.script import redirect_in_ipython

    redirect_in_ipython()
