"""What each answer is tried on. The expected values come from nudging the inputs, or are known.

A case is a few lines of code, as the learner is shown them, and the value that the last line should
have. It needs only the answers to its own exercise and the earlier ones.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np

from ...core import ops
from ...core.ops import Array, Shape


def cases_of(exercise: Any) -> Iterator[tuple[str, Any]]:
    """The cases that the course lists, or else those that it has inputs for."""
    for code, expected in getattr(exercise, "cases", []):
        yield f"{exercise.setup}\n{code}".strip(), expected
    for inputs in getattr(exercise, "inputs", []):
        yield from _formula_cases(getattr(ops, exercise.function), inputs)


def _formula_cases(op: ops.Op, inputs: list[Any]) -> Iterator[tuple[str, Array]]:
    arguments: list[Any] = [tuple(x) if isinstance(x, list) else x for x in inputs]
    places = range(len(op.derivatives))  # the arguments after these are options
    for place in places:
        arguments[place] = _numbers(arguments[place], place)
    dy, names = _numbers(op.forward(*arguments).shape, 2), op.names[1:]
    given = "\n".join(f"{n} = {_spell(x)}" for n, x in zip([*names, "dy"], [*arguments, dy]))
    for place in places:
        ask = f"gradient_of(ops.{op.name}, {names[place]!r}, dy, {', '.join(names)})"
        yield f"{given}\n{ask}", _slopes(op, dy, arguments, place)


def gradient_of(op: ops.Op, name: str, dy: Array, *arguments: Any) -> Any:
    """What the learner's formula for the input `name` gives, with no graph around it."""
    derivative = op.derivatives[op.names.index(name) - 1]
    values = [op.forward(*arguments), *arguments]
    dy.flags.writeable = False  # in a graph, another node may hold it too
    return derivative.formula(dy, *derivative.pick(values))


def _numbers(shape: Shape, start: int) -> Array:
    """Small whole numbers, easy to work with by hand. None is 1, which would hide a lost factor."""
    return np.resize(np.roll([2.0, 3, 5, 4, 7, 6, 3], -2 * start), shape)


def _slopes(op: ops.Op, dy: Array, arguments: list[Any], place: int) -> Array:
    """How fast (y * dy).sum() changes with each element of one argument."""
    x = arguments[place]
    nudges = 1e-6 * np.eye(x.size).reshape(x.size, *x.shape)

    def loss(x: Array) -> float:
        return np.sum(op.forward(*arguments[:place], x, *arguments[place + 1 :]) * dy)

    return np.reshape([(loss(x + nudge) - loss(x - nudge)) / 2e-6 for nudge in nudges], x.shape)


def _spell(value: Any) -> str:
    return f"array({value.tolist()})" if isinstance(value, np.ndarray) else str(value)
