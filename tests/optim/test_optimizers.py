"""Every optimizer and scheduler beside torch's, over 50 steps."""

import inspect

import numpy as np
import pytest
import torch as real_torch

import tinygrad_w2v
from tests.oracle import sessions
from tinygrad_w2v.testing import assert_matches_torch

DENSE = [
    "SGD(p, lr=0.1)",
    "SGD(p, 0.1, momentum=0.9)",
    "SGD(p, 0.1, momentum=0.9, dampening=0.5, weight_decay=0.01)",
    "SGD(p, 0.01, momentum=0.5, nesterov=True, maximize=True)",
    'SGD([{"params": p[:1], "lr": 0.2}, {"params": p[1:], "momentum": 0.5}], 0.1)',
    "Adam(p)",
    "Adam(p, 0.05, (0.8, 0.9), 1e-3, 0.1, amsgrad=True)",
    "Adam(p, 0.01, maximize=True, weight_decay=0.1)",
    "AdamW(p, 0.05)",
    "AdamW(p, 0.01, weight_decay=0.5, maximize=True)",
    "Adagrad(p)",
    "Adagrad(p, 0.1, 0.01, 0.1, 0.5, maximize=True)",
    "RMSprop(p)",
    "RMSprop(p, 0.01, 0.9, 1e-3, 0.1, 0.5, centered=True, maximize=True)",
    "RMSprop(p, momentum=0.9)",
    "Adadelta(p)",
    "Adadelta(p, 0.5, 0.5, 1e-3, 0.1, maximize=True)",
]
SPARSE = [
    "SGD(p, 0.1)",
    "SGD(p, 0.1, momentum=0.9, dampening=0.1)",
    "SGD(p, 0.01, momentum=0.5, nesterov=True, maximize=True)",
    "Adagrad(p, 0.1, 0.01, initial_accumulator_value=0.1)",
    "SparseAdam(p, 0.05)",
    "SparseAdam(p, 0.01, (0.5, 0.9), 1e-3, maximize=True)",
]
SCHEDULES = [
    "StepLR(o, 7, 0.5)",
    "MultiStepLR(o, [0, 5, 5, 30])",
    "ExponentialLR(o, 0.9)",
    "CosineAnnealingLR(o, 20, 0.001)",
    "CosineAnnealingLR(o, T_max=1)",
    "LambdaLR(o, lambda epoch: 1 / (1 + epoch))",
    "LambdaLR(o, [lambda epoch: 0.9**epoch, lambda epoch: 1.0])",
]


@pytest.mark.parametrize("dtype", ["float32", "float64"])
@pytest.mark.parametrize("code, sparse", [(c, False) for c in DENSE] + [(c, True) for c in SPARSE])
def test_fifty_steps(code, sparse, dtype):
    def train(torch, *tables):
        p = [torch.nn.Parameter(table) for table in tables]
        optimizer, history = eval(code, vars(torch.optim) | {"p": p}), []
        for step in range(50):
            optimizer.zero_grad(set_to_none=step % 7 != 6)
            rows = torch.randint(6, (2, 5))  # with repeats
            for table in p[: 2 if step % 3 else 1]:  # the second has no gradient at times
                vectors = torch.nn.functional.embedding(rows, table, sparse=sparse)
                (vectors[0] * vectors[1] + vectors[0]).sin().mean().backward()
            optimizer.step()
            history.append([table.detach().clone() for table in p])
        state = optimizer.state_dict()
        return history, {n: dict(sorted(memory.items())) for n, memory in state["state"].items()}

    tables = np.random.default_rng(0).normal(size=(3, 6, 4)).astype(dtype)
    assert_matches_torch(train, *tables, grad=False)


@pytest.mark.parametrize("resume", [False, True])
@pytest.mark.parametrize("code", SCHEDULES)
def test_schedules(code, resume):
    def rates(torch):
        def build():
            groups = [
                {"params": [torch.ones(1, requires_grad=True)], "lr": lr} for lr in (0.1, 2.0)
            ]
            optimizer = torch.optim.SGD(groups)
            return optimizer, eval(code, vars(torch.optim.lr_scheduler) | {"o": optimizer})

        (optimizer, schedule), history = build(), []
        for step in range(50):
            optimizer.step()
            schedule.step()
            history.append(
                [float(g["lr"]) for g in optimizer.param_groups] + schedule.get_last_lr()
            )
            if resume and step == 23:
                states = optimizer.state_dict(), schedule.state_dict()
                optimizer, schedule = build()
                optimizer.load_state_dict(states[0])
                schedule.load_state_dict(states[1])
        return history

    assert_matches_torch(rates)


