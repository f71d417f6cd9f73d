"""Changing only some of a program's imports leaves both libraries in use. The error says so."""

import pytest
import torch

import tinygrad_w2v

# `one` is given the `other` library's x, labels or layer.
BOTH_WAYS = [
    "one.nn.Linear(2, 1)(x)",
    "one.nn.Embedding(3, 1)(labels)",
    "one.nn.LayerNorm(2)(x)",
    "one.nn.BatchNorm1d(2)(x)",
    "one.nn.Conv1d(3, 1, 1)(x)",
    "one.nn.Dropout()(x)",
    "one.nn.MSELoss()(one.ones(3, 2), x)",
    "one.nn.CrossEntropyLoss()(x, labels)",
    "one.nn.CrossEntropyLoss()(one.ones(3, 2), labels)",
    "one.nn.Linear(2, 1).load_state_dict(layer.state_dict())",
    "one.ones(3, 2) + x",
    "one.cat([one.ones(3, 2), x])",
    "holding(one, lambda: other.nn.Linear(2, 1))",
    "holding(one, lambda: other.nn.Parameter(x))",
]
# torch refuses these with its own message, before any of our code can speak.
OURS_ONLY = [
    "one.optim.SGD(layer.parameters())",
    "one.optim.lr_scheduler.StepLR(other.optim.SGD(layer.parameters()), 1)",
    "list(one.utils.data.DataLoader(other.utils.data.TensorDataset(x, labels)))",
    "one.nn.Sequential(layer)",
    "one.nn.LSTM(2, 2)(x)",
    "one.ones(3, 3) @ x",
]


def holding(library, make):
    class Net(library.nn.Module):
        def __init__(self):
            super().__init__()
            self.part = make()

    return Net()


def attempt(code, one, other):
    given = dict(x=other.ones(3, 2), labels=other.tensor([0, 1, 1]), layer=other.nn.Linear(2, 1))
    eval(code, dict(given, one=one, other=other, holding=holding))


@pytest.mark.parametrize("code", [*BOTH_WAYS, *OURS_ONLY, "one.nn.Parameter(x)"])
def test_ours_is_given_torchs(code):
    with pytest.raises(TypeError, match="both torch and tinygrad_w2v.*tinygrad-w2v run"):
        attempt(code, tinygrad_w2v, torch)


@pytest.mark.parametrize("code", BOTH_WAYS)
def test_torch_is_given_ours(code):
    with pytest.raises((TypeError, RuntimeError), match="both torch and tinygrad_w2v"):
        attempt(code, torch, tinygrad_w2v)


@pytest.mark.parametrize("code", OURS_ONLY)
def test_torch_refuses_the_rest_itself(code):
    with pytest.raises(TypeError):
        attempt(code, torch, tinygrad_w2v)
