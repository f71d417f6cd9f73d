"""How text gets in: bytes, lines, iterables, and the word numbers on disk."""

import bz2
import gzip
import io
import lzma
import tracemalloc
from collections import Counter
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.word2vec.text.reading_back import corpus_of, lines_of
from tinygrad_w2v.word2vec import skipgram_pairs, tokenize
from tinygrad_w2v.word2vec.text import corpus as corpus_module
from tinygrad_w2v.word2vec.text import reading
from tinygrad_w2v.word2vec.text.corpus import Corpus
from tinygrad_w2v.word2vec.text.reading import Reader

TEXT = "The café’s door\nopens at six\n"
LINES = [["the", "café's", "door"], ["opens", "at", "six"]]
seeded = settings(derandomize=True, deadline=None)


@pytest.mark.parametrize(
    ("name", "content", "encoding"),
    [
        ("a.txt", TEXT.encode(), "utf-8"),
        ("a.txt", TEXT.encode("utf-8-sig"), "UTF8"),
        ("a.txt", TEXT.strip().encode(), "utf-8"),
        ("a.txt", TEXT.replace("\n", "\r\n").encode(), "utf-8"),
        ("a.txt", TEXT.replace("\n", "\r").encode(), "utf-8"),
        ("a.txt", TEXT.encode("cp1252"), "cp1252"),
        ("a.txt", TEXT.encode("utf-16"), "utf-16"),
        ("a.txt.gz", gzip.compress(TEXT.encode(), mtime=0), "utf-8"),
        ("a.txt.bz2", bz2.compress(TEXT.encode()), "utf-8"),
        ("a.txt.xz", lzma.compress(TEXT.encode()), "utf-8"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
@pytest.mark.parametrize("pretokenized", [False, True])
def test_a_text_reads_the_same_however_it_was_saved(
    tmp_path, name, content, encoding, pretokenized
):
    (tmp_path / name).write_bytes(content)
    expected = [line.split() for line in TEXT.splitlines()] if pretokenized else LINES
    assert lines_of(tmp_path / name, encoding, pretokenized) == expected


@pytest.mark.parametrize("content", [TEXT.encode("cp1252"), "the sun".encode("utf-16-le")])
def test_undecodable_text_names_the_file_and_the_option(tmp_path, content):
    (tmp_path / "old.txt").write_bytes(content)
    with pytest.raises(ValueError, match=r"old\.txt is not utf-8 text.*--encoding"):
        lines_of(tmp_path / "old.txt")


@pytest.mark.parametrize("encoding", ["klingon", "hex"])
def test_an_unknown_encoding_is_named(tmp_path, encoding):
    (tmp_path / "a.txt").write_text("the sun")
    with pytest.raises(ValueError, match=f"{encoding}.*encoding"):
        lines_of(tmp_path / "a.txt", encoding)


def test_pretokenized_splits_on_ascii_white_space_and_changes_nothing(tmp_path):
    words = ["New\u00a0York", "e\u0301", "C++", "a\x1cb", "a\u2028b", "\x85"]
    (tmp_path / "a.txt").write_text(" \t\f\v".join(words), encoding="utf-8")
    assert lines_of(tmp_path / "a.txt", pretokenized=True) == [words]


def test_each_file_ends_its_line(tmp_path):
    (tmp_path / "a b").write_text("one two")
    (tmp_path / "c.txt").write_text("three")
    assert lines_of([str(tmp_path / "a b"), tmp_path / "c.txt"]) == [["one", "two"], ["three"]]


@seeded
@given(st.text("aAΣe\u0301=\u0338'’.  \n\r_\xad\u200cİﬁ"), st.integers(1, 5), st.booleans())
def test_reading_in_pieces_cuts_no_word(text, piece, pretokenized):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(reading, "_PIECE", piece)
        patch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(text.encode())))
        found = lines_of("-", pretokenized=pretokenized)
    split = str.split if pretokenized else tokenize
    assert found == [words for words in map(split, text.splitlines()) if words]


@pytest.mark.parametrize("separator", [" ", ",", "、"])
def test_a_long_line_is_read_whole_in_bounded_memory(tmp_path, monkeypatch, separator):
    monkeypatch.setattr(reading, "_PIECE", 2**10)
    monkeypatch.setattr(corpus_module, "_BUFFER", 2**10)
    monkeypatch.setattr(corpus_module, "_RECENT_BITS", 8)
    path = tmp_path / "line.txt"
    path.write_text(f"sunrise{separator}sunset{separator}" * 50_000, encoding="utf-8")
    tokenize(separator)  # builds the table of letters
    with open(tmp_path / "numbers", "w+b") as file:
        tracemalloc.start()
        corpus = Corpus(Reader().read([path], []), file)
        pairs = sum(len(later) for _, later in corpus.pairs(window=1))
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
    assert corpus.counts.tolist() == [50_000, 50_000]
    assert pairs == 99_999
    assert peak < path.stat().st_size / 4


def test_an_endless_word_is_refused(tmp_path):
    (tmp_path / "a.txt").write_text("a" * 2 * reading.LONGEST_WORD)
    with pytest.raises(ValueError, match="a word of over 1,048,576 characters"):
        lines_of(tmp_path / "a.txt")


def test_token_lists_are_taken_as_they_are():
    assert lines_of(iter([["New York", "!"], (), ("b",)])) == [["New York", "!"], ["b"]]


@pytest.mark.parametrize(
    "sentences",
    [
        ["the sun rises.", "it sets"],
        ["the", "sun"],
        [["a"], "b c"],
        [["a"], "b.txt"],
        [["a"], Path(__file__)],
        [__file__, ["a"]],
        [[1.5]],
        [b"a b"],
        [1],
    ],
)
def test_sentences_that_are_not_lists_of_words_are_refused(sentences):
    with pytest.raises(TypeError, match="list of"):
        lines_of(sentences)


def test_a_missing_file_among_several_is_a_missing_file():
    with pytest.raises(FileNotFoundError):
        lines_of(["no such book.txt"])


texts = st.lists(st.lists(st.sampled_from("abcdefg"), max_size=12), max_size=6)


@seeded
@given(texts, st.integers(1, 6), st.integers(1, 3), st.integers(1, 9))
def test_pairs_stay_within_a_line_and_close_over_rare_words(lines, window, min_count, buffer):
    counts = Counter(word for line in lines for word in line)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(corpus_module, "_BUFFER", buffer)
        corpus = corpus_of(lines)
        corpus.drop_rare_words(min_count)
        found = Counter(pair for both in corpus.pairs(window) for pair in zip(*both))
    kept = [(word, count) for word, count in counts.most_common() if count >= min_count]
    assert list(zip(corpus.words, corpus.counts)) == kept
    expected = Counter()
    for line in lines:
        ids = [corpus.words.index(word) for word in line if word in corpus.words]
        expected.update(map(tuple, skipgram_pairs(ids, window)))
    assert found + Counter({(b, a): count for (a, b), count in found.items()}) == expected


def test_spans_are_read_as_separate_lines():
    corpus = corpus_of([["a", "b", "c"], ["d", "e"]])
    words, lines = corpus.read([(2, 6), (0, 2)])
    assert "".join(corpus.words[word] for word in words) == "cdeab"
    assert (np.diff(lines) != 0).tolist() == [True, False, True, False]


def test_the_digest_tells_texts_apart():
    texts = [[["a", "b"]], [["b", "a"]], [["a"], ["b"]], [["a", "c"]], [["a", "b", "a"]]]
    assert len({corpus_of(text).digest() for text in texts + texts}) == len(texts)


def test_whole_numbers_are_words():
    walks = [[7, np.int32(-1), "x"], np.array([7, 10**12])]
    assert lines_of(walks) == [["7", "-1", "x"], ["7", "1000000000000"]]
    assert lines_of(np.array([[1, 2], [3, 1]])) == [["1", "2"], ["3", "1"]]


def test_a_folder_is_its_visible_files_by_name(tmp_path):
    for name in ["b.txt", "a/z.txt", "a/.hidden", ".git/config", "c", "run"]:
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(name)
    found = lines_of(tmp_path, pretokenized=True, checkpoint=tmp_path / "run")
    assert found == [["a/z.txt"], ["b.txt"], ["c"]]


@pytest.mark.parametrize("buffer", [1, 2, 100])
def test_paragraphs_end_at_a_blank_line_and_with_their_file(tmp_path, monkeypatch, buffer):
    monkeypatch.setattr(corpus_module, "_BUFFER", buffer)
    (tmp_path / "1.txt").write_bytes(b"a b\r\nc\r\n \t\r\nd\ne")
    (tmp_path / "2.jsonl").write_text('{"t": "f\\ng"}\n{"t": "h"}')
    found = lines_of(tmp_path, paragraphs=True, field="t")
    assert list(map("".join, found)) == ["abc", "de", "fg", "h"]
    assert lines_of([["a"], ["b"], [], ["c"]], paragraphs=True) == [["a", "b"], ["c"]]


@seeded
@given(texts, st.integers(1, 9))
def test_the_longest_line_is_known(lines, buffer):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(corpus_module, "_BUFFER", buffer)
        assert corpus_of(lines).longest_line == max(map(len, lines), default=0)


@pytest.mark.parametrize("recent_bits", [1, 20])
def test_words_that_differ_in_one_byte_get_their_own_numbers(monkeypatch, recent_bits):
    monkeypatch.setattr(corpus_module, "_RECENT_BITS", recent_bits)
    monkeypatch.setattr(reading, "_PIECE", 4000)
    words = [
        "a" * before + letter + "a" * after
        for before in range(20)
        for letter in "ab\0é"
        for after in range(20)
    ]
    assert lines_of([words, words[::-1]]) == [words, words[::-1]]


@pytest.mark.parametrize(
    "words",
    [
        "我们 明天 早上 坐 火车 去 北京 ， 看看 老 朋友 。",
        "私 は 毎朝 コーヒー を 飲み ます 。 ありがとう ござい ます",
        "วันนี้ อากาศ ดี มาก เรา ไป เดิน เล่น ที่ สวน สาธารณะ",
    ],
)
def test_text_without_spaces_between_its_words_is_refused(tmp_path, words):
    path, clauses = tmp_path / "a.txt", words.replace(" ", "")
    path.write_text(clauses, encoding="utf-8")
    with pytest.raises(ValueError, match="segmenter.*--pretokenized"):
        lines_of(path)
    assert lines_of(path, pretokenized=True) == [[clauses]]
    for text in words, "A long text may quote a little. " * 10 + clauses:
        path.write_text(text, encoding="utf-8")
        assert lines_of(path) == [tokenize(text)]
