import gc

import numpy as np
import pytest
import torch

import tinygrad_w2v
from tests.oracle import sessions

SHAPES = [(), (0,), (0, 3), (1,), (7,), (40,), (3, 4), (2, 30), (2, 2, 3), (2, 1, 2, 2), (1001,)]
SHAPES += [(40, 40), (2, 600), (8, 8, 20), (400, 3)]


@pytest.mark.parametrize("shape", SHAPES, ids=str)
@pytest.mark.parametrize("dtype", ["float32", "float64", "int64", "int32", "uint8", "bool"])
def test_random_tensors_print_as_in_torch(shape, dtype):
    random = np.random.default_rng(0)
    for scale in 1, 1e-6, 1e-3, 50, 1e5, 1e9:
        values = np.array(random.normal(size=shape) * scale)
        variants = [values, values.round(), values * (values > 0), abs(values) + scale]
        if "float" in dtype:
            odd = random.choice([np.nan, np.inf, -np.inf, 0], shape)
            variants += [np.where(values > 0, variant, odd) for variant in variants[:2]]
        for variant in variants:
            with np.errstate(invalid="ignore"):
                array = np.array(variant).astype(dtype)
            options = dict(requires_grad="float" in dtype and scale >= 1)
            assert repr(tinygrad_w2v.tensor(array, **options)) == repr(
                torch.tensor(array, **options)
            )


def test_printing_leaves_nothing_for_the_garbage_collector():
    gc.collect()
    repr(tinygrad_w2v.ones(2, 2))
    assert gc.collect() == 0


test_as_in_torch = sessions(
    node_names="""
        v, m = torch.randn(3, requires_grad=True), torch.randn(2, 3, requires_grad=True)
        v + 1, v - v, 2 - v, v * 2, v / 2, 2 / v, -v, v**2, 2**v, v.exp(), v.abs().log(), v.relu()
        v.sum(), v.sum(0), v.mean(), v.mean(0), v.max(), v.min(), v.norm(), v.clamp(0, 1)
        m.max(1), v.sort(), v.topk(1)
        v @ v, m @ v, v @ m.T, m @ m.t(), m[None] @ m.T, m[None].bmm(m.T[None])
        m.t(), m.T, m.view(-1), m.T.reshape(-1), m.transpose(0, 1), m.squeeze(), m.unsqueeze(0)
        m[0], m[:, 0], m[:1], m[0, :2], m[None], m[[0]], m[...], v.expand(1, 3), v.repeat(2)
        torch.cat([v, v]), torch.stack([v]), v.clone(), v.double(), v.sigmoid(), v.tanh()
        v.softmax(0), v.log_softmax(0), F.logsigmoid(v), v.logsumexp(0), v.where(v > 0, 0)
        F.linear(m, m), F.linear(m, m, v[:2]), F.linear(v, m, v[:2]), F.embedding(T([0]), m)
        F.cross_entropy(m, T([0, 1])), F.cross_entropy(m, m), F.mse_loss(v, v)
        F.nll_loss(m, T([0, 1]))
        F.binary_cross_entropy(v.sigmoid(), v.sigmoid()), F.binary_cross_entropy_with_logits(v, v)
    """,
    options="""
        x = torch.randn(30) * 1e-5
        torch.set_printoptions(precision=2, sci_mode=False, linewidth=40)
        x, T([1e9, 1])
        torch.set_printoptions(threshold=5, edgeitems=1, sci_mode=True)
        x, T([1.0, 2]), T([0.0])
        torch.set_printoptions(profile="default")
        x
    """,
)
