"""`Tensor`. Start with `core.py`: the other files each add one family of methods to it."""

from .dims import Size
from .tensor import Tensor

__all__ = ["Size", "Tensor"]
