import gzip
import os
import random
import tracemalloc
import zipfile

import numpy as np
import pytest
from gensim.models import KeyedVectors
from gensim.test.utils import datapath
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from tinygrad_w2v.word2vec.vectors.saving import check_outputs, check_words
from tinygrad_w2v.word2vec.vectors.word_vectors import WordVectors

WORDS = ["the", "Sun", "naïve", "太陽", "no\xa0break", "a\u2028b", "\x85", "a\tb", "#", '"', "42"]
SAMPLE = WordVectors(WORDS, np.random.default_rng(0).normal(size=(len(WORDS), 4)))
NAMES = ["v.txt", "v.vec", "v", "v.bin", "v.txt.gz", "v.bin.gz", "v.bin.bz2", "v.vec.xz"]
ONE = np.float32([1]).tobytes()


def assert_same(ours, words, vectors):
    assert ours.words == list(words)
    assert ours.vectors.shape == vectors.shape
    assert ours.vectors.tobytes() == vectors.tobytes()


def is_blank(word):
    """Whether it may vanish under JavaScript's trim(), by which the Projector skips lines."""
    return all(letter.isspace() or letter == "\ufeff" for letter in word)


def entries(name, *words):
    """A file of these words, of one dimension, whose vectors count up from 0."""
    numbers = [np.float32(n).tobytes() if ".bin" in name else b"%d" % n for n in range(len(words))]
    return b"%d 1\n" % len(words) + b"".join(b"%b %b\n" % row for row in zip(words, numbers))


def load(tmp_path, content, name="v.txt", **options):
    (tmp_path / name).write_bytes(content)
    return WordVectors.load(tmp_path / name, **options)


@pytest.mark.parametrize("name", NAMES)
def test_round_trip_through_gensim(tmp_path, name):
    path, binary = str(tmp_path / name), ".bin" in name
    SAMPLE.save(path)
    theirs = KeyedVectors.load_word2vec_format(path, binary=binary)
    assert_same(SAMPLE, theirs.index_to_key, theirs.vectors)
    theirs.save_word2vec_format(path, binary=binary)
    assert_same(WordVectors.load(path), WORDS, SAMPLE.vectors)


@pytest.mark.parametrize(
    ("name", "encoding"),
    [
        ("word2vec_pre_kv_c", "utf-8"),
        ("euclidean_vectors.bin", "utf-8"),
        ("poincare_vectors.bin", "utf-8"),
        ("test_glove.txt", "utf-8"),
        ("lee_fasttext.vec", "utf-8"),
        ("crime-and-punishment.vec", "utf-8"),
        ("high_precision.kv.bin", "utf-8"),
        ("pang_lee_polarity_fasttext.vec", "latin-1"),
    ],
)
def test_files_of_other_tools_load_as_in_gensim(name, encoding):
    theirs = KeyedVectors.load_word2vec_format(
        datapath(name), binary=name.endswith(".bin"), no_header="glove" in name, encoding=encoding
    )
    assert_same(WordVectors.load(datapath(name), encoding), theirs.index_to_key, theirs.vectors)


@pytest.mark.parametrize(
    ("name", "message"),
    [("pang_lee_polarity_fasttext.vec", "--encoding"), ("pretrained.vec", "truncated")],
)
def test_faulty_files_of_other_tools_are_refused(name, message):
    with pytest.raises(ValueError, match=f"{name}.*{message}"):
        WordVectors.load(datapath(name))


@st.composite
def tables(draw, forbidden=" \r\n"):
    letters = st.characters(codec="utf-8", exclude_characters=forbidden)
    words = draw(st.lists(st.text(letters, min_size=1), min_size=1, max_size=6, unique=True))
    numbers = st.floats(width=32, allow_nan=False, allow_infinity=False)
    return words, draw(arrays(np.float32, (len(words), draw(st.integers(1, 5))), elements=numbers))


@pytest.mark.parametrize("name", ["v.txt", "v.bin", "v.txt.gz"])
@settings(derandomize=True, deadline=None, database=None)
@given(table=tables())
def test_any_words_and_numbers_round_trip(tmp_path_factory, name, table):
    path = tmp_path_factory.getbasetemp() / name
    WordVectors(*table).save(path)
    assert_same(WordVectors.load(path), *table)


