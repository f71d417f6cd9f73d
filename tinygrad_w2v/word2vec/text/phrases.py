"""Joining neighbours that belong together, such as new_york, in a text that is already numbers.

A pair of word numbers is handled as one number, `first * len(counts) + second`.
"""

from collections.abc import Callable, Iterable, Iterator

import numpy as np

_DISCOUNT, _THRESHOLD = 5, 100  # as in the original word2phrase

Neighbours = Iterable[tuple[np.ndarray, np.ndarray]]  # words, and the word after each


def join_phrases(
    text: Callable[[], Neighbours], counts: np.ndarray, numbers: dict[bytes, int]
) -> Iterator[np.ndarray]:
    """The text again, with each phrase as one word, which `numbers` numbers as it is looked up."""
    words, size, phrases = list(numbers), np.int64(len(counts)), _find(text(), counts)
    joined = np.array([numbers[words[p // size] + b"_" + words[p % size]] for p in phrases] + [0])
    phrases, is_taken = np.append(phrases, size * size), False  # every pair sorts before the last
    for first, second in text():
        found = phrases.searchsorted(pairs := first * size + second)
        joins = np.append(is_taken, phrases[found] == pairs)  # the buffer before may take a word
        places = np.arange(len(joins))
        # Of "a b", "b c" and "c d" in a row, every other one.
        joins = (places - np.maximum.accumulate(np.where(joins, -1, places))) % 2 == 1
        yield np.where(joins[1:], joined[found], first)[~joins[:-1]].astype(np.int32)
        is_taken = joins[-1]


def _find(text: Neighbours, counts: np.ndarray) -> np.ndarray:
    """The pairs that occur far more often than by chance, in rising order.

        score = (count(a b) - discount) * words / (count(a) * count(b))

    In a short text, frequent words cannot reach the threshold: they join if mostly together.
    """
    tallies = [np.zeros((2, 0), np.int64)]
    for first, second in text:
        pairs = first * np.int64(len(counts)) + second
        is_frequent = np.minimum(counts[first], counts[second]) > _DISCOUNT
        tallies.append(np.stack(np.unique(pairs[is_frequent], return_counts=True)))
        if sum(tally.size for tally in tallies) > 2 * tallies[0].size:  # so merging stays linear
            tallies = [_merge(tallies)]
    pairs, together = _merge(tallies)
    pairs, surplus = pairs[together > _DISCOUNT], together[together > _DISCOUNT] - _DISCOUNT
    first, second = counts[np.stack(np.divmod(pairs, len(counts)))].astype(float)
    score = surplus / (first * second) * counts.sum()
    return pairs[(score > _THRESHOLD) | (surplus > np.maximum(first, second) / 2)]


def _merge(tallies: list[np.ndarray]) -> np.ndarray:
    """One tally for several, each a row of pairs above a row of their counts."""
    both = np.concatenate(tallies, axis=1)
    pairs, counts = both[:, both[0].argsort(kind="stable")]
    firsts = np.flatnonzero(np.diff(pairs, prepend=-1))
    return np.stack([pairs[firsts], np.add.reduceat(counts, firsts)])
