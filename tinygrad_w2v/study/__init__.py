"""Tools that show what `backward()` and `step()` did, and catch programs that run but are wrong.

Each is imported when first asked for, so that a plain `run` starts without them.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from .mistakes import check
    from .picture import draw
    from .tracing import trace
    from .why import why_no_grad

_HOMES = {"check": "mistakes", "draw": "picture", "trace": "tracing", "why_no_grad": "why"}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f".{_HOMES[name]}", __name__), name)


def __dir__() -> list[str]:
    return __all__
