"""`tinygrad-w2v run` with --trace and --check, on unchanged torch scripts."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
SCRIPT = """import torch
model = torch.nn.Linear(2, 1)
optimizer = torch.optim.SGD(model.parameters(), lr=0.1)
for _ in range(5):
    model(torch.ones(2)).backward()
    optimizer.step()
"""
CLEARING = "    optimizer.zero_grad()\n"


@pytest.fixture
def run(tmp_path):
    def run(source, *options, **variables):
        (tmp_path / "script.py").write_text(source)
        command = [sys.executable, "-m", "tinygrad_w2v", "run", *options, "script.py"]
        env = os.environ | {"PYTHONPATH": str(ROOT), "MPLBACKEND": "agg"} | variables
        return subprocess.run(command, cwd=tmp_path, env=env, capture_output=True, text=True)

    return run


@pytest.mark.parametrize("encoding", ["utf-8", "ascii"])
def test_trace_shows_the_first_step_only(run, encoding):
    result = run(SCRIPT + CLEARING, "--trace", PYTHONIOENCODING=encoding)
    assert (result.returncode, result.stderr) == (0, "")
    for phrase in "backward pass at script.py:5", "SGD.step()", "model.bias.grad: size 1":
        assert result.stdout.count(phrase) == 1


def test_plain_run_does_not_load_the_study_tools(run):
    loaded = run("import sys; print(*sys.modules)").stdout.split()
    assert "tinygrad_w2v.running.script" in loaded and "tinygrad_w2v.study" not in loaded


def test_trace_says_when_nothing_was_trained(run):
    assert "No backward pass" in run("import torch", "--trace").stdout


@pytest.mark.parametrize("options", [["--check"], ["--check", "--trace"]])
def test_check_reports_once_and_fails(run, options):
    result = run(SCRIPT + "raise SystemExit(0)", *options)
    assert result.returncode == 1 and "Fix" not in result.stdout
    assert result.stderr.count("script.py:5: zero_grad() is forgotten") == 1


def test_check_explains_a_crash(run):
    source = """import torch
w = torch.ones(1, requires_grad=True)
for _ in range(2):
    (w * w).backward()
    w = w - 0.1 * w.grad
"""
    result = run(source, "--check")
    assert result.returncode == 1 and "TypeError" in result.stderr
    assert "script.py:5: an update makes a new tensor" in result.stderr


def test_check_keeps_the_scripts_own_status(run):
    result = run(SCRIPT + CLEARING + "raise SystemExit(3)", "--check")
    assert (result.returncode, result.stderr) == (3, "")


@pytest.mark.parametrize("path", sorted(ROOT.glob("examples/*.py")), ids=lambda path: path.name)
def test_examples_are_clean(run, path):
    result = run(path.read_text(encoding="utf-8"), "--check")
    assert result.returncode == 0, result.stderr
