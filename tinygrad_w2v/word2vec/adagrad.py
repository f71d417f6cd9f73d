"""The optimizer of the sampled model."""

from collections.abc import Iterable

import numpy as np

import tinygrad_w2v as torch
from tinygrad_w2v import Tensor, optim


class RowAdagrad(optim.Optimizer):
    """Adagrad for sparse gradients, with one sum of squares for each row of a table.

        sum += mean(grad²)        row -= lr * grad / √sum

    A word that is met often takes ever shorter steps, so its many repeats in one batch do no
    harm. Only the rows in the gradient are touched.
    """

    def __init__(self, params: Iterable[Tensor], lr: float, initial_sum: float = 3.0) -> None:
        super().__init__(params, {"lr": lr})
        for group in self.param_groups:
            for table in group["params"]:
                self.state[table]["sum"] = torch.full([len(table)], initial_sum, dtype=table.dtype)

    @torch.no_grad()
    def step(self) -> None:
        for group in self.param_groups:
            for table in group["params"]:
                if table.grad is None:
                    continue
                grad = table.grad.coalesce()
                rows, values = grad.indices()[0].numpy(), grad.values().numpy()
                sums = self.state[table]["sum"].numpy()
                sums[rows] += np.vecdot(values, values) / values.shape[1]
                change = values * (-group["lr"] / np.sqrt(sums[rows]))[:, None]
                weights = table.detach().numpy()
                change += weights.take(rows, 0)
                weights[rows] = change
