"""How much two correct libraries may differ in one step."""

from typing import Any

import numpy as np

from ...autograd import function
from ...compat.caller import Line, user_frames, user_line
from ...compat.node_names import kind_of
from ...core.graph import mode
from ...core.ops import Array
from ...nn import Parameter
from ...tensors import Tensor
from ..events import Observer

EPSILON = 2.0**-23  # float32's
_SHARE = 5e-4  # of a tensor's largest value: a long sum, or exp of a large logit, comes near this
_FLOAT64 = 1e-5  # what part of float32's allowance it gets
# An operation with such a word in its name picks elements by their order, as pooling does.
_PICKING = {"max", "min", "amax", "amin", "largest", "smallest", "topk", "sort"}


def largest(array: Array) -> float:
    """The largest finite magnitude."""
    size = np.abs(array)
    top = size.max(initial=0)
    return float(top if np.isfinite(top) else size.max(initial=0, where=np.isfinite(size)))


def _inside_a_function() -> bool:
    """Nothing is recorded in a user's own forward and backward, yet their kinks count."""
    return any(frame.f_back and frame.f_back.f_globals is vars(function) for frame in user_frames())


class Rounding(Observer):
    """Watches our run for what makes rounding matter: float32, large terms, and kinks."""

    def __init__(self) -> None:
        self.peaks: dict[Any, float] = {}
        # float32's rounding stays in a value that becomes float64, so its uses are noted: by the
        # id of the Parameter, for `model.double()`, and under None for all others.
        self.float32_uses: dict[int | None, Line] = {}
        self.loosened_at: Line | None = None  # such a use, if a float64 value was judged by it
        self.next_pass()

    def next_pass(self) -> None:
        self.share, self.near_kink = _SHARE, False

    def allowance(self, kind: str, theirs: Array, before: Array | None) -> float:
        """How far our value may be from `theirs`. A weight's was `before` at the last check."""
        allowance = self._float32_allowance(kind, theirs, before)
        if theirs.dtype == np.float64 and not self.float32_uses:
            return allowance * _FLOAT64
        if theirs.dtype == np.float64 and kind != "weights":
            self.loosened_at = next(iter(self.float32_uses.values()))
        return allowance

    def _float32_allowance(self, kind: str, theirs: Array, before: Array | None) -> float:
        """A result can be far smaller than its terms, as when training has converged, and yet
        carry their rounding. The largest result of its kind so far stands in for the terms."""
        size = largest(theirs)
        if kind != "weights":
            return self.share * size + EPSILON * (32 * self._peak(kind, size) + 1)
        if before is None or before.shape != theirs.shape:
            return _SHARE * size
        update = largest(theirs - before)  # a wrong update is small beside the weights it moves
        return _SHARE * update + EPSILON * (32 * self._peak(kind, update) + 8 * size)

    def _peak(self, kind: Any, size: float) -> float:
        self.peaks[kind] = max(self.peaks.get(kind, 0), size)
        return self.peaks[kind]

    def _note_float32(self, tensor: Any) -> None:
        key = id(tensor) if isinstance(tensor, Parameter) else None
        if tensor._array.dtype == np.float32 and tensor.numel() and key not in self.float32_uses:
            self.float32_uses[key] = user_line()

    def copied_out(self, source: Any, result: Any, *_: Any) -> None:
        if isinstance(source, Tensor) and not isinstance(result, Tensor):  # as by item() or numpy()
            self._note_float32(source)

    def visited(self, node: Any, grad: Any, parts: Any) -> None:
        if isinstance(grad, np.ndarray) and grad.size > 1:
            self._peak("gradient", largest(grad))

    @np.errstate(all="ignore")
    def computed(self, op: Any, inputs: Any, result: Any, options: Any) -> None:
        for tensor in inputs:
            self._note_float32(tensor)
        x, kind = inputs[0]._array, kind_of(op)
        recorded = mode.recording and any(tensor.requires_grad for tensor in inputs)
        if recorded or _inside_a_function():
            self._look_for_kink(op, x, inputs, result, options)
        if result._array.size == 1 and result.requires_grad:
            self._peak("loss", largest(x) * (x.size**0.5 if kind in ("sum", "sum_along") else 1))
        # Subtracting nearly equal numbers leaves their rounding and little else.
        if recorded and kind in ("sub", "mse_loss") and (left := largest(x - inputs[1]._array)):
            self.share = max(self.share, 16 * EPSILON * largest(x) / left)

    def _look_for_kink(self, op: Any, x: Array, inputs: Any, result: Any, options: Any) -> None:
        """relu(1e-8) passes a gradient and relu(-1e-8) does not, and either may be right."""
        kind = kind_of(op)
        if kind in ("relu", "leaky_relu", "abs"):
            gaps = [x]
        elif kind == "clamp":
            gaps = [x - bound for bound in options if bound is not None]
        elif kind in ("maximum", "minimum", "compare", "divide_whole"):
            gaps = [x - inputs[1]._array]
        elif _PICKING.intersection(op.name.split("_")):
            values = np.sort(x, None)
            picked = np.isin(values, result._array)
            gaps = [np.diff(values)[picked[1:] | picked[:-1]]]
        else:
            return
        reach = 4 * EPSILON * self._peak(kind, largest(x))
        for gap in gaps:
            close, exact = np.count_nonzero(np.abs(gap) < reach), np.count_nonzero(gap == 0)
            # Many exact zeros come from padding or dropout, and are exact in torch too.
            self.near_kink |= bool(close > exact or 0 < close <= 2)
