"""torch's switches for recording: the core's `no_grad` and its kin, as decorators too."""

import functools
import inspect
from collections.abc import Callable, Generator
from typing import Any, TypeVar, cast

from .. import core
from ..core.graph import mode

__all__ = ["no_grad", "enable_grad", "set_grad_enabled", "is_grad_enabled", "inference_mode"]

Function = TypeVar("Function", bound=Callable[..., Any])


def is_grad_enabled() -> bool:
    """Whether operations on this thread are being recorded."""
    return mode.recording


class _Switch(core.no_grad):
    """Sets the mode inside a `with` block or, as a decorator, inside a function."""

    recording: bool

    def __call__(self, function: Function) -> Function:
        @functools.wraps(function)
        def call(*args: Any, **kwargs: Any) -> Any:
            with set_grad_enabled(self.recording):
                return function(*args, **kwargs)

        @functools.wraps(function)
        def generate(*args: Any, **kwargs: Any) -> Generator[Any, Any, Any]:
            # The caller's own mode holds between one item and the next.
            generator = function(*args, **kwargs)
            resume, reply = generator.send, None
            while True:
                try:
                    item = self(resume)(reply)
                except StopIteration as end:
                    return end.value
                try:
                    resume, reply = generator.send, (yield item)
                except BaseException as error:
                    resume, reply = generator.throw, error

        return cast(Function, generate if inspect.isgeneratorfunction(function) else call)


class _FixedSwitch(_Switch):
    def __new__(cls, function: Any = None) -> Any:
        switch = object.__new__(cls)
        return switch if function is None else switch(function)  # `@no_grad` with no brackets


class no_grad(_FixedSwitch):
    """Compute without recording, as when updating weights or evaluating a model."""

    recording = False


class enable_grad(_FixedSwitch):
    """Record again inside a `no_grad` block."""

    recording = True

    def __enter__(self) -> None:
        self.before, mode.recording = mode.recording, True


class set_grad_enabled(_Switch):
    """Set the mode at once. Used in a `with`, it is set back at the end."""

    def __init__(self, mode: bool) -> None:
        self.recording = bool(mode)
        super().__enter__()
        self.__enter__()

    def __enter__(self) -> None:
        mode.recording = self.recording

    def __call__(self, function: Function) -> Function:
        self.__exit__()
        return super().__call__(function)


def inference_mode(mode: Any = True) -> Any:
    """`no_grad` under its newer name, which takes a switch."""
    return no_grad(mode) if callable(mode) else no_grad() if mode else enable_grad()
