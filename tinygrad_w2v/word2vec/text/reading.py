"""Reading files, standard input or token lists as one stream of words, a piece at a time."""

import io
import itertools
import os
import re
import sys
from collections.abc import Iterable, Iterator
from contextlib import nullcontext
from typing import Any

from tinygrad_w2v.compat.files import FilePath
from tinygrad_w2v.word2vec.text.streams import open_input, reading_codec
from tinygrad_w2v.word2vec.text.tokens import is_word_character, normalize

Source = FilePath | Iterable[FilePath] | Iterable[Iterable[str]]

STANDARD_INPUT = "-"
LINE_END = b"\xff"  # stands among the words, which are UTF-8 and so never hold this byte
LONGEST_WORD = 2**20
_PIECE = 2**16  # characters of a file, or words of a list, read at a time


def read_words(source: Source, encoding: str, pretokenized: bool) -> Iterator[list[bytes]]:
    """The words of `source` in lists of bounded length, with LINE_END after each line."""
    items: Any = [source] if isinstance(source, str | os.PathLike) else source
    for item in items:
        if isinstance(item, str) and items is source:
            _refuse_a_sentence(item)
        if not isinstance(item, str | os.PathLike):
            yield from _encode(item)
        else:
            for piece in _whole_words(item, encoding, pretokenized):
                text = (piece if pretokenized else normalize(piece)).encode()
                yield text.replace(b"\n", b" %b " % LINE_END).split()
        yield [LINE_END]


def _refuse_a_sentence(item: str) -> None:
    looks_like_a_path = re.fullmatch(r".*\.\w+|\S*/\S+", item) or item == STANDARD_INPUT
    if not looks_like_a_path and not os.path.exists(item):
        raise TypeError(
            f"{item[:50]!r} is a string and not the name of a file: "
            "give each sentence as a list of words, such as tokenize(sentence)"
        )


def _encode(sentence: Iterable[str]) -> Iterator[list[bytes]]:
    try:
        words = map(str.encode, sentence)
        while piece := list(itertools.islice(words, _PIECE)):
            yield piece
    except TypeError:
        raise TypeError(f"a sentence must be a list of strings, not {sentence!r:.50}") from None


def _whole_words(path: FilePath, encoding: str, pretokenized: bool) -> Iterator[str]:
    """A file's text in pieces that are cut between words, however long its lines are."""

    def is_in_word(character: str) -> bool:
        if pretokenized:
            return character not in " \t\n\v\f"
        return character in "'’" or is_word_character(character)

    rest = ""
    for piece in _decode(path, encoding):
        cut = next((n for n in reversed(range(len(piece))) if not is_in_word(piece[n])), None)
        if cut is not None:
            yield rest + piece[:cut]
            rest = piece[cut:]
        elif len(rest := rest + piece) > LONGEST_WORD:
            raise ValueError(f"{path} holds a word of over {LONGEST_WORD:,} characters")
    yield rest


def _decode(path: FilePath, encoding: str) -> Iterator[str]:
    """A file's text in pieces, with every kind of line end as a newline."""
    piped = path == STANDARD_INPUT
    with nullcontext(sys.stdin.buffer) if piped else open_input(path) as stream:
        try:
            codec = reading_codec(encoding)
        except ValueError:
            raise ValueError(f"--encoding {encoding} is not a known text encoding") from None
        text = io.TextIOWrapper(stream, codec)
        try:
            while piece := text.read(_PIECE):
                if "\0" in piece:  # UTF-16 would otherwise pass, as words of one letter
                    raise UnicodeError("it holds a NUL")
                yield piece
        except UnicodeError as error:
            reason = getattr(error, "reason", error)
            raise ValueError(
                f"{'standard input' if piped else path} is not {encoding} text ({reason}): "
                "name its encoding with --encoding, such as cp1252 or utf-16"
            ) from None
        finally:
            text.detach()  # or it would close standard input
