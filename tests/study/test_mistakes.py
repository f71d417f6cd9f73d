"""Each mistake in several spellings, beside correct programs that look much the same.

A program follows SETUP. In a wrong one, `# here` marks the line that must be reported.
"""

import contextlib
import gc
import runpy
import textwrap
import tracemalloc

import pytest

from tinygrad_w2v import study
from tinygrad_w2v.study.mistakes import evaluation, losses, untrained, updates

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")

SETUP = """
import copy
import tinygrad_w2v as torch
from tinygrad_w2v import nn, optim
import tinygrad_w2v.nn.functional as F
torch.manual_seed(0)
x, y, labels = torch.randn(6, 3), torch.randn(6), torch.tensor([0, 1, 2, 0, 1, 2])
model = nn.Sequential(nn.Linear(3, 4), nn.Tanh(), nn.Linear(4, 3))
opt = optim.SGD(model.parameters(), lr=0.1)
w = torch.randn(3, requires_grad=True)
def classify(): return F.cross_entropy(model(x), labels)
def regress(): return ((x @ w - y) ** 2).mean()
def train(get_loss, opt=opt):
    for _ in range(3):
        opt.zero_grad(); get_loss().backward(); opt.step()
class Own(optim.Optimizer):
    def __init__(self, params): super().__init__(params, {})
    def step(self):
        for p in self.param_groups[0]["params"]:
            if p.grad is not None: p.data.add_(p.grad.data, alpha=-0.1)
"""


def loop(*lines, before=""):
    return f"{before}\nfor i in range(4):\n" + textwrap.indent("\n".join(lines), "    ")


def net(layers, forward="for layer in self.layers: x = layer(x)", then="train(fit, opt)"):
    return f"""
class Net(nn.Module):
    def __init__(self):
        super().__init__()
        self.head = nn.Linear(3, 3)
        {layers}
    def forward(self, x):
        {forward}
        return self.head(x)
model = Net()
opt = optim.Adam(model.parameters())
fit = classify
{then}"""


STEP = "opt.zero_grad(); loss = classify(); loss.backward(); opt.step()"
BY_HAND = "with torch.no_grad(): w -= 0.1 * w.grad"
BACKWARD, MARKED = "classify().backward()", "classify().backward()  # here"

DROPPING = """model = nn.Sequential(nn.Linear(3, 4), nn.Dropout(), nn.Linear(4, 3))
opt = optim.SGD(model.parameters(), lr=0.1)
"""
NORMING = DROPPING.replace("Dropout()", "BatchNorm1d(4)")
TRAINED = DROPPING + "train(classify, opt)\n"
TABLES = """u, v = (torch.{}(3, 4, requires_grad=True) for _ in range(2))  # here
train(lambda: -F.logsigmoid((u[labels] * v[labels]).sum(1)).sum(), optim.SGD([u, v]))"""
BINARY = "p = model(x)[:, :1]\nt = (y > 0).float()\n"
CLIP = "nn.utils.clip_grad_norm_(model.parameters(), 0.1)"
KEEP = "train(classify)\nbest = {}  # here\ntrain(classify)\nmodel.load_state_dict(best)"

