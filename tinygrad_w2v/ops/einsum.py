"""Products and sums written in index notation."""

from collections.abc import Sequence

import numpy as np

from ..engine.arrays import Array
from ..engine.graph import Grads, Op


class Einsum(Op):
    """Y = Σ A ⊙ B ⊙ … over the letters that Y lacks, so dA = the same sum with dY in A's place."""

    def __init__(self, terms: list[str], result: str) -> None:
        self.terms, self.result = terms, result

    def forward(self, *arrays: Array) -> Array:
        self.saved = arrays
        return _contract(self.terms, arrays, self.result).copy()  # numpy may return a view

    def backward(self, grad: Array) -> Grads:
        return [source and self._grad_for(i, grad) for i, source in enumerate(self.sources)]

    def _grad_for(self, position: int, grad: Array) -> Array:
        terms, arrays = [*self.terms, self.result], [*self.saved, grad]
        own, shape = terms.pop(position), arrays.pop(position).shape
        known = "".join(letter for letter in own if letter in "".join(terms))
        summed_away = [axis for axis, letter in enumerate(own) if letter not in known]
        return np.expand_dims(_contract(terms, arrays, known), summed_away) + np.zeros(
            shape, grad.dtype
        )


def _contract(terms: list[str], arrays: Sequence[Array], result: str) -> Array:
    large = max(array.size for array in arrays) > 4096  # planning the order takes a while
    return np.einsum(f"{','.join(terms)}->{result}", *arrays, optimize=large)
