"""The heart of `Module`: it notices the parameters and modules assigned to it, and lists them."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from .._tensor import Tensor
from .parameter import Parameter


class ModuleTree:
    """What training needs of a module. `Module` adds saving, converting and printing."""

    training: bool
    _parameters: dict[str, Any]
    _buffers: dict[str, Any]  # tensors that are saved with the module but not trained
    _modules: dict[str, Any]

    def __init__(self) -> None:
        vars(self).update(training=True, _parameters={}, _buffers={}, _modules={})

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        return self.forward(*args, **kwargs)

    def _no_forward(self, *args: Any, **kwargs: Any) -> Any:
        raise NotImplementedError(
            f'Module [{type(self).__name__}] is missing the required "forward" function'
        )

    forward: Any = _no_forward  # typed loosely, so that subclasses may take any arguments

    def __setattr__(self, name: str, value: Any) -> None:
        """`self.w = Parameter(...)` comes here. That is all the magic behind `parameters()`."""
        state = self.__dict__
        if "_modules" not in state:
            if isinstance(value, (Parameter, ModuleTree)):
                raise AttributeError(f"cannot assign '{name}' before super().__init__() is called")
        elif isinstance(value, Parameter):
            self._add_member(self._parameters, name, value)
        elif name in self._parameters:
            self._replace_member(self._parameters, name, value, Parameter)
        elif isinstance(value, ModuleTree):
            self._add_member(self._modules, name, value)
        elif name in self._modules:
            self._replace_member(self._modules, name, value, ModuleTree)
        elif name in self._buffers:
            self._replace_member(self._buffers, name, value, Tensor)
        object.__setattr__(self, name, value)

    def _add_member(self, registry: dict[str, Any], name: str, value: Any) -> None:
        if name not in registry:
            self._remove_member(name)
        registry[name] = value

    def _replace_member(self, registry: dict[str, Any], name: str, value: Any, kind: type) -> None:
        if value is not None and not isinstance(value, kind):
            wanted = "nn.Module" if kind is ModuleTree else kind.__name__
            raise TypeError(
                f"cannot assign '{type(value).__name__}' as '{name}' ({wanted} or None expected)"
            )
        registry[name] = value

    def _remove_member(self, name: str) -> None:
        for registry in self._parameters, self._buffers, self._modules:
            registry.pop(name, None)

    def __delattr__(self, name: str) -> None:
        object.__delattr__(self, name)
        self._remove_member(name)

    def _walk_modules(self, prefix: str, found: dict[Any, tuple[str, Any]], repeats: bool) -> Any:
        """This module and all below it, parents first, each with its dotted name."""
        found[prefix if repeats else id(self)] = prefix, self
        for name, child in self._modules.items():
            if child is not None and id(child) not in found:
                child._walk_modules(f"{prefix}.{name}" if prefix else name, found, repeats)
        return found.values()

    def named_modules(
        self, *, prefix: str = "", remove_duplicate: bool = True
    ) -> Iterator[tuple[str, Any]]:
        return iter(self._walk_modules(prefix, {}, not remove_duplicate))

    def _named_members(
        self, registry: str, prefix: str, recurse: bool, once: bool
    ) -> Iterator[Any]:
        seen = set()
        for path, module in (
            self._walk_modules(prefix, {}, not once) if recurse else [(prefix, self)]
        ):
            for name, tensor in getattr(module, registry).items():
                if tensor is not None and not (once and tensor in seen):
                    seen.add(tensor)
                    yield f"{path}.{name}" if path else name, tensor

    def named_parameters(
        self, prefix: str = "", recurse: bool = True, remove_duplicate: bool = True
    ) -> Iterator[tuple[str, Parameter]]:
        return self._named_members("_parameters", prefix, recurse, remove_duplicate)

    def parameters(self, recurse: bool = True) -> Iterator[Parameter]:
        """This module's own parameters and then its children's. A shared one comes once."""
        for _, parameter in self.named_parameters(recurse=recurse):
            yield parameter

    def zero_grad(self, set_to_none: bool = True) -> None:
        """Forget the gradients, or the next `backward()` would add to them."""
        for parameter in self._parameters.values():
            if parameter is not None:
                parameter._clear_grad(set_to_none)
        for child in self._modules.values():
            if child is not None:
                ModuleTree.zero_grad(child, set_to_none)
