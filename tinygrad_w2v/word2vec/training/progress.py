"""Telling standard error how a run is going."""

import sys
import time
from collections.abc import Iterable, Iterator
from contextlib import suppress

from ..text.corpus import Corpus, Piece
from .settings import Settings

_LINES = 10  # of epochs' losses, at most
_PAUSE_ON_A_TERMINAL, _PAUSE_IN_A_LOG = 0.2, 30.0  # seconds between two reports of the same epoch


class Progress:
    """Lines that stay, and a status that a terminal overwrites and a log gets only now and then."""

    def __init__(self, quiet: bool) -> None:
        self._quiet = quiet or sys.stderr is None or sys.stderr.closed
        self._terminal = not self._quiet and sys.stderr.isatty()
        self._status_width, self._reported = 0, time.monotonic()

    def say(self, line: str, stays: bool = True) -> None:
        pause = _PAUSE_ON_A_TERMINAL if self._terminal else _PAUSE_IN_A_LOG
        if stays or time.monotonic() - self._reported >= pause:
            self._write(line + "\n" if stays or not self._terminal else line)

    def close(self) -> None:
        """Take the status off the terminal."""
        self._write("")

    def reading(self, pieces: Iterable[Piece]) -> Iterator[Piece]:
        """Pass the pieces of a text on, and count them."""
        words = 0
        for piece in pieces:
            words += len(piece[-1])
            self.say(f"reading: about {words:,} words so far", stays=False)
            yield piece

    def start(self, corpus: Corpus, settings: Settings, done: int, rounds: int) -> None:
        """Describe the run and start the clock, with `done` rounds over. An epoch has `rounds`."""
        method = "negative sampling" if settings.negative else "the exact softmax"
        self.say(f"{corpus.total:,} words, {len(corpus.words):,} in the vocabulary; using {method}")
        self.say(str(settings) + ("\nresuming from the checkpoint" if done else ""))
        if 100 < corpus.total < 1.2 * (len(corpus) - corpus.total):
            self.say("most lines hold one word or none: a --window ends there without --paragraphs")
        self._first, self._rounds, self._epochs = done, rounds, settings.epochs
        self._words, self._started = corpus.total, time.monotonic()

    def advance(self, done: int, loss: float) -> None:
        """Report that `done` rounds are over, and the loss per pair so far in their last epoch."""
        epoch, total = -(-done // self._rounds), self._rounds * self._epochs
        speed = (done - self._first) / max(time.monotonic() - self._started, 1e-6)
        minutes, seconds = divmod(round((total - done) / speed), 60)
        is_shown = epoch in (1, self._epochs) or epoch % -(-self._epochs // _LINES) == 0
        self.say(
            f"epoch {epoch:{len(str(self._epochs))}}/{self._epochs}  {done / total:4.0%}  "
            f"loss {loss:.4f}  {speed * self._words / self._rounds:,.0f} words/s  "
            f"{minutes}:{seconds:02} left",
            stays=is_shown and done % self._rounds == 0,
        )

    def _write(self, text: str) -> None:
        erase = "\r" + " " * self._status_width + "\r" if self._status_width else ""
        self._status_width, self._reported = 0 if "\n" in text else len(text), time.monotonic()
        if not self._quiet:
            with suppress(OSError):  # a reader that has left, like `head`, must not cost the run
                print(erase + text, end="", file=sys.stderr, flush=True)
