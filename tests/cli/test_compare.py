"""`tinygrad-w2v compare`: planted faults are found where they are, and rounding is not one."""

import multiprocessing
import os
import re
import signal
import subprocess
import sys
from pathlib import Path
from textwrap import dedent

import pytest

import tinygrad_w2v

ROOT = Path(tinygrad_w2v.__file__).parent.parent
HEADER = """
import sys, torch
import torch.nn.functional as F
from torch import nn, optim
OURS = torch.__name__ == "tinygrad_w2v"
"""
TRAINING = """
model = nn.Sequential(nn.Linear(4, 8), nn.Tanh(), nn.Linear(8, 3), nn.ReLU())
optimizer = optim.SGD(model.parameters(), lr=0.01, momentum=0.9)
for step in range(1, 7):
    optimizer.zero_grad()
    loss = (model(torch.randn(16, 4)) - 1).pow(2).mean()
    loss.backward()
    optimizer.step()
"""
BY_HAND = """
def main():
    weights = {"w": torch.randn(3, requires_grad=True)}
    for step in range(1, 5):
        (weights["w"] ** 2).sum().backward()
        with torch.no_grad():
            weights["w"] -= (0.101 if OURS and step == WRONG else 0.1) * weights["w"].grad
        weights["w"].grad = None
main()
"""
IN_FLOAT64 = "torch.set_default_dtype(torch.float64)"
DOUBLED = TRAINING.replace("ReLU())", "ReLU()).double()").replace(
    "randn(16, 4)", "randn(16, 4, dtype=torch.float64)"
)
SPARSE = """
table = nn.Embedding(50, 4, sparse=True)
optimizer = optim.SparseAdam(table.parameters(), lr=0.1)
for step in range(1, 21):
    optimizer.zero_grad()
    table(torch.randint(10, (30,))).sin().sum().backward()
    optimizer.step()
"""


ONE_RUN = """
import os
from tinygrad_w2v.study.compare.files import Mirror
from tinygrad_w2v.study.compare.side import main
os.chdir(home.parent / "work")
Mirror(home).copy_folder()
os.chdir(Mirror(home).twin("."))
main(str(home), str(os.dup(pipe.fileno())), "main.py", "main.py")
"""


@pytest.fixture
def judge(tmp_path):
    """The two runs and their verdict, without the command: torch is imported once for them all."""
    processes = multiprocessing.get_context("forkserver")
    processes.set_forkserver_preload(["torch", "torch._dynamo"])

    def judge(script, fault=""):
        """`fault` runs first, and on our side only."""
        planted = f"if OURS: exec({dedent(fault)!r})\n" if fault else ""
        (tmp_path / "work").mkdir(exist_ok=True)
        (tmp_path / "work/main.py").write_text(HEADER + planted + dedent(script))
        runs = []
        for name, pipe in zip(["tinygrad_w2v", "torch"], processes.Pipe(duplex=False)):
            variables = {"home": tmp_path / name, "pipe": pipe}
            runs.append(processes.Process(target=exec, args=[ONE_RUN, variables], daemon=True))
            runs[-1].start()
            pipe.close()
        runs[0].join(300)
        for run in runs:
            run.kill()
        status, _, verdict = (tmp_path / "tinygrad_w2v/verdict").read_text("utf-8").partition(" ")
        return int(status), verdict + "\n"

    return judge


@pytest.fixture
def compare(tmp_path):
    def compare(script, *args, stdin="", header=HEADER):
        folder = tmp_path / "work"
        folder.mkdir(exist_ok=True)
        (folder / "main.py").write_text(header + dedent(script))
        done = subprocess.run(
            [sys.executable, "-m", "tinygrad_w2v", "compare", "main.py", *args],
            cwd=folder,
            env=os.environ | {"PYTHONPATH": str(ROOT)},
            input=stdin,
            capture_output=True,
            text=True,
            timeout=300,
        )
        return done.returncode, done.stdout, done.stderr

    return compare


def wrong_derivative(op, when="True", factor=1.01):
    return f"""
        op = torch.Tensor.{op.lower()}.op
        right = op.derivatives[0].formula
        op.derivatives[0].formula = lambda *args: right(*args) * ({factor} if {when} else 1)
    """


