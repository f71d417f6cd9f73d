"""Weights that end the run as they began it: never updated, or never given a gradient."""

import re
import weakref
import zlib
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from ...compat.caller import Line, user_frames, user_line
from ...compat.node_names import kind_of
from ...compat.notes import Notes
from ...core.graph import Node, Parts
from ...core.ops import Op
from ...nn import Module, Parameter
from ...optim import Optimizer
from ...tensors.memory import storage_of
from ..events import Observer
from ..names import tensor_names, unnamed
from .findings import Findings, Mistake
from .updates import Gradient, Updates


@dataclass
class _Pass:
    """One backward pass, and what was trained from it."""

    # The two kinds are judged apart: a fixed model may serve to train an image, for one.
    trained_kinds: set[str] = field(default_factory=set)
    lost_layers: set[Line] = field(default_factory=set)  # made in forward(), and gone by now


@dataclass(eq=False)
class _Record:
    """What has happened to one leaf. It does not keep the leaf alive."""

    line: Line  # where it was made
    kind: str  # "parameter" if it is part of a model, or else "tensor"
    is_weight: bool  # and not an input that happens to require a gradient
    last_pass: _Pass  # the last to reach it, or else the last before it was made
    last_read: _Pass  # the last after which its .grad was read, and was None
    array: Any = None
    name: str = ""
    checksum: int | None = None  # of its values when training began
    gradient: Gradient = field(default_factory=Gradient)
    times_reached: int = 0
    times_read_as_none: int = 0
    times_thrown_away: int = 0  # by its optimizer's zero_grad(), unused and unread
    in_graph: bool = False
    grad_was_read: bool = False
    updated: bool = False
    left_out: bool = False  # others were updated from a backward pass that reached it too
    lacked_gradient: bool = False  # when an update was due