@settings(derandomize=True, deadline=None, database=None)
@given(table=tables(forbidden=" \t\r\n"))
def test_projector_gets_numbers_in_one_file_and_words_in_another(tmp_path_factory, table):
    folder = tmp_path_factory.getbasetemp()
    written = WordVectors(*table)
    written.save(folder / "v.tsv")
    words = (folder / "v_metadata.tsv").read_bytes().decode().split("\n")[:-1]
    assert len(words) == len(written) and all(word.strip() for word in words)
    words = [old if is_blank(old) else new for old, new in zip(written, words)]
    assert_same(written, words, np.loadtxt(folder / "v.tsv", np.float32, delimiter="\t", ndmin=2))


@pytest.mark.parametrize("name", ["v.txt", "v.bin"])
def test_every_bit_is_kept_over_the_whole_range_and_many_blocks(tmp_path, name):
    noise = np.random.default_rng(0).integers(2**32, size=200_000, dtype=np.uint32)
    tens = (10.0 ** np.arange(-45, 39)).astype(np.float32).view(np.uint32)
    numbers = np.concatenate([tens - 1, tens, tens + 1, noise]).view(np.float32)
    numbers = numbers[np.isfinite(numbers)][:190_000].reshape(-1, 10)
    words = [f"w{row}" for row in range(len(numbers))]
    WordVectors(words, numbers).save(tmp_path / name)
    assert_same(WordVectors.load(tmp_path / name), words, numbers)


def test_binary_is_written_with_the_c_tools_newline(tmp_path):
    WordVectors(["a", "b"], np.ones((2, 1))).save(tmp_path / "v.BIN")
    assert (tmp_path / "v.BIN").read_bytes() == b"2 1\na " + ONE + b"\nb " + ONE + b"\n"


@pytest.mark.parametrize("header", [b"2 2\n", b""])
@pytest.mark.parametrize(
    "resave",
    [
        lambda data: b"\xef\xbb\xbf" + data,
        lambda data: data.replace(b"\n", b"\r\n"),
        lambda data: data.replace(b"\n", b"\r"),
        lambda data: data.replace(b"\n", b" \n"),
        lambda data: b"\n" + data.replace(b"\n", b"\n\n"),
        lambda data: data.replace(b" ", b"  "),
        lambda data: data.rstrip(),
    ],
)
def test_text_as_editors_save_it(tmp_path, header, resave):
    vectors = load(tmp_path, resave(header + b"a 1.0 2.0\nb 3.0 4.5\n"))
    assert_same(vectors, "ab", np.float32([[1, 2], [3, 4.5]]))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "is empty"),
        (b"0 5\n", "holds no vectors"),
        (b"3 1\na 1\nb 2\n", "promises 3 words, but it holds 2: .*truncated.*--limit 2"),
        (b"1 1\na 1\nb 2\n", "promises 1 words, but it holds 2$"),
        (b"2 3\na 1 2\nb 3 4\n", "line 2: 'a' is followed by 2 numbers, not 3"),
        (b"a 1 2\n\nb 3\n", "line 3: 'b' is followed by 1 numbers, not 2"),
        (b"a 1 2\nb\nc 1 2\n", "line 2: 'b' is followed by 0 numbers"),
        (b"a 1 2\nb 1 2 3\n", "line 2: 'b' is followed by 3 numbers"),
        (b"a 1 2\nb 1 2,5\n", "line 2: .* not a number"),
        (b"a 1 2\nb 1 nan\n", "line 2: .* not finite"),
        (b"a 1 2\nb -inf 1\n", "line 2: .* not finite"),
        (b"a 1 2\nb 1e39 1\n", "line 2: .* not finite"),
        (b"2 1\na 1\n 2\n", "line 3: a word is empty"),
        (b"a 0.125 0.375\nb 0.625 0.8", "line 2: .* truncated"),
        (b"1 2\na 0.125 0.8", "line 2: .* truncated"),
        (b"a\t1 2\nb\t3 4\n", "line 1: expected a word, a space"),
        (b"1\t2\t3\n", "line 1: expected a word, a space"),
        (b"1 1\na \xff\xff\xff\x00", "--encoding or, if it is binary, end its name in .bin"),
    ],
)
def test_faulty_text_is_refused_by_its_line(tmp_path, content, message):
    with pytest.raises(ValueError, match=f"v.txt.*{message}"):
        load(tmp_path, content)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "not a word2vec binary file"),
        (b"2 1\na " + ONE, "holds 1: it is truncated"),
        (b"2 1\na " + ONE + b"b " + ONE[:3], "holds 1: it is truncated"),
        (b"1 1\na " + ONE + b"b " + ONE, "promises 1 words, but it holds 2"),
        (b"1 1\na " + ONE + ONE, "goes on after the 1 words"),
        (b"1 1\na " + np.float32("nan").tobytes(), "entry 1: .* not finite"),
        (b"1 1\n\xe9 " + ONE, r"not utf-8 text \(b'\\xe9'\).*--encoding"),
    ],
)
def test_faulty_binary_is_refused_by_its_entry(tmp_path, content, message):
    with pytest.raises(ValueError, match=f"v.bin.*{message}"):
        load(tmp_path, content, "v.bin")


