"""What torch calls each node, and how it wires it.

An outline is a name and its edges. An edge is the position of one of our operation's inputs, or
another outline, where torch takes several nodes for what is one here.
"""

import copy
import functools
from typing import Any

from ..core.ops import Op

Outline = tuple[Any, ...]

WEIGHT, _VIEW = ("TBackward0", 1), ("ViewBackward0", 0)
_LOG_P = ("LogSoftmaxBackward0", 0)
_TERMS = ("MulBackward0", _LOG_P, 1)
_SUMMED = ("NegBackward0", ("SumBackward0", _TERMS))

# Any other is named after its operation, and has an edge for each input. A number after the name
# is the rank of the result, where that makes a difference.
_OUTLINES: dict[str, Outline] = {
    "matmul": ("MmBackward0", 0, 1),
    "stacked_matmul": ("UnsafeViewBackward0", ("StackedMatmulBackward", 0, 1)),
    "linear": ("UnsafeViewBackward0", ("MmBackward0", _VIEW, WEIGHT)),
    "linear 1": ("SqueezeBackward4", ("MmBackward0", ("UnsqueezeBackward0", 0), WEIGHT)),
    "linear 2": ("MmBackward0", 0, WEIGHT),
    "linear_with_bias": ("ViewBackward0", ("AddmmBackward0", 2, _VIEW, WEIGHT)),
    "linear_with_bias 2": ("AddmmBackward0", 2, 0, WEIGHT),
    "class_cross_entropy": ("NllLossBackward0", _LOG_P),
    "cross_entropy": ("NegBackward0", ("SumBackward1", _TERMS)),
    "cross_entropy 0": _SUMMED,
    "mean_cross_entropy": ("DivBackward1", _SUMMED),
    "floor_divide": ("NotImplemented", 0, 1),
    "divide_whole": ("DivBackward2", 0, 1),
    "remainder": ("RemainderBackward1", 0, 1),
    "contract": ("EinsumBackward0", 0, 1),
    "layer_norm": ("NativeLayerNormBackward0", 0, 1, 2),
    "batch_norm": ("NativeBatchNormBackward0", 0, 1, 2),
    "rsub": ("RsubBackward1", 1),
    "pow_tensors": ("PowBackward1", 0, 1),
    "rpow": ("PowBackward2", 1),
    "masked_fill": ("MaskedFillBackward0", 1),
    "masked_fill_tensor": ("MaskedFillBackward1", 1, 0),
    "clamp": ("ClampBackward1", 0),
    "sum_along": ("SumBackward1", 0),
    "mean_along": ("MeanBackward1", 0),
    "prod_along": ("ProdBackward1", 0),
    "largest": ("MaxBackward1", 0),
    "smallest": ("MinBackward1", 0),
    "norm": ("LinalgVectorNormBackward0", 0),
    "cast": ("ToCopyBackward0", 0),
    "reshape": ("ViewBackward0", 0),
    "squeeze_along": ("SqueezeBackward1", 0),
    "squeeze_product": ("SqueezeBackward4", 0),
    "reshaped_copy": ("UnsafeViewBackward0", ("CloneBackward0", 0)),
    "as_strided": ("AsStridedBackward0", 0),
    "write": ("torch::autograd::CopySlices", 1, 0),
    "copy": ("torch::autograd::CopyBackwards", 1, 0),
    "index_put": ("IndexPutBackward0", 1, 0),
    "scatter": ("ScatterBackward0", 1, 0),
    "scatter_value": ("ScatterBackward1", 1),
    "index_fill": ("IndexFillBackward0", 1),
    "index_fill_tensor": ("IndexFillBackward1", 1, 0),
    "diag_embed": ("DiagEmbedBackward0", 0),
    "fill": ("FillBackward2", 1),
    "fill_tensor": ("FillBackward3", 1, 0),
    "zero": ("ZeroBackward0", 1),
}


@functools.cache
def renamed(op: Op, name: str) -> Op:
    """The same operation under another name, as `unsqueeze` is a `reshape`."""
    twin = copy.copy(op)
    twin.name = name
    return twin


def name_of(op: Op) -> str:
    """Without the underscore that sets an operation apart from the function that applies it."""
    return op.name.strip("_")


def title_of(op: Op) -> str:
    """As a trace shows it, such as "LogSoftmax"."""
    name = name_of(op).removesuffix("_with_bias").replace("matmul", "mat_mul")
    return "".join(word[:1].upper() + word[1:] for word in name.split("_"))


def kind_of(op: Op) -> str:
    """The name that it had before any renaming."""
    return op.forward.__name__.strip("_")


def outline(node: Any) -> Outline:
    if node.op is None:
        return ("torch::autograd::AccumulateGrad",)
    name, inputs = name_of(node.op), range(len(node.op.derivatives))
    if hasattr(node, "function"):  # a user's own
        return f"{name}Backward", *inputs
    usual = f"{name.title().replace('_', '')}Backward0", *inputs
    return _OUTLINES.get(f"{name} {len(node.shape)}") or _OUTLINES.get(name, usual)


def node_name(node: Any) -> str:
    return outline(node)[0].rpartition(":")[2]
