"""Vector files: which format a name stands for, and the checks that all formats share."""

import logging
import os
import re
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from tinygrad_w2v.compat.files import FilePath, check_writable
from tinygrad_w2v.word2vec.text import streams
from tinygrad_w2v.word2vec.vectors.binary_format import read_binary
from tinygrad_w2v.word2vec.vectors.text_format import format_rows, read_text

FORMATS = ".txt or .vec (word2vec text), .bin (word2vec binary) or .tsv (Embedding Projector)"

# Names that promise a format which we do not write.
_OTHER_SUFFIXES = (
    r"\.(np[yz]|csv|kv|model|wordvectors|jsonl?|pth?|pkl|pickle|h5|hdf5?|parquet|feather|arrow"
    r"|safetensors|onnx|mat|xlsx?|xml|html|db|sqlite3?|zip|tar|tgz|7z|zst|png|svg|pdf|jpe?g)"
)
# What people often give in place of a vector file, by how it starts.
_OTHER_FILES = {
    # Old fastText models have no magic number, and start with their settings.
    rb"\xba\x16O/|(..\0\0){7}[\x01-\x03]\0": "a fastText model: give the .vec file of its vectors",
    rb"PK\x03\x04": "a zip archive: unpack it, and give the vector file in it",
    rb"\x93NUMPY": "a numpy array, which has no words: give it to WordVectors(words, array)",
    rb"\x80[\x02-\x05]": "a pickle, as from gensim's save: write it with save_word2vec_format",
}
_TEXT_ROW = re.compile(rb"([^ ]+( +[-+.\deE]+)+)?\s*")


def read_vectors(
    path: FilePath, encoding: str, errors: str, limit: int | None
) -> tuple[list[str], np.ndarray]:
    """A file's words and their float32 vectors. A fault is refused by its line or entry."""
    codec, is_binary = streams.reading_codec(encoding), format_of(path) == ".bin"
    read, codec = (read_binary, encoding) if is_binary else (read_text, codec)
    if errors not in ("strict", "ignore", "replace"):
        raise ValueError(f"unicode_errors must be 'strict', 'ignore' or 'replace', not {errors!r}")
    try:
        with streams.open_input(path) as stream:
            _refuse_other_files(path, stream.peek(4096))
            count, words, data, places = read(path, stream, codec, errors, limit)
    except UnicodeError as error:
        raise ValueError(
            f"{path} is not {encoding} at {getattr(error, 'object', '')[:30]!r}: if words were cut "
            "short, give --unicode-errors ignore (unicode_errors in Python); or name its encoding "
            "with --encoding" + ("" if is_binary else " or, if it is binary, end its name in .bin")
        ) from None
    if count is not None and (held := len(words)) != min(count, limit or count):
        cut = f": it is truncated, and --limit {held} reads those" if 0 < held < count else ""
        raise ValueError(f"{path}: the header promises {count} words, but it holds {held}{cut}")
    if not data:
        raise ValueError(f"{path} holds no vectors")
    vectors = np.frombuffer(data, "<f4").reshape(len(words), -1)
    words = [word or "\ufffd" for word in words] if errors == "ignore" else words  # if all is gone
    if fault := _find_fault(words, "\n", vectors):
        unit = "entry" if is_binary else "line"
        raise ValueError(f"{path}, {unit} {places[fault[0]]}: {fault[1]}")
    if dropped := len(words) - len(set(words)):  # as published files do
        logging.getLogger(__name__).warning(f"{path}: dropped {dropped} repeated word(s)")
        firsts = dict(zip(reversed(words), reversed(range(len(words)))))
        for place, row in enumerate(sorted(firsts.values())):
            vectors[place] = vectors[row]  # in place, as a second table may not fit
        words = list(dict.fromkeys(words))
    return words, vectors[: len(words)]