FAULTS = {
    "a derivative, at one step": (
        TRAINING,
        wrong_derivative("Tanh", "step == 4"),
        "Step 4 differs in the gradient of model.0.weight, seen at the backward pass in main.py:13",
    ),
    "an update that needs the optimizer's memory": (
        TRAINING + "    optimizer.param_groups[0]['dampening'] = 0.01 * OURS",
        "",
        "Step 2 differs in the updated model.0.weight, seen at the optimizer step in main.py:13",
    ),
    "a millionth, in float64": (
        IN_FLOAT64 + TRAINING,
        wrong_derivative("Tanh", "step == 2", 1.000001),
        "Step 2 differs in the gradient of model.0.weight",
    ),
    "a millionth, after double()": (
        DOUBLED,
        wrong_derivative("Tanh", factor=1.000001),
        "Step 1 differs in the gradient of model.0.weight",
    ),
    "one of many leaves": (
        "vectors = {str(i): torch.ones(1, requires_grad=True) for i in range(300)}\n"
        "vectors['299'].sin().backward()",
        wrong_derivative("Sin"),
        "Step 1 differs in the gradient of vectors['299']",
    ),
    "a layer in a list in a layer": (
        "corpus = [[(i, j) for i in range(99)] for j in range(999)]\n"
        "net = nn.Sequential(nn.Identity())\nnet[0].layers = [nn.Linear(2, 1)]\n"
        "net[0].layers[0](torch.ones(2)).sin().backward()",
        wrong_derivative("Sin"),
        "Step 1 differs in the gradient of net.0.layers[0].weight",
    ),
    "a starting value": (
        TRAINING,
        "torch.rand(1)",
        "Step 1 differs in the starting value of model.0.weight",
    ),
    "a forward value": (
        "w = torch.ones(2, requires_grad=True)\n(w.sum() + OURS / 100).backward()",
        "",
        "Step 1 differs in the loss, seen at the backward pass in main.py:7.\n"
        "  tinygrad_w2v: 2.01\n  torch:        2.0\n",
    ),
    "a step that comes from a mixin": (
        "class Step:\n    def step(self): w.data -= (1 + OURS) * w.grad\n"
        "class Mine(Step, torch.optim.Optimizer): pass\n"
        "w = torch.ones(2, requires_grad=True)\nw.sum().backward()\nMine([w], {}).step()",
        "",
        "Step 1 differs in the updated w, seen at the optimizer step",
    ),
    "a step inside a wrapper": (
        "class Mine(torch.optim.Optimizer):\n    def __init__(self): pass\n"
        "    def step(self): torch.optim.SGD([w], 1 + OURS).step()\n"
        "w = torch.ones(2, requires_grad=True)\nw.sum().backward()\nMine().step()",
        "",
        "Step 1 differs in the updated w, seen at the optimizer step",
    ),
    "an update by hand": ("WRONG = 2" + BY_HAND, "", "Step 2 differs in the updated weights['w']"),
    "the last update": ("WRONG = 4" + BY_HAND, "", "Step 4 differs in the updated weights['w']"),
    "a sparse gradient": (
        SPARSE,
        wrong_derivative("Sin", "step == 3"),
        "Step 3 differs in the gradient of table.weight",
    ),
    "a gradient on request": (
        "w = torch.randn(3, requires_grad=True)\ntorch.autograd.grad(w.sin().sum(), w)",
        wrong_derivative("Sin"),
        "Step 1 differs in the gradient of input 0",
    ),
    "a NaN": (
        "w = torch.ones(2, requires_grad=True)\n(w * 1).backward(torch.tensor([1, X]))".replace(
            "X", "torch.nan if OURS else 1.0"
        ),
        "",
        "Step 1 differs in the gradient of w",
    ),
    "a cut graph": (
        "a, b = (torch.ones(1, requires_grad=True) for _ in 'ab')\n"
        "(a + (b.detach() if OURS else b)).backward()",
        "",
        "Step 1 differs in the parameters of the backward pass",
    ),
    "a derivative that is always at its kink": (
        "w = torch.tensor([-1.0, 0, 1], requires_grad=True)\n"
        "for _ in range(30): w.relu().sum().backward()",
        "from tinygrad_w2v.tensors.families.elementwise import relu\n"
        "relu.derivatives[0].formula = lambda dy, y: dy",
        "Step 1 differs in the gradient of w",
    ),
    "fewer steps": (
        "w = torch.ones(1, requires_grad=True)\nfor _ in range(3 - OURS): w.backward()",
        "",
        "The runs part after 2 steps that agreed: next comes the end of the script on tinygrad_w2v",
    ),
    "a failure on torch": (
        "w = torch.ones(1, requires_grad=True)\nw.backward()\nassert OURS\nw.backward()",
        "",
        "The script failed on torch, after 1 step that agreed",
    ),
}


