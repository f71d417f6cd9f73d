"""Reading vector files: word2vec's binary and text formats, and GloVe's."""

import logging
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import chain, islice
from typing import Any

import numpy as np

from tinygrad_w2v.compat.files import FilePath

from ..text.streams import format_of, open_input
from .saving import NUMBERS_PER_BLOCK, find_fault

_LONGEST_ROW = 1 << 24  # bytes: room for a million dimensions
# What people often give in place of a vector file, by how it starts.
_OTHER_FILES = {
    # Old fastText models have no magic number, and start with their settings.
    rb"\xba\x16O/|(..\0\0){7}[\x01-\x03]\0": "a fastText model: give the .vec file of its vectors",
    rb"PK\x03\x04": "a zip archive: unpack it, and give the vector file in it",
    rb"\x93NUMPY": "a numpy array, which has no words: give it to WordVectors(words, array)",
    rb"\x80[\x02-\x05]": "a pickle, as from gensim's save: write it with save_word2vec_format",
}
_ADVICE = (
    "if words were cut short, give --unicode-errors ignore (unicode_errors in Python); "
    "or name its encoding with --encoding"
)
_TEXT_ROW = re.compile(rb"([^ ]+( +[-+.\deE]+)+)?\s*")

# The count that a header promises, the words, their float32s, and where each entry stands.
Entries = tuple[int | None, list[str], bytearray, Sequence[int]]
Row = tuple[int, str, str]  # the line's number, its word, and the rest of it


def read_vectors(
    path: FilePath, encoding: str, errors: str, limit: int | None
) -> tuple[list[str], np.ndarray]:
    """A file's words and their float32 vectors. A fault is refused by its line or entry."""
    if errors not in ("strict", "ignore", "replace"):
        raise ValueError(f"unicode_errors must be 'strict', 'ignore' or 'replace', not {errors!r}")
    is_binary = format_of(path) == ".bin"
    advice = _ADVICE if is_binary else f"{_ADVICE} or, if it is binary, end its name in .bin"
    # Python decodes text ahead, so bad bytes are only marked at first: they may lie past the limit.
    with open_input(path, encoding, advice, errors.replace("strict", "surrogateescape")) as file:
        _refuse_other_files(path, file.buffer.peek(4096))
        if is_binary:
            count, words, data, places = _read_binary(path, file.buffer, encoding, errors, limit)
        else:
            count, words, data, places = _read_text(path, _rows(path, file), limit)
    if count is not None and (held := len(words)) != min(count, limit or count):
        cut = f": it is truncated, and --limit {held} reads those" if 0 < held < count else ""
        raise ValueError(f"{path}: the header promises {count} words, but it holds {held}{cut}")
    if not data:
        raise ValueError(f"{path} holds no vectors")
    vectors = np.frombuffer(data, "<f4").reshape(len(words), -1)
    words = [word or "\ufffd" for word in words] if errors == "ignore" else words  # if all is gone
    if fault := find_fault(words, "\n", vectors):
        unit = "entry" if is_binary else "line"
        raise ValueError(f"{path}, {unit} {places[fault[0]]}: {fault[1]}")
    if dropped := len(words) - len(set(words)):  # as published files do
        logging.getLogger(__name__).warning(f"{path}: dropped {dropped} repeated word(s)")
        firsts = dict(zip(reversed(words), reversed(range(len(words)))))
        for place, row in enumerate(sorted(firsts.values())):
            vectors[place] = vectors[row]  # in place, as a second table may not fit
        words = list(dict.fromkeys(words))
    return words, vectors[: len(words)]


def _refuse_other_files(path: FilePath, start: bytes) -> None:
    for pattern, what in _OTHER_FILES.items():
        if re.match(pattern, start, re.DOTALL):
            raise ValueError(f"{path} is {what}")
    lines = start.split(b"\n")  # the first may be a header, and the last may be cut
    rows = lines[1:-1] or lines[1:]
    if format_of(path) == ".bin" and any(rows) and all(map(_TEXT_ROW.fullmatch, rows)):
        raise ValueError(f"{path} is text, as gensim writes without binary=True: name it .txt")


