"""The values besides tensors and modules that a checkpoint may hold, and how each is made."""

from argparse import Namespace
from collections import Counter, OrderedDict
from typing import Any

import numpy as np
from numpy.lib.format import descr_to_dtype, dtype_to_descr

from .. import devices, dtypes
from .archive import tensor_recipe
from .pickling import Code, Recipe, Refused, named, recipe

WITH_ATTRIBUTES = OrderedDict, Counter, Namespace


def describe(value: Any) -> Recipe | Code | None:
    """How to make `value` again, or None if it would not come back whole."""
    kind = type(value)
    if kind in WITH_ATTRIBUTES:
        items = None if kind is Namespace else iter(value.items())
        return recipe(f"{kind.__module__}.{kind.__name__}", state=vars(value) or None, items=items)
    if kind in (set, frozenset):
        return recipe(f"__builtin__.{kind.__name__}", list(value))
    if kind is bytes:
        return recipe("_codecs.encode", value.decode("latin1"), "latin1")
    if kind in (dtypes.dtype, devices.device):
        return named(str(value)) if kind is dtypes.dtype else recipe("torch.device", str(value))
    if isinstance(value, np.dtype) and value.itemsize and not value.hasobject:
        same = descr_to_dtype(fields := dtype_to_descr(value)) == value
        return recipe("numpy.lib.format.descr_to_dtype", fields) if same else None
    if isinstance(value, np.generic) and not value.dtype.hasobject:
        array = np.asarray(value)
        return recipe("numpy._core.multiarray.scalar", array.dtype, array.tobytes())
    if kind is np.ndarray and describe(value.dtype):
        # numpy would put the bytes into the pickle, and reading those takes five times their size.
        data = tensor_recipe(np.require(value, None, ["C", "O"]).reshape(-1).view(np.uint8))
        return recipe("numpy.ndarray", value.shape, value.dtype, recipe("numpy.asarray", data))
    return None


def array_from(shape: Any, dtype: Any, data: Any, fortran: bool = False) -> np.ndarray:
    """An array over `data`. numpy checks the size, and refuses a dtype that holds pointers."""
    return np.frombuffer(data, dtype).reshape(shape, order="F" if fortran else "C")


def restore(target: Any, state: Any) -> Any:
    """A dtype or array with that state. numpy's own `__setstate__` can crash on a bad one."""
    match target, state:
        case np.dtype(), (3, "<" | ">" | "|" as order, None, None, None, *_):
            return target.newbyteorder(order)
        case np.ndarray(), (1, tuple(shape), np.dtype() as dtype, bool(fortran), bytes(data)):
            return array_from(shape, dtype, bytearray(data), fortran)
    raise Refused(f"holds a kind of {type(target).__name__} that is not loaded")


# What a file may call: under each name, a function of ours and the types of its arguments.
MAKERS: dict[str, tuple[Any, ...]] = {
    "collections.OrderedDict": (OrderedDict,),
    "collections.Counter": (Counter, dict),
    "argparse.Namespace": (Namespace,),
    "__builtin__.set": (set, list),
    "__builtin__.frozenset": (frozenset, list),
    "__builtin__.bytes": (bytes,),
    "_codecs.encode": (lambda text, _: text.encode("latin1"), str, str),
    "torch.device": (devices.device, str, int),
    "torch.torch_version.TorchVersion": (str, str),
    "numpy.dtype": (np.dtype, str, bool, bool),
    "numpy.lib.format.descr_to_dtype": (descr_to_dtype, str | list),
    "numpy.ndarray": (array_from, tuple, np.dtype, np.ndarray),
    "numpy._core.multiarray._reconstruct": (lambda *_: np.empty(0), object, tuple, bytes),
    "numpy._core.multiarray.scalar": (lambda *args: array_from(1, *args)[0], np.dtype, bytes),
}