@pytest.mark.parametrize(("script", "fault", "expected"), FAULTS.values(), ids=FAULTS)
def test_a_fault_is_found_at_its_step_and_parameter(judge, script, fault, expected):
    status, verdict = judge(script, fault)
    assert verdict.startswith(expected) and status == 1


def test_the_same_scripts_agree_without_their_faults(judge):
    status, verdict = judge(TRAINING + SPARSE + "WRONG = 0" + BY_HAND)
    assert status == 0
    assert re.fullmatch(
        r"tinygrad_w2v and torch agree over 30 steps.\n"
        r"The largest difference is \S+e-0[678], in the .* at step \d+.\n",
        verdict,
    )


@pytest.mark.parametrize("script", [IN_FLOAT64 + TRAINING + SPARSE, DOUBLED], ids=["all", "double"])
def test_float64_agrees_within_its_own_rounding(judge, script):
    status, verdict = judge(script)
    assert status == 0 and "float32" not in verdict


@pytest.mark.parametrize(
    "data",
    [
        "torch.randn(99).double()",
        "torch.randn(99)",
        "torch.tensor(torch.randn(99).tolist(), dtype=torch.float64)",
        "torch.tensor(torch.randn(99), dtype=torch.float64)",
        "torch.from_numpy(torch.randn(99).numpy().astype(float))",
        "torch.zeros(99, dtype=torch.float64).copy_(torch.randn(99))",
        "nn.Embedding(1, 99).double().weight[0]",
        "nn.Embedding(1, 99).double().weight[0].detach()",
    ],
)
def test_float64_from_float32_is_allowed_its_rounding(judge, data):
    script = f"x = {data}\n(x * torch.ones(99, dtype=torch.float64).requires_grad_()).sum()"
    status, verdict = judge(script + ".backward()")
    assert status == 0 and "float32's rounding, which comes in at main.py:" in verdict


def test_rounding_is_no_fault(judge):
    status, verdict = judge("""
        # Chaos: each step is the logistic map, which doubles any difference.
        x = torch.rand(5, requires_grad=True)
        for _ in range(200):
            (4 * x**3 / 3 - 1.45 * x * x + 0 * x.sin()).sum().backward()
            x.data = (x - x.grad * (1 + OURS * 1e-7)).clamp(0.01, 0.99)
            x.grad = None

        # The bias cancels out, so its gradient is all rounding, and Adam takes full steps by it.
        layer, data = nn.Linear(4, 3), torch.randn(50, 4)
        optimizer = optim.Adam(layer.parameters(), lr=0.1, eps=1e-12)
        for _ in range(30):
            optimizer.zero_grad()
            y = layer(data)
            F.mse_loss(y - y.mean(0), data[:, :3]).backward()
            optimizer.step()

        # A value lands on either side of relu's kink.
        w = torch.tensor([1.0, 2.0], requires_grad=True)
        (w - torch.tensor([1 + (1e-7 if OURS else -1e-7), 0])).relu().sum().backward()

        w = torch.tensor([0.0, 1.0], requires_grad=True)
        w.log().sqrt().sum().backward()
    """)
    assert "agree over 232 steps" in verdict and "In 1 step, rounding put" in verdict
    assert status == 0


def test_a_kink_inside_a_function_is_a_kink(judge):
    status, verdict = judge("""
        class Ramp(torch.autograd.Function):
            @staticmethod
            def forward(ctx, x):
                ctx.mask = x.clone() > 0
                return x * ctx.mask

            @staticmethod
            def backward(ctx, grad):
                return grad * ctx.mask

        w = torch.tensor([1.0, 2.0], requires_grad=True)
        for near in 0, 0, 0, 1 + (1e-7 if OURS else -1e-7):
            Ramp.apply(w - torch.tensor([near, 0.0])).sum().backward()
    """)
    assert "In 1 step, rounding put" in verdict and status == 0


@pytest.mark.parametrize(
    "pick",
    [
        "F.max_pool1d(x[None], 2)",
        "F.max_pool2d(x.view(1, 2, 2), 2)",
        "F.adaptive_max_pool1d(x[None], 2)",
        "x.amax()",
        "(-x).amin()",
        "x.max(0).values",
    ],
)
@pytest.mark.parametrize("ours", [1 + 2e-7, 1], ids=["nearly", "exactly"])
def test_a_tie_for_the_largest_is_a_kink(judge, pick, ours):
    status, verdict = judge(f"""
        w = torch.tensor([0.0, 1.0, -1.0, -2.0], requires_grad=True)
        for rival in 0, 0, 0, {ours} if OURS else 1 - 2e-7:
            x = w + torch.tensor([rival, 0.0, 0.0, 0.0])
            {pick}.sum().backward()
    """)
    assert "In 1 step, rounding put" in verdict and status == 0


