import io
import re
import resource
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pytest
from gensim.models import KeyedVectors

import tinygrad_w2v
from tinygrad_w2v import word2vec
from tinygrad_w2v.cli import main

TEXT = "The sun rises in the east.\nThe sun sets in the west.\n"
ROOT = Path(tinygrad_w2v.__file__).parents[1]


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PYTHONPATH", str(ROOT))
    Path("notes.txt").write_text(TEXT)


def test_no_argument_trains_on_the_article_and_draws_it(capsys):
    assert main(["train", "--plot", "sun.svg"]) == 0
    printed = capsys.readouterr()
    losses = [float(loss) for loss in re.findall(r"loss (\S+)", printed.err)]
    assert len(losses) > 5
    assert losses == sorted(losses, reverse=True)
    assert "--dim 3 " in printed.err
    assert "sunrise: sunset" in printed.out
    assert ">sunrise<" in Path("sun.svg").read_text()
    assert ">dimension 3<" in Path("sun.svg").read_text()


def test_gensim_and_similar_read_what_is_written(capsys):
    assert main(["train", "notes.txt", "-o", "notes.vec", "--quiet"]) == 0
    assert capsys.readouterr() == ("", "")
    loaded, expected = KeyedVectors.load_word2vec_format("notes.vec"), word2vec.train("notes.txt")
    assert loaded.index_to_key == expected.words == "the sun in rises east sets west".split()
    assert np.array_equal(loaded.vectors, expected.vectors)
    assert main(["similar", "notes.vec", "East", "-n", "1"]) == 0
    assert capsys.readouterr().out.split()[0] == loaded.most_similar("east")[0][0]


def test_standard_input_serves_every_epoch(monkeypatch):
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(TEXT.encode())))
    options = ["--negative", "2", "--epochs", "3"]
    assert main(["train", "notes.txt", *options, "-o", "file.bin"]) == 0
    assert main(["train", *options, "-o", "pipe.bin", "-"]) == 0
    assert Path("pipe.bin").read_bytes() == Path("file.bin").read_bytes()


def test_a_run_that_saves_nothing_says_so_first(capsys):
    assert main(["train", "notes.txt", "--epochs", "1"]) == 0
    assert "will not be saved" in capsys.readouterr().err.splitlines()[0]


@pytest.mark.parametrize(
    ("content", "arguments", "message"),
    [
        (b"", ["no such file"], "no such file: No such file"),
        (b"", ["."], "replace the input"),
        (b"", ["notes.txt", "--field", "text"], "--field needs"),
        (b"", ["notes.txt", "--start", "old.vec"], "replace the input"),
        (b"", ["notes.txt", "-o", "notes.npy"], "formats are"),
        (b"", ["bad.txt"], "empty"),
        (b"... !!!", ["bad.txt"], "empty"),
        (b"sun", ["bad.txt"], "no pair"),
        (b"caf\xe9 noir", ["bad.txt"], "bad.txt is not utf-8 text.*--encoding"),
        (b"", ["notes.txt", "--min-count", "9"], "--min-count 9"),
        (b"", ["notes.txt", "--dim", "0"], "--dim"),
        (b"", ["notes.txt", "--dim", "10000000000000"], "memory"),
        (b"", ["notes.txt", "--lr", "1e30", "--quiet"], "diverged"),
        (b"", ["notes.txt", "--plot", "sun.bmp"], "sun.bmp"),
        (b"", ["notes.txt", "--plot", "nowhere/sun.png"], "nowhere"),
        (b"", ["notes.txt", "-o", "nowhere/notes.vec"], "nowhere"),
        (b"", ["notes.txt", "-o", ""], "not the name of a file"),
        (b"", ["notes.txt", "-o", "./notes.txt"], "replace the input"),
        (b"", ["notes.txt", "--checkpoint", "notes.txt"], "replace the input"),
        (b"", ["notes.txt", "--checkpoint", "./old.vec"], "named twice"),
        (b"", ["notes.txt", "-o", "a.tsv", "--checkpoint", "a_metadata.tsv"], "named twice"),
        (b"", ["notes.txt", "--checkpoint", "-"], "--checkpoint needs a file"),
        (b"", ["notes.txt", "--checkpoint", "/dev/stdout"], "--checkpoint needs a file"),
        (b"", ["notes.txt", "--checkpoint", "a.png", "--plot", "a.png"], "named twice"),
        (b"junk", ["notes.txt", "--checkpoint", "bad.txt"], "not a checkpoint"),
    ],
)
def test_a_mistake_gets_one_line_and_damages_nothing(capsys, content, arguments, message):
    Path("bad.txt").write_bytes(content)
    Path("old.vec").write_text("precious")
    before = {path: path.read_bytes() for path in Path().iterdir()}
    assert main(["train", "-o", "old.vec", *arguments]) == 1
    (line,) = capsys.readouterr().err.splitlines()
    assert re.search(message, line)
    assert {path: path.read_bytes() for path in Path().iterdir()} == before


