import inspect
from operator import attrgetter

import numpy as np
import pytest
import torch

import tinygrad_w2v
from tests.oracle import sessions
from tests.tensors.families.test_table import as_function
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
    one_record="""
        net = nn.Sequential(nn.Linear(1, 1), nn.ReLU())
        net[0].weight, net[0].bias
        net[0]._parameters["weight"] = net[0].weight * 2
        del net[0]._parameters["bias"]
        net[0].weight.grad_fn is None, len(list(net.parameters())), hasattr(net[0], "bias")
        net[0].bias = T([3.0])
        net._modules["last"] = nn.Tanh()
        net.last, net(T([1.0])).item(), list(net.state_dict()), "last" in dir(net)
        hasattr(nn.Linear, "weight"), "weight" in vars(net[0]), repr(net.parameters())
        net.last.parent = net
        len(list(net.parameters())), len(list(net.modules()))
        holder = nn.Module()
        holder.register_buffer("w", T([1.0]), persistent=False)
        holder.w = nn.Parameter(T([2.0]))
        holder.state_dict(), list(holder.buffers())
        holder.w = nn.ReLU()
        holder.train = nn.Parameter(T([2.0]))
        holder.eval = nn.ReLU()
        holder.eval() is holder, holder
        holder.values = nn.ReLU()
        holder.values, list(nn.ModuleDict(dict(a=nn.Tanh())).values()), "values" in dir(nn.ReLU())
        class Wrapper(nn.Module):
            def __getattr__(self, name):
                try:
                    return super().__getattr__(name)
                except AttributeError:
                    return getattr(self.inner, name)
        outer = Wrapper()
        outer.inner = nn.Linear(3, 1)
        outer.in_features, outer.bias, outer.inner
    """,
    overridden_listing="""
        class Listed(nn.Module):
            def __init__(self):
                super().__init__()
                self.hidden, self.seen = [nn.Linear(1, 1)], nn.Linear(1, 1)
            def named_parameters(self, *args, **kwargs):
                return self.hidden[0].named_parameters(*args, **kwargs)
            def _apply(self, fn):
                self.hidden[0]._apply(fn)
                return super()._apply(fn)
        net = Listed()
        list(net.parameters()), list(nn.Sequential(net).double().parameters())
        net.hidden[0](torch.ones(1).double()).backward()
        net.hidden[0].bias.grad, net.zero_grad(), net.hidden[0].bias.grad
    """,
    overridden_saving="""
        class Counted(nn.Linear):
            _version, count = 3, 0
            def get_extra_state(self):
                return {"count": self.count}
            def set_extra_state(self, state):
                self.count = state["count"]
            def _save_to_state_dict(self, destination, prefix, keep_vars):
                super()._save_to_state_dict(destination, prefix, keep_vars)
                destination[prefix + "w"] = destination.pop(prefix + "weight")
            def _load_from_state_dict(self, state, prefix, about, *rest):
                print(about.get("version"))
                state[prefix + "weight"] = state.pop(prefix + "w")
                super()._load_from_state_dict(state, prefix, about, *rest)
        class Stamped(nn.ReLU):
            def state_dict(self, destination=None, prefix="", keep_vars=False):
                destination[prefix + "stamp"] = T(7)
        a, b = (nn.Sequential(Counted(1, 1), Stamped()) for _ in range(2))
        a[0].count = 5
        state = a.state_dict()
        state, a.state_dict(destination={"first": 1}, prefix="a.", keep_vars=True)
        b.load_state_dict(state, strict=False), b[0].count, b[0].weight, list(state)
        b.load_state_dict({"0.w": torch.ones(1, 1), "2.x": 1, "0.bias.x": 1, "1": 1}, strict=False)
        b.load_state_dict({"0.w": torch.zeros(1, 1), "0.bias": torch.ones(2)}, strict=False)
        b[0].weight
    """,
    hooks="""
        layer, x = nn.Linear(1, 1), torch.ones(1)
        before = layer.register_forward_pre_hook(lambda module, args: args[0] * 2)
        after = layer.register_forward_hook(lambda module, args, y: print(module, args, y.data))
        _ = layer.register_forward_hook(lambda module, args, y: y + 1, prepend=True)
        layer(x).item(), layer.forward(x).item(), copy.deepcopy(layer)(x).item()
        before.remove(), after.remove(), after.remove(), layer(x).item()
        with layer.register_forward_hook(lambda *_: "replaced"):
            layer(x)
        layer(input=x).item()
    """,
    dicts_and_lists="""
        parts = nn.ModuleDict(dict(b=nn.Linear(1, 1), a=nn.ReLU()))
        parts["c"] = nn.Tanh()
        parts.update([("d", nn.Sigmoid())]), parts.pop("a"), "a" in parts, len(parts), parts.keys()
        parts, parts.b, list(parts.items()), list(parts.values()), list(parts.state_dict())
        parts["a"]
        parts["keys"] = nn.ReLU()
        parts == copy.deepcopy(parts), len({parts, parts}), parts.clear(), parts
        weights = nn.ParameterList([nn.Parameter(torch.ones(2, 3)), torch.zeros(1)])
        weights += [torch.ones(1)]
        weights[0] = torch.ones(2)
        weights, weights[-1], weights[1:], len(weights), list(weights.named_parameters())
    """,
    layers_made_from_functions="""
        loss = nn.CrossEntropyLoss(torch.ones(2), reduce=False)
        loss.reduction, loss.state_dict(), loss.ignore_index, hasattr(loss, "reduce")
        loss.reduction = "sum"
        loss(input=torch.ones(3, 2), target=T([0, 1, 1]))
        nn.ReLU(True, 1)
        nn.Softmax(dtype=None)
        nn.Dropout(2)
        nn.Softplus(), nn.LeakyReLU(0.2, True), nn.CosineSimilarity(), nn.Flatten(0), nn.Tanh()
        class Own(nn.modules.loss._Loss):
            def forward(self, x):
                return x, self.reduction
        Own(reduction="sum")(1), Own()
        import importlib
        helpers = importlib.import_module(f"{nn.__name__}.modules.utils")
        helpers._pair(3), helpers._pair([1, 2]), helpers._single(4)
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
            if name in ("LSTM", "GRU"):  # torch's take *args, and hand them to this after a mode
                assert given == parameters(torch.nn.RNNBase)[1:]
            elif "max_pool" in name:  # likewise
                assert given == parameters(getattr(theirs, f"_{name}"))[: len(given)]
            elif name not in ("RNNBase", "RNNCellBase"):  # not for use by themselves
                assert given == parameters(original)[: len(given)], name
