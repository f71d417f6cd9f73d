"""The optimizer of the sampled model."""

from collections.abc import Iterable
from typing import Any

import numpy as np

import tinygrad_w2v as torch
from tinygrad_w2v import Tensor, optim


class RowAdagrad(optim.Optimizer):
    """Adagrad for sparse gradients, with one sum of squares for each row of a table.

        sum += mean(grad²)        row -= lr * (grad + weight_decay * row) / √sum

    A word that is met often takes ever shorter steps, so its many repeats in one batch do no
    harm. `initial_sum` and `weight_decay` keep a rare word from fitting its few contexts too well.
    Rows that are not in the gradient are not touched.
    """

    def __init__(
        self, params: Iterable[Tensor], lr: float, initial_sum: float, weight_decay: float
    ) -> None:
        super().__init__(
            params, {"lr": lr, "initial_sum": initial_sum, "weight_decay": weight_decay}
        )

    def update(self, param: Tensor, grad: Any, group: dict[str, Any]) -> None:
        state = self.state[param]
        if not state:
            state["sum"] = torch.full([len(param)], group["initial_sum"], dtype=param.dtype)
        table, sums = param.detach().numpy(), state["sum"].numpy()
        grad = grad.coalesce()
        rows, values = grad.rows, grad.values

        sums[rows] += np.vecdot(values, values) / table.shape[1]
        before = table.take(rows, 0)
        change = before * -group["weight_decay"]
        change -= values
        change *= (group["lr"] / np.sqrt(sums[rows]))[:, None]
        change += before
        table[rows] = change
