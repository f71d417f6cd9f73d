"""Layers without weights. Each keeps some settings, and calls its function with them."""

from typing import Any

from ...tensors import Tensor
from .. import functional as F
from ..functional.layers import probability
from .layer import FunctionLayer


class ReLU(FunctionLayer, function=F.relu):
    """max(x, 0)."""


class LeakyReLU(FunctionLayer, function=F.leaky_relu, shown="negative_slope"):
    """x where it is positive, and `negative_slope` · x elsewhere."""


class ELU(FunctionLayer, function=F.elu, shown="alpha"):
    """x where it is positive, and alpha · (exp(x) − 1) elsewhere."""


class GELU(FunctionLayer, function=F.gelu, shown="approximate"):
    """x times the chance that a standard normal number is below x: a smooth `ReLU`."""


class SiLU(FunctionLayer, function=F.silu):
    """x · sigmoid(x): a smooth `ReLU`."""


class Softplus(FunctionLayer, function=F.softplus, shown="beta threshold"):
    """log(1 + exp(x)): a smooth `ReLU`."""


class Tanh(FunctionLayer, function=lambda input: F.tanh(input)):
    """Squashes each number into (−1, 1)."""


class Sigmoid(FunctionLayer, function=lambda input: F.sigmoid(input)):
    """1 / (1 + exp(−x)): squashes each number into (0, 1)."""


class LogSigmoid(FunctionLayer, function=F.logsigmoid):
    """log(sigmoid(x)), without overflow."""


class Softmax(FunctionLayer, function=F.softmax, takes="dim", shown="dim"):
    """Turns scores into probabilities that add up to 1 along `dim`."""


class LogSoftmax(FunctionLayer, function=F.log_softmax, takes="dim", shown="dim"):
    """log(softmax(x)), without overflow."""


class CosineSimilarity(FunctionLayer, function=F.cosine_similarity, takes="dim eps"):
    """The cosine of the angle between two inputs' vectors, which lie along `dim`."""


def _flatten(input: Tensor, start_dim: int = 1, end_dim: int = -1) -> Tensor:
    return input.flatten(start_dim, end_dim)


class Flatten(FunctionLayer, function=_flatten, shown="start_dim end_dim"):
    """Merges dimensions into one: by default, all but the batch's."""


class Dropout(FunctionLayer, function=F.dropout, takes="p inplace", shown="p inplace"):
    """In training, zeroes each element with probability `p`, and scales the rest to make up."""

    def _keep(self, **settings: Any) -> None:
        self.p, self.inplace = probability(settings["p"]), settings["inplace"]


class Dropout2d(Dropout, function=F.dropout2d, takes="p inplace", shown="p inplace"):
    """Like `Dropout`, for whole channels: a pixel's neighbours would give it away."""
