"""word2vec's text format, a word and its numbers on each line; GloVe's is the same, headless."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from io import TextIOWrapper
from itertools import chain, islice
from typing import Any

import numpy as np

from tinygrad_w2v.compat.files import FilePath

LONGEST_ROW = 1 << 24  # bytes: room for a million dimensions
NUMBERS_PER_BLOCK = 1 << 15  # converted in one numpy call, and small enough to stay in cache

# The count that a header promises, the words, their float32s, and where each entry stands.
Entries = tuple[int | None, list[str], bytearray, Sequence[int]]
Row = tuple[int, str, str]  # the line's number, its word, and the rest of it


def parse_header(line: str) -> tuple[int, int] | None:
    """The counts of words and of dimensions, if the line is two whole numbers."""
    match = re.fullmatch(r"\s*(\d{1,99})\s+(\d{1,99})\s*", line, re.ASCII)
    return (int(match[1]), int(match[2])) if match else None


def read_text(path: FilePath, file: Any, codec: str, errors: str, limit: int | None) -> Entries:
    """The first `limit` entries of a file with or without a header, and their lines' numbers."""
    rows = _rows(path, file, codec, errors)
    if (first := next(rows, None)) is None:
        raise ValueError(f"{path} is empty")
    line, word, numbers = first
    header = parse_header(f"{word} {numbers}")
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


def _rows(path: FilePath, file: Any, codec: str, errors: str) -> Iterator[Row]:
    previous = ""
    # Python decodes ahead, so bad bytes are only marked at first: they may lie past the limit.
    with TextIOWrapper(file, codec, errors.replace("strict", "surrogateescape")) as text:
        for number, line in enumerate(iter(lambda: text.readline(LONGEST_ROW), ""), start=1):
            if len(line.encode()) >= LONGEST_ROW:  # encoding raises for a marked byte
                raise ValueError(f"{path}, line {number}: longer than {LONGEST_ROW:,} bytes")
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


def format_rows(vectors: np.ndarray, separator: str) -> Iterator[bytes]:
    """Each row as a line of numbers like -1.23456789e-02: nine digits keep every float32 bit.

    Looking the digits up in tables, a block at a time, is several times faster than `%`.
    """
    leads = np.array([f"{separator}{sign}{n}." for sign in ("", "-") for n in range(10)], "S4")
    quads = np.array([f"{digits:04}" for digits in range(10_000)], "S4")
    powers = range(-45, 39)  # from float32's smallest number to its largest
    exponents = np.array([f"e{power:+03}" for power in powers], "S4")
    scales = np.array([10.0 ** (8 - power) for power in powers])
    step = NUMBERS_PER_BLOCK // vectors.shape[1] + 1
    for start in range(0, len(vectors), step):
        block = vectors[start : start + step]
        size = np.abs(block, dtype=np.float64)
        power = (np.log10(size + (size == 0)) - powers.start).astype(np.intp)
        digits = np.minimum(size * scales[power] + 0.5, 999_999_999).astype(np.intp)
        first, first_five = digits // 10**8, digits // 10**4
        lead, rest = leads[first + 10 * np.signbit(block)], quads[digits - first_five * 10**4]
        for row in np.stack([lead, quads[first_five - first * 10**4], rest, exponents[power]], -1):
            # Without the first separator, and the zero byte that pads a lead with no sign.
            yield row.tobytes()[1:].replace(b"\0", b"") + b"\n"
