"""What a program does around the engine: steps, clearing, and cutting the graph.

`tensors/watch.py` tells of operations and backward passes. While an observer is on, it also hears
of each function that is marked `@observed`, and of `step` and `zero_grad`. Those two go by their
public names, since a user's own optimizer has no marks.
"""

import functools
import inspect
import threading
from contextlib import ExitStack
from types import FunctionType
from typing import Any, Self

from ..nn import Module
from ..optim.optimizer import Optimizer, all_params
from ..tensors.watch import Watcher, marks, tell, watchers


class Observer(Watcher):
    """A watcher for a `with` block.

    `calling(owner, method, params)` and `called` come around a `step` or `zero_grad`.
    """

    def __enter__(self) -> Self:
        if not _any_observer():
            _listen()
        watchers.append(self)
        return self

    def __exit__(self, *exception: object) -> None:
        if self in watchers:
            watchers.remove(self)
        if not _any_observer():
            _undo.close()


class _Current(threading.local):
    call = ""  # that this thread is inside. Marks are heard only outside any, or in a "step".

    def run(self, call: str, function: Any, args: Any, kwargs: Any) -> Any:
        outer, self.call = self.call, call
        try:
            return function(*args, **kwargs)
        finally:
            self.call = outer


current = _Current()
_undo = ExitStack()  # closing it puts back all that was replaced


def _replace(owner: Any, name: str, new: Any) -> None:
    _undo.callback(setattr, owner, name, getattr(owner, name))
    setattr(owner, name, new)


def _listen_to_mark(function: Any, event: str, first: bool) -> None:
    """Give the function other code, so that it is heard under every name that it has been given."""
    plain = FunctionType(function.__code__, function.__globals__, None, function.__defaults__)
    plain.__kwdefaults__, signature = function.__kwdefaults__, inspect.signature(function)

    def call(*args: Any, **kwargs: Any) -> Any:
        if current.call not in ("", "step"):
            return plain(*args, **kwargs)
        if kwargs or plain.__defaults__:
            bound = signature.bind(*args, **kwargs)
            bound.apply_defaults()
            args, kwargs = bound.args, bound.kwargs
        result = None if first else plain(*args, **kwargs)
        tell(event, args[0], result, *args[1:])
        return current.run(event, plain, args, kwargs) if first else result

    def relay(*args: Any, _to: Any, **kwargs: Any) -> Any:
        return _to(*args, **kwargs)

    _replace(function, "__kwdefaults__", {"_to": call, **(plain.__kwdefaults__ or {})})
    _replace(function, "__code__", relay.__code__.replace(co_name=function.__name__))


def _listen_to_method(kind: Any, method: str) -> None:
    function = getattr(kind, method)

    @functools.wraps(function)
    def call(owner: Any, *args: Any, **kwargs: Any) -> Any:
        only_wraps = kind is not Module and not hasattr(owner, "param_groups")
        if current.call or only_wraps:  # `super().step()` is part of the call that is under way
            return function(owner, *args, **kwargs)
        params = list(owner.parameters()) if kind is Module else all_params(owner.param_groups)
        tell("calling", owner, method, params)
        result = current.run(method, function, (owner, *args), kwargs)
        tell("called", owner, method, params)
        return result

    vars(call)["is_heard"] = True
    _replace(kind, method, call)


def _listen_to_optimizer(kind: Any) -> None:
    for method in "step", "zero_grad":
        if not hasattr(getattr(kind, method), "is_heard"):  # an inherited one may be
            _listen_to_method(kind, method)
    for subclass in kind.__subclasses__():
        _listen_to_optimizer(subclass)


def listen_to_optimizers(base: Any) -> None:
    """Tell of the calls to any subclass, present or future, of our `Optimizer` or of torch's."""
    _listen_to_optimizer(base)
    base.__init_subclass__ = classmethod(_listen_to_optimizer)
    _undo.callback(delattr, base, "__init_subclass__")


def _listen() -> None:
    for mark in marks:
        _listen_to_mark(*mark)
    _listen_to_method(Module, "zero_grad")
    listen_to_optimizers(Optimizer)


def _any_observer() -> bool:
    return any(isinstance(watcher, Observer) for watcher in watchers.copy())
