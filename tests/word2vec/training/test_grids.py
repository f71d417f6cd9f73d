"""On average, the grids must hold the pairs that word2vec would draw one at a time."""

import io

import numpy as np
import pytest

from tinygrad_w2v.word2vec.text.corpus import Corpus
from tinygrad_w2v.word2vec.text.reading import Reader
from tinygrad_w2v.word2vec.training import grids as grids_module
from tinygrad_w2v.word2vec.training.grids import Dealer
from tinygrad_w2v.word2vec.training.settings import choose_settings


def dealer_of(lines, **given):
    corpus = Corpus(Reader().read([], lines), io.BytesIO())
    return Dealer(corpus, choose_settings(corpus.total, {"negative": 5, "sample": 0.0} | given))


def pair_weights(dealer, epochs):
    """An epoch's mean weight of each (centre, context), as a true pair and as a random one."""
    size = len(dealer.corpus.words)
    totals = np.zeros((2, size * size))
    for number in range(epochs * dealer.rounds):
        grids, lines = dealer.deal(number)
        for total, words, weights in zip(totals, (grids, grids.mT), dealer.weigh(grids, lines)):
            pairs = words[..., :, None] * size + words[..., None, :]
            total += np.bincount(pairs.ravel(), weights.ravel(), size * size)
    return totals.reshape(2, size, size) / epochs


@pytest.mark.parametrize(("window", "length"), [(1, 16), (3, 8), (5, 16), (12, 20)])
def test_a_context_counts_by_its_distance_and_only_within_its_line(window, length):
    dealer = dealer_of([[str(n) for n in range(length)]] * 2000, window=window)
    true, random = pair_weights(dealer, epochs=8)
    distance = abs(np.arange(length)[:, None] - np.arange(length))
    expected = 2000 * (distance > 0) * np.maximum(window + 1 - distance, 0) / window
    np.testing.assert_allclose(true, expected, rtol=0.1)
    # Every word meets every other, although all the lines are alike.
    np.testing.assert_allclose(random / random.sum(1, keepdims=True), 1 / length, rtol=0.25)


def zipf_text():
    chances = 1 / np.arange(1, 11) ** 1.5
    return np.random.default_rng(0).choice(list("abcdefghij"), (500, 100), p=chances / sum(chances))


@pytest.mark.parametrize("sample", [0.0, 0.01])
def test_negatives_follow_the_count_to_the_three_quarters(sample):
    dealer = dealer_of(zipf_text(), negative=7, sample=sample)
    true, random = pair_weights(dealer, epochs=4)
    wanted = dealer.corpus.counts**0.75
    np.testing.assert_allclose(random.sum(axis=1), 7 * true.sum(axis=1), rtol=0.02)
    np.testing.assert_allclose(random.sum(axis=0) / random.sum(), wanted / sum(wanted), rtol=0.04)


def test_frequent_words_are_thinned_out_over_the_rounds_of_an_epoch(monkeypatch):
    monkeypatch.setattr(grids_module, "_ROUND", 20_000)
    dealer = dealer_of(zipf_text(), sample=0.01)
    assert dealer.rounds == 3
    met = sum(np.bincount(dealer.deal(number)[0].ravel()) for number in range(30)) / 10
    counts = dealer.corpus.counts
    frequency = counts / counts.sum()
    kept = np.minimum(1, np.sqrt(0.01 / frequency) + 0.01 / frequency)
    np.testing.assert_allclose(met, counts * kept, rtol=0.05)


def test_a_text_shorter_than_a_grid_is_repeated_and_its_end_does_not_meet_its_start():
    true, random = pair_weights(dealer_of([["a", "b", "c"]], window=1), epochs=3)
    assert (true > 0).tolist() == [[0, 1, 0], [1, 0, 1], [0, 1, 0]]
    assert (random > 0).all()


def test_a_window_wider_than_every_line_needs_no_wider_grid():
    dealer = dealer_of([list("abcdef")] * 3000, window=2**62)
    assert dealer.deal(0)[0].shape[-1] == 16
    np.testing.assert_allclose(pair_weights(dealer, 4)[0], 3000 * (1 - np.eye(6)), rtol=0.1)