@pytest.mark.parametrize(("name", "row"), [("v.txt", b"1\n"), ("v.bin", ONE)])
def test_encoding_option(tmp_path, name, row):
    assert load(tmp_path, b"1 1\n\xe9 " + row, name, encoding="cp1252").words == ["é"]
    for encoding in ("klingon", "hex"):
        with pytest.raises(ValueError, match="not the name of a text encoding"):
            WordVectors.load(tmp_path / name, encoding)


@pytest.mark.parametrize("name", ["v.txt", "v.bin"])
@pytest.mark.parametrize("header", [b"100000000 1", b"1 100000000", b"1 " + b"9" * 30])
def test_a_boastful_header_allocates_nothing(tmp_path, name, header):
    tracemalloc.start()
    try:
        with pytest.raises(ValueError, match=name):
            load(tmp_path, header + b"\na 1.0\n", name)
        assert tracemalloc.get_traced_memory()[1] < 2_000_000
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize("name", ["v.txt.gz", "v.bin.gz"])
def test_an_endless_row_is_refused(tmp_path, name):
    with pytest.raises(ValueError, match="16,777,216"):
        load(tmp_path, gzip.compress(b"1 1\n" + b"a" * 2**25, 1), name)


@pytest.mark.parametrize("name", ["v.txt", "v.bin", "v.bin.gz"])
def test_a_file_cut_anywhere_is_refused_or_whole(tmp_path, name):
    SAMPLE.save(tmp_path / name)
    content = (tmp_path / name).read_bytes()
    for length in range(len(content) - 1):
        with pytest.raises(ValueError, match=name):
            load(tmp_path, content[:length], name)


@pytest.mark.parametrize("name", NAMES[2:])
def test_random_damage_gives_a_refusal_or_valid_vectors(tmp_path, name):
    SAMPLE.save(tmp_path / name)
    content, rng, refusals = (tmp_path / name).read_bytes(), random.Random(0), 0
    for _ in range(400):
        start = rng.randrange(len(content))
        patch = rng.choice([rng.randbytes(rng.randrange(4)), b" ", b"\n", b"\0", b"9" * 12])
        try:
            vectors = load(
                tmp_path, content[:start] + patch + content[start + rng.randrange(4) :], name
            )
        except ValueError as error:
            assert name in str(error) and "\n" not in str(error)
            refusals += 1
        else:
            assert vectors.vectors.shape == SAMPLE.vectors.shape
            assert np.isfinite(vectors.vectors).all()
    assert refusals > 100


