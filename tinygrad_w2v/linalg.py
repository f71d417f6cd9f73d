"""Of torch's linear algebra, the lengths of vectors."""

from typing import Any

from .compat.lacking import lacks, torch_keywords
from .tensors import Tensor
from .tensors.dims import Dims, to_axes


@torch_keywords
def norm(input: Tensor, ord: Any = None, dim: Dims = None, keepdim: bool = False) -> Tensor:
    """The length of a vector, or of each along `dim`. `ord` is 2 unless given."""
    if ord not in (None, "fro") and len(to_axes(dim, input.dim())) != 1:
        raise lacks("matrix norms other than the Frobenius norm")
    return input.norm(ord, dim, keepdim)
