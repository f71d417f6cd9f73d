"""Every optimizer and scheduler beside torch's, over 50 steps."""

import numpy as np
import pytest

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


test_as_in_torch = sessions(
    printing="""
        p = [nn.Parameter(torch.ones(1))]
        for name in "SGD Adam AdamW SparseAdam Adagrad RMSprop".split():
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
