"""Seeded random programs with shared nodes, broadcasting, views, indexing and in-place writes."""

import random

import numpy as np
import pytest
import torch

import tinygrad_w2v
from tests.tensors.families.test_table import as_function
from tinygrad_w2v.testing import assert_matches_torch

COMPUTE = """A + B | A - B | A * B | A / (B * B + 1) | A @ B | A.tanh() | A.sigmoid() | -A | A * 0.5
    | A.sum(0) | A.mean(-1, keepdim=True) | A.softmax(-1) | A.log_softmax(0) | (A * A + 1).log()
    | A.clone() | torch.cat([A, B]) | torch.stack([A, B]) | torch.where(A > 0.1234, A, B)"""
VIEW = """A[0] | A[1:] | A[..., ::2] | A[:, -1] | A[None] | A.t() | A.view(-1) | A.reshape(-1, 1)
    | A.expand(2, *A.shape) | A.squeeze() | A.transpose(0, -1) | A[[0, 0, -1]] | A[A > 0.1234]
    | A.flatten() | A.detach()"""
WRITE = """A.add_(B.clone()) | A.mul_(B.clone()) | A.sub_(1) | A.div_(2) | A.copy_(B.clone())
    | A.zero_() | A.tanh_() | assign(A, 0, B.clone()) | assign(A, at[..., 1:], 0.5)
    | assign(A, [-1], B.clone()) | assign(A, A > 0.1234, 2) | A[0].add_(B.sum())"""
SHAPES = [(3, 3), (3,), (2, 1, 3), (), (3, 1)]


def random_program(seed, templates):
    """Lines `v[i] = ...` that torch can run, each on the inputs' copies and earlier results."""
    rng = random.Random(seed)
    arrays = [np.random.default_rng([seed, i]).normal(size=s) for i, s in enumerate(SHAPES)]
    lines = []
    while len(lines) < 15:
        line = rng.choice(templates.split("|")).strip()
        for slot in "AB":
            line = line.replace(slot, f"x[{rng.randrange(len(arrays) + len(lines))}]")
        try:
            values = run(torch, [*lines, line], *leaves(torch, arrays))
        except (RuntimeError, IndexError):
            continue
        # Writing to an expanded tensor is refused or undefined, whatever made it.
        written = any(mark in line for mark in ("_(", "assign"))
        if not (written and 0 in values[-1].stride()) and values[-1].numel():
            lines.append(line)
    return lines, arrays


def leaves(library, arrays):
    return [library.tensor(array, requires_grad=True) for array in arrays]


def run(library, lines, *inputs):
    values = [x.clone() for x in inputs[:-1]] + [inputs[-1].detach().clone()]
    for line in lines:
        values.append(as_function(line)(library, values))
    return values


def backward_fails(library, lines, arrays):
    values = run(library, lines, *leaves(library, arrays))
    try:
        sum(value.sum() for value in values).backward()
    except RuntimeError as error:
        assert "modified by an inplace operation" in str(error)
        return True
    return False


@pytest.mark.parametrize("seed", range(60))
@pytest.mark.parametrize("templates", [COMPUTE, f"{COMPUTE}|{VIEW}"], ids=["compute", "views"])
def test_graphs_without_writes(seed, templates):
    lines, arrays = random_program(seed, templates)
    assert_matches_torch(lambda torch, *inputs: run(torch, lines, *inputs), *arrays)


@pytest.mark.parametrize("seed", range(150))
@pytest.mark.parametrize("compute", [COMPUTE, "A + B | A.sum(0)"], ids=["saving", "plain"])
def test_writes_give_torchs_gradients_or_torchs_refusal(seed, compute):
    lines, arrays = random_program(seed, f"{compute}|{VIEW}|{WRITE}")
    refused = backward_fails(torch, lines, arrays)
    assert backward_fails(tinygrad_w2v, lines, arrays) == refused, lines
    if not refused:
        assert_matches_torch(lambda torch, *inputs: run(torch, lines, *inputs), *arrays)
