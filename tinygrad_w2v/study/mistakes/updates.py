"""The life of each weight: a gradient arrives, an update uses it, and it is cleared."""

import weakref
import zlib
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from ..._caller import Line, called_function, user_line
from ..._notes import Notes, memory_of
from ...engine.graph import Grads, Node, Op
from ...nn import Parameter
from ...ops.arithmetic import Add, Mul, Sub
from ...ops.products import Linear, MatMul
from ...optim import Optimizer
from ..describe import size
from ..events import Observer, current
from ..names import tensor_names, unnamed
from .findings import Findings, Mistake


@dataclass
class _Pass:
    """A backward pass, and the kinds of leaf (Parameter or not) that were updated from it."""

    trained: set[bool] = field(default_factory=set)
    discarded: set[Line] = field(default_factory=set)  # Parameters gone before their gradient came


@dataclass(eq=False)
class _Life:
    """What has happened to one leaf. It does not keep the leaf alive."""

    line: Line  # where it was made
    is_parameter: bool
    is_weight: bool  # and not an input that happens to require a gradient
    backward: _Pass  # the last to reach it, or else the last before it was made
    array: Any = None
    name: str = ""
    checksum: int | None = None  # of its values when training began
    in_graph: bool = False
    arrivals: int = 0
    discards: int = 0  # gradients that its optimizer cleared, unused and unread
    looks_in_vain: int = 0  # backward passes after which its .grad was read, and was None
    trained: bool = False  # an update was made for it, or attempted
    passed_over: bool = False  # others were updated from the same backward pass
    starved: bool = False  # it had no gradient, when others were due for an update
    # The latest gradient:
    waiting: bool = False  # for an update
    nonzero: bool = False
    read: float | None = None  # its size when .grad was last read
    cleared_at: Line | None = None
    spent: tuple[float, bool] | None = None  # its size when used, and whether by a step()
    added_to_spent: tuple[Any, bool, Line] | None = None


