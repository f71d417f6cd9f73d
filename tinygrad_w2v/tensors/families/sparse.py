"""The methods of a sparse gradient, which is a tensor that holds `SparseRows` for an array."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from ..sparse_rows import SparseRows

if TYPE_CHECKING:
    from ..tensor import Tensor


class Sparse:
    @property
    def is_sparse(self: Tensor) -> bool:
        """Whether it lists only some of its rows."""
        return type(self._array) is SparseRows

    def _rows(self: Tensor, coalesced: bool = False) -> Any:
        rows: Any = self._array
        if not self.is_sparse:
            raise RuntimeError("expected a sparse tensor, but this one is dense")
        if coalesced and not rows.coalesced:
            raise RuntimeError("Cannot read an uncoalesced tensor, please call .coalesce() first")
        return rows

    def to_dense(self: Tensor) -> Tensor:
        """An ordinary tensor with the same values."""
        return self._wrap(self._rows().to_dense()) if self.is_sparse else self

    def coalesce(self: Tensor) -> Tensor:
        """With each row listed once."""
        return self._wrap(self._rows().coalesce())

    def is_coalesced(self: Tensor) -> bool:
        """Whether each row is known to be listed once."""
        return self._rows().coalesced

    def indices(self: Tensor) -> Tensor:
        """The numbers of the rows that are listed."""
        return self._wrap(self._rows(coalesced=True).rows[None])

    def values(self: Tensor) -> Tensor:
        """The rows that are listed."""
        return self._wrap(self._rows(coalesced=True).values)

    def _indices(self: Tensor) -> Tensor:
        return self._wrap(self._rows().rows[None])

    def _values(self: Tensor) -> Tensor:
        return self._wrap(self._rows().values)

    def _nnz(self: Tensor) -> int:
        return len(self._rows().rows)
