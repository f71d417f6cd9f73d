"""Every row of the table against torch, and against finite differences."""

import itertools
import warnings

import numpy as np
import pytest
import torch

import tinygrad_w2v
from tests.tensors.families.table import TABLE
from tinygrad_w2v.testing import assert_matches_torch

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")
FLOATS = ["float32", "float64"]
OTHERS = ["int64", "int32", "uint8", "bool"]
MIXED = [("float32", "float64"), ("float64", "float32"), ("int64", "float32")]
MIXED += [("float32", "int64"), ("int32", "int64"), ("uint8", "int32"), ("int64", "bool")]


def assign(tensor, index, value):
    tensor[index] = value
    return tensor


def as_function(expression):
    code = compile(expression, expression, "eval")

    def function(torch, *tensors):
        def classes(scores):
            shape = (scores.shape[0], *scores.shape[2:]) if scores.dim() > 1 else ()
            return (torch.arange(int(np.prod(shape))) % 4).reshape(shape)

        def lstm(steps, state):
            torch.manual_seed(0)
            layer = torch.nn.LSTM(2, 2).to(steps.dtype)
            del layer.weight_hh_l0
            layer.weight_hh_l0 = state.repeat(4, 1)
            outputs, (_, memory) = layer(steps, (state[None], -state[None]))
            return outputs, memory

        names = dict(
            lstm=lstm, torch=torch, nn=torch.nn, F=torch.nn.functional, assign=assign, at=np.s_
        )
        return eval(code, names | dict(zip("xyz", tensors), classes=classes, np=np))

    return function


def ordinary(random, shape, dtype):
    if dtype in FLOATS:
        return np.array(random.normal(0.5, 1.5, shape), dtype)
    return np.array(random.integers(0 if dtype in ("uint8", "bool") else -3, 4, shape), dtype)


def input_sets(row):
    random = np.random.default_rng(0)
    for shapes in row.shapes:
        dtypes = [(dtype,) for dtype in (FLOATS if row.floats_only else FLOATS + OTHERS)]
        if len(shapes) > 1 and not row.floats_only:
            dtypes += MIXED
        for types in dtypes:
            yield [ordinary(random, *pair) for pair in zip(shapes, itertools.cycle(types))]
        yield [ordinary(random, shape[::-1], "float64").T for shape in shapes]
        for values in row.extremes:
            yield [np.array(random.choice(values, shape), "float64") for shape in shapes]


def error_of(library, function, arrays):
    """What the expression or its backward pass raises, if anything."""
    tensors = [library.from_numpy(x.copy("K")).requires_grad_(x.dtype.kind == "f") for x in arrays]
    try:
        result = function(library, *tensors)
        if library.is_tensor(result) and result.requires_grad:
            result.sum().backward()
    except Exception as error:
        return error


def check_against_torch(function, arrays):
    expected = error_of(torch, function, arrays)
    if expected is None:
        assert_matches_torch(function, *arrays)
    else:
        kind = RuntimeError if type(expected) is NotImplementedError else type(expected)
        actual = error_of(tinygrad_w2v, function, arrays)
        assert isinstance(actual, kind), f"torch raises {expected!r}, and we {actual!r}"


@pytest.mark.parametrize("row", TABLE, ids=lambda row: row.expression)
def test_matches_torch(row):
    function = as_function(row.expression)
    for arrays in input_sets(row):
        try:
            check_against_torch(function, arrays)
        except Exception as error:
            error.add_note(f"with the inputs {arrays}")
            raise


def weighted_total(library, function, arrays):
    """The results that have a gradient, summed with uneven weights; and the input tensors."""
    tensors = [library.tensor(x, requires_grad=True) for x in arrays]
    results = function(library, *tensors)
    total = library.zeros((), dtype=library.float64)
    for y in results if isinstance(results, tuple) else [results]:
        if library.is_tensor(y) and y.requires_grad:
            total = total + (y * library.tensor(np.cos(np.arange(y.numel()))).view(y.shape)).sum()
    return total, tensors


def differentiable_cases():
    """For each row, the inputs at which torch says that it has a finite value and a gradient."""
    for row in TABLE:
        function, random, cases = as_function(row.expression), np.random.default_rng(1), []
        for shapes in row.shapes if row.differences else ():
            arrays = [ordinary(random, shape, "float64") for shape in shapes]
            with warnings.catch_warnings(action="ignore"):
                if not error_of(torch, function, arrays):
                    total, _ = weighted_total(torch, function, arrays)
                    if total.requires_grad and total.isfinite():
                        cases.append(arrays)
        if cases:
            yield pytest.param(function, cases, id=row.expression)


@pytest.mark.parametrize("function, cases", list(differentiable_cases()))
def test_matches_finite_differences(function, cases):
    """The slope along a random direction, from backward and from two nearby points."""
    random = np.random.default_rng(2)
    for arrays in cases:
        directions = [random.normal(size=x.shape) for x in arrays]
        total, tensors = weighted_total(tinygrad_w2v, function, arrays)
        total.backward()
        used = [(x.grad, d) for x, d in zip(tensors, directions) if x.grad is not None]
        slope = sum((grad.to_dense().numpy() * direction).sum() for grad, direction in used)
        measured = 0
        for step in 1e-6, -1e-6:
            nearby = [x + step * direction for x, direction in zip(arrays, directions)]
            measured += weighted_total(tinygrad_w2v, function, nearby)[0].item() / (2 * step)
        assert slope == pytest.approx(measured, rel=1e-6, abs=1e-6)
