"""Noticing in-place writes, which can spoil what an operation saved for its derivative."""


class _Clock:
    """Ticks at each write to any tensor. In a usual step it stands still until `step()`."""

    def __init__(self) -> None:
        self.time = 0


clock = _Clock()


class Version:
    """Counts the writes to some memory. A tensor and its views share one."""

    count = 0
    time = 0  # of the latest write

    def note_write(self) -> None:
        clock.time += 1
        self.time = clock.time
        self.count += 1
