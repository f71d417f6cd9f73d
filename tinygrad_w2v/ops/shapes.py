"""Operations that move elements about without changing them."""

import itertools

import numpy as np

from ..engine.arrays import Array, Axes, Shape
from ..engine.graph import Grads, Op


class Reshape(Op):
    """Y = X in another shape, so dX = dY in X's shape."""

    layout = "K"

    def __init__(self, shape: Shape, label: str = "ViewBackward0") -> None:
        self.new_shape, self.label = shape, label

    def forward(self, x: Array) -> Array:
        self.input_shape = x.shape
        return x.reshape(self.new_shape)

    def backward(self, grad: Array) -> Grads:
        return (grad.reshape(self.input_shape),)

    def explain(self, error: Exception, *arrays: Array) -> str:
        return (
            f"shape '{list(self.new_shape)}' is invalid for input of size {arrays[0].size} and "
            f"shape {arrays[0].shape}: the sizes must multiply to the number of elements, and "
            "one -1 may stand for the rest."
        )


class Permute(Op):
    """Y = X with its axes reordered, so dX = dY with them put back."""

    layout = "K"

    def __init__(self, axes: Axes, label: str = "") -> None:
        self.axes, self.label = axes, label

    def forward(self, x: Array) -> Array:
        return x.transpose(self.axes)

    def backward(self, grad: Array) -> Grads:
        return (grad.transpose([self.axes.index(axis) for axis in range(grad.ndim)]),)


class Expand(Op):
    """Y = X broadcast to a larger shape, so dX = Σ dY over the repeats."""

    layout = "K"

    def __init__(self, shape: Shape) -> None:
        self.new_shape = shape

    def forward(self, x: Array) -> Array:
        repeated = np.broadcast_to(x, self.new_shape)
        repeated.setflags(write=x.flags.writeable)
        return repeated

    def backward(self, grad: Array) -> Grads:
        return (grad,)

    def explain(self, error: Exception, *arrays: Array) -> str:
        return (
            f"cannot expand shape {arrays[0].shape} to {self.new_shape}: lined up from the "
            "right, only a size of 1 may grow."
        )


class Cat(Op):
    """Y = the inputs end to end, so each input's gradient is its own slice of dY."""

    def __init__(self, axis: int) -> None:
        self.axis = axis

    def forward(self, *arrays: Array) -> Array:
        joined = np.concatenate(arrays, self.axis)
        self.lengths = [array.shape[self.axis] for array in arrays]
        return joined

    def backward(self, grad: Array) -> Grads:
        before = (slice(None),) * self.axis
        bounds = itertools.pairwise(itertools.accumulate(self.lengths, initial=0))
        return [grad[(*before, slice(start, stop))] for start, stop in bounds]

    def explain(self, error: Exception, *arrays: Array) -> str:
        shapes = " and ".join(map(str, dict.fromkeys(array.shape for array in arrays)))
        return f"Sizes of tensors must match except in dimension {self.axis}, but got {shapes}."


class Stack(Op):
    """Y = the inputs side by side along a new axis, so each one's gradient is its slice of dY."""

    def __init__(self, axis: int) -> None:
        self.axis = axis

    def forward(self, *arrays: Array) -> Array:
        stacked = np.array(arrays)
        return np.moveaxis(stacked, 0, self.axis) if self.axis else stacked

    def backward(self, grad: Array) -> Grads:
        return list(np.moveaxis(grad, self.axis, 0) if self.axis else grad)

    def explain(self, error: Exception, *arrays: Array) -> str:
        shapes = " and ".join(map(str, dict.fromkeys(array.shape for array in arrays)))
        return f"stack expects each tensor to be equal size, but got {shapes}."
