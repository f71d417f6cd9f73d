"""Trained vectors, and the questions that they answer. Queries have gensim's names and numbers."""

import logging
from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import Any, Self

import numpy as np

from tinygrad_w2v.compat.files import FilePath

from . import evaluation, loading, rated_sets, saving, spelling
from .cosines import inverse_lengths, largest, unit

Word = str | int | np.integer  # a whole number stands for its digits, as it does in training
Term = Word | np.ndarray  # a word, or a vector
Sum = Term | Iterable[Term | tuple[Term, float]] | None  # one, or several with optional weights
N = int | None  # a number of words, or all of them


class WordVectors:
    """`words`, most frequent first, and in `vectors` a read-only float32 row for each.

    `counts` says how often each word occurred, or is None. The vectors are copied, unless
    `copy=False` hands over a table that nothing will change again. A word is looked up as typed,
    then in lower case and in other Unicode forms.
    """

    def __init__(
        self, words: Iterable[Word], vectors: Any, counts: Any = None, *, copy: bool = True
    ) -> None:
        self.words = self.index_to_key = list(map(str, words))
        self.key_to_index = dict(zip(self.words, range(len(self))))
        self.counts = None if counts is None else np.array(counts, np.int64)
        table = np.array(np.asarray(vectors), np.float32, order="C", copy=copy or None)
        if table.ndim != 2 or len(table) != len(self) or not table.size:
            shape = f"shape {table.shape} for {len(self)} words"
            raise ValueError(f"expected a row for each of one or more words, but got {shape}")
        if self.counts is not None and self.counts.shape != (len(self),):
            raise ValueError(f"expected a count for each of {len(self)} words")
        if len(self.key_to_index) != len(self):
            repeated = next(word for row, word in enumerate(self) if self.key_to_index[word] != row)
            raise ValueError(f"the word {repeated!r} is repeated")
        self.vectors, self.vector_size = table.view(), table.shape[1]
        self.vectors.flags.writeable = False  # the lengths of the rows are computed only once

    @classmethod
    def load(
        cls,
        path: FilePath,
        encoding: str = "utf-8",
        limit: N = None,
        unicode_errors: str = "strict",
    ) -> Self:
        """Read word2vec's binary format if the name ends in .bin, else its text or GloVe's.

        `limit` reads only that many entries. `unicode_errors` may be "ignore" or "replace".
        """
        entries = loading.read_vectors(path, encoding, unicode_errors, _checked("limit", limit))
        return cls(*entries, copy=False)

    def save(self, path: FilePath) -> None:
        """Write .bin as binary, .tsv for the Embedding Projector, and .txt or .vec as text."""
        saving.write_vectors(path, self.words, self.vectors)

    def __repr__(self) -> str:
        return f"WordVectors({len(self)} words, {self.vector_size} dimensions)"

    def __len__(self) -> int:
        return len(self.words)

    def __iter__(self) -> Iterator[str]:
        return iter(self.words)

    def __contains__(self, word: object) -> bool:
        return isinstance(word, Word) and self.get_index(word, -1) >= 0

    def __getitem__(self, words: Word | Iterable[Word]) -> np.ndarray:
        """The vector of a word, or a row for each of several."""
        if isinstance(words, Word):
            return self.vectors[self.get_index(words)]
        return self.vectors[[self.get_index(word) for word in words]]

    def get_index(self, key: Word, default: int | None = None) -> int:
        """The word's place in `words` and `vectors`, or `default`, if given, for an unknown one."""
        rows, word = self.key_to_index, str(key)
        if word in rows:
            return rows[word]
        row = next((rows[form] for form in spelling.other_forms(word) if form in rows), default)
        if row is None:
            raise spelling.UnknownWordError(word, self.words)
        return row

    def get_vector(self, key: Word, norm: bool = False) -> np.ndarray:
        """The word's vector; with `norm`, scaled to length 1."""
        row = self.get_index(key)
        return self.vectors[row] * self._inverse_lengths[row] if norm else self.vectors[row]

    def guess(self, word: Word) -> np.ndarray:
        """A known word's vector, or else one of the usual length, made from the word's spelling.

        One that shares no run of four letters with any word raises KeyError.
        """
        return self[word] if word in self else spelling.guess_vector(str(word), self, self._runs)

    def get_mean_vector(
        self,
        keys: Iterable[Term],
        weights: Any = None,
        pre_normalize: bool = True,
        post_normalize: bool = False,
        ignore_missing: bool = True,
    ) -> np.ndarray:
        """The weighted mean of words and arrays, as for a sentence. With none known it is zeros.

        `pre_normalize` scales each word to length 1, and `post_normalize` the result.
        """
        keys = _several(keys)
        weights = np.ones(len(keys)) if weights is None else np.asarray(weights)
        if weights.shape != (len(keys),):
            raise ValueError(f"expected a weight for each of {len(keys)} words")
        used = [not (ignore_missing and isinstance(k, Word)) or k in self for k in keys]
        rows = [self._vector(key, pre_normalize) for key, is_used in zip(keys, used) if is_used]
        shares = weights[used] / (np.abs(weights[used]).sum() or 1)
        mean = (shares @ np.array(rows).reshape(-1, self.vector_size)).astype(np.float32)
        return unit(mean) if post_normalize else mean

    def similarity(self, w1: Word, w2: Word) -> float:
        """The cosine between two words."""
        return float(self.get_vector(w1, norm=True) @ self.get_vector(w2, norm=True))

    def distance(self, w1: Word, w2: Word) -> float:
        """One less the cosine between two words."""
        return 1 - self.similarity(w1, w2)

    def n_similarity(self, ws1: Iterable[Word], ws2: Iterable[Word]) -> float:
        """The cosine between the means of two lists of words, without their unknown words."""
        first, second = (self.get_mean_vector(words, pre_normalize=False) for words in (ws1, ws2))
        return float(unit(first) @ unit(second))

    def doesnt_match(self, words: Iterable[Word]) -> Word:
        """The word farthest from the mean of them all. Unknown ones are left out, with a notice."""
        words = _several(words)
        if unknown := [word for word in words if word not in self]:
            logging.getLogger(__name__).warning(f"left out the unknown words {unknown}")
        known = _several([word for word in words if word in self])
        units = unit(self[known])
        return known[(units @ units.sum(axis=0)).argmin()]

    def most_similar(
        self, positive: Sum = None, negative: Sum = None, topn: N = 10, *, restrict_vocab: N = None
    ) -> Any:
        """The `topn` words nearest to the positives less the negatives, with their cosines.

        Words count as unit vectors and are left out of the result; an array counts as it is.
        `restrict_vocab` searches only that many of the most frequent words. With `topn=None`
        the result is an array of every word's cosine.
        """
        terms = _several(_weighted(positive, 1) + _weighted(negative, -1))
        query = unit(np.add.reduce([weight * self._vector(term) for term, weight in terms]))
        return self._rank(self._cosines(query, restrict_vocab), terms, topn)

    def most_similar_cosmul(
        self, positive: Sum = None, negative: Sum = None, topn: N = 10, restrict_vocab: N = None
    ) -> Any:
        """`most_similar` by Levy and Goldberg's rule, under which no one word dominates.

        Cosines are shifted to lie from 0 to 1. The positives' multiply, the negatives' divide.
        """
        terms = _weighted(positive, 1) + _weighted(negative, -1)
        if {weight for _, weight in terms} - {-1} != {1}:
            raise ValueError("expected at least one positive word, and no weights")
        products: dict[float, Any] = {1: 1, -1: 1}
        for term, sign in terms:
            products[sign] *= (1 + self._cosines(self._vector(term), restrict_vocab)) / 2
        return self._rank(products[1] / (products[-1] + 1e-6), terms, topn)

    def similar_by_word(self, word: Word, topn: N = 10, restrict_vocab: N = None) -> Any:
        """`most_similar` for one word."""
        return self.most_similar([word], topn=topn, restrict_vocab=restrict_vocab)

    def similar_by_vector(self, vector: Any, topn: N = 10, restrict_vocab: N = None) -> Any:
        """`most_similar` for one vector."""
        return self.most_similar([np.asarray(vector)], topn=topn, restrict_vocab=restrict_vocab)

    def evaluate_word_pairs(
        self, path: FilePath, *, restrict_vocab: int = evaluation.RESTRICT, **options: Any
    ) -> evaluation.PairScore:
        """How well cosines rank a file's pairs of words as its scores do.

        The file's `encoding` and its `score_column` can be given too.
        """
        words = self.words[: _checked("restrict_vocab", restrict_vocab)]
        return evaluation.score_pairs(words, self.vectors, rated_sets.TestSet(path, **options))

    def evaluate_word_analogies(
        self, path: FilePath, *, restrict_vocab: int = evaluation.RESTRICT, encoding: str = "utf-8"
    ) -> evaluation.AnalogyScore:
        """How many of a file's questions, "a is to b as c is to d", get the answer d."""
        words = self.words[: _checked("restrict_vocab", restrict_vocab)]
        return evaluation.score_analogies(words, self.vectors, rated_sets.TestSet(path, encoding))

    @cached_property
    def _inverse_lengths(self) -> np.ndarray:
        return inverse_lengths(self.vectors)

    @cached_property
    def _runs(self) -> tuple[np.ndarray, np.ndarray]:
        return spelling.find_runs(self.words)

    def _vector(self, term: Term, norm: bool = True) -> np.ndarray:
        if isinstance(term, Word):
            return self.get_vector(term, norm)
        if np.shape(term) != (self.vector_size,) or not np.isfinite(term).all():
            raise ValueError(f"expected a word or an array of {self.vector_size} finite numbers")
        return np.asarray(term)

    def _cosines(self, direction: np.ndarray, restrict_vocab: N) -> np.ndarray:
        rows = slice(_checked("restrict_vocab", restrict_vocab))
        return self.vectors[rows] @ direction.astype(np.float32) * self._inverse_lengths[rows]

    def _rank(self, scores: np.ndarray, terms: list[Any], topn: N) -> Any:
        if topn is None:
            return scores
        given = {self.get_index(term) for term, _ in terms if isinstance(term, Word)}
        best = largest(scores, topn + len(given)).tolist() if topn > 0 else []
        return [(self.words[row], scores.item(row)) for row in best if row not in given][:topn]


def _weighted(terms: Any, weight: float) -> list[tuple[Term, float]]:
    if isinstance(terms, Word) or getattr(terms, "ndim", None) == 1:
        terms = [terms]
    return [t if isinstance(t, tuple) else (t, weight) for t in (() if terms is None else terms)]


def _several(words: Iterable[Any]) -> list[Any]:
    if isinstance(words, str) or not (listed := list(words)):
        raise ValueError(f"expected a list of at least one word, not {words!r:.50}")
    return listed


def _checked(name: str, count: int | None) -> int | None:
    if count is not None and count < 1:
        raise ValueError(f"{name} must be at least 1, not {count}")
    return count
