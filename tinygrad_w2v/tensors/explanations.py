"""When numpy refuses an operation, say why in torch's words, and how to mend it."""

from typing import Any

from ..compat.node_names import kind_of, name_of
from ..core.ops import Array, Op
from .arrays import as_rows


def explain(op: Op, error: Exception, arrays: list[Array], options: tuple[Any, ...]) -> str:
    shapes = [array.shape for array in arrays]
    listed = " and ".join(map(str, dict.fromkeys(shapes)))
    match kind_of(op):
        case "matmul" | "bmm" | "mv" | "dot":
            return shapes_cannot_multiply(*shapes)
        case "linear" | "linear_with_bias":
            return (
                f"{shapes_cannot_multiply(as_rows(arrays[0]).shape, shapes[1][::-1])} The input "
                f"has shape {shapes[0]}, and the layer's in_features is {shapes[1][1]}."
            )
        case "reshape":
            return (
                f"shape '{list(options[-1])}' is invalid for input of size {arrays[0].size} and "
                f"shape {listed}: the sizes must multiply to the number of elements, and one -1 "
                "may stand for the rest."
            )
        case "expand":
            return (
                f"cannot expand shape {listed} to {options[0]}: lined up from the right, only a "
                "size of 1 may grow."
            )
        case "join" if op.name == "stack":
            return f"stack expects each tensor to be equal size, but got {listed}."
        case "join":
            return f"Sizes of tensors must match except in dimension {options[0]}: got {listed}."
        case "write":
            return (
                f"a value of shape {shapes[0]} cannot be written to a place of shape "
                f"{arrays[1][options[0]].shape}: lined up from the right, each of its sizes must "
                "be equal to the place's, or 1."
            )
        case _ if "broadcast" in str(error):
            return (
                f"The size of tensor a must match the size of tensor b: shapes {listed} do not "
                "broadcast. Lined up from the right, sizes must be equal or one of them must be 1."
            )
    return f"{name_of(op)}: {error}"


def shapes_cannot_multiply(*shapes: tuple[int, ...]) -> str:
    a, b = ("x".join(map(str, shape)) or "a scalar" for shape in shapes)
    return (
        f"mat1 and mat2 shapes cannot be multiplied ({a} and {b}). The first's last size must "
        "equal the second's next-to-last, or a vector's only one. Any sizes before the last two "
        "must broadcast."
    )
