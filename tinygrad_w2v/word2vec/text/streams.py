"""Opening files through the compression that their suffix names."""

import bz2
import codecs
import gzip
import io
import lzma
import sys
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import Any, BinaryIO, TextIO

from tinygrad_w2v.compat.files import FilePath, atomic_write, descriptor

_COMPRESSIONS: dict[str, Callable[[BinaryIO, str], Any]] = {
    # With no name or time in gzip's header, the same content gives the same bytes.
    ".gz": lambda file, mode: gzip.GzipFile("", mode, compresslevel=6, fileobj=file, mtime=0),
    ".bz2": bz2.open,
    ".xz": lzma.open,
}


def split_name(path: FilePath) -> tuple[str, str, str]:
    """A file's stem, format suffix and compression suffix: "a.bin.gz" is "a", ".bin", ".gz"."""
    name = Path(path)
    if name.suffix.lower() not in _COMPRESSIONS:
        return name.stem, name.suffix, ""
    return Path(name.stem).stem, Path(name.stem).suffix, name.suffix


@contextmanager
def open_input(path: FilePath) -> Iterator[BinaryIO]:
    """Read a file's bytes. A damaged archive raises a ValueError that names it."""
    compression = split_name(path)[2].lower()
    with open(path, "rb") as file:
        if not compression:
            yield file
            return
        try:
            with _COMPRESSIONS[compression](file, "rb") as stream:
                yield stream
        except (EOFError, OSError, zlib.error, lzma.LZMAError) as error:
            if getattr(error, "errno", None):  # the system's fault, not the archive's
                raise
            raise ValueError(f"{path} is damaged or not a {compression} file: {error}") from None


@contextmanager
def open_text(path: FilePath, encoding: str, advice: str) -> Iterator[TextIO]:
    """Read a file's lines, whatever ends them. `advice` goes with the error if it is not text."""
    codec = reading_codec(encoding)
    try:
        with open_input(path) as stream, io.TextIOWrapper(stream, codec) as text:
            yield text
    except UnicodeError:
        raise ValueError(f"{path} is not {encoding} text: {advice}") from None


def reading_codec(encoding: str) -> str:
    """The codec that reads `encoding`. For UTF-8, it passes over a byte-order mark."""
    return "utf-8-sig" if check_encoding(encoding) == "utf-8" else encoding


def check_encoding(encoding: str) -> str:
    """The standard name of a text encoding."""
    try:
        "".encode(encoding)
    except LookupError:
        raise ValueError(f"{encoding!r} is not the name of a text encoding") from None
    return codecs.lookup(encoding).name


def is_standard_output(path: FilePath) -> bool:
    """Whether what `open_output(path)` writes would mix with what is printed."""
    return path == "-" or descriptor(path) == 1


@contextmanager
def open_output(path: FilePath) -> Iterator[BinaryIO]:
    """Write a file's bytes, atomically. The string "-" is standard output."""
    compress = _COMPRESSIONS.get(split_name(path)[2].lower())
    with (
        nullcontext(sys.stdout.buffer) if path == "-" else atomic_write(path) as file,
        compress(file, "wb") if compress else nullcontext(file) as stream,
    ):
        yield stream