@pytest.mark.parametrize("code", [code for code in DENSE if not code.startswith("SGD")])
def test_tables_of_several_blocks(code):
    def train(torch, table):
        p = [torch.nn.Parameter(x) for x in (table, table.clone().t(), table.flatten()[None] * 1)]
        optimizer = eval(code, vars(torch.optim) | {"p": p})
        for _ in range(3):
            for weight in p:
                weight.grad = weight.detach().sin() + 2
            optimizer.step()
        return p

    assert_matches_torch(train, np.random.default_rng(0).normal(size=(1001, 300)), grad=False)


@pytest.mark.parametrize(
    "options",
    [
        dict(),
        dict(mode="max", factor=0.5, patience=1, threshold=0.1, cooldown=2, min_lr=0.01),
        dict(patience=0, threshold=0.3, threshold_mode="abs", min_lr=[0, 0.05], eps=1e-4),
        dict(mode="max", patience=2, threshold_mode="abs", cooldown=1),
    ],
)
def test_plateaus(options):
    def states(torch):
        groups = [{"params": [torch.ones(1, requires_grad=True)], "lr": lr} for lr in (0.1, 2.0)]
        schedule = torch.optim.lr_scheduler.ReduceLROnPlateau(torch.optim.SGD(groups), **options)
        for metric in [*np.random.default_rng(0).normal(size=60).cumsum(), np.nan, torch.tensor(1)]:
            yield dict(schedule.state_dict()), [group["lr"] for group in groups]
            schedule.step(metric)

    assert list(states(tinygrad_w2v)) == list(states(real_torch))


@pytest.mark.filterwarnings("error")
def test_a_scheduler_stepped_first_warns_at_the_users_line():
    def schedule(kind):
        return tinygrad_w2v.optim.lr_scheduler.StepLR(kind([tinygrad_w2v.ones(1)]), 1)

    class Own(tinygrad_w2v.optim.SGD):
        def step(self):
            pass

    for kind in tinygrad_w2v.optim.SGD, tinygrad_w2v.optim.Adam:
        with pytest.warns(UserWarning, match="before `optimizer.step") as caught:
            schedule(kind).step()
        assert caught[0].filename == __file__
    for right in map(schedule, [tinygrad_w2v.optim.SGD, tinygrad_w2v.optim.Adam, Own]):
        right.optimizer.step()
        right.step()


@pytest.mark.parametrize("name", "SGD Adam AdamW SparseAdam Adagrad RMSprop Adadelta".split())
def test_help_shows_torchs_signature(name):
    def arguments(kind):
        lacking = "foreach", "fused", "capturable", "differentiable"
        found = inspect.signature(kind).parameters.values()
        return [(each.name, each.default) for each in found if each.name not in lacking]

    kind = getattr(tinygrad_w2v.optim, name)

    class Own(kind):
        def __init__(self, weight, pace=0.5):
            super().__init__(params=[weight], lr=pace)

    assert arguments(kind) == arguments(getattr(real_torch.optim, name))
    assert list(inspect.signature(Own).parameters) == ["weight", "pace"]
    assert Own(tinygrad_w2v.ones(1)).defaults["lr"] == 0.5


STEPS = """
        def steps(optimizer, w):
            for _ in range(3):
                optimizer.zero_grad()
                (w * w).sum().backward()
                optimizer.step()
            return w.data
        w = nn.Parameter(T([1.0, -2]))
"""

