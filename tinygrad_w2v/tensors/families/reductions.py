"""Sums, means, spreads and softmax: whatever combines the elements along a dimension."""

import functools
import math
import operator
from collections.abc import Callable
from typing import Any

import numpy as np

from ..arrays import Axes, evaluate, masked, shifted, sum_over
from ..base import Array, Family, Op, Shape, Tensor, core, dtypes, lacks, named, op, renamed
from ..dims import Dims, to_axes, to_axis
from .elementwise import sign, stepwise


class Over:
    """The axes that a reduction is over. Its steps keep them at length 1, so that all broadcast."""

    def __init__(self, shape: Shape, axes: Axes, keepdim: bool) -> None:
        self.shape, self.axes, self.count = shape, axes, math.prod(shape[axis] for axis in axes)
        self.kept = tuple(1 if axis in axes else size for axis, size in enumerate(shape))
        dropped = tuple(size for axis, size in enumerate(shape) if axis not in axes)
        self.final = self.kept if keepdim else dropped

    def keep(self, y: Array) -> Array:
        """The result or its gradient, with the axes back at length 1."""
        return y.reshape(self.kept)

    def finish(self, y: Array) -> Array:
        return np.asarray(y.reshape(self.final), order="C")

    def spread(self, dy: Array) -> Array:
        """Each element gets the gradient of the total that it went into."""
        return evaluate(repeated, dy.reshape(self.kept), self.shape)


_over = functools.lru_cache(256)(Over)


@op(x=lambda dy: dy)
def repeated(x: Array, shape: Shape) -> Array:
    copies = np.empty(shape, x.dtype)
    copies[...] = x
    return copies


@op(x=lambda dy, over: over.spread(dy))
def sum_along(x: Array, over: Over) -> Array:
    return over.finish(sum_over(x, over.axes))


@op(x=lambda dy, over: over.spread(dy / over.count))
def mean(x: Array, over: Over) -> Array:
    return over.finish(sum_over(x, over.axes)) / over.count


def _product_of_others(x: Array, over: Over) -> Array:
    """Dividing each element back out fails at 0. So multiply ever longer runs of neighbours."""
    axis = over.axes[0] if len(over.axes) == 1 else None
    others, run, length = np.ones_like(x), np.roll(x, 1, axis), 1
    while length < over.count:
        if (over.count - 1) & length:
            others, run = others * run, np.roll(run, length, axis)
        run, length = run * np.roll(run, length, axis), 2 * length
    return others


@op(x=lambda dy, x, over: over.keep(dy) * _product_of_others(x, over))
def prod(x: Array, over: Over) -> Array:
    return over.finish(x.prod(over.axes))


def _ties_share(dy: Array, x: Array, y: Array, over: Over) -> Array:
    chosen = ((x == over.keep(y)) | np.isnan(x)).astype(x.dtype)
    return chosen * (over.keep(dy) / sum_over(chosen, over.axes))


@op(x=_ties_share)
def extreme(x: Array, over: Over, pick: np.ufunc) -> Array:
    return over.finish(pick.reduce(x, over.axes))


def _deviations(x: Array, over: Over) -> Array:
    """In float64, as in torch: float32 would lose a small spread of large numbers."""
    wide = x.astype(np.float64)
    return wide - sum_over(wide, over.axes) / over.count


def _spread_gradient(factor: Array, x: Array, over: Over) -> Array:
    return (factor * _deviations(x, over)).astype(x.dtype)


@op(x=lambda dy, x, over, n: _spread_gradient(over.keep(dy) * 2 / n, x, over))
def var(x: Array, over: Over, n: float) -> Array:
    return over.finish(sum_over(_deviations(x, over) ** 2, over.axes) / n).astype(x.dtype)


def _per_length(dy: Array, y: Array, over: Over) -> Array:
    """dy / y. A length is infinitely steep at 0, and torch gives it no gradient there."""
    return over.keep(dy / np.where(y == 0, np.inf, y))