def write_vectors(path: FilePath, words: list[str], vectors: np.ndarray) -> None:
    """Write in the format that the name stands for, as UTF-8, and all or nothing."""
    check_words(path, words, vectors)
    with streams.open_output(path) as stream:
        if format_of(path) == ".tsv":
            stream.writelines(format_rows(vectors, "\t"))
            stream.flush()  # a full disk must show before the other file takes its name
            # The Projector passes over a blank line, which would shift every later label.
            labels = (w if w.replace("\ufeff", "").strip() else ascii(w)[1:-1] for w in words)
            with streams.open_output(files_written(path)[1]) as metadata:
                metadata.writelines(f"{label}\n".encode() for label in labels)
        else:
            binary = (row.tobytes() + b"\n" for row in np.asarray(vectors, "<f4"))
            rows = binary if format_of(path) == ".bin" else format_rows(vectors, " ")
            stream.write(b"%d %d\n" % vectors.shape)
            stream.writelines(b"%b %b" % (word.encode(), row) for word, row in zip(words, rows))


def files_written(path: FilePath) -> list[FilePath]:
    """`path` and, for the Embedding Projector, the file of words: book_metadata.tsv."""
    stem, suffix, compression = streams.split_name(path)
    labels = Path(path).parent / f"{stem}_metadata{suffix}{compression}"
    return [path, labels] if format_of(path) == ".tsv" else [path]


def check_output(path: FilePath, inputs: Iterable[FilePath] = ()) -> None:
    """Refuse, before any long work, a path that cannot be written or would replace an input."""
    if os.path.basename(path) in ("", ".", ".."):
        raise ValueError(f"cannot write {os.fspath(path)!r}: it is not the name of a file")
    sources = [source for source in inputs if os.path.isfile(source)]
    for output in [] if path == "-" else files_written(path):
        for source in sources:
            if os.path.exists(output) and os.path.samefile(source, output):
                raise ValueError(f"cannot write {output}: it would replace the input {source}")
        try:
            check_writable(output)
        except OSError as error:
            why = error.strerror if Path(output).parent.exists() else "its folder does not exist"
            raise ValueError(f"cannot write {output}: {why}") from None


def check_words(path: FilePath, words: Sequence[str] = (), vectors: Any = None) -> None:
    """Refuse, before any long work, another format's suffix, or entries that ours cannot hold."""
    if re.fullmatch(_OTHER_SUFFIXES, format_of(path)):
        raise ValueError(f"cannot write {path}: the formats are {FORMATS}")
    forbidden = " \r\n\ud800-\udfff" + ("\t" if format_of(path) == ".tsv" else "")
    if fault := _find_fault(words, forbidden, vectors):
        raise ValueError(f"cannot write {path}: {fault[1]}")


def format_of(path: FilePath) -> str:
    """The suffix that names the format: ".bin" for "a.BIN.gz"."""
    return streams.split_name(path)[1].lower()


def _refuse_other_files(path: FilePath, start: bytes) -> None:
    for pattern, what in _OTHER_FILES.items():
        if re.match(pattern, start, re.DOTALL):
            raise ValueError(f"{path} is {what}")
    lines = start.split(b"\n")  # the first may be a header, and the last may be cut
    rows = lines[1:-1] or lines[1:]
    if format_of(path) == ".bin" and any(rows) and all(map(_TEXT_ROW.fullmatch, rows)):
        raise ValueError(f"{path} is text, as gensim writes without binary=True: name it .txt")


def _find_fault(words: Sequence[str], forbidden: str, vectors: Any) -> tuple[int, str] | None:
    """The row of an entry that a file may not hold, and what is wrong with it."""
    # Tests of the whole table settle the usual case; only a fault is worth a walk over the rows.
    if not all(words):
        return words.index(""), "a word is empty"
    if found := re.search(f"[{forbidden}]", "".join(words)):
        row = next(row for row, word in enumerate(words) if found[0] in word)
        return row, f"the word {words[row][:50]!r} holds {found[0]!r}, which cannot be stored"
    if vectors is not None and not np.isfinite([vectors.min(), vectors.max()]).all():
        row = int(np.isfinite(vectors).all(axis=1).argmin())
        return row, f"the vector of {words[row][:50]!r} holds a number that is not finite"
    return None
