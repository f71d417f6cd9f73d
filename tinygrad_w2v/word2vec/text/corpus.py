"""A text as word numbers. They are kept on disk, so memory does not grow with the text."""

import hashlib
import itertools
import tempfile
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import IO

import numpy as np

from .phrases import join_phrases

Piece = tuple[bytes, np.ndarray, np.ndarray]  # a text, its words' starts and stops, their hashes

GAP, LINE_END = b"\xfe", b"\xff"  # UTF-8 has neither byte. A line's end stands as a word
_HASHED = 32  # bytes. A longer word has the hash 0, and always goes to the dict
_RECENT_BITS = 19
_RARE, _BREAK = -2, -1  # what stands for a word outside the vocabulary, and for a line's end
_BUFFER = 2**17  # numbers handled at a time


class Corpus:
    """Reads its words once, into the temporary `file`, and serves every epoch from there.

    `words` and `counts` are the vocabulary, most frequent first. `total` counts the words of the
    text, rare ones too. `len()` counts the places in the file, which has a 0 for each line's end.
    """

    def __init__(
        self, pieces: Iterable[Piece], file: IO, paragraphs: bool = False, phrases: bool = False
    ) -> None:
        seen = defaultdict(itertools.count(1).__next__, {LINE_END: 0})  # numbered as first seen
        self._file = file
        self._store(_number_words(pieces, seen))
        if paragraphs:  # a line's end counts only before another
            self._store(ids[(ids != 0) | (after == 0)] for ids, after in self._neighbours())
        if phrases:
            self._store(join_phrases(self._neighbours, self._count(len(seen)), seen))

        counts, spellings = self._count(len(seen)), list(seen)
        order = np.argsort(-counts, kind="stable")[: np.count_nonzero(counts)]
        self.words = [spellings[number].decode() for number in order.tolist()]
        self.counts, self.total = counts[order], int(counts.sum())
        self._spellings = hashlib.sha256(b"\xff".join(seen))
        self._ranks = np.full(len(seen), _BREAK, np.int32)  # from a number in the file to a row
        self._ranks[order] = np.arange(len(order))

    def __len__(self) -> int:
        return self._length

    def drop_rare_words(self, min_count: int) -> None:
        size = np.count_nonzero(self.counts >= min_count)
        self.words, self.counts = self.words[:size], self.counts[:size]
        self._ranks[self._ranks >= size] = _RARE

    def read(self, spans: Iterable[tuple[int, int]]) -> tuple[np.ndarray, np.ndarray]:
        """The words from each start to each stop, and the number of the line that each is on."""
        parts = []
        for start, stop in spans:
            self._file.seek(4 * start)
            parts += [self._file.read(4 * (stop - start)), bytes(4)]  # a span ends its line
        ids = self._ranks.take(np.frombuffer(b"".join(parts), np.int32))
        is_word = ids >= 0
        return ids[is_word], np.cumsum(ids == _BREAK, dtype=np.int32)[is_word]

    def pairs(self, window: int) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """Every two words of a line that are up to `window` apart, as (earlier, later) arrays."""
        tail = np.zeros(0, np.int32)  # the last words of the buffer before, as its line may go on
        window = min(window, self.longest_line)
        for numbers, _ in self._neighbours():
            ids = self._ranks.take(numbers)
            ids = np.concatenate([tail, ids[ids != _RARE]])
            lines = np.where(ids == _BREAK, -1, np.cumsum(ids == _BREAK))
            later = len(tail) + np.flatnonzero(ids[len(tail) :] >= 0)
            for distance in range(1, window + 1):
                later = later[later >= distance]
                later = later[lines[later - distance] == lines[later]]
                yield ids[later - distance], ids[later]
            tail = ids[-window:]

    def digest(self) -> str:
        """A hash of the text's words and lines."""
        digest = self._spellings.copy()
        for numbers, _ in self._neighbours():
            digest.update(numbers.data)
        return digest.hexdigest()

    def _neighbours(self) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """The file's numbers a buffer at a time, and the number that follows each."""
        for start in range(0, len(self), _BUFFER):
            self._file.seek(4 * start)
            size = min(_BUFFER + 1, len(self) - start)
            numbers = np.frombuffer(self._file.read(4 * size) + bytes(4), np.int32)
            yield numbers[:-1][:_BUFFER], numbers[1:][:_BUFFER]

    def _count(self, size: int) -> np.ndarray:
        """How often each of `size` words occurs. Also notes the length of the longest line."""
        counts, line, self.longest_line = np.zeros(size, np.int64), 0, 0
        for numbers, _ in self._neighbours():
            np.add.at(counts, numbers, 1)
            lengths = np.diff(np.r_[-1 - line, np.flatnonzero(numbers == 0), len(numbers)]) - 1
            line, self.longest_line = lengths[-1], max(self.longest_line, int(lengths.max()))
        counts[0] = 0
        return counts

    def _store(self, buffers: Iterable[np.ndarray]) -> None:
        """Make these the file's numbers. They may come from the file, as it only gets shorter."""
        length = 0
        for numbers in buffers:
            self._file.seek(4 * length)
            try:
                self._file.write(numbers.data)
                self._file.flush()
            except OSError as error:
                with suppress(OSError):
                    self._file.close()  # or closing it later would raise the bare error again
                advice = f"{error.strerror}: set TMPDIR to a folder with four bytes for each word"
                raise OSError(error.errno, advice, tempfile.gettempdir()) from None
            length += len(numbers)
        self._length = self._file.truncate(4 * length) // 4


def find_words(text: bytes) -> Piece:
    """The words between the GAPs. Among a million, two share a hash once in 10^7 texts."""
    codes = np.frombuffer(text + 8 * GAP, np.uint8)
    spans = np.flatnonzero(np.diff(codes == ord(GAP), prepend=True)).reshape(-1, 2).T
    starts, lengths = spans[0], spans[1] - spans[0]
    eights = np.ndarray(len(codes) - 7, "<u8", codes, strides=1)  # the 8 bytes from each place on
    hashes = lengths.astype(np.uint64) * 0x9E3779B97F4A7C15
    for offset in range(0, _HASHED, 8):
        rows = np.flatnonzero(lengths > offset)
        beyond = 8 * np.maximum(offset + 8 - lengths[rows], 0)  # bits past the word's end
        mixed = hashes[rows] ^ eights[starts[rows] + offset] << beyond.astype(np.uint64)
        for _ in range(2):  # so that each bit stirs all the others
            mixed = (mixed ^ mixed >> 32) * 0xD6E8FEB86659FD93
        hashes[rows] = mixed
    return text, spans, hashes * (lengths <= _HASHED)


def _number_words(pieces: Iterable[Piece], seen: dict[bytes, int]) -> Iterator[np.ndarray]:
    """Each piece as the numbers that `seen` gives its words.

    Looking every word up in a dict would hold the interpreter's lock, and so keep to one core.
    numpy has hashed them without the lock, and only those not met lately are left for the dict.
    """
    recent_hashes = np.zeros(2**_RECENT_BITS, np.uint64)
    recent_numbers = np.zeros(2**_RECENT_BITS, np.int32)
    for text, spans, hashes in pieces:
        slots = (hashes >> 64 - _RECENT_BITS).view(np.int64)
        numbers = recent_numbers.take(slots)
        new = np.flatnonzero((recent_hashes.take(slots) != hashes) | (hashes == 0))
        numbers[new] = [seen[text[start:stop]] for start, stop in zip(*spans[:, new].tolist())]
        recent_hashes[slots[new]], recent_numbers[slots[new]] = hashes[new], numbers[new]
        yield numbers