def test_pooling_with_no_tie_excuses_nothing(judge):
    script = """
        w = torch.tensor([[0.1, 0.2, -0.3, -0.4, -0.5, 0.6]], requires_grad=True)
        for step in range(1, 5):
            F.max_pool1d(w.sin().relu(), 3, stride=1, padding=1).sum().backward()
    """
    status, verdict = judge(script, wrong_derivative("Sin", "step == 3"))
    assert verdict.startswith("Step 3 differs in the gradient of w") and status == 1


def test_an_optimizer_may_be_copied_saved_or_extended(judge):
    status, verdict = judge("""
        import copy, pickle
        class Twice(optim.Adam):
            def step(self):
                super().step(), super().step()

        layer = nn.Linear(2, 1)
        for optimizer in optim.Adam(layer.parameters()), Twice(layer.parameters()):
            model = layer
            for clone in copy.deepcopy, lambda pair: pickle.loads(pickle.dumps(pair)), tuple:
                model(torch.ones(2)).backward()
                optimizer.step()
                model, optimizer = clone((model, optimizer))
    """)
    assert "agree over 6 steps" in verdict and status == 0


def test_a_gradient_at_the_optimum_is_all_rounding(judge):
    status, verdict = judge("""
        x, w = torch.randn(200, 30), (torch.randn(30) * 10).requires_grad_()
        F.mse_loss(x @ w, (x * w.detach()).sum(1), reduction="sum").backward()
    """)
    assert "agree over 1 step." in verdict and status == 0


def test_both_runs_get_the_same_chances_input_and_files(compare, tmp_path):
    (tmp_path / "work/out").mkdir(parents=True)
    (tmp_path / "work/out/model.pt").write_text("mine")
    (tmp_path / "above.txt").write_text("5")
    script = """
        import os, random, sys
        import numpy as np
        import tinygrad_w2v as torch
        import torch.nn.functional as F
        from tinygrad_w2v import nn, word2vec
        assert nn.functional is F and word2vec.tokenize("A b") == ["a", "b"]
        print("running on", torch.__name__, sys.argv[2:])

        numbers = [random.random(), random.Random().random(), np.random.rand(), hash("a") % 97]
        numbers += [np.random.default_rng().random(), np.random.RandomState().rand()]
        numbers += [float(input()), float(open("../above.txt").read()), torch.rand(1).item()]
        random.seed(), np.random.seed(), torch.seed()
        numbers += [random.random(), np.random.rand(), torch.rand(1).item()]
        w = torch.tensor(numbers, requires_grad=True)
        os.mkdir("new")
        for path in "out/model.pt", sys.argv[1]:
            torch.save(w.detach(), path)
            w.sum().backward()
            (w * torch.load(path)).sum().backward()
    """
    status, verdict, shown = compare(script, str(tmp_path / "far.pt"), "-h", stdin="3\n", header="")
    assert "agree over 4 steps" in verdict and status == 0
    assert shown.endswith("absolute paths, ../*\nrunning on torch ['-h']\n")
    assert not (tmp_path / "far.pt").exists()
    assert (tmp_path / "work/out/model.pt").read_text() == "mine"
    assert not (tmp_path / "work/new").exists()


def test_a_script_without_backward_does_not_agree(judge):
    status, verdict = judge("print(torch.ones(2))")
    assert verdict.startswith("Nothing was compared") and status == 2


def test_a_failure_on_our_side_shows_its_traceback(compare):
    status, verdict, shown = compare(
        "nn.Fold\nwhile True: torch.ones(1).requires_grad_().backward()"
    )
    assert verdict.startswith("The script failed on tinygrad_w2v, before step 1") and status == 1
    assert "tinygrad_w2v does not have torch.nn.Fold" in shown


def test_a_script_that_fails_on_both_does_not_agree(compare, tmp_path):
    status, verdict, shown = compare("torch.ones(1).requires_grad_().backward()\n1 / 0")
    assert (status, verdict) == (2, "The script failed on both, after 1 step that agreed.\n")
    assert shown.count("ZeroDivisionError") == 1 and f'"{tmp_path}/work/main.py", line 7' in shown