@op(x=lambda dy, x, y, over, n: _spread_gradient(_per_length(dy, y, over) / n, x, over))
def std(x: Array, over: Over, n: float) -> Array:
    return np.sqrt(var.forward(x.astype(np.float64), over, n)).astype(x.dtype)


def _norm_gradient(dy: Array, x: Array, y: Array, over: Over, p: float) -> Array:
    if p == 2:
        return x * _per_length(dy, y, over)
    slopes = evaluate(stepwise, x, sign) * (np.abs(x) / over.keep(y)) ** (p - 1)
    return masked(over.keep(dy) * slopes, (x != 0) & (over.keep(y) != 0))


@op(x=_norm_gradient)
def norm(x: Array, over: Over, p: float) -> Array:
    return over.finish(sum_over(x * x if p == 2 else np.abs(x) ** p, over.axes) ** (1 / p))


@op(x=lambda dy, x, y, over: over.keep(dy) * np.exp(x - over.keep(y)))
def logsumexp(x: Array, over: Over) -> Array:
    top = x.max(over.axes, keepdims=True, initial=-math.inf)
    top = masked(top, np.isfinite(top))
    return over.finish(np.log(sum_over(np.exp(x - top), over.axes)) + top)


@op(x=lambda dy, y, axis: dy - np.exp(y) * sum_over(dy, (axis,)))
def log_softmax(x: Array, axis: int) -> Array:
    y = shifted(x, axis)
    y -= np.log(sum_over(np.exp(y), (axis,)))
    return y


@op(x=lambda dy, axis: np.flip(evaluate(cumsum, np.flip(dy, axis), axis), axis))
def cumsum(x: Array, axis: int) -> Array:
    wide = np.float64 if x.dtype.kind == "f" else None  # torch keeps the total in float64
    return x.cumsum(axis, wide).astype(x.dtype, "C", copy=False)


def _spread(op: Op, doc: str) -> Callable[..., Tensor]:
    def method(
        self: Tensor,
        dim: Any = None,
        unbiased: Any = True,
        keepdim: bool = False,
        *,
        correction: Any = None,
    ) -> Tensor:
        self._require_floating(op.name)
        if isinstance(dim, bool):  # var(False)
            dim, unbiased = None, dim
        count = math.prod(self._array.shape[axis] for axis in to_axes(dim, self.ndim))
        less = float(unbiased if correction is None else correction)
        return self._reduce(op, dim, keepdim, max(0, count - less))

    return named(method, op.name, doc)


