"""`tinygrad-w2v run`, with `python` itself as the oracle."""

import os
import subprocess
import sys
from pathlib import Path
from textwrap import dedent

import numpy as np
import pytest

import tinygrad_w2v

ROOT = Path(tinygrad_w2v.__file__).parent.parent
RUN = ["-m", "tinygrad_w2v", "run"]


@pytest.fixture
def python(tmp_path):
    def python(*args, script=None, stdin=""):
        if script is not None:
            (tmp_path / "code").mkdir(exist_ok=True)
            source = script if isinstance(script, bytes) else dedent(script).encode()
            (tmp_path / "code/main.py").write_bytes(source)
        done = subprocess.run(
            [sys.executable, *args],
            cwd=tmp_path,
            env=os.environ | {"PYTHONPATH": str(ROOT)},
            input=stdin,
            capture_output=True,
            text=True,
        )
        return done.returncode, done.stdout, done.stderr

    return python


AS_UNDER_PYTHON = {
    "surroundings": """
        "A docstring."
        import pickle, sys, __main__
        print(sorted(globals()), __name__, __file__, __doc__, __spec__, __package__)
        print(sys.argv, sys.path, input())
        class Point: pass
        print(type(pickle.loads(pickle.dumps(Point()))) is __main__.Point)
    """,
    "exit with a number": "import sys; sys.exit(3)",
    "exit with a message": "raise SystemExit('no data')",
    "exit with nothing": "exit()",
    "an error that other commands shorten": "def f():\n    open('absent')\nf()",
    "a chain of errors": "try:\n    1 / 0\nexcept Exception as e:\n    raise KeyError(2) from e",
    "a syntax error": "print(1)\nx = (",
    "its own excepthook": "import sys; sys.excepthook = lambda *e: print(e[2].tb_lineno)\n1 / 0",
    "work after the last line": """
        import atexit, sys, threading, time
        atexit.register(lambda: print(sys.argv, word))
        threading.Thread(target=lambda: (time.sleep(0.05), print(word))).start()
        word = "late"
    """,
    "closed output": "import sys; print(1); sys.stdout.close()",
    "saved on Windows": b"\xef\xbb\xbfprint(ascii('\xc3\xa9'))\r\n1 / 0\r\n",
    "a declared encoding": b"# coding: latin-1\nprint(ascii('\xe9'))",
}


@pytest.mark.parametrize("script", AS_UNDER_PYTHON.values(), ids=AS_UNDER_PYTHON)
def test_a_script_runs_as_under_python(python, script):
    command = ["code/main.py", "--", "-h", "--trace", "--version", "a b", ""]
    expected = python(*command, script=script, stdin="typed\n")
    assert python(*RUN, *command, stdin="typed\n") == expected


# -S hides every installed package, and links in the working folder bring numpy back.
@pytest.mark.parametrize("installed", [True, False], ids=["torch installed", "numpy alone"])
def test_every_spelling_gets_our_own_modules(python, tmp_path, installed):
    script = """
        import importlib, importlib.util
        assert importlib.util.find_spec("torch")
        import torch.nn.functional as F
        import torch, torch.optim.lr_scheduler, torch as th
        from torch import nn, Tensor
        from torch.nn import *
        from torch.nn.parameter import Parameter
        from torch.utils.data import Dataset
        import helper
        import tinygrad_w2v as ours

        assert torch is th is ours is __import__("torch.nn") is helper.late()
        assert F is ours.nn.functional and F.__spec__.name == "tinygrad_w2v.nn.functional"
        assert nn is ours.nn is importlib.import_module("torch.nn")
        assert (Tensor, Parameter, Linear) == (ours.Tensor, nn.Parameter, nn.Linear)
        assert Dataset is ours.utils.data.Dataset and helper.SGD is ours.optim.SGD
        print(torch.ones(2))
    """
    python("-V", script=script)
    (tmp_path / "code/helper.py").write_text(
        "from torch.optim import SGD\ndef late():\n    import torch\n    return torch\n"
    )
    if not installed:
        for folder in Path(np.__file__).parent.parent.glob("numpy*"):
            (tmp_path / folder.name).symlink_to(folder)
        assert "No module named 'torch'" in python("-S", "-c", "import torch")[2]
    flags = [] if installed else ["-S"]
    assert python(*flags, *RUN, "code/main.py") == (0, "tensor([1., 1.])\n", "")


@pytest.mark.parametrize(
    ("line", "missing"),
    [
        ("import torch.distributed.rpc", "torch.distributed"),
        ("from torch.utils.cpp_extension import load", "torch.utils.cpp_extension"),
        ("from torch.nn import Fold", "torch.nn.Fold"),
        ("from torch import jit", "torch.jit"),
        ("import torch.cuda.amp", "torch.cuda.amp"),
        ("from torch.optim.lr_scheduler import CyclicLR", "torch.optim.lr_scheduler.CyclicLR"),
    ],
)
def test_what_is_missing_is_named(python, line, missing):
    script = f"try:\n    {line}\nexcept ImportError as error:\n    print(error)"
    expected = f"tinygrad_w2v does not have {missing}\n"
    assert python(*RUN, "code/main.py", script=script) == (0, expected, "")


def test_libraries_that_look_for_torch_keep_working(python):
    script = """
        import torch
        from matplotlib.figure import Figure
        from scipy.cluster.vq import whiten
        from scipy.special import softmax
        x = torch.tensor([1.0, 3.0])
        print(Figure().add_subplot().plot(x, x * x)[0].get_ydata(), softmax(x * 0), whiten(x))
    """
    assert python(*RUN, "code/main.py", script=script)[:2] == (0, "[1. 9.] [0.5 0.5] [1. 3.]\n")


def test_a_missing_script_is_one_line(python):
    assert python(*RUN, "a.py") == (1, "", "tinygrad-w2v: a.py: No such file or directory\n")
    status, _, message = python(*RUN)
    assert status == 2 and "required: SCRIPT" in message
