import io
import linecache
import re
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import torch as real_torch

import tinygrad_w2v as torch
from tinygrad_w2v import nn, optim, study
from tinygrad_w2v.core.ops import op
from tinygrad_w2v.study.formulas import formula
from tinygrad_w2v.tensors.watch import marks, watchers


def test_rows_follow_the_pass_with_torchs_gradients():
    torch.manual_seed(0)
    model, x = nn.Sequential(nn.Linear(3, 2, bias=False)), torch.randn(4, 3)
    with study.trace() as steps:
        hidden = model(x)
        loss = hidden.tanh().sum()
        loss.backward()

    weight = real_torch.tensor(model[0].weight.tolist(), requires_grad=True)
    product = real_torch.tensor(x.tolist()) @ weight.T
    product.retain_grad()
    product.tanh().sum().backward()
    assert [(row.operation, row.shape) for row in steps.rows] == [
        *[("Sum", ()), ("Tanh", (4, 2)), ("Linear", (4, 2)), ("leaf", (2, 3))]
    ]
    sizes = [1, 8**0.5, product.grad.norm().item(), weight.grad.norm().item()]
    assert [row.size for row in steps.rows] == pytest.approx(sizes, rel=1e-5)
    assert steps.rows[2].line.code == "hidden = model(x)"
    assert steps.rows[3].leaf == "model.0.weight"
    assert "dx = dy * (1 - y * y)" in str(steps)


class Halving(optim.SGD):
    def step(self):
        super().step()
        self.param_groups[0]["params"][0].data -= 1


def by_step(w):
    optim.SGD([w], lr=1).step()


def by_subclass(w):
    Halving([w], lr=0.5).step()


def by_late_subclass(w):
    class Late(optim.Optimizer):
        def step(self):
            w.data.sub_(w.grad)

    Late([w], {}).step()


def under_no_grad(w):
    with torch.no_grad():
        w -= w.grad


def by_data(w):
    w.data = w.data - w.grad


@pytest.mark.parametrize(
    ("update", "heading"),
    [
        (by_step, "SGD.step()"),
        (by_subclass, "Halving.step()"),
        (by_late_subclass, "Late.step()"),
        (under_no_grad, "by hand"),
        (by_data, "by hand"),
    ],
)
def test_updates_are_shown_once(update, heading):
    w = torch.tensor([5.0], requires_grad=True)
    with study.trace() as steps:
        (2 * w).backward()
        update(w)
    _, (title, changes) = steps.sections
    assert title.startswith(heading) and changes == ["w moved by 2: size 5 → 3"]


def test_adding_up_and_clearing_are_shown():
    w = torch.tensor([5.0], requires_grad=True)
    with study.trace() as steps:
        (2 * w).backward()
        (2 * w).backward()
        w.grad.zero_()
        optim.SGD([w]).zero_grad()
    assert re.search(
        r"w.grad \+= .* held size 2.*size 4 → size 0.*SGD.zero_grad.*size 0 → None",
        str(steps),
        re.DOTALL,
    )


def test_own_functions_sparse_gradients_and_containers():
    class Twice(torch.autograd.Function):
        forward = staticmethod(lambda ctx, x: 2 * x)
        backward = staticmethod(lambda ctx, grad: 2 * grad)

    tables = {"in": nn.Embedding(5, 1, sparse=True)}
    with study.trace() as steps:
        Twice.apply(tables["in"](torch.tensor([1, 1]))).sum().backward()
    assert steps.rows[1].operation == "Twice"
    assert (steps.rows[-1].leaf, steps.rows[-1].size) == ("tables['in'].weight", 4)


def test_a_long_pass_is_cut_in_print_but_keeps_its_leaves():
    w = total = torch.ones(1, requires_grad=True)
    with study.trace() as steps:
        for _ in range(1000):
            total = total + w
        total.backward()
    assert len(steps.rows) == 1001 and str(steps).count("\n") < 410
    assert "800 operations after" in str(steps) and "w.grad =" in str(steps)


def test_tools_leave_no_trace_even_after_an_error():
    classes = torch.Tensor, nn.Parameter, nn.Module, optim.Optimizer, optim.SGD, Halving
    before = [dict(vars(kind)) for kind in classes]
    code = [(function.__code__, function.__kwdefaults__) for function, _, _ in marks]
    with pytest.raises(ZeroDivisionError), study.trace(), study.check():
        raise ZeroDivisionError
    assert [dict(vars(kind)) for kind in classes] == before and not watchers
    assert [(function.__code__, function.__kwdefaults__) for function, _, _ in marks] == code