@pytest.mark.parametrize("name", ["v.txt", "v.bin", "v.tsv"])
@pytest.mark.parametrize(
    ("word", "number"), [("a b", 1), ("a\nb", 1), ("a\r", 1), ("", 1), ("\udc80", 1), ("a", np.nan)]
)
def test_what_could_not_be_read_back_is_not_written(tmp_path, name, word, number):
    (tmp_path / name).write_bytes(b"old")
    with pytest.raises(ValueError):
        WordVectors(["fine", word], np.array([[1], [number]])).save(tmp_path / name)
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [b"old"]


def test_a_tab_would_split_a_projector_word(tmp_path):
    with pytest.raises(ValueError, match="cannot be stored"):
        SAMPLE.save(tmp_path / "v.tsv")


@pytest.mark.parametrize(
    ("output", "message"),
    [
        ("v_metadata.tsv", "replace the input"),
        ("folder/../v_metadata.tsv", "replace the input"),
        ("soft", "replace the input"),
        ("hard", "replace the input"),
        ("v.tsv", "replace the input"),
        ("folder", "Is a directory"),
        ("new/", "not the name of a file"),
        ("", "not the name of a file"),
        ("missing/v.txt", "folder does not exist"),
        ("hard/v.txt", "Not a directory"),
        ("loop", "symbolic links"),
        ("x" * 300, "too long"),
    ],
)
def test_check_output_refuses(tmp_path, monkeypatch, output, message):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "v_metadata.tsv").touch()
    os.mkdir("folder")
    os.symlink("v_metadata.tsv", "soft")
    os.symlink("loop", "loop")
    os.link("v_metadata.tsv", "hard")
    with pytest.raises(ValueError, match=message):
        check_outputs([output], ["absent", "v_metadata.tsv"])


def test_check_output_passes_a_good_path_and_leaves_no_trace(tmp_path):
    (tmp_path / "old.txt").write_text("old")
    for output in (tmp_path / "old.txt", tmp_path / "new.tsv", os.devnull):
        check_outputs([output], [__file__, "-"])
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


def test_a_blank_word_keeps_its_line_among_the_projectors_labels(tmp_path):
    WordVectors(["\ufeff", "a", "\xa0", "\u3000\u2028", "b"], np.eye(5)).save(tmp_path / "v.tsv")
    labels = (tmp_path / "v_metadata.tsv").read_text("utf-8").split("\n")
    assert labels == [r"\ufeff", "a", r"\xa0", r"\u3000\u2028", "b", ""]


@pytest.mark.parametrize("name", ["v.vec", "v.bin"])
def test_a_repeated_word_keeps_its_first_vector(tmp_path, caplog, name):
    vectors = load(tmp_path, entries(name, b"a", b"b", b"a", b"c", b"b", b"a", b"d"), name)
    assert_same(vectors, "abcd", np.float32([[0], [1], [3], [6]]))
    assert caplog.messages == [f"{tmp_path / name}: dropped 3 repeated word(s)"]


@pytest.mark.parametrize("name", ["v.vec", "v.bin"])
@pytest.mark.parametrize("errors", ["ignore", "replace"])
def test_words_cut_within_a_letter_load_on_request_as_in_gensim(tmp_path, name, errors):
    content = entries(name, "день".encode(), "ночь".encode()[:-1], "утро".encode())
    with pytest.raises(ValueError, match="unicode_errors"):
        load(tmp_path, content, name)
    theirs = KeyedVectors.load_word2vec_format(
        tmp_path / name, binary=".bin" in name, unicode_errors=errors
    )
    ours = WordVectors.load(tmp_path / name, unicode_errors=errors)
    assert_same(ours, theirs.index_to_key, theirs.vectors)


def test_a_word_that_is_ignored_whole_keeps_its_row(tmp_path):
    vectors = load(tmp_path, entries("v.txt", b"\xd0", b"b"), unicode_errors="ignore")
    assert_same(vectors, "\ufffdb", np.float32([[0], [1]]))


@pytest.mark.parametrize("name", ["lee_fasttext.vec", "euclidean_vectors.bin", "test_glove.txt"])
@pytest.mark.parametrize("limit", [1, 50, 10**6])
def test_limit_is_gensims(name, limit):
    theirs = KeyedVectors.load_word2vec_format(
        datapath(name), binary=".bin" in name, no_header="glove" in name
    )
    ours = WordVectors.load(datapath(name), limit=limit)
    assert_same(ours, theirs.index_to_key[:limit], theirs.vectors[:limit])