test_as_in_torch = sessions(
    state_from_elsewhere=STEPS
    + """
        adam, adamw = optim.Adam([w], 0.1, weight_decay=0.5), optim.AdamW([("w", w)], 0.1)
        steps(adam, w), adamw.load_state_dict(adam.state_dict()), steps(adamw, w)
        adam.state[w]["exp_avg"], adamw.param_groups[0]["param_names"]
        early = copy.deepcopy(adam.state_dict())
        early["state"][0] = {key: x.double() for key, x in early["state"][0].items()} | {"step": 9}
        del early["param_groups"][0]["maximize"], early["param_groups"][0]["decoupled_weight_decay"]
        adam.load_state_dict(early), steps(adam, w), adam.state[w]["exp_avg"].dtype
        twin = pickle.loads(pickle.dumps(copy.deepcopy(adam)))
        steps(twin, twin.param_groups[0]["params"][0]), w
    """,
    state_cleared=STEPS
    + """
        for optimizer in optim.Adagrad([w], 0.1, initial_accumulator_value=10), optim.Adam([w]):
            print(steps(optimizer, w), optimizer.state.clear(), steps(optimizer, w))
        optimizer = optim.Adagrad([T(1.0)], 0.1, initial_accumulator_value=3)
        optimizer.add_param_group({"params": w}), len(optimizer.state), steps(optimizer, w)
    """,
    listed_twice=STEPS
    + """
        heavy = lambda params, lr: optim.SGD(params, lr, momentum=0.9)
        for kind in heavy, optim.Adam, optim.Adagrad, optim.RMSprop, optim.Adadelta:
            w = nn.Parameter(T([1.0, -2]))
            optimizer = kind([w, w], 0.1)
            print(steps(optimizer, w), optimizer.state_dict()["param_groups"][0]["params"])
    """,
    required_and_setstate="""
        import importlib
        required = importlib.import_module(optim.__name__ + ".optimizer").required
        class Own(optim.Optimizer):
            def __init__(self, params, lr=required):
                super().__init__(params, dict(lr=lr))
            def __setstate__(self, state):
                super().__setstate__(state)
                print("given", "param_groups" in state)
        Own([T(1.0)])
        own = Own([{"params": [T(1.0)], "lr": 1}])
        own.load_state_dict(own.state_dict())
        twin = copy.deepcopy(own)
        twin.add_param_group({"params": [T(1.0)]})
    """,
    schedulers_up_close="""
        stepped = optim.lr_scheduler.MultiStepLR(optim.SGD([nn.Parameter()], 1), [3])
        stepped.load_state_dict({"last_epoch": 2}), stepped.step(), stepped.get_last_lr()
        S = optim.lr_scheduler
        kinds = (S.StepLR, 1), (S.MultiStepLR, [1, 1]), (S.ExponentialLR, 0.5)
        for kind, setting in *kinds, (S.CosineAnnealingLR, 4), (S.LambdaLR, lambda n: 0.5**n):
            for lr in 0.5, T(0.5):
                schedule = kind(optimizer := optim.SGD([T(1.0)], lr), setting)
                print(T(schedule.get_lr()), sorted(schedule.state_dict().items()))
                schedule.step()
                print(lr, T(schedule.get_last_lr()), schedule.base_lrs)
                print(T(kind(optimizer, setting, last_epoch=1).get_lr()))
        S.ReduceLROnPlateau(optimizer, factor=1)
        S.ReduceLROnPlateau(optimizer, min_lr=[0, 0])
        S.StepLR(optim.SGD([T(1.0)]), 1, last_epoch=3)
    """,
    printing="""
        p = [nn.Parameter(torch.ones(1))]
        for name in "SGD Adam AdamW SparseAdam Adagrad RMSprop Adadelta".split():
            optimizer = getattr(optim, name)(p)
            print(optimizer, optimizer.state_dict())
        optim.SGD(nn.Linear(1, 1).named_parameters()).state_dict()
    """,
    refusals="""
        w = nn.Parameter(torch.ones(2, 2))
        optim.SGD(w)
        optim.SGD([])
        optim.SGD([w * 2])
        optim.SGD([1.0])
        optim.SGD([w], lr=-1)
        optim.SGD([w], nesterov=True)
        optim.SGD([{"params": [w]}, {"params": [w]}])
        optim.Adam([w], betas=(1.0, 0.5))
        optim.Adam([w], momentum=0.9)
        optim.Adam([w], 0.1, lr=0.1)
        optim.AdamW([w], decoupled_weight_decay=False)
        optim.RMSprop([w], eps=torch.nan)
        optim.Adadelta([w], rho=1.5)
        optim.SparseAdam([w], lr=0)
        optim.SGD([w], dampening=-1, foreach=None).defaults
        optim.SGD([w]).load_state_dict(optim.SGD(nn.Linear(1, 1).parameters()).state_dict())
        F.embedding(T([0]), w, sparse=True).sum().backward()
        optim.Adam([w]).step()
        optim.RMSprop([w]).step()
        optim.SGD([w], weight_decay=0.1).step()
        optim.Adagrad([w], weight_decay=0.1).step()
        w.grad = torch.ones(2, 2)
        optim.SparseAdam([w]).step()
        w
    """,
    tensors_as_settings="""
        w = T([1.0, 2], requires_grad=True)
        w.sum().backward()
        optim.Adam([w], T(0.1), (T(0.9), T(0.99))).step()
        w
    """,
    step_before_backward="""
        w = nn.Parameter(torch.ones(1))
        optimizer = optim.SGD([w], 0.1)
        def closure():
            loss = (w * w).sum()
            loss.backward()
            return loss
        stale = (w * w).sum()
        optimizer.step(closure), w
        stale.backward()
    """,
    your_own="""
        class Sign(optim.Optimizer):
            def __init__(self, params):
                super().__init__(params, dict(lr=0.5))
            @torch.no_grad()
            def step(self):
                for group in self.param_groups:
                    for p in group["params"]:
                        self.state[p]["seen"] = True
                        p.add_(p.grad.sign(), alpha=-group["lr"])
        w = nn.Parameter(T([1.0, -1]))
        optimizer = Sign([w])
        (w * w).sum().backward()
        optimizer.step()
        w, optimizer.state_dict()
    """,
)
