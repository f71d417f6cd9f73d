"""Opening files through the compression that their suffix names."""

import bz2
import codecs
import gzip
import lzma
import os
import sys
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, nullcontext
from io import TextIOWrapper
from pathlib import Path
from typing import Any, TypeGuard

from tinygrad_w2v.compat.files import FilePath, atomic_write

_OPENERS: dict[str, Any] = {
    "": lambda file, mode: nullcontext(file),
    # With no name or time in gzip's header, the same content gives the same bytes.
    ".gz": lambda file, mode: gzip.GzipFile("", mode, compresslevel=6, fileobj=file, mtime=0),
    ".bz2": bz2.open,
    ".xz": lzma.open,
}


def is_path(item: object) -> TypeGuard[FilePath]:
    """Whether it is a name, and not a list of words or vectors."""
    return isinstance(item, str | os.PathLike)


def format_of(path: FilePath) -> str:
    """The suffix that names the format: ".bin" for "a.BIN.gz"."""
    return Path(os.fspath(path).lower().removesuffix(_compression_of(path))).suffix


def _compression_of(path: FilePath) -> str:
    suffix = Path(path).suffix.lower()
    return suffix if suffix in _OPENERS else ""


@contextmanager
def open_input(path: FilePath, encoding: str, advice: str, errors: str = "strict") -> Iterator[Any]:
    """Read a file's text, or by `.buffer` its bytes. The string "-" is standard input.

    A damaged archive raises a ValueError, and so does text that does not decode, with the `advice`.
    """
    if path == "-" and sys.stdin is None:
        raise ValueError("cannot read -: standard input is closed")
    codec, compression = _reading_codec(encoding), _compression_of(path)
    opened = nullcontext(sys.stdin.buffer) if path == "-" else open(path, "rb")  # noqa: SIM115
    try:
        with opened as file, _OPENERS[compression](file, "rb") as stream, ExitStack() as stack:
            text = TextIOWrapper(stream, codec, errors)
            stack.callback(text.detach)  # or it would close standard input
            yield text
    except UnicodeError as error:
        name, at = "standard input" if path == "-" else path, getattr(error, "start", 0)
        found = getattr(error, "object", str(error))[max(at - 20, 0) : at + 50]
        raise ValueError(f"{name} is not {encoding} text ({found!r}): {advice}") from None
    except (EOFError, OSError, zlib.error, lzma.LZMAError) as error:
        if not compression or getattr(error, "errno", None):  # the system's fault
            raise
        raise ValueError(f"{path} is damaged or not a {compression} file: {error}") from None


def _reading_codec(encoding: str) -> str:
    """The codec that reads `encoding`. For UTF-8, it passes over a byte-order mark."""
    try:
        "".encode(encoding)
    except LookupError:
        raise ValueError(f"{encoding!r} is not the name of a text encoding") from None
    return "utf-8-sig" if codecs.lookup(encoding).name == "utf-8" else encoding


@contextmanager
def open_output(path: FilePath) -> Iterator[Any]:
    """Write a file's bytes, atomically. The string "-" is standard output."""
    output = nullcontext(sys.stdout.buffer) if path == "-" else atomic_write(path)
    with output as file, _OPENERS[_compression_of(path)](file, "wb") as stream:
        yield stream
