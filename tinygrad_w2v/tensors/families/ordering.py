"""The largest, the smallest, and the order between. A picked element gets the gradient."""

import collections
import functools
from typing import Any

import numpy as np

from ..base import Array, Family, Tensor, op, renamed
from ..dims import Dims, to_axes, to_axis
from ..places import Key
from ..watch import observed
from .arithmetic import undefined
from .reductions import extreme


class _Named:
    def __repr__(self: Any) -> str:
        fields = ",\n".join(f"{name}={value!r}" for name, value in self._asdict().items())
        return f"torch.return_types.{type(self).__name__}(\n{fields})"


@functools.cache
def _return_type(name: str, fields: str = "values indices") -> type:
    return type(name, (_Named, collections.namedtuple(name, fields)), {})


def _argsort(x: Array, axis: int, descending: bool) -> Array:
    """Ties stay in their order either way, and NaN counts as the largest."""
    if not descending:
        return x.argsort(axis, stable=True)
    return x.shape[axis] - 1 - np.flip(np.flip(x, axis).argsort(axis, stable=True), axis)


class Ordering(Family):
    def _check_filled(self: Tensor, dim: Dims, error: type[Exception] = RuntimeError) -> None:
        """Each axis to pick an element from must have one."""
        shape = self._array.shape
        if 0 in [shape[axis] for axis in to_axes(dim, len(shape))]:
            raise (error if dim is None else IndexError)(
                f"cannot pick the largest or smallest of no elements, in shape {shape}"
            )

    def _extreme(self: Tensor, name: str, pick: np.ufunc, dim: Dims, keepdim: bool) -> Tensor:
        self._check_filled(dim)
        return self._reduce(renamed(extreme, name), dim, keepdim, pick)

    def amax(self: Tensor, dim: Dims = None, keepdim: bool = False) -> Tensor:
        """The largest element, of all or along `dim`. Ties share the gradient."""
        return self._extreme("amax", np.maximum, dim, keepdim)

    def amin(self: Tensor, dim: Dims = None, keepdim: bool = False) -> Tensor:
        """The smallest element, of all or along `dim`. Ties share the gradient."""
        return self._extreme("amin", np.minimum, dim, keepdim)

    def argmax(self: Tensor, dim: int | None = None, keepdim: bool = False) -> Tensor:
        """Where the largest element is, of all or along `dim`."""
        self._refuse_bools("argmax")
        return self._position(np.ndarray.argmax, dim, keepdim)

    def argmin(self: Tensor, dim: int | None = None, keepdim: bool = False) -> Tensor:
        """Where the smallest element is, of all or along `dim`."""
        self._refuse_bools("argmin")
        return self._position(np.ndarray.argmin, dim, keepdim)

    @observed("copied_out")
    def _position(self: Tensor, find: Any, dim: int | None, keepdim: bool) -> Tensor:
        self._check_filled(dim, IndexError)
        axis = dim if self._array.ndim else None
        return self._wrap(np.asarray(find(self._array, axis, keepdims=keepdim), order="C"))

    def max(self: Tensor, other: Any = None, keepdim: bool = False, *, dim: Any = None) -> Any:
        """The largest element; with a dim, (values, indices); with a tensor, the larger pairs."""
        return self._best("max", other, dim, keepdim)

    def min(self: Tensor, other: Any = None, keepdim: bool = False, *, dim: Any = None) -> Any:
        """The smallest element; with a dim, (values, indices); with a tensor, the smaller pairs."""
        return self._best("min", other, dim, keepdim)

    def _best(self: Tensor, kind: str, other: Any, dim: Any, keepdim: bool) -> Any:
        if other is not None and dim is not None:
            raise TypeError("max() and min() take a dim or another tensor, not both")
        if isinstance(other, Tensor):  # only by name may the dim be a tensor
            return self.maximum(other) if kind == "max" else self.minimum(other)
        if (dim := other if dim is None else dim) is None:
            name, pick = ("largest", np.maximum) if kind == "max" else ("smallest", np.minimum)
            return self._extreme(name, pick, None, False)
        find = np.ndarray.argmax if kind == "max" else np.ndarray.argmin
        return self._picked(kind, dim, self._position(find, dim, True), keepdim)

    def _picked(self: Tensor, kind: str, dim: int, indices: Tensor, keepdim: bool = True) -> Any:
        """The elements at `indices` along `dim`, with those indices."""
        x = self if self._array.ndim else self.reshape(1)
        key = x._key_along(dim, indices)
        if not keepdim and self._array.ndim:
            key, indices = Key([part.squeeze(dim) for part in key]), indices.squeeze(dim)
        return _return_type(kind)(x._take(key, kind), indices)

    def argsort(self: Tensor, dim: int = -1, descending: bool = False, *, stable: Any = 0) -> Any:
        """The positions that would put the elements in order. Ties always keep theirs."""
        order = _argsort(np.atleast_1d(self._array), to_axis(dim, self.ndim), descending)
        return self._wrap(order.reshape(self._array.shape))

    def sort(self: Tensor, dim: int = -1, descending: bool = False, *, stable: Any = 0) -> Any:
        """(values, indices), in order along `dim`."""
        return self._picked("sort", dim, self.argsort(dim, descending))

    def topk(self: Tensor, k: int, dim: int = -1, largest: bool = True, sorted: Any = True) -> Any:
        """(values, indices) of the k largest along `dim`, in order."""
        x, axis = np.atleast_1d(self._array), to_axis(dim, self._array.ndim)
        length = x.shape[axis]
        self._refuse_bools("topk")
        if not 0 <= k <= length:
            raise RuntimeError(f"selected index k out of range: {k} of {length} elements")
        if 0 < k < length and length > 64:  # find the k first, and sort only those
            split = x.argpartition(length - k if largest else k - 1, axis)
            best = split.take(np.arange(length - k, length) if largest else np.arange(k), axis)
            order = _argsort(np.take_along_axis(x, best, axis), axis, largest)
            order = np.take_along_axis(best, order, axis)
        else:
            order = _argsort(x, axis, largest).take(np.arange(k), axis)
        return self._picked("topk", dim, self._wrap(order if self.ndim else np.array(0)))

    def unique(
        self: Tensor,
        sorted: bool = True,
        return_inverse: bool = False,
        return_counts: bool = False,
        dim: int | None = None,
    ) -> Any:
        """The distinct elements in order; and where each element is among them, and how many."""
        axis = None if dim is None else to_axis(dim, self.ndim)
        values, inverse, counts = np.unique(self._array, False, True, True, axis, equal_nan=False)
        distinct = self._without_gradient(values, "unique")
        extras = [inverse] * return_inverse + [counts] * return_counts
        return (distinct, *map(self._wrap, extras)) if extras else distinct

    def histogram(
        self: Tensor,
        bins: Any = 100,
        *,
        range: Any = None,
        weight: Any = None,
        density: Any = False,
    ) -> Any:
        """(hist, bin_edges): how many elements fall into each of so many bins, or between edges."""
        self._require_floating("histogram")
        array, weights = self._array, getattr(weight, "_array", None)
        if not np.isfinite(array).all() and range is None and isinstance(bins, int):
            raise RuntimeError("torch.histogram: the range of the elements is not finite")
        counts, edges = np.histogram(array, getattr(bins, "_array", bins), range, density, weights)
        parts = [self._without_gradient(x, "histogram") for x in (counts, edges)]
        return _return_type("histogram", "hist bin_edges")(*parts)

    def _without_gradient(self: Tensor, values: Array, name: str) -> Tensor:
        return self._apply(renamed(found_in, name), [self], values)


@op(x=undefined)
def found_in(x: Array, values: Array) -> Array:
    return np.asarray(values, x.dtype, order="C")
