"""PyTorch's training loop on numpy, small enough to read: `import tinygrad_w2v as torch`."""

from math import e, inf, nan, pi

from . import accelerator, autograd, backends, cuda, linalg, nn, optim, random, utils
from .autograd.anomaly import is_anomaly_enabled
from .compat.compiling import compile
from .compat.devices import (
    device,
    get_default_device,
    set_default_device,
    set_num_threads,
    use_deterministic_algorithms,
)
from .compat.dtypes import (
    bool,
    dtype,
    float16,
    float32,
    float64,
    get_default_dtype,
    int8,
    int16,
    int32,
    int64,
    set_default_dtype,
    uint8,
)
from .compat.lacking import missing_name as _missing_name
from .compat.version import __version__
from .random import (
    Generator,
    bernoulli,
    default_generator,
    get_rng_state,
    initial_seed,
    manual_seed,
    normal,
    rand,
    rand_like,
    randint,
    randint_like,
    randn,
    randn_like,
    randperm,
    seed,
    set_rng_state,
)
from .serialization import load, save
from .tensors import Size, Tensor
from .tensors.creation import (
    BoolTensor,
    ByteTensor,
    DoubleTensor,
    FloatTensor,
    HalfTensor,
    IntTensor,
    LongTensor,
    arange,
    as_tensor,
    empty,
    empty_like,
    eye,
    from_numpy,
    full,
    full_like,
    linspace,
    ones,
    ones_like,
    tensor,
    zeros,
    zeros_like,
)
from .tensors.families.einsum import einsum
from .tensors.families.joining import cat, stack
from .tensors.functions import *
from .tensors.grad_mode import (
    enable_grad,
    inference_mode,
    is_grad_enabled,
    no_grad,
    set_grad_enabled,
)
from .tensors.printing import set_printoptions

half, float, double, short, int, long = float16, float32, float64, int16, int32, int64
concat = concatenate = cat
cosine_similarity = nn.functional.cosine_similarity

__getattr__ = _missing_name(__name__)


def load_ipython_extension(shell: object) -> None:
    """In a notebook, `%load_ext tinygrad_w2v` makes `import torch` get tinygrad_w2v."""
    from .study.script import redirect_in_ipython

    redirect_in_ipython()