class Reductions(Family):
    def _reduce(self: Tensor, op: Op, dim: Dims, keepdim: bool, *options: Any) -> Tensor:
        if type(keepdim) is not bool:
            raise TypeError("keepdim must be a bool. Several dimensions go in a tuple: (0, 1)")
        shape = self._array.shape
        return self._apply(op, [self], _over(shape, to_axes(dim, len(shape)), keepdim), *options)

    def _widened(self: Tensor, dtype: Any) -> Tensor:
        """In the dtype asked for. Without one, integers and bools add up as int64."""
        if dtype is not None:
            return self._cast(dtypes.to_numpy(dtype))
        return self if self._array.dtype.kind == "f" else self.long()

    def sum(self: Tensor, dim: Dims = None, keepdim: bool = False, *, dtype: Any = None) -> Any:
        """The total of all the elements, or along `dim`. `keepdim` leaves that at size 1."""
        x = self._widened(dtype)
        whole = dim is None and keepdim is False
        total: Any = core.Tensor.sum(x) if whole else x._reduce(sum_along, dim, keepdim)
        return total if dtype is None else total._widened(dtype)

    def mean(self: Tensor, dim: Dims = None, keepdim: bool = False, *, dtype: Any = None) -> Tensor:
        """The average of all the elements, or along `dim`."""
        x = self if dtype is None else self._widened(dtype)
        x._require_floating("mean")
        return x._reduce(mean if dim is None else renamed(mean, "mean_along"), dim, keepdim)

    def prod(self: Tensor, dim: Any = None, keepdim: bool = False, *, dtype: Any = None) -> Tensor:
        """The product of all the elements, or along one `dim`."""
        op, dim = (prod, dim) if dim is None else (renamed(prod, "prod_along"), operator.index(dim))
        return self._widened(dtype)._reduce(op, dim, keepdim)._widened(dtype)

    def cumsum(self: Tensor, dim: int, *, dtype: Any = None) -> Tensor:
        """The running total along `dim`."""
        return self._widened(dtype)._along_axis(cumsum, dim)

    def _along_axis(self: Tensor, op: Op, dim: int) -> Tensor:
        if not self._array.ndim:
            return self.view(1)._along_axis(op, dim).view(())
        return self._apply(op, [self], to_axis(dim, self._array.ndim))

    var = _spread(var, "The variance: squared distances from the mean, over their count less 1.")
    std = _spread(std, "The standard deviation: the square root of `var`.")

    def norm(
        self: Tensor, p: Any = "fro", dim: Dims = None, keepdim: bool = False, dtype: Any = None
    ) -> Tensor:
        """The length: `(abs(x) ** p).sum(dim) ** (1 / p)`, where p is 2 unless given."""
        x = self if dtype is None else self._widened(dtype)
        x._require_floating("norm")
        if isinstance(p, str) and p != "fro":
            raise lacks(f"the norm {p!r}")
        if p == 0:
            return x._stepwise(lambda x: (x != 0).astype(x.dtype), "nonzero").sum(dim, keepdim)
        if p in (math.inf, -math.inf):
            return x.abs().amax(dim, keepdim) if p > 0 else x.abs().amin(dim, keepdim)
        return x._reduce(norm, dim, keepdim, 2 if p in ("fro", None) else float(p))

    def logsumexp(self: Tensor, dim: Dims, keepdim: bool = False) -> Tensor:
        """`x.exp().sum(dim).log()`, without overflow."""
        return self._floating()._reduce(logsumexp, dim, keepdim)

    def softmax(self: Tensor, dim: int, dtype: Any = None) -> Any:
        """Scores as probabilities, which add up to 1 along `dim`."""
        x = self._scores(dtype)
        if not (x._array.ndim and x._array.size):  # the core's needs an axis with a largest score
            return x.log_softmax(dim).exp()
        return core.Tensor.softmax(x, operator.index(dim))

    def log_softmax(self: Tensor, dim: int, dtype: Any = None) -> Tensor:
        """`x.softmax(dim).log()`, without underflow."""
        return self._scores(dtype)._along_axis(log_softmax, dim)

    def _scores(self: Tensor, dtype: Any) -> Tensor:
        x = self if dtype is None else self._widened(dtype)
        x._require_floating("softmax", NotImplementedError)
        return x if x._array.flags.c_contiguous else x.contiguous()

    def all(self: Tensor, dim: Dims = None, keepdim: bool = False) -> Tensor:
        """Whether no element is zero, at all or along `dim`."""
        return self._truth(np.logical_and, dim, keepdim)

    def any(self: Tensor, dim: Dims = None, keepdim: bool = False) -> Tensor:
        """Whether some element is not zero, at all or along `dim`."""
        return self._truth(np.logical_or, dim, keepdim)

    def _truth(self: Tensor, combine: np.ufunc, dim: Dims, keepdim: bool) -> Tensor:
        axes = to_axes(dim, self._array.ndim, empty_is_all=False)
        truth = combine.reduce(self._array, axes, bool, keepdims=keepdim)
        dtype = np.uint8 if self.dtype is dtypes.uint8 else bool
        return self._wrap(np.asarray(truth, dtype, order="C"))