STEP = "w = torch.ones(2, requires_grad=True)\nw.sum().backward()\n"
WRITING = """
import bz2, os, pickle, shutil, tarfile, tempfile
from pathlib import Path
import numpy as np

folder = Path(FOLDER)
def saved(name):
    return torch.load(folder / name).tolist()

assert (folder / "a.pt").read_text() == "mine"
torch.save(w, folder / "a.pt")
torch.save(obj=w * 2, f=str(folder / "b.pt"))
with open(folder / "c.pt", "wb") as file:
    torch.save(w * 3, file)
torch.save(w * 4, folder / "draft")
os.replace(folder / "draft", folder / "d.pt")
shutil.copy2(folder / "d.pt", folder / "e.pt")
assert [saved(f"{name}.pt")[0] for name in "abcde"] == [1, 2, 3, 4, 4]

os.remove(folder / "f.pt")
assert not (folder / "f.pt").exists() and "f.pt" not in os.listdir(folder)
with open(folder / "g.pt", mode="a") as log:
    log.write(", and more")
assert (folder / "g.pt").read_text() == "mine, and more"
np.savetxt(folder / "h.pt", [1, 2])
assert np.loadtxt(folder / "h.pt").tolist() == [1, 2]
bz2.open(folder / "i.pt", "w").close(), tarfile.open(folder / "j.pt", "w").close()
assert "deep.pt" in [name for _, _, names in os.walk(folder) for name in names]
shutil.rmtree(folder / "old")
os.makedirs(folder / "old/new")
os.symlink("a.pt", folder / "latest.pt")
assert saved("latest.pt") == [1, 1] and os.listdir(folder / "old") == ["new"]
tempfile.NamedTemporaryFile(dir=folder).close()
open(os.devnull, "w").close()
os.chdir(folder)
torch.save(w, "k.pt")
"""


@pytest.mark.parametrize("place", ["../far", "ABSOLUTE", ".hidden", "link", "past/the/limit"])
def test_no_file_is_changed_wherever_it_is(judge, tmp_path, place):
    work = tmp_path / "work"
    folder = tmp_path / "far" if place in ("../far", "ABSOLUTE", "link") else work / place
    (folder / "old/deep").mkdir(parents=True)
    work.mkdir(exist_ok=True)
    (work / "link").symlink_to(folder)
    for number in range(2001 if place == "past/the/limit" else 0):
        (work / f"{number}.txt").touch()
    for name in [*"abcdefghijk", "old/deep/deep"]:
        (folder / f"{name}.pt").write_text("mine")
    before = sorted(folder.rglob("*"))

    status, verdict = judge(f"{STEP}FOLDER = {place.replace('ABSOLUTE', str(folder))!r}{WRITING}")
    assert status == 0, verdict
    assert sorted(folder.rglob("*")) == before
    assert {path.read_text() for path in folder.rglob("*.pt")} == {"mine"}


def test_what_a_subprocess_could_change_is_named_first(compare, tmp_path):
    (tmp_path / "work/.cache").mkdir(parents=True)
    (tmp_path / "work/log").write_text("mine")
    status, _, shown = compare(STEP + "import os; os.system('echo changed | tee log')")
    assert status == 0 and shown.endswith("to: absolute paths, ../*, .cache\nchanged\n")
    assert (tmp_path / "work/log").read_text() == "mine"


@pytest.mark.parametrize("seed", ["torch.manual_seed", "numpy.random.seed", "random.seed"])
def test_a_seed_that_changes_is_not_called_a_difference(judge, seed):
    status, verdict = judge(f"""
        import numpy, os, random
        {seed}(int.from_bytes(os.urandom(4)))
        w = torch.rand(9) + torch.tensor([numpy.random.rand() + random.random() for _ in range(9)])
        w.requires_grad_().sum().backward()
    """)
    assert status == 2 and "Give a fixed seed" in verdict


def test_what_is_left_out_is_said(judge):
    status, verdict = judge(f"""{STEP}import threading
torch.ones(1, requires_grad=True).backward()
(other := threading.Thread(target=w.sum().backward)).start(), other.join()""")
    assert status == 0 and "other threads were not" in verdict and "no variable" in verdict


def test_sigterm_leaves_no_process_and_no_copy(tmp_path):
    (scratch := tmp_path / "scratch").mkdir()
    (tmp_path / "main.py").write_text("import os; os.system('echo started; sleep 200')")
    with subprocess.Popen(
        [sys.executable, "-m", "tinygrad_w2v", "compare", "main.py"],
        cwd=tmp_path,
        env=os.environ | {"PYTHONPATH": str(ROOT), "TMPDIR": str(scratch)},
        stderr=subprocess.PIPE,
    ) as run:
        assert b"started\n" in run.stderr and list(scratch.iterdir())
        run.send_signal(signal.SIGTERM)
        run.communicate(timeout=60)  # the pipe stays open for as long as any descendant lives
    assert run.returncode == 143 and not list(scratch.iterdir())
