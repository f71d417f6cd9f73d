"""`Module`: the core's, with hooks, modes, conversion and printing."""

import textwrap
from collections import OrderedDict
from collections.abc import Callable
from typing import Any, Self

from ... import core
from ...compat import dtypes
from ...compat.lacking import mark_missing
from ...tensors import Tensor
from ...tensors.grad_mode import no_grad
from ...tensors.hooks import RemovableHandle
from ...tensors.watch import observed
from .state import ModuleState


class Module(ModuleState):
    """A model or a part of one: some parameters, and a `forward` that uses them."""

    def __init__(self) -> None:
        super().__init__()
        vars(self).update(training=True, _forward_pre_hooks=OrderedDict())
        vars(self).update(_forward_hooks=OrderedDict())

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        if self._forward_pre_hooks or self._forward_hooks:
            _run_hooks_from_now_on()

    def _no_forward(self, *args: Any, **kwargs: Any) -> Any:
        """Compute the output. A subclass defines this, and calling the module runs it."""
        raise NotImplementedError(f'Module [{self._get_name()}] has no "forward" function')

    forward: Any = _no_forward  # typed loosely, so that subclasses may take any arguments

    def register_forward_pre_hook(self, hook: Any, *, prepend: bool = False) -> RemovableHandle:
        """Call `hook(module, args)` before `forward`. What it returns replaces the arguments."""
        return _add_hook(self._forward_pre_hooks, hook, prepend)

    def register_forward_hook(self, hook: Any, *, prepend: bool = False) -> RemovableHandle:
        """Call `hook(module, args, output)` after `forward`. What it returns is the new output."""
        return _add_hook(self._forward_hooks, hook, prepend)

    def apply(self, fn: Callable[[Any], Any]) -> Self:
        """Call `fn` on every module, children first."""
        for child in self.children():
            child.apply(fn)
        fn(self)
        return self

    @observed("switched")
    def train(self, mode: bool = True) -> Self:
        """Set `training` on every module. Dropout and batch normalization look at it."""
        if not isinstance(mode, bool):
            raise ValueError("training mode is expected to be boolean")
        self.training = mode
        for child in self.children():
            child.train(mode)
        return self

    def eval(self) -> Self:
        """`train(False)`. It does not stop the graph being recorded: `no_grad()` does that."""
        return self.train(False)

    def requires_grad_(self, requires_grad: bool = True) -> Self:
        """Let every parameter be trained, or with False, freeze them."""
        for parameter in self.parameters():
            parameter.requires_grad = requires_grad
        return self

    def _apply(self, fn: Callable[[Tensor], Tensor], recurse: bool = True) -> Self:
        """Convert every tensor. A parameter stays the same object, as an optimizer may hold it."""
        for child in self.children() if recurse else ():
            child._apply(fn)
        with no_grad():
            for _, parameter in self._named_in("_parameters", "", recurse=False, once=True):
                parameter.data = fn(parameter)
                if parameter.grad is not None:
                    parameter.grad.data = fn(parameter.grad)
        for name, buffer in self._named_in("_buffers", "", recurse=False, once=False):
            self._buffers[name] = fn(buffer)
        return self

    def to(self, *args: Any, **kwargs: Any) -> Self:
        """Give the floating point parameters and buffers another dtype."""
        if not Tensor().to(*args, **kwargs).is_floating_point():
            raise TypeError("nn.Module.to only accepts floating point dtypes")
        return self._apply(lambda x: x.to(*args, **kwargs) if x.is_floating_point() else x)

    def type(self, dst_type: Any) -> Self:
        """Give all the parameters and buffers, integers too, another dtype."""
        return self._apply(lambda x: x.type(dst_type))

    def float(self) -> Self:
        """Convert the floating point tensors to float32."""
        return Module.to(self, dtypes.float32)

    def double(self) -> Self:
        """Convert the floating point tensors to float64."""
        return Module.to(self, dtypes.float64)

    def half(self) -> Self:
        """Convert the floating point tensors to float16, which is only for storing."""
        return Module.to(self, dtypes.float16)

    def cpu(self) -> Self:
        """Everything is on the CPU already."""
        return Module.to(self, "cpu")

    def cuda(self, device: Any = None) -> Self:
        """Raises, as there is no GPU back end."""
        return Module.to(self, "cuda")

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


def __call__(module: Module, /, *args: Any, **kwargs: Any) -> Any:
    """The core's call, between the hooks."""
    for hook in list(module._forward_pre_hooks.values()):
        if (changed := hook(module, args)) is not None:
            args = changed if isinstance(changed, tuple) else (changed,)
    output = core.Module.__call__(module, *args, **kwargs)
    for hook in list(module._forward_hooks.values()):
        if (changed := hook(module, args, output)) is not None:
            output = changed
    return output


def _run_hooks_from_now_on() -> None:
    """Until a program has a hook, calling a module is the core's one line and nothing more."""
    Module.__call__ = __call__  # type: ignore[assignment]


def _add_hook(hooks: OrderedDict[Any, Any], hook: Any, prepend: bool) -> RemovableHandle:
    _run_hooks_from_now_on()
    key = object()  # never used twice, so an old handle cannot remove a new hook
    hooks[key] = hook
    hooks.move_to_end(key, last=not prepend)
    return RemovableHandle(lambda: hooks.__delitem__(key) if key in hooks else None)


mark_missing(
    Module,
    """bfloat16 compile get_buffer get_parameter get_submodule register_backward_hook
    register_full_backward_hook register_full_backward_pre_hook share_memory to_empty""",
)
