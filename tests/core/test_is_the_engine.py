"""The public package trains with the core's lines, and operations obey no hidden rule."""

import sys

import numpy as np
import pytest

import tinygrad_w2v as torch
from tests.core.test_alone import FOLDER, FOX, fox_names
from tinygrad_w2v import core
from tinygrad_w2v.core.ops import op


def core_lines_run(names):
    """The lines of the core that the fox program runs, each with its function's name."""
    lines = set()

    def note(frame, event, _):
        code = frame.f_code
        if code.co_filename.startswith(str(FOLDER)):
            lines.add((code.co_qualname, code.co_filename, frame.f_lineno))
            return note

    before = sys.gettrace()
    sys.settrace(note)
    try:
        exec(FOX, names)
    finally:
        sys.settrace(before)
    return lines


def test_the_public_classes_extend_the_cores_and_run_its_lines():
    alone, public = dict(vars(core)), fox_names(torch)
    for name in "Parameter", "Module", "SGD":
        assert issubclass(public[name], alone[name])
    assert issubclass(torch.Tensor, core.Tensor)
    not_shared = {function for function, *_ in core_lines_run(alone) - core_lines_run(public)}
    assert public["losses"] == alone["losses"]
    # These only make objects or hand on their arguments, which torch's classes do their own way.
    assert not_shared <= {
        *("Tensor.__init__", "Parameter.__init__", "SGD.__init__", "Tensor._wrap"),
        *("Tensor.__mul__", "Tensor.backward", "run_node", "Module._members", "SGD.step"),
    }


def leaves(*shapes):
    random = np.random.default_rng(0)
    return [torch.tensor(random.normal(size=shape), requires_grad=True) for shape in shapes]


def test_a_formula_may_return_its_argument_twice_or_a_saved_array():
    @op(a=lambda dy: dy, b=lambda dy: dy)
    def add(a, b):
        return a + b

    @op(a=lambda dy, b: b)  # right for a loss, whose dy is 1
    def weigh(a, b):
        return (a * b).sum()

    (a, b), weights = leaves(3, 3), np.arange(3.0)
    for _ in range(2):
        total = a._apply(add, [a, b]) + 0
        total[0] = a[1]
        total._apply(weigh, [total], weights).backward()
    assert (a.grad.tolist(), b.grad.tolist()) == ([0, 2, 4], [0, 2, 4])
    a.grad += 1
    assert (b.grad.tolist(), weights.tolist()) == ([0, 2, 4], [0, 1, 2])


@pytest.mark.parametrize("create_graph", [False, True])
def test_a_formula_may_write_to_its_arguments(create_graph):
    def slope(dy, x):
        dy[x < 0] = 0
        x *= 2
        dy *= x
        return dy

    x = torch.tensor([-1.0, 2.0], requires_grad=True)
    y = x._apply(op(x=slope)(lambda x: np.maximum(x, 0) ** 2), [x]) + x
    (found,) = torch.autograd.grad(y.sum(), x, create_graph=create_graph)
    assert (found.tolist(), x.tolist()) == ([1, 5], [-1, 2])


@pytest.mark.parametrize("formula", [lambda dy: None, lambda dy: 0])
def test_a_formula_must_return_an_array_of_its_inputs_shape(formula):
    (x,) = leaves(2)
    with pytest.raises(RuntimeError, match="formula"):
        x._apply(op(x=formula)(lambda x: np.floor(x)), [x]).sum().backward()


def test_a_saved_view_is_guarded():
    @op(w=lambda dy, transposed: transposed @ dy)
    def apply_to(w, transposed):
        return transposed.T @ w

    (w,), x = leaves((2, 2)), torch.ones(2, 2).double()
    y = w._apply(apply_to, [w], x._array.T)
    x += 1
    with pytest.raises(RuntimeError, match="ApplyToBackward0 saved it"):
        y.sum().backward()


@pytest.mark.parametrize("forward", [lambda x: x, lambda x: x[::-1][::-1]])
def test_a_result_that_shows_its_input_is_a_view(forward):
    (w,) = leaves(2)
    hidden = w * 1
    hidden._apply(op(x=lambda dy: dy)(forward), [hidden]).mul_(3)
    hidden.sum().backward()
    assert w.grad.tolist() == [3, 3]


def test_slips_are_refused():
    a, b = leaves(2, 2)
    with pytest.raises(TypeError, match="may ask for any of"):
        op(x=lambda dy, other: dy)(lambda x: x)
    forgetful = op(a=lambda dy, b: dy * b)(lambda a, b: a * b)
    with pytest.raises(IndexError):
        a._apply(forgetful, [a, b])
    with pytest.raises(RuntimeError):
        a._apply(forgetful, [a], b)
    for slope in np.cosh, np.asarray, np.cumprod:
        unknown = op(x=lambda dy, x, slope: dy * slope(x))(lambda x, slope: np.sinh(x))
        with pytest.raises(NotImplementedError, match="second derivatives through"):
            torch.autograd.grad(a._apply(unknown, [a], slope).sum(), a, create_graph=True)
