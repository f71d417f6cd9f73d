"""The graph: a node for each operation that ran, pointing back at the nodes of its inputs."""

from __future__ import annotations

import itertools
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from .arrays import Array, Shape
from .versions import Version

Grads = Sequence[Any]  # one gradient for each input, or None for an input that needs none

_countdown = itertools.count(step=-1)


class Node:
    """A place in the graph. It stands for one tensor, and receives that tensor's gradient."""

    sources: Sequence[Node | None] = ()  # each input's node; None if it needs no gradient
    saved: Any = ()  # the arrays that `backward` needs; None once they are freed
    versions: Sequence[Version] = ()  # of the tensors that those belong to
    time = 0  # on the clock of writes, when they were saved
    hooks: tuple[Callable[[Any], Any], ...] = ()  # each may replace the arriving gradient
    label = ""  # torch's name for the node, where that is not the class name + "Backward0"

    def stand_for(self, array: Array) -> None:
        """Join the graph as its newest node, whose gradient will look like `array`."""
        self.order: int = next(_countdown)
        self.shape: Shape = array.shape
        self.dtype: np.dtype[Any] = array.dtype

    def backward(self, grad: Array) -> Grads:
        """Given the loss's gradient for this node's tensor, return it for each input."""
        raise NotImplementedError

    def spoiled(self) -> Version | None:
        """The version of a saved tensor that has been written to since, if there is one."""
        for version in self.versions:
            if version.time > self.time:
                return version
        return None

    def freed_error(self) -> RuntimeError:
        return RuntimeError(
            "Trying to backward through the graph a second time: the first backward() freed the "
            f"values that {self.name()} saved. Compute the loss again before each backward(), "
            "detach() tensors that you carry between steps, or pass retain_graph=True to the "
            "first call."
        )

    def changed_error(self, version: Version) -> RuntimeError:
        return RuntimeError(
            "one of the variables needed for gradient computation has been modified by an inplace "
            f"operation: {self.name()} saved it, and it was written to afterwards (its _version "
            f"is now {version.count}). Write `x = x + y` for `x += y`, change a clone(), or call "
            "backward() before the change or the optimizer's step. "
            "torch.autograd.set_detect_anomaly(True) names the line that changed it."
        )

    def name(self) -> str:
        return self.label or f"{type(self).__name__}Backward0"

    @property
    def next_functions(self) -> tuple[tuple[Node | None, int], ...]:
        """`sources`, as torch spells it."""
        return tuple((source, 0) for source in self.sources)

    def __repr__(self) -> str:
        return f"<{self.name()} object at {id(self):#x}>"


class Op(Node):
    """An operation beside its derivative. Its docstring opens with both as a formula.

    `forward` takes an array for each input, and puts in `self.saved` what `backward` will need.
    Inputs and the result go there as they are, so that a later write to them is noticed.
    """

    forward: Callable[..., Array]
    layout: Any = "C"  # the result's order in memory, as in torch; "K" follows the inputs

    def named(self, label: str) -> Op:
        self.label = label
        return self

    def explain(self, error: Exception, *arrays: Array) -> str:
        """Say why `forward` refused these arrays."""
        return f"{type(self).__name__.lower()}: {error}"
