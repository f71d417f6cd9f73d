"""Writing a checkpoint. Its pickle names torch's functions, though torch need not be here."""

import copyreg
import io
import os
import pickle
import zipfile
from collections import OrderedDict
from contextlib import nullcontext
from types import SimpleNamespace
from typing import Any, BinaryIO

import numpy as np
from numpy.lib.format import descr_to_dtype, dtype_to_descr

from .. import nn
from ..compat import devices, dtypes
from ..compat.files import FilePath, atomic_write
from ..compat.lacking import torch_keywords
from ..tensors import Size, Tensor
from ..tensors.creation import from_numpy
from ..tensors.data import fits
from ..tensors.memory import address, span, storage_of
from .makers import BLOCK, BYTE_ORDER, WITH_ATTRIBUTES, module_class


@torch_keywords
def save(obj: Any, f: FilePath | BinaryIO) -> None:
    """Write a file that `load` and `torch.load` read.

    It may hold tensors, modules, numpy arrays, numbers and strings, in any nest of dicts, lists,
    tuples and sets. Anything else raises TypeError before a byte is written.
    """
    code = io.BytesIO()
    pickler = _Pickler(code)
    try:
        pickler.dump(obj)
    except (RecursionError, ValueError) as error:
        raise TypeError(f"cannot save this: {error}") from None
    members: Any = {"data.pkl": code.getvalue(), "byteorder": BYTE_ORDER, "version": b"3\n"}
    members |= {f"data/{key}": flat.view(np.uint8).data for key, flat in pickler.storages.values()}
    with atomic_write(f) if isinstance(f, (str, os.PathLike)) else nullcontext(f) as file:
        # zipfile is not shown `seek`, which a gzip file has but cannot do.
        forward: Any = SimpleNamespace(write=file.write, flush=file.flush)
        with zipfile.ZipFile(forward, "w") as archive:
            for name, data in members.items():
                with archive.open(f"archive/{name}", "w", force_zip64=len(data) >= 2**30) as member:
                    member.writelines(data[at : at + BLOCK] for at in range(0, len(data), BLOCK))


class _Name(str):
    """Stands for the class or function "module.name"."""

    __call__ = None  # pickle asks that the maker of a value look callable


class _Recipe(tuple[Any, ...]):
    """Stands for the value that it makes. It has the form that `__reduce__` gives."""


class _Storage(np.ndarray):
    """Numbers that go beside the pickle, and not into it."""


class _Pickler(pickle._Pickler):  # the one in C writes only names that it can import
    def __init__(self, file: BinaryIO) -> None:
        super().__init__(file, protocol=2)  # the one that torch accepts
        self.storages: dict[Any, tuple[str, _Storage]] = {}  # by their place in memory

    def reducer_override(self, value: Any) -> Any:
        if type(value) in (type(None), bool, int, float, str, tuple, list, dict):
            return NotImplemented  # pickle knows these
        return value if type(value) in (_Name, _Recipe) else _describe(value)

    def save_global(self: Any, value: Any, path: str) -> None:
        module, _, name = path.rpartition(".")
        self.write(f"c{module}\n{name}\n".encode("ascii"))

    def persistent_id(self, value: Any) -> Any:
        if type(value) is not _Storage:
            return None
        place = address(value), value.size, value.dtype
        key, _ = self.storages.setdefault(place, (str(len(self.storages)), value))
        kind = _Name(f"torch.{dtypes.BY_NUMPY[value.dtype].c_name}Storage")
        return "storage", kind, key, "cpu", value.size


def _recipe(name: str, *args: Any, state: Any = None, items: Any = None) -> _Recipe:
    """Call `name` with `args`, and then give the result its `items` and its `state`."""
    return _Recipe((_Name(name), args, state, None, items))


def _dense(tensor: Tensor) -> _Recipe:
    """A tensor, with all of the memory that it is a view of."""
    array = tensor._array
    if not (array.size and array.flags.aligned and fits(array)):
        array = array.copy()
    storage = span(storage_of(array)).view(array.dtype, _Storage)
    offset = (address(array) - address(storage)) // array.itemsize
    strides = tuple(stride // array.itemsize for stride in array.strides)
    arguments: Any = storage, offset, array.shape, strides, tensor.requires_grad, OrderedDict()
    return _recipe("torch._utils._rebuild_tensor_v2", *arguments)


def _describe(value: Any) -> Any:
    """How to make `value` again: a recipe, or a name. Only what would come back whole has one."""
    kind = type(value)
    if kind is Tensor and not value.is_sparse:
        plain = _dense(value)
        arguments: Any = plain[0], _Name("torch.Tensor"), plain[1], value._attributes()
        return _recipe("torch._tensor._rebuild_from_type_v2", *arguments) if arguments[3] else plain
    if kind is Tensor and not value._attributes():
        layout = _recipe("torch.serialization._get_layout", "torch.sparse_coo")
        parts = value._indices(), value._values(), value.shape, value.is_coalesced()
        return _recipe("torch._utils._rebuild_sparse_tensor", layout, parts)
    if kind is nn.Parameter:
        arguments = value.detach(), value.requires_grad, OrderedDict(), value._attributes()
        return _recipe("torch._utils._rebuild_parameter_with_state", *arguments)
    if isinstance(value, nn.Module):
        state = value.__getstate__()  # torch's modules need one attribute that ours have not
        state = {"_backward_hooks": OrderedDict()} | state if type(state) is dict else state
        return vars(copyreg)["__newobj__"], (kind,), state
    if isinstance(value, type):
        home = "torch.nn" if vars(nn).get(value.__name__) is value else value.__module__
        home += ".modules.linear" if value is nn.NonDynamicallyQuantizableLinear else ""
        if module_class(f"{home}.{value.__name__}") is not value:
            raise TypeError(f"cannot save {value}: it is no Module defined at a file's top level")
        return f"{home}.{value.__name__}"
    if kind in WITH_ATTRIBUTES:
        items = iter(value.items()) if isinstance(value, dict) else None
        return _recipe(f"{kind.__module__}.{kind.__name__}", state=vars(value) or None, items=items)
    if kind in (set, frozenset):
        return _recipe(f"__builtin__.{kind.__name__}", list(value))
    if kind is bytes:
        return _recipe("_codecs.encode", value.decode("latin1"), "latin1")
    if kind is Size:
        return _recipe("torch.Size", tuple(value))
    if kind in (dtypes.dtype, devices.device):
        return str(value) if kind is dtypes.dtype else _recipe("torch.device", str(value))
    if isinstance(value, np.dtype) and _is_plain(value):
        return _recipe("numpy.lib.format.descr_to_dtype", dtype_to_descr(value))
    if isinstance(value, np.generic):
        array = np.asarray(value)
        return _recipe("numpy._core.multiarray.scalar", array.dtype, array.tobytes())
    if kind is np.ndarray and _is_plain(value.dtype):
        # numpy would put the bytes into the pickle, and reading those takes five times their size.
        data = from_numpy(np.require(value, None, ["C", "O"]).reshape(-1).view(np.uint8))
        return _recipe("numpy.ndarray", value.shape, value.dtype, _recipe("numpy.asarray", data))
    advice = "save a state_dict(), or tensors, numbers and strings in dicts, lists and tuples"
    raise TypeError(f"cannot save this {kind.__name__}: {advice}")


def _is_plain(kind: np.dtype[Any]) -> bool:
    """Whether it holds no pointers, and numpy's description of it is all that there is to it."""
    return kind.itemsize > 0 and not kind.hasobject and descr_to_dtype(dtype_to_descr(kind)) == kind
