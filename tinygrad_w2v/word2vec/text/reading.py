"""Reading files, folders, standard input or token lists as one stream of words, in pieces."""

import os
import re
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from itertools import chain, islice
from stat import S_ISDIR
from typing import Any

from tinygrad_w2v.compat.files import FilePath

from . import records, streams, tokens
from .corpus import GAP, LINE_END, Piece, find_words

Source = FilePath | Iterable[FilePath] | Iterable[Iterable[str | int]]

LONGEST_WORD = 2**20
_PIECE = 2**17  # characters of text handled at a time
_FILE_NAME = re.compile(r"-|.*\.\w+|\S*/\S+")  # no sentence, even if there is no such file
_SPACES_TO_GAPS = bytes.maketrans(b" \t\r\v\f", 5 * GAP)


@dataclass
class Reader:
    """The rules by which a source becomes words. See `train` for their meaning."""

    encoding: str = "utf-8"
    pretokenized: bool = False
    field: str | None = None
    paragraphs: bool = False
    format_1: bool = False  # as runs in checkpoints of format 1 began: every file is plain text

    def read(self, paths: list[FilePath], sentences: Any, threads: int = 1) -> Iterator[Piece]:
        """The words of files and of token lists, with LINE_END after each line."""
        if self.field is not None and not any(map(self._record_reader, paths)):
            raise ValueError(f"--field needs a pipe, or a file in {', '.join(records.READERS)}")
        texts = self._cut_between_words(chain.from_iterable(map(self._texts, paths)))
        length = unsegmented = 0
        for piece, size, in_clauses in self._split_ahead(texts, threads):
            length, unsegmented = length + size, unsegmented + in_clauses
            if unsegmented > length / 5:
                raise ValueError(
                    "the text has no spaces between its words: put it through a segmenter, "
                    "such as jieba, MeCab or PyThaiNLP, and give --pretokenized"
                )
            yield piece
        words = chain.from_iterable(map(_encode, sentences))
        while some := list(islice(words, _PIECE // 8)):
            yield find_words(GAP.join(some))

    def _split_ahead(self, texts: Iterable[str], threads: int) -> Iterator[tuple[Piece, int, int]]:
        """Keep a text ahead for each thread. `pool.map` would take them all into memory."""
        with ThreadPoolExecutor(threads) as pool:
            started = []
            for text in texts:
                started.append(pool.submit(self._split, text))
                if len(started) > threads:
                    yield started.pop(0).result()
            yield from (future.result() for future in started)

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
        name = "standard input" if path == "-" else os.fspath(path)
        end = "\n\n" if self.paragraphs else "\n"
        advice = "name its encoding with --encoding, such as cp1252 or utf-16"
        with streams.open_input(path, self.encoding, advice) as file:
            if reader := self._record_reader(path):
                found = reader(map(_refuse_nul, file), name)
                yield from (text + end for text in records.read_field(found, self.field, name))
            else:
                yield from map(_refuse_nul, iter(lambda: file.read(_PIECE), ""))
                yield end

    def _record_reader(self, path: FilePath) -> Any:
        """What reads the file's records, or None for plain text. A pipe has no suffix to go by."""
        reader = None if self.format_1 else records.READERS.get(streams.format_of(path))
        is_pipe = path == "-" or not os.path.isfile(path)
        return reader or (records.json_records if is_pipe and self.field is not None else None)


def files_and_sentences(source: Any, skipped: FilePath | None = None) -> tuple[list[FilePath], Any]:
    """A source holds either, as its first item shows. The file `skipped` is no part of a folder."""
    items = iter([source] if streams.is_path(source) else source)
    first: Any = next(items, [])
    is_name = isinstance(first, str) and (_FILE_NAME.fullmatch(first) or os.path.exists(first))
    if is_name or first is source or isinstance(first, os.PathLike):
        return list(_files([first, *items], skipped)), []
    return [], chain([first], items)


def _files(paths: Iterable[FilePath], skipped: FilePath | None) -> Iterator[FilePath]:
    """Each path, but for a folder the files below it that are not hidden, ordered by name."""
    for path in paths:
        if not streams.is_path(path):
            raise TypeError(f"{path!r:.50} is no file: a list of words does not mix with files")
        if path == "-" or not S_ISDIR(os.stat(path).st_mode):  # a missing file shows now
            yield path
            continue
        inside = [os.path.join(path, name) for name in sorted(os.listdir(path)) if name[0] != "."]
        for file in _files(inside, skipped):
            if skipped is None or os.path.realpath(file) != os.path.realpath(skipped):
                yield file


def _refuse_nul(text: str) -> str:
    if "\0" in text:  # UTF-16 would otherwise pass, as words of one letter
        raise UnicodeError("it holds a NUL")
    return text


def _encode(sentence: Iterable[Any]) -> Iterator[bytes]:
    """Whole numbers, as item and graph data have them, become their digits."""
    if isinstance(sentence, str | bytes | int | os.PathLike):
        advice = "give tokenize(sentence) for each, or only files that exist"
        raise TypeError(f"{sentence!r:.50} is no list of words: {advice}")
    for word in sentence:
        if not isinstance(word, str) and not hasattr(word, "__index__"):
            raise TypeError(f"a sentence is a list of strings or whole numbers: got {word!r:.50}")
        yield word.encode() if isinstance(word, str) else b"%d" % word.__index__()
    yield LINE_END
