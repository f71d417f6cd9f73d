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
        self.log_dir = self.logdir  # torch's name for it
        for name in dir(_Writer):
            if name.startswith("add_"):
                setattr(self, name, partial(_add, getattr(self, name)))


def _add(method: Any, *args: Any, **keywords: Any) -> Any:
    return method(*map(_arrays, args), **_arrays(keywords))


def _arrays(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _arrays(item) for key, item in value.items()}
    return value.detach().numpy() if isinstance(value, Tensor) else value