def test_the_output_may_not_be_the_file_on_standard_input():
    command = [sys.executable, "-m", "tinygrad_w2v", "train", "-", "-o", "notes.txt"]
    with open("notes.txt") as file:
        result = subprocess.run(command, stdin=file, capture_output=True, text=True)
    assert "replace the input" in result.stderr
    assert Path("notes.txt").read_text() == TEXT


def test_a_missing_plot_extra_is_found_before_training(capsys, monkeypatch):
    monkeypatch.setitem(sys.modules, "matplotlib", None)
    assert main(["train", "--plot", "sun.png"]) == 1
    (line,) = capsys.readouterr().err.splitlines()
    assert "[plot]" in line


def test_a_killed_process_resumes_to_the_same_bytes(capsys):
    Path("notes.txt").write_text(TEXT * 300)
    command = ["train", "notes.txt", "--negative", "5", "--epochs", "60"]
    resumable = [*command, "--checkpoint", "run", "-o", "resumed.bin"]
    with subprocess.Popen([sys.executable, "-m", "tinygrad_w2v", *resumable]) as process:
        while not Path("run").exists() and process.poll() is None:
            time.sleep(0.002)
        process.kill()
    assert main(resumable) == 0
    assert "resuming" in capsys.readouterr().err
    assert main([*command, "-o", "unbroken.bin"]) == 0
    assert Path("resumed.bin").read_bytes() == Path("unbroken.bin").read_bytes()


def test_the_sun_example_learns_and_draws():
    script = [sys.executable, ROOT / "examples" / "5_sun.py"]
    printed = subprocess.run(script, capture_output=True, text=True, check=True).stdout
    losses = [float(loss) for loss in re.findall(r"loss (\S+)", printed)]
    assert losses[-1] < 0.8 * losses[0]
    assert re.search("sunrise: .*sunset", printed)
    assert Path("sun.png").read_bytes().startswith(b"\x89PNG")


def test_a_list_of_single_words_is_pointed_out(capsys):
    Path("list.txt").write_text("sun\nmoon\n" * 100 + "new moon\n")
    for name, is_list in ("list.txt", True), (str(word2vec.ARTICLE), False):
        assert main(["train", name]) == 0
        assert ("most lines hold one word" in capsys.readouterr().err) == is_list


def command(arguments, **options):
    line = f"{sys.executable} -m tinygrad_w2v train {arguments}"
    return subprocess.run(line, shell=True, capture_output=True, text=True, **options)


@pytest.mark.parametrize("redirection", ["2>&-", "2>&1 | head -1", "2>&1 | true", ">&- 2>&-"])
def test_the_vectors_are_written_whatever_becomes_of_the_messages(redirection):
    command(f"notes.txt -o notes.vec {redirection}")
    assert len(word2vec.WordVectors.load("notes.vec")) == 7


@pytest.mark.parametrize("output", ["-", "/dev/stdout"])
def test_vectors_on_standard_output_are_alone_there(output):
    assert main(["train", "notes.txt", "-o", "notes.vec"]) == 0
    assert command(f"notes.txt -o {output}").stdout == Path("notes.vec").read_text()


def test_no_room_for_the_word_numbers_names_the_folder_and_the_variable(tmp_path, monkeypatch):
    def allow_small_files_only():
        resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))

    monkeypatch.setenv("TMPDIR", str(tmp_path))
    Path("notes.txt").write_text(TEXT * 10)
    (line,) = command("notes.txt --quiet", preexec_fn=allow_small_files_only).stderr.splitlines()
    assert re.search(f"{tmp_path}: .*TMPDIR", line)


def test_the_options_for_text_reach_the_reader():
    Path("texts").mkdir()
    Path("texts/a.csv").write_text("id,body\n" + '1,"ice\ncream melts"\n2,"it\nmelts"\n' * 20)
    options = ["--field", "body", "--paragraphs", "--phrases", "--checkpoint", "texts/run"]
    for _ in range(2):  # the checkpoint does not become part of the folder's text
        assert main(["train", "texts", *options, "-o", "old.vec"]) == 0
    assert main(["train", "notes.txt", "--start", "old.vec", "--subwords", "-o", "new.vec"]) == 1
    Path("notes.txt").write_text("ice_cream melts fast")
    assert main(["train", "notes.txt", "--start", "old.vec", "--subwords", "-o", "new.vec"]) == 0
    assert word2vec.WordVectors.load("new.vec").words == ["melts", "it", "ice_cream", "fast"]


@pytest.mark.parametrize(
    ("given", "advice"),
    [("--workers", "use --threads"), ("--vector-size", "use --dim"), ("--sg", "always skip-gram")],
)
def test_an_option_of_gensims_is_refused_with_ours(given, advice, capsys):
    with pytest.raises(SystemExit, match="2"):
        main(["train", "notes.txt", given, "1"])
    assert re.search(f"{given}: that is gensim's: .*{advice}", capsys.readouterr().err)
