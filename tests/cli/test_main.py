import os
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from types import SimpleNamespace

import pytest
from gensim.test.utils import datapath

import tinygrad_w2v
from tinygrad_w2v import cli
from tinygrad_w2v.compat.files import atomic_write
from tinygrad_w2v.compat.version import __version__

ROOT = Path(tinygrad_w2v.__file__).parent.parent
SIMILAR = ["-m", "tinygrad_w2v", "similar", datapath("lee_fasttext.vec"), "man"]
posix_only = pytest.mark.skipif(os.name != "posix", reason="needs a POSIX shell and signals")


def shell(line, folder, **variables):
    """Run a line in which `w2v` is the command, and v.txt a small file of vectors."""
    (folder / "v.txt").write_text("кот 1 0\nпёс 1 1\n", "utf-8")
    env = os.environ | {"PYTHONPATH": str(ROOT), "PYTHON": sys.executable} | variables
    script = f'w2v() {{ "$PYTHON" -m tinygrad_w2v "$@"; }}; {line}'
    return subprocess.run(["sh", "-c", script], cwd=folder, env=env, capture_output=True)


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
    text = " ".join(capsys.readouterr().out.split())
    assert "PyTorch's training loop on numpy" in text and "word2vec" in text and "similar" in text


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


@posix_only
@pytest.mark.parametrize("output", ["- >>", "/dev/stdout >>", "/dev/fd/3 3>>"])
def test_vectors_are_appended_to_a_log(tmp_path, output):
    line = f"echo old > log; w2v convert v.txt v.vec; w2v convert v.txt {output} log"
    assert shell(line, tmp_path).returncode == 0
    assert (tmp_path / "log").read_bytes() == b"old\n" + (tmp_path / "v.vec").read_bytes()
    assert sorted(os.listdir(tmp_path)) == ["log", "v.txt", "v.vec"]


@posix_only
@pytest.mark.parametrize(
    ("line", "status", "message"),
    [
        ("w2v convert v.txt v.bin >&- 2>&- <&- && test -s v.bin", 0, b""),
        ("w2v similar v.txt moon 2>&-", 1, b""),
        ("w2v convert v.txt - >&-", 1, b"standard output is closed"),
        ("w2v convert v.txt /dev/stdout >&-", 1, b"cannot write /dev/stdout"),
    ],
)
def test_closed_streams(tmp_path, line, status, message):
    done = shell(line, tmp_path)
    assert (done.returncode, done.stdout) == (status, b"")
    assert message in done.stderr and done.stderr.count(b"\n") == bool(message)


def test_a_message_that_nobody_reads_changes_no_result(tmp_path):
    (tmp_path / "v.txt").write_text("a 1 0\na 0 1\n")  # the repeat is reported
    reader, writer = os.pipe()
    os.close(reader)
    command = [*SIMILAR[:2], "convert", tmp_path / "v.txt", tmp_path / "v.bin"]
    done = subprocess.run([sys.executable, *command], cwd=ROOT, stderr=writer)
    os.close(writer)
    assert done.returncode == 0 and (tmp_path / "v.bin").exists()


@posix_only
def test_letters_that_the_terminal_lacks_print_as_escapes(tmp_path):
    done = shell("w2v similar v.txt кот", tmp_path, PYTHONIOENCODING="cp1252")
    assert done.stdout.decode("unicode_escape") == "пёс\t0.707107\n"


@posix_only
@pytest.mark.parametrize("name", ["SIGTERM", "SIGHUP"])
def test_a_signal_leaves_no_draft(monkeypatch, tmp_path, name):
    def handler(arguments):
        with atomic_write(tmp_path / "v.txt"):
            assert signal.getsignal(stop) != signal.SIG_DFL  # or it would end the tests
            signal.raise_signal(stop)

    stop = getattr(signal, name)
    usual = signal.signal(stop, signal.SIG_DFL)
    with pytest.raises(SystemExit, match=str(128 + stop)):
        run_handler(monkeypatch, handler)
    assert not os.listdir(tmp_path)
    assert signal.signal(stop, usual) == signal.SIG_DFL


@posix_only
def test_a_script_keeps_pythons_signals_and_streams(tmp_path):
    code = "import signal, sys; print(signal.getsignal(signal.SIGTERM), sys.stdout.errors)"
    (tmp_path / "s.py").write_text(code)
    ours, pythons = shell('w2v run s.py; "$PYTHON" s.py', tmp_path).stdout.splitlines()
    assert ours == pythons


def test_a_command_runs_in_any_thread(monkeypatch):
    with ThreadPoolExecutor() as pool:
        assert pool.submit(run_handler, monkeypatch, lambda arguments: 3).result() == 3
