"""One of the two runs, from inside its process."""

import os
import pickle
import pkgutil
import random
import sys
from collections import Counter
from pathlib import Path
from typing import Any

import numpy as np

import tinygrad_w2v

from ...compat.caller import user_line
from ...running.script import redirect_torch, run_as_main
from ...tensors.sparse_rows import SparseRows
from ..events import listen_to_optimizers
from .files import Mirror
from .judge import Judge
from .recorder import Event, Recorder


def main(home: str, pipe: str, original: str, script: str, *args: str) -> None:
    """Run `script` on the library that the folder `home` is named after.

    The working folder is a copy, so tracebacks are given the path of the `original` script.
    """
    os.set_inheritable(int(pipe), False)
    torch, report = _on_torch(int(pipe)) if home.endswith("torch") else _on_ours(int(pipe), home)
    Mirror(Path(home)).enter()
    _seed_everything(torch)
    Recorder(torch, report).finish(run_as_main(script, args, shown_as=original))


def _on_torch(pipe: int) -> tuple[Any, Any]:
    """Be the run on torch, and send each event to the other."""
    import torch

    word2vec = vars(torch)["word2vec"] = pkgutil.resolve_name("tinygrad_w2v.word2vec")
    for module in pkgutil.walk_packages(word2vec.__path__, f"{word2vec.__name__}."):
        pkgutil.resolve_name(module.name)  # while the name tinygrad_w2v still means ours
    for name in [name for name in sys.modules if name.startswith("tinygrad_w2v")]:
        if "._" not in name and (twin := sys.modules.get(name.replace("tinygrad_w2v", "torch", 1))):
            sys.modules[name] = twin
    listen_to_optimizers(torch.optim.Optimizer)
    channel = os.fdopen(pipe, "wb")

    def plain(tensor: Any) -> Any:
        if tensor is None or not tensor.is_sparse:
            return None if tensor is None else tensor.detach().numpy()
        tensor = tensor.copy_(tensor.coalesce()).coalesce()  # both go on from the very same sums
        rows, values = tensor.indices()[0].numpy(), tensor.values().numpy()
        return SparseRows(tuple(tensor.shape), rows, values, coalesced=True)

    def send(event: Event) -> None:
        values = [value._replace(tensor=plain(value.tensor)) for value in event.values]
        try:
            pickle.dump(event._replace(values=values, chance=_chance(torch)), channel, protocol=5)
            channel.flush()
        except BrokenPipeError:  # the other run has reached its verdict
            os._exit(0)

    return torch, send


def _on_ours(pipe: int, home: str) -> tuple[Any, Any]:
    """Be the run on tinygrad_w2v, and have each event judged against the other's."""
    redirect_torch()
    channel, judge = os.fdopen(pipe, "rb"), Judge()
    judge.rounding.__enter__()  # for the rest of the process

    def check(ours: Event) -> None:
        try:
            theirs = pickle.load(channel)
        except (EOFError, pickle.UnpicklingError):
            theirs = Event("end", "", [], failed=True)
        if verdict := judge.check(ours._replace(chance=_chance(tinygrad_w2v)), theirs):
            Path(home, "verdict").write_text(f"{verdict[0]} {verdict[1]}", "utf-8")
            # No `except` in the script can stop this. The status asks for our traceback.
            os._exit(ours.failed and not theirs.failed)

    return tinygrad_w2v, check


def _chance(torch: Any) -> Any:
    """A sample of each global generator's state."""
    return torch.initial_seed(), list(np.random.get_state())[1][1], random.getstate()[1][1]


def _seed_everything(torch: Any) -> None:
    """Seed the global generators, and any that the script later makes without a seed."""
    uses: Counter[str] = Counter()

    def next_seed(*_: Any) -> int:
        # Counted by who asks, since torch's own imports make generators that ours do not.
        uses[asker := user_line().place] += 1
        return hash((asker, uses[asker])) % 2**32  # the runs have one hash seed

    def seed(self: Any, a: Any = None, version: int = 2, plain: Any = random.Random.seed) -> None:
        plain(self, next_seed() if a is None else a, version)

    random.Random.seed = seed  # type: ignore[method-assign]
    random.seed = random.seed.__self__.seed  # type: ignore[attr-defined]
    vars(np.random.bit_generator)["randbits"] = next_seed
    torch.seed = lambda: torch.manual_seed(next_seed()).initial_seed()
    for start in random.seed, np.random.seed, torch.manual_seed:
        start(0)
