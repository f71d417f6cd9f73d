"""`Tensor`: the core's, with each of torch's rules and each family of methods mixed in."""

from __future__ import annotations

from typing import Any, NoReturn

import numpy as np

from .. import core
from ..compat import devices, dtypes
from ..compat.lacking import MIXED_LIBRARIES, mark_missing
from ..compat.missing import TENSOR_MEMBERS
from .applying import Applying
from .copies import Copies
from .data import shape_or_data
from .families.arithmetic import Arithmetic
from .families.comparisons import Comparisons
from .families.conversions import Conversions
from .families.elementwise import Elementwise
from .families.in_place import InPlace
from .families.indexing import Indexing
from .families.joining import cat
from .families.ordering import Ordering
from .families.products import Products
from .families.reductions import Reductions
from .families.sampling import Sampling
from .families.shapes import Shapes
from .families.sparse import Sparse
from .gradients import Gradients
from .hooks import Hooks
from .printing import Printing
from .promotion import Promotion
from .sparse_rows import SparseRows
from .views import Views
from .writes import Writes

_ARRAYS = (np.ndarray, SparseRows)


class Tensor(
    Applying,
    Gradients,
    Hooks,
    Views,
    Writes,
    Promotion,
    Copies,
    Printing,
    Arithmetic,
    Comparisons,
    Conversions,
    Elementwise,
    InPlace,
    Indexing,
    Ordering,
    Products,
    Reductions,
    Sampling,
    Shapes,
    Sparse,
    core.Tensor,
):
    """An array that remembers how it was computed, so that `backward()` can find gradients.

    `Tensor(2, 3)` takes a shape and `Tensor([2, 3])` takes data; `tensor()` is the usual way.
    """

    _array: np.ndarray
    _node: Any
    _cat = staticmethod(cat)  # for `traced.py`, which comes before the families

    def __init__(self, *args: Any, device: Any = None) -> None:
        devices.check_device(device)
        if len(args) == 1 and isinstance(args[0], Tensor):
            vars(self).update(vars(args[0][...]))
        else:
            self._array = shape_or_data(args, dtypes.to_numpy(None))

    @classmethod
    def _wrap(cls, array: Any) -> Tensor:
        """A tensor around `array` itself, outside the graph."""
        tensor = object.__new__(cls)
        tensor._array = array if type(array) in _ARRAYS else np.asarray(array)
        tensor._node = tensor._base = None
        return tensor

    @classmethod
    def __torch_function__(cls, *call: Any, **keywords: Any) -> NoReturn:
        """Real torch comes here when it is handed one of our tensors."""
        raise TypeError(MIXED_LIBRARIES)


mark_missing(Tensor, TENSOR_MEMBERS)
