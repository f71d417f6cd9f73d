"""word2vec's text format, a word and its numbers on each line; GloVe's is the same, headless."""

import re
from collections.abc import Iterator
from itertools import chain, islice
from typing import TextIO

import numpy as np

from tinygrad_w2v.compat.files import FilePath
from tinygrad_w2v.word2vec.text.streams import open_text

LONGEST_ROW = 1 << 24  # bytes or characters: room for a million dimensions
NUMBERS_PER_BLOCK = 1 << 15  # converted in one numpy call, and small enough to stay in cache

_ADVICE = "name its encoding with --encoding or, if it is binary, end its name in .bin"

Row = tuple[int, str, str]  # the line's number, its word, and the rest of it


def parse_header(line: str) -> tuple[int, int] | None:
    """The counts of words and of dimensions, if the line is two whole numbers."""
    match = re.fullmatch(r"\s*(\d{1,99})\s+(\d{1,99})\s*", line, re.ASCII)
    return (int(match[1]), int(match[2])) if match else None


def read_text(path: FilePath, encoding: str) -> tuple[list[str], np.ndarray, list[int]]:
    """The words, their vectors, and the number of the line that each stands on."""
    words: list[str] = []
    lines: list[int] = []
    data = bytearray()  # grows with what the file holds, not with what its header promises
    with open_text(path, encoding, _ADVICE) as text:
        rows = _rows(path, text)
        if (first := next(rows, None)) is None:
            raise ValueError(f"{path} is empty")
        line, word, numbers = first
        header = parse_header(f"{word} {numbers}")
        dim = header[1] if header else len(numbers.split())
        if not header:
            if not dim or "\t" in word:
                raise ValueError(f"{path}, line {line}: expected a word, a space, then numbers")
            rows = chain([first], rows)
        while block := list(islice(rows, NUMBERS_PER_BLOCK // (dim + 1) + 1)):
            data += _parse_block(path, block, dim).data
            lines += [row[0] for row in block]
            words += [row[1] for row in block]
    if header and header[0] != len(words):
        raise ValueError(
            f"{path}, line {line}: the header promises {header[0]} words but the file holds "
            f"{len(words)}" + (", so it may be truncated" if header[0] > len(words) else "")
        )
    return words, np.frombuffer(data, np.float32).reshape(len(words), dim if words else 0), lines


def _rows(path: FilePath, text: TextIO) -> Iterator[Row]:
    previous = ""
    for number, line in enumerate(iter(lambda: text.readline(LONGEST_ROW), ""), start=1):
        if len(line) == LONGEST_ROW:
            raise ValueError(f"{path}, line {number}: longer than {LONGEST_ROW:,} characters")
        if line.isspace():
            continue
        word, _, numbers = line.partition(" ")
        if not line[-1].isspace() and _ends_short(f"{previous} {numbers}"):
            raise ValueError(
                f"{path}, line {number}: the file looks truncated within its last number; "
                "if it is whole, end it with a line break"
            )
        yield number, word, numbers
        previous = numbers


def _ends_short(numbers: str) -> bool:
    """Whether the last number has fewer decimals than another, as one that was cut would."""
    decimals = [len(number.partition(".")[2]) for number in numbers.split()]
    return bool(decimals) and decimals[-1] < max(decimals)


def _parse_block(path: FilePath, rows: list[Row], dim: int) -> np.ndarray:
    if all(numbers.strip() for _, _, numbers in rows):  # loadtxt would pass over an empty row
        try:
            block = np.loadtxt([row[2] for row in rows], np.float32, comments=None, ndmin=2)
            if block.shape[1] == dim:
                return block
        except ValueError:
            pass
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
        pieces = [
            leads[first + 10 * np.signbit(block)],
            quads[first_five - first * 10**4],
            quads[digits - first_five * 10**4],
            exponents[power],
        ]
        for row in np.stack(pieces, axis=-1):
            # Without the first separator, and the zero byte that pads a lead with no sign.
            yield row.tobytes()[1:].replace(b"\0", b"") + b"\n"
