"""The four skip-gram stages in examples/: on us, on torch, and against the reference run."""

import ast
import re
from pathlib import Path

import numpy as np
import pytest

STAGES = sorted((Path(__file__).parents[1] / "examples").glob("[1-4]_*.py"))
REFERENCE = """163.826069 99.743420 74.266758 61.622428 55.069703 51.668718 49.764288 48.485314
47.518749 46.749494 46.121827 45.599638 45.158185 44.777680 44.444970 44.150124
43.886807 43.649948 43.436215 43.242723""".split()


def iterations(path, library):
    """Run a stage, and give the loss, gradients and weights after each turn of its loop."""
    source = re.sub(r"tinygrad_w2v(?!\.word2vec)", library, path.read_text())
    tree, names, history = ast.parse(source), {}, []

    def record():
        if "grad_w1" in names:
            arrays = [names[name].copy() for name in ("grad_w1", "grad_w2", "w1", "w2")]
        else:
            weights = list(names["model"].parameters())
            tensors = [weight.grad for weight in weights] + weights
            arrays = [tensor.detach().numpy().copy() for tensor in tensors]
            arrays = [array.T for array in arrays] if "loss" in names else arrays
        history.append([names["err"].item(), *arrays])

    (loop,) = (node for node in tree.body if isinstance(node, ast.For))
    loop.body += ast.parse("record()").body
    names["record"] = record
    exec(compile(tree, path.name, "exec"), names)
    return history


@pytest.mark.parametrize("library", ["tinygrad_w2v", "torch"])
@pytest.mark.parametrize("path", STAGES, ids=lambda path: path.stem)
def test_each_stage_gives_the_reference_run(path, library, capsys):
    history = iterations(path, library)
    *losses, check = capsys.readouterr().out.splitlines()
    assert losses == REFERENCE
    assert check == "likeliest around quick: ['brown', 'fox', 'the']"
    for iteration, by_hand in zip(history, iterations(STAGES[0], library), strict=True):
        for actual, expected in zip(iteration, by_hand, strict=True):
            np.testing.assert_allclose(actual, expected, rtol=1e-9, atol=1e-11)
