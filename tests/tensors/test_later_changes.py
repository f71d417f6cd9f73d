"""Nothing that a program changes between forward and backward may move a gradient unseen."""

import weakref

import numpy as np
import pytest

import tinygrad_w2v as torch
from tests.oracle import sessions

# Each takes x and a changeable argument that stands for 1: a number, or a sequence of them.
WITH_A_NUMBER = """x[n:] | x[:n]
    | x[::n] | x[n] | x[:, n : n + 1] | x[n:, [0, 1]] | x.narrow(n, n, n)
    | x.select(n, n) | x.split(n)[0] | x.split([n, 2])[0] | x.chunk(2, n)[0] | x.unbind(n)[0]
    | x.sum(n) | x.mean([n]) | x.prod(n) | x.var(n) | x.std(0, correction=n) | x.norm(n, n)
    | x.cumsum(n) | x.softmax(n) | x.log_softmax(n) | x.logsumexp(n) | x.amax(n) | x.max(dim=n)[0]
    | x.sort(n)[0] | x.topk(n, n)[0] | x.roll(n, n) | x.flip([n]) | x.tril(n) | x.triu(n)
    | x.diag(n) | x.transpose(0, n) | x.permute(n, 0) | x.unsqueeze(n) | x.view(n, -1)
    | x.repeat(n, 2) | x.repeat_interleave(n) | x.gather(n, index[None]) | x.index_select(n, index)
    | x**n | x * n | x.add(x, alpha=n) | x.clamp(max=n) | x.masked_fill(x > 2, n)
    | torch.cat([x, x], n) | torch.stack([x, x], n) | written(x, slice(n, None)) | written(x, n)
    | F.leaky_relu(-x, n) | F.softplus(x, n) | F.embedding(index, x, n) | F.dropout(x, n * 0.5)
    | F.cross_entropy(x, index, ignore_index=n) | F.nll_loss(x, index, ignore_index=n)"""
WITH_A_SEQUENCE = """x[n] | x[:, n] | x[n, n] | written(x, n) | x.sum(n) | x.flip(n) | x.roll(n, n)
    | x.index_select(0, n) | x.index_fill(0, n, 2) | x.repeat_interleave(n) | F.embedding(n, x)
    | F.cross_entropy(x[:1], n) | F.nll_loss(x[:1], n) | F.mse_loss(x[0, :1], n) | x * n"""
FORMS = {
    WITH_A_NUMBER: [torch.tensor, np.array],
    WITH_A_SEQUENCE: [lambda n: [n], lambda n: np.array([n]), lambda n: torch.tensor([n])],
}


def written(x, index):
    out = x * 1
    out[index] = x.sum()
    return out


def gradient(expression, make, change):
    """None, if the expression or its backward is refused."""
    torch.manual_seed(0)
    x, n = torch.rand(3, 3).mul(4).requires_grad_(), make(1)
    try:
        y = eval(
            expression,
            globals() | dict(F=torch.nn.functional, x=x, n=n, index=torch.tensor([0, 1, 2])),
        )
    except (TypeError, RuntimeError):
        return None
    if change:
        n[0 if type(n) is list else ...] = 0
    try:
        (y * torch.rand(y.shape)).sum().backward()
    except RuntimeError as error:
        assert change and "modified by an inplace operation" in str(error)
        return None
    return x.grad.tolist()


@pytest.mark.parametrize(
    "expression, forms",
    [(text.strip(), forms) for texts, forms in FORMS.items() for text in texts.split("|")],
    ids=lambda value: value if type(value) is str else "",
)
def test_a_changed_argument_leaves_the_gradient_alone_or_is_refused(expression, forms):
    expected = [gradient(expression, make, change=False) for make in forms]
    assert any(expected)
    for make, right in zip(forms, expected):
        assert gradient(expression, make, change=True) in (right, None)


def test_other_data_for_a_saved_input_is_refused():
    w = torch.ones(2, requires_grad=True)
    loss = (w * w).sum()
    w.data = torch.zeros(2)
    with pytest.raises(RuntimeError, match="MulBackward0 saved it, and it was given other .data"):
        loss.backward()


