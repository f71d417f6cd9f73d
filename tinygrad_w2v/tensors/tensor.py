"""`Tensor`: the core's, with each of torch's rules and each family of methods mixed in."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, NoReturn

import numpy as np

from ..compat import devices
from ..compat.lacking import MIXED_LIBRARIES, mark_missing
from ..compat.node_names import kind_of, name_of
from . import copies, grad_fn, gradients, hooks, passes, printing, promotion, views, writes
from .arrays import quiet
from .base import Op, core, dtypes, lacks
from .data import shape_or_data
from .explanations import explain
from .families import arithmetic, comparisons, conversions, elementwise, in_place, indexing
from .families.ordering import Ordering
from .families.products import Products
from .families.reductions import Reductions
from .families.sampling import Sampling
from .families.shapes import Shapes
from .sparse_rows import Sparse, SparseRows
from .traced import Kept
from .watch import observed, watchers

_ARRAYS = (np.ndarray, SparseRows)
_ONLY_MOVE_VALUES = {"cast", "reshape", "take", "write", "join", "flip"}
_record = core.Tensor._apply


class Tensor(
    passes.Backward,
    gradients.Gradients,
    grad_fn.Nodes,
    hooks.Hooks,
    views.Views,
    writes.Writes,
    promotion.Promotion,
    copies.Copies,
    printing.Printing,
    Sparse,
    arithmetic.Arithmetic,
    comparisons.Comparisons,
    conversions.Conversions,
    elementwise.Elementwise,
    in_place.InPlace,
    indexing.Indexing,
    Ordering,
    Products,
    Reductions,
    Sampling,
    Shapes,
    core.Tensor,
):
    """An array that remembers how it was computed, so that `backward()` can find gradients.

    `Tensor(2, 3)` takes a shape and `Tensor([2, 3])` takes data; `tensor()` is the usual way.
    """

    __slots__ = "_array", "_node", "_grad", "_base", "_viewed_at"
    _array: Any
    _node: Any
    _base: Any

    def __init__(self, *args: Any, device: Any = None) -> None:
        devices.check_device(device)
        if len(args) == 1 and isinstance(args[0], Tensor):
            self._become(args[0][...])
        else:
            self._become(self._wrap(shape_or_data(args, dtypes.to_numpy(None))))

    def _become(self, fresh: "Tensor") -> None:
        """Fill in a tensor that was made by calling its class."""
        for name in Tensor.__slots__:
            setattr(self, name, getattr(fresh, name))

    @classmethod
    def _wrap(cls, array: Any) -> "Tensor":
        """A tensor around `array` itself, outside the graph."""
        tensor = object.__new__(cls)
        tensor._array = array if type(array) in _ARRAYS else np.asarray(array)
        tensor._node = tensor._grad = tensor._base = tensor._viewed_at = None
        return tensor

    def _apply(self, op: Op, inputs: Sequence[Any], *options: Any) -> "Tensor":
        """Every operation passes through here on its way to the core, and meets torch's rules."""
        for x in inputs:
            if x._base is not None:
                x._current_node()
        try:
            result = quiet().run(_record, self, op, inputs, *options)
        except (ValueError, TypeError, OverflowError) as error:  # torch's are RuntimeErrors
            raise explain(op, error, [x._array for x in inputs], options) from None
        array = result._array
        for x in inputs:
            if (array is x._array or array.base is not None) and result._note_if_view_of(x):
                break
        if (kind := array.dtype.char) not in "fd":
            if kind != "e":
                result._node = None  # whole numbers and bools have no gradient
            elif result._base is None and kind_of(op) not in _ONLY_MOVE_VALUES:
                raise lacks(f"{name_of(op)} for float16, which is only for storing: use .float()")
        if watchers:
            for watcher in watchers:
                watcher.computed(op, inputs, result, options)
        return result

    def _apply_fused(self, op: Op, inputs: Sequence[Any], *options: Any) -> "Tensor":
        """For an operation whose last argument is a `Kept`, on which it leaves what it likes."""
        kept = Kept(_arrays=[x._array for x in inputs], _options=options)
        return self._apply(op, inputs, *options, kept)

    @observed("copied_out")
    def item(self) -> Any:
        """The one element, as a Python number."""
        if (count := self._array.size) != 1:
            raise RuntimeError(f"a Tensor with {count} elements cannot be converted to Scalar")
        return core.Tensor.item(self)

    @classmethod
    def __torch_function__(cls, *call: Any, **keywords: Any) -> NoReturn:
        """Real torch comes here when it is handed one of our tensors."""
        raise TypeError(MIXED_LIBRARIES)


mark_missing(Tensor, Path(__file__).with_name("missing.txt").read_text("ascii"))
