"""How much two correct libraries may differ in one step."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import numpy as np

from ...engine.arrays import Array
from ...engine.grad_mode import mode
from ...engine.graph import Grads, Node, Op
from ...engine.watch import Watcher
from ...ops.arithmetic import Maximum, Stepwise, Sub
from ...ops.losses import MseLoss
from ...ops.reductions import Sum
from ...ops.unary import Abs, Clamp, Relu

# float32's, for float64 too: its data may have come through float32, from `randn` for one.
EPSILON = 2.0**-23
_SHARE = 5e-4  # of a tensor's largest value: a long sum, or exp of a large logit, comes near this


def largest(array: Array) -> float:
    """The largest finite magnitude."""
    size = np.abs(array)
    top = size.max(initial=0)
    return float(top if np.isfinite(top) else size.max(initial=0, where=np.isfinite(size)))


class Rounding(Watcher):
    """Watches our run for what makes rounding matter: large terms, and values next to a kink."""

    def __init__(self) -> None:
        self.peaks: defaultdict[Any, float] = defaultdict(float)
        self.next_pass()

    def next_pass(self) -> None:
        self.share, self.near_kink = _SHARE, False

    def allowance(self, kind: str, theirs: Array, before: Array | None) -> float:
        """A result can be far smaller than its terms, as when training has converged, and yet
        carry their rounding. The largest result of its kind so far stands in for the terms."""
        size = largest(theirs)
        if kind != "weights":
            return self.share * size + EPSILON * (32 * self._peak(kind, size) + 1)
        if before is None:
            return _SHARE * size
        update = largest(theirs - before)  # a wrong update is small beside the weights it moves
        return _SHARE * update + EPSILON * (32 * self._peak(kind, update) + 8 * size)

    def _peak(self, kind: Any, size: float) -> float:
        self.peaks[kind] = max(self.peaks[kind], size)
        return self.peaks[kind]

    def visited(self, node: Node, grad: Any, parts: Grads) -> None:
        if isinstance(grad, np.ndarray) and grad.size > 1:
            self._peak("gradient", largest(grad))

    @np.errstate(all="ignore")
    def computed(self, op: Op, inputs: Sequence[Any], result: Any) -> None:
        x = inputs[0]._array
        if not (mode.recording and any(tensor.requires_grad for tensor in inputs)):
            return
        if result._array.size == 1 and result.requires_grad:
            self._peak("loss", largest(x) * (x.size**0.5 if type(op) is Sum else 1))
        # Subtracting nearly equal numbers leaves their rounding and little else.
        if isinstance(op, (Sub, MseLoss)) and (left := largest(x - inputs[1]._array)):
            self.share = max(self.share, 16 * EPSILON * largest(x) / left)
        self._look_for_kink(op, x, inputs, result)

    def _look_for_kink(self, op: Op, x: Array, inputs: Sequence[Any], result: Any) -> None:
        """relu(1e-8) passes a gradient and relu(-1e-8) does not, and either may be right."""
        if isinstance(op, (Relu, Abs)):
            gaps = [x]
        elif isinstance(op, Clamp):
            gaps = [x - bound for bound in (op.low, op.high) if bound is not None]
        elif isinstance(op, (Maximum, Stepwise)) and len(inputs) == 2:
            gaps = [x - inputs[1]._array]
        elif op.label.startswith(("Max", "Min", "Topk", "Sort")):
            values = np.unique(x)
            picked = np.isin(values, result._array)
            gaps = [np.diff(values)[picked[1:] | picked[:-1]]]
        else:
            return
        reach = 4 * EPSILON * self._peak(type(op), largest(x))
        for gap in gaps:
            close, exact = np.count_nonzero(np.abs(gap) < reach), np.count_nonzero(gap == 0)
            # Many exact zeros come from padding or dropout, and are exact in torch too.
            self.near_kink |= bool(close > exact or 0 < close <= 2)
