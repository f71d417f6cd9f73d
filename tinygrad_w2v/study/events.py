"""What a program does around the engine: steps, clearing, and cutting the graph.

The engine's seam (`engine/watch.py`) tells of operations and backward passes. The rest is learned
by wrapping the methods at the foot of this file, for only as long as an observer is on.
"""

import functools
import threading
from collections.abc import Callable
from contextlib import ExitStack
from typing import Any, Self

from ..nn import Module, Parameter
from ..nn.functional import losses
from ..optim import Optimizer
from ..tensors import Tensor, creation
from ..tensors.gradients import AccumulateGrad
from ..tensors.watch import Watcher, watchers


class Observer(Watcher):
    """A watcher that is also told of these events, while its `with` block runs."""

    def made_leaf(self, leaf: Any) -> None:
        """A tensor was made a leaf that requires a gradient."""

    def arriving(self, leaf: Any, grad: Any) -> None:
        """`grad` is about to be added to `leaf.grad`."""

    def read_grad(self, tensor: Any) -> None:
        """`tensor.grad` is being read."""

    def assigned(self, tensor: Any, name: str) -> None:
        """`tensor.data` or `tensor.grad` was assigned."""

    def calling(self, owner: Any, method: str, params: list[Any]) -> None:
        """An optimizer or module begins its `step` or `zero_grad`."""

    def called(self, owner: Any, method: str, params: list[Any]) -> None:
        """It has finished."""

    def copied_out(self, source: Any, result: Any) -> None:
        """`result`, a tensor or not, has the values of `source` and none of its history."""

    def broadcasting(self, input: Any, target: Any) -> None:
        """A loss is broadcasting its input and target to one shape."""

    def __enter__(self) -> Self:
        if not _observers():
            _wrap_all()
        watchers.append(self)
        return self

    def __exit__(self, *exception: object) -> None:
        if self in watchers:
            watchers.remove(self)
        if not _observers():
            _undo.close()


class _Call(threading.local):
    method = ""  # the step or zero_grad that this thread is in
    in_leaf = False


current = _Call()
_undo = ExitStack()  # closing it puts back every method that was wrapped


def _observers() -> list[Observer]:
    return [watcher for watcher in watchers if isinstance(watcher, Observer)]


def _tell(event: str, *details: Any) -> None:
    for observer in () if current.in_leaf else _observers():
        getattr(observer, event)(*details)


def _replace(owner: Any, name: str, new: Any) -> None:
    if name in vars(owner):
        _undo.callback(setattr, owner, name, vars(owner)[name])
    else:
        _undo.callback(delattr, owner, name)
    setattr(owner, name, new)


def _around(function: Any, before: Any = None, after: Any = None) -> Callable[..., Any]:
    """`function`, between `before(*arguments)` and `after(result, *arguments)`."""

    def call(*args: Any, **kwargs: Any) -> Any:
        if before:
            before(*args, *kwargs.values())
        result = function(*args, **kwargs)
        if after:
            after(result, *args, *kwargs.values())
        return result

    call.__code__ = call.__code__.replace(co_name=function.__name__)  # for `called_function`
    return functools.wraps(function)(call)


def _wrap(owner: Any, name: str, before: Any = None, after: Any = None) -> None:
    _replace(owner, name, _around(getattr(owner, name), before, after))


def _wrap_attribute(name: str, read: Callable[..., None]) -> None:
    old = getattr(Tensor, name)
    assign = _around(old.fset, after=lambda _, tensor, value: _tell("assigned", tensor, name))
    _replace(Tensor, name, property(_around(old.fget, after=read), assign))


def _wrap_call(kind: type, method: str) -> None:
    function = getattr(kind, method)

    @functools.wraps(function)
    def call(owner: Any, *args: Any, **kwargs: Any) -> Any:
        if current.method:  # `super().step()` is part of the call that is under way
            return function(owner, *args, **kwargs)
        if isinstance(owner, Module):
            params = list(owner.parameters())
        else:
            params = [p for group in getattr(owner, "param_groups", ()) for p in group["params"]]
        _tell("calling", owner, method, params)
        current.method = method
        try:
            result = function(owner, *args, **kwargs)
        finally:
            current.method = ""
        _tell("called", owner, method, params)
        return result

    _replace(kind, method, call)


def _wrap_optimizer(kind: Any) -> None:
    for method in {"step", "zero_grad"} & vars(kind).keys():
        _wrap_call(kind, method)
    for subclass in kind.__subclasses__():
        _wrap_optimizer(subclass)


def _arriving(node: AccumulateGrad, grad: Any) -> None:
    if type(node) is AccumulateGrad and node.tensor is not None and node.tensor.requires_grad:
        _tell("arriving", node.tensor, grad)
    current.in_leaf = True  # the engine's own use of .grad is no event


def _arrived(*_: Any) -> None:
    current.in_leaf = False


def _flag_was_set(_: None, tensor: Tensor, requires_grad: bool) -> None:
    if requires_grad and tensor.is_leaf:
        _tell("made_leaf", tensor)


def _copied_out(result: Any, source: Any, *_: Any) -> None:
    _tell("copied_out", source, result)


def _wrap_all() -> None:
    _wrap_optimizer(Optimizer)
    _replace(Optimizer, "__init_subclass__", classmethod(_wrap_optimizer))  # those yet to come
    _wrap_call(Module, "zero_grad")
    _wrap(AccumulateGrad, "backward", before=_arriving, after=_arrived)
    _wrap(losses, "_broadcast", before=lambda input, target: _tell("broadcasting", input, target))
    _wrap_attribute("grad", read=lambda _, tensor: _tell("read_grad", tensor))
    _wrap_attribute("data", read=_copied_out)
    flag: Any = Tensor.requires_grad
    _replace(Tensor, "requires_grad", flag.setter(_around(flag.fset, after=_flag_was_set)))
    for name in "detach", "item", "tolist", "numpy", "__float__", "argmax", "argmin":
        _wrap(Tensor, name, after=_copied_out)
    _wrap(Tensor, "detach_", before=lambda tensor: _copied_out(tensor, tensor))
    _wrap(creation, "to_array", after=_copied_out)  # for tensor()
    _wrap(Parameter, "__init__", after=lambda _, new, old=None, *flag: _copied_out(new, old))
