"""The stream of events that the checks hear, and the books that they share.

The events are those of `tensors/watch.py` and `study/events.py`, and these:

- `computed(kind, inputs, result, options)`, which is also told under the operation's kind, such
  as "softmax";
- `stepping(optimizer, weights)` and `clearing(owner, weights)`, before a step or a `zero_grad`;
- `adding(weight, held)`, before a gradient is added to the one that `.grad` holds;
- `made_weight(weight)`, when a leaf is made or is given values;
- `updated(weight, line, by_step)`, when a weight has used its gradient;
- `judged(weight)`, when its tensor is gone or the run has ended.
"""

import zlib
from collections import defaultdict
from typing import Any

from ...autograd.anomaly import Origins
from ...compat.caller import Line, being_made, called_function, user_line
from ...compat.node_names import kind_of
from ...compat.notes import Notes
from ...nn import Module, Parameter
from ..describe import size, storage
from ..events import Observer, current
from ..names import Names
from .findings import Findings

_listeners: defaultdict[str, list[Any]] = defaultdict(list)


def on(*events: str, unless: Any = ()) -> Any:
    """Have the function hear these events. A mistake is not reported beside one in `unless`."""

    def register(function: Any) -> Any:
        function.events, function.causes = events, set(unless)
        for event in events:
            _listeners[event].append(function)
        return function

    return register


class Weight:
    """What has happened to one leaf. It does not keep the leaf alive."""

    reached = updates = 0
    unused = False  # whether its latest gradient still waits for an update
    arrived = 0.0  # the size of that gradient
    seen: float | None = None  # the size of its .grad, when last read since then
    cleared_at: Line | None = None  # by a zero_grad() since then
    in_graph = ever_read = ever_nonzero = False
    left_out = False  # others of its kind were updated from a pass that reached it too
    name = ""  # which only a weight is given, and not an input that happens to require a gradient
    array: Any = None
    checksum = 0  # of its values when training began

    def __init__(self, leaf: Any, last_pass: int) -> None:
        self.node, self.line = leaf._accumulator, user_line()
        self.last_pass = last_pass  # the last to reach it, or else the last before it was made
        # A tensor that requires a gradient in a module's __init__ was meant to be a Parameter.
        in_module = any(isinstance(maker, Module) for maker in being_made())
        self.is_weight = self.in_model = in_module or isinstance(leaf, Parameter)

    @property
    def untouched(self) -> bool:
        """Not updated, nor changed unseen, as through numpy()."""
        same = self.array is None or self.checksum == zlib.crc32(self.array.tobytes())
        return same and not self.updates


