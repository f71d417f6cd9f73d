"""A node with torch's name has torch's edges, and can be run by hand."""

import pytest
import torch

import tinygrad_w2v
from tests.oracle import sessions

EXPRESSIONS = """x + y | x + y[0] | 2 - x
    | x * 2 | x / y | x**2 | 2**x | x**y | -x | x.exp() | x.relu() | 1 / x
    | x @ y | x[0] @ y | x @ y[0] | x[0] @ y[0] | x[None] @ y | x.sum() | x.sum(0) | x.mean(1)
    | x.var() | x.max() | x.max(0)[0] | x.softmax(1) | x[0] | x[:1] | x[[0, 0]] | x.t().reshape(-1)
    | x.view(-1) | x.unsqueeze(0) | x.T | x.clone() | x.double() | x.masked_fill(x > 0, 1)
    | torch.where(x > 0, x, y) | torch.cat([x, y.detach(), y]) | torch.stack([x, y]) | x.clamp(0, 1)
    | x.gather(0, index[None]) | x.clone().zero_() | x.clone().copy_(y) | F.embedding(index, x)
    | F.linear(x, y) | F.linear(x, y, y[0]) | F.linear(x[0], y) | F.linear(x[None], y, y[0])
    | F.linear(x.detach(), y, y[0]) | F.linear(x, y.detach()) | F.mse_loss(x, y.detach())
    | F.cross_entropy(x, index) | F.nll_loss(x, index) | F.cross_entropy(x, y.detach())
    | F.cross_entropy(x, y, reduction='sum') | F.logsigmoid(x) | F.leaky_relu(x)
    | F.layer_norm(x, [3], y[0], y[1]) | F.batch_norm(x, None, None, y[0], y[1], True) | F.gelu(x)
    | F.binary_cross_entropy_with_logits(x, y.detach())"""


def result(torch, expression):
    torch.manual_seed(0)
    x, y = (torch.rand(3, 3, requires_grad=True) for _ in range(2))
    return eval(
        expression, dict(torch=torch, F=torch.nn.functional, x=x, y=y, index=torch.arange(3))
    )


def tree(node):
    return node and (node.name(), type(node).__name__, *(tree(n) for n, _ in node.next_functions))


@pytest.mark.parametrize("expression", [text.strip() for text in EXPRESSIONS.split("|")])
def test_names_edges_and_steps_by_hand_are_torchs(expression):
    ours, theirs = (result(library, expression) for library in (tinygrad_w2v, torch))
    assert tree(ours.grad_fn) == tree(theirs.grad_fn)
    dy = torch.rand(theirs.shape, dtype=theirs.dtype)
    try:
        given = ours.grad_fn(tinygrad_w2v.tensor(dy.numpy()))
    except NotImplementedError as error:
        assert "as a step of its own" in str(error)
        assert any(fused in expression for fused in ("cross_entropy(", "linear(x[", "reshape"))
        return
    expected = theirs.grad_fn(dy)
    assert isinstance(given, tuple) == isinstance(expected, tuple)
    pairs = zip(given, expected) if isinstance(given, tuple) else [(given, expected)]
    for (mine, peer), (source, _) in zip(pairs, theirs.grad_fn.next_functions):
        if source is None:
            assert mine is None
        else:
            torch.testing.assert_close(torch.tensor(mine.numpy()), peer.detach())


test_as_in_torch = sessions(
    the_same_object="""
        x = torch.ones(2, requires_grad=True)
        y = x * x
        (first, _), (second, _) = y.grad_fn.next_functions
        y.grad_fn is y.grad_fn, first is second, first, first.variable is x
        first(torch.ones(2)), x.grad
    """,
    a_long_gradient_is_left_broadcast="""
        y = torch.ones(5000, 2, requires_grad=True) + torch.ones(2, requires_grad=True)
        [part.shape for part in y.grad_fn(torch.ones(5000, 2))]
    """,
)


def test_reading_a_grad_that_will_not_be_filled_warns_at_the_users_line():
    hidden = tinygrad_w2v.ones(2, requires_grad=True) * 2
    with pytest.warns(UserWarning, match="retain_grad") as caught:
        assert hidden.grad is None
    assert caught[0].filename == __file__
