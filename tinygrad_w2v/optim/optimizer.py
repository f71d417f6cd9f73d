"""What all optimizers share: the list of parameters, and the loop over it."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from typing import Any

from .._tensor import Tensor
from ..engine.arrays import quiet
from ..engine.grad_mode import enable_grad
from ..engine.sparse import SparseRows
from ._state import Group, all_params, describe, pack, unpack

Params = Iterable[Tensor] | Iterable[Group] | Iterable[tuple[str, Tensor]]


class Optimizer:
    """Holds the model's own parameters, not copies: so `step()` needs no arguments.

    A subclass writes `update_parameter`, or replaces `step` as in torch.
    """

    def __init__(self, params: Params, defaults: dict[str, Any]) -> None:
        if isinstance(params, Tensor):
            raise TypeError("params should be an iterable of Tensors or dicts: pass [tensor]")
        self.defaults = defaults
        self.param_groups: list[Group] = []
        self.state: defaultdict[Tensor, dict[str, Any]] = defaultdict(dict)
        given: list[Any] = list(params)
        if not given:
            raise ValueError("optimizer got an empty parameter list")
        for group in given if isinstance(given[0], dict) else [{"params": given}]:
            self.add_param_group(group)

    def step(self, closure: Callable[[], Any] | None = None) -> Any:
        """Change each parameter in place, by the `.grad` that `backward()` left on it."""
        loss = None
        if closure is not None:
            with enable_grad():
                loss = closure()
        quiet().run(self._update_all)
        return loss

    def _update_all(self) -> None:
        for group in self.param_groups:
            for param in group["params"]:
                if param._grad is not None:
                    self.update_parameter(param, param._grad._array, group)
                    param._mark_written()

    def update_parameter(self, param: Tensor, grad: Any, group: Group) -> None:
        """Change one parameter's array, given its gradient as an array or as `SparseRows`."""
        raise NotImplementedError

    def zero_grad(self, set_to_none: bool = True) -> None:
        """Forget the gradients, or the next `backward()` would add to them."""
        for group in self.param_groups:
            for param in group["params"]:
                param._clear_grad(set_to_none)

    def add_param_group(self, param_group: Group) -> None:
        params = param_group["params"]
        if isinstance(params, set):
            raise TypeError("optimizer parameters need an order, which a set has not: use a list")
        params = [params] if isinstance(params, Tensor) else list(params)
        if params and isinstance(params[0], tuple):  # from named_parameters()
            param_group["param_names"], params = map(list, zip(*params))
        for param in params:
            if not isinstance(param, Tensor):
                raise TypeError(f"optimizer can only optimize Tensors, not {type(param).__name__}")
            if not param.is_leaf:
                raise ValueError("can't optimize a non-leaf Tensor: it would never get a .grad")
        if not set(params).isdisjoint(all_params(self.param_groups)):
            raise ValueError("some parameters appear in more than one parameter group")
        param_group["params"] = params
        for name, default in self.defaults.items():
            param_group.setdefault(name, default)
        self.param_groups.append(param_group)

    def state_dict(self) -> dict[str, Any]:
        return pack(self.param_groups, self.state)

    def load_state_dict(self, state_dict: dict[str, Any]) -> None:
        self.param_groups, state = unpack(state_dict, self.param_groups)
        self.state = defaultdict(dict, state)

    def __repr__(self) -> str:
        return f"{type(self).__name__} ({describe(self.param_groups)})"


def check_not_negative(**settings: float) -> None:
    for name, value in settings.items():
        if not value >= 0:
            raise ValueError(f"Invalid {'learning rate' if name == 'lr' else name}: {value}")


def with_decay(grad: Any, param: Tensor, group: Group) -> Any:
    """The gradient to descend: reversed if maximizing, and pulling the weights toward 0."""
    if group["maximize"]:
        grad = grad * -1
    if not group["weight_decay"]:
        return grad
    if type(grad) is SparseRows:
        raise RuntimeError("weight_decay option is not compatible with sparse gradients")
    return grad + float(group["weight_decay"]) * param._array