class Run(Findings, Observer, Origins):
    """Watch the training inside `with study.check() as findings:`. Then print the findings."""

    def __init__(self) -> None:
        Findings.__init__(self)
        Origins.__init__(self)
        self.passes = self.updates = 0
        self.weights: dict[Any, Weight] = {}  # by their nodes, which may outlive them
        self.notes: defaultdict[Any, Notes[Any]] = defaultdict(Notes)  # each check's own
        self.facts: dict[Any, Any] = {}  # what they note of lines, and of the run itself
        self.owners: Notes[Any] = Notes()  # nodes by memory, to follow a write through `.data`
        self.spent: Notes[float] = Notes()  # each .grad that an update has used, and its size then
        self.trained: set[tuple[bool, int]] = set()  # kinds updated since the last pass; from which
        self.names: Names | None = None

    def __exit__(self, *exception: object) -> None:
        super().__exit__()
        if not any(exception):  # or else the rest of the block might have trained them
            self.judge(ended=True)

    def hear(self, event: str, *details: Any) -> None:
        """The books come first, and then the checks."""
        super().hear(event, *details)
        self.tell(event, *details)

    def tell(self, event: str, *details: Any) -> None:
        for listener in _listeners.get(event, ()):
            listener(self, *details)

    def weight(self, leaf: Any) -> Weight:
        if (node := leaf._accumulator) not in self.weights:
            self.weights[node], self.names = Weight(leaf, self.passes), None
        return self.weights[node]

    def introduce(self, weight: Weight, leaf: Any) -> None:
        """Note its name, and its values before training."""
        weight.array, self.owners[storage(leaf)] = leaf._array, weight.node
        if not weight.name and (weight.is_weight or weight.updates):
            self.names = self.names or Names()
            weight.name, weight.checksum = self.names.of(leaf), zlib.crc32(leaf._array.tobytes())

    def is_spent(self, grad: Any) -> bool:
        """Whether a .grad holds nothing, or just what an update has already used."""
        return size(grad) in (0, self.spent.get(grad))

    def flagged(self, tensor: Any, *_: Any) -> None:
        if tensor.requires_grad and tensor.is_leaf:
            self.tell("made_weight", self.weight(tensor))

    def computed(self, op: Any, inputs: Any, result: Any, options: Any) -> None:
        super().computed(op, inputs, result, options)
        kind = kind_of(op)
        for event in "computed", kind:
            self.tell(event, kind, inputs, result, options)

    def started(self, roots: Any) -> None:
        self.judge()
        self.passes, self.names = self.passes + 1, None

    def arriving(self, node: Any, _: None, grad: Any) -> None:
        if (leaf := node.tensor) is not None:
            self.introduce(self.weight(leaf), leaf)
            self.tell("adding", self.weight(leaf), leaf._grad)
        if weight := self.weights.get(node):
            weight.reached, weight.last_pass = weight.reached + 1, self.passes
            weight.unused, weight.arrived = True, size(grad)
            weight.seen = weight.cleared_at = None

    def read_grad(self, tensor: Any, grad: Any) -> None:
        if weight := self.weights.get(tensor._node):
            weight.seen, weight.ever_read = size(grad), weight.ever_read or grad is not None
            weight.updates += grad is not None and not weight.reached  # the program fills it itself

    def made_optimizer(self, optimizer: Any, *_: Any) -> None:
        self.lines[optimizer] = user_line()

    def calling(self, owner: Any, method: str, params: list[Any]) -> None:
        weights = [self.weight(leaf) for leaf in params if leaf.requires_grad]
        self.lines[owner] = self.lines.get(owner) or user_line()  # if it was made unseen
        self.tell("stepping" if method == "step" else "clearing", owner, weights)
        for weight in weights:
            if method == "step":
                weight.seen = size(weight.node.tensor._grad)
            elif weight.unused and weight.node.tensor._grad is not None:
                weight.cleared_at = user_line()

    def called(self, owner: Any, method: str, params: list[Any]) -> None:
        if method == "step":
            for leaf in params:
                if leaf.requires_grad and (self.weight(leaf).unused or leaf._grad is not None):
                    self._update(self.weight(leaf), user_line(), by_step=True)

    def wrote(self, tensor: Any, *_: Any) -> None:
        """A change to a leaf is an update by hand if its `.grad` has just been read."""
        super().wrote(tensor)
        weight = self.weights.get(tensor._node or self.owners.get(storage(tensor)))
        if weight and not current.call and weight.node.tensor is not None:
            self.tell("made_weight", weight)
            # An Embedding with max_norm shortens its rows in the forward pass, which is no update.
            in_forward = called_function().startswith(("__call__", "embedding"))
            if weight.unused and weight.seen is not None and not in_forward:
                self._update(weight, user_line(), by_step=False)

    def _update(self, weight: Weight, line: Line, by_step: bool) -> None:
        self.updates, weight.updates = self.updates + 1, weight.updates + 1
        self.trained.add((weight.in_model, weight.last_pass))
        if (grad := weight.node.tensor._grad) is not None:
            self.spent[grad] = size(grad)
        weight.seen = size(grad) if weight.seen is None else weight.seen  # it came from a closure
        weight.ever_nonzero |= bool(weight.seen or weight.arrived)
        self.notes["changed"][storage(weight.node.tensor)] = self.updates
        self.tell("updated", weight, line, by_step)
        weight.unused, weight.arrived = False, 0

    def judge(self, ended: bool = False) -> None:
        """Models and plain tensors are judged apart: a fixed model may serve to train an image."""
        for node, weight in list(self.weights.items()):
            others_trained = (weight.in_model, weight.last_pass) in self.trained
            weight.left_out |= weight.reached > 0 and others_trained
            if ended or (node.tensor is None and weight.last_pass < self.passes):
                self.tell("judged", self.weights.pop(node, weight))
        self.trained = set()
