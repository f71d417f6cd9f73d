"""The short list of what a file may ask for, and how each thing on it is safely made."""

import pickle
import sys
from argparse import Namespace
from collections import Counter, OrderedDict
from functools import partial
from typing import Any

import numpy as np

from .. import nn
from ..compat import devices, dtypes
from ..tensors import Size, Tensor
from ..tensors.sparse_rows import SparseRows

BLOCK = 2**20  # bytes copied at a time
BYTE_ORDER = sys.byteorder.encode()
WITH_ATTRIBUTES = OrderedDict, Counter, Namespace


class Refused(RuntimeError, pickle.UnpicklingError):
    """The file may be whole, but holds something that is not loaded."""


def module_class(path: str) -> Any:
    """The `Module` class of that name, if the program has defined it. Nothing is imported."""
    home, _, name = path.rpartition(".")
    found = getattr(nn if path.startswith("torch.nn.") else sys.modules.get(home), "__dict__", {})
    kind = found.get(name)
    return kind if isinstance(kind, type) and issubclass(kind, nn.Module) else None


def find(name: str) -> Any:
    """What a name in a file stands for."""
    name = name.replace("numpy.core.", "numpy._core.")  # its place before numpy 2
    if found := _MAKERS[name][0] if name in _MAKERS else _DTYPES.get(name) or module_class(name):
        return found
    listed = "tensors, plain values, and modules whose classes this program has defined"
    raise Refused(f"holds a {name:.200}, which is not loaded: only {listed} are")


def make(maker: Any, args: tuple[Any, ...]) -> Any:
    """Call a maker from the short list, if its arguments are of the types listed."""
    if isinstance(maker, type) and issubclass(maker, nn.Module):
        return object.__new__(maker)
    for known, *types in _MAKERS.values():
        if known is maker and len(args) <= len(types) and all(map(isinstance, args, types)):
            return maker(*args)
    raise ValueError("it makes a call that torch would not write")


def restore(target: Any, state: Any) -> Any:
    """`target` with its state. A dtype or array is made anew: a bad state can crash numpy."""
    names = set(dict.keys(state)) if isinstance(state, dict) else set()
    if "__array_interface__" in names or (isinstance(target, Tensor) and names & {*dir(Tensor)}):
        raise ValueError("it would choose what memory a value points at")
    match target, state:
        case np.dtype(), (3, "<" | ">" | "|" as order, None, None, None, *_):
            return target.newbyteorder(order)
        case np.ndarray(), (1, tuple(shape), np.dtype() as dtype, bool(fortran), bytes(data)):
            return array_from(shape, dtype, bytearray(data), fortran)
        case nn.Module(), _:
            target.__setstate__(state)
        case _ if isinstance(target, (Tensor, *WITH_ATTRIBUTES)) and type(state) is dict:
            vars(target).update(state)
        case _:
            raise Refused(f"holds a kind of {type(target).__name__} that is not loaded")
    return target


def storage(members: dict[str, Any], _: str, kind: Any, key: str, device: str, count: int) -> Any:
    """A function that gives the tensors in one storage, on the CPU whatever its `device`."""
    if bytes(members.get("byteorder", b"little")[:6]) != BYTE_ORDER:
        raise Refused("was written on a machine with another byte order")
    return partial(_dense, members[f"data/{key}"].view(kind.numpy).reshape(count))


def _dense(flat: Any, offset: int, shape: Any, strides: Any, grad: bool, hooks: Any) -> Tensor:
    """A tensor in a storage. numpy's own check of the bounds skips an empty buffer."""
    if not all(type(n) is int and 0 <= n < 2**63 for n in (offset, *shape, *strides)):
        raise ValueError("a tensor has an impossible shape")
    if all(shape) and offset + sum((n - 1) * s for n, s in zip(shape, strides)) >= flat.size:
        raise ValueError("a tensor reaches beyond its storage")
    array = np.ndarray(shape, flat.dtype, flat[offset:], 0, [n * flat.itemsize for n in strides])
    return tensor(array, grad)


def tensor(array: np.ndarray, requires_grad: bool = False) -> Tensor:
    """A tensor over `array`, whose dtype a file may have forged."""
    dtypes.check_supported(array.dtype)
    return Tensor._wrap(array).requires_grad_(requires_grad)


def _parameter(data: Tensor, requires_grad: bool, hooks: Any, state: Any = None) -> Tensor:
    return restore(nn.Parameter(data, requires_grad), state or {})


def _with_state(maker: Any, kind: Any, args: tuple[Any, ...], state: Any) -> Tensor:
    return restore(make(maker, args), state)


def sparse(indices: Tensor, rows: Tensor, shape: Any, coalesced: bool = False) -> Tensor:
    """The sparse tensor that has these `rows` of a table."""
    numbers, shape = indices._array, tuple(map(int, shape))
    fits = type(rows) is Tensor and (numbers.shape, rows.shape[1:]) == ((1, len(rows)), shape[1:])
    if not fits or numbers.dtype != "int64" or ((numbers < 0) | (numbers >= shape[0])).any():
        raise Refused("holds a sparse tensor that is not rows of a table")
    return Tensor._wrap(SparseRows(shape, numbers[0], rows._array, coalesced is True))


def array_from(shape: Any, dtype: Any, data: Any, fortran: bool = False) -> np.ndarray:
    """An array over `data`. numpy checks the size, and refuses a dtype that holds pointers."""
    return np.frombuffer(data, dtype).reshape(shape, order="F" if fortran else "C")


_DTYPES = {n: d for d in dtypes.BY_NUMPY.values() for n in (str(d), f"torch.{d.c_name}Storage")}
# What a file may call: under each name, a function of ours and the types of its arguments.
_MAKERS: dict[str, tuple[Any, ...]] = {
    "collections.OrderedDict": (OrderedDict,),
    "collections.Counter": (Counter, dict),
    "argparse.Namespace": (Namespace,),
    "__builtin__.set": (set, list),
    "__builtin__.frozenset": (frozenset, list),
    "__builtin__.bytes": (bytes,),
    "_codecs.encode": (lambda text, _: text.encode("latin1"), str, str),
    "numpy.asarray": (lambda x: x._array, Tensor),
    "numpy.dtype": (np.dtype, str, bool, bool),
    "numpy.lib.format.descr_to_dtype": (np.lib.format.descr_to_dtype, str | list),
    "numpy.ndarray": (array_from, tuple, np.dtype, np.ndarray),
    "numpy._core.multiarray._reconstruct": (lambda *_: np.empty(0), object, tuple, bytes),
    "numpy._core.multiarray.scalar": (lambda *args: array_from(1, *args)[0], np.dtype, bytes),
    "torch.device": (devices.device, str, int),
    "torch.Size": (Size, tuple),
    "torch.Tensor": (lambda: Tensor,),
    "torch._utils._rebuild_tensor_v2": (partial.__call__, partial, int, tuple, tuple, bool, object),
    "torch._utils._rebuild_parameter": (_parameter, Tensor, bool, object),
    "torch._utils._rebuild_parameter_with_state": (_parameter, Tensor, bool, object, dict),
    "torch._utils._rebuild_sparse_tensor": (lambda _, parts: sparse(*parts), str, tuple),
    "torch._tensor._rebuild_from_type_v2": (_with_state, object, object, tuple, dict),
    "torch.serialization._get_layout": (str, str),
    "torch.torch_version.TorchVersion": (str, str),
}
