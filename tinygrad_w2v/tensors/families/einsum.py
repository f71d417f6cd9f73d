"""Products and sums in index notation, taken two operands at a time."""

from typing import Any

import numpy as np

from ..arrays import evaluate
from ..base import Array, Tensor, lacks, op, torch_keywords
from ..promotion import mixed_dtypes


@op(
    a=lambda dy, b, terms: evaluate(contract, dy, b, (terms[2], terms[1], terms[0])),
    b=lambda dy, a, terms: evaluate(contract, dy, a, (terms[2], terms[0], terms[1])),
)
def contract(a: Array, b: Array, terms: tuple[str, str, str]) -> Array:
    """`terms` has the letters of a, b and the result. Each letter is in two of them at least."""
    large = max(a.size, b.size) > 4096  # planning takes a while
    return np.asarray(np.einsum("{},{}->{}".format(*terms), a, b, optimize=large), order="C")


@torch_keywords
def einsum(equation: str, *operands: Any) -> Tensor:
    """A sum of products in index notation, such as "bd,bkd->bk"."""
    if len(operands) == 1 and isinstance(operands[0], (list, tuple)):
        operands = tuple(operands[0])
    inputs, arrow, result = equation.replace(" ", "").partition("->")
    terms = inputs.split(",")
    if "." in equation or any(len(set(term)) < len(term) for term in terms):
        raise lacks("einsum with `...`, or with a letter twice in one operand")
    if not arrow:
        result = "".join(sorted(c for c in inputs if c != "," and inputs.count(c) == 1))
    if [x._array.ndim for x in operands] != list(map(len, terms)) or set(result) - set(inputs):
        raise RuntimeError(f"einsum: {equation} does not fit {[x.shape for x in operands]}")
    sizes = {c: n for x, term in zip(operands, terms) for c, n in zip(term, x.shape) if n != 1}
    total, letters = operands[0], ""
    for i, (x, term) in enumerate(zip(operands, terms)):
        if x.dtype is not total.dtype:
            raise mixed_dtypes(total, x)
        x._require_floating("einsum", NotImplementedError)
        later = "".join(terms[i + 1 :]) + result
        if alone := [axis for axis, c in enumerate(term) if c not in letters + later]:
            x, term = x.sum(alone), "".join(c for c in term if c in letters + later)
        shape = tuple(sizes.get(c, 1) for c in term)
        x = x if x.shape == shape else x.expand(shape)
        if i:
            kept = "".join(c for c in dict.fromkeys(later) if c in letters + term)
            x, term = x._apply(contract, [total, x], (letters, term, kept)), kept
        total, letters = x, term
    return total if len(operands) > 1 else total.permute([letters.index(c) for c in result])
