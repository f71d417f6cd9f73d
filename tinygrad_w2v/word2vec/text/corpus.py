"""A text as word numbers. They are kept on disk, so memory does not grow with the text."""

import hashlib
import itertools
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import BinaryIO

import numpy as np

from tinygrad_w2v.word2vec.text.reading import LINE_END

_RARE, _BREAK = -2, -1  # what stands for a word outside the vocabulary, and for a line's end
_BUFFER = 2**17  # numbers handled at a time


class Corpus:
    """Reads its words once, into the temporary `file`, and serves every epoch from there.

    `words` and `counts` are the vocabulary, most frequent first. `len()` counts the places in
    the file: one for each word, rare ones too, and one for each line's end.
    """

    def __init__(self, pieces: Iterable[list[bytes]], file: BinaryIO) -> None:
        self._file = file
        seen = defaultdict(itertools.count(1).__next__, {LINE_END: 0})  # numbers each new word
        numbers = map(seen.__getitem__, itertools.chain.from_iterable(pieces))
        counts = np.zeros(1, np.int64)
        while len(buffer := np.fromiter(itertools.islice(numbers, _BUFFER), np.int32)):
            file.write(buffer.data)
            counts = np.pad(counts, (0, len(seen) - len(counts)))
            counts += np.bincount(buffer, minlength=len(seen))
        self._length = int(counts.sum())
        self._spellings = hashlib.sha256(b"\xff".join(seen))
        order = np.argsort(-counts[1:], kind="stable") + 1
        spellings = list(seen)
        self.words = [spellings[number].decode() for number in order.tolist()]
        self.counts = counts[order]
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
        for start in range(0, len(self), _BUFFER):
            self._file.seek(4 * start)
            ids = self._ranks.take(np.frombuffer(self._file.read(4 * _BUFFER), np.int32))
            ids = np.concatenate([tail, ids[ids != _RARE]])
            lines = np.cumsum(ids == _BREAK)
            later = len(tail) + np.flatnonzero(ids[len(tail) :] >= 0)
            for distance in range(1, window + 1):
                later = later[later >= distance]
                earlier = later - distance
                later = later[(lines[earlier] == lines[later]) & (ids[earlier] >= 0)]
                if not len(later):
                    break
                yield ids[later - distance], ids[later]
            tail = ids[-window:]

    def digest(self) -> str:
        """A hash of the text's words and lines."""
        digest = self._spellings.copy()
        self._file.seek(0)
        while numbers := self._file.read(4 * _BUFFER):
            digest.update(numbers)
        return digest.hexdigest()
