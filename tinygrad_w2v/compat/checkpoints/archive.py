"""The file: an uncompressed zip with one folder, which holds `data.pkl` and each `data/KEY`.

Those are storages, flat runs of numbers. A tensor is a storage, an offset, a shape and strides.
"""

import sys
import zipfile
from collections import OrderedDict
from functools import partial
from types import SimpleNamespace
from typing import Any, BinaryIO

import numpy as np
from numpy.lib.array_utils import byte_bounds
from numpy.lib.stride_tricks import as_strided

from ..dtypes import BY_NUMPY, dtype
from .pickling import Code, Recipe, Refused, named, pickled, recipe

_BLOCK = 2**20  # bytes copied at a time
_PICKLE = b"\x80\x02"  # how one of protocol 2 begins


def tensor_recipe(array: np.ndarray, requires_grad: bool = False) -> Recipe:
    """How torch makes a tensor. Its storage and offset are left blank until all are known."""
    blank: Any = Code()
    fits = array.flags.aligned and min(array.strides, default=0) >= 0
    array = blank.array = array if fits else array.copy()
    strides = tuple(stride // array.itemsize for stride in array.strides)
    arguments: Any = blank, array.shape, strides, requires_grad, OrderedDict()
    return recipe("torch._utils._rebuild_tensor_v2", *arguments)


def members_for(pieces: list[Any]) -> dict[str, Any]:
    """What goes into the zip. Arrays that overlap in memory get one storage, which spans them."""
    arrays = {index: piece.array for index, piece in enumerate(pieces) if hasattr(piece, "array")}
    spans: list[Any] = []
    for index in sorted(arrays, key=lambda at: (arrays[at].dtype.str, byte_bounds(arrays[at]))):
        start, stop = byte_bounds(arrays[index])
        if not spans or spans[-1].first.dtype != arrays[index].dtype or start >= spans[-1].stop:
            spans.append(SimpleNamespace(first=arrays[index], start=start, stop=stop, offsets={}))
        span = spans[-1]
        span.stop, span.offsets[index] = max(span.stop, stop), start - span.start
    members: Any = {"data.pkl": b"", "byteorder": sys.byteorder.encode(), "version": b"3\n"}
    for key, span in enumerate(sorted(spans, key=lambda span: min(span.offsets))):
        size, kind = span.first.itemsize, BY_NUMPY[span.first.dtype].c_name
        flat = as_strided(span.first, [(span.stop - span.start) // size], [size])
        members[f"data/{key}"] = flat.view(np.uint8).data
        storage = "storage", named(f"torch.{kind}Storage"), str(key), "cpu", flat.size
        for index, offset in span.offsets.items():
            pieces[index] = b"".join([*pickled(storage), b"Q", *pickled(offset // size)])
    return members | {"data.pkl": b"".join([_PICKLE, *pieces, b"."])}


def write(members: dict[str, Any], file: BinaryIO) -> None:
    """Write the zip. zipfile is not shown `seek`, which a gzip file has but cannot do."""
    forward: Any = SimpleNamespace(write=file.write, flush=file.flush)
    with zipfile.ZipFile(forward, "w") as archive:
        for name, data in members.items():
            with archive.open(f"archive/{name}", "w", force_zip64=len(data) >= 2**30) as member:
                member.writelines(data[at : at + _BLOCK] for at in range(0, len(data), _BLOCK))


def read(file: BinaryIO) -> dict[str, np.ndarray]:
    """The bytes of each member. They take no more memory than the file is long."""
    begins, start, ends, members = file.tell(), file.read(2), file.seek(0, 2), {}
    if start == _PICKLE:
        raise Refused("is a bare pickle, as torch wrote before 1.6: load and save it with torch")
    with zipfile.ZipFile(file) as archive:
        parts = archive.infolist()
        if any(part.compress_type for part in parts) or sum(p.file_size for p in parts) > ends:
            raise ValueError("its parts are compressed, or longer than the whole")
        for part in parts:
            data = members[part.filename.split("/", 1)[-1]] = np.empty(part.file_size, np.uint8)
            with archive.open(part) as member:
                for at in range(0, len(data), _BLOCK):
                    data.data[at : at + _BLOCK] = member.read(_BLOCK)
    if parts[0].header_offset > begins:  # zipfile has read the last one
        raise Refused("has several saves in a row: save one list instead")
    return members


def storage(members: dict[str, Any], _: str, kind: dtype, key: str, device: str, count: int) -> Any:
    """A function that gives the arrays in one storage. It is on the CPU, whatever its `device`."""
    if bytes(members.get("byteorder", b"little")[:6]).decode() != sys.byteorder:
        raise Refused("was written on a machine with another byte order")
    return partial(_view, members[f"data/{key}"].view(kind.numpy).reshape(count))


def _view(flat: np.ndarray, offset: int, shape: Any, strides: Any) -> np.ndarray:
    """An array in a storage. numpy's own check of the bounds skips an empty buffer."""
    if not all(type(n) is int and 0 <= n < 2**63 for n in (offset, *shape, *strides)):
        raise ValueError("a tensor has an impossible shape")
    if all(shape) and offset + sum((n - 1) * s for n, s in zip(shape, strides)) >= flat.size:
        raise ValueError("a tensor reaches beyond its storage")
    return np.ndarray(shape, flat.dtype, flat[offset:], 0, [n * flat.itemsize for n in strides])
