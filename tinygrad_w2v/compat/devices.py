"""Where and how a program runs. Any device can be named, but only the CPU can be used."""

import os
from typing import Any

from .caller import warn
from .lacking import lacks

__all__ = ["device", "get_default_device", "set_default_device", "get_num_threads", "compile"]
__all__ += ["set_num_threads", "use_deterministic_algorithms", "set_float32_matmul_precision"]

_TYPES = ("cpu", "cuda", "mps", "xpu", "xla", "meta")


class device:
    """A place for tensors, such as "cpu" or "cuda:0"."""

    def __init__(self, type: "str | int | device", index: int | None = None) -> None:
        text = f"cuda:{type}" if isinstance(type, int) else str(type)
        self.type, _, number = text.partition(":")
        if self.type not in _TYPES or (number and not number.isdigit()):
            raise RuntimeError(f"Expected one of {', '.join(_TYPES)} as a device, not {text!r}")
        self.index = int(number) if number else index

    def __str__(self) -> str:
        return self.type if self.index is None else f"{self.type}:{self.index}"

    def __repr__(self) -> str:
        index = "" if self.index is None else f", index={self.index}"
        return f"device(type='{self.type}'{index})"

    def __eq__(self, other: object) -> bool:
        return isinstance(other, device) and str(self) == str(other)

    def __hash__(self) -> int:
        return hash(str(self))


CPU = device("cpu")


def check_device(given: Any) -> None:
    """Refuse a `device=` argument that names anything but the CPU."""
    if given is not None and given is not CPU and device(given).type != "cpu":
        raise lacks(f"the device '{device(given)}': it runs on the CPU alone")


def get_default_device() -> device:
    """The CPU."""
    return CPU


def set_default_device(device: Any) -> None:
    """Only the CPU can be chosen."""
    check_device(device)


def get_num_threads() -> int:
    """The threads that a matrix product may use: OMP_NUM_THREADS, or one for each processor."""
    return int(os.environ.get("OMP_NUM_THREADS", "").partition(",")[0] or os.cpu_count() or 1)


def set_num_threads(count: int) -> None:
    """numpy fixes the number of threads when it is imported, so this can only say so."""
    warn(f"set_num_threads has no effect: set OMP_NUM_THREADS={count}")


def use_deterministic_algorithms(mode: bool, *, warn_only: bool = False) -> None:
    """There is nothing to switch: only a GPU has algorithms that are not deterministic."""


def set_float32_matmul_precision(precision: str) -> None:
    """Permits rougher products where they are quicker. Here none is, so all stay exact."""


def compile(model: Any = None, **settings: Any) -> Any:
    """Gives the model or function back as it is: the same results, and no faster.

    The settings only choose how torch would compile, and so change nothing here.
    """
    return compile if model is None else model
