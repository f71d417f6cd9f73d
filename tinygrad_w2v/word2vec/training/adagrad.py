"""The optimizer of the sampled model."""

from collections.abc import Iterable
from typing import Any

import numpy as np

import tinygrad_w2v as torch
from tinygrad_w2v import Tensor, optim


class RowAdagrad(optim.Optimizer):
    """Adagrad for sparse gradients, with one sum of squares for each row of a table.

        sum += mean(grad²)        rate = min(lr / √sum, longest_step / |grad|)
        row -= rate * (grad + weight_decay * row)

    A word that is met often takes ever shorter steps. All of its pairs in one batch pull on the
    same old vector, and without `longest_step` they would overshoot together. `initial_sum` and
    `weight_decay` keep a rare word from fitting its few contexts too well. Rows that are not in
    the gradient are not touched.
    """

    def __init__(
        self,
        params: Iterable[Tensor],
        lr: float,
        longest_step: float,
        initial_sum: float = 20,
        weight_decay: float = 0,
    ) -> None:
        settings = dict(lr=lr, longest_step=longest_step, weight_decay=weight_decay)
        super().__init__(params, settings | dict(initial_sum=initial_sum))

    def update_parameter(self, param: Tensor, grad: Any, group: dict[str, Any]) -> None:
        state = self.state[param]
        if not state:
            state["sum"] = torch.full([len(param)], group["initial_sum"], dtype=param.dtype)
        table, sums = param.detach().numpy(), state["sum"].numpy()
        grad = grad.coalesce()
        rows, values = grad.rows, grad.values

        squares = np.vecdot(values, values)
        sums[rows] += squares / table.shape[1]
        rates = np.minimum(group["lr"] / sums[rows] ** 0.5, group["longest_step"] / squares**0.5)
        before = table.take(rows, 0)
        change = before * -group["weight_decay"]
        change -= values
        change *= rates[:, None]
        change += before
        table[rows] = change
