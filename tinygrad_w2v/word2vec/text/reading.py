"""Reading files, folders, standard input or token lists as one stream of words, in pieces."""

import io
import itertools
import operator
import os
import re
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import nullcontext
from dataclasses import dataclass
from typing import Any, TypeGuard

from tinygrad_w2v.compat.files import FilePath
from tinygrad_w2v.word2vec.text import records, streams, tokens
from tinygrad_w2v.word2vec.text.numbering import GAP, LINE_END, Piece, find_words

Source = FilePath | Iterable[FilePath] | Iterable[Iterable[str | int]]

STANDARD_INPUT = "-"
LONGEST_WORD = 2**20
_PIECE = 2**17  # characters of text handled at a time
_SPACES_TO_GAPS = bytes.maketrans(b" \t\r\v\f", 5 * GAP)


@dataclass
class Reader:
    """The rules by which a source becomes words. See `train` for their meaning."""

    encoding: str = "utf-8"
    pretokenized: bool = False
    field: str | None = None
    paragraphs: bool = False
    checkpoint: FilePath | None = None  # which is no part of the text, even inside its folder
    format_1: bool = False  # read as a run from such a checkpoint began: all files as plain text

    def read(self, source: Any, spread: Callable[..., Iterator[Any]] = map) -> Iterator[Piece]:
        """The words of `source`, with LINE_END after each line. `spread` may map on threads."""
        items: Any = [source] if is_path(source) else map(_refuse_a_sentence, source)
        self.files_read: list[FilePath] = []
        self._has_records, length, unsegmented = False, 0, 0
        for are_paths, group in itertools.groupby(items, is_path):
            if are_paths:
                texts = itertools.chain.from_iterable(
                    map(self._texts, files(group, self.checkpoint))
                )
                for piece, size, in_clauses in spread(self._split, self._cut_between_words(texts)):
                    length, unsegmented = length + size, unsegmented + in_clauses
                    if unsegmented > length / 5:
                        raise ValueError(
                            "the text has no spaces between its words: put it through a segmenter, "
                            "such as jieba, MeCab or PyThaiNLP, and give --pretokenized"
                        )
                    yield piece
            else:
                words = itertools.chain.from_iterable(map(_encode, group))  # noqa: B031
                while some := list(itertools.islice(words, _PIECE // 8)):
                    yield find_words(GAP.join(some))
        if self.field is not None and not self._has_records:
            raise ValueError(f"--field needs a pipe, or a file in {', '.join(records.READERS)}")

    def _split(self, text: str) -> tuple[Piece, int, int]:
        """The words, the number of characters, and how many of those are in unsplit clauses."""
        in_clauses = 0 if self.pretokenized or self.format_1 else tokens.unsegmented_length(text)
        if not self.pretokenized:
            text = tokens.keep_words(text) if self.format_1 else tokens.normalize(text)
        spaced = text.encode(errors="replace").replace(b"\n", GAP + LINE_END + GAP)
        return find_words(spaced.translate(_SPACES_TO_GAPS)), len(text), in_clauses

    def _cut_between_words(self, texts: Iterable[str]) -> Iterator[str]:
        """The same text in pieces of about one size, however long or short its lines are."""
        is_gap = " \t\n\v\f".__contains__ if self.pretokenized else tokens.ends_any_word
        parts, length = [], 0
        for text in texts:
            parts.append(text)
            if (length := length + len(text)) >= _PIECE:
                text = "".join(parts)
                cut = next((n for n in reversed(range(length)) if is_gap(text[n])), 0)
                parts, length = [text[cut:]], length - cut
                if length > LONGEST_WORD:
                    raise ValueError(f"the text holds a word of over {LONGEST_WORD:,} characters")
                yield text[:cut]
        yield "".join(parts)

    def _texts(self, path: FilePath) -> Iterator[str]:
        """A file's text, with every kind of line end as a newline."""
        piped, end = path == STANDARD_INPUT, "\n\n" if self.paragraphs else "\n"
        name = "standard input" if piped else os.fspath(path)
        self.files_read.append("/dev/stdin" if piped else path)
        reader = None if self.format_1 else records.READERS.get(streams.split_name(path)[1].lower())
        if not reader and self.field is not None and (piped or not os.path.isfile(path)):
            reader = records.json_records  # a pipe has no suffix
        with nullcontext(sys.stdin.buffer) if piped else streams.open_input(path) as stream:
            file = io.TextIOWrapper(stream, streams.reading_codec(self.encoding))
            try:
                if reader:
                    self._has_records, found = True, reader(map(_refuse_nul, file), name)
                    yield from (text + end for text in records.read_field(found, self.field, name))
                else:
                    yield from map(_refuse_nul, iter(lambda: file.read(_PIECE), ""))
                    yield end
            except UnicodeError as error:
                raise ValueError(
                    f"{name} is not {self.encoding} text ({getattr(error, 'reason', error)}): "
                    "name its encoding with --encoding, such as cp1252 or utf-16"
                ) from None
            finally:
                file.detach()  # or it would close standard input


def files(paths: Iterable[FilePath], skipped: FilePath | None = None) -> Iterator[FilePath]:
    """Each path, but for a folder the files below it that are not hidden, ordered by name."""
    for path in paths:
        if path == STANDARD_INPUT or not os.path.isdir(path):
            yield path
            continue
        inside = [os.path.join(path, name) for name in sorted(os.listdir(path)) if name[0] != "."]
        for file in files(inside):
            if skipped is None or os.path.realpath(file) != os.path.realpath(skipped):
                yield file


def is_path(item: object) -> TypeGuard[FilePath]:
    """Whether it is a name, and not a list of words or vectors."""
    return isinstance(item, str | os.PathLike)


def _refuse_nul(text: str) -> str:
    if "\0" in text:  # UTF-16 would otherwise pass, as words of one letter
        raise UnicodeError("it holds a NUL")
    return text


def _refuse_a_sentence(item: Any) -> Any:
    is_text = isinstance(item, str) and not re.fullmatch(r"-|.*\.\w+|\S*/\S+", item)
    if (is_text and not os.path.exists(item)) or isinstance(item, bytes | int):
        raise TypeError(f"{item!r:.50} is no file or list of words: give tokenize(sentence)")
    return item


def _encode(sentence: Iterable[Any]) -> Iterator[bytes]:
    """Whole numbers, as item and graph data have them, become their digits."""
    for word in sentence:
        if not isinstance(word, str) and not hasattr(word, "__index__"):
            raise TypeError(f"a sentence is a list of strings or whole numbers: got {word!r:.50}")
        yield word.encode() if isinstance(word, str) else b"%d" % operator.index(word)
    yield LINE_END
