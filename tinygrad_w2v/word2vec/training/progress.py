"""Telling standard error how a run is going."""

import sys
import time
from collections.abc import Iterable, Iterator

_LINES = 10  # of epochs' losses, at most
_PAUSE_ON_A_TERMINAL, _PAUSE_IN_A_LOG = 0.2, 30.0  # seconds between two reports of the same epoch


class Progress:
    """Lines that stay, and a status that a terminal overwrites and a log gets only now and then."""

    def __init__(self, quiet: bool) -> None:
        self._quiet = quiet
        self._terminal = not quiet and sys.stderr.isatty()
        self._status_width = 0
        self._reported = time.monotonic()

    def say(self, line: str) -> None:
        self.close()
        self._write(line + "\n")

    def status(self, line: str) -> None:
        pause = _PAUSE_ON_A_TERMINAL if self._terminal else _PAUSE_IN_A_LOG
        if time.monotonic() - self._reported < pause:
            return
        self.close()
        self._write(line if self._terminal else line + "\n")
        self._status_width = len(line) if self._terminal else 0

    def close(self) -> None:
        """Take the status off the terminal."""
        if self._status_width:
            self._write("\r" + " " * self._status_width + "\r")
            self._status_width = 0

    def reading(self, pieces: Iterable[list[bytes]]) -> Iterator[list[bytes]]:
        """Pass the pieces of a text on, and count them."""
        words = 0
        for piece in pieces:
            words += len(piece)
            self.status(f"reading: about {words:,} words so far")
            yield piece

    def start(self, done: int, rounds: int, epochs: int, words: int) -> None:
        """Start the clock, with `done` rounds behind us. An epoch has `rounds` and `words`."""
        self._first, self._rounds, self._epochs, self._words = done, rounds, epochs, words
        self._started = time.monotonic()

    def advance(self, done: int, loss: float) -> None:
        """Report that `done` rounds are over, and the loss per pair so far in their last epoch."""
        epoch, total = -(-done // self._rounds), self._rounds * self._epochs
        speed = (done - self._first) / max(time.monotonic() - self._started, 1e-6)
        minutes, seconds = divmod(round((total - done) / speed), 60)
        line = (
            f"epoch {epoch:{len(str(self._epochs))}}/{self._epochs}  {done / total:4.0%}  "
            f"loss {loss:.4f}  {speed * self._words / self._rounds:,.0f} words/s  "
            f"{minutes}:{seconds:02} left"
        )
        is_shown = epoch in (1, self._epochs) or epoch % -(-self._epochs // _LINES) == 0
        if done % self._rounds == 0 and is_shown:
            self.say(line)
        else:
            self.status(line)

    def _write(self, text: str) -> None:
        if not self._quiet:
            print(text, end="", file=sys.stderr, flush=True)
            self._reported = time.monotonic()
