"""Checking our run against torch's, one event at a time.

After each check our tensors take torch's values. So every step starts from the same numbers, and
rounding cannot grow, however long or chaotic the run. Gradients are taken over too: Adam would
turn one that is mere rounding into a full-sized step.
"""

from typing import Any

import numpy as np

from ...compat.notes import Notes
from ...engine.arrays import Array
from ...engine.sparse import SparseRows
from .launch import Verdict
from .recorder import Event, Value
from .rounding import Rounding

_FIRST_STEPS = 10  # if half of these differ at a kink, that is a fault and not chance


class Judge:
    def __init__(self) -> None:
        self.step = 0  # a step is a backward pass and the updates that follow it
        self.rounding = Rounding()
        self.weights: Notes[Array] = Notes()  # each leaf's values at the last check
        self.worst = 0.0, ""
        self.kinks: dict[int, str] = {}  # for each step that differed at a kink: how
        self.unnamed = False

    @np.errstate(all="ignore")
    def check(self, ours: Event, theirs: Event) -> Verdict | None:
        """Return the verdict, once there is one."""
        verdict = self._check_course(ours, theirs) or self._check_values(ours, theirs)
        if ours.kind == "end":
            verdict = verdict or self._summary()
        mostly_kinks = 0 < self.step <= min(2 * len(self.kinks), _FIRST_STEPS)
        if mostly_kinks and (verdict or self.step == _FIRST_STEPS):
            return Verdict(1, self.kinks[min(self.kinks)])
        return verdict

    def _check_course(self, ours: Event, theirs: Event) -> Verdict | None:
        after = f"after {_steps(self.step)} that agreed" if self.step else "before step 1"
        if ours.failed and theirs.failed:
            return Verdict(2, f"The script failed on both, {after}.")
        if ours.failed:
            return Verdict(1, f"The script failed on tinygrad_w2v, {after}; on torch it went on.")
        if theirs.failed:
            return Verdict(1, f"The script failed on torch, {after}; on tinygrad_w2v it went on.")
        if ours.kind != theirs.kind:
            return Verdict(
                1,
                f"The runs part {after}: next comes the {_place(ours)} on tinygrad_w2v, "
                f"and the {_place(theirs)} on torch.",
            )
        return None

    def _check_values(self, ours: Event, theirs: Event) -> Verdict | None:
        is_pass = ours.kind == "backward pass"
        self.step += is_pass
        self.unnamed |= ours.unnamed > 0
        names = [[value[:2] for value in event.values] for event in (ours, theirs)]
        if names[0] != names[1]:
            lists = [", ".join(n for kind, n in side if kind == "weights") for side in names]
            heading = f"Step {self.step} differs in the parameters of the {_place(ours)}."
            return Verdict(1, _side_by_side(heading, *lists))
        for value, (_, _, expected) in zip(ours.values, theirs.values):
            if verdict := self._check_value(value, expected, ours):
                return verdict
        if is_pass:
            self.rounding.next_pass()
        return None

    def _check_value(self, value: Value, expected: Any, event: Event) -> Verdict | None:
        step, what = self._describe(value, event.kind == "backward pass")
        heading = f"Step {step} differs in {what}, seen at the {_place(event)}."
        actual = None if value.tensor is None else value.tensor._array
        if _form(actual) != _form(expected):
            return Verdict(1, _side_by_side(heading, _form(actual), _form(expected)))
        if actual is None:
            return None
        ours, theirs, before = _dense(actual), _dense(expected), self.weights.get(value.tensor)
        gaps = _gaps(ours, theirs)
        gap = gaps.max(initial=0)
        if gap > self.rounding.allowance(value.kind, theirs, before):
            at = np.unravel_index(gaps.argmax(), gaps.shape)
            place = f" at {list(map(int, at))}" if at else ""
            message = _side_by_side(heading, f"{ours[at]!s}{place}", f"{theirs[at]!s}")
            if value.kind != "gradient" or not self.rounding.near_kink:
                return Verdict(1, message)
            self.kinks.setdefault(step, message)
        elif gap > self.worst[0]:
            self.worst = gap, f"in {what} at step {step}"
        if value.kind == "weights":
            self.weights[value.tensor] = expected
            if before is None and gap == 0:
                self.rounding.started_alike(value.tensor)
        _overwrite(value.tensor, expected)
        return None

    def _describe(self, value: Value, is_pass: bool) -> tuple[int, str]:
        if value.kind == "loss":
            return self.step, "the loss"
        if value.kind == "gradient":
            return self.step, f"the gradient of {value.name}"
        if self.weights.get(value.tensor) is None:
            return self.step, f"the starting value of {value.name}"
        return self.step - is_pass, f"the updated {value.name}"

    def _summary(self) -> Verdict:
        if not self.step:
            reason = "the script never called backward (on its main thread)"
            return Verdict(2, f"Nothing was compared: {reason}.")
        gap, where = self.worst
        lines = [f"tinygrad_w2v and torch agree over {_steps(self.step)}."]
        lines += [f"The largest difference is {gap:.2g}{where and ', '}{where}."]
        if self.kinks:
            lines += [
                f"In {_steps(len(self.kinks))}, rounding put a value on the other side of a kink, "
                "such as relu's at 0. Those gradients were set aside."
            ]
        if line := self.rounding.loosened_at:
            lines += [f"float64 was allowed float32's rounding, which comes in at {line.place}."]
        if self.unnamed:
            lines += ["Leaves that no variable of the script leads to were not compared."]
        return Verdict(0, "\n".join(lines))


def _overwrite(tensor: Any, values: Any) -> None:
    if isinstance(values, SparseRows):
        tensor._array = values
    elif tensor._array.flags.writeable:
        tensor._array[...] = values


def _gaps(ours: Array, theirs: Array) -> Array:
    """|ours - theirs|, where NaN matches NaN and is infinitely far from all else."""
    gaps = np.abs(ours - theirs)
    if np.isnan(gaps).any():
        same = (ours == theirs) | np.isnan(ours) & np.isnan(theirs)
        gaps = np.where(same, 0, np.where(np.isnan(gaps), np.inf, gaps))
    return gaps


def _dense(array: Any) -> Array:
    return array.to_dense() if isinstance(array, SparseRows) else array


def _form(array: Any) -> str:
    if array is None:
        return "None"
    return f"{'sparse ' * isinstance(array, SparseRows)}{array.dtype} of shape {array.shape}"


def _side_by_side(heading: str, ours: str, theirs: str) -> str:
    return f"{heading}\n  tinygrad_w2v: {ours}\n  torch:        {theirs}"


def _place(event: Event) -> str:
    return f"{event.kind} in {event.line}" if event.line else "end of the script"


def _steps(count: int) -> str:
    return "1 step" if count == 1 else f"{count} steps"
