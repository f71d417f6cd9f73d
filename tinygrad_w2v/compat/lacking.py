"""Saying clearly that something in torch is not here, so that nothing is silently ignored."""

import functools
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
_SPECIAL_KEYWORDS = _LACKING_KEYWORDS | set(_NUMPY_SPELLINGS)
_NOT_OURS = ("builtins", "numpy")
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
            translate_keywords(keywords)
        try:
            return function(*args, **keywords)
        except AttributeError as error:
            check_was_tensor(error, function, (*args, *keywords.values()))
            raise

    return call


def check_was_tensor(error: AttributeError, function: Any, arguments: tuple[Any, ...]) -> None:
    """A list, array or number lacks a tensor's attributes. Looking only now costs nothing."""
    refuse_torchs(error.obj)
    plain = error.name and type(error.obj).__module__ in _NOT_OURS
    if plain and any(error.obj is argument for argument in arguments):
        raise not_tensors(function.__name__, error.obj) from None


def refuse_torchs(*values: Any) -> None:
    """Raise if one is the real torch's tensor, module or optimizer."""
    for kind in (kind for value in values for kind in type(value).__mro__):
        if kind.__module__.startswith("torch") and kind.__name__ in _TORCHS:
            raise TypeError(MIXED_LIBRARIES) from None


def not_tensors(name: str, *arguments: Any) -> TypeError:
    refuse_torchs(*arguments)
    given = " and ".join(type(argument).__name__ for argument in arguments)
    return TypeError(f"{name}() takes Tensors, not {given}: convert with torch.tensor(...)")


def translate_keywords(keywords: dict[str, Any]) -> None:
    for name in _SPECIAL_KEYWORDS.intersection(keywords):
        value = keywords.pop(name)
        if name in _NUMPY_SPELLINGS:
            if _NUMPY_SPELLINGS[name] in keywords:
                raise TypeError(f"give {name}= or {_NUMPY_SPELLINGS[name]}=, not both")
            keywords[_NUMPY_SPELLINGS[name]] = value
        elif value is not None and value is not False:
            raise lacks(f"the argument {name}=")


def missing_name(module: str) -> Callable[[str], NoReturn]:
    """A `__getattr__` for a module that mirrors one of torch's."""

    def refuse(name: str) -> NoReturn:
        path = module.replace("tinygrad_w2v", "torch", 1)
        raise AttributeError(f"tinygrad_w2v does not have {path}.{name}")

    return refuse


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
