"""What each answer is tried on. The expected values come from nudging the inputs, or are known.

A case is a few lines of code, as the learner is shown them, and the value that the last line should
have. It needs only the answers to its own exercise and the earlier ones.
"""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from ...core import ops
from ...core.ops import Array, Shape

Cases = Iterator[tuple[str, Any]]

# For each operation, the shapes of some inputs, and the options that go with them.
_INPUTS: dict[str, list[tuple[list[Shape], list[Any]]]] = {
    "mul": [([shape, shape], []) for shape in [(2,), (2, 3), ()]],
    "log": [([(2,)], []), ([(2, 3)], [])],
    "sum": [([shape], [shape]) for shape in [(2,), (2, 3), (2, 1, 2), ()]],
    "matmul": [([(2, 2), (2, 2)], []), ([(2, 3), (3, 4)], []), ([(1, 2), (2, 1)], [])],
    "softmax": [([x], [axis]) for x in [(2, 2), (3,), (2, 3, 2)] for axis in range(len(x))[::-1]],
}
_INPUTS["softmax"] += [([(2, 3)], [-1])]


def cases_of(exercise: Any) -> Cases:
    if exercise.function in _INPUTS:
        return _formula_cases(exercise.function)
    if exercise.function == "unbroadcast":
        return _unbroadcast_cases()
    return ((f"{exercise.setup}\n{code}", expected) for code, expected in exercise.cases)


def gradient_of(op: ops.Op, name: str, dy: Array, *arguments: Any) -> Any:
    """What the learner's formula for the input `name` gives, with no graph around it."""
    derivative = op.derivatives[op.names.index(name) - 1]
    values = [op.forward(*arguments), *arguments]
    dy.flags.writeable = False  # in a graph, another node may hold it too
    return derivative.formula(dy, *[values[place] for place in derivative.needs])


def _numbers(shape: Shape, start: int) -> Array:
    """Small whole numbers, easy to work with by hand. None is 1, which would hide a lost factor."""
    return np.resize(np.roll([2.0, 3, 5, 4, 7, 6, 3], -2 * start), shape)


def _slopes(function: Callable[..., Any], dy: Any, arguments: list[Any], place: int) -> Array:
    """How fast (function(*arguments) * dy).sum() changes with each element of one argument."""
    x = arguments[place]
    nudges = 1e-6 * np.eye(x.size).reshape(x.size, *x.shape)

    def loss(x: Array) -> float:
        return np.sum(function(*arguments[:place], x, *arguments[place + 1 :]) * dy)

    return np.reshape([(loss(x + nudge) - loss(x - nudge)) / 2e-6 for nudge in nudges], x.shape)


def _spell(value: Any) -> str:
    return f"array({value.tolist()})" if isinstance(value, np.ndarray) else str(value)


def _formula_cases(name: str) -> Cases:
    op = getattr(ops, name)
    for shapes, options in _INPUTS[name]:
        arguments = [_numbers(shape, place) for place, shape in enumerate(shapes)] + options
        dy, names = _numbers(op.forward(*arguments).shape, 2), op.names[1:]
        given = "\n".join(f"{n} = {_spell(x)}" for n, x in zip([*names, "dy"], [*arguments, dy]))
        for place in range(len(shapes)):
            ask = f"gradient_of(ops.{name}, {names[place]!r}, dy, {', '.join(names)})"
            yield f"{given}\n{ask}", _slopes(op.forward, dy, arguments, place)


def _unbroadcast_cases() -> Cases:
    for large in (2, 3), (2, 2), (2, 1, 3), (2, 2, 2):
        grad = _numbers(large, 3)
        for mask in np.ndindex((2,) * len(large)):  # which axes were stretched
            for start in 1, 0, 2, 3:  # and how many are new
                shape = tuple(1 if was else size for was, size in zip(mask, large))[start:]
                expected = _slopes(np.positive, grad, [np.zeros(shape)], 0)
                yield f"graph.unbroadcast({_spell(grad)}, {shape})", expected


def count_visits(tensor: Any) -> list[Array]:
    """A list that grows by one with each visit to the tensor's node."""
    visits: Any = []
    backward = tensor._node.backward
    tensor._node.backward = lambda dy: visits.append(dy) or backward(dy)
    return visits