def test_tools_nest_from_other_threads():
    def open_and_close(_):
        for _ in range(100):
            with study.trace():
                pass

    step = torch.optim.Optimizer.step
    with study.check(), ThreadPoolExecutor(2) as pool:
        list(pool.map(open_and_close, range(2)))
    assert torch.optim.Optimizer.step is step


def test_tools_change_no_numbers():
    def train():
        torch.manual_seed(0)
        model = nn.Linear(3, 2)
        optimizer = optim.Adam(model.parameters())
        for _ in range(3):
            optimizer.zero_grad(set_to_none=False)
            model(torch.randn(4, 3)).tanh().sum().backward()
            optimizer.step()
        return model.weight.detach().numpy()

    with study.trace(), study.check(), torch.autograd.detect_anomaly():
        watched = train()
    np.testing.assert_array_equal(watched, train())


def test_a_formula_is_read_from_the_code_that_runs():
    a, b = (torch.ones(2, 2, requires_grad=True) for _ in range(2))
    assert formula((a @ b)._node) == "da = dy @ b.T; db = a.T @ dy"
    assert formula((a.detach() / b)._node) == "db = -dy * (a / b / b)"
    assert formula(nn.functional.linear(a, b.detach())._node) == "dx = dy @ weight"


CELL = """
def slope(dy, x):
    \"""Three times the square.

    More words.\"""
    square = x * x
    return 3 * square * dy

cube = op(x=slope)(lambda x: x**3)
two = op(a=lambda dy: dy * 2, b=lambda dy: dy * 5)(lambda a, b: 2 * a + 5 * b)
"""


@pytest.mark.parametrize("has_source", [True, False])
def test_formulas_from_a_cell_or_the_prompt(monkeypatch, has_source):
    if has_source:  # as IPython keeps it
        monkeypatch.setitem(linecache.cache, "<cell>", (1, None, CELL.splitlines(True), "<cell>"))
    exec(compile(CELL, "<cell>", "exec"), cell := {"op": op})
    x = torch.ones(2, requires_grad=True)
    cube, two = formula(x._apply(cell["cube"], [x])._node), x._apply(cell["two"], [x, x])._node
    if has_source:
        assert cube == "# Three times the square.\nsquare = x * x\ndx = 3 * square * dy"
        assert formula(two) == "da = dy * 2; db = dy * 5"
    else:
        assert cube == "dx = slope(dy, x)"


def test_a_few_numbers_are_shown_with_their_signs():
    w = torch.tensor([1.0, 4.0], requires_grad=True)
    with study.trace() as steps:
        ((w - 2) ** 2).sum().backward()
        w.grad = None
    assert [row.numbers for row in steps.rows] == ["1", "1, 1", "-2, 4", "-2, 4"]
    assert re.search(r"leaf +\(2,\) +-2, 4 ", str(steps)) and "(-2, 4) → None" in str(steps)


def test_what_each_operation_saved_is_shown():
    class Square(torch.autograd.Function):
        @staticmethod
        def forward(ctx, x):
            ctx.save_for_backward(x)
            return x * x

        @staticmethod
        def backward(ctx, grad):
            return 2 * ctx.saved_tensors[0] * grad

    loss = Square.apply((torch.ones(2, 3) @ torch.ones(3, 1, requires_grad=True) + 1).sum())
    with study.trace() as steps:
        loss.backward()
    assert steps.rows[0].formula == "return 2 * ctx.saved_tensors[0] * grad"
    assert [row.saved for row in steps.rows if row.saved] == [
        *["saved_tensors[0] = 8", "a of shape (2, 3)"]
    ]
    assert "saved a of shape (2, 3)" in str(steps)


def test_a_trace_and_findings_print_in_cp1252(monkeypatch):
    вес = torch.ones(1, requires_grad=True)
    with study.trace() as steps, study.check() as findings:
        for _ in range(2):
            (2 * вес).backward()
            optim.SGD([вес]).step()
    monkeypatch.setattr("sys.stdout", stream := io.TextIOWrapper(io.BytesIO(), "cp1252"))
    print(steps, findings, flush=True)
    assert b"size 1 -> 0.998" in stream.buffer.getvalue()
    assert b"    (2 * \\u0432\\u0435\\u0441).backward()\n" in stream.buffer.getvalue()
