"""A table of what `backward()` did, and of what `step()` and `zero_grad()` then changed."""

import operator
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from ..compat.caller import Line, user_line
from ..compat.notes import Notes
from ..core.graph import Node, Parts
from ..tensors.arrays import quiet
from ..tensors.gradients import AccumulateGrad
from .describe import formula, memory_of, operation, size
from .events import current
from .history import History, grad_sizes, lines
from .names import tensor_names, unnamed

MOST_ROWS = 200  # operations printed for one backward pass; `rows` has them all
MOST_PASSES = 8  # backward passes in which to wait for a first update


class Row(NamedTuple):
    """One node of a backward pass, and the gradient that reached it."""

    operation: str
    shape: tuple[int, ...]
    size: float
    formula: str
    line: Line | None  # the line that made it, if that ran under the trace
    leaf: str | None = None  # the name of the tensor in whose .grad the gradient ended


class Trace(History):
    """What happened inside `with trace() as steps:`. Print it."""

    def __init__(self) -> None:
        super().__init__()
        self.sections: list[tuple[str, list[Any]]] = []  # a heading, and Rows or sentences
        self.updated = False
        self._table: list[Row] = []
        self._names: Notes[str] = Notes()
        self._values: Notes[Any] = Notes()  # each leaf's values, when last looked at
        self._grads: Notes[str] = Notes()  # and its gradient, in words

    @property
    def rows(self) -> list[Row]:
        return [row for _, rows in self.sections for row in rows if isinstance(row, Row)]

    def started(self, roots: Sequence[Node]) -> None:
        super().started(roots)
        self._names, self._table = tensor_names(), []
        self.sections.append((f"backward pass at {user_line()}", self._table))

    def arriving(self, leaf: Any, grad: Any) -> None:
        name = self._name(leaf)
        outcome = f"{name}.grad = this gradient"
        if size(leaf._grad):
            outcome = f"{name}.grad += this gradient; it already held {_in_words(leaf._grad)}"
        self._table.append(Row("leaf", tuple(leaf.shape), size(grad), outcome, None, name))
        self._values[leaf] = leaf._array.copy()

    def visited(self, node: Node, grad: Any, parts: Parts) -> None:
        super().visited(node, grad, parts)
        if isinstance(node, AccumulateGrad):
            if node.tensor is not None:
                self._grads[node.tensor] = _in_words(node.tensor._grad)
        elif parts:  # autograd.grad() skips the nodes that it does not need
            row = operation(node), node.shape, grad_sizes.get(node), formula(node), lines.get(node)
            self._table.append(Row(*row))

    def calling(self, owner: Any, method: str, params: list[Any]) -> None:
        self._names = tensor_names()
        for leaf in params:
            self._values[leaf], self._grads[leaf] = leaf._array.copy(), _in_words(leaf._grad)

    def called(self, owner: Any, method: str, params: list[Any]) -> None:
        changes = [change for leaf in params for change in self._changes(leaf)]
        if method == "step":
            self.updated = True
            idle = [leaf for leaf in params if leaf._grad is None and leaf.requires_grad]
            changes += [f"{self._name(leaf)} has no gradient" for leaf in idle]
        heading = f"{type(owner).__name__}.{method}() at {user_line()}"
        self.sections.append((heading, changes or ["nothing changed"]))

    def wrote(self, tensor: Any) -> None:
        if current.method:
            return
        for leaf, _ in self._values.items():
            if any(x is not None and memory_of(x) is memory_of(tensor) for x in (leaf, leaf._grad)):
                self.assigned(leaf, "data")

    def assigned(self, tensor: Any, name: str) -> None:
        if current.method or self._values.get(tensor) is None:
            return
        heading, changes = f"by hand at {user_line()}", self._changes(tensor)
        if self.sections and self.sections[-1][0] == heading:
            self.sections[-1][1].extend(changes)
        elif changes:
            self.sections.append((heading, changes))

    def _name(self, leaf: Any) -> str:
        return self._names.get(leaf) or unnamed(leaf)

    def _changes(self, leaf: Any) -> list[str]:
        """How a leaf and its gradient differ from when they were last looked at."""
        name, changes = self._name(leaf), []
        old, new = self._values.get(leaf), leaf._array
        if old.shape == new.shape and old.tobytes() != new.tobytes():
            self.updated = True
            moved = size(quiet().run(operator.sub, new, old))
            changes.append(f"{name} moved by {moved:.4g}: size {size(old):.4g} → {size(new):.4g}")
        before, grad = self._grads.get(leaf), _in_words(leaf._grad)
        if grad != before:
            changes.append(f"{name}.grad: {before} → {grad}")
        self._values[leaf], self._grads[leaf] = new.copy(), grad
        return changes

    def __repr__(self) -> str:
        text = []
        for heading, items in self.sections:
            body = _table(items) if items and isinstance(items[0], Row) else items
            text += [heading, *(f"  {line}".rstrip() for line in body)]
        return "\n".join(text) or "No backward pass, step() or zero_grad() ran under this trace."


def _in_words(grad: Any) -> str:
    return "None" if grad is None else f"size {size(grad):.4g}"


def _table(rows: list[Row]) -> list[str]:
    """Each operation takes two lines: where it came from, and then its formula."""
    shown = [(i, row) for i, row in enumerate(rows, 1) if i <= MOST_ROWS or row.leaf]
    cells = [("#", "operation", "gradient", "size")]
    cells += [(str(i), row.operation, str(row.shape), f"{row.size:.4g}") for i, row in shown]
    widths = [max(map(len, column)) + 2 for column in zip(*cells)]
    starts = ["".join(map(str.ljust, row, widths)) for row in cells]
    text = [starts[0] + "source line, or where the gradient ended"]
    for start, (_, row) in zip(starts[1:], shown):
        if row.leaf:
            text.append(start + row.formula)
        else:
            text.append(start + str(row.line or "(ran before the trace)"))
            text.append(" " * (widths[0] + 2) + row.formula)
    if len(shown) < len(rows):
        text.append(f"({len(rows) - len(shown)} operations after the first {MOST_ROWS} not shown)")
    return text


def trace() -> Trace:
    """Record the forward pass, backward pass and update inside a `with` block."""
    return Trace()


class FirstStep(Trace):
    """A trace that hands itself to `show` and stops, when a second training step begins."""

    def __init__(self, show: Callable[[Trace], None]) -> None:
        super().__init__()
        self._show: Callable[[Trace], None] | None = show
        self._passes = 0

    def started(self, roots: Sequence[Node]) -> None:
        self._passes += 1
        if (self.updated and self._passes > 1) or self._passes > MOST_PASSES:
            self.__exit__()
        else:
            self.updated = False
            super().started(roots)

    def __exit__(self, *exception: object) -> None:
        super().__exit__()
        show, self._show = self._show, None
        if show:
            show(self)
