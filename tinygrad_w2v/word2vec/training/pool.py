"""The threads that reading and training share."""

import os
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import Any

_MOST_THREADS = 8  # more would find no work, and each holds a piece of text in memory


class Pool(ThreadPoolExecutor):
    """As many threads as asked for, or as there are cores."""

    def __init__(self, threads: int | None) -> None:
        self.threads = min(threads or os.cpu_count() or 1, _MOST_THREADS)
        super().__init__(self.threads)

    def map_ahead(self, function: Callable[[Any], Any], items: Iterable[Any]) -> Iterator[Any]:
        """Like `map`, but only an item for each thread ahead, so `items` need not fit in memory."""
        started = []
        for item in items:
            started.append(self.submit(function, item))
            if len(started) > self.threads:
                yield started.pop(0).result()
        yield from (future.result() for future in started)
