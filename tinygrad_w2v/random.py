"""Random tensors. After `manual_seed`, they hold the numbers that torch's would."""

from typing import Any, Self, Unpack

import numpy as np

from .compat import dtypes
from .compat.devices import CPU, check_device
from .compat.stream import DEFAULT_STREAM, Stream, stream, unpredictable_seed
from .tensors import Tensor
from .tensors.creation import Options, blank, blank_like, finish
from .tensors.dims import to_shape

__all__ = ["Generator", "default_generator", "manual_seed", "seed", "initial_seed"]
__all__ += ["get_rng_state", "set_rng_state", "rand", "randn", "randint", "randperm"]
__all__ += ["rand_like", "randn_like", "randint_like", "normal", "bernoulli"]


class Generator:
    """A source of random numbers with a seed of its own."""

    device = CPU

    def __init__(self, device: Any = "cpu") -> None:
        check_device(device)
        self._stream = Stream(67280421310721)  # the seed of a new generator in torch

    def manual_seed(self, seed: int) -> Self:
        """Start from `seed`, so that the draws that follow can be repeated."""
        self._stream.restart(int(seed))
        return self

    def seed(self) -> int:
        """Start from an unpredictable seed, and return it."""
        return self.manual_seed(unpredictable_seed()).initial_seed()

    def initial_seed(self) -> int:
        """The seed that it last started from."""
        return self._stream.seed

    def get_state(self) -> Tensor:
        """Save this in a checkpoint, and a resumed run shuffles and drops out as it would have."""
        return Tensor._wrap(np.frombuffer(self._stream.to_bytes(), np.uint8).copy())

    def set_state(self, new_state: Tensor) -> Self:
        """Go on from a `get_state()`."""
        self._stream.from_bytes(new_state._array.tobytes())
        return self


default_generator = Generator()
default_generator._stream = DEFAULT_STREAM
manual_seed = default_generator.manual_seed
seed = default_generator.seed
initial_seed = default_generator.initial_seed
get_rng_state = default_generator.get_state
set_rng_state = default_generator.set_state


class Draw(Options, total=False):
    """The keywords of a draw: `generator`, beside `dtype`, `device` and `requires_grad`."""

    generator: Generator | None


def _drawn(fill: Any, array: np.ndarray, options: Draw, *args: Any) -> Tensor:
    fill(Tensor._wrap(array), *args, generator=options.pop("generator", None))
    return finish(array, options)


def rand(*sizes: Any, size: Any = None, **options: Unpack[Draw]) -> Tensor:
    """Uniform in [0, 1). Like every draw, it takes `generator=` and the keywords of `zeros`."""
    return _drawn(Tensor.uniform_, blank(to_shape(sizes, size), options), options)


def randn(*sizes: Any, size: Any = None, **options: Unpack[Draw]) -> Tensor:
    """Normal, with mean 0 and variance 1. It takes the keywords of `rand`."""
    return _drawn(Tensor.normal_, blank(to_shape(sizes, size), options), options)


def randint(low: Any = 0, high: Any = ..., size: Any = None, **options: Unpack[Draw]) -> Tensor:
    """`randint(high, size)` or `randint(low, high, size)`; `high` itself is never drawn."""
    if size is None:
        high, size = ..., high
    if not isinstance(size, (tuple, list)):
        raise TypeError("randint(): argument 'size' must be a tuple of ints")
    array = blank(to_shape([size]), options, dtypes.int64.numpy)
    return _drawn(Tensor.random_, array, options, low, high)


def rand_like(input: Tensor, **options: Unpack[Draw]) -> Tensor:
    """`rand`, in the shape and dtype of `input`."""
    return _drawn(Tensor.uniform_, blank_like(input, options), options)


def randn_like(input: Tensor, **options: Unpack[Draw]) -> Tensor:
    """`randn`, in the shape and dtype of `input`."""
    return _drawn(Tensor.normal_, blank_like(input, options), options)


def randint_like(input: Tensor, low: int = 0, high: Any = ..., **options: Unpack[Draw]) -> Tensor:
    """`randint`, in the shape and dtype of `input`. One bound alone is `high`."""
    return _drawn(Tensor.random_, blank_like(input, options), options, low, high)


def randperm(n: int, *, generator: Generator | None = None, **options: Unpack[Options]) -> Tensor:
    """0 to n - 1, shuffled."""
    array = blank(to_shape([n]), options, dtypes.int64.numpy)
    dtypes.check_fits(len(array) - 1, array.dtype)
    array[...] = stream(generator).permutation(len(array))
    return finish(array, options)


def normal(mean: Any = 0.0, std: Any = 1.0, size: Any = None, **options: Unpack[Draw]) -> Tensor:
    """Normal draws, of the given size or of the shape of a tensor `mean` or `std`.

    Their gradient is 0. To learn the two, write `mean + std * randn_like(std)`.
    """
    if size is not None:
        return _drawn(Tensor.normal_, blank(to_shape([size]), options), options, mean, std)
    like = mean if isinstance(mean, Tensor) else std
    if not isinstance(like, Tensor) or options.keys() - {"generator"}:
        raise TypeError("normal() takes a size, or else a Tensor and no keyword but generator")
    if np.any(np.less(getattr(std, "_array", std), 0)):
        raise RuntimeError("normal expects all elements of std >= 0.0")
    noise = randn((mean + std).shape, dtype=like.dtype, generator=options.get("generator"))
    return (noise * std + mean).type_as(like)._stepwise(np.copy, "normal")


def bernoulli(input: Tensor, *, generator: Generator | None = None) -> Tensor:
    """1 with each element's probability, and otherwise 0. The gradient is 0."""
    if not ((input >= 0) & (input <= 1)).all():
        raise RuntimeError("bernoulli expects probabilities between 0 and 1")
    draws = rand(input.shape, dtype=input.dtype, generator=generator)._array
    return input._stepwise(lambda p: (draws < p).astype(p.dtype), "bernoulli")
