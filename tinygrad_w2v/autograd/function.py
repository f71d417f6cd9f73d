"""Operations whose forward and backward the user writes, on tensors."""

import functools
import inspect
import weakref
from collections.abc import Callable, Iterator
from types import SimpleNamespace
from typing import Any

from ..compat.lacking import mark_missing
from ..core.graph import Node, Parts, mode
from ..core.ops import Derivative
from ..tensors import Tensor
from ..tensors.creation import zeros
from ..tensors.grad_mode import no_grad, set_grad_enabled
from ..tensors.hooks import as_tensor
from ..tensors.memory import memory_of
from ..tensors.traced import Traced
from ..tensors.watch import watchers


class FunctionCtx:
    """The `ctx` through which a `Function`'s forward passes things to its backward."""

    saved_tensors: tuple[Any, ...] = ()
    _constants: tuple[Tensor, ...] = ()

    def __init__(self, needs_input_grad: tuple[bool, ...]) -> None:
        self.needs_input_grad = needs_input_grad

    def save_for_backward(self, *tensors: Tensor | None) -> None:
        """Keep tensors for `ctx.saved_tensors`. Changing one in place meanwhile is an error."""
        if not all(tensor is None or isinstance(tensor, Tensor) for tensor in tensors):
            raise TypeError("save_for_backward can only save tensors: set others as ctx.name = ...")
        self.saved_tensors = tensors

    def mark_non_differentiable(self, *outputs: Tensor) -> None:
        """Say which of forward's results have no gradient."""
        self._constants = outputs


mark_missing(FunctionCtx, "mark_dirty save_for_forward set_materialize_grads")


class _Argument(Derivative):
    """Stands for an argument on its edge. The user's backward is the formula for all of them."""

    def __init__(self, position: int, x: Tensor) -> None:
        self.position, self.dtype, self.needs = position, x._array.dtype, []


class _Arrived(dict[int, Any]):
    """The gradients of a call's results, by position. The loop adds them up like any other."""

    shape = ()

    def __add__(self, other: dict[int, Any]) -> Any:
        sums = {at: self[at] + dy for at, dy in other.items() if at in self}
        return _Arrived(self | other | sums)


class Call(Node):
    """A call of a `Function`. With one result, it is that result's node."""

    op: Any
    edges: list[Any]

    def __init__(self, function: Any, ctx: FunctionCtx, args: Any, outputs: list[Any]) -> None:
        self.function, self.ctx, name = function, ctx, function.__name__
        self.kinds: Any = [(y.shape, y.dtype) if isinstance(y, Tensor) else None for y in outputs]
        self.saved_outputs = [_position(x, outputs) for x in ctx.saved_tensors]
        self.nodes: Any = weakref.WeakValueDictionary()  # the results' nodes, which hold this one
        inputs = {_Argument(at, x): x for at, x in enumerate(args) if isinstance(x, Tensor)}
        op: Any = SimpleNamespace(name=name, forward=function.backward, derivatives=list(inputs))
        super().__init__(op, [(x._node, d, []) for d, x in inputs.items() if x.requires_grad], ())
        # The first edge holds what was saved, so that it is checked and freed like any other's.
        self.edges[0][2].extend(ctx.saved_tensors)
        ctx.saved_tensors = ()

    def node_for(self, position: int, y: Tensor) -> Node:
        """The node of the result `y`."""
        if len(self.kinds) > 1:
            return self.nodes.setdefault(position, Output(self, position, y))
        self.shape = y._array.shape
        return self

    def backward(self, dy: Any) -> Parts:
        arrived = dy if type(dy) is _Arrived else {0: dy}
        traced = any(type(dy) is Traced for dy in arrived.values())
        grads = [kind and zeros(kind[0], dtype=kind[1]) for kind in self.kinds]
        for position, values in arrived.items():
            grads[position] = as_tensor(values, Tensor._wrap)
        saved = list(self.edges[0][2])
        for at, (x, which) in enumerate(zip(saved, self.saved_outputs)):
            if traced and which is not None and x.is_floating_point() and not x.requires_grad:
                saved[at] = x.detach()  # a saved result gets its history back
                saved[at]._node = self.node_for(which, x)
        self.ctx.saved_tensors = tuple(saved)
        with set_grad_enabled(traced):
            results = _as_tuple(self.function.backward(self.ctx, *grads))
        self.ctx.saved_tensors = ()
        return list(self._parts(results, traced))

    def _parts(self, results: tuple[Any, ...], traced: bool) -> Iterator[tuple[Node, Any]]:
        """What the user's backward returned, checked and laid along the edges."""
        name, count = f"{self.op.name}Backward", len(self.ctx.needs_input_grad)
        if len(results) < count or any(extra is not None for extra in results[count:]):
            raise RuntimeError(
                f"function {name} returned an incorrect number of gradients (expected {count}, "
                f"got {len(results)}): return one for each argument of forward, or None."
            )
        for source, argument, _ in self.edges:
            if (part := results[argument.position]) is None:
                continue
            if not isinstance(part, Tensor):
                raise RuntimeError(f"{name} must return Tensors or None, not {type(part).__name__}")
            sizes = zip(reversed(source.shape), reversed(part.shape))
            if part.ndim < len(source.shape) or any(own not in (1, given) for own, given in sizes):
                raise RuntimeError(
                    f"Function {name} returned an invalid gradient - got {list(part.shape)} "
                    f"but expected shape compatible with {list(source.shape)}"
                )
            part = part.to_dense()._cast(argument.dtype).clone()
            yield source, Traced(part) if traced else part._array


