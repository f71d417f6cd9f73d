"""Random tensors. After `manual_seed`, they hold the numbers that torch's would."""

from collections.abc import Callable, Sequence
from typing import Any, Self, Unpack

import numpy as np

from .compat import dtypes
from .compat.devices import CPU, check_device
from .compat.lacking import missing_name
from .compat.stream import DEFAULT_STREAM, Stream, stream, unpredictable_seed
from .core.ops import Array
from .tensors import Tensor
from .tensors.creation import Options, blank, blank_like, finish
from .tensors.dims import to_shape

__getattr__ = missing_name(__name__)


class Generator:
    """A source of random numbers with a seed of its own."""

    device = CPU

    def __init__(self, device: Any = "cpu") -> None:
        check_device(device)
        self._stream = Stream(67280421310721)  # the seed of a new generator in torch

    def manual_seed(self, seed: int) -> Self:
        self._stream.restart(int(seed))
        return self

    def seed(self) -> int:
        """Start from an unpredictable seed, and return it."""
        return self.manual_seed(unpredictable_seed()).initial_seed()

    def initial_seed(self) -> int:
        return self._stream.seed

    def get_state(self) -> Tensor:
        """Save this in a checkpoint, and a resumed run shuffles and drops out as it would have."""
        return Tensor._wrap(np.frombuffer(self._stream.to_bytes(), np.uint8).copy())

    def set_state(self, new_state: Tensor) -> Self:
        self._stream.from_bytes(new_state._array.tobytes())
        return self


default_generator = Generator()
default_generator._stream = DEFAULT_STREAM
manual_seed = default_generator.manual_seed
seed = default_generator.seed
initial_seed = default_generator.initial_seed
get_rng_state = default_generator.get_state
set_rng_state = default_generator.set_state


def _drawn(
    fill: Callable[..., Any],
    array: Array,
    generator: Generator | None,
    options: Options,
    *args: Any,
) -> Tensor:
    fill(Tensor._wrap(array), *args, generator=generator)
    return finish(array, options)


def rand(
    *sizes: Any,
    size: Sequence[int] | None = None,
    generator: Generator | None = None,
    **options: Unpack[Options],
) -> Tensor:
    """Uniform in [0, 1)."""
    return _drawn(Tensor.uniform_, blank(to_shape(sizes, size), options), generator, options)


def randn(
    *sizes: Any,
    size: Sequence[int] | None = None,
    generator: Generator | None = None,
    **options: Unpack[Options],
) -> Tensor:
    """Normal, with mean 0 and variance 1."""
    return _drawn(Tensor.normal_, blank(to_shape(sizes, size), options), generator, options)


def rand_like(input: Tensor, *, generator: Any = None, **options: Unpack[Options]) -> Tensor:
    return _drawn(Tensor.uniform_, blank_like(input, options), generator, options)


def randn_like(input: Tensor, *, generator: Any = None, **options: Unpack[Options]) -> Tensor:
    return _drawn(Tensor.normal_, blank_like(input, options), generator, options)


def randint(
    low: Any = 0,
    high: Any = None,
    size: Sequence[int] | None = None,
    *,
    generator: Generator | None = None,
    **options: Unpack[Options],
) -> Tensor:
    """`randint(high, size)` or `randint(low, high, size)`; `high` itself is never drawn."""
    if size is None:
        high, size = None, high
    if not isinstance(size, (tuple, list)):
        raise TypeError("randint(): argument 'size' must be a tuple of ints")
    array = blank(to_shape([size]), options, dtypes.int64.numpy)
    return _drawn(Tensor.random_, array, generator, options, low, ... if high is None else high)


def randint_like(
    input: Tensor,
    low: int = 0,
    high: Any = None,
    *,
    generator: Any = None,
    **options: Unpack[Options],
) -> Tensor:
    return _drawn(
        Tensor.random_,
        blank_like(input, options),
        generator,
        options,
        low,
        ... if high is None else high,
    )


def randperm(n: int, *, generator: Generator | None = None, **options: Unpack[Options]) -> Tensor:
    """0 to n - 1, shuffled."""
    array = blank(to_shape([n]), options, dtypes.int64.numpy)
    dtypes.check_fits(len(array) - 1, array.dtype)
    array[...] = stream(generator).permutation(len(array))
    return finish(array, options)


def normal(
    mean: Any = 0.0,
    std: Any = 1.0,
    size: Sequence[int] | None = None,
    *,
    generator: Generator | None = None,
    **options: Unpack[Options],
) -> Tensor:
    """Normal draws, of the given size or of the shape of a tensor `mean` or `std`."""
    if size is not None:
        array = blank(to_shape([size]), options)
        return _drawn(Tensor.normal_, array, generator, options, mean, std)
    if np.any(np.less(getattr(std, "_array", std), 0)):
        raise RuntimeError("normal expects all elements of std >= 0.0")
    if not isinstance(like := mean + std, Tensor):
        raise TypeError("normal() needs a size, unless the mean or std is a Tensor")
    return (randn(like.shape, dtype=like.dtype, generator=generator) * std + mean).detach()


def bernoulli(input: Tensor, *, generator: Generator | None = None) -> Tensor:
    """1 with each element's probability, and otherwise 0."""
    if not ((input >= 0) & (input <= 1)).all():
        raise RuntimeError("bernoulli expects probabilities between 0 and 1")
    return (rand(input.shape, dtype=input.dtype, generator=generator) < input).to(input.dtype)
