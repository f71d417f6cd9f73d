"""How tensors are made, share memory, and behave among Python's and numpy's own objects."""

from importlib.resources import files

import numpy as np
import pytest
import torch

import tinygrad_w2v
from tests.oracle import sessions

test_as_in_torch = sessions(
    results_of_transposed_inputs_can_be_viewed="""
        x = torch.arange(6.0).view(2, 3).t()
        torch.cat([x, x]).view(-1), torch.cat([x, x], 1).view(-1)
        x.scatter(0, T([[1, 0]]), 9.0).view(-1), x[:, None].any(1).view(-1)
        pictures = torch.ones(2, 4, 5, 3).permute(0, 3, 1, 2); torch.cat([pictures] * 2, 1).stride()
        T([1]).byte().clamp(min=300)
    """,
    the_older_constructors_share_an_array_of_their_dtype="""
        a = np.ones(4, np.float32); torch.Tensor(a)[0] = 2; torch.FloatTensor(a[::2])[1] = 3
        torch.DoubleTensor(a).zero_(); torch.ones(1).new(a)[3] = 4; a
        x = torch.ones(2); x.new(x).zero_(); x
    """,
    odd_arrays="""
        torch.from_numpy(np.zeros(3, [("a", "f4"), ("b", "i1")])["a"])
        torch.as_tensor(np.arange(3, dtype=np.uint16), dtype=torch.long)
    """,
    random_float16="""
        torch.rand(3, dtype=torch.half), torch.randn(3, dtype=torch.half)
        torch.rand(20, dtype=torch.half), torch.empty(3).half().uniform_(-2, 2)
        torch.randn(20, dtype=torch.half)
    """,
    from_data="""
        T(1), T(1.5), T(True), T([]), T([[], []]), T([1, 2.5]), T([True, 2]), T((1, 2)), T(range(3))
        T(np.ones(2)), T(np.ones(2, "f")), T(np.int32(1)), T([np.float64(1)]), T([np.int32(1)])
        T([np.ones(2, "f"), [1.0, 2]]), T([T(1.0).double(), 2.0]), T([T([1.0]), T([2.0])])
        T([1.7], dtype=torch.long), T([1], dtype=float), T(T([1, 2])), T([2], dtype=torch.bool)
        T([1.0], requires_grad=True, device="cpu"), T(1e300)
        T([1], requires_grad=True)
        T([[1], [1, 2]])
        T([T([1.0, 2]), T([1.0, 2])])
        T("a")
        T(None)
        T({1: 2})
        T(np.array(["a"]))
        T([300], dtype=torch.uint8)
        T([1], dtype=np.float32)
        T([1], shape=2)
    """,
    constructors="""
        torch.Tensor(2, 3).shape, torch.Tensor([2, 3]), torch.Tensor(), torch.Tensor(np.ones(1))
        torch.LongTensor([1.5]), torch.DoubleTensor([1]), torch.ByteTensor(2).shape
        torch.FloatTensor(torch.Size([2, 1])).shape, torch.FloatTensor(T([1.0]))
        torch.LongTensor(T([1.0]))
        torch.Tensor(3.0)
        x = T([1])
        isinstance(x, torch.LongTensor), isinstance(x, torch.FloatTensor), x.type("torch.IntTensor")
        x.new_zeros(2), x.new_ones((1, 1)), x.new_full((1,), 7), x.new_tensor([2.5]), x.new([3])
        torch.is_tensor(x), torch.is_tensor([1]), isinstance(x, torch.autograd.Variable)
        torch.autograd.Variable(x.float(), requires_grad=True)
    """,
    filled="""
        torch.zeros(2, 1), torch.zeros(()), torch.ones([2], dtype=torch.int), torch.ones(size=(1,))
        torch.empty(2, 0), torch.full((2,), 3), torch.full((), 0.5), torch.full([1], True)
        torch.eye(2), torch.eye(2, 3, dtype=torch.long), torch.ones(1, dtype=torch.bool)
        x = torch.ones(2, 3, dtype=torch.float64, requires_grad=True).t()
        torch.zeros_like(x).stride(), torch.ones_like(x), torch.full_like(x, 2, dtype=torch.long)
        torch.zeros(-1)
        torch.zeros(2.0)
        torch.zeros()
        torch.full(3, 1)
    """,
    ranges="""
        torch.arange(3), torch.arange(1, 2.5), torch.arange(5, 0, -2), torch.arange(0)
        torch.arange(2.0)
        torch.arange(0, 1, 0.1).tolist(), torch.arange(3, dtype=torch.float64), torch.arange(T(2))
        torch.arange(end=2), torch.arange(start=1, end=4, step=2)
        torch.arange(1, 0)
        torch.arange(0, 1, 0)
        torch.linspace(0, 1, 5), torch.linspace(2, 3, 1), torch.linspace(0, 1, steps=0)
        torch.linspace(-np.pi, np.pi, 2000).tolist()
        torch.linspace(0, 9, 4, dtype=torch.long)
        torch.linspace(0, 1, -1)
    """,
    shared_memory="""
        a = np.ones(2)
        shared, copied, also = torch.from_numpy(a), T(a), torch.as_tensor(a)
        a[0] = 5
        shared.numpy()[1] = 7
        shared, copied, also, a, np.asarray(shared) is a
        torch.from_numpy(a[::-1])
        torch.from_numpy([1])
        w = torch.ones(2, requires_grad=True)
        w.data[0] = 3
        w.detach()[1] = 4
        w, w._version
        w.numpy()
        np.asarray(w)
        w.data = torch.zeros(3).double()
        (w * 2).sum().backward()
        w, w.grad
    """,
    updating_a_leaf="""
        w = before = nn.Parameter(torch.ones(2))
        w -= 1
        w[0] = 1
        w.view(2).zero_()
        with torch.no_grad():
            w -= 0.5 * torch.ones(2)
            w[0] += 2
            row = w[:1]
        w, w is before
        row += 1
        w.data -= 1
        w
    """,
    accumulating_in_place="""
        w = T([1.0, 2.0], requires_grad=True)
        total, out = torch.zeros(()), torch.zeros(3, 2)
        first_row = out[0]
        for i in range(3):
            total += (w * i).sum()
            out[i] = w * w
            out[i] += out[i - 1]
        total, out, first_row
        (total + out.sum() + first_row[0] * 5).backward()
        w.grad
        torch.ones(2).expand(2, 2).add_(1)
        torch.ones(2).expand(2, 2).fill_(3)
        T([1]).div_(2)
        T([1.0]).add_(torch.ones(2))
        out[0] = [1, 2]
    """,
    python_protocols="""
        x, w = T([1.5, 2]), T(2.5, requires_grad=True)
        len(x), list(x), sum(x), float(x[0]), int(x[0]), bool(x[0]), [7, 8][T(1)], max(x), 2 in x
        f"{w:.2f} {w} {x} {T(3):>3d} {T([1.5])}", "%.1f" % w, list(range(T(2)))
        {x: 1}[x], x in {x}, x == None, x != "a"
        np.float64(2) * w, np.float32(1) - w, w ** np.int64(2), np.mean([x[0], x[1]]), np.exp(x)
        x + np.ones(2)
        np.ones(2) * x
        x + [1]
        float(x)
        bool(x)
        x.item()
        len(w)
        iter(w)
        [1][T(0.0)]
        f"{x:.2f}"
        torch.exp(2.0)
        torch.sum(input=x, axis=0), torch.cat(tensors=[x, x], dim=0)
    """,
    older_spellings="""
        x, out = torch.ones(1, 2), torch.empty(1, 2)
        x.add_(-0.5, torch.ones(2)), torch.add(x, x, out=out) is out, out, x.t_(), x
        torch.exp(torch.ones(1, 2, requires_grad=True), out=out)
        nn.init.xavier_uniform(out), torch.autograd.Variable(x, volatile=True)
        np.ma.masked_invalid(x), torch.backends.mps.is_available()
    """,
    switches="""
        w = T(2.0, requires_grad=True)
        for inside in True, False:
            with torch.inference_mode(inside):
                print(w * 2)
        torch.inference_mode(lambda: w * 2)(), torch.inference_mode()(lambda: w * 2)()
        w.backward()
        optim.SGD([w], 0.1, maximize=True, weight_decay=0.1).step()
        del w.grad
        w, w.grad
    """,
    arrays_as_operands="""
        x, a = T([1.0, 2]), np.ones(2)
        x == a, a == x, a / x
        y = z = u = x
        y *= a + 1
        z /= a + 1
        u **= a + 1
        x, y, z, u
    """,
    lists_for_tensors="""
        x, mask = T([1.0, 2]), T([True, False])
        torch.zeros_like(np.ones(2))
        torch.allclose(x, np.ones(2))
        x.gather(0, [0])
        x.masked_fill([True, False], 0)
        x.expand_as([1])
        torch.where(mask, [1], x)
        F.relu(np.ones(2))
        F.logsigmoid(1.0)
        F.one_hot([1])
        F.mse_loss(x, np.ones(2))
        F.cross_entropy(x, T(0), [1, 2])
        F.binary_cross_entropy_with_logits(x, x, pos_weight=2.0)
    """,
    values_that_do_not_fit="""
        small = T([1, 2]).byte()
        torch.full((1,), 1e300)
        torch.full((1,), np.inf), torch.full((1,), 1e300, dtype=torch.float64)
        small.new_full((1,), 300)
        small.long().new_full((1,), T(2))
        torch.where(small > 1, small, 300)
        torch.randperm(300, dtype=torch.uint8)
    """,
    spread_of_extreme_numbers="""
        (torch.rand(1000) / 100 + 1e4).std(), T([1e30, -1e30]).std(), T([1e-30, -1e-30]).std()
        T([1e19, -1e19] * 9).var()
    """,
    layouts="""
        x = torch.ones(2, 3)
        torch.randn_like(x.t()[None]), F.dropout(x.t()[:, None])
        T(x[0].expand(2, 3)).stride(), copy.deepcopy(x[0].expand(2, 3)).contiguous().stride()
        x[0].expand(2, 3)[:] = x * 2
        x.double().type(torch.Tensor), (1,) + x.shape, torch.linspace(0, 1, T(3))
    """,
    views_that_stay_views="""
        w = T([1.0, 2], requires_grad=True)
        first, second, third = torch.zeros(3), torch.zeros(2), torch.zeros(2)
        for view in first[:2].unsqueeze_(0), torch.FloatTensor(second), torch.Tensor(third):
            view += w
        (first.sum() + second.sum() + third.sum()).backward()
        w.grad, torch.Tensor(w).is_leaf
        part = (w * 1)[:1]
        part.retain_grad()
        part *= 2
        part.sum().backward()
        part.grad
    """,
    copies="""
        w = nn.Parameter(T([1.0, 2]))
        w.note = ["kept"]
        (w * w).sum().backward()
        twin, thawed = copy.deepcopy(w), pickle.loads(pickle.dumps(w))
        w.data += 1
        twin, thawed, thawed.note, thawed.grad, twin.grad
        (twin * thawed).sum().backward()
        w.grad, thawed.grad
        copy.deepcopy(w * 2)
        x = T([1.0], requires_grad=True)
        x.backward()
        copy.deepcopy(x).grad, copy.deepcopy(torch.float32) is torch.float32
    """,
    sizes_dtypes_devices="""
        x = torch.ones(2, 3)
        x.shape, x.shape[1:], x.shape + (1,), x.shape == (2, 3), x.size(-1), x.shape.numel()
        x.ndim, x.nelement(), x.dtype, torch.long, torch.double is torch.float64, x.is_cuda
        x.size(2)
        x.device, str(x.device), x.device == torch.device("cpu"), x.cpu() is x, x.to("cpu") is x
        torch.device("cuda:0"), torch.device("cuda", 1).index, torch.device("mps").type
        torch.cuda.is_available(), torch.accelerator.is_available()
        torch.set_default_device(None)
        torch.device("gpu")
        torch.set_default_dtype(torch.float64)
        T([1.5]), T([1]) / 2, torch.ones(1).float(), nn.Linear(1, 1).weight.dtype
        torch.set_default_dtype(torch.float32)
    """,
    hooks="""
        x = T([1.0, 2], requires_grad=True)
        y = x * 3
        y.retain_grad()
        handle = y.register_hook(lambda grad: grad * 10)
        _ = x.register_hook(print)
        y.sum().backward(retain_graph=True)
        handle.remove()
        y.sum().backward()
        x.grad, y.grad, y.retains_grad
        z = x * 1
        z.retain_grad()
        z *= 5
        z.sum().backward()
        z.grad
        T([1.0]).register_hook(print)
        with x.register_hook(lambda grad: grad.numpy()):
            x.sum().backward()
        _ = x.register_hook(lambda grad: grad[:1])
        x.sum().backward()
    """,
    hooks_of_a_view_that_is_written_to="""
        def gradients(write):
            x = T([1.0, 2, 3], requires_grad=True)
            base = x * 1
            view = base[:2]
            view.register_hook(lambda grad: grad * 10)
            earlier = view * 7
            write(view)
            (base.sum() + view.sum() + earlier.sum()).backward()
            return x.grad

        gradients(lambda view: view.mul_(2)), gradients(lambda view: view.__setitem__(0, 5))
        gradients(lambda view: view.add_(T(1.0, requires_grad=True)))
        gradients(lambda view: view[:1].mul_(2)), gradients(lambda view: None)

        def refused(view):
            try:
                view.add_(torch.ones(3))
            except RuntimeError:
                pass

        gradients(refused)
        base = T([1.0, 2], requires_grad=True) * 1
        view = base[:]
        view.retain_grad()
        earlier = view * 7
        (base.sum() + view.mul_(3).sum() * 5).backward()
        view.grad
        view = (T([1.0, 2], requires_grad=True) * 1)[:]
        view.retain_grad()
        earlier = view * 7
        _ = view.mul_(3)
        earlier.sum().backward()
        view.grad
    """,
    a_target_changed_before_a_second_derivative="""
        x, w, target = torch.zeros(1, 2, requires_grad=True), T(1.0, requires_grad=True), T([0])
        (slope,) = torch.autograd.grad(F.nll_loss(x, target) * w, x, create_graph=True)
        target += 1
        (slope * T([1.0, 100])).sum().backward()
    """,
    sparse_gradients="""
        table = nn.Embedding(4, 2, sparse=True, padding_idx=0)
        table(T([1, 0, 1, 3])).sum().backward()
        grad = table.weight.grad
        grad
        grad.is_sparse, grad.shape, grad.is_coalesced(), grad._nnz()
        grad._values(), grad._indices()
        grad.indices()
        grad.coalesce(), grad.coalesce().indices(), grad.coalesce().values(), grad.to_dense()
        2 * grad, grad.clone(), grad / 2, torch.ones(4, 2) + grad, torch.ones(4, 2) - grad
        with torch.no_grad():
            table.weight -= 0.5 * grad
        table.weight.data.add_(grad, alpha=-1)
        _ = grad.data.div_(2)
        table(T([2])).sum().backward()
        table.weight.grad.coalesce()
        table.zero_grad(set_to_none=False)
        table.weight.grad
        (table(T([2])).sum() + table.weight.sum()).backward()
        table.weight.grad
    """,
)

