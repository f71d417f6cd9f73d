"""Writing vector files, and refusing early what could not be written."""

import os
import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from tinygrad_w2v.compat.files import FilePath, check_writable

from ..text.streams import format_of, is_path, open_output

NUMBERS_PER_BLOCK = 1 << 15  # converted in one numpy call, and small enough to stay in cache
FORMATS = ".txt or .vec (word2vec text), .bin (word2vec binary) or .tsv (Embedding Projector)"

# Names that promise a format which we do not write.
_OTHER_SUFFIXES = (
    r"\.(np[yz]|csv|kv|model|wordvectors|jsonl?|pth?|pkl|pickle|h5|hdf5?|parquet|feather|arrow"
    r"|safetensors|onnx|mat|xlsx?|xml|html|db|sqlite3?|zip|tar|tgz|7z|zst|png|svg|pdf|jpe?g)"
)


def write_vectors(path: FilePath, words: list[str], vectors: np.ndarray) -> None:
    """Write in the format that the name stands for, as UTF-8, and all or nothing."""
    check_words(path, words, vectors)
    with open_output(path) as stream:
        if format_of(path) == ".tsv":
            stream.writelines(_format_rows(vectors, "\t"))
            stream.flush()  # a full disk must show before the other file takes its name
            # The Projector passes over a blank line, which would shift every later label.
            labels = (w if w.replace("\ufeff", "").strip() else ascii(w)[1:-1] for w in words)
            with open_output(_files_written(path)[1]) as metadata:
                metadata.writelines(f"{label}\n".encode() for label in labels)
        else:
            binary = (row.tobytes() + b"\n" for row in np.asarray(vectors, "<f4"))
            rows = binary if format_of(path) == ".bin" else _format_rows(vectors, " ")
            stream.write(b"%d %d\n" % vectors.shape)
            stream.writelines(b"%b %b" % (word.encode(), row) for word, row in zip(words, rows))


def _files_written(path: FilePath) -> list[FilePath]:
    """`path` and, for the Embedding Projector, the file of words: book_metadata.tsv."""
    labels = re.sub(r"(?i)\.tsv(\.\w+)?$", r"_metadata\g<0>", os.fspath(path))
    return [path, labels] if format_of(path) == ".tsv" else [path]


def check_outputs(paths: Iterable[Any], inputs: Iterable[Any]) -> None:
    """Refuse, before any long work, a path that cannot be written or would replace another.

    Among the `inputs`, only the names of files count, and so does a file on standard input.
    """
    sources = [name for name in [*inputs, "/dev/stdin"] if is_path(name) and os.path.isfile(name)]
    outputs = [file for path in paths if path not in (None, "-") for file in _files_written(path)]
    for output in outputs:
        if os.path.basename(output) in ("", ".", ".."):
            raise ValueError(f"cannot write {os.fspath(output)!r}: it is not the name of a file")
        for source in sources:
            if os.path.exists(output) and os.path.samefile(source, output):
                raise ValueError(f"cannot write {output}: it would replace the input {source}")
        if list(map(os.path.realpath, outputs)).count(os.path.realpath(output)) > 1:
            raise ValueError(f"{output} is named twice: -o, --plot and --checkpoint must differ")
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
    if fault := find_fault(words, forbidden, vectors):
        raise ValueError(f"cannot write {path}: {fault[1]}")


def find_fault(words: Sequence[str], forbidden: str, vectors: Any) -> tuple[int, str] | None:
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


def _format_rows(vectors: np.ndarray, separator: str) -> Iterator[bytes]:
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