test_as_in_torch = sessions(
    a_running_bound="""
        x, t, loss = torch.ones(3, requires_grad=True), T(0), 0
        for _ in range(3):
            loss = loss + x[t : t + 1].sum()
            t += 1
        loss.backward(), x.grad
    """,
    other_data_that_torch_does_not_see="""
        x = T([1.0, -2], requires_grad=True)
        y = x.sigmoid()
        y.data = y.data.round()
        (y * y).sum().backward(), x.grad
        layer = nn.Linear(2, 1)
        out = layer(x)
        layer.weight.data = layer.weight.data.sign()
        out.backward(), x.grad
        square = (x * x).sum()
        x.data = x.data.clone()
        square.backward(), x.grad
    """,
    writes_through_data="""
        for loss in torch.var, torch.std, lambda x: F.mse_loss(x, torch.zeros(3)):
            x = T([1.0, 2, 4], requires_grad=True)
            y = loss(x)
            x.data[0] = 9
            print(y.backward(), x.grad)
    """,
    copies_keep_ties="""
        whole = torch.arange(6.0)
        twins = copy.deepcopy([whole, whole[2:].view(2, 2).t(), whole.data[:1], whole.detach()])
        twins[0] += 1
        twins, whole
        first, second = copy.deepcopy([nn.Parameter(whole), nn.Parameter(whole)])
        first.data += 1
        first, second
        array = np.zeros(4)
        first, second = copy.deepcopy([torch.from_numpy(array), torch.from_numpy(array[1:3])])
        first += 1
        first, second
    """,
    sparse_gradients_share_no_memory="""
        a, b = (nn.Embedding(3, 2, sparse=True) for _ in range(2))
        (a(T([1])) + b(T([2]))).sum().backward()
        a.weight.grad._values().mul_(5), a.weight.grad.to_dense(), b.weight.grad.to_dense()
        a.zero_grad()
        a(T([1])).backward(seed := torch.ones(1, 2)), a(T([2])).backward(seed)
        a.weight.grad.to_dense()
    """,
    edges_of_draws_and_losses="""
        (torch.empty(50_000).uniform_(1000, 1001) == 1001).any()
        torch.empty(3).random_(2, None), torch.empty(2).long().random_(), torch.empty(2).random_()
        torch.empty(3).byte().random_(), torch.empty(2).double().random_(1, None).tolist()
        x = T([[26.0, 25]], requires_grad=True)
        (F.cross_entropy(x, T([0])) * 1e-35).backward(), x.grad
        F.cross_entropy(torch.ones(2, 0), torch.ones(2, 0), label_smoothing=0.1)
        F.cross_entropy(torch.ones(2, 0), torch.ones(2, 0), reduction="none", label_smoothing=0.1)
    """,
)


@pytest.mark.parametrize("sparse", [False, True])
def test_a_gradient_keeps_nothing_of_the_one_given_to_backward(sparse):
    table, seed = torch.nn.Embedding(2, 2, sparse=sparse), torch.ones(1, 2)
    table(torch.tensor([1])).backward(seed)
    seed += 1
    assert table.weight.grad.to_dense().tolist() == [[0, 0], [1, 1]]


@pytest.mark.parametrize("sparse", [False, True])
def test_a_read_only_array_is_never_trained(sparse):
    array = np.ones((3, 2), np.float32)
    array.setflags(write=False)
    table = torch.nn.Embedding.from_pretrained(torch.from_numpy(array), False, sparse=sparse)
    table(torch.tensor([1])).sum().backward()
    weight = table.weight.data
    step = torch.optim.SGD(table.parameters(), 0.1).step
    for change in step, lambda: weight.sub_(table.weight.grad), weight.zero_, weight.normal_:
        with pytest.raises(RuntimeError, match="read-only numpy array.*copy it"):
            change()
    assert array.tolist() == [[1, 1]] * 3


def test_assigning_data_again_and_again_piles_nothing_up():
    w, first = torch.ones(4, requires_grad=True), None
    for _ in range(100):
        w.data = w.data.view(-1)
        first = first or weakref.ref(w._array)
    assert first() is None
