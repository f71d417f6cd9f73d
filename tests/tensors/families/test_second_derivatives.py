"""Every row of the table, differentiated twice and three times, against torch."""

from functools import partial

import numpy as np
import pytest
import torch

import tinygrad_w2v
from tests.tensors.families.test_table import differentiable_cases
from tinygrad_w2v.testing import assert_matches_torch

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


def gradients_of(function, order):
    """A function that gives the gradients of `function`, which the comparison differentiates."""

    def gradients(torch, *inputs):
        results = function(torch, *inputs)
        for _ in range(order):
            results = results if isinstance(results, (tuple, list)) else [results]
            total = sum((x * x).sum() for x in inputs)  # so that no gradient is None
            for y in results:
                if torch.is_tensor(y) and y.requires_grad:
                    weights = torch.tensor(np.cos(np.arange(y.numel()))).view(y.shape)
                    total = total + (y.double() * weights).sin().sum()  # so that dy has a history
            results = torch.autograd.grad(total, inputs, create_graph=True)
        return results

    return gradients


def torch_can(function, arrays):
    tensors = [torch.tensor(x, requires_grad=True) for x in arrays]
    try:
        sum(y.sum() for y in function(torch, *tensors)).backward()
    except RuntimeError:  # it has no such derivative
        return False
    return all(x.grad.isfinite().all() for x in tensors)


CASES = list(differentiable_cases())


@pytest.mark.parametrize("function, cases", [case for case in CASES if "sparse" in case.id])
def test_sparse_gradients_are_refused(function, cases):
    """torch gives these, but leaves a part of their derivative out."""
    with pytest.raises(NotImplementedError, match="sparse=False"):
        assert_matches_torch(gradients_of(function, 1), *cases[0])


@pytest.mark.parametrize("function, cases", [case for case in CASES if "sparse" not in case.id])
def test_higher_derivatives_match_torch(function, cases, request):
    largest = max(cases, key=lambda arrays: sum(x.size for x in arrays))
    for order, arrays in [*((1, arrays) for arrays in cases), (2, largest)]:
        gradients = gradients_of(function, order)
        if order == 2 and "_norm(" in request.node.name:  # torch's own fails finite differences
            inputs = [tinygrad_w2v.tensor(x, requires_grad=True) for x in arrays]
            assert tinygrad_w2v.autograd.gradcheck(partial(gradients, tinygrad_w2v), inputs)
        elif torch_can(gradients, arrays):
            assert_matches_torch(gradients, *arrays)
