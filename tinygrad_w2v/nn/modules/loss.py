"""Losses as modules. Each keeps some settings, and calls its function with them."""

from typing import Any

from .. import functional as F
from ..functional.losses import chosen_reduction
from .layer import FunctionLayer


def _loss(size_average: Any = None, reduce: Any = None, reduction: str = "mean") -> None:
    """The settings that every loss has, for users who extend `_Loss` itself."""


class _Loss(FunctionLayer, function=_loss):
    def _keep(self, size_average: Any = None, reduce: Any = None, **settings: Any) -> None:
        self.reduction = chosen_reduction(size_average, reduce, settings.pop("reduction"))
        for name, value in settings.items():
            (self.register_buffer if name.endswith("weight") else self.__setattr__)(name, value)


class MSELoss(_Loss, function=F.mse_loss):
    """The mean of (input − target)²."""


class L1Loss(_Loss, function=F.l1_loss):
    """The mean of |input − target|."""


class BCELoss(_Loss, function=F.binary_cross_entropy):
    """Cross entropy for yes-or-no targets. Give it probabilities, such as a sigmoid's."""


class BCEWithLogitsLoss(_Loss, function=F.binary_cross_entropy_with_logits):
    """Sigmoid and `BCELoss` in one: give it raw scores, not probabilities."""


class NLLLoss(_Loss, function=F.nll_loss):
    """−input at the target class. Give it log-probabilities, such as `LogSoftmax`'s."""


class CrossEntropyLoss(_Loss, function=F.cross_entropy):
    """Softmax and negative log-likelihood in one: give it raw scores, not probabilities."""


class SmoothL1Loss(_Loss, function=F.smooth_l1_loss):
    """Like `MSELoss` for errors below `beta`, and like `L1Loss` for larger ones."""


class KLDivLoss(_Loss, function=F.kl_div):
    """How far the input's log-probabilities are from the target's probabilities."""
