"""The table can fail: each formula of each operation is broken in turn, and caught."""

import contextlib
import functools
import sys
import warnings

import numpy as np
import pytest

import tinygrad_w2v
from tests.tensors.families.table import TABLE
from tests.tensors.families.test_second_derivatives import gradients_of
from tests.tensors.families.test_table import as_function, check_against_torch, error_of, ordinary
from tinygrad_w2v.core.ops import Op
from tinygrad_w2v.tensors.families.elementwise import Elementwise
from tinygrad_w2v.tensors.places import Scattered
from tinygrad_w2v.tensors.watch import Watcher, watchers

MODULES = [module for name, module in sys.modules.items() if name.startswith("tinygrad_w2v.")]
OPS = {op for module in MODULES for op in vars(module).values() if isinstance(op, Op)}
OPS |= {method.op for method in vars(Elementwise).values() if hasattr(method, "op")}
FORMULAS = {
    f"{op.name}-{name}": derivative
    for op in sorted(OPS, key=lambda op: op.name)
    for name, derivative in zip(op.names[1:], op.derivatives)
    # These refuse to give a gradient, or never have a result that could have one.
    if derivative.formula.__name__ != "undefined" and op.name != "compare"
}


@functools.cache
def uses():
    """For each derivative, the table's cases that run it: at first order, or else at second."""
    found, random = {}, np.random.default_rng(0)

    class Recorder(Watcher):
        def visited(self, node, grad, parts):
            for (_, derivative, _), (_, part) in zip(node.edges, parts):
                if np.prod(part.shape):
                    found.setdefault(derivative, []).append(case)

    watchers.append(recorder := Recorder())
    with contextlib.ExitStack() as stack, warnings.catch_warnings(action="ignore"):
        stack.callback(watchers.remove, recorder)
        for order in 0, 1:
            for row in TABLE:
                function = as_function(row.expression)
                function = second_order(function) if order else function
                for shapes in row.shapes[-2:] if order else row.shapes:
                    case = function, [ordinary(random, shape, "float64") for shape in shapes]
                    error_of(tinygrad_w2v, *case)
    return found


def second_order(function):
    return lambda torch, *inputs: gradients_of(function, 1)(torch, *inputs)[0]


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("derivative", FORMULAS.values(), ids=FORMULAS)
def test_a_formula_that_is_a_little_off_is_caught(derivative, monkeypatch):
    right, cases = derivative.formula, uses()[derivative]

    def wrong(*values):
        part = right(*values)
        return (part.to_dense() if type(part) is Scattered else part) + 1e-3

    monkeypatch.setattr(derivative, "formula", wrong)
    with pytest.raises(AssertionError, match="the gradient of input|result"):
        for case in cases:
            check_against_torch(*case)
