"""`torch.compile`, for programs that call it."""

from typing import Any


def compile(model: Any = None, **settings: Any) -> Any:
    """Gives the model or function back as it is: the same results, and no faster.

    The settings only choose how torch would compile, and so change nothing here.
    """
    return compile if model is None else model
