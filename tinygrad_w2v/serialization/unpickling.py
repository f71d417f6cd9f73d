"""Pickle's protocol 2, the one that torch writes and accepts.

A pickle is a program for a small stack machine. Python's own machine imports and calls whatever
the program names. The one here keeps to the short list in `makers.py`.
"""

import operator
import pickletools
from copy import copy
from typing import Any

from .makers import Refused, find, make, restore, storage

_CONSTANTS: Any = dict(NONE=None, NEWTRUE=True, NEWFALSE=False, EMPTY_LIST=[], EMPTY_DICT={})
_LITERALS = {"BININT", "BININT1", "BININT2", "LONG1", "LONG4", "BINFLOAT", "BINUNICODE"}


def unpickled(members: dict[str, Any]) -> Any:
    """Run the pickle among a file's members.

    A few bytes can ask for one value again and again, so whatever is hashed or handed to a maker is
    paid for, out of a budget that grows with the file's size.
    """
    budget = 16 * sum(map(len, members.values())) + 2**20

    def paid(value: Any) -> Any:
        nonlocal budget
        if (budget := budget - 8 - operator.length_hint(value)) < 0:
            raise ValueError("it asks for far more than its size could hold")
        for part in value if isinstance(value, (tuple, list, set, frozenset, dict)) else ():
            paid(part)
        return value

    stack, marks, memo, rebuilt = list[Any](), list[int](), dict[Any, Any](), dict[int, Any]()
    for op, argument, _ in pickletools.genops(members["data.pkl"].tobytes()):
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
                stack.append(storage(members, *paid(place)))
            case "STOP", [result]:
                return result
            case name, _ if name not in ("PROTO", "POP", "POP_MARK") or argument not in (2, None):
                raise Refused(f"has a {name} in its pickle: only torch's own protocol 2 is read")
