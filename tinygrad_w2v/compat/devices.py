"""Devices. Any can be named, as programs do before they check, but only the CPU can be used."""

import warnings
from typing import Any

from .lacking import lacks

_TYPES = ("cpu", "cuda", "mps", "xpu", "xla", "meta")


class device:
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
    if given is not None and given is not CPU and device(given).type != "cpu":
        raise lacks(f"the device '{device(given)}': it runs on the CPU alone")


def set_default_device(device: Any) -> None:
    check_device(device)


def set_num_threads(count: int) -> None:
    """numpy fixes the number of threads when it is imported, so this can only say so."""
    warnings.warn(f"set_num_threads has no effect: set OMP_NUM_THREADS={count}", stacklevel=2)


def get_default_device() -> device:
    return CPU


def use_deterministic_algorithms(mode: bool, *, warn_only: bool = False) -> None:
    """There is nothing to switch: only a GPU has algorithms that are not deterministic."""
