import numpy as np
from hypothesis import example, given, settings
from hypothesis import strategies as st

from tinygrad_w2v.engine.sparse import sum_repeats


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
