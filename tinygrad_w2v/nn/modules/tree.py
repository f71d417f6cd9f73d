"""A module's members: its parameters, its buffers and the modules inside it.

The core's `Module` looks through all its attributes. torch's keeps each kind of member in a dict of
its own, which programs read and write. Those three dicts are the only record: assigning to
`self.weight` writes there, and reading it looks there.
"""

from collections.abc import Iterator
from typing import Any

from ... import core
from ...compat.lacking import refuse_torchs
from ...tensors import Tensor
from ..parameter import Parameter

Named = Iterator[tuple[str, Any]]
RECORDS = {"_parameters": Parameter, "_buffers": Tensor, "_modules": core.Module}


class _Shortcut:
    """Stands on a class under a member's name, and holds no value.

    Python calls `__getattr__` only after making an error, which takes five times as long as this.
    """

    def __init__(self, home: Any, record: str, name: str) -> None:
        self.home, self.record, self.name = home, record, name

    def __get__(self, module: Any, owner: type) -> Any:
        try:
            return module.__dict__[self.record][self.name]
        except (KeyError, AttributeError):  # no such member here, so hide nothing of a later base
            if hasattr(later := super(self.home, owner if module is None else module), self.name):
                return getattr(later, self.name)
            message = f"'{owner.__name__}' object has no attribute '{self.name}'"
            raise AttributeError(message) from None


class _Irregular(Exception):
    """A model that the core's search would misread, so its parameters are listed by name."""