class Updates(Observer):
    def __init__(self, findings: Findings, left_behind: Notes[Line]) -> None:
        self.findings, self.left_behind = findings, left_behind  # those have their own report
        self.count = 0  # of updates so far
        self.lives: Notes[_Life] = Notes()
        self.owners: Notes[Any] = Notes()  # the leaf that an array belongs to, weakly
        self.leaf_nodes: Notes[_Life] = Notes()  # a leaf's node may outlive it
        self.backward = _Pass()
        self.names: Notes[str] | None = None
        self.step_line = Line("?", 0)
        self.verdicts: dict[_Life, Any] = {}

    def _life(self, leaf: Any) -> _Life:
        life = self.lives.get(leaf)
        if life is None:
            is_parameter = isinstance(leaf, Parameter)
            life = self.lives[leaf] = _Life(user_line(), is_parameter, is_parameter, self.backward)
            self.verdicts[life] = weakref.finalize(leaf, self._judge, life)
        life.array = leaf._array
        return life

    def _owner(self, tensor: Any) -> Any:
        if self.lives.get(tensor):
            return tensor
        reference = self.owners.get(memory_of(tensor))
        return reference and reference()

    def _begin_training(self, leaf: Any, life: _Life) -> None:
        if life.checksum is None and life.is_weight:
            self.names = self.names or tensor_names()
            life.name = self.names.get(leaf) or unnamed(leaf)
            life.checksum = zlib.crc32(life.array.tobytes())

    def joined(self, leaf: Any) -> None:
        self._life(leaf)
        self.names = None

    def computed(self, op: Op, inputs: Sequence[Any], result: Any) -> None:
        if result.requires_grad:
            for x in inputs:
                if x.is_leaf and x.requires_grad:
                    life = self.leaf_nodes[x._current_node()] = self._life(x)
                    life.in_graph = True
                    life.is_weight |= _used_as_weight(x, op, inputs, result)

    def started(self, roots: Sequence[Node]) -> None:
        self.backward, self.names = _Pass(), None

    def arriving(self, leaf: Any, grad: Any) -> None:
        life, held = self._life(leaf), size(leaf._grad)
        self.owners[leaf._array] = weakref.ref(leaf)
        self._begin_training(leaf, life)
        self._check_passed_over(life)
        if not held:
            life.added_to_spent = None
        elif life.spent and life.spent[0] == held:
            life.added_to_spent = leaf._grad, life.spent[1], user_line()
        life.arrivals += 1
        life.backward, life.waiting, life.nonzero = self.backward, True, size(grad) > 0
        life.read = life.spent = life.cleared_at = None

    def visited(self, node: Any, grad: Any, parts: Grads) -> None:
        life = self.leaf_nodes.get(node)
        if life and life.is_parameter and node.variable is None:
            self.backward.discarded.add(life.line)

    def read_grad(self, tensor: Any) -> None:
        life = self.lives.get(tensor)
        if life and life.waiting:
            if life.read is None and life.cleared_at and tensor._grad is None:
                life.looks_in_vain += 1
            life.read = size(tensor._grad)
        elif life and tensor._grad is not None and not life.arrivals:  # it was assigned
            life.trained = True
        elif life and not life.arrivals and self.count and life.backward is not self.backward:
            life.backward = self.backward
            life.looks_in_vain += 1
            if life.looks_in_vain > 1:  # an update by hand skips it, step after step
                self._starve(tensor, life)

    def wrote(self, tensor: Any) -> None:
        leaf = self._owner(tensor)
        if leaf is not None:
            self._changed(leaf)

    def assigned(self, tensor: Any, name: str) -> None:
        if name == "data" and self.lives.get(tensor):
            self._changed(tensor)

    def _changed(self, leaf: Any) -> None:
        """A change is an update if it follows a look at the gradient, or is made by a step()."""
        life, by_step = self._life(leaf), current.method == "step"
        if by_step and life.read is None and life.waiting:
            life.read = size(leaf._grad)
        # An Embedding with max_norm shortens its rows in the forward pass.
        if not life.waiting or life.read is None or called_function() in ("__call__", "embedding"):
            return
        self._update(life, self.step_line if by_step else user_line())
        life.spent = size(leaf._grad), by_step
        if life.added_to_spent:
            grad, also_by_step, line = life.added_to_spent
            # A nudge by hand between two backward passes, and then a step(), is a method.
            if grad is leaf._grad and also_by_step == by_step:
                self.findings.add(Mistake.FORGOT_ZERO_GRAD, line)
            life.added_to_spent = None

    def _update(self, life: _Life, line: Line) -> None:
        if life.read:
            self.findings.acquit(Mistake.ZERO_GRAD_BEFORE_STEP, line)
        elif life.nonzero:
            self.findings.add(Mistake.ZERO_GRAD_BEFORE_STEP, line, show=life.cleared_at)
        self.count += 1
        life.trained, life.waiting = True, False
        life.backward.trained.add(life.is_parameter)
        for made_at in life.backward.discarded if life.is_parameter else ():
            self.findings.add(Mistake.NEVER_UPDATED, made_at)

    def calling(self, owner: Any, method: str, params: list[Any]) -> None:
        lives = [(leaf, self._life(leaf)) for leaf in params if leaf.requires_grad]
        if method == "step":
            self._stepping(lives)
            return
        unread = all(life.read is None for _, life in lives)
        in_training = any(life.trained for _, life in lives)
        for leaf, life in lives:
            if life.waiting and leaf._grad is not None:
                life.cleared_at = user_line()
                life.discards += isinstance(owner, Optimizer) and unread
            elif in_training and leaf._grad is None and not life.arrivals:
                self._starve(leaf, life)

    def _stepping(self, lives: list[tuple[Any, _Life]]) -> None:
        self.step_line = user_line()
        if all(leaf._grad is None and not life.waiting for leaf, life in lives):
            self.backward.trained.add(True)  # it tried, but holds another model's weights
        for leaf, life in lives:
            life.read = None
            if leaf._grad is not None:
                life.trained = True
            elif life.waiting:
                self._update(life, self.step_line)
            # A step() with no forward or backward pass before it only tries out a schedule.
            elif not life.arrivals and (life.in_graph or life.backward is not self.backward):
                self._starve(leaf, life)

    def _starve(self, leaf: Any, life: _Life) -> None:
        life.starved = life.is_weight = True
        self._begin_training(leaf, life)

    def _check_passed_over(self, life: _Life) -> None:
        # A fixed model may serve to train a plain tensor, and a model's input needs no update.
        life.passed_over |= life.arrivals > 0 and life.is_parameter in life.backward.trained

    def _judge(self, life: _Life) -> None:
        """A leaf's story is over: was it ever trained?"""
        self.verdicts.pop(life, None)
        if life.trained or life.checksum is None or self.left_behind.get(life.array):
            return
        if life.checksum != zlib.crc32(life.array.tobytes()):  # in some way that went unseen
            return
        self._check_passed_over(life)
        if life.starved and not life.arrivals:
            self.findings.add(Mistake.NO_GRADIENT, life.line, life.name)
        elif life.cleared_at and life.looks_in_vain == life.arrivals > 1:
            self.findings.add(Mistake.ZERO_GRAD_BEFORE_STEP, life.cleared_at)
        elif life.discards > 1 or (life.passed_over and (life.arrivals > 1 or life.read is None)):
            self.findings.add(Mistake.NEVER_UPDATED, life.line, life.name)

    def judge_all(self) -> None:
        for verdict in list(self.verdicts.values()):
            verdict()

    def __exit__(self, *exception: object) -> None:
        super().__exit__()
        for verdict in list(self.verdicts.values()):
            verdict.detach()


def _used_as_weight(leaf: Any, op: Op, inputs: Sequence[Any], result: Any) -> bool:
    """A weight serves all the cases of a batch: it is broadcast, or multiplies from the right."""
    if isinstance(op, (MatMul, Linear)):
        return leaf is not inputs[0] and not (inputs[0].is_leaf and inputs[0].requires_grad)
    return isinstance(op, (Add, Sub, Mul)) and leaf.numel() < result.numel()