WRONG = {
    updates.not_finite: [
        "s = x @ w * 1000\nlogs = s.sigmoid().log()  # here\nloss = -logs.sum()\nloss.backward()",
        "x[0, 0] = float('nan')  # here\ntrain(classify)",
        "x = torch.full((6, 3), float('nan'))\nh = x * 2  # here\ntrain(lambda: model(h).sum())",
        "root = (w - w.detach()).sqrt()  # here\nroot.sum().backward()\noptim.SGD([w]).step()",
        loop("loss = (x @ w).pow(2).sum()  # here", "loss.backward()", "w.data -= 1e9 * w.grad")
        + "; w.grad = None",
    ],
    untrained.zero_gradient: [
        TABLES.format("zeros"),
        "model = nn.Sequential(nn.Linear(3, 4), nn.ReLU(), nn.Linear(4, 3))  # here\n"
        "for p in model.parameters(): nn.init.zeros_(p)\n"
        "train(classify, optim.Adam(model.parameters()))",
        net("self.body = nn.Linear(3, 3)  # here", "x = self.body(x).round()"),
    ],
    losses.double_sigmoid: [
        BINARY + "nn.BCEWithLogitsLoss()(p.sigmoid(), t[:, None])  # here",
        BINARY + "F.binary_cross_entropy_with_logits(p.sigmoid().squeeze(1), t)  # here",
        BINARY + "nn.BCEWithLogitsLoss(pos_weight=w[0].detach())(p.sigmoid()[:, 0], t)  # here",
    ],
    losses.one_class: [
        "train(lambda: F.cross_entropy(model(x)[:, :1], labels * 0))  # here",
        "train(lambda: F.cross_entropy(model(x)[:, :1], y[:, None].abs()))  # here",
        "train(lambda: F.mse_loss(model(x)[:, :1].softmax(1), y[:, None]))  # here",
        "train(lambda: -model(x[:1]).log_softmax(0)[0, 1])  # here",
    ],
    evaluation.left_in_training: [
        TRAINED + "with torch.no_grad(): (model(x).argmax(1) == labels).sum()  # here",
        TRAINED + "out = model(x)  # here\n_, best = torch.max(out.data, 1)\nbest.eq(labels).sum()",
        NORMING + loop(STEP, "with torch.no_grad(): F.cross_entropy(model(x), labels)  # here"),
        DROPPING + "model.load_state_dict(model.state_dict())\nF.mse_loss(model(x), x)  # here",
        TRAINED + "with torch.no_grad(): (model(x)[:, 0] - y).abs().mean()  # here",
        net("pass", "x = F.dropout(x)") + "\nmodel.eval()\nF.mse_loss(model(x), x)  # here",
    ],
    evaluation.left_in_eval: [
        DROPPING + loop(STEP, "model.eval()  # here", "with torch.no_grad(): classify()"),
        NORMING + "model.eval()  # here\ntrain(classify, opt)",
    ],
    updates.rebuilt_optimizer: [
        loop("opt = optim.Adam(model.parameters())  # here", STEP),
        loop("opt = optim.SGD(model.parameters(), momentum=0.9)  # here", STEP),
        loop("opt = optim.Adagrad(model.parameters())  # here", STEP),
    ],
    untrained.stale_optimizer: [
        "opt = optim.Adam(model.parameters())  # here\nmodel = nn.Linear(3, 3)\n" + loop(STEP),
        "opt = optim.Adam(model.parameters())  # here\ntrain(classify, opt)\n"
        "model = copy.deepcopy(model)\n" + loop("model.zero_grad()", BACKWARD, "opt.step()"),
    ],
    updates.clipped_too_early: [
        loop("opt.zero_grad()", f"{CLIP}  # here", BACKWARD, "opt.step()"),
        loop("nn.utils.clip_grad_value_(model.parameters(), 1)  # here", STEP),
        loop(STEP, f"{CLIP}  # here"),
    ],
    evaluation.uncopied_state: [
        KEEP.format("model.state_dict()"),
        KEEP.format("model.state_dict().copy()"),
    ],
    losses.broadcast_accuracy: [
        "right = model(x).argmax(1, keepdim=True) == labels  # here\nright.sum().item() / 6",
        BINARY + "((p > 0).float() == t).float().mean()  # here",
        "model(x).argmax(1).eq(labels.view(-1, 1)).sum()  # here",
    ],
    updates.forgot_zero_grad: [
        loop(MARKED, "opt.step()"),
        loop("opt.zero_grad", MARKED, "opt.step()", before="opt.zero_grad()"),
        loop("opt.zero_grad()", "for _ in range(2):", f"    {MARKED}", "    opt.step()"),
        loop(MARKED, "nn.utils.clip_grad_norm_(model.parameters(), 0.1)", "opt.step()"),
        loop(MARKED, "own.step()", before="own = Own(model.parameters())"),
        loop(MARKED, "for p in model.parameters(): p.data -= 0.1 * p.grad"),
        loop(MARKED, "for p in model.parameters(): p.data = p.data - 0.1 * p.grad.data"),
        loop("regress().backward()  # here", BY_HAND),
        loop(MARKED, "if i % 2: opt.step()"),
        f"def closure(): {MARKED}\n" + loop("opt.step(closure)"),
        loop(
            "opt.zero_grad()",
            "table(labels).sum().backward()  # here",
            "other.step()",
            before="table = nn.Embedding(3, 2, sparse=True)\n"
            "other = optim.SparseAdam(table.parameters())",
        ),
    ],
    updates.zero_grad_before_step: [
        loop(BACKWARD, "opt.zero_grad()  # here", "opt.step()"),
        loop(BACKWARD, "model.zero_grad(set_to_none=False)  # here", "opt.step()"),
        loop(
            BACKWARD,
            "own.zero_grad()  # here",
            "own.step()",
            before="own = Own(model.parameters())",
        ),
        loop(BACKWARD, "for p in model.parameters(): p.grad = None", "opt.step()  # here"),
        loop("regress().backward()", "w.grad.zero_()", f"{BY_HAND}  # here"),
        loop(BACKWARD, "model.zero_grad()  # here", "[p.grad for p in model.parameters()]"),
    ],
    untrained.never_updated: [
        net("self.layers = [nn.Linear(3, 3) for _ in range(2)]  # here"),
        net("self.layers = {'a': nn.Linear(3, 3)}  # here", "x = self.layers['a'](x)"),
        net("self.scale = torch.ones(3, requires_grad=True)  # here", "x = self.scale * x"),
        net("pass", "x = nn.Linear(3, 3)(x)  # here"),
        net(
            "self.layers = [nn.Linear(3, 3)]  # here",
            then=loop(
                "model.zero_grad(); fit().backward()",
                "for p in model.parameters(): p.data -= p.grad",
            ),
        ),
        "def main():\n"
        "    body = nn.Linear(3, 3)  # here\n"
        "    train(lambda: model(body(x)).sum())\n"
        "main()",
        loop(
            "opt.zero_grad(); model(x).sum().backward(); opt.step",
            before="model = nn.Linear(3, 3)  # here\nopt = optim.SGD(model.parameters())",
        ),
        "b = torch.zeros(1, requires_grad=True)  # here\n"
        "train(lambda: (x @ w + b).sum(), optim.SGD([w]))",
    ],
    untrained.no_gradient: [
        net("self.unused = nn.Linear(3, 3)  # here", "pass"),
        net("self.body = nn.Linear(3, 3)  # here", "x = self.body(x).detach()"),
        net("self.body = nn.Linear(3, 3)  # here", "x = torch.tensor(self.body(x).tolist())"),
        net(
            "self.unused = nn.Parameter(torch.ones(1))  # here",
            "pass",
            loop(
                "model.zero_grad(); fit().backward()",
                "for p in model.head.parameters(): p.data -= p.grad",
            ),
        ),
        loop(
            "opt.zero_grad(); loss = model(x).sum(); opt.step()",
            before="model = nn.Linear(3, 3)  # here\nopt = optim.SGD(model.parameters())",
        ),
        loop(
            "regress().backward()",
            "for p in w, b:",
            "    if p.grad is not None: p.data -= p.grad; p.grad = None",
            before="b = torch.zeros(1, requires_grad=True)  # here",
        ),
    ],
    losses.double_softmax: [
        "train(lambda: F.cross_entropy(model(x).softmax(1), labels))  # here",
        "model.append(nn.Softmax(dim=1))\n"
        "train(lambda: nn.CrossEntropyLoss()(model(x), F.one_hot(labels).float()))  # here",
        "p = model(x.view(2, 3, 3)).softmax(-1)\nF.cross_entropy(p.view(-1, 3), labels)  # here",
        "e = model(x).exp()\nF.cross_entropy(e / e.sum(1, keepdim=True), labels)  # here",
        "model.extend([nn.Softmax(1), nn.Dropout()])\nF.cross_entropy(model(x), labels)  # here",
        "F.cross_entropy(model(x).softmax(1) / 0.5, labels)  # here",
        "F.cross_entropy(model(x[0]).softmax(0), labels[0])  # here",
    ],
    losses.not_log_probabilities: [
        "train(lambda: F.nll_loss(model(x), labels))  # here",
        "train(lambda: nn.NLLLoss()(model(x).softmax(1), labels))  # here",
        "train(lambda: F.nll_loss(model(x).log_softmax(0), labels))  # here",
        "train(lambda: F.nll_loss(model(x).relu(), labels))  # here",
        "train(lambda: F.nll_loss(F.logsigmoid(model(x)), labels))  # here",
    ],
    losses.broadcast_loss: [
        "train(lambda: F.mse_loss(model(x)[:, :1], y))  # here",
        "train(lambda: nn.L1Loss()(model(x).sum(1), y.view(-1, 1)))  # here",
        "error = nn.Linear(3, 1)(x) - y  # here\nerror.pow(2).sum(1).mean().backward()",
        "(x @ w - y.view(-1, 1)).abs().sum().backward()  # here",
        "y = y.unsqueeze(1)\n(x @ w - y).abs().mean().backward()  # here",
        "p = nn.Linear(3, 1)(x).sigmoid()\n"
        "-(labels * p.log() + (1 - labels) * (1 - p).log()).mean()  # here",
        "b = model(x)[:, :1]\np = x @ w + b + b  # here\n((p - y) ** 2).mean().backward()",
        "b = model(x)[:, :1]\np = x @ w + b  # here\nF.mse_loss(p, y).backward()",
    ],
    losses.kept_graphs: [
        loop(STEP, "total += loss  # here", before="total = 0"),
        loop(STEP, "total = total + loss * len(x)  # here", before="total = torch.zeros(1)"),
        loop(STEP, "mean = 0.9 * mean + 0.1 * loss  # here", before="mean = 0"),
        loop(STEP, "losses.append(loss)", before="losses = []") + "\nsum(losses)  # here",
        loop(STEP, "losses.append(loss)", before="losses = []") + "\ntorch.stack(losses)  # here",
        loop(
            "loss = regress()",
            "total += loss  # here",
            "loss.backward()",
            BY_HAND,
            "w.grad = None",
            before="total = 0",
        ),
    ],
    updates.lost_leaf: [
        loop("regress().backward()", "w = w - 0.1 * w.grad  # here"),
        loop("regress().backward()", "w = w - 0.1 * w.grad  # here", "w.grad.zero_()"),
        loop("regress().backward()", "with torch.no_grad():", "    w = w - 0.1 * w.grad  # here"),
        loop("regress().backward()", "if w.grad is not None: w = w + -0.1 * w.grad  # here"),
        loop("w.retain_grad()", "regress().backward()", "w = w - 0.1 * w.grad  # here"),
        loop("regress().backward()", "g = w.grad", "w = w.data - 0.1 * g.data  # here"),
        loop("regress().backward()", "w, = [p - 0.1 * p.grad for p in [w]]  # here"),
        loop("opt.zero_grad()", BACKWARD, "for p in model.parameters(): p = p - p.grad  # here"),
    ],
}

