"""`save` and `load`, without pickle, so that opening a file can never run code.

A file is numpy's npz: a zip of `.npy` arrays. The array "contents" holds UTF-8 JSON,
`{"format": "tinygrad_w2v", "version": 1, "value": ...}`. In the value, None, bools, numbers and
strings stand for themselves, and anything else is a list that starts with the name of its kind.
"""

import json
import math
import os
import zipfile
from collections import Counter, OrderedDict, defaultdict
from contextlib import nullcontext
from typing import Any, BinaryIO

import numpy as np

from ._tensor import Size, Tensor
from .compat import devices, dtypes
from .compat.files import FilePath, atomic_write
from .compat.lacking import torch_keywords
from .engine.arrays import Array
from .engine.sparse import SparseRows
from .nn import Module, Parameter

FORMAT, VERSION = "tinygrad_w2v", 1
_SEQUENCES = {kind.__name__: kind for kind in (list, tuple, set, frozenset, Size)}
_MAPPINGS = {kind.__name__: kind for kind in (dict, OrderedDict, Counter)}


@torch_keywords
def save(obj: Any, f: FilePath | BinaryIO) -> None:
    """Write tensors, numbers and strings, in any nest of dicts, lists and tuples."""
    arrays: dict[int, tuple[str, Array]] = {}
    contents = json.dumps({"format": FORMAT, "version": VERSION, "value": _encode(obj, arrays)})
    named: dict[str, Any] = dict(arrays.values())
    with atomic_write(f) if isinstance(f, (str, os.PathLike)) else nullcontext(f) as file:
        np.savez(file, contents=np.frombuffer(contents.encode(), np.uint8), **named)


def _encode(value: Any, arrays: dict[int, tuple[str, Array]]) -> Any:
    def store(array: Array) -> str:  # tied weights are stored once, and share memory when loaded
        return arrays.setdefault(id(array), (str(len(arrays)), array))[0]

    kind = type(value)
    if value is None or kind in (bool, int, float, str):
        return value
    if isinstance(value, Tensor):
        if value.is_sparse:
            return ["sparse", value.shape, store(value._rows().rows), store(value._rows().values)]
        name = "Parameter" if isinstance(value, Parameter) else "Tensor"
        return [name, store(value._array), value.requires_grad]
    if isinstance(value, (np.ndarray, np.generic)) and not value.dtype.hasobject:
        return ["array" if isinstance(value, np.ndarray) else "scalar", store(np.asarray(value))]
    if kind in _SEQUENCES.values():
        return [kind.__name__, [_encode(item, arrays) for item in value]]
    if kind in _MAPPINGS.values():
        return [kind.__name__, [[_encode(part, arrays) for part in item] for item in value.items()]]
    if kind is bytes:
        return ["bytes", store(np.frombuffer(value, np.uint8))]
    if kind in (dtypes.dtype, devices.device):
        return [kind.__name__, str(value).removeprefix("torch.")]
    advice = "convert it to tensors, numbers, strings, dicts, lists and tuples"
    if hasattr(value, "state_dict"):
        owner = "model" if isinstance(value, Module) else "it"
        advice = f"save {owner}.state_dict(), and read that back with load_state_dict()"
    elif kind is defaultdict:
        advice = "convert it with dict(...)"
    raise TypeError(f"tinygrad_w2v does not pickle, so cannot save a {kind.__name__}: {advice}")


@torch_keywords
def load(
    f: FilePath | BinaryIO, map_location: Any = None, *, weights_only: bool | None = None
) -> Any:
    """Read what `save` wrote. It is always as safe as torch's `weights_only=True`."""
    if isinstance(map_location, (str, devices.device)):
        devices.check_device(map_location)
    name = os.fspath(f) if isinstance(f, (str, os.PathLike)) else "the file"
    with open(f, "rb") if isinstance(f, (str, os.PathLike)) else nullcontext(f) as file:
        start = file.tell()
        if file.read(2) == b"\x80\x02":  # a pickle, as torch wrote before it used zip files
            raise _written_by_torch(name)
        file.seek(start)
        try:
            with zipfile.ZipFile(file) as archive:
                if archive.infolist()[0].header_offset > start:  # zipfile would read the last one
                    raise _Refused(f"{name} has several saves in a row: save one list instead")
                return _read(archive, name)
        except _Refused:
            raise
        except Exception as error:  # damage can show as nearly any error of zipfile, numpy or json
            raise RuntimeError(
                f"{name} is truncated, damaged or not written by save() ({error}): save it "
                "again, or use an earlier copy"
            ) from None


class _Refused(RuntimeError):
    """The file is whole, but not one that this version reads."""


def _written_by_torch(name: str) -> _Refused:
    return _Refused(
        f"{name} was written by torch, as a pickle, which tinygrad_w2v does not load. Where torch "
        "is installed, convert it: tinygrad_w2v.save({name: tinygrad_w2v.tensor(value.numpy()) "
        "for name, value in torch.load(path).items()}, new_path)"
    )


def _read(archive: zipfile.ZipFile, name: str) -> Any:
    if any(member.endswith("data.pkl") for member in archive.namelist()):
        raise _written_by_torch(name)
    arrays = {info.filename[:-4]: _read_array(archive, info) for info in archive.infolist()}
    contents = json.loads(arrays["contents"].tobytes())
    if contents["format"] != FORMAT or contents["version"] != VERSION:
        raise _Refused(f"{name} has format version {contents['version']}: upgrade tinygrad_w2v")
    return _decode(contents["value"], arrays)


def _read_array(archive: zipfile.ZipFile, info: zipfile.ZipInfo) -> Array:
    with archive.open(info) as member:
        np.lib.format.read_magic(member)
        shape, _, dtype = np.lib.format.read_array_header_1_0(member)
        if member.tell() + math.prod(shape) * dtype.itemsize != info.file_size:
            raise ValueError("an array's header disagrees with its size")  # before allocating it
        member.seek(0)
        return np.lib.format.read_array(member, allow_pickle=False)


def _decode(value: Any, arrays: dict[str, Array]) -> Any:
    match value:
        case ["Tensor" | "Parameter" as kind, name, requires_grad]:
            dtypes.check_supported(arrays[name].dtype)
            tensor = Tensor._wrap(arrays[name])
            return (Parameter(tensor, False) if kind == "Parameter" else tensor).requires_grad_(
                requires_grad
            )
        case ["sparse", shape, rows, values]:
            return Tensor._wrap(SparseRows(tuple(shape), arrays[rows], arrays[values]))
        case ["array", name]:
            return arrays[name]
        case ["scalar", name]:
            return arrays[name][()]
        case ["bytes", name]:
            return arrays[name].tobytes()
        case ["dtype", name]:
            return dtypes.BY_NUMPY[np.dtype(name)]
        case ["device", name]:
            return devices.device(name)
        case [kind, items] if kind in _SEQUENCES:
            return _SEQUENCES[kind]([_decode(item, arrays) for item in items])
        case [kind, items]:
            return _MAPPINGS[kind]({_decode(k, arrays): _decode(v, arrays) for k, v in items})
    return value
