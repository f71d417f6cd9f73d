"""The bends between layers, without which they would all add up to one matrix."""

import math

import numpy as np

from ...compat.lacking import not_tensors, torch_keywords
from ...core.ops import Array, op
from ...tensors import Tensor
from ...tensors.arrays import evaluate
from ...tensors.families.elementwise import erf, sigmoid
from ...tensors.traced import Kept


def relu(input: Tensor, inplace: bool = False) -> Tensor:
    """`max(x, 0)`."""
    if not isinstance(input, Tensor):
        raise not_tensors("relu", input)
    return input.relu_() if inplace else input.relu()


@op(x=lambda dy, x, slope: evaluate(_sloped, dy, x, slope))
def _leaky_relu(x: Array, slope: float) -> Array:
    return _sloped.forward(x, x, slope)


@op(x=lambda dy, gate, slope: evaluate(_sloped, dy, gate, slope), gate=lambda dy: np.zeros_like(dy))
def _sloped(x: Array, gate: Array, slope: float) -> Array:
    return np.where(gate > 0, x, x * slope)


@torch_keywords
def leaky_relu(input: Tensor, negative_slope: float = 0.01, inplace: bool = False) -> Tensor:
    """`x` where it is positive, and `x * negative_slope` elsewhere."""
    if inplace:
        return input._update(leaky_relu, negative_slope)
    input._require_floating("leaky_relu", NotImplementedError)
    return input._apply(_leaky_relu, [input], float(negative_slope))


@op(x=lambda dy, x: dy * evaluate(sigmoid, -x))
def log_sigmoid(x: Array) -> Array:
    rest = np.asarray(-np.abs(x))
    np.exp(rest, rest)  # this exp cannot overflow
    return np.subtract(x.clip(-np.inf, 0), np.log1p(rest, rest), rest)


def logsigmoid(input: Tensor) -> Tensor:
    """`log(sigmoid(x))`, without underflow."""
    if not isinstance(input, Tensor):
        raise not_tensors("logsigmoid", input)
    input._require_floating("logsigmoid", NotImplementedError)
    return input._apply(log_sigmoid, [input])


@torch_keywords
def softplus(input: Tensor, beta: float = 1.0, threshold: float = 20.0) -> Tensor:
    """`log(1 + exp(beta * x)) / beta`: a smooth `relu`."""
    input._require_floating("softplus", NotImplementedError)
    return input.where(input * beta > threshold, logsigmoid(input * -beta) / -beta)


@op(x=lambda dy, x, kept: dy * (kept.chance + np.exp(x * x * -0.5) * x / math.sqrt(2 * math.pi)))
def _gelu(x: Array, kept: Kept) -> Array:
    kept.chance = (evaluate(erf, x * math.sqrt(0.5)) + 1) * 0.5
    return x * kept.chance


def gelu(input: Tensor, approximate: str = "none") -> Tensor:
    """x times the chance that a standard normal number is below x."""
    x = input
    if approximate == "tanh":
        return 0.5 * x * (1 + (math.sqrt(2 / math.pi) * (x + 0.044715 * x * x * x)).tanh())
    if approximate != "none":
        raise RuntimeError("approximate argument must be either none or tanh.")
    x._require_floating("gelu", NotImplementedError)
    return x._apply_fused(_gelu, [x])


def silu(input: Tensor, inplace: bool = False) -> Tensor:
    """x · sigmoid(x)."""
    return input.copy_(silu(input.clone())) if inplace else input * input.sigmoid()


def elu(input: Tensor, alpha: float = 1.0, inplace: bool = False) -> Tensor:
    """x where it is positive, and alpha · (exp(x) − 1) elsewhere."""
    if inplace:
        return input.copy_(elu(input.clone(), alpha))
    return input.where(input > 0, alpha * (input.clamp(max=0).exp() - 1))
