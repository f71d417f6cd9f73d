"""A model finds its own parameters, by looking through its attributes."""

from collections.abc import Iterable, Iterator
from typing import Any

from .tensor import Tensor


class Parameter(Tensor):
    """A tensor to be trained. Its type is what tells a `Module` so."""

    def __init__(self, tensor: Tensor, requires_grad: bool = True) -> None:
        super().__init__(tensor._array.copy(), requires_grad)  # training will write to it


class Module:
    """A model, or a part of one. A subclass sets its attributes and writes `forward`."""

    forward: Any  # the subclass's method

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        return self.forward(*args, **kwargs)

    def _members(self) -> Iterable[Any]:
        """All that was assigned as `self.name = ...`. The full library keeps these elsewhere."""
        return vars(self).values()

    def parameters(self) -> Iterator[Any]:
        """The parameters here and in inner modules. Those kept in a plain list are not found."""
        found: list[Parameter] = []
        for member in self._members():
            if isinstance(member, Parameter):
                found.append(member)
            elif isinstance(member, Module):
                found += member.parameters()
        return iter(dict.fromkeys(found))  # drop repeats, or a shared one would step twice

    def zero_grad(self) -> None:
        """Forget the gradients, or the next `backward()` would add to them."""
        for parameter in self.parameters():
            parameter.grad = None
