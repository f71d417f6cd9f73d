"""Trained vectors, and the questions that they answer. Queries have gensim's names."""

import difflib
from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from tinygrad_w2v.compat.files import FilePath
from tinygrad_w2v.word2vec.text.tokens import tokenize
from tinygrad_w2v.word2vec.vectors import evaluation, formats
from tinygrad_w2v.word2vec.vectors.cosines import inverse_lengths, largest, unit
from tinygrad_w2v.word2vec.vectors.rated_sets import TestSet

Term = str | np.ndarray  # a word, or a vector
Terms = Term | Iterable[Term | tuple[Term, float]] | None  # one, or several with optional weights


class UnknownWordError(KeyError):
    """A word that has no vector. Near spellings are sought only if the message is read."""

    def __init__(self, word: str, known: Iterable[str] = ()) -> None:
        super().__init__(word)
        self.known = known

    def __str__(self) -> str:
        typed = str(self.args[0]).lower()
        letters = set(typed)
        alike = {  # a cheap first cut, since difflib takes seconds over a large vocabulary
            word.lower(): word
            for word in self.known
            if abs(len(word) - len(typed)) <= 2 and len(letters.difference(word.lower())) <= 2
        }
        near = ", ".join(repr(alike[word]) for word in difflib.get_close_matches(typed, alike))
        return f"unknown word {self.args[0]!r}" + (f"; near spellings: {near}" if near else "")


class WordVectors:
    """`words`, most frequent first, and in `vectors` a read-only float32 row for each.

    `counts` says how often each word occurred, or is None. The vectors are copied, unless
    `copy=False` hands over a table that nothing will change again.
    """

    def __init__(
        self,
        words: Iterable[str],
        vectors: ArrayLike,
        counts: ArrayLike | None = None,
        *,
        copy: bool = True,
    ) -> None:
        self.words = list(words)
        self.counts = None if counts is None else np.array(counts, np.int64)
        self.vectors = np.array(
            np.asarray(vectors), np.float32, order="C", copy=copy or None
        ).view()
        self.vectors.flags.writeable = False  # the lengths of the rows are computed only once
        self._rows = dict(zip(self.words, range(len(self.words))))
        if self.vectors.ndim != 2 or len(self.vectors) != len(self) or not self.vectors.size:
            raise ValueError(
                f"expected a row of numbers for each of one or more words, "
                f"but got shape {self.vectors.shape} for {len(self)} words"
            )
        if self.counts is not None and self.counts.shape != (len(self),):
            raise ValueError(f"expected a count for each of {len(self)} words")
        if len(self._rows) != len(self):
            repeated = next(word for row, word in enumerate(self) if self._rows[word] != row)
            raise ValueError(f"the word {repeated!r} is repeated")

    @classmethod
    def load(cls, path: FilePath, encoding: str = "utf-8") -> Self:
        """Read word2vec's binary format if the name ends in .bin, else its text or GloVe's."""
        return cls(*formats.read_vectors(path, encoding), copy=False)

    def save(self, path: FilePath) -> None:
        """Write .bin as binary, .tsv for the Embedding Projector, and any other name as text."""
        formats.write_vectors(path, self.words, self.vectors)

    @property
    def vector_size(self) -> int:
        return self.vectors.shape[1]

    def __repr__(self) -> str:
        return f"WordVectors({len(self)} words, {self.vector_size} dimensions)"

    def __len__(self) -> int:
        return len(self.words)

    def __iter__(self) -> Iterator[str]:
        return iter(self.words)

    def __contains__(self, word: object) -> bool:
        return isinstance(word, str) and self._find(word) is not None

    def __getitem__(self, words: str | Iterable[str]) -> np.ndarray:
        """The vector of a word, or a row for each of several."""
        if isinstance(words, str):
            return self.vectors[self.get_index(words)]
        return self.vectors[[self.get_index(word) for word in words]]

    def get_index(self, word: str) -> int:
        """The word's place in `words` and `vectors`."""
        if (row := self._find(word)) is None:
            raise UnknownWordError(word, self.words)
        return row

    def similarity(self, one: str, other: str) -> float:
        """The cosine between two words."""
        first, second = self.get_index(one), self.get_index(other)
        scales = self._inverse_lengths
        return float((self.vectors[first] * scales[first]) @ self.vectors[second] * scales[second])

    def most_similar(
        self,
        positive: Terms = None,
        negative: Terms = None,
        topn: int = 10,
        *,
        restrict_vocab: int | None = None,
    ) -> list[tuple[str, float]]:
        """The `topn` words nearest to the positives less the negatives, with their cosines.

        Words count as unit vectors and are left out of the result; an array counts as it is.
        `restrict_vocab` searches only that many of the most frequent words.
        """
        terms = [*_weighted(positive, 1.0), *_weighted(negative, -1.0)]
        if not terms:
            raise ValueError("most_similar needs at least one word")
        query, given = np.zeros(self.vector_size, np.float32), set()
        for term, weight in terms:
            if isinstance(term, str):
                given.add(row := self.get_index(term))
                term = self.vectors[row] * self._inverse_lengths[row]
            elif np.shape(term) != query.shape or not np.isfinite(term).all():
                raise ValueError(f"expected a word or an array of {len(query)} finite numbers")
            query += weight * term
        if topn < 1:
            return []
        cosines = self.vectors[: _checked(restrict_vocab)] @ unit(query)
        cosines *= self._inverse_lengths[:restrict_vocab]
        best = [row for row in largest(cosines, topn + len(given)).tolist() if row not in given]
        return [(self.words[row], cosines.item(row)) for row in best[:topn]]

    def evaluate_word_pairs(
        self, path: FilePath, *, restrict_vocab: int = evaluation.RESTRICT, encoding: str = "utf-8"
    ) -> evaluation.PairScore:
        """How well cosines rank a file's pairs of words as its scores do."""
        words = self.words[: _checked(restrict_vocab)]
        return evaluation.score_pairs(words, self.vectors, TestSet.read(path, encoding))

    def evaluate_word_analogies(
        self, path: FilePath, *, restrict_vocab: int = evaluation.RESTRICT, encoding: str = "utf-8"
    ) -> evaluation.AnalogyScore:
        """How many of a file's questions, "a is to b as c is to d", get the answer d."""
        words = self.words[: _checked(restrict_vocab)]
        return evaluation.score_analogies(words, self.vectors, TestSet.read(path, encoding))

    @cached_property
    def _inverse_lengths(self) -> np.ndarray:
        return inverse_lengths(self.vectors)

    def _find(self, word: str) -> int | None:
        if word not in self._rows and len(tokens := tokenize(word)) == 1:
            word = tokens[0]
        return self._rows.get(word)


def _weighted(terms: Terms, weight: float) -> list[tuple[Term, float]]:
    if terms is None:
        return []
    if isinstance(terms, str) or (isinstance(terms, np.ndarray) and terms.ndim == 1):
        terms = [terms]
    return [term if isinstance(term, tuple) else (term, weight) for term in terms]


def _checked(restrict_vocab: int | None) -> int | None:
    if restrict_vocab is not None and restrict_vocab < 1:
        raise ValueError(f"restrict_vocab must be at least 1, not {restrict_vocab}")
    return restrict_vocab
