"""What the layers share: new weights, printed settings, and being made from a function."""

import inspect
from typing import Any

from ...tensors.creation import empty
from ..parameter import Parameter
from .module import Module

OLD_FLAGS = {"size_average", "reduce"}  # a loss turns these into its `reduction`, and drops them


def empty_parameter(shape: Any, device: Any = None, dtype: Any = None) -> Parameter:
    """A parameter for `reset_parameters` to fill."""
    return Parameter(empty(shape, device=device, dtype=dtype))


def describe(layer: Module, always: str = "", **usual: Any) -> str:
    """`always`, filled in from the layer's settings, and then each that is not as `usual`."""
    unusual = [f"{name}={{{name}}}" for name in usual if getattr(layer, name) != usual[name]]
    return ", ".join(filter(None, [always, *unusual])).format_map(vars(layer))


class FunctionLayer(Module):
    """A layer without weights. It keeps a function's settings, and calls it with them.

        class LeakyReLU(FunctionLayer, function=F.leaky_relu, shown="negative_slope"): ...

    Its constructor takes the function's own arguments after the inputs, or those named in `takes`.
    `shown` names the settings that are printed.
    """

    def __init_subclass__(cls: Any, function: Any = None, takes: str = "", shown: str = "") -> None:
        super().__init_subclass__()
        cls.__signature__ = None  # a user's subclass has a constructor of its own
        if function is not None:
            arguments = inspect.signature(function).parameters
            names = takes.split() or [n for n in arguments if n not in ("input", "target")]
            cls.__signature__ = cls._signature = inspect.Signature([arguments[n] for n in names])
            cls._function, cls._shown = staticmethod(function), shown.split()
            cls._passed = [n for n in arguments if n in {*names, "training"} - OLD_FLAGS]

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__()
        settings = self._signature.bind(*args, **kwargs)
        settings.apply_defaults()
        self._keep(**settings.arguments)

    def _keep(self, **settings: Any) -> None:
        vars(self).update(settings)

    def forward(self, *inputs: Any, **named: Any) -> Any:
        for name in self._passed:
            named[name] = getattr(self, name)
        return self._function(*inputs, **named)

    def extra_repr(self) -> str:
        shown = ", ".join(f"{name}={getattr(self, name)!r}" for name in self._shown)
        quiet = "inplace" in self._passed and "inplace" not in self._shown
        return describe(self, shown, inplace=False) if quiet else shown
