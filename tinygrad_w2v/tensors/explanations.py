"""When numpy refuses an operation, say why in torch's words, and how to mend it."""

from typing import Any

from ..compat.node_names import kind_of, name_of
from .arrays import as_rows
from .base import Array, Op

_PRODUCT = (
    "mat1 and mat2 shapes cannot be multiplied ({a} and {b}). The first's last size must equal the "
    "second's next-to-last, or a vector's only one; for a layer, its in_features."
)
_EXPLANATIONS = {
    "reshape": "shape '{option}' is invalid for input of size {size} and shape {shapes}: the sizes "
    "must multiply to the number of elements, and one -1 may stand for the rest.",
    "expand": "cannot expand shape {shapes} to {option}. Only a size of 1 may grow.",
    "stack": "stack expects each tensor to be equal size, but got {shapes}.",
    "cat": "Sizes of tensors must match except in the dimension that is joined, but got {shapes}.",
    "write": "the value does not fit the place that it is written to: {error}.",
    "broadcast": "The size of tensor a must match the size of tensor b: shapes {shapes} do not "
    "broadcast. Lined up from the right, sizes must be equal or one of them must be 1.",
}


def explain(op: Op, error: Exception, arrays: list[Array], options: Any) -> Exception:
    kind = op.name if kind_of(op) == "join" else kind_of(op)
    if isinstance(error, IndexError):
        return IndexError(f"Dimension out of range: {error}")
    if kind.startswith("linear"):
        return cannot_multiply(as_rows(arrays[0]), arrays[1].T)
    if kind in ("matmul", "bmm"):
        return cannot_multiply(*arrays)
    other = _EXPLANATIONS["broadcast"] if "broadcast" in str(error) else name_of(op) + ": {error}"
    shapes = " and ".join(dict.fromkeys(str(array.shape) for array in arrays))
    option = list(options[-1]) if kind in ("reshape", "expand") else None
    details = dict(shapes=shapes, option=option, size=arrays[0].size, error=error)
    return RuntimeError(_EXPLANATIONS.get(kind, other).format(**details))


def cannot_multiply(*arrays: Array) -> RuntimeError:
    a, b = ("x".join(map(str, array.shape)) or "a scalar" for array in arrays)
    return RuntimeError(_PRODUCT.format(a=a, b=b))
