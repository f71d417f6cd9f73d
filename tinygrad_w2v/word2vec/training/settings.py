"""What a run may be told, and what it chooses for itself from the size of the text."""

from dataclasses import asdict, dataclass
from numbers import Integral, Real
from typing import Annotated, Any

import numpy as np

_TINY_TEXT = 500  # words. On more, the exact softmax learns the text by heart
_SHORT_TEXT = 20_000
GENSIMS = {
    **dict.fromkeys(["vector_size", "size"], "use dim"),
    **dict.fromkeys(["alpha", "min_alpha"], "use lr, which is usually 0.2 to 0.5"),
    **dict.fromkeys(["sg", "cbow_mean"], "leave it out, as the model is always skip-gram"),
    "workers": "use threads",
    "iter": "use epochs",
    "hs": "use negative, where 0 is the exact softmax",
}


@dataclass(frozen=True)
class Settings:
    """All that decides the vectors, besides the text. Each meaning is the command's help."""

    dim: Annotated[int, "numbers in each vector"]
    window: Annotated[int, "context words on each side"]
    epochs: Annotated[int, "passes over the text"]
    lr: Annotated[float, "peak learning rate, usually 0.2 to 0.5: not gensim's alpha"]
    min_count: Annotated[int, "leave out words that occur fewer times"]
    negative: Annotated[int, "random pairs for each true one; 0 is the exact softmax"]
    sample: Annotated[float, "thin out words more frequent than this; 0 keeps all"]
    seed: Annotated[int, "the same seed gives the same vectors (default: 0)"]

    def __str__(self) -> str:
        return " ".join(f"{option(name)} {value}" for name, value in asdict(self).items())


def check_setting(name: str, value: Any) -> Any:
    """Refuse a name or a value that makes no sense. Return the value as Python's own number."""
    if name in ("lr", "sample"):
        rule = "a number above 0" if name == "lr" else "a number from 0 to 1"
        number = float(value) if isinstance(value, Real) else np.nan
        if 0 < number < np.inf if name == "lr" else 0 <= number <= 1:
            return number
    elif name in [*Settings.__annotations__, "threads"]:
        least = 0 if name in ("negative", "seed") else 1
        rule = f"a whole number, at least {least} and below 2**63"
        if isinstance(value, Integral) and least <= int(value) < 2**63:
            return int(value)
    else:
        advice = f", which is gensim's: {GENSIMS[name]}" if name in GENSIMS else ""
        raise TypeError(f"train() has no keyword {name!r}{advice}")
    raise ValueError(f"{option(name)} must be {rule}, not {value!r}")


def choose_settings(words: int, given: dict[str, Any]) -> Settings:
    """Fill in what is not given, for a text of so many `words`."""
    chosen: dict[str, Any] = {"dim": 24, "min_count": 1, "seed": 0}
    if words > _SHORT_TEXT:
        chosen |= {"dim": 100, "min_count": 5}
    if given.get("negative", words > _TINY_TEXT):
        # A shorter text keeps more of its frequent words, and is read more often, more gently.
        sample = float(f"{np.clip(800 / words, 1e-4, 1):.2g}")
        epochs = int(np.clip(round(5000 / words**0.5), 2, 10))
        lr = round(min(0.25 + words / 5e6, 0.45), 2)
        chosen |= {"negative": 6, "window": 3, "epochs": epochs, "lr": lr, "sample": sample}
    else:
        chosen |= {"negative": 0, "window": 2, "epochs": 150, "lr": 0.2, "sample": 0.0}
    return Settings(**chosen | given)


def keep_chances(counts: np.ndarray, sample: float) -> np.ndarray:
    """Subsampling: the chance that each word is kept, which is less for a frequent one."""
    rarity = sample * counts.sum() / counts if sample else np.ones(len(counts))
    return np.minimum(1, np.sqrt(rarity) + rarity).astype(np.float32)


def option(name: str) -> str:
    """A keyword as the command line spells it."""
    return "--" + name.replace("_", "-")