CORRECT = {
    "plain": loop(STEP, "total += loss.item()", "total += loss.detach()", before="total = 0"),
    "zero_grad after step": loop(BACKWARD, "opt.step()", "opt.zero_grad()"),
    "zeros for None": loop(BACKWARD, "opt.step()", "model.zero_grad(set_to_none=False)"),
    "step first": loop("opt.step()", "opt.zero_grad()", BACKWARD),
    "accumulation": loop(BACKWARD, "if i % 2: opt.step(); opt.zero_grad()"),
    "accumulation with max_norm and logging": loop(
        "table(labels).sum().backward(); table.weight.grad.norm()",
        "if i == 3: table.weight.data -= table.weight.grad",
        before="table = nn.Embedding(3, 9, max_norm=0.1)",
    ),
    "a look after training": f"train(classify)\n{BACKWARD}",
    "gradients only": loop(BACKWARD, "regress().backward()"),
    "closure": "def closure():\n"
    "    opt.zero_grad(); loss = classify(); loss.backward(); return loss\n"
    + loop("opt.step(closure)"),
    "own optimizer": "train(classify, Own(model.parameters()))",
    "no learning rate": "train(classify, optim.SGD(model.parameters(), lr=0))",
    "zero gradient": "train(lambda: classify() * 0)",
    "skipped batch": loop("opt.zero_grad()", BACKWARD, "if i == 0: opt.zero_grad()", "opt.step()"),
    "schedule alone": "classify()\nopt = optim.SGD([w])\n" + loop("opt.step()"),
    "zero_": loop("regress().backward()", BY_HAND, "w.grad.zero_()"),
    "data.zero_": loop("regress().backward()", "w.data -= w.grad.data", "w.grad.data.zero_()"),
    "grad = None": loop("regress().backward()", "w.data = w.data - w.grad", "w.grad = None"),
    "through numpy": loop(
        "opt.zero_grad()",
        BACKWARD,
        "for p in model.parameters(): p.detach().numpy()[...] -= p.grad.numpy()",
    ),
    "gradient kept aside": loop(
        "regress().backward()", "g = w.grad.clone(); w.grad.zero_()", "w.data -= g"
    ),
    "momentum in .grad": loop("regress().backward()", BY_HAND, "w.grad *= 0.5"),
    "autograd.grad": loop(
        "grads = torch.autograd.grad(classify(), list(model.parameters()))",
        "for p, g in zip(model.parameters(), grads): p.grad = g",
        "opt.step()",
    ),
    "nudge, then step": loop(
        "opt.zero_grad()",
        BACKWARD,
        "saved = model[0].weight.data.clone(); model[0].weight.data += model[0].weight.grad",
        BACKWARD,
        "model[0].weight.data = saved; opt.step()",
    ),
    "GAN": loop(
        "fake = model(x)",
        "critic.zero_grad()",
        "real_loss = judge(x); real_loss.backward()",
        "fake_loss = -judge(fake.detach()); fake_loss.backward()",
        "other.step()",
        "for p in critic.parameters(): p.data.clamp_(-0.1, 0.1)",
        "opt.zero_grad(); loss = judge(fake); loss.backward(); opt.step()",
        "shown = real_loss + fake_loss + loss",
        before="critic = nn.Linear(3, 1); other = optim.Adam(critic.parameters())\n"
        "def judge(x): return critic(x).mean()",
    ),
    "two optimizers": loop(
        "a.zero_grad(); b.zero_grad()",
        BACKWARD,
        "a.step(); b.step()",
        before="a, b = optim.Adam(model[0].parameters()), Own(model[2].parameters())",
    ),
    "frozen": "model[0].requires_grad_(False)\ntrain(classify)",
    "thawed": "model[0].requires_grad_(False)\ntrain(classify)\n"
    "model.requires_grad_()\ntrain(classify)",
    "module list": net("self.layers = nn.ModuleList([nn.Linear(3, 3)])"),
    "tied": net("self.layers = [nn.Linear(3, 3, False)]; self.layers[0].weight = self.head.weight"),
    "head trained later": net(
        "self.later = nn.Linear(3, 3)",
        "pass",
        "train(fit, opt)\ntrain(lambda: model.later(x).sum(), opt)",
    ),
    "target network": "target = copy.deepcopy(model)\n"
    "train(lambda: F.mse_loss(model(x), target(x).detach()))",
    "input with a gradient": "x.requires_grad_()\ntrain(classify)\ntrain(regress, Own([w]))",
    "training the input": "x.requires_grad_()\ntrain(classify, optim.SGD([x]))",
    "adversarial inputs": loop(
        "x = x.detach().requires_grad_()", BACKWARD, "x = x - 0.1 * x.grad.sign()", STEP
    ),
    "sparse": "table = nn.Embedding(3, 2, sparse=True)\n"
    "train(lambda: table(labels).sum(), optim.Adagrad(table.parameters()))",
    "log_softmax": "train(lambda: F.cross_entropy(model(x).log_softmax(1), labels))\n"
    "train(lambda: F.nll_loss(model(x).log_softmax(1), labels))\n"
    "train(lambda: F.nll_loss((model(x).softmax(1) + 1e-6).log(), labels))\n"
    "F.nll_loss(model(x.view(2, 3, 3)).log_softmax(1), labels.view(2, 3))",
    "soft targets": "train(lambda: F.cross_entropy(model(x), x.softmax(1)))",
    "attention": "train(lambda: F.cross_entropy(model(x).softmax(1) @ x[:3], labels))",
    "gated scores": "train(lambda: F.cross_entropy(model(x).softmax(1) * model(x), labels))",
    "dropout on scores": "train(lambda: F.cross_entropy(F.dropout(model(x)), labels))",
    "a plain tensor that the optimizer has": net(
        "self.scale = torch.ones(3, requires_grad=True)",
        "x = self.scale * x",
        "train(fit, optim.SGD([model.scale, *model.parameters()]))",
    ),
    "one-hot scores": "table = nn.Parameter(torch.eye(3))\n"
    "train(lambda: F.cross_entropy(F.one_hot(labels).float() @ table, labels), Own([table]))",
    "focal loss": "s = model(x).log_softmax(1)\nF.nll_loss((1 - s.exp()) ** 2 * s, labels)",
    "equal shapes": "train(lambda: F.mse_loss(model(x)[:, :1], y[:, None]))\n"
    "F.mse_loss(model(x)[:1, :1], y[:1])",
    "all pairs": "s = x @ w\n(s[:, None] - y).abs().mean()\nc = s[:, None]\n(c - s).relu().sum()",
    "two losses of unlike shape": "b = model(x)[:, :1]\n(x @ w + b).mean().backward()",
    "a tree whose last node no case visits": "nodes = nn.ModuleList(nn.Linear(3, 1) for _ in y)\n"
    "opt = optim.SGD(nodes.parameters())\n"
    + loop("opt.zero_grad(); nodes[i % 2](x).sum().backward(); opt.step()"),
    "descent by autograd.grad": loop("(g,) = torch.autograd.grad(regress(), w)", "w = w - 0.1 * g"),
    "as many weights as cases": "column = x[:3, :1]\n(column * w).sum().backward()",
    "summed within a step": loop(
        "total = 0",
        "for row in x: total += model(row).sum()",
        "opt.zero_grad(); total.backward(); opt.step()",
    ),
    "summed while another model trains": loop(STEP, "total += regress()", before="total = 0")
    + "\ntotal.backward()",
    "evaluation": loop(STEP, "with torch.no_grad(): total += classify()", before="total = 0"),
    "a new leaf": loop("regress().backward()", "w = (w - 0.1 * w.grad).detach().requires_grad_()"),
    "a new leaf, later": loop(
        "w.requires_grad_()", "regress().backward()", "with torch.no_grad(): w = w - w.grad"
    ),
    "a new Parameter": loop(
        "opt.zero_grad()",
        BACKWARD,
        "model[0].bias = nn.Parameter(model[0].bias - model[0].bias.grad)",
        "for p in model[2].parameters(): p.data -= p.grad",
        "model[0].weight.data -= model[0].weight.grad",
    ),
    "copied back": loop(
        "regress().backward()", "with torch.no_grad(): w.copy_(w - w.grad)", "w.grad = None"
    ),
    "a path for a plot": loop(
        "regress().backward()", BY_HAND, "w.grad = None; path.append(w[0] * 1)", before="path = []"
    )
    + "\ntorch.stack(path)",
    "gradient statistics": loop("opt.zero_grad()", BACKWARD, "model[0].weight.grad.norm()"),
    "gradients of one part": loop("model.zero_grad()", "model[0](x).sum().backward()"),
    "a stable loss": "(-F.logsigmoid(x @ w * 1000)).sum().backward()",
    "a mask of -inf": "mask = torch.ones(6, 3).triu(1).bool()\n"
    "train(lambda: model(x).masked_fill(mask, float('-inf')).softmax(1)[:, 0].sum())",
    "a batch with NaN is passed over": loop(
        "opt.zero_grad(); loss = classify() / i", "if loss.isfinite(): loss.backward(); opt.step()"
    ),
    "random tables": TABLES.format("randn"),
    "a last layer that starts at zero": "nn.init.zeros_(model[2].weight)\ntrain(classify)",
    "dead units": net(
        "self.body = nn.Linear(3, 3); self.body.bias.data[0] = -99", "x = self.body(x).relu()"
    ),
    "a bias that cancels": "model[2].bias.data.zero_()\n"
    "train(lambda: F.logsigmoid(model(x) - model(-x)).sum())",
    "sequences of one step": "rnn = nn.LSTM(3, 2)\n"
    "train(lambda: rnn(x[None])[0].sum(), optim.Adam(rnn.parameters()))",
    "a term that is switched off": net(
        "self.extra = nn.Linear(3, 3)",
        "pass",
        "train(lambda: fit() + 0 * model.extra(x).sum(), opt)",
    ),
    "one sigmoid": BINARY + "nn.BCELoss()(p.sigmoid()[:, 0], t)\n"
    "F.binary_cross_entropy_with_logits(p * p.sigmoid(), t[:, None])",
    "attention to one key": "train(lambda: (model(x)[None, :, :1].softmax(2) * model(x)).sum())",
    "a last batch of one": "for rows in x, x[:1]:\n"
    "    F.cross_entropy(model(rows) @ model(rows).T, torch.arange(len(rows)))",
    "eval and train": NORMING + loop("model.train()", STEP, "model.eval()", "classify()"),
    "training accuracy": DROPPING
    + loop(
        "opt.zero_grad(); out = model(x); F.cross_entropy(out, labels).backward(); opt.step()",
        "with torch.no_grad(): (out.argmax(1) == labels).sum()",
    ),
    "a first look at the loss": DROPPING + "classify()\ntrain(classify, opt)",
    "stopping before the last backward": DROPPING
    + loop("loss = classify()", "if i: break", "opt.zero_grad(); loss.backward(); opt.step()"),
    "sampling with dropout": TRAINED + "with torch.no_grad():\n"
    "    mean = torch.stack([model(x) for _ in range(5)]).mean(0)\n"
    "    (mean.argmax(1) == labels).sum()",
    "samples in one batch": TRAINED + "with torch.no_grad():\n"
    "    (model(x.repeat(5, 1)).view(5, 6, 3).mean(0).argmax(1) == labels).sum()",
    "a look at what dropout does": TRAINED + "a = model(x)\n(a == model.eval()(x)).all()",
    "samples from a generator": NORMING + loop(STEP, "with torch.no_grad(): model(x).sum()"),
    "a teacher with dropout": TRAINED + "teacher = copy.deepcopy(model).requires_grad_(False)\n"
    "train(lambda: F.mse_loss(model(x), teacher(x)), opt)",
    "frozen batch norm": NORMING + "model[1].eval()\ntrain(classify, opt)",
    "an attack in eval mode": DROPPING
    + loop(
        "model.eval(); x.requires_grad_(); (g,) = torch.autograd.grad(classify(), x)",
        "x = x.detach() + 0.1 * g.sign(); model.train()",
        STEP,
    ),
    "plain SGD for each step": loop("opt = optim.SGD(model.parameters(), 1 / (i + 1))", STEP),
    "Adam for each round": loop("train(classify, optim.Adam(model.parameters()))"),
    "Adam for each model": loop(
        "model = nn.Linear(3, 3); opt = optim.Adam(model.parameters())", STEP
    ),
    "Adam that resumes": loop(
        "old = opt.state_dict(); opt = optim.Adam(model.parameters()); opt.load_state_dict(old)",
        STEP,
        before="opt = optim.Adam(model.parameters())",
    ),
    "gradients from a copy": loop(
        "local = copy.deepcopy(model); local(x).sum().backward()",
        "for p, q in zip(model.parameters(), local.parameters()): p.grad = q.grad",
        CLIP,
        "opt.step()",
    ),
    "clipped in time": loop("opt.zero_grad()", BACKWARD, CLIP, "opt.step()"),
    "a deep copy of the best": KEEP.format("copy.deepcopy(model.state_dict())"),
    "clones of the best": KEEP.format("{k: v.clone() for k, v in model.state_dict().items()}"),
    "a target kept in step": "target = copy.deepcopy(model)\n"
    + loop(STEP, "target.load_state_dict(model.state_dict())"),
    "accuracy": "(model(x).argmax(1) == labels).sum()\n"
    "best = model(x).argmax(1, keepdim=True)\nbest.eq(labels.view_as(best)).sum()",
    "pairs with one label": "(labels.view(-1, 1) == labels).sum()\n"
    "(labels[:, None] == labels.flip(0)).sum()",
    "meta-learning": loop(
        "fast = list(model[0].parameters())",
        "for _ in range(2):",
        "    grads = torch.autograd.grad(F.linear(x, *fast).pow(2).sum(), fast, create_graph=True)",
        "    fast = [p - 0.01 * g for p, g in zip(fast, grads)]",
        "opt.zero_grad(); model[2](F.linear(x, *fast)).sum().backward(); opt.step()",
    ),
    "a preview": "regress().backward()\nexpected = w - 0.1 * w.grad",
}


