"""Modules that hold other modules or parameters, so that `parameters()` finds those."""

import itertools
from collections import OrderedDict
from collections.abc import Iterable, Iterator, MutableMapping
from typing import Any, Self

from ...compat.lacking import mark_missing
from ...tensors import Tensor
from ..parameter import Parameter
from .module import Module


class _Numbered(Module):
    """A list, whose items are the members named "0", "1" and so on."""

    _record = "_modules"

    def __init__(self, modules: Iterable[Module] | None = None) -> None:
        super().__init__()
        self.extend(() if modules is None else modules)

    def __len__(self) -> int:
        return len(self.__dict__[self._record])

    def __iter__(self) -> Iterator[Any]:
        return iter(self.__dict__[self._record].values())

    def __getitem__(self, index: Any) -> Any:
        found = list(self.__dict__[self._record].values())[index]
        return type(self)(found) if isinstance(index, slice) else found

    def __setitem__(self, index: int, item: Any) -> None:
        self._file_member(self._record, list(self.__dict__[self._record])[index], item)

    def append(self, module: Any) -> Self:
        """Add one at the end."""
        self._file_member(self._record, str(len(self)), module, replace=False)
        return self

    def extend(self, modules: Iterable[Any]) -> Self:
        """Add several at the end."""
        for module in list(modules):
            self.append(module)
        return self

    __iadd__ = extend


mark_missing(_Numbered, "insert pop")


class Sequential(_Numbered):
    """Modules run one after the other, each on the result of the one before."""

    def __init__(self, *args: Any) -> None:
        super().__init__()
        named = len(args) == 1 and isinstance(args[0], OrderedDict)
        for name, module in args[0].items() if named else enumerate(args):
            self.add_module(str(name), module)

    def forward(self, input: Any) -> Any:
        for module in self._modules.values():
            input = module(input)
        return input

    def __getitem__(self, index: Any) -> Any:
        if isinstance(index, slice):
            return type(self)(OrderedDict(list(self._modules.items())[index]))
        return super().__getitem__(index)


class ModuleList(_Numbered):
    """A list of modules. In a plain list, their parameters would never be trained."""

    def _child_lines(self) -> list[str]:
        lines = []
        for text, run in itertools.groupby(range(len(self)), lambda index: repr(self[index])):
            first, *rest = run
            span = f"({first}-{rest[-1]}): {len(rest) + 1} x" if rest else f"({first}):"
            lines.append(f"{span} {text}")
        return lines


class ParameterList(_Numbered):
    """A list of parameters. A plain tensor that is put in it becomes one."""

    _record = "_parameters"

    def __init__(self, values: Iterable[Any] | None = None) -> None:
        super().__init__(values)

    def _file_member(self, record: str, name: str, value: Any, replace: bool = True) -> None:
        plain = record == self._record and type(value) is Tensor
        super()._file_member(record, name, Parameter(value) if plain else value, replace)

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_size": len(self)}  # torch needs it, in a list that was saved whole

    def extra_repr(self) -> str:
        sizes = [f"{p.dtype} of size {'x'.join(map(str, p.shape))}" for p in self]
        return "\n".join(f"  ({i}): Parameter containing: [{s}]" for i, s in enumerate(sizes))


class ModuleDict(Module, MutableMapping[str, Any]):
    """A dict of modules. In a plain dict, their parameters would never be trained."""

    __eq__, __hash__ = object.__eq__, object.__hash__  # as for any module, by identity

    def __init__(self, modules: Any = None) -> None:
        super().__init__()
        self.update(modules or ())

    def __len__(self) -> int:
        return len(self._modules)

    def __iter__(self) -> Iterator[str]:
        return iter(self._modules)

    def __getitem__(self, key: str) -> Any:
        return self._modules[key]

    def __setitem__(self, key: str, module: Module) -> None:
        self.add_module(key, module)

    def __delitem__(self, key: str) -> None:
        del self._modules[key]

    def keys(self) -> Any:
        """The names, in order."""
        return self._modules.keys()
