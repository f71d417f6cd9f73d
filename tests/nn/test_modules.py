import inspect
from operator import attrgetter

import numpy as np
import pytest
import torch

import tinygrad_w2v
from tests.ops.test_table import as_function
from tests.oracle import sessions
from tinygrad_w2v.testing import assert_matches_torch

NET = """
        class Net(nn.Module):
            def __init__(self):
                super().__init__()
                self.first = nn.Linear(2, 2)
                self.scale = nn.Parameter(torch.ones(1))
                self.register_buffer("count", T([0]))
                self.register_buffer("scratch", torch.ones(1), persistent=False)
                self.rest = nn.Sequential(nn.Dropout(0.1), nn.Linear(2, 2, bias=False), self.first)
                self.rest[1].weight = self.first.weight
                self.plain = torch.ones(1)
            def forward(self, x):
                return self.rest(x) * self.scale
        net = Net()
"""

test_as_in_torch = sessions(
    tree=NET
    + """
        net
        [name for name, _ in net.named_parameters()], next(net.parameters())
        [name for name, _ in net.named_parameters("p", remove_duplicate=False)]
        [name for name, _ in net.named_modules()], len(list(net.modules())), list(net.children())
        list(net.named_buffers()), list(net.parameters(recurse=False))
        _ = net.apply(lambda module: print(type(module).__name__))
        net.eval() is net, [module.training for module in net.modules()], net.train().training
    """,
    assignment=NET
    + """
        net.first.weight = torch.ones(2, 2)
        net.first = 3
        net.count = 3
        net.count = T([5])
        net.plain = nn.Parameter(T([2.0]))
        net.scale = None
        del net.first
        net.state_dict()
        net.first
        net.register_buffer("rest", T([1]))
        net.register_buffer("a.b", T([1]))
        class Forgetful(nn.Module):
            def __init__(self):
                self.layer = nn.ReLU()
        Forgetful()
        nn.Module()(1)
        nn.Parameter(T([1]))
        type(net.plain * 2).__name__, type(net.plain.data).__name__
    """,
    gradients_and_dtypes=NET
    + """
        net(torch.ones(2)).sum().backward()
        weight = net.first.weight
        net.double().first.weight is weight, weight, weight.grad, net.count, net.scratch
        net(torch.ones(2))
        net.zero_grad(set_to_none=False)
        weight.grad
        net.zero_grad()
        weight.grad
        net.to(torch.float32).to("cpu").type(torch.DoubleTensor).count
        net.to(torch.long)
        net.requires_grad_(False)(torch.ones(2).double())
    """,
    state_dicts=NET
    + """
        other, state = Net(), net.state_dict()
        state
        other.load_state_dict(state), other.first.weight
        other.load_state_dict({"extra": T(1)}, strict=False)
        other.load_state_dict({"extra": T(1)})
        other.load_state_dict(state | {"scale": torch.ones(2)})
        other.load_state_dict(other)
        state["scale"] += 1
        net.scale, other.scale
        twin = copy.deepcopy(net)
        twin.rest[1].weight is twin.first.weight, twin.first.weight is net.first.weight
        pickle.loads(pickle.dumps(net.rest)).eval()(torch.ones(2))
    """,
    overriding="""
        class Own(nn.Linear):
            def parameters(self):
                return [self.weight]
            def state_dict(self):
                return super().state_dict() | {"epoch": 1}
        own = Own(1, 1)
        own.register_buffer("frozen", nn.Parameter(torch.ones(1)))
        own.double().bias, own.to("cpu").load_state_dict(own.state_dict(), strict=False)
    """,
    containers="""
        layers = nn.ModuleList([nn.Linear(1, 1) for _ in range(3)])
        layers += [nn.ReLU(inplace=True)]
        layers.append(nn.Sequential(nn.Tanh(), nn.Flatten())), len(layers), layers[-1], layers[1:3]
        layers[0] = nn.Identity()
        layers[9]
        nn.ModuleList(), nn.Sequential(), list(nn.Sequential(*layers)[2:4].state_dict())
        from collections import OrderedDict
        named = nn.Sequential(OrderedDict(a=nn.Sigmoid(), b=nn.LogSoftmax(0)))
        named, named.a, named[1], named(torch.ones(2))
        nn.Sequential([nn.ReLU()])
    """,
    printing="""
        nn.Embedding(3, 2), nn.Embedding(3, 2, -1, 1.0, 1.0, sparse=True), nn.Softmax(dim=1)
        nn.CrossEntropyLoss(), nn.LogSigmoid(), nn.LeakyReLU(), nn.Dropout(), nn.MSELoss()
        table = nn.Embedding.from_pretrained(torch.ones(2, 2), padding_idx=0)
        table, table.weight, nn.Embedding.from_pretrained(torch.ones(1, 1), freeze=False).weight
    """,
    clipping="""
        a, b, unused = (nn.Parameter(torch.ones(2)) for _ in range(3))
        (a * 3 + b * 4).sum().backward()
        nn.utils.clip_grad_norm_([a, b, unused], 100), nn.utils.clip_grad_norm_([a, b], 1), a.grad
        nn.utils.clip_grad_norm_(a, 0.1, "inf"), nn.utils.clip_grad_value_(b, 0.2), a.grad, b.grad
        nn.utils.clip_grad_norm_([unused], 1)
    """,
)

WEIGHT = "torch.arange(1.0, 5).double()"
MODULES = [f"nn.{name}()(x)" for name in "ReLU LeakyReLU Tanh Sigmoid LogSigmoid Dropout".split()]
MODULES += ["nn.Softmax(0)(x)", "nn.LogSoftmax(dim=1)(x)", "nn.Flatten(0)(x)"]
MODULES += ["nn.Dropout().eval()(x)", "nn.Linear(4, 2).double()(x)", "nn.CosineSimilarity()(x, y)"]
MODULES += ["nn.MSELoss(reduction='sum')(x, y)", "nn.L1Loss(size_average=False)(x, y)"]
MODULES += [f"nn.BCELoss({WEIGHT})(x.sigmoid(), y.sigmoid())"]
MODULES += [f"nn.BCEWithLogitsLoss({WEIGHT}, reduction='none', pos_weight={WEIGHT})(x, y)"]
MODULES += [f"nn.NLLLoss({WEIGHT}, ignore_index=1)(x, classes(x))"]
MODULES += [f"nn.CrossEntropyLoss({WEIGHT}, ignore_index=1, label_smoothing=0.1)(x, classes(x))"]
MODULES += ["nn.Embedding(3, 9, max_norm=1, norm_type=1)(torch.tensor([0, 2, 0]))"]


@pytest.mark.parametrize("expression", MODULES)
def test_modules_pass_their_settings_on(expression):
    assert_matches_torch(as_function(expression), *np.random.default_rng(0).normal(size=(2, 3, 4)))


def parameters(function):
    listed = inspect.signature(function).parameters.values()
    return [(p.name, p.default) for p in listed if p.kind is p.POSITIONAL_OR_KEYWORD]


@pytest.mark.parametrize("path", "nn nn.functional nn.init optim optim.lr_scheduler".split())
def test_arguments_have_torchs_names_order_and_defaults(path):
    ours, theirs = attrgetter(path)(tinygrad_w2v), attrgetter(path)(torch)
    for name, function in vars(ours).items():
        original = getattr(theirs, getattr(function, "__name__", name), None)
        in_python = inspect.isfunction(original) or inspect.isclass(original)
        if in_python and function.__module__.startswith(ours.__name__):
            given = parameters(function)
            assert given == parameters(original)[: len(given)], name
