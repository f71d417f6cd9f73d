"""Cutting a dataset into batches, in torch's order."""

import copy
import itertools
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, Generic

import numpy as np

from ..._creation import as_tensor, tensor
from ..._joining import stack
from ..._tensor import Tensor
from ...compat import dtypes
from ...compat.lacking import lacks
from ...compat.stream import Stream, stream
from ...random import Generator
from .dataset import IterableDataset, Sample, TensorDataset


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
        return tensor(batch, dtype=dtypes.float64 if isinstance(first, float) else None)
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
    raise TypeError(
        "default_collate: batch must contain tensors, numpy arrays, numbers, dicts or lists; "
        f"found {type(first)}"
    )


class _Order:
    """The sampler that a loader has when it is given none: each position once."""

    def __init__(self, dataset: Any, shuffle: bool, generator: Generator | None) -> None:
        self.dataset, self.shuffle, self.generator = dataset, shuffle, generator

    def __len__(self) -> int:
        return len(self.dataset)

    def __iter__(self) -> Iterator[int]:
        if not self.shuffle:
            yield from range(len(self))
        elif self.generator is None:
            yield from Stream(int(stream(None).words(2)[1])).permutation(len(self)).tolist()
        else:
            yield from stream(self.generator).permutation(len(self)).tolist()
            stream(self.generator).words(len(self) - 1)  # torch shuffles once more, unused


class DataLoader(Generic[Sample]):
    """Iterate over it for the batches of one epoch.

    Loading is always in this process. So `num_workers` and the settings that only tune workers
    or GPU transfers are accepted, and change nothing but when random numbers are drawn.
    """

    def __init__(
        self,
        dataset: Any,
        batch_size: int = 1,
        shuffle: bool | None = None,
        sampler: Any = None,
        batch_sampler: None = None,
        num_workers: int = 0,
        collate_fn: Callable[[Any], Any] | None = None,
        pin_memory: bool = False,
        drop_last: bool = False,
        timeout: float = 0,
        worker_init_fn: None = None,
        *,
        generator: Generator | None = None,
        prefetch_factor: int | None = None,
        persistent_workers: bool = False,
    ) -> None:
        if batch_size is None or batch_sampler is not None or worker_init_fn is not None:
            raise lacks("batch_size=None, batch_sampler or worker_init_fn in DataLoader")
        if not isinstance(batch_size, int) or isinstance(batch_size, bool) or batch_size <= 0:
            raise ValueError(f"batch_size should be a positive integer value, not {batch_size!r}")
        if num_workers < 0 or (persistent_workers and not num_workers):
            raise ValueError("num_workers should be non-negative, and above 0 if they persist")
        if (bool(shuffle) + (sampler is not None) + isinstance(dataset, IterableDataset)) > 1:
            raise ValueError("shuffle, sampler and IterableDataset each set the order: use one")
        if shuffle and not len(dataset):
            raise ValueError("num_samples should be a positive integer value: the dataset is empty")
        self.dataset, self.batch_size, self.drop_last = dataset, batch_size, drop_last
        self.sampler = _Order(dataset, bool(shuffle), generator) if sampler is None else sampler
        self.generator, self.persistent_workers = generator, persistent_workers
        self._started = False
        self.collate_fn, self.num_workers = collate_fn or default_collate, num_workers

    def __len__(self) -> int:
        samples = len(self.sampler)
        return (samples + (0 if self.drop_last else self.batch_size - 1)) // self.batch_size

    def __iter__(self) -> Iterator[Any]:
        return _Epoch(self, self._start_epoch())

    def _start_epoch(self) -> Iterator[Any]:
        if not (self.persistent_workers and self._started):
            stream(self.generator).words(2)  # torch draws a seed for new workers, needed or not
        self._started = True
        if isinstance(self.dataset, IterableDataset):
            return map(self.collate_fn, self._batches(iter(self.dataset)))
        batches = self._batches(iter(self.sampler))
        if self.num_workers:  # torch's workers start at once, so the shuffle is drawn now
            batches = itertools.chain(list(itertools.islice(batches, 1)), batches)
        return map(self._fetch, batches)

    def _batches(self, items: Iterator[Any]) -> Iterator[list[Any]]:
        while batch := list(itertools.islice(items, self.batch_size)):
            if len(batch) == self.batch_size or not self.drop_last:
                yield batch

    def _fetch(self, indices: list[int]) -> Any:
        if type(self.dataset) is TensorDataset and self.collate_fn is default_collate:
            return list(self.dataset[Tensor._wrap(np.array(indices))])  # all the rows at once
        if fetch_all := getattr(self.dataset, "__getitems__", None):
            return self.collate_fn(fetch_all(indices))
        return self.collate_fn([self.dataset[index] for index in indices])


class _Epoch(Iterator[Any]):
    """One pass over a loader. It has a length, which progress bars ask for."""

    def __init__(self, loader: DataLoader, batches: Iterator[Any]) -> None:
        self._loader, self._batches = loader, batches

    def __next__(self) -> Any:
        return next(self._batches)

    def __len__(self) -> int:
        return len(self._loader)
