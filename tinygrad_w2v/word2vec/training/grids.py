"""Dealing a text into the grids that `SampledSkipGram` takes, and weighing their pairs."""

import numpy as np

from ..text.corpus import Corpus
from .settings import Settings, keep_chances

ROWS = 48  # in a grid, so each word meets 47 random ones
_PAGE = 2**11  # places in the text that are read in one piece
_ROUND = 2**19  # places that are held in memory, and shuffled together


def row_length(corpus: Corpus, window: int) -> int:
    """Long enough that most of a word's contexts are in its row."""
    return max(16, 2 * min(window, corpus.longest_line - 1))


class Dealer:
    """Deals each epoch in `rounds` rounds. A round depends on the seed and its number alone."""

    def __init__(self, corpus: Corpus, settings: Settings, rows: int = ROWS) -> None:
        self.corpus, self.seed, self.rows = corpus, settings.seed, rows
        self.rounds = -(-len(corpus) // _ROUND)
        self.columns = row_length(corpus, settings.window)
        self.keep_chances = keep_chances(corpus.counts, settings.sample)

        places = np.arange(self.columns)
        distance = abs(places[:, None] - places)
        closeness = (distance > 0) * np.maximum(1 - (distance - 1) / settings.window, 0)
        survival = 1 - distance / self.columns  # the chance that no row's end parts such a pair
        self.distance_weights = (closeness / survival).astype(np.float32)

        # Words fill columns as often as they are kept, but should be negatives by count^0.75.
        met, wanted = corpus.counts * self.keep_chances, corpus.counts**0.75
        self.noise_weights = (wanted / wanted.sum() * met.sum() / met).astype(np.float32)
        self.other_rows = (1 - np.eye(rows, dtype=np.float32)) * settings.negative / (rows - 1)

    def deal(self, number: int) -> tuple[np.ndarray, np.ndarray]:
        """The grids of round `number`, and the line that each of their words is on."""
        random = np.random.default_rng([self.seed, 2, number])
        words, lines = self.corpus.read(self._pages(*divmod(number, self.rounds)))
        kept = np.flatnonzero(random.random(len(words), np.float32) < self.keep_chances.take(words))

        grids = int(len(kept) / (self.rows * self.columns) + random.random())  # right on average
        grids = max(grids, min(len(kept), 1))

        # Rows start a little early or late, or lines of one length would line up in the columns.
        starts = np.cumsum(self.columns + random.integers(-1, 2, grids * self.rows))
        starts += random.integers(len(kept) + 1)
        places = random.permutation(starts).reshape(-1, self.rows, 1) + np.arange(self.columns)
        laps, places = np.divmod(places, len(kept))  # past its end, the text starts again
        places = kept[places]
        return words[places], (lines[places] + laps * len(self.corpus)).astype(np.int32)

    def _pages(self, epoch: int, part: int) -> list[tuple[int, int]]:
        """This round's share of the epoch's shuffled pages, each as a start and a stop."""
        random = np.random.default_rng([self.seed, 1, epoch])
        starts = np.arange(-random.integers(_PAGE), len(self.corpus), _PAGE)
        starts = random.permutation(starts)[part :: self.rounds]
        return [(max(start, 0), start + _PAGE) for start in starts.tolist()]

    def weigh(self, grids: np.ndarray, lines: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """How often each pair counts: along the rows as true, and down the columns as random."""
        true = (lines[..., :, None] == lines[..., None, :]) * self.distance_weights
        pairs_of_centre = np.einsum("grij->gir", true, order="C")
        noise = self.noise_weights.take(grids.mT)
        random = pairs_of_centre[..., :, None] * noise[..., None, :]
        random *= self.other_rows
        return true, random
