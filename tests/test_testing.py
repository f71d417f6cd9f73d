"""`assert_matches_torch` fails for each kind of difference."""

import numpy as np
import pytest

import tinygrad_w2v
from tinygrad_w2v.testing import assert_matches_torch


@pytest.mark.parametrize(
    "ours, message",
    [
        (lambda x: x * (1 + 1e-7), "result differs"),
        (lambda x: x.float(), "float32"),
        (lambda x: x[None], r"shape \(1, 3\)"),
        (lambda x: x.detach(), "requires_grad differs"),
        (lambda x: 2 * x - x.detach(), "the gradient of input 0 differs"),
        (lambda x: (x * 1, x.data.zero_())[0], "input 0 afterwards differs"),
        (lambda x: (x, x), "but torch gave"),
    ],
)
def test_differences_are_caught(ours, message):
    with pytest.raises(AssertionError, match=message):
        assert_matches_torch(lambda t, x: ours(x) if t is tinygrad_w2v else x * 1, np.ones(3))


def test_the_callers_arrays_and_random_stream_are_left_alone():
    array, before = np.ones(2), tinygrad_w2v.get_rng_state()
    assert_matches_torch(lambda torch, x: x.uniform_(), array, grad=False)
    assert array.tolist() == [1, 1] and tinygrad_w2v.get_rng_state().equal(before)