class Untrained(Observer):
    """Keeps a record of each leaf, and judges it when the leaf is freed or the run ends."""

    def __init__(self, findings: Findings, updates: Updates, lost_leaves: Notes[Line]) -> None:
        self.findings, self.updates, self.lost_leaves = findings, updates, lost_leaves
        self.records: Notes[_Record] = Notes()  # by the leaf, and by its node, which may outlive it
        self.unjudged: dict[_Record, Any] = {}
        self.taking_turns: set[str] = set()  # lists of layers of which each case uses only some
        self.latest = _Pass()
        self.names: Notes[str] | None = None
        updates.listeners.append(self._updated)

    def _record(self, leaf: Any) -> _Record:
        record = self.records.get(leaf)
        if record is None:
            in_model = isinstance(leaf, Parameter) or _making_a_module()
            kind = "parameter" if in_model else "tensor"
            record = _Record(user_line(), kind, in_model, self.latest, self.latest)
            self.records[leaf] = record
            self.unjudged[record] = weakref.finalize(leaf, self._judge, record)
        record.array = leaf._array
        return record

    def made_leaf(self, leaf: Any) -> None:
        self._record(leaf)
        self.names = None

    def computed(self, op: Op, inputs: Sequence[Any], result: Any, options: Any) -> None:
        for x in inputs:
            if result.requires_grad and x.is_leaf and x.requires_grad:
                record = self.records[x._current_node()] = self._record(x)
                record.in_graph = True
                record.is_weight |= _used_as_weight(x, op, inputs, result)

    def started(self, roots: Sequence[Node]) -> None:
        self.latest, self.names = _Pass(), None

    def arriving(self, leaf: Any, grad: Any) -> None:
        record = self._record(leaf)
        self._note_start(leaf, record)
        record.left_out = _is_left_out(record)
        record.times_reached += 1
        record.last_pass, record.gradient = self.latest, self.updates.gradients.get(leaf)

    def visited(self, node: Any, grad: Any, parts: Parts) -> None:
        record = self.records.get(node)
        if record and record.kind == "parameter" and node.tensor is None:
            self.latest.lost_layers.add(record.line)

    def read_grad(self, tensor: Any) -> None:
        record = self.records.get(tensor)
        if record and tensor._grad is not None:
            record.grad_was_read = True
            record.updated |= not record.times_reached  # the program fills .grad itself
        elif record and record.last_read is not self.latest:
            record.last_read = self.latest
            record.times_read_as_none += 1
            if record.times_read_as_none > 1 and self.updates.count:  # updates by hand skip it
                self._lacks_gradient(tensor, record)

    def calling(self, owner: Any, method: str, params: list[Any]) -> None:
        leaves = [(leaf, self._record(leaf)) for leaf in params if leaf.requires_grad]
        if method == "step":
            self._before_step(leaves)
        else:
            self._before_zero_grad(leaves, isinstance(owner, Optimizer))

    def _before_step(self, leaves: list[tuple[Any, _Record]]) -> None:
        if all(leaf._grad is None for leaf, _ in leaves):  # it holds another model's parameters
            self.latest.trained_kinds.add("parameter")
        for leaf, record in leaves:
            if leaf._grad is not None:
                record.updated = True
            # A step() with no forward or backward pass before it only tries out a schedule.
            elif record.in_graph or record.last_pass is not self.latest:
                self._lacks_gradient(leaf, record)

    def _before_zero_grad(self, leaves: list[tuple[Any, _Record]], by_optimizer: bool) -> None:
        unread = all(record.gradient.size_when_read is None for _, record in leaves)
        in_training = any(record.updated for _, record in leaves)
        for leaf, record in leaves:
            if leaf._grad is None and in_training:
                self._lacks_gradient(leaf, record)
            elif leaf._grad is not None and by_optimizer and unread:
                record.times_thrown_away += 1

    def _updated(self, leaf: Any) -> None:
        record = self._record(leaf)
        record.updated = True
        record.last_pass.trained_kinds.add(record.kind)
        if record.kind == "parameter":
            for line in record.last_pass.lost_layers:
                self.findings.add(Mistake.NEVER_UPDATED, line)

    def _lacks_gradient(self, leaf: Any, record: _Record) -> None:
        if not record.times_reached:
            record.lacked_gradient = record.is_weight = True
            self._note_start(leaf, record)
        else:
            self.taking_turns.add(_without_numbers(record.name))

    def _note_start(self, leaf: Any, record: _Record) -> None:
        if record.is_weight and record.checksum is None:
            self.names = self.names or tensor_names()
            record.name = self.names.get(leaf) or unnamed(leaf)
            record.checksum = zlib.crc32(record.array.tobytes())

    def _judge(self, record: _Record) -> None:
        self.unjudged.pop(record, None)
        if record.updated or self.lost_leaves.get(
            storage_of(record.array)
        ):  # those have their own report
            return
        if record.checksum != zlib.crc32(record.array.tobytes()):
            return  # it is no weight, or it was changed unseen, as through numpy()
        reached, cleared_at = record.times_reached, record.gradient.cleared_at
        only_looked_at = reached == 1 and record.grad_was_read
        if record.lacked_gradient and not reached:
            if _without_numbers(record.name) not in self.taking_turns:
                self.findings.add(Mistake.NO_GRADIENT, record.line, record.name)
        elif cleared_at and not record.grad_was_read and record.times_read_as_none >= reached > 1:
            self.findings.add(Mistake.ZERO_GRAD_BEFORE_STEP, cleared_at)
        elif record.times_thrown_away > 1 or (_is_left_out(record) and not only_looked_at):
            self.findings.add(Mistake.NEVER_UPDATED, record.line, record.name)

    def judge_the_rest(self) -> None:
        for judge in list(self.unjudged.values()):
            judge()

    def __exit__(self, *exception: object) -> None:
        super().__exit__()
        for judge in list(self.unjudged.values()):
            judge.detach()


def _without_numbers(name: str) -> str:
    """What the parameters of a `ModuleList`'s layers have in common."""
    return re.sub(r"\.\d+\.", ".", name)


def _is_left_out(record: _Record) -> bool:
    others_trained = record.kind in record.last_pass.trained_kinds
    return record.left_out or (record.times_reached > 0 and others_trained)


def _making_a_module() -> bool:
    """A tensor that is made to require a gradient there was meant to be an `nn.Parameter`."""
    frame = next(user_frames(), None)
    if frame is None or frame.f_code.co_name != "__init__" or not frame.f_code.co_argcount:
        return False
    return isinstance(frame.f_locals.get(frame.f_code.co_varnames[0]), Module)  # its `self`


def _used_as_weight(leaf: Any, op: Op, inputs: Sequence[Any], result: Any) -> bool:
    """A weight serves all the cases of a batch: it is broadcast, or multiplies from the right."""
    if kind_of(op) in ("matmul", "bmm", "mv", "dot", "linear", "linear_with_bias"):
        return leaf is not inputs[0] and not (inputs[0].is_leaf and inputs[0].requires_grad)
    return kind_of(op) in ("add", "sub", "mul") and leaf.numel() < result.numel()
