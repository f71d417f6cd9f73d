"""Each parameter takes a step downhill."""

from collections.abc import Iterable

from .ops import Array
from .tensor import Tensor


class SGD:
    """Gradient descent, with the learning rate `lr`.

    It holds the model's own parameters, and `backward()` leaves each gradient on its parameter.
    That is why `step()` needs no arguments, and never sees the loss.
    """

    def __init__(self, params: Iterable[Tensor], lr: float) -> None:
        self.params, self.lr = list(params), lr
        if not self.params:
            raise ValueError("there are no parameters to train")

    def step(self) -> None:
        for param in self.params:
            if param.grad is not None:  # None: it had no part in the loss
                descend(param._array, param.grad._array, self.lr)


def descend(weight: Array, grad: Array, lr: float) -> None:
    """The gradient points uphill, so go the other way. `-=` changes the model's own array."""
    weight -= lr * grad
