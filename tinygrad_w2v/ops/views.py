"""A view is some of its base's elements, however it was made. So it can be treated as an index."""

import numpy as np

from ..engine.arrays import Array
from ..engine.graph import Node, Op
from ..engine.sparse import Key
from .indexing import Index
from .shapes import Expand


def locate(view: Array, base: Array) -> Key:
    """The index at which `base` holds the elements of `view`, worked out from their addresses."""
    if base.ndim == 0:
        return (None,) * view.ndim
    if view.size and not np.may_share_memory(view, base):
        raise RuntimeError("this view's base was given new .data: make the view again")
    start = view.__array_interface__["data"][0] - base.__array_interface__["data"][0]
    offsets = np.full(view.shape, start)
    for axis, stride in enumerate(view.strides):
        offsets += np.indices(view.shape, sparse=True)[axis] * stride
    key = [np.zeros_like(offsets)] * base.ndim
    for axis in sorted(range(base.ndim), key=lambda axis: -base.strides[axis]):
        if base.shape[axis] > 1 and base.strides[axis]:
            steps, offsets = np.divmod(offsets, base.strides[axis])
            key[axis] = np.asarray(steps)
    return tuple(key)


def view_node(view: Array, base: Array, base_node: Node) -> Node:
    """A node that sends the gradient of `view` to the same elements of `base`."""
    op: Op = Index(locate(view, base)) if base.ndim else Expand(view.shape)
    op.sources, op.label = [base_node], "AsStridedBackward0"
    op.forward(base)
    op.stand_for(view)
    return op