@pytest.mark.parametrize("name", ["v.vec", "v.bin"])
@pytest.mark.parametrize("rest", [b"", b"c", b"\xff\xfe \0\0\0\0\0 junk\n"])
def test_limit_looks_no_further(tmp_path, name, rest):
    content = b"900" + entries(name, b"a", b"b") + rest
    assert_same(load(tmp_path, content, name, limit=2), "ab", np.float32([[0], [1]]))
    with pytest.raises(ValueError, match=name):
        WordVectors.load(tmp_path / name, limit=5)


@pytest.mark.parametrize("options", [{"limit": 0}, {"limit": -1}, {"unicode_errors": "skip"}])
def test_a_wrong_option_is_named(options):
    with pytest.raises(ValueError, match=f"{[*options][0]} must be"):
        WordVectors.load(datapath("test_glove.txt"), **options)


def test_numbers_of_varying_length_need_no_final_line_break(tmp_path):
    vectors = load(tmp_path, b"a 0.5 -0.12345\nb 0.031 0.25")
    assert_same(vectors, "ab", np.float32([[0.5, -0.12345], [0.031, 0.25]]))
    assert load(tmp_path, b"a 0.25 0.75\nb 0.15 0.5")["b"][1] == 0.5


@pytest.mark.parametrize("dim", [2, 300, 3000])
@pytest.mark.parametrize("header", [True, False])
def test_text_under_a_binary_name_is_named_for_what_it_is(tmp_path, dim, header):
    theirs = KeyedVectors(dim)
    theirs.add_vectors(["a", "b", "é"], np.full((3, dim), 0.5))  # four bytes each, as in binary
    theirs.save_word2vec_format(tmp_path / "v.bin", write_header=header)
    with pytest.raises(ValueError, match="v.bin is (text.*binary=True|not a word2vec binary)"):
        WordVectors.load(tmp_path / "v.bin")


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("lee_fasttext_new.bin", "a fastText model: give the .vec"),
        ("lee_fasttext.bin", "a fastText model: give the .vec"),
        ("word2vec_old_sep.syn1neg.npy", "a numpy array"),
        ("word2vec_3.3", "a pickle.*save_word2vec_format"),
        ("ft_kv_3.6.0.model.gz", "a pickle.*save_word2vec_format"),
    ],
)
def test_a_model_is_told_from_its_vectors(name, message):
    with pytest.raises(ValueError, match=f"{name} is {message}"):
        WordVectors.load(datapath(name))


@pytest.mark.parametrize("encoding", ["utf-16", "utf-32"])
def test_wide_text_is_not_taken_for_a_model(tmp_path, encoding):
    content = "2 1\nsun 1\nмир 2\n".encode(encoding)
    assert load(tmp_path, content, encoding=encoding).words == ["sun", "мир"]


def test_a_zip_must_be_unpacked(tmp_path):
    with zipfile.ZipFile(tmp_path / "v.zip", "w") as archive:
        archive.writestr("v.txt", "a 1 2\n")
    with pytest.raises(ValueError, match="v.zip is a zip archive: unpack"):
        WordVectors.load(tmp_path / "v.zip")


@pytest.mark.parametrize("name", ["v.npy", "v.CSV", "v.kv", "v.json.gz", "v.model", "v.zip"])
def test_no_text_is_written_under_another_formats_name(tmp_path, name):
    with pytest.raises(ValueError, match=r"the formats are \.txt .*\.bin .*\.tsv"):
        SAMPLE.save(tmp_path / name)
    assert not os.listdir(tmp_path)


def test_words_are_checked_without_their_vectors():
    check_words("v.bin", ["a", "b\tc"])
    for name, word in [("v.bin", "new york"), ("v.tsv", "b\tc"), ("-", "\udc80"), ("v.vec", "")]:
        with pytest.raises(ValueError, match=f"cannot write {name}: .*word"):
            check_words(name, ["a", word])
