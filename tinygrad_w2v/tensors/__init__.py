"""torch's `Tensor`: the core's, with torch's rules laid over it, each in a file of its own.

`tensor.py` puts the class together. `families/` has the operations, each beside its method.
"""

from .dims import Size
from .tensor import Tensor

__all__ = ["Size", "Tensor"]
