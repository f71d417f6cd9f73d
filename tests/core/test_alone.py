"""The core stands alone, stays small, and gives torch's numbers."""

import ast
import json
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import torch

from tinygrad_w2v import core
from tinygrad_w2v.core.ops import op

FOLDER = Path(core.__file__).parent

FOX = """
import numpy as np

words = [0, 1, 2, 3, 4, 5, 0, 6, 7]
pairs = [(words[i], words[j]) for i in range(9) for j in range(9) if 0 < abs(i - j) <= 2]
x, y = (Tensor(np.eye(8)[list(side)]) for side in zip(*pairs))

class SkipGram(Module):
    def __init__(self):
        super().__init__()
        random = np.random.RandomState(0)
        self.w1 = Parameter(Tensor(random.randn(8, 10)))
        self.w2 = Parameter(Tensor(random.randn(10, 8)))

    def forward(self, x):
        return (x @ self.w1 @ self.w2).softmax(1)

model, losses = SkipGram(), []
optim = SGD(model.parameters(), lr=0.05)
for _ in range(20):
    err = -(model(x).log() * y).sum()
    model.zero_grad()
    err.backward()
    optim.step()
    losses.append(err.item())
"""


def fox_names(torch):
    nn = torch.nn
    return dict(Tensor=torch.tensor, Parameter=nn.Parameter, Module=nn.Module, SGD=torch.optim.SGD)


def test_a_copy_of_the_folder_trains_the_fox_sentence_to_torchs_losses(tmp_path):
    shutil.copytree(FOLDER, tmp_path / "core")
    program = (
        "import sys; sys.modules['tinygrad_w2v'] = None\n"  # so that importing it would fail
        f"from core import SGD, Module, Parameter, Tensor\n{FOX}\nprint(losses)"
    )
    printed = subprocess.check_output([sys.executable, "-c", program], cwd=tmp_path)
    exec(FOX, names := fox_names(torch))
    assert json.loads(printed) == pytest.approx(names["losses"], rel=1e-12)


def lines_of_code(path):
    lines = path.read_text(encoding="utf-8").splitlines()
    for node in ast.walk(ast.parse("\n".join(lines))):
        if isinstance(node, (ast.Module, ast.ClassDef, ast.FunctionDef)) and ast.get_docstring(
            node
        ):
            for number in range(node.body[0].lineno - 1, node.body[0].end_lineno):
                lines[number] = ""
    return sum(bool(line.strip()) and not line.strip().startswith("#") for line in lines)


def test_it_stays_within_300_lines_of_code():
    assert 100 < sum(map(lines_of_code, FOLDER.rglob("*.py"))) <= 300


@pytest.mark.parametrize(
    "other", [(2, 3), (3,), (2, 1), (), (4, 1, 3), (1, 1)], ids=lambda shape: str(shape)
)
def test_broadcast_and_reused_values_get_torchs_gradients(other):
    random = np.random.default_rng(0)
    arrays = [random.uniform(1, 2, shape) for shape in ((2, 3), other)]
    grads = []
    for make in core.Tensor, torch.tensor:
        a, b = (make(array, requires_grad=True) for array in arrays)
        for _ in range(2):
            shared = a * b + b
            (shared.softmax(0) * shared.log() + -a).sum().backward()
        grads.append(
            [np.array(x.grad._array if make is core.Tensor else x.grad.numpy()) for x in (a, b)]
        )
    for ours, theirs in zip(*grads):
        np.testing.assert_allclose(ours, theirs, rtol=1e-10, strict=True)


def test_no_grad_records_nothing_and_a_shared_parameter_is_listed_once():
    model = core.Module()
    model.inner = core.Module()
    model.w = model.inner.w = core.Parameter(core.Tensor(2.0))
    assert list(model.parameters()) == [model.w]
    with core.no_grad(), pytest.raises(RuntimeError, match="requires a grad"):
        model.w.log().backward()
    model.w.log().backward()
    assert model.w.grad.item() == 0.5


def test_a_formula_of_the_wrong_shape_or_for_the_wrong_argument_is_refused():
    @op(x=lambda dy: dy)
    def transpose(x):
        return x.T

    x = core.Tensor(np.ones((2, 3)), requires_grad=True)
    with pytest.raises(RuntimeError, match=r"shape \(3, 2\), in place of \(2, 3\)"):
        x._apply(transpose, [x]).sum().backward()
    with pytest.raises(TypeError, match="first"):
        op(b=lambda dy: dy)(lambda a, b: a + b)
