"""Whole programs, in the styles that real ones have, print the same here as on torch."""

import os
import re
import runpy
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
PROGRAMS = sorted(ROOT.glob("tests/programs/*.py"))
COURSE = [ROOT / "examples/char_lstm.py", ROOT / "examples/gpt.py"]
EXAMPLES = [ROOT / "examples/negative_sampling.py", ROOT / "examples/cbow.py"]
FRACTION = re.compile(r"(\d+\.\d+(?:e[-+]\d+)?)")


def output(folder, *command):
    folder.mkdir()
    environment = os.environ | {"PYTHONPATH": str(ROOT), "OMP_NUM_THREADS": "1"}
    done = subprocess.run(
        [sys.executable, *command], cwd=folder, env=environment, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.mark.parametrize("program", PROGRAMS + EXAMPLES + COURSE, ids=lambda path: path.stem)
def test_a_program_prints_the_same_on_both(program, tmp_path, monkeypatch, capsys):
    for_torch = tmp_path / "program.py"
    for_torch.write_text(re.sub(r"tinygrad_w2v(?!\.word2vec)", "torch", program.read_text()))
    monkeypatch.chdir(tmp_path)
    runpy.run_path(str(for_torch), run_name="__main__")  # in this process: torch is slow to import
    theirs = FRACTION.split(capsys.readouterr().out)
    ours = FRACTION.split(output(tmp_path / "ours", "-m", "tinygrad_w2v", "run", program))

    assert len(theirs) > 1 and ours[::2] == theirs[::2]  # all the text, and whole numbers
    for our, their in zip(ours[1::2], theirs[1::2]):
        digits, _, exponent = their.partition(".")[2].partition("e")
        last_digit = 10.0 ** (int(exponent or 0) - max(len(digits), 3))  # may round either way
        assert float(our) == pytest.approx(float(their), rel=1e-5, abs=1.01 * last_digit)


@pytest.mark.parametrize("name", ["names_mlp", "tagger", "convnet", "char_lstm", "gpt"])
def test_compare_agrees_on_a_course(name, tmp_path):
    (program,) = (path for path in PROGRAMS + COURSE if path.stem == name)
    report = output(tmp_path / name, "-m", "tinygrad_w2v", "compare", program)
    assert "tinygrad_w2v and torch agree over" in report


def test_the_word2vec_examples_learn(tmp_path):
    sampling, cbow = (output(tmp_path / example.stem, example) for example in EXAMPLES)
    nearest = dict(re.findall(r"nearest to (\w+): (\w+)", sampling))
    assert nearest == {"sun": "moon", "cat": "dog", "bread": "cake"}
    assert "then the ___ climbs over: moon" in cbow