class Output(Node):
    """One of a call's several results. Its gradient waits at the call for the others'."""

    def __init__(self, call: Call, position: int, y: Tensor) -> None:
        super().__init__(call.op, [(call, call.op.derivatives[0], [])], y._array.shape)
        self.call, self.function, self.position = call, call.function, position

    def backward(self, dy: Any) -> Any:
        return [(self.call, _Arrived({self.position: dy}))]


def _as_tuple(value: Any) -> tuple[Any, ...]:
    return value if isinstance(value, tuple) else (value,)


def _position(x: Any, values: Any) -> int | None:
    return next((at for at, value in enumerate(values) if x is value and x is not None), None)


class Function:
    """Subclass it with static `forward(ctx, *inputs)` and `backward(ctx, *grads)`; use `apply`."""

    setup_context: Any = None  # if a subclass has it, its forward takes no ctx

    @staticmethod
    def forward(*args: Any, **kwargs: Any) -> Any:
        """Compute the result. Nothing in here is recorded."""
        raise NotImplementedError("You must implement the forward function for your Function.")

    @staticmethod
    def backward(ctx: Any, *grad_outputs: Any) -> Any:
        """From the results' gradients, return one for each argument of `forward`, or None."""
        raise NotImplementedError("You must implement the backward function for your Function.")

    def __call__(self, *args: Any) -> Any:
        raise RuntimeError(f"A Function is not called but applied: {type(self).__name__}.apply(x)")

    @classmethod
    def apply(cls, *args: Any, **keywords: Any) -> Any:
        """Run `forward`, and record it as one operation."""
        if cls.setup_context:
            bound = inspect.signature(cls.forward).bind(*args, **keywords)
            bound.apply_defaults()
            args, keywords = bound.args, bound.kwargs
        if keywords:
            raise TypeError("apply() takes no keyword arguments")
        inputs = [x for x in args if isinstance(x, Tensor)]
        ctx = FunctionCtx(tuple([isinstance(x, Tensor) and x.requires_grad for x in args]))
        with no_grad():
            result = cls.forward(*args) if cls.setup_context else cls.forward(ctx, *args)
            if cls.setup_context:
                cls.setup_context(ctx, args, result)
        outputs = list(_as_tuple(result))
        call = mode.recording and any(ctx.needs_input_grad) and Call(cls, ctx, args, outputs)
        for position, y in enumerate(outputs):
            if not isinstance(y, Tensor):
                continue
            outputs[position] = own = y.detach()  # an input handed back leaves its history behind
            if call and y.is_floating_point() and _position(y, ctx._constants) is None:
                others = [x for x in inputs + outputs[:position] if isinstance(x, Tensor)]
                if any(memory_of(y._array) is memory_of(x._array) for x in others):
                    own._array = y._array.copy()  # or a write to it would pass by our backward
                own._node = call.node_for(position, y)
                for watcher in watchers:
                    watcher.computed(call.op, inputs, own, ())
        return tuple(outputs) if isinstance(result, tuple) else outputs[0]


class _Once(Function):
    """Ties a gradient to what it came from, only to refuse to be differentiated."""

    @staticmethod
    def forward(ctx: Any, gradient: Tensor, *origins: Tensor) -> Any:
        return gradient

    @staticmethod
    def backward(ctx: Any, *grads: Any) -> Any:
        raise RuntimeError("trying to differentiate twice a function marked @once_differentiable")


def once_differentiable(backward: Callable[..., Any]) -> Callable[..., Any]:
    """Marks a `backward` that cannot be differentiated in turn, as when it uses numpy."""

    @functools.wraps(backward)
    def call(ctx: Any, *grads: Any) -> Any:
        with no_grad():
            results = _as_tuple(backward(ctx, *grads))
        return tuple(_Once.apply(x, *grads) if isinstance(x, Tensor) else x for x in results)

    return call
