"""Checking a backward against finite differences."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from ..compat.caller import warn
from ..compat.lacking import torch_keywords
from ..core.ops import Array
from ..tensors import Tensor
from ..tensors.creation import zeros_like
from ..tensors.passes import several
from .functional import blocks
from .gradients import grad


class GradcheckError(RuntimeError):
    """The gradients of backward and of finite differences disagree."""


@torch_keywords
def gradcheck(
    func: Callable[..., Any],
    inputs: Any,
    *,
    eps: float = 1e-6,
    atol: float = 1e-5,
    rtol: float = 1e-3,
    raise_exception: bool = True,
) -> bool:
    """Check backward against nudging each input element by `eps`. The inputs should be float64."""
    inputs = several(inputs)
    fault = next(_faults(lambda: several(func(*inputs)), _variables(inputs), eps, atol, rtol), "")
    if fault and raise_exception:
        raise GradcheckError(fault)
    return not fault


def gradgradcheck(
    func: Callable[..., Any], inputs: Any, grad_outputs: Any = None, **options: Any
) -> bool:
    """`gradcheck` of the backward pass itself, and so of second derivatives."""
    inputs = several(inputs)
    variables = _variables(inputs)

    def outputs() -> list[Tensor]:
        return [y for y in several(func(*inputs)) if y.requires_grad]

    def gradients(*_: Any) -> list[Tensor]:
        found = grad(outputs(), variables, grad_outputs, create_graph=True, allow_unused=True)
        return [g for g in found if g is not None]

    if grad_outputs is None:
        grad_outputs = [zeros_like(y).uniform_(-1, 1).requires_grad_() for y in outputs()]
    return gradcheck(gradients, inputs + several(grad_outputs), **options)


def _variables(inputs: tuple[Any, ...]) -> list[Tensor]:
    variables = [x for x in inputs if isinstance(x, Tensor) and x.requires_grad]
    if not variables:
        raise ValueError("gradcheck expects at least one input tensor to require gradient")
    if any(x._array.dtype != np.float64 for x in variables):
        warn("an input is not float64, so rounding will likely fail this check: use .double()")
    return variables


def _faults(run: Any, variables: Any, eps: float, atol: float, rtol: float) -> Iterator[str]:
    outputs = run()
    # Outputs outside the graph are let be, unless all are: then nothing may move them.
    checked = [i for i, y in enumerate(outputs) if y.requires_grad]
    checked = checked or [i for i, y in enumerate(outputs) if y.is_floating_point()]
    for position, x in enumerate(variables):
        above = [_nudged(run, x._array, index, eps) for index in np.ndindex(x.shape)]
        below = [_nudged(run, x._array, index, -eps) for index in np.ndindex(x.shape)]
        for i in checked:
            y, analytical = outputs[i], blocks(outputs[i], [x])[0]._array
            rises = np.array([high[i] - low[i] for high, low in zip(above, below)])
            numerical = rises.T.reshape(analytical.shape) / (2 * eps)
            if not np.allclose(analytical, numerical, rtol, atol):
                yield (
                    f"Jacobian mismatch for output {i} with respect to input {position},\n"
                    f"numerical:\n{numerical}\nanalytical:\n{analytical}"
                )
            if not np.array_equal(analytical, blocks(y, [x])[0]._array):
                yield "Backward is not reentrant: run twice, it gave two different gradients"
            if y.requires_grad and not _keeps_zeros(y, x):
                yield "backward not multiplied by grad_output: the chain rule needs that factor"


def _nudged(run: Any, x: Array, index: tuple[int, ...], step: float) -> list[Array]:
    """Each output's values, with one element of `x` moved by `step`."""
    value = x[index]
    try:
        x[index] = value + step
        return [y.detach().double().numpy().flatten() for y in run()]
    finally:
        x[index] = value


def _keeps_zeros(y: Tensor, x: Tensor) -> bool:
    """The Jacobian was found with gradients of 1, which hide a forgotten `* grad`. 0 shows it."""
    (found,) = grad(y, x, zeros_like(y), retain_graph=True, materialize_grads=True)
    return not found.to_dense()._array.any()
