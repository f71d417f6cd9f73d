"""Losses that are given the wrong kind of input."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from ...compat.caller import Line, called_function, user_line
from ...compat.node_names import kind_of
from ...compat.notes import Notes
from ...core.ops import Array, Op
from ...tensors.arrays import quiet
from ..events import Observer
from .findings import Findings, Mistake

_ONLY_MOVE_VALUES = ("reshape", "permute", "take", "cast", "join")


class LossInputs(Observer):
    def __init__(self, findings: Findings) -> None:
        self.findings = findings
        self.makers: Notes[str | None] = Notes()  # the operation that computed a tensor's values
        self.reshaped: Notes[Line] = Notes()  # the line that gave a tensor its shape
        self.crossed: Notes[tuple[Line, str]] = Notes()  # where (N, 1) met (N,), on the way to it
        self.squares: Notes[tuple[Line, str]] = Notes()  # the same, within a prediction

    def computed(self, op: Op, inputs: Sequence[Any], result: Any, options: Any) -> None:
        maker = self.makers.get(inputs[0]) if inputs else None
        self.makers[result] = self._maker(op, inputs, result, maker)
        # `a[:, None] - b` asks for all pairs. `y.view(-1, 1)` is only meant to fit a prediction.
        if kind_of(op) in _ONLY_MOVE_VALUES and (
            result.requires_grad or called_function() not in ("view", "reshape")
        ):
            self.reshaped[result] = user_line()

        if kind_of(op) in ("cross_entropy", "class_cross_entropy"):
            by_hand = maker in ("div", "exp") and inputs[0].requires_grad
            if maker == "softmax" or (
                by_hand and quiet().run(_are_probabilities, inputs[0]._array)
            ):
                self.findings.add(Mistake.DOUBLE_SOFTMAX, user_line())
        elif kind_of(op) == "nll_loss":
            if quiet().run(_are_not_log_probabilities, inputs[0]._array, maker):
                self.findings.add(Mistake.NOT_LOG_PROBABILITIES, user_line())
        else:
            self._follow_broadcast(op, inputs, result)

    def _maker(self, op: Op, inputs: Sequence[Any], result: Any, first: Any) -> str | None:
        """The operation that gave `result` its meaning. `first` did so for the first input."""
        if kind_of(op) == "take":  # some of the rows keep it, but not some of the classes
            return first if result.shape[-1:] == inputs[0].shape[-1:] else None
        if kind_of(op) in _ONLY_MOVE_VALUES:
            return first if all(self.makers.get(x) == first for x in inputs) else None
        scaled = (
            kind_of(op) in ("mul", "div") and result.requires_grad and not inputs[1].requires_grad
        )
        if first == "softmax" and scaled:  # by dropout's mask, or by a constant
            return "softmax"
        return kind_of(op)

    def broadcasting(self, input: Any, target: Any) -> None:
        if shapes := _column_and_vector(input, target):
            self.findings.add(Mistake.BROADCAST_LOSS, user_line(), shapes)
        elif square := self._square_meets_target(input, target):
            self.findings.add(Mistake.BROADCAST_LOSS, *square)

    def _square_meets_target(self, input: Any, target: Any) -> tuple[Line, str] | None:
        """A square of predictions, as from a bias left (N, 1), is wrong once it meets N targets."""
        is_target = target.shape == input.shape[1:] and not target.requires_grad
        return self.squares.get(input) if is_target else None

    def _follow_broadcast(self, op: Op, inputs: Sequence[Any], result: Any) -> None:
        """A loss by hand: predictions meet targets in a square, which is then summed up."""
        crossed = next(filter(None, map(self.crossed.get, inputs)), None)
        if crossed and kind_of(op) in ("sum", "sum_along", "mean", "norm") and result.numel() == 1:
            self.findings.add(Mistake.BROADCAST_LOSS, *crossed)
        elif crossed and (
            kind_of(op) in ("sum", "sum_along", "mean", "norm") or _is_elementwise(op)
        ):
            self.crossed[result] = crossed
        elif kind_of(op) in ("add", "sub", "mul", "div") and (
            shapes := _column_and_vector(*inputs)
        ):
            line = user_line()
            trained = [x for x in inputs if x.requires_grad]  # a leaf is a weight, no prediction
            all_pairs = any(x.ndim == 2 and self.reshaped.get(x) == line for x in inputs)
            if trained and not any(x.is_leaf for x in trained) and not all_pairs:
                (self.crossed if len(trained) == 1 else self.squares)[result] = line, shapes
        elif kind_of(op) in ("add", "sub"):
            for one, other in inputs, inputs[::-1]:
                if kind_of(op) == "sub" and (square := self._square_meets_target(one, other)):
                    self.crossed[result] = square
                elif square := self.squares.get(one):
                    self.squares[result] = square


def _column_and_vector(a: Any, b: Any) -> str:
    count = a.numel()
    if count > 1 and {tuple(a.shape), tuple(b.shape)} == {(count, 1), (count,)}:
        return f"shapes {tuple(a.shape)} and {tuple(b.shape)}"
    return ""


def _are_probabilities(x: Array) -> bool:
    return x.shape[1] > 1 and bool((x >= 0).all()) and np.allclose(x.sum(1), 1, atol=1e-4)


def _are_not_log_probabilities(x: Array, maker: str | None) -> bool:
    """Weighted or smoothed log-probabilities, as in a focal loss, are let through."""
    if not (abs(np.log(np.exp(x).sum(1))) > 0.05).any():
        return False
    makers = "softmax", "log_softmax", "log_sigmoid", "linear", "linear_with_bias", "matmul", "bmm"
    return maker in makers or bool((x > 0.01).any())


def _is_elementwise(op: Op) -> bool:
    family = op.forward.__module__.rpartition(".")[2]
    return family in ("arithmetic", "elementwise") or kind_of(op) in _MORE_ELEMENTWISE


_MORE_ELEMENTWISE = "add", "neg", "mul", "log", "log_sigmoid", "leaky_relu", "cast"
