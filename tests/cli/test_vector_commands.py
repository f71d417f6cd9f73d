import io
import os
import shutil
from pathlib import Path

import numpy as np
import pytest
from gensim.models import KeyedVectors
from gensim.test.utils import datapath

from tinygrad_w2v.cli import main
from tinygrad_w2v.word2vec import WordVectors

GENSIM = KeyedVectors.load_word2vec_format(datapath("lee_fasttext.vec"))


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copy(datapath("lee_fasttext.vec"), "v.vec")


@pytest.mark.parametrize(
    ("command", "expected"),
    [
        ("similar v.vec MAN", GENSIM.most_similar("man")),
        ("analogy v.vec he his they -n 3", GENSIM.most_similar(["his", "they"], ["he"], topn=3)),
        ("similar v.vec man police fire", GENSIM.most_similar(["man", "police", "fire"])),
        ("similar v.vec man --restrict 90", GENSIM.most_similar("man", restrict_vocab=90)),
        ("similar v.vec --limit 90 he --guess", GENSIM.most_similar("he", restrict_vocab=90)),
    ],
)
def test_queries_print_gensims_answers(capsys, command, expected):
    assert main(command.split()) == 0
    rows = [line.split("\t") for line in capsys.readouterr().out.splitlines()]
    assert [word for word, _ in rows] == [word for word, _ in expected]
    assert {word: float(c) for word, c in rows} == pytest.approx(dict(expected), abs=2e-6)


def test_evaluate_tells_the_kinds_of_file_apart(capsys):
    pairs, questions = datapath("wordsim353.tsv"), datapath("questions-words.txt")
    assert main(["evaluate", "v.vec", pairs, questions, "--restrict", "1500"]) == 0
    first, second, *sections = capsys.readouterr().out.splitlines()
    _, spearman, unknown = GENSIM.evaluate_word_pairs(pairs, restrict_vocab=1500)
    accuracy, _ = GENSIM.evaluate_word_analogies(questions, restrict_vocab=1500)
    assert first.startswith(f"{pairs}\tSpearman {spearman[0]:.4f}\t")
    assert first.endswith(f"({unknown:.1f}%)")
    assert second.startswith(f"{questions}\taccuracy {accuracy:.4f}\t")
    assert len(sections) == 14


def test_each_kind_of_file_has_its_own_encoding(capsys):
    Path("v.txt").write_text("é 1 0\nb 1 1\nc 0 1\n", "cp1252")
    Path("p.txt").write_text("é b 2\né c 1\n", "utf-16")
    assert main(["evaluate", "v.txt", "p.txt", "--encoding=cp1252"]) == 1
    assert "--test-encoding" in capsys.readouterr().err
    assert main(["evaluate", "v.txt", "p.txt", "--encoding=cp1252", "--test-encoding=utf-16"]) == 0
    assert "Spearman 1.0000" in capsys.readouterr().out


def test_a_guessed_word_counts_as_much_as_a_known_one(capsys):
    guess = WordVectors.load("v.vec").guess("goverment")
    expected = GENSIM.most_similar([guess / np.linalg.norm(guess), "fire"])
    assert main(["similar", "v.vec", "goverment", "fire", "--guess"]) == 0
    assert capsys.readouterr().out.split()[::2] == [word for word, _ in expected]


def test_the_options_that_a_refusal_names_work(capsys):
    Path("v.txt").write_bytes(b"a\xd0 1 0\nb 1 1\nc 0 1\n")
    Path("p.csv").write_text("x,y,ann,bob\na,b,1,2\na,c,2,1\n")
    command = ["evaluate", "v.txt", "p.csv"]
    for option, value in ("--unicode-errors", "ignore"), ("--score-column", "bob"):
        assert main(command) == 1
        assert option in capsys.readouterr().err
        command += [option, value]
    assert main(command) == 0
    assert "Spearman 1.0000" in capsys.readouterr().out


def test_a_closed_standard_input_is_named(monkeypatch, capsys):
    monkeypatch.setattr("sys.stdin", None)
    assert main(["similar", "-", "man"]) == main(["train", "-", "--quiet"]) == 1
    assert capsys.readouterr().err.count("standard input is closed\n") == 2


def test_a_hyphen_reads_standard_input(monkeypatch):
    with io.TextIOWrapper(open("v.vec", "rb")) as piped:
        monkeypatch.setattr("sys.stdin", piped)
        assert main(["convert", "-", "v.bin"]) == 0
        assert not piped.closed
    assert np.array_equal(WordVectors.load("v.bin").vectors, GENSIM.vectors)


def test_convert():
    assert main(["convert", "v.vec", "v.bin.gz"]) == 0
    converted = KeyedVectors.load_word2vec_format("v.bin.gz", binary=True)
    assert converted.index_to_key == GENSIM.index_to_key
    assert np.array_equal(converted.vectors, GENSIM.vectors)


@pytest.mark.parametrize("command", ["v.vec police fire -o p.svg", "v.vec -o p.svg police fire"])
def test_plot_draws_the_words_given(command):
    assert main(["plot", *command.split()]) == 0
    picture = Path("p.svg").read_text()
    assert ">police<" in picture and ">fire<" in picture and ">the<" not in picture


def test_plot_chooses_the_most_frequent_words():
    assert main(["plot", "v.vec", "-o", "p.svg"]) == 0
    assert ">the<" in Path("p.svg").read_text()


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("similar v.vec goverment", "unknown word 'goverment'; near spellings: 'government'"),
        ("similar gone.vec man", "gone.vec: No such file"),
        ("similar . man", "Is a directory"),
        ("similar v.vec man --encoding klingon", "'klingon' is not the name"),
        ("evaluate v.vec v.vec", "v.vec, line 1: expected two words and a score"),
        ("convert v.vec v.vec", "would replace the input"),
        ("convert v.vec gone/v.bin", "folder does not exist"),
        ("convert v.vec v.npy", "the formats are .txt"),
        ("convert v.vec v.bni.gz", "the formats are .txt"),
        ("similar v.vec police --limit 5", "unknown word 'police'"),
        ("similar v.vec qqqq --guess", "unknown word 'qqqq'"),
        ("plot v.vec -o p.doc", "must end in"),
        ("plot v.vec qqq -o p.png", "unknown word 'qqq'"),
    ],
)
def test_a_mistake_is_one_line_and_writes_nothing(capsys, command, message):
    assert main(command.split()) == 1
    out, err = capsys.readouterr()
    assert (out, err.count("\n"), os.listdir()) == ("", 1, ["v.vec"])
    assert message in err
