"""`save` and `load`, in torch's file format. `compat/checkpoints` has the format itself."""

import copyreg
import os
import sys
from collections import OrderedDict
from contextlib import nullcontext
from functools import partial
from typing import Any, BinaryIO

from . import nn
from .compat import devices, dtypes
from .compat.checkpoints import archive, format1, values
from .compat.checkpoints.pickling import Recipe, Refused, named, pickled, recipe, unpickled
from .compat.files import FilePath, atomic_write
from .compat.lacking import torch_keywords
from .tensors import Size, Tensor
from .tensors.sparse_rows import SparseRows


@torch_keywords
def save(obj: Any, f: FilePath | BinaryIO) -> None:
    """Write a file that `load` and `torch.load` read.

    It may hold tensors, modules, numpy arrays, numbers and strings, in any nest of dicts, lists,
    tuples and sets. Anything else raises TypeError before a byte is written.
    """
    try:
        members = archive.members_for(pickled(obj, _describe))
    except (RecursionError, ValueError) as error:
        raise TypeError(f"cannot save this: {error}") from None
    with atomic_write(f) if isinstance(f, (str, os.PathLike)) else nullcontext(f) as file:
        archive.write(members, file)


@torch_keywords
def load(f: FilePath | BinaryIO, map_location: Any = None, *, weights_only: Any = None) -> Any:
    """Read what `save` or `torch.save` wrote, onto the CPU.

    No code in the file is run, whatever `weights_only` says. A whole module loads if the program
    has defined its class.
    """
    if isinstance(map_location, (str, devices.device)):
        devices.check_device(map_location)
    with open(f, "rb") if isinstance(f, (str, os.PathLike)) else nullcontext(f) as file:
        try:
            members = archive.read(file)
            if "contents.npy" in members:
                return format1.read(members, _tensor, nn.Parameter, _sparse, Size)
            data, size = members["data.pkl"].tobytes(), sum(map(len, members.values()))
            return unpickled(data, size, _find, _make, _restore, partial(archive.storage, members))
        except MemoryError:
            raise
        except Exception as error:  # damage can show as nearly any error
            damage = f"is truncated, damaged or not written by save() ({error!s:.200})"
            cause = error if isinstance(error, Refused) else damage
            raise Refused(f"{getattr(file, 'name', 'the file')} {cause}") from None


def _describe(value: Any) -> Any:
    """How a pickle makes `value` again."""
    kind = type(value)
    if kind is Tensor and value.is_sparse and not value._attributes():
        layout = recipe("torch.serialization._get_layout", "torch.sparse_coo")
        parts = value._indices(), value._values(), value.shape, value.is_coalesced()
        return recipe("torch._utils._rebuild_sparse_tensor", layout, parts)
    if kind is nn.Parameter:
        arguments: Any = value.detach(), value.requires_grad, OrderedDict(), value._attributes()
        return recipe("torch._utils._rebuild_parameter_with_state", *arguments)
    if kind is Tensor and not value.is_sparse:
        plain = archive.tensor_recipe(value._array, value.requires_grad)
        arguments = plain[0], named("torch.Tensor"), plain[1], value._attributes()
        return recipe("torch._tensor._rebuild_from_type_v2", *arguments) if arguments[3] else plain
    if isinstance(value, nn.Module):
        state = value.__getstate__()  # torch's modules need one attribute that ours have not
        state = {"_backward_hooks": OrderedDict()} | state if type(state) is dict else state
        return Recipe((vars(copyreg)["__newobj__"], (kind,), state))
    if isinstance(value, type):
        home = "torch.nn" if vars(nn).get(value.__name__) is value else value.__module__
        home += ".modules.linear" if value is nn.NonDynamicallyQuantizableLinear else ""
        if _module_class(f"{home}.{value.__name__}") is not value:
            raise TypeError(f"cannot save {value}: it is no Module defined at a file's top level")
        return named(f"{home}.{value.__name__}")
    if how := recipe("torch.Size", tuple(value)) if kind is Size else values.describe(value):
        return how
    advice = "save a state_dict(), or tensors, numbers and strings in dicts, lists and tuples"
    raise TypeError(f"cannot save this {kind.__name__}: {advice}")


