"""Saying clearly that something in torch is not here, so that nothing is silently ignored."""

import functools
import re
import sys
from collections.abc import Callable
from typing import Any, NoReturn, ParamSpec, TypeVar

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")

_NUMPY_SPELLINGS = {"axis": "dim", "keepdims": "keepdim"}
# Keywords that many of torch's functions take. Here they may only be left off: None or False.
_LACKING_KEYWORDS = {
    *("out", "layout", "memory_format", "pin_memory", "names", "sparse_grad"),
    *("foreach", "fused", "capturable", "differentiable", "is_grads_batched"),
    *("assign", "destination", "mmap", "pickle_module", "fast_mode", "check_forward_ad"),
    *("reduce", "pickle_protocol", "_use_new_zipfile_serialization"),
}

_TORCHS = ("Tensor", "Module", "Optimizer")
MIXED_LIBRARIES = (
    "both torch and tinygrad_w2v are in use, and one was given the other's object. Change every "
    "import, as in `from tinygrad_w2v import nn`; or change none, and use `tinygrad-w2v run`, or "
    "`%load_ext tinygrad_w2v` in a notebook."
)


def lacks(what: str) -> NotImplementedError:
    return NotImplementedError(f"tinygrad_w2v does not have {what}")


def torch_keywords(function: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
    """Accept `axis=` and `keepdims=`; refuse keywords we lack, and lists given for tensors."""

    @functools.wraps(function)
    def call(*args: Any, **keywords: Any) -> Result:
        if keywords:
            _translate(keywords)
        try:
            return function(*args, **keywords)
        except AttributeError as error:
            # A list, array or number lacks a tensor's attributes. Looking only now costs nothing.
            refuse_torchs(error.obj)
            plain = error.name and type(error.obj).__module__ in ("builtins", "numpy")
            if plain and any(error.obj is given for given in (*args, *keywords.values())):
                raise not_tensors(function.__name__, error.obj) from None
            raise

    return call


def refuse_torchs(*values: Any) -> None:
    """Raise if one is the real torch's tensor, module or optimizer."""
    for value in values:
        for kind in type(value).__mro__:
            if kind.__name__ in _TORCHS and kind.__module__.startswith("torch"):
                raise TypeError(MIXED_LIBRARIES) from None


def not_tensors(name: str, *arguments: Any) -> TypeError:
    refuse_torchs(*arguments)
    given = " and ".join(type(argument).__name__ for argument in arguments)
    return TypeError(f"{name}() takes Tensors, not {given}: convert with torch.tensor(...)")


def _translate(keywords: dict[str, Any]) -> None:
    for name in list(keywords):
        if name in _NUMPY_SPELLINGS:
            if _NUMPY_SPELLINGS[name] in keywords:
                raise TypeError(f"give {name}= or {_NUMPY_SPELLINGS[name]}=, not both")
            keywords[_NUMPY_SPELLINGS[name]] = keywords.pop(name)
        elif name in _LACKING_KEYWORDS:
            value = keywords.pop(name)
            if value is not None and value is not False:
                raise lacks(f"the argument {name}=")


def name_what_is_missing() -> None:
    """Make each module so far that mirrors one of torch's say so when it lacks a name."""

    def refuse(path: str, name: str) -> NoReturn:
        raise AttributeError(f"tinygrad_w2v does not have {path}.{name}")

    for name, module in list(sys.modules.items()):
        if re.match(r"tinygrad_w2v\b(?!\.(core|compat|tensors|word2vec|running|study|cli))", name):
            path = name.replace("tinygrad_w2v", "torch")
            vars(module)["__getattr__"] = functools.partial(refuse, path)


class _MissingMember:
    def __init__(self, name: str) -> None:
        self.name = name

    def __get__(self, instance: object, owner: type) -> NoReturn:
        raise AttributeError(f"tinygrad_w2v does not have {self.name}")


def mark_missing(owner: type, names: str) -> None:
    """Make each of `names`, which torch's class has and `owner` has not, say so when used.

    A `__getattr__` would need no list, but it makes every attribute four times slower to read.
    """
    for name in set(names.split()) - set(dir(owner)):
        setattr(owner, name, _MissingMember(f"{owner.__name__}.{name}"))
