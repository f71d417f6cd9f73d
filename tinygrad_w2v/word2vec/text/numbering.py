"""Giving each different word a number.

Looking every word up in a dict would hold the interpreter's lock, and so keep to one core. numpy
hashes a piece's words without the lock, and only those not met lately are left for the dict.
"""

import itertools
from collections import defaultdict

import numpy as np

Piece = tuple[bytes, np.ndarray, np.ndarray]  # a text, its words' starts and stops, their hashes

GAP, LINE_END = b"\xfe", b"\xff"  # UTF-8 has neither byte. A line's end stands as a word
_HASHED = 32  # bytes. A longer word has the hash 0, and always goes to the dict
_RECENT_BITS = 19


class Numbering:
    """`numbers` has each word's number, counted in the order first seen. A line's end is 0."""

    def __init__(self) -> None:
        self.numbers = defaultdict(itertools.count(1).__next__, {LINE_END: 0})
        self._recent = np.zeros(2**_RECENT_BITS, np.uint64), np.zeros(2**_RECENT_BITS, np.int32)

    def __call__(self, piece: Piece) -> np.ndarray:
        (text, spans, hashes), (recent_hashes, recent_numbers) = piece, self._recent
        slots = (hashes >> 64 - _RECENT_BITS).view(np.int64)
        numbers = recent_numbers.take(slots)
        new = np.flatnonzero((recent_hashes.take(slots) != hashes) | (hashes == 0))
        numbers[new] = [self.numbers[text[a:b]] for a, b in zip(*spans[:, new].tolist())]
        recent_hashes[slots[new]], recent_numbers[slots[new]] = hashes[new], numbers[new]
        return numbers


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
