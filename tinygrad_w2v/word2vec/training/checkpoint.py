"""Saving a run as it goes, so that it can be killed and resumed."""

import os
import time
from dataclasses import asdict, astuple, dataclass

import tinygrad_w2v as torch
from tinygrad_w2v.compat.files import FilePath
from tinygrad_w2v.word2vec.training.settings import option
from tinygrad_w2v.word2vec.training.trainers import Trainer

_FORMAT = "tinygrad_w2v.word2vec checkpoint 1"
_LEAST_PAUSE = 1.0  # seconds between two saves
_WORK_PER_SAVE = 30  # train for this many times as long as the last save took


@dataclass
class Position:
    """How far a run has come. `loss` and `pairs` are the totals of the current epoch."""

    rounds: int = 0
    loss: float = 0.0
    pairs: float = 0.0
    all_pairs: float = 0.0

    def advance(self, loss: float, pairs: float) -> None:
        self.rounds += 1
        self.loss += loss
        self.pairs += pairs
        self.all_pairs += pairs


class Checkpoint:
    """The state of `trainer` in a file. No generator is in it: each round seeds its own."""

    def __init__(self, path: FilePath, trainer: Trainer, text_digest: str) -> None:
        self._path, self._trainer, self._text_digest = path, trainer, text_digest
        self._due = 0.0

    def resume(self) -> Position:
        """Put the trainer where the file's run stopped, if there is a file."""
        if not os.path.exists(self._path):
            return Position()
        try:
            state = torch.load(self._path)
        except (RuntimeError, ValueError) as error:
            raise self._refusal("is damaged or is not a checkpoint") from error
        if not isinstance(state, dict) or state.get("format") != _FORMAT:
            raise self._refusal("is not a checkpoint of this version of the trainer")
        if state["text"] != self._text_digest:
            raise self._refusal("was made from another text")
        for name, value in asdict(self._trainer.settings).items():
            if state["settings"][name] != value:
                was = f"{option(name)} {state['settings'][name]}"
                raise self._refusal(f"was made with {was}, not {value}")
        self._trainer.model.load_state_dict(state["model"])
        for optimizer, saved in zip(self._trainer.optimizers, state["optimizers"]):
            optimizer.load_state_dict(saved)
        return Position(*state["position"])

    def is_due(self) -> bool:
        return time.monotonic() >= self._due

    def save(self, position: Position) -> None:
        started = time.monotonic()
        state = {
            "format": _FORMAT,
            "text": self._text_digest,
            "settings": asdict(self._trainer.settings),
            "position": astuple(position),
            "model": self._trainer.model.state_dict(),
            "optimizers": [optimizer.state_dict() for optimizer in self._trainer.optimizers],
        }
        torch.save(state, self._path)
        now = time.monotonic()
        self._due = now + max(_LEAST_PAUSE, _WORK_PER_SAVE * (now - started))

    def _refusal(self, reason: str) -> ValueError:
        return ValueError(f"{self._path} {reason}: name another --checkpoint to start again")
