import numpy as np
import pytest

from tinygrad_w2v.testing import assert_matches_torch


@pytest.mark.parametrize("shape, dim", [((2_000_000, 2), 0), ((1000, 2000, 2), (0, 1))])
def test_long_float32_sums_do_not_drift(shape, dim):
    """np.sum is a hundredth off on these, as it adds across memory one number at a time."""
    assert_matches_torch(lambda torch, x: x.sum(dim), np.full(shape, 0.1, np.float32), grad=False)
