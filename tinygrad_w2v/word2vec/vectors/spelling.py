"""What spelling says about a word: its other forms, the words near it, and a vector for it.

Words that share runs of 4 to 6 letters tend to share meaning. The runs are those of "<word>", so
that a prefix or suffix differs from the same letters inside a word. Every word counts as a unit
vector, weighted by the log of its count. The direction that all words share is taken out, or
common runs such as "ing>" would pile it up.
"""

import unicodedata
from collections.abc import Sequence
from difflib import SequenceMatcher, get_close_matches
from typing import Any

import numpy as np

from ..text.tokens import normalize
from .cosines import largest, unit

_BLEND = 0.35  # spelling's share in a blended vector
_SHORTEST_RUN, _LONGEST_RUN = 4, 6
_MIXER = np.uint64(0x9E3779B97F4A7C15)  # any large odd number spreads runs over 64 bits


def other_forms(word: str) -> list[str]:
    """The word in other case and Unicode form, nearest first. None of them drops a sign."""
    if word.isascii():
        return [word.lower()]
    cases = word, word.lower(), word.lower().replace("’", "'")
    forms = [unicodedata.normalize(form, case) for case in cases for form in ("NFC", "NFD")]
    return [*forms, normalize(word)]  # as training spells it, with a space for any sign


class UnknownWordError(KeyError):
    """A word that has no vector. Near spellings are sought only if the message is read."""

    def __init__(self, word: str, known: Sequence[str] = ()) -> None:
        super().__init__(word)
        self.known = known

    def __str__(self) -> str:
        typed = self.args[0].lower()
        # A cheap first cut, since difflib takes seconds over a large vocabulary.
        alike = {word.lower(): word for word in self.known if abs(len(word) - len(typed)) <= 2}
        close = get_close_matches(typed, [w for w in alike if len({*typed} - {*w}) <= 2])
        near = ", ".join(repr(alike[word]) for word in close)
        return f"unknown word {self.args[0]!r}" + (near and f"; near spellings: {near}")


def blend_spelling(words: list[str], table: np.ndarray, counts: np.ndarray, first: int) -> None:
    """Turn each vector from row `first` on toward those of the words that are spelled like it."""
    spelled = spelling_vectors(words, table, counts)[first:]
    spelled *= _BLEND * np.linalg.norm(table[first:], axis=1, keepdims=True)
    table[first:] = (1 - _BLEND) * table[first:] + spelled


def spelling_vectors(words: Sequence[str], table: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """Each word's direction by the sum of its runs, where a run is the mean of the words with it.

    A word that is too short to hold a run gets zeros.
    """
    hashes, rows = find_runs(words)
    runs, weights = (hashes != np.roll(hashes, 1)).cumsum(), np.log1p(np.maximum(counts, 1))[rows]
    shares = weights / np.bincount(runs, weights)[runs]
    # A dimension at a time: a vector for every run would be ten times the size of the table.
    columns = np.ascontiguousarray(unit(table).T)
    for column in columns:
        means = np.bincount(runs, shares * column[rows]) - column.mean()
        column[:] = np.bincount(rows, means[runs], minlength=len(words))
    return np.ascontiguousarray(unit(columns.T))


def guess_vector(word: str, known: Any, known_runs: tuple[np.ndarray, np.ndarray]) -> np.ndarray:
    """A mean of the 30 of the `known` WordVectors that share the most runs with `word`."""
    typed = other_forms(word)[-1][:99]  # in lower case
    (hashes, rows), wanted = known_runs, np.unique(find_runs([typed])[0])
    spans = zip(hashes.searchsorted(wanted), hashes.searchsorted(wanted, "right"))
    if not (holders := [rows[start:end] for start, end in spans if start < end]):
        raise UnknownWordError(word, known.words)
    rows, shared = np.unique(np.concatenate(holders), return_counts=True)
    rows, shared = rows[best := largest(shared, 30)], shared[best]
    likeness = [SequenceMatcher(None, typed, known.words[r].lower()[:99]).ratio() for r in rows]
    counts = 5 * len(known) / (rows + 1) if known.counts is None else known.counts[rows]  # by Zipf
    # So high a power lets the word that was meant outweigh all that only end as it does.
    weights = shared * np.power(likeness, 10) * np.log(counts + 2)
    sample = known.vectors[:: len(known) // 500 + 1]
    mean = np.average(unit(known.vectors[rows]), 0, weights) - unit(sample).mean(axis=0) / 2
    return unit(mean.astype(np.float32)) * np.linalg.norm(sample, axis=1).mean()


def find_runs(words: Sequence[str]) -> tuple[np.ndarray, np.ndarray]:
    """A hash of each run, whatever its case, in order, and the row of the word that it is in."""
    marked = [f"<{word.lower()}>" for word in words]
    letters = np.frombuffer("".join(marked).encode("utf-32-le", "surrogatepass"), "<u4")
    rows = np.repeat(np.arange(len(words), dtype=np.int32), [len(word) for word in marked])
    hashes, found = letters.astype(np.uint64), []
    for last in range(1, _LONGEST_RUN):
        hashes = hashes[:-1] * _MIXER + letters[last:]  # each run grows by a letter
        if last + 1 >= _SHORTEST_RUN:
            within_a_word = rows[:-last] == rows[last:]
            found.append((hashes[within_a_word], rows[last:][within_a_word]))
    hashes, rows = map(np.concatenate, zip(*found))
    return hashes[order := hashes.argsort()], rows[order]
