import os
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest
from gensim.test.utils import datapath

import tinygrad_w2v
from tinygrad_w2v import cli
from tinygrad_w2v.compat.version import __version__

ROOT = Path(tinygrad_w2v.__file__).parent.parent
SIMILAR = ["-m", "tinygrad_w2v", "similar", datapath("lee_fasttext.vec"), "man"]


def run_handler(monkeypatch, handler):
    def add_commands(subparsers):
        subparsers.add_parser("try").set_defaults(handler=handler)

    monkeypatch.setattr(cli, "COMMAND_MODULES", [SimpleNamespace(add_commands=add_commands)])
    return cli.main(["try"])


@pytest.mark.parametrize(
    ("error", "status", "message"),
    [
        (ValueError("two\nlines"), 1, "tinygrad-w2v: two lines\n"),
        (FileNotFoundError(2, "No such file", "a.txt"), 1, "tinygrad-w2v: a.txt: No such file\n"),
        (OSError(28, "No space"), 1, "tinygrad-w2v: No space\n"),
        (ImportError("no extra"), 1, "tinygrad-w2v: no extra\n"),
        (MemoryError(), 1, "tinygrad-w2v: out of memory\n"),
        (FloatingPointError("diverged"), 1, "tinygrad-w2v: diverged\n"),
        (KeyboardInterrupt(), 130, ""),
    ],
)
def test_a_mistake_is_one_line_and_ctrl_c_none(monkeypatch, capsys, error, status, message):
    def handler(arguments):
        raise error

    assert run_handler(monkeypatch, handler) == status
    assert capsys.readouterr() == ("", message)


def test_a_handler_may_return_the_status(monkeypatch):
    assert run_handler(monkeypatch, lambda arguments: 3) == 3


@pytest.mark.parametrize("argv", [["nonsense"], ["similar"], ["similar", "v", "w", "-n", "0"]])
def test_wrong_usage_is_one_line(capsys, argv):
    with pytest.raises(SystemExit, match="2"):
        cli.main(argv)
    assert capsys.readouterr().err.count("\n") == 1


def test_version_and_help(capsys):
    with pytest.raises(SystemExit, match="0"):
        cli.main(["--version"])
    assert capsys.readouterr().out == f"tinygrad-w2v {__version__}\n"
    assert cli.main([]) == 0
    assert "similar" in capsys.readouterr().out


def test_a_closed_pipe_ends_quietly():
    reader, writer = os.pipe()
    os.close(reader)
    done = subprocess.run(
        [sys.executable, *SIMILAR], cwd=ROOT, stdout=writer, stderr=subprocess.PIPE
    )
    os.close(writer)
    assert (done.returncode, done.stderr) == (141, b"")


def test_a_query_does_not_import_matplotlib():
    command = [sys.executable, "-X", "importtime", *SIMILAR]
    imports = subprocess.run(command, cwd=ROOT, capture_output=True, check=True).stderr
    assert b"numpy" in imports and b"matplotlib" not in imports


def test_a_missing_script_is_not_reported_as_a_difference(tmp_path, capsys):
    assert cli.main(["compare", str(tmp_path / "absent.py")]) == 2
    assert "absent.py: No such file" in capsys.readouterr().err
