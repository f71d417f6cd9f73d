"""Sums, extremes, orderings and softmax: whatever looks along a dimension."""

from __future__ import annotations

import math
from typing import Any, NamedTuple, Self

import numpy as np

from ..compat import dtypes
from ..compat.lacking import lacks, torch_keywords
from ..engine.arrays import Array, Axes
from ..ops.arithmetic import Stepwise
from ..ops.indexing import Index
from ..ops.reductions import Cumsum, Logsumexp, Max, Mean, Min, Norm, Prod, Sum
from ..ops.softmax import LogSoftmax, Softmax
from .core import TensorCore
from .dims import Dims, to_axes, to_axis
from .indexing import ALL, Indexing

Dtype = dtypes.dtype | None


class _Picked(NamedTuple):
    values: Any
    indices: Any

    def __repr__(self) -> str:
        kind = type(self).__name__
        return f"torch.return_types.{kind}(\nvalues={self.values!r},\nindices={self.indices!r})"


_RETURN_TYPES = {name: type(name, (_Picked,), {}) for name in ("max", "min", "sort", "topk")}


def _argsort(x: Array, axis: int, descending: bool) -> Array:
    """Ties stay in their order either way, and NaN counts as the largest."""
    if not descending:
        return x.argsort(axis, stable=True)
    backwards = (ALL,) * axis + (slice(None, None, -1),)
    return x.shape[axis] - 1 - x[backwards].argsort(axis, stable=True)[backwards]


def _either(first_argument: Any, dim: Any) -> Any:
    """`max` and `min` take a dim by position too. Only by name may it be a tensor."""
    if first_argument is not None and dim is not None:
        raise TypeError("max() and min() take a dim or another tensor, not both")
    return first_argument if dim is None else dim


