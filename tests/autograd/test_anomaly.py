import numpy as np
import pytest
import torch as real_torch

import tinygrad_w2v as torch
from tinygrad_w2v.tensors.watch import watchers

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")
NAN = float("nan")

PROGRAMS = {
    "infinite gradient": lambda torch, x: x.log().sum().backward(),
    "root of a negative": lambda torch, x: x.sqrt().sum().backward(),
    "nan given to a leaf": lambda torch, x: x.backward(torch.tensor([NAN, 1])),
    "nan given to a sum": lambda torch, x: (x + 1).backward(torch.tensor([NAN, 1])),
    "autograd.grad": lambda torch, x: torch.autograd.grad(x.sqrt().sum(), x),
    "times nan": lambda torch, x: (x * NAN).sum().backward(),
    "nan on the right": lambda torch, x: (torch.tensor(NAN) * x).sum().backward(),
    "plus nan": lambda torch, x: (x + NAN).sum().backward(),
    "forward only": lambda torch, x: x.sqrt(),
    "masked softmax": lambda torch, x: x.masked_fill(x < 0, -np.inf).softmax(0)[0].backward(),
    "unchosen branch": lambda torch, x: torch.where(x > 0, x.sqrt(), x).sum().backward(),
}


@pytest.mark.parametrize("check_nan", [True, False])
@pytest.mark.parametrize("name", PROGRAMS)
def test_raises_where_torch_does(name, check_nan):
    def outcome(torch):
        try:
            with torch.autograd.detect_anomaly(check_nan=check_nan):
                PROGRAMS[name](torch, torch.tensor([0.0, -1.0], requires_grad=True))
        except RuntimeError as error:
            return str(error).split(".")[0]

    assert outcome(torch) == outcome(real_torch)


@pytest.mark.parametrize("torch", [torch, real_torch])
def test_switching(torch):
    torch.autograd.set_detect_anomaly(True)
    try:
        with torch.autograd.set_detect_anomaly(False):
            assert not torch.is_anomaly_enabled()
        with torch.autograd.detect_anomaly():
            assert torch.is_anomaly_enabled()
        assert torch.is_anomaly_enabled()
    finally:
        torch.autograd.set_detect_anomaly(False)
    torch.autograd.detect_anomaly()
    assert not torch.is_anomaly_enabled() and not watchers


@pytest.fixture
def x():
    with torch.autograd.detect_anomaly():
        yield torch.tensor([0.0, 100.0], requires_grad=True)


def test_names_the_forward_line_of_the_first_infinity(x):
    harmless = x.masked_fill(x > 1, -np.inf).softmax(0)
    big = x.exp()
    total = harmless * 1
    total += big.view(2)
    ratio = total / total.sum()
    with pytest.raises(RuntimeError, match=r"ratio = .* forward pass, by Exp at .*`big = x.exp"):
        ratio.sum().backward()


def test_names_the_derivative_that_made_the_first_infinity(x):
    square = x * x
    root = square.sqrt()
    with pytest.raises(RuntimeError, match=r"MulBackward0.*backward pass.*`root = square.sqrt"):
        root.sum().backward()


def test_names_where_bad_data_came_in(x):
    scaled = torch.tensor([NAN, 1.0]) * 2
    with pytest.raises(RuntimeError, match="already in an input of test_anomaly.py:.* `scaled ="):
        (x * scaled).sum().backward()


def test_names_the_step_that_ruined_a_weight(x):
    optimizer = torch.optim.SGD([x], lr=1e38)
    (x * x).sum().backward()
    optimizer.step()
    with pytest.raises(RuntimeError, match=r"written in place at .*`optimizer.step\(\)`"):
        x.sin().sum().backward()


def test_names_the_line_that_changed_a_saved_tensor(x):
    y = x.sigmoid()
    y[0] = 5
    with pytest.raises(
        RuntimeError, match=r"`y = x.sigmoid\(\)`.* changed at .*`y\[0\] = 5`"
    ) as error:
        y.sum().backward()
    assert "set_detect_anomaly" not in str(error.value)


def test_sees_nan_in_a_sparse_gradient(x):
    rows = torch.nn.Embedding(3, 2, sparse=True)(torch.tensor([1]))
    with pytest.raises(RuntimeError, match="'EmbeddingBackward0' returned nan"):
        rows.backward(torch.full((1, 2), NAN))