def _module_class(path: str) -> Any:
    """The `Module` class of that name, if the program has defined it. Nothing is imported."""
    home, _, name = path.rpartition(".")
    found = getattr(nn if path.startswith("torch.nn.") else sys.modules.get(home), "__dict__", {})
    kind = found.get(name)
    return kind if isinstance(kind, type) and issubclass(kind, nn.Module) else None


def _find(name: str) -> Any:
    """What a name in a file stands for."""
    name = name.replace("numpy.core.", "numpy._core.")  # its place before numpy 2
    if found := _MAKERS[name][0] if name in _MAKERS else _DTYPES.get(name) or _module_class(name):
        return found
    listed = "tensors, plain values, and modules whose classes this program has defined"
    raise Refused(f"holds a {name:.200}, which is not loaded: only {listed} are")


def _make(maker: Any, args: tuple[Any, ...]) -> Any:
    """Call a maker from the short list, if its arguments are of the types listed."""
    if isinstance(maker, type) and issubclass(maker, nn.Module):
        return object.__new__(maker)
    for known, *types in _MAKERS.values():
        if known is maker and len(args) <= len(types) and all(map(isinstance, args, types)):
            return maker(*args)
    raise ValueError("it makes a call that torch would not write")


def _restore(target: Any, state: Any) -> Any:
    """`target` with its state."""
    names = set(dict.keys(state)) if isinstance(state, dict) else set()
    if "__array_interface__" in names or (isinstance(target, Tensor) and names & {*dir(Tensor)}):
        raise ValueError("it would choose what memory a value points at")
    if isinstance(target, nn.Module):
        target.__setstate__(state)
    elif isinstance(target, (Tensor, *values.WITH_ATTRIBUTES)) and type(state) is dict:
        vars(target).update(state)
    else:
        return values.restore(target, state)
    return target


def _tensor(array: Any, requires_grad: bool = False) -> Tensor:
    dtypes.check_supported(array.dtype)
    return Tensor._wrap(array).requires_grad_(requires_grad)


def _dense(storage: Any, offset: int, shape: Any, strides: Any, grad: bool, _: Any) -> Tensor:
    return _tensor(storage(offset, shape, strides), grad)


def _parameter(data: Tensor, requires_grad: bool, _: Any, state: Any = None) -> Tensor:
    return _restore(nn.Parameter(data, requires_grad), state or {})


def _with_state(maker: Any, _: Any, args: tuple[Any, ...], state: Any) -> Tensor:
    return _restore(_make(maker, args), state)


def _sparse(indices: Tensor, rows: Tensor, shape: Any, coalesced: bool = False) -> Tensor:
    numbers, shape = indices._array, tuple(map(int, shape))
    fits = type(rows) is Tensor and (numbers.shape, rows.shape[1:]) == ((1, len(rows)), shape[1:])
    if not fits or numbers.dtype != "int64" or ((numbers < 0) | (numbers >= shape[0])).any():
        raise Refused("holds a sparse tensor that is not rows of a table")
    return Tensor._wrap(SparseRows(shape, numbers[0], rows._array, coalesced is True))


_DTYPES = {n: d for d in dtypes.BY_NUMPY.values() for n in (str(d), f"torch.{d.c_name}Storage")}
_MAKERS: dict[str, Any] = values.MAKERS | {
    "numpy.asarray": (lambda tensor: tensor._array, Tensor),
    "torch.Size": (Size, tuple),
    "torch.Tensor": (lambda: Tensor,),
    "torch._utils._rebuild_tensor_v2": (_dense, partial, int, tuple, tuple, bool, object),
    "torch._utils._rebuild_parameter": (_parameter, Tensor, bool, object),
    "torch._utils._rebuild_parameter_with_state": (_parameter, Tensor, bool, object, dict),
    "torch._utils._rebuild_sparse_tensor": (lambda _, parts: _sparse(*parts), str, tuple),
    "torch._tensor._rebuild_from_type_v2": (_with_state, object, object, tuple, dict),
    "torch.serialization._get_layout": (str, str),
}
