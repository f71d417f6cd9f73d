"""The orders in which a loader can visit a dataset. They draw what torch's do, when torch's do."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain, islice, repeat
from typing import Any, Generic

from ...compat.dtypes import float64
from ...compat.stream import Stream, stream
from ...tensors.creation import as_tensor
from .dataset import Sample


class Sampler(Generic[Sample]):
    """Subclass it with `__iter__`, which gives one epoch's indices, and with `__len__`."""


@dataclass(eq=False, repr=False)
class SequentialSampler(Sampler[int]):
    """Each index once, in order."""

    data_source: Any

    def __iter__(self) -> Iterator[int]:
        return iter(range(len(self.data_source)))

    def __len__(self) -> int:
        return len(self.data_source)


@dataclass(eq=False, repr=False)
class RandomSampler(Sampler[int]):
    """Each index once, shuffled; or `num_samples` of them, with or without replacement."""

    data_source: Any
    replacement: bool = False
    num_samples: Any = None
    generator: Any = None

    def __post_init__(self) -> None:
        self._follows_source = self.num_samples is None  # a dataset can grow between epochs
        _check_positive("num_samples", self.__len__())

    def __iter__(self) -> Iterator[int]:
        source = stream(self.generator) if self.generator else Stream(stream(None).new_seed())
        size, count = len(self.data_source), len(self)
        run = 32 if self.replacement else size
        for length in [run] * (count // run) + [count % run]:  # the last is drawn even if unused
            drawn = source.integers(length, size) if self.replacement else source.permutation(size)
            yield from drawn[:length].tolist()

    def __len__(self) -> int:
        self.num_samples = len(self.data_source) if self._follows_source else self.num_samples
        return self.num_samples


@dataclass(eq=False, repr=False)
class SubsetRandomSampler(Sampler[int]):
    """The given indices, shuffled."""

    indices: Any
    generator: Any = None

    def __iter__(self) -> Iterator[int]:
        yield from (self.indices[i] for i in stream(self.generator).permutation(len(self)).tolist())

    def __len__(self) -> int:
        return len(self.indices)


class WeightedRandomSampler(Sampler[int]):
    """`num_samples` indices, each as likely as its weight."""

    def __init__(
        self, weights: Any, num_samples: int, replacement: bool = True, generator: Any = None
    ) -> None:
        _check_positive("num_samples", num_samples)
        self.weights, self.num_samples = as_tensor(weights, dtype=float64), num_samples
        self.replacement, self.generator = replacement, generator

    def __iter__(self) -> Iterator[int]:
        drawn = self.weights.multinomial(len(self), self.replacement, generator=self.generator)
        yield from drawn.view(len(self)).tolist()

    def __len__(self) -> int:
        return self.num_samples


class BatchSampler(Sampler[list[int]]):
    """Another sampler's indices, in lists of `batch_size`."""

    def __init__(self, sampler: Any, batch_size: int, drop_last: bool) -> None:
        _check_positive("batch_size", batch_size)
        self.sampler, self.batch_size, self.drop_last = sampler, batch_size, drop_last

    def __iter__(self) -> Iterator[list[int]]:
        # `chain` stays ended, and hides an iterator that would rewind at its end or at `iter()`.
        indices = chain(map(next, repeat(iter(self.sampler))))
        while batch := list(islice(indices, self.batch_size)):
            if len(batch) == self.batch_size or not self.drop_last:
                yield batch

    def __len__(self) -> int:
        whole, rest = divmod(len(self.sampler), self.batch_size)
        return whole + (rest > 0 and not self.drop_last)


def _check_positive(name: str, count: int) -> None:
    if type(count) is not int or count <= 0:
        raise ValueError(f"{name} should be a positive integer value, not {count!r}")
