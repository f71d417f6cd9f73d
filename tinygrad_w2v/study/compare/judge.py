"""Checking our run against torch's, one event at a time.

After each check our tensors take torch's values. So every step starts from the same numbers, and
rounding cannot grow, however long or chaotic the run. Gradients are taken over too: Adam would
turn one that is mere rounding into a full-sized step.
"""

from typing import Any

import numpy as np

from ...compat.notes import Notes
from ...core.ops import Array
from ...tensors.sparse_rows import SparseRows
from .launch import Verdict
from .recorder import Event, Value
from .rounding import Rounding

_FIRST_STEPS = 10  # if half of these differ at a kink, that is a fault and not chance
_SEEDS_DIFFER = "\nBut the runs had different seeds, as from the clock. Give a fixed seed."


class Judge:
    def __init__(self) -> None:
        self.step = 0  # a step is a backward pass and the updates that follow it
        self.rounding = Rounding()
        self.weights: Notes[Array] = Notes()  # each leaf's values at the last check
        self.worst = 0.0, ""
        self.kinks: dict[int, Verdict] = {}  # for each step that differed at a kink: how

    @np.errstate(all="ignore")
    def check(self, ours: Event, theirs: Event) -> Verdict | None:
        """Return the verdict, once there is one."""
        verdict = self._check_course(ours, theirs) or self._check_values(ours, theirs)
        mostly_kinks = 0 < self.step <= min(2 * len(self.kinks), _FIRST_STEPS)
        if mostly_kinks and (verdict or self.step == _FIRST_STEPS):
            return self.kinks[min(self.kinks)]
        return verdict

    def _check_course(self, ours: Event, theirs: Event) -> Verdict | None:
        after = f"after {_steps(self.step)} that agreed" if self.step else "before step 1"
        if ours.failed and theirs.failed:
            return 2, f"The script failed on both, {after}."
        if ours.failed or theirs.failed:
            loser, other = ("tinygrad_w2v", "torch") if ours.failed else ("torch", "tinygrad_w2v")
            return 1, f"The script failed on {loser}, {after}; on {other} it went on."
        if ours.kind != theirs.kind:
            courses = f"the {ours.place} on tinygrad_w2v, and the {theirs.place} on torch"
            return 1, f"The runs part {after}: next comes {courses}."
        return None

    def _check_values(self, ours: Event, theirs: Event) -> Verdict | None:
        self.step += ours.kind == "pass"
        names = [[value[:2] for value in event.values] for event in (ours, theirs)]
        if names[0] != names[1]:
            lists = [", ".join(n for kind, n in side if kind == "weights") for side in names]
            heading = f"Step {self.step} differs in the parameters of the {ours.place}."
            return _differ(heading, *lists)
        for value, (_, _, expected) in zip(ours.values, theirs.values):
            if verdict := self._check_value(value, expected, ours):
                return verdict if ours.chance == theirs.chance else (2, verdict[1] + _SEEDS_DIFFER)
        if ours.kind == "pass":
            self.rounding.next_pass()
        return self._summary(ours) if ours.kind == "end" else None

    def _check_value(self, value: Value, expected: Any, event: Event) -> Verdict | None:
        step, what = self._describe(value, event.kind == "pass")
        heading = f"Step {step} differs in {what}, seen at the {event.place}."
        actual = None if value.tensor is None else value.tensor._array
        if _form(actual) != _form(expected):
            return _differ(heading, _form(actual), _form(expected))
        if actual is None:
            return None
        ours, theirs = (a.to_dense() if type(a) is SparseRows else a for a in (actual, expected))
        gaps, before = _gaps(ours, theirs), self.weights.get(value.tensor)
        if (gap := gaps.max(initial=0)) > self.rounding.allowance(value.kind, theirs, before):
            at = np.unravel_index(gaps.argmax(), gaps.shape)
            place = f" at {list(map(int, at))}" if at else ""
            verdict = _differ(heading, f"{ours[at]!s}{place}", f"{theirs[at]!s}")
            if value.kind != "gradient" or not self.rounding.near_kink:
                return verdict
            self.kinks.setdefault(step, verdict)
        elif gap > self.worst[0]:
            self.worst = gap, f", in {what} at step {step}"
        if value.kind == "weights":
            self.weights[value.tensor] = expected
            if before is None and gap == 0:  # it started alike, so it brings in no rounding
                self.rounding.float32_uses.pop(id(value.tensor), None)
        if isinstance(expected, SparseRows):
            value.tensor._array = expected
        elif actual.flags.writeable:
            actual[...] = expected
        return None

    def _describe(self, value: Value, is_pass: bool) -> tuple[int, str]:
        if value.kind != "weights":
            return self.step, value.name
        if self.weights.get(value.tensor) is None:
            return self.step, f"the starting value of {value.name}"
        return self.step - is_pass, f"the updated {value.name}"

    def _summary(self, end: Event) -> Verdict:
        if not self.step:
            return 2, "Nothing was compared: the script never called backward on its main thread."
        lines = [f"tinygrad_w2v and torch agree over {_steps(self.step)}."]
        lines += [f"The largest difference is {self.worst[0]:.2g}{self.worst[1]}."]
        if self.kinks:
            kink = "rounding put a value on the other side of a kink, such as relu's at 0"
            lines += [f"In {_steps(len(self.kinks))}, {kink}. Those gradients were set aside."]
        if line := self.rounding.loosened_at:
            lines += [f"float64 was allowed float32's rounding, which comes in at {line.place}."]
        return 0, "\n".join(lines + [f"{what} were not compared." for what in end.left_out])


def _gaps(ours: Array, theirs: Array) -> Array:
    """|ours - theirs|, where NaN matches NaN and is infinitely far from all else."""
    if not np.isnan(gaps := np.abs(ours - theirs)).any():
        return gaps
    same = (ours == theirs) | np.isnan(ours) & np.isnan(theirs)
    return np.where(same, 0, np.where(np.isnan(gaps), np.inf, gaps))


def _form(array: Any) -> str:
    layout = "sparse " * isinstance(array, SparseRows)
    return "None" if array is None else f"{layout}{array.dtype} of shape {array.shape}"


def _differ(heading: str, ours: str, theirs: str) -> Verdict:
    return 1, f"{heading}\n  tinygrad_w2v: {ours}\n  torch:        {theirs}"


def _steps(count: int) -> str:
    return "1 step" if count == 1 else f"{count} steps"
