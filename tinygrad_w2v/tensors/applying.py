"""Every operation passes through here on its way to the core, and meets torch's rules."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from .. import core
from ..compat.lacking import lacks
from ..compat.node_names import kind_of, name_of
from ..core.ops import Op
from .arrays import quiet
from .explanations import explain
from .traced import Kept
from .views import note_if_view
from .watch import watchers

if TYPE_CHECKING:
    from .tensor import Tensor

_ONLY_MOVE_VALUES = {"cast", "reshape", "take", "write", "join", "flip"}
_record = core.Tensor._apply


class Applying:
    def _apply(self: Tensor, op: Op, inputs: Sequence[Any], *options: Any) -> Tensor:
        for x in inputs:
            if x._base is not None:
                x._current_node()
        try:
            result = quiet().run(_record, self, op, inputs, *options)
        except (ValueError, TypeError) as error:  # numpy's refusals; torch's are RuntimeErrors
            raise RuntimeError(explain(op, error, [x._array for x in inputs], options)) from None
        array = result._array
        for x in inputs:
            if array.base is not None or array is x._array:
                note_if_view(result, inputs)
                break
        if array.dtype.char not in "fd":
            _check_unusual_dtype(op, result)
        if watchers:
            for watcher in watchers:
                watcher.computed(op, inputs, result, options)
        return result

    def _apply_fused(self: Tensor, op: Op, inputs: Sequence[Any], *options: Any) -> Tensor:
        """For an operation whose last argument is a `Kept`, on which it leaves what it likes."""
        return self._apply(op, inputs, *options, Kept(*[x._array for x in inputs], *options))


def _check_unusual_dtype(op: Op, result: Tensor) -> None:
    if result._array.dtype.kind != "f":
        result._node = None  # whole numbers and bools have no gradient
    elif result._base is None and kind_of(op) not in _ONLY_MOVE_VALUES:
        raise lacks(f"{name_of(op)} for float16, which is only for storing: call .float() first")
