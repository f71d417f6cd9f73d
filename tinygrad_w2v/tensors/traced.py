"""Second derivatives, from the same formulas.

A formula is numpy code. With `create_graph` it is handed `Traced` values, which look like arrays
and compute with tensors. So the backward pass is itself recorded, and can be differentiated in
turn. A numpy call that is not listed here raises an error.
"""

from __future__ import annotations

import functools
from types import SimpleNamespace
from typing import Any

import numpy as np

from ..core.graph import Edge
from .base import Array, Op, lacks
from .families.joining import cat
from .memory import written_since
from .places import take, write
from .versions import changed_error

# numpy's name for each function of elements, and the tensor's where that is another.
_ELEMENTWISE = dict(subtract="sub", multiply="mul", divide="div", power="pow", negative="neg")
_ELEMENTWISE |= dict(absolute="abs", arcsin="asin", arccos="acos", arctan="atan", rint="round")
# These only move elements about, so they can be tried on the elements' numbers.
_MOVES = "broadcast_to diagonal expand_dims flip moveaxis ravel repeat roll squeeze swapaxes take"
_MOVES += " tile transpose"


class Traced(np.lib.mixins.NDArrayOperatorsMixin):
    """A tensor that speaks numpy."""

    def __init__(self, tensor: Any) -> None:
        self.tensor, self.values = tensor, tensor._array
        self.shape, self.ndim = self.values.shape, self.values.ndim
        self.size, self.dtype = self.values.size, self.values.dtype

    def _tensor(self, x: Any, dtype: Any = None) -> Any:
        tensor = x.tensor if type(x) is Traced else self.tensor._wrap(np.asarray(x, dtype))
        return tensor if dtype is None else tensor._cast(dtype)

    def apply(self, op: Op, *rest: Any) -> Traced:
        count = len(op.derivatives) - 1
        inputs = [self.tensor, *map(self._tensor, rest[:count])]
        return Traced(self.tensor._apply(op, inputs, *rest[count:]))

    def __array_ufunc__(self, ufunc: Any, method: str, *args: Any, out: Any = (), **kw: Any) -> Any:
        name = _ELEMENTWISE.get(ufunc.__name__, ufunc.__name__)
        if method != "__call__" or kw.keys() - {"order"} or any(type(x) is Array for x in out):
            raise lacks(f"second derivatives through this use of np.{ufunc.__name__}")
        if {"f->?", "ff->?"} & set(ufunc.types):  # a comparison has no gradient
            return ufunc(*map(_plain, args))
        if not hasattr(self.tensor, name):
            raise lacks(f"second derivatives through np.{ufunc.__name__}")
        dtype = np.result_type(*map(_plain, args))
        first, *rest = (self._tensor(x, dtype) for x in args)
        first = first.clone() if out else first  # the formula may need what is overwritten
        result = getattr(first, name)(*rest)
        return Traced(out[0].tensor.copy_(result) if out else result)

    def __array_function__(self, function: Any, types: Any, args: Any, keywords: Any) -> Any:
        name = function.__name__
        if name in ("zeros_like", "ones_like", "shape", "ndim"):
            return function(*map(_plain, args), **keywords)
        if name in _MOVES.split():
            numbers = np.arange(self.size).reshape(self.shape)
            return self.reshape(-1)[function(numbers, *args[1:], **keywords)]
        if name == "where":
            dtype = np.result_type(*map(_plain, args[1:]))
            a, b = (self._tensor(x, dtype) for x in args[1:])
            return Traced(a.where(self._tensor(args[0]), b))
        if name == "concatenate":
            tensors = [self._tensor(x, self.dtype) for x in args[0]]
            return Traced(cat(tensors, *args[1:], **keywords))
        if name == "vdot":
            return (args[0] * args[1]).sum()
        if args[0] is self and name in vars(Traced):
            return getattr(self, name)(*args[1:], **keywords)
        raise lacks(f"second derivatives through np.{name}")

    def __getattr__(self, name: str) -> Any:
        if name in ("T", "mT"):
            return Traced(getattr(self.tensor, name))
        if name == "transpose":
            return lambda *axes: np.transpose(self, np.ravel(axes) if axes else None)
        if name in _MOVES.split():
            return functools.partial(getattr(np, name), self)
        raise AttributeError(f"tinygrad_w2v does not have second derivatives through .{name}")

    def __array__(self, *args: Any, **keywords: Any) -> Any:
        raise lacks("second derivatives through a formula that makes a plain array of its values")

    def __len__(self) -> int:
        return self.shape[0]

    def __bool__(self) -> bool:
        return bool(self.values)

    def __getitem__(self, key: Any) -> Traced:
        return self.apply(take, self.shape, key if isinstance(key, tuple) else (key,))

    def __setitem__(self, key: Any, value: Any) -> None:
        key = key if isinstance(key, tuple) else (key,)
        self.tensor._write(key, self._tensor(value, self.dtype), write)

    def reshape(self, *shape: Any) -> Traced:
        return Traced(self.tensor.reshape(*shape))

    def dot(self, other: Any) -> Traced:
        return self @ other

    def copy(self) -> Traced:
        return Traced(self.tensor.clone())

    def astype(self, dtype: Any, copy: bool = True) -> Traced:
        return Traced(self.tensor._cast(np.dtype(dtype)).clone())

    def sum(self, axis: Any = None, keepdims: bool = False) -> Traced:
        return self if axis == () else Traced(self.tensor.sum(axis, keepdims))

    def mean(self, axis: Any = None, keepdims: bool = False) -> Traced:
        return self if axis == () else Traced(self.tensor.mean(axis, keepdims))

    def max(self, axis: Any = None, keepdims: bool = False) -> Traced:
        return self if axis == () else Traced(self.tensor.amax(axis, keepdims))


def _plain(x: Any) -> Any:
    return x.values if type(x) is Traced else x


class Kept(SimpleNamespace):
    """What a fused operation works out on its way and its formulas need, as attributes.

    They are functions of the inputs. So for a second derivative, the forward runs again, traced.
    """


def traced_edges(node: Any, dy: Traced) -> list[Edge]:
    """The node's edges, with each saved input and the result back in its place in the graph."""
    op, nodes = node.op, {derivative: source for source, derivative, _ in node.edges}
    kept = next((x for _, _, saved in node.edges for x in saved if type(x) is Kept), None)
    again = Kept()

    def in_graph(place: int, value: Any) -> Any:
        if not 0 <= place <= len(op.derivatives):  # an option
            return again if type(value) is Kept else value
        tensor = dy.tensor._wrap(value)
        tensor._node = nodes.get(op.derivatives[place - 1]) if place else node
        return Traced(tensor)

    if kept is not None:
        arguments = [*kept._arrays, *kept._options]
        if any(type(value) is Array and written_since(value, node.time) for value in arguments):
            raise changed_error(node, "written to afterwards")
        op.forward(*map(in_graph, range(1, len(op.names)), arguments), again)
    return [(to, d, list(map(in_graph, d.needs, saved))) for to, d, saved in node.edges]
