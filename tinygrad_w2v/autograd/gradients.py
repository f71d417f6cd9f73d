"""Gradients on request: from several outputs, or without touching `.grad`."""

from collections.abc import Iterable
from typing import Any

from ..compat.lacking import torch_keywords
from ..core.graph import Node
from ..tensors import Tensor
from ..tensors.creation import zeros_like
from ..tensors.grad_mode import set_grad_enabled
from ..tensors.gradients import gradient_for
from ..tensors.passes import filling, nodes_of, run_backward, several

Tensors = Tensor | Iterable[Tensor]


def _seeds(outputs: Tensors, gradients: Tensors | None, create_graph: bool) -> dict[Node, Any]:
    outputs = several(outputs)
    given = (None,) * len(outputs) if gradients is None else several(gradients)
    if len(given) != len(outputs):
        raise RuntimeError(f"got {len(outputs)} tensors and {len(given)} gradients")
    seeds: dict[Node, Any] = {}
    for output, gradient in zip(outputs, given):
        node, seed = output._graph_node(), output._seed(gradient, create_graph)
        with set_grad_enabled(create_graph):
            seeds[node] = seeds[node] + seed if node in seeds else seed
    return seeds


@torch_keywords
def backward(
    tensors: Tensors,
    grad_tensors: Tensors | None = None,
    retain_graph: bool | None = None,
    create_graph: bool = False,
    *,
    inputs: Tensors | None = None,
) -> None:
    """`Tensor.backward`, from several tensors in one pass."""
    seeds = _seeds(tensors, grad_tensors, create_graph)
    run_backward(seeds, retain_graph, create_graph, None if inputs is None else filling(inputs))


@torch_keywords
def grad(
    outputs: Tensors,
    inputs: Tensors,
    grad_outputs: Tensors | None = None,
    retain_graph: bool | None = None,
    create_graph: bool = False,
    only_inputs: bool = True,  # torch too takes this and has no use for it
    allow_unused: bool | None = None,
    *,
    materialize_grads: bool = False,
) -> tuple[Any, ...]:
    """Return the gradient of `outputs` for each of `inputs`. No leaf's `.grad` changes.

    With `create_graph`, the results can be differentiated in turn.
    """
    inputs, seeds = several(inputs), _seeds(outputs, grad_outputs, create_graph)
    nodes, found = nodes_of(inputs), {}
    tensors = dict(zip(nodes, inputs))

    def arrive(node: Node, dy: Any) -> None:
        found[node] = gradient_for(tensors[node], dy)

    run_backward(seeds, retain_graph, create_graph, (tensors, arrive))
    if materialize_grads:
        for node in tensors.keys() - found.keys():
            found[node] = zeros_like(tensors[node], requires_grad=create_graph)
    if len(found) < len(tensors) and not allow_unused:
        raise RuntimeError(
            "One of the differentiated Tensors appears to not have been used in the graph. "
            "Set allow_unused=True to get None for it."
        )
    return tuple(map(found.get, nodes))
