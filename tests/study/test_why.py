import pytest

import tinygrad_w2v as torch
from tinygrad_w2v import nn, optim, study
from tinygrad_w2v.study import why_no_grad


@pytest.fixture
def w():
    return torch.ones(1, requires_grad=True)


def test_through_a_training_step(w):
    loss = (w * w).sum()
    assert why_no_grad(w).startswith("No backward() has reached w")
    assert "no backward() has reached it yet. Call loss.backward()" in why_no_grad(w, loss)
    loss.backward()
    assert "w.grad is not None" in why_no_grad(w, loss)
    optim.SGD([w]).zero_grad(set_to_none=False)
    assert "all zeros" in why_no_grad(w)
    optim.SGD([w]).zero_grad()
    assert "cleared by zero_grad()" in why_no_grad(w) == why_no_grad(w, loss)


def test_not_a_leaf(w):
    scaled = w * 0.01
    scaled.backward()
    assert "scaled is not a leaf: it was computed by Mul" in why_no_grad(scaled)
    assert "retain_grad()" in why_no_grad(scaled, scaled)


def test_requires_grad_off():
    model = nn.Linear(1, 1).requires_grad_(False)
    assert why_no_grad(model.bias).startswith("model.bias has requires_grad=False")


def test_not_connected(w):
    other = torch.ones(1, requires_grad=True)
    for loss in other * w.detach(), w.detach():
        assert "not connected" in why_no_grad(w, loss) and "study.trace" in why_no_grad(w, loss)
    with study.trace():
        loss = other * 2
    assert "saw no cut" in why_no_grad(w, loss)


def without_grad(h):
    with torch.no_grad():
        return h * 2


CUTS = [
    ("detach()", lambda h: h.detach()),
    ("detach_()", lambda h: h.detach_()),
    (".data", lambda h: h.data),
    ("no_grad()", without_grad),
    ("re-wrapping", lambda h: torch.tensor(h, requires_grad=True)),
    ("re-wrapping", lambda h: torch.tensor([h[0]])),
    ("re-wrapping", lambda h: nn.Parameter(h)),
    ("re-wrapping", lambda h: torch.autograd.Variable(h)),
    ("item()", lambda h: torch.tensor(h.item())),
    ("float()", lambda h: float(h)),
    ("detach()", lambda h: torch.from_numpy(h.detach().numpy())),
    ("argmax()", lambda h: h.argmax()),
    ("an integer or boolean result", lambda h: (h > 0).float()),
]


@pytest.mark.parametrize(("how", "cut"), CUTS)
def test_a_trace_names_the_line_that_cut_the_graph(w, how, cut):
    other = torch.ones(1, requires_grad=True)
    with study.trace():
        hidden = w * 3
        loss = cut(hidden) * other + other.detach()
        hidden.detach(), hidden.item()  # looks that the loss does not depend on
        loss.backward()
    answer = why_no_grad(w, loss)
    number = cut.__code__.co_firstlineno + 2 * (cut is without_grad)
    assert f"cut by {how}" in answer and f"test_why.py:{number} " in answer


def test_the_gradient_itself_is_refused(w):
    with pytest.raises(TypeError, match="not w.grad"):
        why_no_grad(w.grad)
