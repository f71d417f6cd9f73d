"""Tools that show what `backward()` and `step()` did, and catch programs that run but are wrong."""

from .mistakes import Run as check
from .picture import draw
from .tracing import Trace as trace
from .why import why_no_grad

__all__ = ["check", "draw", "trace", "why_no_grad"]
