"""`Module`: the tree of `tree.py`, with modes, conversion, saving and printing."""

from __future__ import annotations

import textwrap
from collections import OrderedDict
from collections.abc import Callable, Iterator, Mapping
from typing import Any, NamedTuple, Self

from .._tensor import Tensor
from ..compat import dtypes
from ..compat.lacking import mark_missing, torch_keywords
from ..engine.grad_mode import no_grad
from .parameter import Parameter
from .tree import ModuleTree


class _IncompatibleKeys(NamedTuple):
    missing_keys: list[str]
    unexpected_keys: list[str]

    def __repr__(self) -> str:
        if not self.missing_keys and not self.unexpected_keys:
            return "<All keys matched successfully>"
        return f"_IncompatibleKeys(missing_keys={self[0]}, unexpected_keys={self[1]})"


class Module(ModuleTree):
    """A model or a part of one: some parameters, and a `forward` that uses them."""

    _unsaved_buffers: frozenset[str] = frozenset()  # buffers that stay out of the state dict

    def _register_member(self, registry: dict[str, Any], name: str, value: Any, kind: type) -> None:
        if not name or "." in name:
            raise KeyError(f'a name may not be empty or contain ".", but got {name!r}')
        if hasattr(self, name) and name not in registry:
            raise KeyError(f"attribute '{name}' already exists")
        self._replace_member(registry, name, value, kind)
        object.__setattr__(self, name, value)

    def register_parameter(self, name: str, param: Parameter | None) -> None:
        self._register_member(self._parameters, name, param, Parameter)

    def register_buffer(self, name: str, tensor: Tensor | None, persistent: bool = True) -> None:
        self._register_member(self._buffers, name, tensor, Tensor)
        self._unsaved_buffers = (
            self._unsaved_buffers - {name} if persistent else self._unsaved_buffers | {name}
        )

    def add_module(self, name: str, module: Module | None) -> None:
        self._register_member(self._modules, name, module, ModuleTree)

    def named_buffers(
        self, prefix: str = "", recurse: bool = True, remove_duplicate: bool = True
    ) -> Iterator[tuple[str, Tensor]]:
        return self._named_members("_buffers", prefix, recurse, remove_duplicate)

    def buffers(self, recurse: bool = True) -> Iterator[Tensor]:
        return (buffer for _, buffer in self.named_buffers(recurse=recurse))

    def named_children(self) -> Iterator[tuple[str, Any]]:
        return self._named_members("_modules", "", recurse=False, once=True)

    def children(self) -> Iterator[Any]:
        return (child for _, child in self.named_children())

    def modules(self) -> Iterator[Any]:
        return (module for _, module in self.named_modules())

    def apply(self, fn: Callable[[Any], Any]) -> Self:
        """Call `fn` on every module, children first."""
        for child in self.children():
            child.apply(fn)
        fn(self)
        return self

    def train(self, mode: bool = True) -> Self:
        if not isinstance(mode, bool):
            raise ValueError("training mode is expected to be boolean")
        self.training = mode
        for child in self.children():
            child.train(mode)
        return self

    def eval(self) -> Self:
        return self.train(False)

    def requires_grad_(self, requires_grad: bool = True) -> Self:
        for parameter in self.parameters():
            parameter.requires_grad = requires_grad
        return self

    @no_grad()
    def _convert_tensors(self, convert: Callable[[Tensor], Tensor]) -> Self:
        for _, parameter in Module.named_parameters(self):  # in place: an optimizer may hold it
            parameter.data = convert(parameter)
            if parameter.grad is not None:
                parameter.grad = convert(parameter.grad)
        for module in self.modules():
            for name, buffer in module._buffers.items():
                if buffer is not None:
                    module._buffers[name] = vars(module)[name] = convert(buffer)
        return self

    def to(self, *args: Any, **kwargs: Any) -> Self:
        """Give the floating point parameters and buffers another dtype."""
        if not Tensor().to(*args, **kwargs).is_floating_point():
            raise TypeError("nn.Module.to only accepts floating point dtypes")
        return self._convert_tensors(
            lambda x: x.to(*args, **kwargs) if x.is_floating_point() else x
        )

    def type(self, dst_type: Any) -> Self:
        return self._convert_tensors(lambda x: x.type(dst_type))

    def float(self) -> Self:
        return self.to(dtypes.float32)

    def double(self) -> Self:
        return self.to(dtypes.float64)

    def cpu(self) -> Self:
        return self

    def cuda(self, device: Any = None) -> Self:
        return self.to("cuda")

    @torch_keywords
    def state_dict(self, *, prefix: str = "", keep_vars: bool = False) -> OrderedDict[str, Any]:
        """The parameters and buffers by name. They share the module's memory."""
        state = OrderedDict()
        for path, module in self.named_modules(remove_duplicate=False):
            for name, tensor in (module._parameters | module._buffers).items():
                if tensor is not None and name not in module._unsaved_buffers:
                    key = f"{prefix}{path}.{name}" if path else prefix + name
                    state[key] = tensor if keep_vars else tensor.detach()
        return state

    @torch_keywords
    def load_state_dict(self, state_dict: Mapping[str, Any], strict: bool = True) -> Any:
        """Copy the values in. If any does not fit, nothing changes."""
        if not isinstance(state_dict, Mapping):
            raise TypeError(f"Expected state_dict to be dict-like, got {state_dict.__class__}.")
        own = Module.state_dict(self)  # an override may add entries that are no tensors of ours
        missing = [name for name in own if name not in state_dict]
        unexpected = [name for name in state_dict if name not in own]
        given = {name: state_dict[name] for name in own if name in state_dict}
        faults = [
            f"{kind} key(s) in state_dict: " + ", ".join(f'"{name}"' for name in names) + ". "
            for kind, names in (("Missing", missing), ("Unexpected", unexpected))
            if strict and names
        ]
        for name, value in given.items():
            if not isinstance(value, Tensor):
                faults.append(f'expected a Tensor for "{name}", but got {value.__class__}')
            elif value.shape != own[name].shape:
                faults.append(
                    f"size mismatch for {name}: copying a param with shape {value.shape} from "
                    f"checkpoint, the shape in current model is {own[name].shape}."
                )
        if faults:
            heading = f"Error(s) in loading state_dict for {self._get_name()}:"
            raise RuntimeError("\n\t".join([heading, *faults]))
        for name, value in given.items():
            own[name].copy_(value.detach())
        return _IncompatibleKeys(missing, unexpected)

    def _get_name(self) -> str:
        return self.__class__.__name__

    def extra_repr(self) -> str:
        """The settings to show between the brackets when the module is printed."""
        return ""

    def _child_lines(self) -> list[str]:
        return [f"({name}): {child!r}" for name, child in self._modules.items()]

    def __repr__(self) -> str:
        settings, children = self.extra_repr(), self._child_lines()
        if children or "\n" in settings:
            lines = "\n".join([settings, *children] if settings else children)
            settings = f"\n{textwrap.indent(lines, '  ')}\n"
        return f"{self._get_name()}({settings})"


mark_missing(
    Module,
    """bfloat16 compile get_buffer get_parameter get_submodule half register_backward_hook
    register_forward_hook register_forward_pre_hook register_full_backward_hook
    register_full_backward_pre_hook register_module share_memory to_empty""",
)