def run(tmp_path, program, may_crash=False):
    path = tmp_path / "program.py"
    path.write_text(SETUP + program)
    crashes = (TypeError, AttributeError, RuntimeError) if may_crash else ()
    with study.check() as findings, contextlib.suppress(*crashes):
        runpy.run_path(str(path))
    return findings


@pytest.mark.parametrize(
    ("mistake", "number"), [(mistake, n) for mistake in WRONG for n in range(len(WRONG[mistake]))]
)
def test_a_mistake_is_reported_once_at_its_line(tmp_path, mistake, number):
    findings = run(tmp_path, WRONG[mistake][number], may_crash=mistake is updates.lost_leaf)
    assert list(findings.mistakes) == [mistake]
    (line,) = findings.mistakes[mistake]
    assert line.code.endswith("# here")
    assert str(findings).count("Fix:") == 1 and f"program.py:{line.number}:" in str(findings)


@pytest.mark.parametrize("name", CORRECT)
def test_a_correct_program_gets_no_report(tmp_path, name):
    assert str(run(tmp_path, CORRECT[name])) == "No mistakes found."


def test_the_first_infinity_is_named(tmp_path):
    assert "in the forward pass, by Log" in str(run(tmp_path, WRONG[updates.not_finite][0]))


def test_parameters_are_named(tmp_path):
    assert "model.layers[1].bias" in str(run(tmp_path, WRONG[untrained.never_updated][0]))
    assert "model.unused.weight" in str(run(tmp_path, WRONG[untrained.no_gradient][0]))


@pytest.mark.parametrize("name", ["GAN", "a new leaf", "adversarial inputs"])
def test_nothing_is_kept_from_step_to_step(tmp_path, name):
    def peak(steps):
        gc.collect()
        tracemalloc.start()
        try:
            run(tmp_path, CORRECT[name].replace("range(4)", f"range({steps})"))
            return tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()

    assert peak(200) < peak(20) + 20_000
