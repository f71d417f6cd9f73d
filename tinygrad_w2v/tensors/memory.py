"""Whose memory an array shows, and when that was last written to.

A numpy view points at the array that it came from, as its `base`. torch has tensors that share
memory and yet count their writes apart: those from `.data` and `from_numpy`. They get an alias,
which is an array whose base is no array, so that the trail of bases ends there.
"""

import functools
import weakref
from types import SimpleNamespace
from typing import Any

import numpy as np

from ..compat.notes import Notes
from ..core.graph import clock
from ..core.ops import Array


class _Foreign(Array):
    """Marks where memory came in from numpy: to torch, that is a storage of its own."""


def memory_of(array: Any) -> Any:
    """The array that a tensor has in common with its views and its `detach()`."""
    while (base := array.base) is not None and hasattr(base, "base"):
        array = base
    return array


def storage_of(array: Any) -> Any:
    """The array that it has in common with its `.data` too."""
    array = memory_of(array)
    while type(source := getattr(array.base, "obj", None)) is Array:
        array = memory_of(source)
    return array


def alias(array: Any) -> Any:
    return np.asarray(array.data) if type(array) is Array else array  # a sparse one has no buffer


def foreign_alias(array: Array) -> Array:
    return np.asarray(array.view(_Foreign).data)


def lasting_alias(array: Any) -> Any:
    """An alias that holds only the storage. Aliases of aliases would pile up, step after step."""
    if type(array) is not Array or array.base is None or not array.size:
        return alias(array)
    holder = SimpleNamespace(__array_interface__=array.__array_interface__, obj=storage_of(array))
    return np.asarray(holder)


def address(array: Array) -> int:
    return array.__array_interface__["data"][0]


def span(array: Array) -> Array:
    """All the memory from an array's first element to its last, as a vector."""
    start, end = np.lib.array_utils.byte_bounds(array)
    length = (end - start) // array.itemsize if array.size else 0
    return np.lib.stride_tricks.as_strided(array, (length,), (array.itemsize,))


class Version:
    """The writes to some memory: how many, and the time of the latest."""

    count, time = 0, -1


anywhere = Version()  # in a usual step this stands still from the forward pass until `step()`
_versions: dict[int, Any] = {}  # by each memory's id, for as long as it lives
replaced = Version()  # the same for `.data = ...`
holders: Notes[Any] = Notes()  # for each array that was replaced so, the tensor that had it


def version_of(array: Any, inherited: Version | None = None) -> Version:
    memory = array if array.base is None else memory_of(array)
    if (entry := _versions.get(id(memory))) is None:
        forget = functools.partial(_versions.pop, id(memory))
        entry = _versions[id(memory)] = inherited or Version(), weakref.ref(memory, forget)
    return entry[0]


def written_since(array: Any, time: int) -> bool:
    entry = _versions.get(id(array if array.base is None else memory_of(array)))
    return entry is not None and entry[0].time > time


def note_write(array: Any) -> None:
    version = version_of(array)
    version.count += 1
    version.time = anywhere.time = next(clock)


def replace_array(tensor: Any, array: Any) -> None:
    """`tensor.data = ...`. As in torch, the count of writes stays with the tensor."""
    old, tensor._array = tensor._array, lasting_alias(array)
    version_of(tensor._array, version_of(old))
    holders[old] = weakref.ref(tensor)
    replaced.time = anywhere.time = next(clock)
