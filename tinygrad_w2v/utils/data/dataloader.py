"""Cutting a dataset into batches, in torch's order."""

import copy
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import KW_ONLY, InitVar, dataclass
from itertools import repeat
from typing import Any, Generic

import numpy as np

from ...compat.dtypes import float64
from ...compat.lacking import refuse_torchs
from ...compat.stream import stream
from ...tensors import Tensor
from ...tensors.creation import as_tensor, tensor
from ...tensors.families.joining import stack
from . import workers
from .dataset import IterableDataset, Sample, TensorDataset
from .sampler import BatchSampler, RandomSampler, SequentialSampler


def default_collate(batch: Sequence[Any]) -> Any:
    """Turn a list of samples into one sample of batches, keeping each sample's structure."""
    first = batch[0]
    if isinstance(first, Tensor):
        return stack(list(batch))
    if isinstance(first, (str, bytes)):
        return batch
    if isinstance(first, np.ndarray):
        return stack([as_tensor(array) for array in batch])
    if isinstance(first, (int, float, np.generic)):
        return tensor(batch, dtype=float64 if isinstance(first, float) else None)
    if isinstance(first, Mapping):
        collated = copy.copy(first) if isinstance(first, dict) else {}  # it keeps a dict's class
        for key in first:
            collated[key] = default_collate([sample[key] for sample in batch])
        return collated
    if isinstance(first, Sequence):
        if len(set(map(len, batch))) > 1:
            raise RuntimeError("each element in list of batch should be of equal size")
        fields = [default_collate(field) for field in zip(*batch)]
        return type(first)(*fields) if hasattr(first, "_fields") else fields
    refuse_torchs(first)
    raise TypeError(f"default_collate takes tensors, arrays and numbers, but found {type(first)}")


@dataclass(eq=False, repr=False)
class DataLoader(Generic[Sample]):
    """Iterate over it for the batches of one epoch. `pin_memory` only matters with a GPU."""

    dataset: Any
    batch_size: Any = 1
    shuffle: InitVar[bool | None] = None
    sampler: Any = None
    batch_sampler: Any = None
    num_workers: int = 0
    collate_fn: Any = None
    pin_memory: bool = False
    drop_last: bool = False
    timeout: float = 0
    worker_init_fn: Any = None
    _: KW_ONLY
    generator: Any = None
    prefetch_factor: int | None = None
    persistent_workers: bool = False

    def __post_init__(self, shuffle: bool | None) -> None:
        if self.num_workers < bool(self.persistent_workers):
            raise ValueError("num_workers should be non-negative, and above 0 if they persist")
        given = self.sampler is not None, self.batch_sampler is not None, bool(shuffle)
        if sum(given) + isinstance(self.dataset, IterableDataset) > 1:
            raise ValueError("give one of shuffle, sampler, batch_sampler and an IterableDataset")
        if shuffle:
            self.sampler = RandomSampler(self.dataset, generator=self.generator)
        elif self.sampler is None:
            self.sampler = SequentialSampler(self.dataset)
        if self.batch_sampler is None:
            self.batch_sampler = BatchSampler(self.sampler, self.batch_size, self.drop_last)
        elif self.batch_size != 1 or self.drop_last:
            raise ValueError("batch_sampler takes the place of batch_size and drop_last")
        else:
            self.batch_size = None
        self.collate_fn = self.collate_fn or default_collate
        self._workers: Any = None

    def __setattr__(self, name: str, value: Any) -> None:
        if name in ("dataset", "sampler", "batch_size", "drop_last") and "_workers" in vars(self):
            raise ValueError(f"{name} should not be set after DataLoader is initialized")
        super().__setattr__(name, value)

    def __len__(self) -> int:
        return len(self.batch_sampler)

    def __iter__(self) -> Iterator[Any]:
        streams = isinstance(self.dataset, IterableDataset)
        keys = repeat(None) if streams else iter(self.batch_sampler)
        seed = 0 if self._workers else stream(self.generator).new_seed()  # torch does, used or not
        if not self.num_workers:
            return _Epoch(self, map(self._fetcher(), keys).__next__)
        team = self._workers or workers.start(copy.copy(self), seed)
        self._workers = team if self.persistent_workers else None
        return _Epoch(self, workers.batches(team, keys, self.prefetch_factor or 2, self.timeout))

    def _fetcher(self) -> Callable[[Any], Any]:
        """What turns a list of indices into a batch, for one epoch."""
        dataset, collate = self.dataset, self.collate_fn
        if isinstance(dataset, IterableDataset):
            batches = iter(BatchSampler(dataset, self.batch_size, self.drop_last))
            return lambda _: collate(next(batches))
        if type(dataset) is TensorDataset and collate is default_collate:  # all the rows at once
            return lambda indices: list(dataset[Tensor._wrap(np.array(indices))])
        fetch_all = getattr(dataset, "__getitems__", None)
        return lambda at: collate(fetch_all(at) if fetch_all else [dataset[index] for index in at])


class _Epoch(Iterator[Any]):
    """One pass over a loader. It has a length, which progress bars ask for."""

    def __init__(self, loader: DataLoader, next_batch: Callable[[], Any]) -> None:
        self._loader, self._next_batch = loader, next_batch

    def __next__(self) -> Any:
        return self._next_batch()

    def __len__(self) -> int:
        return len(self._loader)
