"""Whole matrices of derivatives, of a function at a point."""

from collections.abc import Callable
from typing import Any

from ..tensors import Tensor
from ..tensors.creation import zeros_like
from ..tensors.families.joining import stack
from ..tensors.grad_mode import enable_grad
from .gradients import grad


def _as_tuple(value: Any) -> tuple[Tensor, ...]:
    values = value if isinstance(value, tuple) else (value,)
    if not all(isinstance(x, Tensor) for x in values):
        raise TypeError("the inputs and outputs must each be a Tensor or a tuple of Tensors")
    return values


def blocks(y: Tensor, inputs: Any, create_graph: bool = False, strict: bool = False) -> list[Any]:
    """d(y) / d(x) for each input, of shape `y.shape + x.shape`: a backward pass per element."""
    if strict and not y.requires_grad:
        raise RuntimeError("an output is independent of all inputs, which strict=True forbids")
    rows = []
    for element in y.reshape(-1) if y.requires_grad else ():
        found = grad(element, inputs, None, True, create_graph, allow_unused=not strict)
        rows.append([zeros_like(x) if g is None else g.to_dense() for x, g in zip(inputs, found)])
    if not rows:
        return [x.new_zeros(y.shape + x.shape) for x in inputs]
    return [stack(column).view(y.shape + x.shape) for x, column in zip(inputs, zip(*rows))]


@enable_grad()
def jacobian(
    func: Callable[..., Any],
    inputs: Any,
    create_graph: bool = False,
    strict: bool = False,
    vectorize: bool = False,
) -> Any:
    """The derivative of each element of `func(*inputs)` by each element of the inputs.

    Tuples of outputs and of inputs give tuples, outputs outermost. `vectorize` only changes how
    torch gets the same numbers.
    """
    points = [
        x.clone() if create_graph and x.requires_grad else x.detach().requires_grad_()
        for x in _as_tuple(inputs)
    ]
    outputs = func(*points)
    rows = [tuple(blocks(y, points, create_graph, strict)) for y in _as_tuple(outputs)]
    shaped = rows if isinstance(inputs, tuple) else [row[0] for row in rows]
    return tuple(shaped) if isinstance(outputs, tuple) else shaped[0]


def hessian(
    func: Callable[..., Any],
    inputs: Any,
    create_graph: bool = False,
    strict: bool = False,
    vectorize: bool = False,
) -> Any:
    """The second derivatives of a function that gives one number: its gradient's `jacobian`."""

    def number(*points: Tensor) -> Tensor:
        if not isinstance(y := func(*points), Tensor) or y.numel() != 1:
            raise RuntimeError("the function given to hessian should return a single number")
        return y.view(())

    def gradient(*points: Tensor) -> Any:
        return jacobian(number, points if isinstance(inputs, tuple) else points[0], True, strict)

    return jacobian(gradient, inputs, create_graph, strict)
