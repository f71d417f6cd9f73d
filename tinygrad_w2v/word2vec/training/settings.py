"""What a run may be told, and what it chooses for itself from the size of the text."""

import math
import numbers
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np

_SMALL_TEXT, _SMALL_VOCABULARY = 20_000, 1_800  # up to here, the exact softmax takes seconds
_LEAST = {
    "dim": 1,
    "window": 1,
    "epochs": 1,
    "min_count": 1,
    "negative": 0,
    "seed": 0,
    "threads": 1,
}


@dataclass(frozen=True)
class Settings:
    """All that decides the vectors, besides the text."""

    dim: int
    window: int
    epochs: int
    lr: float
    min_count: int
    negative: int
    sample: float
    seed: int

    def __str__(self) -> str:
        return " ".join(f"{option(name)} {value}" for name, value in asdict(self).items())


def check_settings(**settings: Any) -> dict[str, Any]:
    """Refuse values that make no sense. Return those that are given, as Python's own numbers."""
    given: dict[str, Any] = {}
    for name, value in settings.items():
        if value is None:
            continue
        is_number = isinstance(value, numbers.Integral if name in _LEAST else numbers.Real)
        if name in _LEAST:
            rule = f"a whole number, at least {_LEAST[name]} and below 2**63"
            sound = is_number and _LEAST[name] <= value < 2**63
        elif name == "lr":
            rule, sound = "a number above 0", is_number and 0 < value < math.inf
        else:
            rule, sound = "a number from 0 to 1", is_number and 0 <= value <= 1
        if not sound:
            raise ValueError(f"{option(name)} must be {rule}, not {value!r}")
        given[name] = int(value) if name in _LEAST else float(value)
    return given


def choose_settings(counts: np.ndarray, given: dict[str, Any]) -> Settings:
    """Fill in what is not given, for a text whose words occur `counts` times each."""
    length = int(counts.sum())
    is_short = length <= _SMALL_TEXT
    min_count = given.get("min_count", 1 if is_short else 5)
    is_exact = is_short and np.count_nonzero(counts >= min_count) <= _SMALL_VOCABULARY
    negative = given.get("negative", 0 if is_exact else 8)
    chosen: dict[str, Any] = {"dim": 24 if is_short else 100, "window": 2, "seed": 0}
    if negative == 0:
        chosen |= {"epochs": 150, "lr": 0.2, "sample": 0.0}
    else:
        # A shorter text keeps more of its frequent words, and is read more often.
        sample = 0 if is_short else np.clip(0.3 / length**0.5, 1e-4, 1e-3)
        epochs = int(np.clip(round(6000 / length**0.5), 3, 100 if is_short else 10))
        chosen |= {"epochs": epochs, "lr": 0.6, "sample": float(f"{sample:.2g}")}
    return Settings(**chosen | given | {"min_count": min_count, "negative": negative})


def keep_chances(counts: np.ndarray, sample: float) -> np.ndarray:
    """Subsampling: the chance that each word is kept, which is less for a frequent one."""
    rarity = sample * counts.sum() / counts if sample else np.ones(len(counts))
    return np.minimum(1, np.sqrt(rarity) + rarity).astype(np.float32)


def option(name: str) -> str:
    return "--" + name.replace("_", "-")
