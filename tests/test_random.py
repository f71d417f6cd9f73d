"""The same seed gives torch's numbers, and leaves the stream where torch leaves it."""

import pytest

import tinygrad_w2v
from tests.oracle import sessions
from tests.tensors.families.test_table import as_function
from tinygrad_w2v.testing import assert_matches_torch

SIZES = [0, 1, 3, 15, 16, 17, 32, 1000]
DRAWS = [f"torch.{draw}({n}, dtype=torch.{dtype})" for draw in ("rand", "randn") for n in SIZES
         for dtype in ("float32", "float64")]  # fmt: skip
DRAWS += [f"torch.randperm({n})" for n in [*SIZES, 2, 50_000]]
DRAWS += [
    "torch.randint(10, (2, 3))",
    "torch.randint(-5, 5, size=[4], dtype=torch.int32)",
    "torch.randint(high=2**28 - 1, size=(9,))",
    "torch.randint(2**28, (9,)), torch.randint(2**40, (9,))",
    "torch.rand_like(torch.ones(5, 7).t()), torch.randn_like(torch.ones(5, 7).t())",
    "torch.randint_like(torch.ones(3), 5), torch.randint_like(torch.ones(3), 2, 5)",
    "torch.empty(40).uniform_(-0.3, 2)",
    "torch.empty(40).normal_(1, 0.1), torch.empty(3).normal_(2, 3)",
    "torch.zeros(6, 9)[:, ::2].uniform_(), torch.zeros(6, 9)[:, ::2].normal_()",
    "torch.zeros(3, 4, 5).permute(2, 0, 1).uniform_(), torch.empty(9, dtype=torch.long).random_(4)",
    "torch.normal(1.0, 2.0, (20,)), torch.normal(torch.arange(20.0), 0.5)",
    "torch.empty(3).uniform_(to=2), torch.empty(3).random_(1, to=5), torch.empty(3).random_(to=5)",
    "torch.randn_like(torch.ones(3), generator=torch.Generator())",
    "torch.normal(0, torch.ones(3))",
    "torch.bernoulli(torch.rand(50)), torch.empty(50).bernoulli_(0.3)",
    "torch.multinomial(torch.rand(50), 1), torch.multinomial(torch.rand(4, 50), 1, True)",
    "torch.multinomial(torch.rand(500), 20), torch.multinomial(torch.rand(3, 9).double(), 9)",
    "torch.multinomial(torch.rand(500), 2000, True)",
    "torch.rand(3, 9).multinomial(50, replacement=True)",
    "torch.multinomial(torch.tensor([0, 1.0, 0, 3, 0]), 50, True)",
    "F.dropout(torch.ones(7, 9), 0.3)",
    "F.dropout(torch.ones(7, 9).t(), 0.5), F.dropout(torch.ones(3), 1.0)",
    "list(nn.Linear(7, 5).parameters())",
    "list(nn.Linear(3, 2, False, dtype=torch.double).parameters())",
    "nn.Embedding(9, 4).weight, nn.Embedding(3, 2, padding_idx=-1).weight",
    "nn.init.xavier_uniform_(torch.empty(5, 7), 2), nn.init.xavier_normal_(torch.empty(5, 7, 2))",
    "nn.init.kaiming_uniform_(torch.empty(5, 7), a=5**0.5), nn.init.uniform_(torch.empty(3), -1)",
    'nn.init.kaiming_normal_(torch.empty(5, 7), mode="fan_out", nonlinearity="relu")',
    "nn.init.normal_(nn.Parameter(torch.empty(20)), std=0.1), nn.init.constant_(torch.empty(2), 3)",
    "torch.rand(3, generator=torch.Generator())",
    "torch.randn(3, generator=torch.Generator().manual_seed(5))",
    "torch.manual_seed(2**40 + 3).initial_seed(), torch.manual_seed(-1).initial_seed()",
]


@pytest.mark.parametrize("draw", DRAWS)
def test_draws_follow_torchs_stream(draw):
    twice_and_more = f"({draw}), torch.rand(2), ({draw}), torch.randn(3), torch.rand(2)"
    assert_matches_torch(as_function(twice_and_more), rtol=1e-6, atol=2e-6)


test_as_in_torch = sessions(
    exact_bits="""
        torch.rand(50).tolist(), torch.empty(50).uniform_(-0.3, 0.7).tolist()
        nn.Linear(7, 9).weight.tolist()
    """,
    state="""
        _ = torch.randn(1)
        state = torch.get_rng_state()
        torch.randn(2), torch.rand(1)
        _ = torch.set_rng_state(state)
        torch.randn(2), torch.rand(1)
        torch.set_rng_state(state[:9])
    """,
    zeros_flow_back="""
        mean, std = T([1.0, 2], requires_grad=True), T([[0.5], [1]], requires_grad=True)
        draws = torch.normal(mean, std), torch.normal(mean, 2), torch.normal(1.0, std)
        for drawn in *draws, torch.bernoulli(std), torch.normal(mean, std.double()):
            print(drawn.data, torch.autograd.grad(drawn.sum(), [mean, std], allow_unused=True))
        torch.bernoulli(std), torch.bernoulli(T(0.5)), torch.normal(T(0.5), 1)
        torch.normal(mean, std, requires_grad=True)
        torch.normal(0.0, 1.0)
    """,
    refusals="""
        torch.multinomial(T([1.0, -1]), 1)
        torch.multinomial(T([0.0, 0]), 2, True)
        torch.multinomial(T([1.0, torch.nan]), 1)
        torch.multinomial(T([1.0, 1]), 3)
        torch.multinomial(T([1, 1]), 1)
        torch.randint(3, 3, (1,))
        torch.randint(0, 3, 1)
        torch.randint(0, 300, (1,), dtype=torch.uint8)
        torch.randn(2, dtype=torch.long)
        torch.empty(1).uniform_(1, 0)
        torch.empty(1).normal_(0, -1)
        torch.ones(1, requires_grad=True).uniform_()
    """,
)


def test_unseeded_generators_differ():
    first, second = tinygrad_w2v.Generator(), tinygrad_w2v.Generator()
    assert first.seed() != second.seed()
    assert tinygrad_w2v.rand(4, generator=first).ne(tinygrad_w2v.rand(4, generator=second)).any()