class Reductions(Indexing):
    def _widened(self, dtype: Dtype) -> Self:
        """In the dtype asked for. Without one, integers and bools add up as int64."""
        if dtype is not None:
            return self._cast(dtypes.to_numpy(dtype))
        return self if self._array.dtype.kind == "f" else self.long()

    @torch_keywords
    def sum(self, dim: Dims = None, keepdim: bool = False, *, dtype: Dtype = None) -> Self:
        op = Sum(to_axes(dim, self._array.ndim), keepdim, "" if dim is None else "SumBackward1")
        total = self._widened(dtype)._apply(op)
        return total if dtype is None else total._widened(dtype)

    @torch_keywords
    def mean(self, dim: Dims = None, keepdim: bool = False, *, dtype: Dtype = None) -> Self:
        x = self if dtype is None else self._widened(dtype)
        x._require_floating("mean")
        label = "" if dim is None else "MeanBackward1"
        return x._apply(Mean(to_axes(dim, self._array.ndim), keepdim, label))

    @torch_keywords
    def prod(self, dim: int | None = None, keepdim: bool = False, *, dtype: Dtype = None) -> Self:
        return self._widened(dtype)._apply(Prod(to_axes(dim, self.ndim), keepdim))._widened(dtype)

    @torch_keywords
    def cumsum(self, dim: int, *, dtype: Dtype = None) -> Self:
        return self._widened(dtype)._apply(Cumsum(to_axis(dim, self._array.ndim)))

    def _deviations(self, dim: Any, unbiased: bool, correction: Any) -> tuple[Self, Axes, float]:
        """Distances from the mean, the axes that they are over, and their degrees of freedom."""
        self._require_floating("var() or std")
        if isinstance(dim, bool):  # var(False)
            dim, unbiased = None, dim
        axes = to_axes(dim, self._array.ndim)
        count = math.prod(self._array.shape[axis] for axis in axes)
        freedom = max(0, count - (unbiased if correction is None else correction))
        wide = self.double()  # as in torch: float32 would lose a small spread of large numbers
        return wide - wide.mean(axes, True), axes, freedom

    @torch_keywords
    def var(
        self,
        dim: Dims = None,
        unbiased: bool = True,
        keepdim: bool = False,
        *,
        correction: float | None = None,
    ) -> Self:
        deviations, axes, freedom = self._deviations(dim, unbiased, correction)
        return ((deviations * deviations).sum(axes, keepdim) / freedom).type_as(self)

    @torch_keywords
    def std(
        self,
        dim: Dims = None,
        unbiased: bool = True,
        keepdim: bool = False,
        *,
        correction: float | None = None,
    ) -> Self:
        deviations, axes, freedom = self._deviations(dim, unbiased, correction)
        if not freedom:
            return self.var(axes, keepdim=keepdim, correction=math.inf)
        length = deviations.norm(2, axes, keepdim)  # sqrt(var) would be infinitely steep at 0
        return (length / math.sqrt(freedom)).type_as(self)

    @torch_keywords
    def norm(
        self, p: Any = "fro", dim: Dims = None, keepdim: bool = False, dtype: Dtype = None
    ) -> Self:
        x = self if dtype is None else self._widened(dtype)
        x._require_floating("norm")
        if isinstance(p, str) and p != "fro":
            raise lacks(f"the norm {p!r}")
        if p == 0:
            return x._apply(Stepwise(lambda x: (x != 0).astype(x.dtype))).sum(dim, keepdim)
        if p in (math.inf, -math.inf):
            return x.abs().amax(dim, keepdim) if p > 0 else x.abs().amin(dim, keepdim)
        p = 2 if p in ("fro", None) else float(p)
        return x._apply(Norm(to_axes(dim, self._array.ndim), keepdim, p))

    @torch_keywords
    def logsumexp(self, dim: Dims, keepdim: bool = False) -> Self:
        return self._floating()._apply(Logsumexp(to_axes(dim, self._array.ndim), keepdim))

    @torch_keywords
    def softmax(self, dim: int, dtype: Dtype = None) -> Self:
        return self._normalized(Softmax, dim, dtype)

    @torch_keywords
    def log_softmax(self, dim: int, dtype: Dtype = None) -> Self:
        return self._normalized(LogSoftmax, dim, dtype)

    def _normalized(self, op: type[Softmax], dim: int, dtype: Dtype) -> Self:
        x, ndim = self if dtype is None else self._widened(dtype), self._array.ndim
        x._require_floating("softmax", NotImplementedError)
        axis = to_axis(dim, ndim)
        return x._apply(op((axis,) if ndim else ()))

    @torch_keywords
    def all(self, dim: Dims = None, keepdim: bool = False) -> Self:
        return self._truth(np.logical_and, dim, keepdim)

    @torch_keywords
    def any(self, dim: Dims = None, keepdim: bool = False) -> Self:
        return self._truth(np.logical_or, dim, keepdim)

    def _truth(self, combine: np.ufunc, dim: Dims, keepdim: bool) -> Self:
        axes = to_axes(dim, self._array.ndim, empty_is_all=False)
        truth = combine.reduce(self._array, axes, bool, keepdims=keepdim)
        return self._wrap(np.array(truth, np.uint8 if self.dtype is dtypes.uint8 else bool))

    def _filled_axes(self, dim: Dims, error: type[Exception] = RuntimeError) -> Axes:
        """The axes to pick an element from, each of which must have one."""
        axes = to_axes(dim, self._array.ndim)
        if not self._array.size and 0 in [self._array.shape[axis] for axis in axes]:
            raise (error if dim is None else IndexError)(
                f"cannot pick the largest or smallest of no elements, in shape {self._array.shape}"
            )
        return axes

    @torch_keywords
    def amax(self, dim: Dims = None, keepdim: bool = False) -> Self:
        return self._apply(Max(self._filled_axes(dim), keepdim, "AmaxBackward0"))

    @torch_keywords
    def amin(self, dim: Dims = None, keepdim: bool = False) -> Self:
        return self._apply(Min(self._filled_axes(dim), keepdim, "AminBackward0"))

    @torch_keywords
    def argmax(self, dim: int | None = None, keepdim: bool = False) -> Self:
        self._refuse_bools("argmax")
        return self._position(np.ndarray.argmax, dim, keepdim)

    @torch_keywords
    def argmin(self, dim: int | None = None, keepdim: bool = False) -> Self:
        self._refuse_bools("argmin")
        return self._position(np.ndarray.argmin, dim, keepdim)

    def _position(self, find: Any, dim: int | None, keepdim: bool) -> Self:
        self._filled_axes(dim, IndexError)
        axis = dim if self._array.ndim else None
        return self._wrap(np.asarray(find(self._array, axis, keepdims=keepdim), order="C"))

    @torch_keywords
    def max(self, other: Any = None, keepdim: bool = False, *, dim: Any = None) -> Any:
        """The largest element; with a dim, (values, indices); with a tensor, the larger pairs."""
        if isinstance(other, TensorCore) and dim is None:
            return self.maximum(other)
        dim = _either(other, dim)
        if dim is None:
            return self._apply(Max(self._filled_axes(None), False, "MaxBackward1"))
        return self._picked("max", dim, self._position(np.ndarray.argmax, dim, True), keepdim)

    @torch_keywords
    def min(self, other: Any = None, keepdim: bool = False, *, dim: Any = None) -> Any:
        """The smallest element; with a dim, (values, indices); with a tensor, the smaller pairs."""
        if isinstance(other, TensorCore) and dim is None:
            return self.minimum(other)
        dim = _either(other, dim)
        if dim is None:
            return self._apply(Min(self._filled_axes(None), False, "MinBackward1"))
        return self._picked("min", dim, self._position(np.ndarray.argmin, dim, True), keepdim)

    def _picked(self, kind: str, dim: int, indices: Self, keepdim: bool = True) -> _Picked:
        """The elements at `indices` along `dim`, with those indices."""
        x = self if self._array.ndim else self.reshape(1)
        key = x._key_along(dim, indices)
        if not keepdim and self._array.ndim:
            key, indices = tuple([part.squeeze(dim) for part in key]), indices.squeeze(dim)
        values = x._apply(Index(key, f"{kind.capitalize()}Backward0"), indices)
        return _RETURN_TYPES[kind](values, indices)

    @torch_keywords
    def argsort(self, dim: int = -1, descending: bool = False, *, stable: bool = False) -> Self:
        order = _argsort(np.atleast_1d(self._array), to_axis(dim, self.ndim), descending)
        return self._wrap(order.reshape(self._array.shape))

    @torch_keywords
    def sort(self, dim: int = -1, descending: bool = False, *, stable: bool = False) -> _Picked:
        return self._picked("sort", dim, self.argsort(dim, descending))

    @torch_keywords
    def topk(self, k: int, dim: int = -1, largest: bool = True, sorted: bool = True) -> _Picked:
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
