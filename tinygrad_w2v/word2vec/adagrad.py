"""The optimizer of the sampled model."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from tinygrad_w2v import Tensor, optim


class RowAdagrad(optim.Optimizer):
    """Adagrad for sparse gradients, with one sum of squares for each row of a table.

        sum += mean(grad²)        row -= lr * (grad + weight_decay * row) / √sum

    A word that is met often takes ever shorter steps. Each row's sum starts from its own entry in
    `first_sums`. `weight_decay` keeps a rare word from fitting its few contexts too well. Rows
    that are not in the gradient are not touched.
    """

    def __init__(
        self, params: Iterable[Tensor], lr: float, first_sums: Tensor, weight_decay: float
    ) -> None:
        super().__init__(params, {"lr": lr, "weight_decay": weight_decay})
        for table in self.param_groups[0]["params"]:
            self.state[table]["sum"] = first_sums.type_as(table).clone()

    def update_parameter(self, param: Tensor, grad: Any, group: dict[str, Any]) -> None:
        table, sums = param.detach().numpy(), self.state[param]["sum"].numpy()
        grad = grad.coalesce()
        rows, values = grad.rows, grad.values

        sums[rows] += np.vecdot(values, values) / table.shape[1]
        before = table.take(rows, 0)
        change = before * -group["weight_decay"]
        change -= values
        change *= (group["lr"] / np.sqrt(sums[rows]))[:, None]
        change += before
        table[rows] = change
