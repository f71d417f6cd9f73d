"""Gradients on request: from several outputs, without touching `.grad`, or checked."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any

import numpy as np

from .._creation import zeros_like
from .._tensor import Tensor
from ..compat.lacking import lacks, torch_keywords
from ..engine import backward as engine
from ..engine.arrays import Array, quiet_here
from ..engine.gradients import accumulate, shared
from ..engine.graph import Grads, Node
from ..engine.walk import behind

Tensors = Tensor | Iterable[Tensor]


def _several(tensors: Any) -> tuple[Any, ...]:
    return (tensors,) if isinstance(tensors, Tensor) else tuple(tensors)


def _seeds(outputs: Tensors, gradients: Tensors | None) -> dict[Node, Any]:
    outputs = _several(outputs)
    given = (None,) * len(outputs) if gradients is None else _several(gradients)
    if len(given) != len(outputs):
        raise RuntimeError(f"got {len(outputs)} tensors and {len(given)} gradients")
    seeds: dict[Node, Any] = {}
    for output, gradient in zip(outputs, given):
        node, seed = output._seed(gradient)
        seeds[node] = accumulate(seeds[node], seed) if node in seeds else seed
    return seeds


@torch_keywords
def backward(
    tensors: Tensors, grad_tensors: Tensors | None = None, retain_graph: bool | None = None
) -> None:
    """`Tensor.backward`, from several tensors in one pass."""
    quiet_here().run(engine.backward, _seeds(tensors, grad_tensors), bool(retain_graph))


def _leading_to(targets: Iterable[Node], roots: Iterable[Node]) -> set[Node]:
    """The nodes behind `roots` that have one of `targets` behind them."""
    reached, leading = set(targets), set()
    for node in sorted(behind(*roots), key=lambda node: -node.order):  # oldest first
        if not reached.isdisjoint(node.sources):
            reached.add(node)
            leading.add(node)
    return leading


@torch_keywords
def grad(
    outputs: Tensors,
    inputs: Tensors,
    grad_outputs: Tensors | None = None,
    retain_graph: bool | None = None,
    create_graph: bool = False,
    *,
    allow_unused: bool | None = None,
    materialize_grads: bool = False,
) -> tuple[Any, ...]:
    """Return the gradient of `outputs` for each of `inputs`. No leaf's `.grad` changes."""
    if create_graph:
        raise lacks("create_graph")
    inputs, seeds = _several(inputs), _seeds(outputs, grad_outputs)
    nodes: list[Any] = [x._current_node() for x in inputs]
    if None in nodes:
        raise RuntimeError("One of the differentiated Tensors does not require grad")
    found: dict[Node, Any] = dict.fromkeys(nodes)
    needed = _leading_to(found, seeds)

    def visit(node: Node, grad: Any, retain_graph: bool) -> Grads:
        if node in found or node in needed:
            for hook in node.hooks:
                grad = hook(grad)
        if node in found:
            found[node] = grad = shared(grad) if node in needed else grad
        return engine.visit(node, grad, retain_graph, hooks=False) if node in needed else ()

    quiet_here().run(engine.backward, seeds, bool(retain_graph), visit)
    results = []
    for x, node in zip(inputs, nodes):
        result = x.detach()  # a stand-in, whose .grad gets memory of its own
        if found[node] is not None:
            result._add_to_grad(found[node])
            found[node] = shared(found[node])
        elif materialize_grads:
            result._grad = zeros_like(x)
        elif not allow_unused:
            raise RuntimeError(
                "One of the differentiated Tensors appears to not have been used in the graph. "
                "Set allow_unused=True to get None for it."
            )
        results.append(result._grad)
    return tuple(results)


class GradcheckError(RuntimeError):
    """The gradients of backward and of finite differences disagree."""


@torch_keywords
def gradcheck(
    func: Callable[..., Any],
    inputs: Tensor | Sequence[Any],
    *,
    eps: float = 1e-6,
    atol: float = 1e-5,
    rtol: float = 1e-3,
    raise_exception: bool = True,
) -> bool:
    """Check backward against nudging each input element by `eps`. The inputs should be float64."""
    inputs = _several(inputs)
    variables = [x for x in inputs if isinstance(x, Tensor) and x.requires_grad]
    if not variables:
        raise ValueError("gradcheck expects at least one input tensor to require gradient")

    def outputs() -> list[Tensor]:
        return [y for y in _several(func(*inputs)) if y.is_floating_point()]

    def flat_outputs() -> Array:
        return np.concatenate([y._array.reshape(-1) for y in outputs()])

    for position, x in enumerate(variables):
        analytical = np.array([row for y in outputs() for row in _jacobian(y, x)])
        numerical = np.zeros((len(analytical), x.numel()))
        for column, index in enumerate(np.ndindex(x.shape)):
            value = x._array[index]
            for step in eps, -eps:
                x._array[index] = value + step
                numerical[:, column] += flat_outputs() / (2 * step)
            x._array[index] = value
        if numerical.size and not np.allclose(analytical, numerical, rtol, atol):
            if not raise_exception:
                return False
            raise GradcheckError(
                f"Jacobian mismatch for input {position} ({x.dtype}),\n"
                f"numerical:\n{numerical}\nanalytical:\n{analytical}"
            )
    return True


def _jacobian(y: Tensor, x: Tensor) -> Iterable[Array]:
    """For each element of `y`, its gradient for `x`, flat."""
    for index in np.ndindex(y.shape):
        seed, row = zeros_like(y), zeros_like(x)
        seed._array[index] = 1
        if y.requires_grad:
            (row,) = grad(y, x, seed, retain_graph=True, materialize_grads=True)
        yield row.to_dense()._array.reshape(-1)
