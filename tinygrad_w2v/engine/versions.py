"""Noticing in-place writes, which can spoil what an operation saved for its derivative."""

from typing import Any

from .arrays import Array


class _Clock:
    """Ticks at each write to any tensor. In a usual step it stands still until `step()`."""

    def __init__(self) -> None:
        self.time = 0


clock = _Clock()


class Version:
    """Counts the writes to some memory. A tensor and its views share one."""

    count = 0
    time = 0  # of the latest write
    array: Array  # what that was made to

    def note_write(self, array: Array) -> None:
        clock.time += 1
        self.count += 1
        self.time, self.array = clock.time, array


def same_memory(a: Any, b: Any) -> bool:
    """Whether they are views of one array, or the array itself."""
    return _owner(a) is _owner(b)


def _owner(array: Any) -> Any:
    while isinstance(array, Array) and isinstance(array.base, Array):
        array = array.base
    return array
