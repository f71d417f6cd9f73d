"""Scoring vectors on rated pairs of words and on analogies, by gensim's rules."""

import unicodedata
from collections import Counter
from dataclasses import dataclass, field

import numpy as np

from .cosines import unit
from .rated_sets import TestSet

RESTRICT = 300_000  # only this many of the most frequent words take part, unless told otherwise
_QUESTIONS_PER_BLOCK = 128


@dataclass
class PairScore:
    """Correlations of cosines with a file's scores, over the `scored` pairs of known words."""

    spearman: float
    pearson: float
    scored: int
    skipped: int


@dataclass
class AnalogyScore:
    """Counts of questions: `scored` ones, of which some are `correct`, and `skipped` ones."""

    correct: int
    scored: int
    skipped: int
    sections: dict[str, "AnalogyScore"] = field(default_factory=dict, repr=False)

    @property
    def accuracy(self) -> float:
        return self.correct / self.scored if self.scored else 0.0


def score_pairs(words: list[str], vectors: np.ndarray, test: TestSet) -> PairScore:
    """Compare the cosine of each pair of known words with the score that the file gives it."""
    pairs = [(_fold(one), _fold(other), score) for one, other, score in test.pairs()]
    rows = _spellings(words, {word for a, b, _ in pairs for word in (a, b)})
    known = [(rows[a][0], rows[b][0], score) for a, b, score in pairs if rows[a] and rows[b]]
    if len(known) < 2:
        found = f"both words of {len(known)} of its {len(pairs)} pairs"
        raise ValueError(f"{test.path}: the vectors have {found}, too few for a correlation")
    first, second, scores = map(np.array, zip(*known))
    cosines = (unit(vectors[first]) * unit(vectors[second])).sum(axis=1)
    if np.ptp(scores) == 0 or np.ptp(cosines) == 0:
        raise ValueError(f"{test.path}: no correlation, as all scores or all cosines are equal")
    spearman = np.corrcoef(_ranks(scores), _ranks(cosines))[0, 1]
    pearson = np.corrcoef(scores, cosines)[0, 1]
    return PairScore(float(spearman), float(pearson), len(known), len(pairs) - len(known))


def score_analogies(words: list[str], vectors: np.ndarray, test: TestSet) -> AnalogyScore:
    """Answer each "a is to b as c is to d" of known words with the nearest to b - a + c."""
    questions = [(name, [_fold(word) for word in row]) for name, row in test.analogies()]
    rows = _spellings(words, {word for _, question in questions for word in question})
    known = [(name, q) for name, asked in questions if all(q := [rows[word] for word in asked])]
    if not known:
        raise ValueError(f"{test.path}: the vectors have all four words of none of its questions")
    units, correct = unit(vectors[: len(words)]), Counter[str]()
    buffer = np.empty((min(len(known), _QUESTIONS_PER_BLOCK), len(words)), np.float32)
    for start in range(0, len(known), _QUESTIONS_PER_BLOCK):
        block = known[start : start + _QUESTIONS_PER_BLOCK]
        queries = units[[[a[0], b[0], c[0]] for _, (a, b, c, _) in block]]
        targets = queries[:, 1] - queries[:, 0] + queries[:, 2]
        products = np.matmul(targets, units.T, out=buffer[: len(block)])
        for (name, (a, b, c, d)), nearness in zip(block, products):
            nearness[a + b + c] = -np.inf
            correct[name] += int(nearness.argmax()) in d and d not in (a, b, c)
    asked, scored = (Counter(name for name, _ in some) for some in (questions, known))
    sections = {s: AnalogyScore(correct[s], scored[s], asked[s] - scored[s]) for s in asked}
    return AnalogyScore(correct.total(), len(known), len(questions) - len(known), sections)


def _fold(word: str) -> str:
    return unicodedata.normalize("NFC", word).upper().replace("’", "'")


def _spellings(words: list[str], wanted: set[str]) -> dict[str, list[int]]:
    """For each folded word wanted, the rows that spell it in any case, most frequent first."""
    rows: dict[str, list[int]] = {word: [] for word in wanted}
    for row, word in enumerate(words):
        if (folded := word.upper() if word.isascii() else _fold(word)) in rows:
            rows[folded].append(row)
    return rows


def _ranks(values: np.ndarray) -> np.ndarray:
    """Each value's rank, with equal values sharing the mean of theirs."""
    _, groups, sizes = np.unique(values, return_inverse=True, return_counts=True)
    return (sizes.cumsum() - (sizes - 1) / 2)[groups]