def _parse_header(line: str) -> tuple[int, int] | None:
    """The counts of words and of dimensions, if the line is two whole numbers."""
    match = re.fullmatch(r"\s*(\d{1,99})\s+(\d{1,99})\s*", line, re.ASCII)
    return (int(match[1]), int(match[2])) if match else None


def _read_binary(path: FilePath, file: Any, codec: str, errors: str, limit: int | None) -> Entries:
    """After a header line, each word, a space, its float32s, and from the C tool a newline."""
    if not (header := _parse_header(file.readline(256).decode("latin-1"))):
        raise ValueError(f"{path} is not a word2vec binary file: line 1 is not two numbers")
    count, size = header[0], 4 * header[1]
    words: list[str] = []
    data = bytearray()  # grows with what the file holds, not with what its header promises
    pending = b""
    while len(words) != limit and (chunk := file.read(1 << 18)):
        pending, start = pending + chunk, 0
        while len(words) != limit and 0 <= (gap := pending.find(b" ", start)) < len(pending) - size:
            words.append(pending[start:gap].lstrip(b"\n").decode(codec, errors))
            start = gap + 1 + size
            data += pending[gap + 1 : start]
        if len(pending := pending[start:]) > _LONGEST_ROW:
            raise ValueError(f"{path}, entry {len(words) + 1}: over {_LONGEST_ROW:,} bytes long")
    if len(words) == count != limit and pending.strip():
        raise ValueError(f"{path} goes on after the {count} words that its header promises")
    return count, words, data, range(1, len(words) + 1)


def _read_text(path: FilePath, rows: Iterator[Row], limit: int | None) -> Entries:
    """A word and its numbers on each line. word2vec has a header above them, and GloVe none."""
    if (first := next(rows, None)) is None:
        raise ValueError(f"{path} is empty")
    line, word, numbers = first
    header = _parse_header(f"{word} {numbers}")
    count, dim = header or (None, len(numbers.split()))
    if not header and (not dim or "\t" in word):
        raise ValueError(f"{path}, line {line}: expected a word, a space, then numbers")
    rows = islice(rows if header else chain([first], rows), limit)
    words: list[str] = []
    lines: list[int] = []
    data = bytearray()  # grows with what the file holds, not with what its header promises
    while block := list(islice(rows, NUMBERS_PER_BLOCK // (dim + 1) + 1)):
        data += _parse_block(path, block, dim).data
        lines += [row[0] for row in block]
        words += [row[1] for row in block]
    return count, words, data, lines


def _rows(path: FilePath, file: Any) -> Iterator[Row]:
    previous = ""
    for number, line in enumerate(iter(lambda: file.readline(_LONGEST_ROW), ""), start=1):
        if len(line.encode()) >= _LONGEST_ROW:  # encoding raises for a marked byte
            raise ValueError(f"{path}, line {number}: longer than {_LONGEST_ROW:,} bytes")
        word, _, numbers = line.partition(" ")
        if not line[-1].isspace() and _ends_short(f"{previous} {numbers}"):
            fault = "the last number looks truncated; if it is whole, end the line"
            raise ValueError(f"{path}, line {number}: {fault}")
        if not line.isspace():
            previous = numbers if "." in numbers else ""  # a header says nothing of decimals
            yield number, word, numbers


def _ends_short(numbers: str) -> bool:
    """Whether all have one count of decimals, as a program writes them, but the last has fewer."""
    decimals = [len(number.partition(".")[2]) for number in numbers.split()]
    return len(set(decimals[:-1])) == 1 and decimals[0] > max(decimals[-1], 2)


def _parse_block(path: FilePath, rows: list[Row], dim: int) -> np.ndarray:
    with suppress(ValueError):
        texts = [numbers.strip() or "none" for _, _, numbers in rows]  # or loadtxt would skip it
        return np.loadtxt(texts, "<f4", comments=None).reshape(len(rows), dim)
    if len(rows) > 1:  # one of them is at fault, and alone it can be named
        return np.concatenate([_parse_block(path, [row], dim) for row in rows])
    line, word, numbers = rows[0]
    count = len(numbers.split())
    fault = "something that is not a number" if count == dim else f"{count} numbers, not {dim}"
    raise ValueError(f"{path}, line {line}: {word.strip()[:50]!r} is followed by {fault}")
