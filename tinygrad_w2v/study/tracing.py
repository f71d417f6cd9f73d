"""A table of what `backward()` did, and of what `step()` and `zero_grad()` then changed."""

import sys
import textwrap
from typing import Any, NamedTuple

from ..compat.caller import Line, user_line
from ..compat.node_names import title_of
from ..compat.notes import Notes
from ..tensors.arrays import quiet
from ..tensors.watch import watchers
from .describe import printable, saved, size, sized, spelled, storage
from .events import current
from .formulas import formula
from .names import Names
from .why import History, lines

MOST_ROWS = 200  # operations printed for one backward pass; `rows` has them all
MOST_PASSES = 8  # backward passes in which to wait for a first update

# These are kept for `draw`, for as long as each node lives.
saves: Notes[str] = Notes()  # what it held, before the backward pass freed that
gradients: Notes[str] = Notes()  # the gradient that reached it


class Row(NamedTuple):
    """One node of a backward pass, and the gradient that reached it."""

    operation: str
    shape: tuple[int, ...]
    size: float
    numbers: str  # the gradient itself, if it has only a few
    formula: str
    line: Line | None = None  # the line that made it, if that ran under the trace
    saved: str = ""  # what the operation kept for its formula
    leaf: str | None = None  # the name of the tensor in whose .grad the gradient ended


class Trace(History):
    """Record the training step inside `with study.trace() as steps:`. Then print `steps`."""

    updated = False

    def __init__(self) -> None:
        self.sections: list[tuple[str, list[Any]]] = []  # a heading, and Rows or sentences
        self._seen: Notes[Any] = Notes()  # each leaf's values and gradient, when last looked at

    @property
    def rows(self) -> list[Row]:
        return [row for _, rows in self.sections for row in rows if isinstance(row, Row)]

    def started(self, roots: Any) -> None:
        super().started(roots)
        self._names, self._table = Names(), list[Row]()
        self.sections.append((f"backward pass at {user_line()}", self._table))

    def arriving(self, node: Any, _: None, grad: Any) -> None:
        if (leaf := node.tensor) is not None and leaf.requires_grad:
            name = self._names.of(leaf)
            outcome = f"{name}.grad = this gradient"
            if size(leaf._grad):
                outcome = f"{name}.grad += this gradient; it already held {_in_words(leaf._grad)}"
            row = "leaf", node.shape, size(grad), spelled(grad), outcome
            self._table.append(Row(*row, leaf=name))

    def visiting(self, node: Any) -> None:
        saves[node] = saved(node)

    def visited(self, node: Any, grad: Any, parts: Any) -> None:
        gradients[node] = sized(grad)
        if parts:  # autograd.grad() skips the nodes that it does not need
            row = title_of(node.op), node.shape, size(grad), spelled(grad), formula(node)
            self._table.append(Row(*row, lines.get(node), saves.get(node)))
        elif node.op is None and node.tensor is not None:
            self._look_at(node.tensor)

    def calling(self, owner: Any, method: str, params: list[Any]) -> None:
        self._names = Names()
        for leaf in params:
            self._look_at(leaf)

    def called(self, owner: Any, method: str, params: list[Any]) -> None:
        changes = [change for leaf in params for change in self._changes(leaf)]
        if method == "step":
            self.updated = True
            idle = [leaf for leaf in params if leaf._grad is None and leaf.requires_grad]
            changes += [f"{self._names.of(leaf)} has no gradient" for leaf in idle]
        heading = f"{type(owner).__name__}.{method}() at {user_line()}"
        self.sections.append((heading, changes or ["nothing changed"]))

    def wrote(self, tensor: Any, *_: Any) -> None:
        heading, memory = f"by hand at {user_line()}", storage(tensor)
        for leaf, _ in () if current.call else self._seen.items():
            is_its = any(x is not None and storage(x) is memory for x in (leaf, leaf._grad))
            if is_its and (changes := self._changes(leaf)):
                earlier = self.sections.pop()[1] if self.sections[-1][0] == heading else []
                self.sections.append((heading, earlier + changes))

    assigned_grad = wrote

    def _look_at(self, leaf: Any) -> None:
        self._seen[leaf] = leaf._array.copy(), _in_words(leaf._grad)

    def _changes(self, leaf: Any) -> list[str]:
        """How a leaf and its gradient differ from when they were last looked at."""
        name, (old, old_grad), changes = self._names.of(leaf), self._seen.get(leaf), []
        self._look_at(leaf)
        new, grad = self._seen.get(leaf)
        if old.shape == new.shape and old.tobytes() != new.tobytes():
            self.updated = True
            moved = size(quiet().run(new.__sub__, old))
            changes.append(f"{name} moved by {moved:.4g}: size {sized(old)} → {sized(new)}")
        return changes + [f"{name}.grad: {old_grad} → {grad}"] * (grad != old_grad)

    def __repr__(self) -> str:
        text = []
        for heading, items in self.sections:
            body = _table(items) if items and isinstance(items[0], Row) else items
            text += [heading, textwrap.indent("\n".join(body), "  ")]
        nothing = "No backward pass, step() or zero_grad() ran under this trace."
        return printable("\n".join(text) or nothing)


def _in_words(grad: Any) -> str:
    return "None" if grad is None else f"size {sized(grad)}"


def _table(rows: list[Row]) -> list[str]:
    """Under each operation's row stand its formula, and what it saved for that."""
    shown = {i: row for i, row in enumerate(rows, 1) if i <= MOST_ROWS or row.leaf}
    cells = [("#", "operation", "shape", "gradient")]
    for i, row in shown.items():
        cells.append((str(i), row.operation, str(row.shape), row.numbers or f"size {row.size:.4g}"))
    widths = [max(map(len, column)) + 2 for column in zip(*cells)]
    starts = ["".join(map(str.ljust, row, widths)) for row in cells]
    text = [starts[0] + "source line, or where the gradient ended"]
    for start, row in zip(starts[1:], shown.values()):
        text.append(f"{start}{row.formula if row.leaf else row.line or '(ran before the trace)'}")
        if not row.leaf:
            below = f"{row.formula}\nsaved {row.saved}" if row.saved else row.formula
            text.append(textwrap.indent(below, " " * (widths[0] + 2)))
    if len(shown) < len(rows):
        text.append(f"({len(rows) - len(shown)} operations after the first {MOST_ROWS} not shown)")
    return text


class FirstStep(Trace):
    """A trace that prints itself and stops, when a second training step begins."""

    _passes = 0

    def started(self, roots: Any) -> None:
        self._passes += 1
        if (self.updated and self._passes > 1) or self._passes > MOST_PASSES:
            return self.__exit__()
        self.updated = False
        super().started(roots)

    def __exit__(self, *exception: object) -> None:
        if self in watchers:
            super().__exit__()
            if not getattr(sys.__stdout__, "closed", True):  # the script may have closed it
                print(printable(f"\n{self}\n", sys.__stdout__), file=sys.__stdout__)
