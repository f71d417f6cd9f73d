"""Loading in other processes, as torch does.

Each worker has its own copy of the dataset and its own seeds, and they take the batches in turn.
"""

import copyreg
import os
import random
import threading
from collections import deque
from concurrent import futures
from contextlib import contextmanager, suppress
from functools import lru_cache
from importlib import import_module
from itertools import count, cycle, islice
from types import SimpleNamespace
from typing import Any

import numpy as np

from ...random import manual_seed
from ...tensors import Tensor

_epochs = count()
_here = SimpleNamespace(info=None)  # what this process knows, if it is a worker


def get_worker_info() -> Any:
    """In a worker, its `id`, `num_workers`, `seed` and `dataset`. Elsewhere, None."""
    return _here.info


def start(loader: Any, seed: int) -> list[Any]:
    """The workers. A fork needs no `if __name__ == "__main__"`, and copies only what it writes."""
    context = import_module("multiprocessing").get_context("fork" if hasattr(os, "fork") else None)
    numbers = range(loader.num_workers)
    return [futures.ProcessPoolExecutor(1, context, _begin, (loader, n, seed)) for n in numbers]


def batches(workers: list[Any], keys: Any, prefetch: int, timeout: float) -> Any:
    """A function that gives an epoch's next batch. The keys are drawn as early as torch's are."""
    epoch = next(_epochs)
    jobs = (worker.submit(_fetch, epoch, key) for key, worker in zip(keys, cycle(workers)))
    with _explained():
        pending = deque(islice(jobs, prefetch * len(workers)))

    def next_batch() -> Any:
        for _ in range(min(len(workers), len(pending))):
            with _explained(), suppress(StopIteration):  # pass over a worker whose stream ended
                pending.extend(islice(jobs, 1))
                return pending.popleft().result(timeout or None)
        raise StopIteration

    return next_batch


@contextmanager
def _explained() -> Any:
    try:
        yield
    except (futures.BrokenExecutor, TimeoutError) as error:
        raise RuntimeError("a worker died or timed out: try num_workers=0") from error


def _begin(loader: Any, number: int, base: int) -> None:
    parent = import_module("multiprocessing").parent_process()  # if it is killed, we must end too
    threading.Thread(target=lambda: parent.join() or os._exit(1), daemon=True).start()
    random.seed(seed := manual_seed(base + number).initial_seed())
    np.random.seed(np.random.SeedSequence([number, base % 2**32, base >> 32, 0]).generate_state(4))
    about = dict(id=number, num_workers=loader.num_workers, seed=seed, dataset=loader.dataset)
    _here.info, _here.fetcher = SimpleNamespace(**about), lru_cache(1)(lambda _: loader._fetcher())
    copyreg.pickle(Tensor, _to_send)
    if loader.worker_init_fn:
        loader.worker_init_fn(number)


def _to_send(tensor: Tensor) -> Any:
    if not tensor.is_leaf:
        raise RuntimeError("a graph cannot leave a worker: detach() it, or use num_workers=0")
    return tensor.__reduce__()


def _fetch(epoch: int, key: Any) -> Any:
    return _here.fetcher(epoch)(key)