LACKING = """torch.conv3d | torch.bfloat16 | torch.nn.Transformer
    | torch.nn.functional.conv_transpose2d | x.half() * 2 | x.half().sum() | x.half().exp()
    | torch.optim.LBFGS | torch.utils.data.DistributedSampler | x.bfloat16() | x.cuda()
    | x.to("mps") | torch.ones(1, device="cuda") | torch.set_default_device("cuda")
    | torch.zeros(1, out=x) | torch.zeros(1, pin_memory=True)
    | torch.tensor(np.ones(1, "uint16")) | torch.from_numpy(np.ones(1, complex))
    | torch.optim.SGD([x], fused=True) | torch.nn.ReLU().register_full_backward_hook(print)
    | x.detach().bernoulli_(x) | x.detach().random_(2**40) | x.norm('inf')
    | x.scatter(0, x.long(), 1, reduce='add') | torch.nn.ModuleList().insert(0, None)
    | sparse.exp() | sparse.sum() | sparse[0] | sparse.t() | sparse.numpy() | sparse @ x
    | sparse.tolist() | sparse.view(-1) | sparse.max() | sparse * sparse | sparse == 0"""


@pytest.mark.parametrize("expression", [text.strip() for text in LACKING.split("|")])
def test_what_is_lacking_says_so(expression):
    x = tinygrad_w2v.ones(2, 2, requires_grad=True)
    tinygrad_w2v.nn.functional.embedding(tinygrad_w2v.tensor([0]), x, sparse=True).sum().backward()
    with pytest.raises((AttributeError, RuntimeError), match="tinygrad_w2v does not have"):
        eval(expression, dict(torch=tinygrad_w2v, x=x, sparse=x.grad, np=np))


def test_each_name_of_torchs_tensor_is_here_or_says_that_it_is_not():
    for name in dir(torch.Tensor):
        if not name.startswith("_") and name != "name":
            try:
                getattr(tinygrad_w2v.Tensor, name)
            except AttributeError as error:
                assert str(error) == f"tinygrad_w2v does not have Tensor.{name}"


def test_no_name_is_both_written_and_marked_as_missing():
    written = {name for family in tinygrad_w2v.Tensor.__mro__[1:] for name in vars(family)}
    missing = files("tinygrad_w2v.tensors").joinpath("missing.txt").read_text()
    assert not written & set(missing.split())
