"""Opening files through the compression that their suffix names."""

import bz2
import codecs
import gzip
import lzma
import sys
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import Any

from tinygrad_w2v.compat.files import FilePath, atomic_write, descriptor

_OPENERS: dict[str, Any] = {
    "": lambda file, mode: nullcontext(file),
    # With no name or time in gzip's header, the same content gives the same bytes.
    ".gz": lambda file, mode: gzip.GzipFile("", mode, compresslevel=6, fileobj=file, mtime=0),
    ".bz2": bz2.open,
    ".xz": lzma.open,
}


def split_name(path: FilePath) -> tuple[str, str, str]:
    """A file's stem, format suffix and compression suffix: "a.bin.gz" is "a", ".bin", ".gz"."""
    compression = Path(path).suffix if Path(path).suffix.lower() in _OPENERS else ""
    rest = Path(Path(path).name.removesuffix(compression))
    return rest.stem, rest.suffix, compression


@contextmanager
def open_input(path: FilePath) -> Iterator[Any]:
    """Read a file's bytes. A damaged archive raises a ValueError that names it."""
    compression = split_name(path)[2].lower()
    try:
        with open(path, "rb") as file, _OPENERS[compression](file, "rb") as stream:
            yield stream
    except (EOFError, OSError, zlib.error, lzma.LZMAError) as error:
        if not compression or getattr(error, "errno", None):  # the system's fault
            raise
        raise ValueError(f"{path} is damaged or not a {compression} file: {error}") from None


def reading_codec(encoding: str) -> str:
    """The codec that reads `encoding`. For UTF-8, it passes over a byte-order mark."""
    try:
        "".encode(encoding)
    except LookupError:
        raise ValueError(f"{encoding!r} is not the name of a text encoding") from None
    return "utf-8-sig" if codecs.lookup(encoding).name == "utf-8" else encoding


def is_standard_output(path: FilePath) -> bool:
    """Whether what `open_output(path)` writes would mix with what is printed."""
    return path == "-" or descriptor(path) == 1


@contextmanager
def open_output(path: FilePath) -> Iterator[Any]:
    """Write a file's bytes, atomically. The string "-" is standard output."""
    output = nullcontext(sys.stdout.buffer) if path == "-" else atomic_write(path)
    with output as file, _OPENERS[split_name(path)[2].lower()](file, "wb") as stream:
        yield stream
