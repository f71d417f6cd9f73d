"""A learner's first errors have torch's types, and give the cause and the fix."""

import pytest
import torch as real_torch

import tinygrad_w2v as torch


def twice(torch, w):
    loss = (w * w).sum()
    loss.backward()
    loss.backward()


def changed(torch, w):
    y = w.exp()
    y += 1
    y.sum().backward()


def stepped_early(torch, w):
    first, second = (w * w).sum(), (w * w).sum()
    first.backward()
    torch.optim.SGD([w], lr=1).step()
    second.backward()


ERRORS = {
    "add": (lambda t, w: w + t.ones(4), ["(2, 3)", "(4,)", "from the right"]),
    "add in place": (lambda t, w: t.ones(4).add_(w), ["(2, 3)", "(4,)", "from the right"]),
    "matmul": (lambda t, w: w @ t.ones(4, 5), ["2x3", "4x5", "must equal"]),
    "mm": (lambda t, w: w.mm(t.ones(4, 5)), ["2x3", "4x5", "must equal"]),
    "bmm": (lambda t, w: t.bmm(w[None], t.ones(1, 4, 5)), ["1x2x3", "1x4x5", "must equal"]),
    "linear": (lambda t, w: t.nn.Linear(4, 5)(w), ["2x3", "4x5", "in_features"]),
    "cat": (lambda t, w: t.cat([w, t.ones(4, 5)]), ["(2, 3)", "(4, 5)", "must"]),
    "stack": (lambda t, w: t.stack([w, t.ones(4, 5)]), ["(2, 3)", "(4, 5)", "equal"]),
    "view": (lambda t, w: w.view(4, 5), ["(2, 3)", "4, 5", "number of elements"]),
    "targets": (
        lambda t, w: t.nn.CrossEntropyLoss()(w, t.ones(5).long()),
        ["(2, 3)", "(5,)", "one class number per case"],
    ),
    "second backward": (twice, ["second time", "freed", "again", "retain_graph=True"]),
    "not a scalar": (lambda t, w: (w * 2).backward(), ["(2, 3)", ".sum()"]),
    "no graph": (lambda t, w: w.detach().sum().backward(), ["detach()", "requires_grad=True"]),
    "changed": (changed, ["inplace", "ExpBackward0 saved", "x = x + y", "set_detect_anomaly"]),
    "stepped early": (stepped_early, ["inplace", "before the change or the optimizer's step"]),
    "leaf in place": (lambda t, w: w.sub_(1), ["leaf", "no_grad()"]),
}


@pytest.mark.parametrize("name", ERRORS)
def test_error(name):
    program, phrases = ERRORS[name]
    with pytest.raises((RuntimeError, ValueError)) as theirs:
        program(real_torch, real_torch.ones(2, 3, requires_grad=True))
    with pytest.raises(theirs.type) as ours:
        program(torch, torch.ones(2, 3, requires_grad=True))
    assert [phrase for phrase in phrases if phrase not in str(ours.value)] == []
