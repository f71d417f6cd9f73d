"""Saving a run as it goes, so that it can be killed and resumed."""

import os
import pickle
import time
from typing import Any

import tinygrad_w2v as torch
from tinygrad_w2v.compat.files import FilePath, is_written_in_place

from .settings import option

_FORMATS = ["tinygrad_w2v.word2vec checkpoint 1", "tinygrad_w2v.word2vec checkpoint 2"]
_LEAST_PAUSE = 1.0  # seconds between two saves
_WORK_PER_SAVE = 30  # train for this many times as long as the last save took


class Checkpoint:
    """A run's state in a file, if there is a `path`. Each round seeds its own generator.

    `settings` are those `given`, and for the rest those that the file's run began with.
    `position` is the rounds done, this epoch's loss and pairs, and the pairs of all epochs.
    `format_1` says whether it began in that format, when text was read by other rules.
    """

    def __init__(self, path: FilePath | None, given: dict[str, Any]) -> None:
        if path is not None and (path == "-" or is_written_in_place(path)):
            raise ValueError(f"--checkpoint needs a file to resume from, and {path} is a stream")
        self.path, self.due = path, 0.0
        state = self._load()  # and dropped again, as reading the text needs the memory
        self.position = state.get("position", (0, 0.0, 0.0, 0.0))
        self.settings = given | state.get("settings", {})
        self.format_1 = state.get("format_1", state.get("format") == _FORMATS[0])
        for name, value in given.items():
            if (was := self.settings[name]) != value:
                raise self._refusal(f"was made with {option(name)} {was}, not {value}")

    def resume(self, digest: str, words: list[str]) -> dict[str, Any]:
        """Begin saving a run on this text. Returns what the file holds of it, which may be {}."""
        self._about = dict(format=_FORMATS[-1], format_1=self.format_1, text=digest, words=words)
        state = self._load()
        if state.get("text", digest) != digest:
            raise self._refusal("was made from another text, another reading of it, or --start")
        return state

    def save(self, trainer: Any, position: tuple[float, ...], is_over: bool) -> None:
        """Save at the end, and before that as often as costs little time."""
        started = time.monotonic()
        if self.path is not None and (is_over or started >= self.due):
            state = {"settings": vars(trainer.settings), "model": trainer.model.state_dict()}
            state["optimizers"] = [optimizer.state_dict() for optimizer in trainer.optimizers]
            torch.save(self._about | state | {"position": position}, self.path)
            now = time.monotonic()
            self.due = now + max(_LEAST_PAUSE, _WORK_PER_SAVE * (now - started))

    def _load(self) -> dict[str, Any]:
        if self.path is None or not os.path.exists(self.path):
            return {}
        try:
            state = torch.load(self.path)
        except (RuntimeError, ValueError, pickle.UnpicklingError) as error:
            raise self._refusal("is damaged or is not a checkpoint") from error
        if not isinstance(state, dict) or state.get("format") not in _FORMATS:
            raise self._refusal("is not a checkpoint of this version of the trainer")
        return state

    def _refusal(self, reason: str) -> ValueError:
        return ValueError(f"{self.path} {reason}: name another --checkpoint to start again")
