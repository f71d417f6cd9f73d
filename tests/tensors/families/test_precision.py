import numpy as np
import pytest
import torch

import tinygrad_w2v
from tests.oracle import sessions
from tinygrad_w2v.testing import assert_matches_torch


@pytest.mark.parametrize("shape, dim", [((2_000_000, 2), 0), ((1000, 2000, 2), (0, 1))])
def test_long_float32_sums_do_not_drift(shape, dim):
    """np.sum is a hundredth off on these, as it adds across memory one number at a time."""
    assert_matches_torch(lambda torch, x: x.sum(dim), np.full(shape, 0.1, np.float32), grad=False)


@pytest.mark.parametrize("shape, dim", [((3, 30_000), 1), ((3, 30_000, 2), 1), ((500,), 0)])
def test_sums_by_a_product_with_ones_do_not_drift(shape, dim):
    total = tinygrad_w2v.full(shape, 0.1).sum(dim).numpy()
    np.testing.assert_allclose(total, 0.1 * shape[dim], rtol=1e-5)


# Rows on both sides of where exp overflows or underflows, and of where the scores get shifted.
SCORES = [
    *([top, top - gap, top - 3] for top in (-200, -90, -6, 0, 27, 88, 200) for gap in (1, 30, 75)),
    *([[0, -100, 1], [-6, -92, -7], [25, -60, 0], [5, -1e9, 2], [5, -np.inf, 2]]),
]


@pytest.mark.parametrize("rows", [[row] for row in SCORES] + [SCORES], ids=str)
@pytest.mark.parametrize("dtype", ["float32", "float64"])
def test_softmax_and_cross_entropy_at_any_scale(rows, dtype):
    scores = np.array(rows, dtype)
    ours, theirs = (library.tensor(scores).softmax(1).numpy() for library in (tinygrad_w2v, torch))
    np.testing.assert_allclose(ours, theirs, rtol=1e-5, atol=1e-44)
    for target in range(3):
        assert_matches_torch(
            lambda torch, x, y: torch.nn.functional.cross_entropy(x, y, reduction="none"),
            scores,
            np.full(len(rows), target),
        )


@pytest.mark.parametrize("rows", [[row] for row in SCORES] + [SCORES], ids=str)
@pytest.mark.parametrize("target", range(3))
def test_cross_entropy_over_a_wide_vocabulary_at_any_scale(rows, target):
    """Each gradient to its own digits, however small."""
    scores = np.pad(np.array(rows, "float32"), [(0, 0), (0, 4500)], "minimum")
    results = []
    for library in tinygrad_w2v, torch:
        x = library.tensor(scores, requires_grad=True)
        loss = library.nn.functional.cross_entropy(x, library.full((len(x),), target))
        loss.backward()
        results.append((loss.item(), np.delete(x.grad.numpy(), target, 1)))
    (loss, grad), (expected_loss, expected_grad) = results
    assert loss == pytest.approx(expected_loss, rel=1e-4, abs=1e-6)
    np.testing.assert_allclose(grad, expected_grad, rtol=1e-4, atol=1e-37)


@pytest.mark.parametrize("classes, best", [(2, 40), (2000, 25)])
def test_a_certain_prediction_has_no_loss_and_no_pull_on_its_class(classes, best):
    """Adam would turn a rounding error here into full-sized steps."""
    scores = tinygrad_w2v.zeros(99, classes) - 20 - np.log(classes / 2)
    scores[:, 0] = tinygrad_w2v.linspace(5, best, 99)
    scores.requires_grad = True
    loss = tinygrad_w2v.nn.functional.cross_entropy(scores, tinygrad_w2v.zeros(99).long())
    loss.backward()
    assert loss.item() == 0 and not scores.grad[:, 0].any()


def test_a_learning_rate_of_zero_does_not_give_relu_negative_zeros():
    w = tinygrad_w2v.ones(1, requires_grad=True)
    w.backward()
    tinygrad_w2v.optim.SGD([w], lr=0).step()
    assert not np.signbit((-w).relu().item()) and not np.signbit((-w).clamp(min=0.0).item())


test_zeros_have_torchs_sign = sessions(
    zeros="""
        T([-0.0]).sum(), T([-0.0]).mean(), T([-0.0, -0.0]).sum(), T([-0.0]).relu()
        F.nll_loss(torch.zeros(1, 2), T([0])), T([1.0]).clamp(max=-0.0), T([1.0]).clamp(max=0.0)
    """
)
