"""Notebooks: under `run` and `compare`, and in a real Jupyter kernel with `%load_ext`."""

import os
import subprocess
import sys
from pathlib import Path

import nbformat
import pytest
from nbclient import NotebookClient
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

ROOT = Path(__file__).parents[2]
ENVIRONMENT = os.environ | {"PYTHONPATH": str(ROOT)}
MODEL = """import torch
model = torch.nn.Linear(2, 1)
optimizer = torch.optim.SGD(model.parameters(), lr=0.1)"""
FORGETFUL = """for _ in range(5):
    model(torch.ones(2)).backward()
    optimizer.step()"""


def notebook(*sources):
    cells = [new_markdown_cell("# A lesson"), new_code_cell(""), *map(new_code_cell, sources)]
    return new_notebook(cells=cells)


@pytest.fixture
def command(tmp_path):
    (tmp_path / "course").mkdir()

    def command(words, *sources):
        if sources:
            nbformat.write(notebook(*sources), tmp_path / "course/a.ipynb")
        words = [sys.executable, "-m", "tinygrad_w2v", *words.split(), "course/a.ipynb"]
        done = subprocess.run(words, cwd=tmp_path, env=ENVIRONMENT, capture_output=True, text=True)
        return done.returncode, done.stdout, done.stderr

    return command


def in_a_kernel(*sources):
    """What each cell printed, or its error."""
    book = notebook(*sources)
    NotebookClient(book, allow_errors=True, timeout=200).execute(env=ENVIRONMENT)
    return [
        "".join(output.get("text", output.get("evalue", "")) for output in cell.outputs)
        for cell in book.cells[2:]
    ]


def test_cells_run_in_the_notebooks_folder_without_their_magics(command, tmp_path):
    (tmp_path / "course/data.txt").write_text("data")
    assert command(
        "run",
        "%load_ext tinygrad_w2v\n%matplotlib inline\nimport torch\ntorch.sum?\n?torch.sum",
        "%%time\nx = (7\n% 4)\ntext = '''\n%time\n!ls'''",
        "\n%%capture out\r\n%time y = x + 1\r\nz = %time y + 1",
        "%%timeit -n 3 -r1\nfor _ in 'a':\n    %timeit -q print(x, y, z, text.split())",
        "%%html\n<b>it's bold</b>",
        "%%markdown\n# It's a heading",
        "%matplotlib inline\nimport os\nfrom __future__ import division, print_function  # old",
        "  display(torch.__name__, open('data.txt').read())",
    ) == (0, "3 4 5 ['%time', '!ls']\ntinygrad_w2v data\n", "")


def test_a_future_import_holds_for_the_later_cells_as_in_a_kernel(command):
    show = "def f(x: {}): pass\nprint(f.__annotations__)"
    future = "import os\nfrom __future__ import (\n    division, annotations\n)"
    quoted = "print('''\nfrom __future__ import division\n''')"
    cells = show.format("int"), future, quoted, show.format("Later")
    assert command("run", *cells) == (0, "".join(in_a_kernel(*cells)), "")


def test_the_suffix_may_be_in_capitals(tmp_path):
    nbformat.write(notebook("display(1)"), tmp_path / "A.IPYNB")
    words = [sys.executable, "-m", "tinygrad_w2v", "run", "A.IPYNB"]
    assert subprocess.check_output(words, cwd=tmp_path, env=ENVIRONMENT, text=True) == "1\n"


def test_no_shell_line_is_run_and_each_is_named(command, tmp_path):
    cells = "!touch a \\\n  b\nif True:\n    !echo it's > c\nprint(1)", "%%bash\ntouch d"
    status, printed, shown = command("run", *cells, "pip install torch\nnames = !touch e")
    assert (status, printed) == (0, "1\n") and shown.count("passed over") == 5
    assert "cell 2: passed over `%%bash`" in shown
    assert [path.name for path in tmp_path.rglob("*")] == ["course", "a.ipynb"]


def test_a_traceback_names_the_cells_and_shows_their_lines(command):
    status, _, shown = command("run", "def f():\n    return 1 / 0", "%%time\nf()", "print(")
    assert status == 1 and "script.py" not in shown
    assert 'a.ipynb, cell 2", line 2, in <module>\n    f()' in shown
    assert 'a.ipynb, cell 1", line 2, in f\n    return 1 / 0' in shown
    status, printed, shown = command("run", "print(1)", "%matplotlib inline\nprint(")
    assert (status, printed) == (1, "1\n") and 'cell 2", line 2\n    print(' in shown


def test_a_finding_and_a_trace_name_the_cell(command):
    status, printed, shown = command("run --check --trace", MODEL, FORGETFUL)
    assert status == 1 and "backward pass at a.ipynb, cell 2:2" in printed
    assert "a.ipynb, cell 2:2: zero_grad() is forgotten" in shown


def test_compare_names_the_cell_and_keeps_the_files(command, tmp_path):
    differing = "(model(torch.ones(2)) + len(torch.__name__)).backward()"
    cells = "%load_ext tinygrad_w2v", MODEL, FORGETFUL, "torch.save(1, 'a.pt')", differing
    status, verdict, _ = command("compare", *cells)
    assert status == 1 and not list(tmp_path.rglob("a.pt"))
    assert "Step 6 differs in the loss, seen at the backward pass in a.ipynb, cell 5:1" in verdict


@pytest.mark.parametrize(
    "text", ["", "[]", '{"worksheets": []}', '{"cells": [{"cell_type": "Code"}]}']
)
@pytest.mark.parametrize("words, expected", [("run", 1), ("compare", 2)])
def test_what_is_not_a_notebook_gets_one_line(command, tmp_path, text, words, expected):
    (tmp_path / "course/a.ipynb").write_text(text)
    status, _, shown = command(words)
    assert status == expected and "is not a notebook" in shown and shown.count("\n") == 1


def test_the_extension_makes_torch_ours_in_a_kernel():
    checked = "with study.check() as found:\n    " + FORGETFUL.replace("\n", "\n    ")
    printed = in_a_kernel(
        "%load_ext tinygrad_w2v",
        f"{MODEL}\nimport torch.nn.functional as F\nprint(F.__name__)",
        "%reload_ext tinygrad_w2v\nfrom tinygrad_w2v import study",
        f"{checked}\nprint(found)",
    )
    assert printed[:3] == ["", "tinygrad_w2v.nn.functional\n", ""]
    assert printed[3].startswith("cell In[4]:3: zero_grad() is forgotten")


def test_the_extension_refuses_once_the_real_torch_is_loaded():
    printed = in_a_kernel("import torch", "%load_ext tinygrad_w2v", "import torch; print(torch)")
    assert "the real torch is already loaded: restart" in printed[1]
    assert printed[2].startswith("<module 'torch'")
