"""One of the two runs, from inside its process."""

import importlib
import os
import pickle
import pkgutil
import random
import signal
import sys
import zlib
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

import tinygrad_w2v

from ... import word2vec
from ...engine.sparse import SparseRows
from ..script import redirect_torch, run_as_main
from .files import keep_checkpoints_apart
from .judge import Judge
from .recorder import Event, Recorder


def main(home: str, pipe: str, original: str, script: str, *args: str) -> None:
    """Run `script` on the library that the folder `home` is named after.

    The working folder is a copy, so tracebacks are given the path of the `original` script.
    """
    on_torch = Path(home).name == "torch"
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # Ctrl-C is no failure of the script's
    os.set_inheritable(int(pipe), False)
    torch, report = _on_torch(int(pipe)) if on_torch else _on_ours(int(pipe), Path(home))
    keep_checkpoints_apart(torch, Path(home))
    _seed_everything(torch)
    Recorder(torch, report).finish(run_as_main(script, args, shown_as=original))


def _on_torch(pipe: int) -> tuple[Any, Callable[[Event], None]]:
    """Be the run on torch, and send each event to the other."""
    import torch

    for module in pkgutil.walk_packages(word2vec.__path__, f"{word2vec.__name__}."):
        importlib.import_module(module.name)  # while the name tinygrad_w2v still means ours
    vars(torch)["word2vec"] = word2vec
    for name in list(sys.modules):
        twin = sys.modules.get(name.replace("tinygrad_w2v", "torch", 1))
        if twin and name.startswith("tinygrad_w2v") and "._" not in name:
            sys.modules[name] = twin
    channel = os.fdopen(pipe, "wb")

    def plain(tensor: Any) -> Any:
        if tensor is None or not tensor.is_sparse:
            return None if tensor is None else tensor.detach().numpy()
        tensor.copy_(tensor.coalesce())  # so that both runs go on from the very same sums
        tensor = tensor.coalesce()
        rows, values = tensor.indices()[0].numpy(), tensor.values().numpy()
        return SparseRows(tuple(tensor.shape), rows, values, coalesced=True)

    def send(event: Event) -> None:
        values = [value._replace(tensor=plain(value.tensor)) for value in event.values]
        try:
            pickle.dump(event._replace(values=values), channel, pickle.HIGHEST_PROTOCOL)
            channel.flush()
        except BrokenPipeError:  # the other run has reached its verdict
            os._exit(0)

    return torch, send


def _on_ours(pipe: int, home: Path) -> tuple[Any, Callable[[Event], None]]:
    """Be the run on tinygrad_w2v, and have each event judged against the other's."""
    redirect_torch()
    channel, judge = os.fdopen(pipe, "rb"), Judge()
    judge.rounding.__enter__()  # for the rest of the process

    def check(ours: Event) -> None:
        try:
            theirs = pickle.load(channel)
        except (EOFError, pickle.UnpicklingError):
            theirs = Event("end", "", [], failed=True)
        if verdict := judge.check(ours, theirs):
            (home / "verdict").write_text(f"{verdict.status} {verdict.message}", "utf-8")
            # No `except` in the script can stop this. The status asks for our traceback.
            os._exit(ours.failed and not theirs.failed)

    return tinygrad_w2v, check


def _seed_everything(torch: Any) -> None:
    """Seed the global generators, and any that the script later makes without a seed."""
    uses: Counter[str] = Counter()

    def next_seed(*_: Any) -> int:
        # Counted by who asks, since torch's own imports make generators that ours do not.
        frame: Any = sys._getframe(1)
        while frame.f_globals.get("__name__") in (__name__, "random"):
            frame = frame.f_back
        uses[asker := frame.f_globals.get("__name__", "")] += 1
        return zlib.crc32(f"{asker} {uses[asker]}".encode())

    def seed(self: random.Random, a: Any = None, version: int = 2) -> None:
        plain_seed(self, next_seed() if a is None else a, version)

    plain_seed = random.Random.seed
    random.Random.seed = seed  # type: ignore[method-assign]
    random.seed = random.seed.__self__.seed  # type: ignore[attr-defined]
    vars(np.random.bit_generator)["randbits"] = next_seed
    torch.seed = lambda: torch.manual_seed(next_seed()).initial_seed()
    for start in random.seed, np.random.seed, torch.manual_seed:
        start(0)
