"""Logs for TensorBoard, written by tensorboardX."""

from functools import partial
from importlib import import_module, util
from typing import Any

from ..tensors import Tensor

_Writer: Any = util.find_spec("tensorboardX") and import_module("tensorboardX").SummaryWriter


class SummaryWriter(_Writer or object):  # type: ignore[misc]
    """tensorboardX's writer, taking our tensors. Only making one needs it to be installed."""

    def __init__(self, log_dir: Any = None, *args: Any, **settings: Any) -> None:
        if not _Writer:
            raise ImportError("SummaryWriter needs tensorboardX: pip install tensorboardX")
        super().__init__(log_dir, *args, **settings)
        adders = [name for name in dir(_Writer) if name.startswith("add_")]
        self.__dict__.update(
            {n: partial(_add, getattr(self, n)) for n in adders}, log_dir=self.logdir
        )


def _add(method: Any, *args: Any, **keywords: Any) -> Any:
    return method(*map(_arrays, args), **_arrays(keywords))


def _arrays(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _arrays(item) for key, item in value.items()}
    return value.detach().numpy() if isinstance(value, Tensor) else value
