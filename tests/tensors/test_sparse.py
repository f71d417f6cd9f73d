import numpy as np
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from tinygrad_w2v.tensors.sparse_rows import add_rows, sum_repeats


@settings(derandomize=True, deadline=None)
@given(st.lists(st.integers(0, 5), max_size=80))
@example([3] * 1025)
def test_repeats_are_summed_and_the_values_left_alone(rows):
    rows, values = np.array(rows, np.int64), np.arange(2.0 * len(rows)).reshape(-1, 2)
    before = values.copy()
    distinct, sums = sum_repeats(rows, values)
    assert distinct.tolist() == sorted(set(rows))
    assert sums.tolist() == [before[rows == row].sum(axis=0).tolist() for row in distinct]
    assert np.array_equal(values, before)


@pytest.mark.parametrize("shape", [(7,), (7, 3), (7, 3, 2), (7, 600), (30_000, 5), (300, 600)])
@pytest.mark.parametrize("count", [0, 3, 40])
@pytest.mark.parametrize("order", "CF")
def test_rows_are_added_as_numpy_adds_them(shape, count, order):
    random = np.random.default_rng(0)
    table = np.asarray(random.integers(9, size=shape), float, order)
    rows = random.choice([0, 1, -1, shape[0] - 1], (count, 2)).astype(np.int32)
    values = random.integers(9, size=(count, 2, *shape[1:])).astype(float)
    expected = table.copy()
    np.add.at(expected, rows, values)
    add_rows(table, rows, values)
    assert np.array_equal(table, expected)
