"""Pickle's protocol 2, the one that torch writes and accepts.

A pickle is a program for a small stack machine. Python's own machine imports and calls whatever
the program names. The one here leaves both to its caller, who has a short list.
"""

import operator
import pickle
import pickletools
from copy import copy
from types import SimpleNamespace
from typing import Any

_BASIC = {type(None), bool, int, float, str, tuple, list, dict}
_CONSTANTS: Any = dict(NONE=None, NEWTRUE=True, NEWFALSE=False, EMPTY_LIST=[], EMPTY_DICT={})
_LITERALS = {"BININT", "BININT1", "BININT2", "LONG1", "LONG4", "BINFLOAT", "BINUNICODE"}


class Refused(RuntimeError, pickle.UnpicklingError):
    """The file may be whole, but holds something that is not loaded."""


class Code(bytes):
    """Instructions that go into a pickle as they are."""

    __call__ = None  # pickle asks that the maker of a value look callable


def named(name: str) -> Code:
    """The class or function "module.name", which need not be there to import."""
    return Code("c{0}\n{2}\n".format(*name.rpartition(".")), "ascii")


class Recipe(tuple[Any, ...]):
    """How to make a value, in the form that `__reduce__` gives."""


def recipe(name: str, *args: Any, state: Any = None, items: Any = None) -> Recipe:
    """Call `name` with `args`, and then give the result its `items` and its `state`."""
    return Recipe((named(name), args, state, None, items))


class _Pickler(pickle._Pickler):  # the one in C writes only names that it can import
    def save(self: Any, value: Any, save_persistent_id: bool = True) -> None:
        if type(value) in _BASIC or id(value) in self.memo:
            super().save(value)  # type: ignore[misc]
        elif type(how := value if type(value) in (Code, Recipe) else self.describe(value)) is Code:
            self.write(how)
        else:
            self.save_reduce(*how, obj=None if how is value else value)


def pickled(value: Any, describe: Any = None) -> list[Any]:
    """The pieces that make `value`. Python knows the basic types; `describe` the rest."""
    pieces: list[Any] = []
    pickler: Any = _Pickler(SimpleNamespace(write=pieces.append), 2)
    pickler.describe, pickler.fast = describe, not describe  # a part must leave the memo alone
    pickler.save(value)
    return pieces


def unpickled(data: bytes, size: int, find: Any, make: Any, restore: Any, storage: Any) -> Any:
    """Run a pickle. Names, calls, states and storages are left to the functions given.

    A few bytes can ask for one value again and again, so whatever is hashed or handed to them is
    paid for, out of a budget that grows with the file's `size`.
    """
    budget = 16 * size + 2**20

    def paid(value: Any) -> Any:
        nonlocal budget
        if (budget := budget - 8 - operator.length_hint(value)) < 0:
            raise ValueError("it asks for far more than its size could hold")
        for part in value if isinstance(value, (tuple, list, set, frozenset, dict)) else ():
            paid(part)
        return value

    stack, marks, memo, rebuilt = list[Any](), list[int](), dict[Any, Any](), dict[int, Any]()
    for op, argument, _ in pickletools.genops(data):
        start = len(stack) - len(op.stack_before)
        if pickletools.markobject in op.stack_before:
            start = marks.pop() - op.stack_before.index(pickletools.markobject)
        taken, stack[start:] = stack[start:], []
        match op.name, taken:
            case name, _ if name in _LITERALS or name in _CONSTANTS:
                stack.append(copy(_CONSTANTS[name]) if argument is None else argument)
            case "BINPUT" | "LONG_BINPUT", _:
                memo[argument] = stack[-1]
            case "BINGET" | "LONG_BINGET", _:
                stack.append(rebuilt.get(id(memo[argument]), [memo[argument]])[0])
            case "MARK", _:
                marks.append(len(stack))
            case "EMPTY_TUPLE" | "TUPLE" | "TUPLE1" | "TUPLE2" | "TUPLE3", _:
                stack.append(tuple(taken))
            case "APPEND" | "APPENDS", [list(target), *items]:
                stack.append(operator.iadd(target, items))
            case "SETITEM" | "SETITEMS", [dict(target), *items]:
                for key, item in zip(items[::2], items[1::2], strict=True):
                    target[key if type(key) is str else paid(key)] = item
                stack.append(target)
            case "GLOBAL", _:
                stack.append(find(str(argument).replace(" ", ".")))
            case "REDUCE" | "NEWOBJ", [maker, tuple(args)]:
                stack.append(make(maker, paid(args)))
            case "BUILD", [target, state]:  # the result may be a new value, in the old one's place
                stack.append(restore(target, paid(state)))
                rebuilt[id(target)] = stack[-1], target
            case "BINPERSID", [tuple(place)]:
                stack.append(storage(*paid(place)))
            case "STOP", [result]:
                return result
            case name, _ if name not in ("PROTO", "POP", "POP_MARK") or argument not in (2, None):
                raise Refused(f"has a {name} in its pickle: only torch's own protocol 2 is read")