class ModuleTree(core.Module):
    """Keeps the members, and lists them."""

    _lists_its_own = False  # whether a subclass has its own way to list parameters by name

    def __init_subclass__(cls, **options: Any) -> None:
        super().__init_subclass__(**options)
        listers = cls.named_parameters, cls.named_modules
        cls._lists_its_own = listers != (ModuleTree.named_parameters, ModuleTree.named_modules)

    def __init__(self) -> None:
        vars(self).update(_parameters={}, _buffers={}, _modules={})
        vars(self).update(_non_persistent_buffers_set=set())  # these stay out of the state dict

    def _record_of(self, name: str) -> str | None:
        for record in RECORDS:
            if name in self.__dict__.get(record, ()):
                return record
        return None

    def __getattr__(self, name: str) -> Any:
        if (record := self._record_of(name)) is None:
            return object.__getattribute__(self, name)  # raises the error that brought us here
        if not any(name in vars(kind) for kind in type(self).__mro__):
            setattr(type(self), name, _Shortcut(type(self), record, name))
        return vars(self)[record][name]

    def __setattr__(self, name: str, value: Any) -> None:
        """`self.w = Parameter(...)` comes here, and is filed by its type."""
        if isinstance(value, Parameter):
            self._file_member("_parameters", name, value)
        elif isinstance(value, core.Module) and self._record_of(name) != "_parameters":
            self._file_member("_modules", name, value)
        elif record := self._record_of(name):
            self._file_member(record, name, value)
        else:
            refuse_torchs(value)
            super().__setattr__(name, value)

    def __delattr__(self, name: str) -> None:
        if record := self._record_of(name):
            del vars(self)[record][name]
            self._non_persistent_buffers_set.discard(name)
        else:
            super().__delattr__(name)

    def __dir__(self) -> list[str]:
        names = [name for name in dir(type(self)) if hasattr(type(self), name)]  # no shortcuts
        names += [*vars(self), *self._parameters, *self._buffers, *self._modules]
        return [name for name in set(names) if not name[0].isdigit()]

    def _file_member(self, record: str, name: str, value: Any, replace: bool = True) -> None:
        """Put a member in its record. With `replace`, it takes the name from whatever had it."""
        members, kind = self.__dict__.get(record), RECORDS[record]
        if members is None:
            raise AttributeError(f"cannot assign '{name}' before super().__init__() is called")
        if value is not None and not isinstance(value, kind):
            refuse_torchs(value)
            given = type(value).__name__
            raise TypeError(
                f"cannot assign '{given}' as '{name}' ({kind.__name__} or None expected)"
            )
        if name not in members:
            if replace and (name in vars(self) or self._record_of(name)):
                delattr(self, name)
            if not (replace and record == "_modules") and hasattr(self, name):
                raise KeyError(f"attribute '{name}' already exists")
            if not replace and (not name or "." in name):
                raise KeyError(f'a name may not be empty or contain ".", but got {name!r}')
        members[name] = value

    def register_parameter(self, name: str, param: Parameter | None) -> None:
        """Like assigning it, but None also keeps the name for a parameter."""
        self._file_member("_parameters", name, param, replace=False)

    def register_buffer(self, name: str, tensor: Tensor | None, persistent: bool = True) -> None:
        """Keep a tensor that is not trained, but is converted and, if `persistent`, saved."""
        self._file_member("_buffers", name, tensor, replace=False)
        unsaved = self._non_persistent_buffers_set
        (unsaved.discard if persistent else unsaved.add)(name)

    def add_module(self, name: str, module: core.Module | None) -> None:
        """Like assigning it, under any name that is still free."""
        self._file_member("_modules", name, module, replace=False)

    register_module = add_module

    def _members(self) -> list[Any]:
        """The parameters here and below, with any repeats, for the core's `parameters`."""
        members = []
        for tensor in self._parameters.values():
            if isinstance(tensor, Parameter):
                members.append(tensor)
            elif tensor is not None:  # meta-learning writes computed tensors into the record
                raise _Irregular
        for child in self._modules.values():
            if child is not None:
                members += child._members()
        if self._lists_its_own:
            raise _Irregular
        return members

    def parameters(self, recurse: bool = True) -> Iterator[Parameter]:
        """This module's own parameters and then its children's. A shared one comes once."""
        try:
            found = core.Module.parameters(self) if recurse else None
        except (_Irregular, RecursionError):  # the second, if a child holds its parent
            found = None
        yield from found or (tensor for _, tensor in self.named_parameters(recurse=recurse))

    parameters.__qualname__ = "Module.parameters"  # tutorials print the generator

    def zero_grad(self, set_to_none: bool = True) -> None:
        """Forget the gradients, or the next `backward()` would add to them."""
        if set_to_none:
            return core.Module.zero_grad(self)
        for parameter in self.parameters():
            parameter._clear_grad(set_to_none=False)

    def buffers(self, recurse: bool = True) -> Iterator[Tensor]:
        """The tensors given to `register_buffer`, here and below."""
        return (buffer for _, buffer in self.named_buffers(recurse=recurse))

    def children(self) -> Iterator[Any]:
        """The modules directly inside this one."""
        return (child for _, child in self.named_children())

    def modules(self) -> Iterator[Any]:
        """This module and all below it, parents first."""
        return (module for _, module in self.named_modules())

    def named_modules(
        self, memo: set[Any] | None = None, prefix: str = "", remove_duplicate: bool = True
    ) -> Named:
        """This module and all below it, parents first, each with its dotted name."""
        memo = set() if memo is None else memo
        if self not in memo:
            if remove_duplicate:
                memo.add(self)
            yield prefix, self
            for name, child in self._modules.items():
                if child is not None:
                    yield from child.named_modules(memo, _dotted(prefix, name), remove_duplicate)

    def _named_in(self, record: str, prefix: str, recurse: bool, once: bool) -> Named:
        seen = set()
        modules = self.named_modules(prefix=prefix, remove_duplicate=once)
        for path, module in modules if recurse else [(prefix, self)]:
            for name, member in vars(module)[record].items():
                if member is not None and not (once and member in seen):
                    seen.add(member)
                    yield _dotted(path, name), member

    def named_parameters(
        self, prefix: str = "", recurse: bool = True, remove_duplicate: bool = True
    ) -> Named:
        """Each parameter with its dotted name, such as "layers.0.weight"."""
        return self._named_in("_parameters", prefix, recurse, remove_duplicate)

    def named_buffers(
        self, prefix: str = "", recurse: bool = True, remove_duplicate: bool = True
    ) -> Named:
        """Each buffer with its dotted name."""
        return self._named_in("_buffers", prefix, recurse, remove_duplicate)

    def named_children(self) -> Named:
        """The modules directly inside this one, each with its name."""
        return self._named_in("_modules", "", recurse=False, once=True)


def _dotted(path: str, name: str) -> str:
    return f"{path}.{name}" if path else name
