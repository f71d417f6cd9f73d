"""Vector files: which format a name stands for, and the checks that all formats share."""

import os
import re
from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np

from tinygrad_w2v.compat.files import FilePath, check_writable
from tinygrad_w2v.word2vec.text.streams import is_standard_output, open_output, split_name
from tinygrad_w2v.word2vec.vectors.binary_format import read_binary
from tinygrad_w2v.word2vec.vectors.text_format import format_rows, read_text


def read_vectors(path: FilePath, encoding: str = "utf-8") -> tuple[list[str], np.ndarray]:
    """A file's words and their float32 vectors. A fault is refused by its line or entry."""
    places: Sequence[int]
    if _format(path) == ".bin":
        words, vectors = read_binary(path, encoding)
        unit, places = "entry", range(1, len(words) + 1)
    else:
        words, vectors, places = read_text(path, encoding)
        unit = "line"
    if not vectors.size:
        raise ValueError(f"{path} holds no vectors")
    if fault := _find_fault(words, vectors, forbidden="\n"):
        raise ValueError(f"{path}, {unit} {places[fault[0]]}: {fault[1]}")
    return words, vectors


def write_vectors(path: FilePath, words: list[str], vectors: np.ndarray) -> None:
    """Write in the format that the name stands for, as UTF-8, and all or nothing."""
    kind = _format(path)
    if fault := _find_fault(words, vectors, forbidden=" \r\n\t" if kind == ".tsv" else " \r\n"):
        raise ValueError(f"cannot write {path}: {fault[1]}")
    if kind == ".tsv":
        with open_output(path) as stream, open_output(projector_words_path(path)) as labels:
            stream.writelines(format_rows(vectors, "\t"))
            stream.flush()  # a full disk must show before the other file takes its name
            labels.write("".join(f"{word}\n" for word in words).encode())
        return
    if kind == ".bin":
        rows: Iterable[bytes] = (row.tobytes() + b"\n" for row in np.asarray(vectors, "<f4"))
    else:
        rows = format_rows(vectors, " ")
    with open_output(path) as stream:
        stream.write(b"%d %d\n" % vectors.shape)
        stream.writelines(b"%b %b" % (word.encode(), row) for word, row in zip(words, rows))


def projector_words_path(path: FilePath) -> Path:
    """Where the Embedding Projector's words go: book_metadata.tsv, beside book.tsv."""
    stem, suffix, compression = split_name(path)
    return Path(path).with_name(f"{stem}_metadata{suffix}{compression}")


def files_written(path: FilePath) -> list[FilePath]:
    return [path, projector_words_path(path)] if _format(path) == ".tsv" else [path]


def check_output(path: FilePath, inputs: Iterable[FilePath] = ()) -> None:
    """Refuse, before any long work, a path that cannot be written or would replace an input."""
    if os.path.basename(path) in ("", ".", ".."):
        raise ValueError(f"cannot write {os.fspath(path)!r}: it is not the name of a file")
    outputs = files_written(path)
    for source in inputs:
        for output in outputs:
            if _same_file(output, source):
                raise ValueError(f"cannot write {output}: it would replace the input {source}")
    for output in outputs:
        try:
            if not is_standard_output(output):
                check_writable(output)
        except OSError as error:
            lacks_folder = isinstance(error, FileNotFoundError)
            reason = "its folder does not exist" if lacks_folder else error.strerror
            raise ValueError(f"cannot write {output}: {reason}") from None


def check_words(path: FilePath, words: Sequence[str] = ()) -> None:
    """Refuse, before any long work, words that the format of `path` cannot hold."""
    forbidden = " \r\n\t" if _format(path) == ".tsv" else " \r\n"
    if fault := _find_fault(list(words), np.zeros((len(words) + 1, 1)), forbidden):
        raise ValueError(f"cannot write {path}: {fault[1]}")


def _format(path: FilePath) -> str:
    return split_name(path)[1].lower()


def _find_fault(words: list[str], vectors: np.ndarray, forbidden: str) -> tuple[int, str] | None:
    """The row of the first entry that no file may hold, and what is wrong with it."""
    # Whole-table tests settle the usual case; only a fault is worth a walk over the rows.
    letters, distinct = "".join(words), set(words)
    sound = len(distinct) == len(words) and "" not in distinct
    sound = sound and not any(character in letters for character in forbidden)
    if sound and np.isfinite([vectors.min(), vectors.max()]).all():
        return None
    seen = set()
    for row, (word, finite) in enumerate(zip(words, np.isfinite(vectors).all(axis=1))):
        if not word:
            return row, "a word is empty"
        if found := re.search(f"[{forbidden}]", word):
            return row, f"the word {word[:50]!r} holds {found[0]!r}, which separates fields"
        if word in seen:
            return row, f"the word {word[:50]!r} is repeated"
        if not finite:
            return row, f"the vector of {word[:50]!r} holds a number that is not finite"
        seen.add(word)
    return None


def _same_file(one: FilePath, other: FilePath) -> bool:
    if os.path.exists(one) and os.path.exists(other):
        return os.path.samefile(one, other)
    return os.path.realpath(one) == os.path.realpath(other)
