"""Joining phrases, against gensim's."""

import numpy as np
import pytest
from gensim.models.phrases import Phrases

from tests.word2vec.text.reading_back import corpus_of, lines_of
from tinygrad_w2v.word2vec.text import corpus


def word2phrase(worda_count, wordb_count, bigram_count, len_vocab, min_count, corpus_word_count):
    return (bigram_count - min_count) / worda_count / wordb_count * corpus_word_count


@pytest.mark.parametrize("buffer", [7, 2**17])
def test_the_text_is_joined_as_gensim_joins_it(monkeypatch, buffer):
    monkeypatch.setattr(corpus, "_BUFFER", buffer)
    random = np.random.default_rng(0)
    parts = [*map(str, range(900)), "new york", "york city", "new york city", "ha ha ha", "1 2"]
    parts += ["new", "york", "city", "ha"] * 2  # none is mostly with one neighbour
    lines = [" ".join(random.choice(parts, 8)).split() for _ in range(2500)]
    expected = list(Phrases(lines, threshold=100, scoring=word2phrase)[lines])
    assert any("_" in word for line in expected for word in line)
    assert lines_of(lines, phrases=True) == expected


def test_words_that_are_mostly_together_join_in_a_short_text():
    lines = [["in", "new", "york"], ["new", "york", "is"], ["is", "in"], ["new_york"]] * 12
    found = corpus_of(lines, phrases=True)
    assert dict(zip(found.words, found.counts)) == {"new_york": 36, "in": 24, "is": 24}


@pytest.mark.parametrize("lines", [[], [["a", "b"]], [["a"], ["b"]] * 50])
def test_a_text_with_no_phrase_stays_as_it_is(lines):
    assert lines_of(lines, phrases=True) == lines
