"""Operations whose forward and backward the user writes, on tensors."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from .._creation import zeros
from .._tensor import Tensor
from ..compat.lacking import mark_missing
from ..engine.arrays import Array
from ..engine.grad_mode import mode, no_grad
from ..engine.gradients import shared
from ..engine.graph import Grads, Node, Op
from ..engine.versions import clock
from ..engine.watch import watchers


class Context:
    """The `ctx` through which a `Function`'s forward passes things to its backward."""

    def __init__(self, needs_input_grad: tuple[bool, ...]) -> None:
        self.needs_input_grad = needs_input_grad
        self._to_save: tuple[Tensor | None, ...] = ()
        self._constants: tuple[Tensor, ...] = ()

    def save_for_backward(self, *tensors: Tensor | None) -> None:
        if not all(tensor is None or isinstance(tensor, Tensor) for tensor in tensors):
            raise TypeError("save_for_backward can only save tensors: set others as ctx.name = ...")
        self._to_save = tensors

    @property
    def saved_tensors(self) -> tuple[Any, ...]:
        return self._to_save

    def mark_non_differentiable(self, *outputs: Tensor) -> None:
        self._constants = outputs


mark_missing(Context, "mark_dirty save_for_forward set_materialize_grads")


class Custom(Op):
    """Y = forward(X), so dX = backward(dY), both as the user wrote them."""

    def __init__(self, function: type["Function"], ctx: Context, outputs: Sequence[Any]) -> None:
        self.function, self.ctx, self.label = function, ctx, f"{function.__name__}Backward"
        self.output_types = [(y.shape, y.dtype) if isinstance(y, Tensor) else None for y in outputs]
        self.arrived: dict[int, Array] = {}
        # The node holds what was saved, so that it is checked and freed like any other's.
        self.saved, ctx._to_save = ctx._to_save, ()
        self.versions = [tensor._counter for tensor in self.saved if tensor is not None]
        self.time = clock.time

    def backward(self, grad: Array) -> Grads:
        arrived, self.arrived = self.arrived if len(self.output_types) > 1 else {0: grad}, {}
        grads = [kind and zeros(kind[0], dtype=kind[1]) for kind in self.output_types]
        for position, values in arrived.items():
            grads[position] = Tensor._wrap(np.array(values))
        self.ctx._to_save = self.saved
        with no_grad():
            results = self.function.backward(self.ctx, *grads)
        self.ctx._to_save = ()
        results = results if isinstance(results, tuple) else (results,)
        count = len(self.sources)
        if len(results) < count or any(extra is not None for extra in results[count:]):
            raise RuntimeError(
                f"function {self.label} returned an incorrect number of gradients (expected "
                f"{count}, got {len(results)}): return one for each argument of forward, or None."
            )
        return [self._checked(part, source) for part, source in zip(results, self.sources)]

    def _checked(self, part: Tensor | None, source: Node | None) -> Array | None:
        if part is None or source is None:
            return None
        if not isinstance(part, Tensor):
            raise RuntimeError(
                f"{self.label} must return Tensors or None, not {type(part).__name__}"
            )
        sizes = zip(reversed(source.shape), reversed(part.shape))
        if part.ndim < len(source.shape) or any(own not in (1, given) for own, given in sizes):
            raise RuntimeError(
                f"Function {self.label} returned an invalid gradient - got {list(part.shape)} "
                f"but expected shape compatible with {list(source.shape)}"
            )
        return shared(part._array)


class Output(Op):
    """Y is one of a Function's several results, so dY is kept until all of them are in."""

    def __init__(self, call: Custom, position: int) -> None:
        self.call, self.position, self.label = call, position, call.label
        self.sources = [call]

    def backward(self, grad: Array) -> Grads:
        self.call.arrived[self.position] = grad
        return (np.zeros(()),)  # this only puts the call in the queue, behind all its results


def _without_history(y: Any) -> Any:
    """An input that is handed back must not bring its own history along."""
    return y.detach() if isinstance(y, Tensor) and y.requires_grad else y


class Function:
    """Subclass it with static `forward(ctx, *inputs)` and `backward(ctx, *grads)`; use `apply`."""

    setup_context: Any = None  # if a subclass has it, its forward takes no ctx

    @staticmethod
    def forward(*args: Any, **kwargs: Any) -> Any:
        raise NotImplementedError("You must implement the forward function for your Function.")

    @staticmethod
    def backward(ctx: Any, *grad_outputs: Any) -> Any:
        raise NotImplementedError("You must implement the backward function for your Function.")

    def __call__(self, *args: Any) -> Any:
        raise RuntimeError(f"A Function is not called but applied: {type(self).__name__}.apply(x)")

    @classmethod
    def apply(cls, *args: Any) -> Any:
        nodes = [x._current_node() if isinstance(x, Tensor) else None for x in args]
        ctx = Context(tuple([node is not None for node in nodes]))
        with no_grad():
            if cls.setup_context is None:
                result = cls.forward(ctx, *args)
            else:
                result = cls.forward(*args)
                cls.setup_context(ctx, args, result)
        outputs = list(result) if isinstance(result, tuple) else [result]
        if not mode.recording or not any(nodes):
            outputs = list(map(_without_history, outputs))
            return tuple(outputs) if isinstance(result, tuple) else outputs[0]

        call = Custom(cls, ctx, outputs)
        call.sources = nodes
        call.stand_for(np.zeros(()))
        for position, y in enumerate(outputs):
            constant = any(y is marked for marked in ctx._constants)
            if isinstance(y, Tensor) and y.is_floating_point() and not constant:
                node = call if len(outputs) == 1 else Output(call, position)
                node.stand_for(y._array)
                # An input or a view that is handed back gets a copy, with a history of its own.
                aliased = y._base is not None or any(y is x for x in args)
                outputs[position] = y = Tensor._wrap(y._array.copy()) if aliased else y.detach()
                y._node = node
                for watcher in watchers:
                    watcher.computed(node, [x for x in args if isinstance(x, Tensor)], y)
            else:
                outputs[position] = _without_history(y)
        return tuple(outputs) if isinstance(result, tuple) else outputs[0]
