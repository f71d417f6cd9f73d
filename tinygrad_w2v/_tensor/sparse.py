"""The methods of a sparse gradient, which is a tensor that holds `SparseRows` for an array."""

from typing import Any, Self

from ..engine.sparse import SparseRows
from .core import TensorCore


class Sparse(TensorCore):
    @property
    def is_sparse(self) -> bool:
        return type(self._array) is SparseRows

    def _rows(self, coalesced: bool = False) -> Any:
        rows: Any = self._array
        if not self.is_sparse:
            raise RuntimeError("expected a sparse tensor, but this one is dense")
        if coalesced and not rows.coalesced:
            raise RuntimeError("Cannot read an uncoalesced tensor, please call .coalesce() first")
        return rows

    def to_dense(self) -> Self:
        return self._wrap(self._rows().to_dense()) if self.is_sparse else self

    def coalesce(self) -> Self:
        """With each row listed once."""
        return self._wrap(self._rows().coalesce())

    def is_coalesced(self) -> bool:
        return self._rows().coalesced

    def indices(self) -> Self:
        return self._wrap(self._rows(coalesced=True).rows[None])

    def values(self) -> Self:
        return self._wrap(self._rows(coalesced=True).values)

    def _indices(self) -> Self:
        return self._wrap(self._rows().rows[None])

    def _values(self) -> Self:
        return self._wrap(self._rows().values)

    def _nnz(self) -> int:
        return len(self._rows().rows)
