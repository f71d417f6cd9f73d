"""Limiting gradients, between `backward()` and `step()`."""

from collections.abc import Iterable

from ...compat.lacking import torch_keywords
from ...tensors import Tensor
from ...tensors.creation import tensor
from ...tensors.families.joining import stack
from ...tensors.watch import observed


@observed("clipping")
def _grads(parameters: Tensor | Iterable[Tensor]) -> list[Tensor]:
    parameters = [parameters] if isinstance(parameters, Tensor) else parameters
    return [parameter.grad for parameter in parameters if parameter.grad is not None]


@torch_keywords
def clip_grad_norm_(
    parameters: Tensor | Iterable[Tensor],
    max_norm: float,
    norm_type: float = 2.0,
    error_if_nonfinite: bool = False,
) -> Tensor:
    """Shorten the gradients, taken as one vector, to `max_norm`. Returns their length before."""
    grads, p = _grads(parameters), float(norm_type)
    if not grads:
        return tensor(0.0)
    total = stack([grad.norm(p) for grad in grads]).norm(p)
    if error_if_nonfinite and not total.isfinite():
        raise RuntimeError(
            "The total norm of the gradients is non-finite, so it cannot be clipped."
        )
    scale = (max_norm / (total + 1e-6)).clamp(max=1.0).item()
    for grad in grads:
        grad.mul_(scale)
    return total


@torch_keywords
def clip_grad_value_(parameters: Tensor | Iterable[Tensor], clip_value: float) -> None:
    """Hold every element of the gradients within ±`clip_value`."""
    for grad in _grads(parameters):
        grad.clamp_(-float(clip_value), float(clip_value))
