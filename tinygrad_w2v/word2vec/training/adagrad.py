"""The optimizer of the sampled model."""

from typing import Any

import numpy as np

import tinygrad_w2v as torch
from tinygrad_w2v import Tensor, optim


class RowAdagrad(optim.Optimizer):
    """Adagrad for sparse gradients, with one sum of squares for each row of one table.

        sum += mean(grad²)        rate = min(lr / √sum, longest_step / |grad|)
        row -= rate * (grad + weight_decay * row)

    A word that is met often takes ever shorter steps. All of its pairs in one batch pull on the
    same old vector, and without `longest_step` they would overshoot together. The sum starts
    at 5, and that and `weight_decay` keep a rare word from fitting its few contexts too well.
    Rows that are not in the gradient are not touched. `paces` has a factor for each row's rate.
    """

    def __init__(self, table: Tensor, lr: float, longest_step: float, weight_decay: float) -> None:
        super().__init__([table], dict(lr=lr, longest_step=longest_step, weight_decay=weight_decay))
        self.state[table]["sum"] = torch.full([len(table)], 5.0, dtype=table.dtype)
        self.paces = np.ones(len(table), np.float32)

    def update_parameter(self, param: Tensor, grad: Any, group: dict[str, Any]) -> None:
        grad = grad.coalesce()
        self.update_rows(grad.rows, grad.values)

    @np.errstate(all="ignore")
    def update_rows(self, rows: np.ndarray, grads: np.ndarray) -> None:
        """A step for some `rows`, all different. Other threads may update others meanwhile."""
        (group,) = self.param_groups
        (param,) = group["params"]
        table, sums = param.detach().numpy(), self.state[param]["sum"].numpy()
        squares = np.vecdot(grads, grads)
        sums[rows] = totals = sums.take(rows) + squares / table.shape[1]
        rates = np.minimum(group["lr"] / totals**0.5, group["longest_step"] / squares**0.5)
        rates = (rates * self.paces.take(rows))[:, None]
        updated = table.take(rows, 0)
        updated *= 1 - rates * group["weight_decay"]
        updated -= rates * grads
        whole_row = np.dtype((np.void, table[0].nbytes))  # numpy stores these twice as fast
        table.view(whole_row).put(rows, updated.view(whole_row))
