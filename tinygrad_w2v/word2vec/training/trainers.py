"""The training loops. A trainer divides an epoch into rounds, and runs one when asked."""

import math
from collections.abc import Sequence
from concurrent.futures import Executor

import numpy as np

import tinygrad_w2v as torch
from tinygrad_w2v import Tensor, optim
from tinygrad_w2v.word2vec.models import SampledSkipGram, SoftmaxSkipGram
from tinygrad_w2v.word2vec.text.corpus import Corpus
from tinygrad_w2v.word2vec.training.adagrad import RowAdagrad
from tinygrad_w2v.word2vec.training.grids import ROWS, Dealer, row_length
from tinygrad_w2v.word2vec.training.settings import Settings, keep_chances

Shard = tuple[np.ndarray, np.ndarray]  # some grids, and the line of each of their words

_SHARDS = 4  # in a step. It is fixed, so that the number of threads cannot change the result
_SHARD_WORDS = 4096
_CONTEXT_PACE = 3  # context vectors learn this much faster than the centre vectors that are kept
_WARM_UP = 0.05  # of the run


class SoftmaxTrainer:
    """An epoch is one step of Adam on the counts of all the pairs."""

    rounds = 1

    def __init__(self, corpus: Corpus, settings: Settings) -> None:
        self.settings, size = settings, len(corpus.words)
        counts = np.zeros((size, size))
        for earlier, later in corpus.pairs(settings.window):
            np.add.at(counts, (earlier, later), 1)
        kept = keep_chances(corpus.counts, settings.sample)
        counts = (counts + counts.T) * kept * kept[:, None]
        self.counts, self.pairs = torch.from_numpy(counts).float(), float(counts.sum())
        self.model = SoftmaxSkipGram(*_initial_tables(size, settings))
        decay = min(0.5, 2e-5 * self.pairs)  # keeps rare words from becoming everyone's neighbours
        self.optimizers = [optim.Adam(self.model.parameters(), settings.lr, weight_decay=decay)]
        self.untrained_loss = math.log(size)

    @staticmethod
    def memory(size: int, settings: Settings) -> int:
        """About the most bytes in use at one time, for a vocabulary of `size` words."""
        return 24 * size * size + 48 * size * settings.dim

    def run_round(self, number: int, pool: Executor) -> tuple[float, float]:
        """Train, and return the summed loss and the number of pairs."""
        (optimizer,) = self.optimizers
        _set_rate(optimizer, number / self.settings.epochs)
        optimizer.zero_grad()
        loss = self.model(self.counts)
        loss.backward()
        optimizer.step()
        return loss.item(), self.pairs

    def finish(self) -> np.ndarray:
        """The centre vectors, W1."""
        return self.model.centres.detach().numpy()


class SampledTrainer:
    """A step finds the gradients of a few shards of text side by side, then updates each table."""

    def __init__(self, corpus: Corpus, settings: Settings) -> None:
        self.settings, self.dealer = settings, Dealer(corpus, settings)
        self.rounds = self.dealer.rounds
        self.model = SampledSkipGram(*_initial_tables(len(corpus.words), settings))
        self.tables = list(self.model.parameters())
        decay = min(max(0.07, 110 / len(corpus) ** 0.5), 0.25)  # a short text is soon overfit
        self.optimizers = [
            RowAdagrad([table], settings.lr * pace, settings.lr / 3, weight_decay=decay)
            for table, pace in zip(self.tables, [1, _CONTEXT_PACE])
        ]
        self.untrained_loss = (1 + settings.negative) * math.log(2)
        shard_words = min(_SHARD_WORDS, len(corpus) // 200)  # a short text needs many steps too
        self.shard_grids = max(1, shard_words // (ROWS * self.dealer.columns))

    @staticmethod
    def memory(size: int, settings: Settings) -> int:
        """About the most bytes in use at one time, for a vocabulary of `size` words."""
        columns = row_length(settings.window)
        step_words = _SHARDS * max(_SHARD_WORDS, ROWS * columns)
        tables, axes = 8 * size * settings.dim, 32 * settings.dim**2
        return tables + axes + 24 * step_words * (settings.dim + columns + ROWS)

    def run_round(self, number: int, pool: Executor) -> tuple[float, float]:
        """Train, and return the summed loss and the number of pairs."""
        grids, lines = self.dealer.deal(number)
        size = self.shard_grids
        shards = [(grids[n : n + size], lines[n : n + size]) for n in range(0, len(grids), size)]
        results = []
        for first in range(0, len(shards), _SHARDS):
            done = (number + first / len(shards)) / (self.rounds * self.settings.epochs)
            for optimizer in self.optimizers:
                _set_rate(optimizer, done)
            results.append(self._step(shards[first : first + _SHARDS], pool))
        return sum(loss for loss, _ in results), sum(pairs for _, pairs in results)

    def _step(self, shards: list[Shard], pool: Executor) -> tuple[float, float]:
        losses, pairs, grads = zip(*pool.map(self._gradients, shards))
        list(pool.map(self._update, self.tables, self.optimizers, zip(*grads)))
        return sum(losses), sum(pairs)

    def _gradients(self, shard: Shard) -> tuple[float, float, list[Tensor]]:
        grids, lines = shard
        true, random = self.dealer.weigh(grids, lines)
        loss = self.model(*map(torch.from_numpy, (grids, true, random)))
        grads = torch.autograd.grad(loss, self.tables)  # not backward(): threads share `.grad`
        return loss.item(), float(true.sum()), [grad.coalesce() for grad in grads]

    @staticmethod
    def _update(table: Tensor, optimizer: RowAdagrad, grads: Sequence[Tensor]) -> None:
        for grad in grads:
            table.grad = grad
            optimizer.step()
        optimizer.zero_grad()

    def finish(self) -> np.ndarray:
        """The centre vectors, shrunk along their strongest directions: all words share those."""
        centres = self.model.centres.weight.detach().numpy()
        spreads, directions = np.linalg.eigh(centres.T @ centres)
        directions *= (spreads / spreads.max()).clip(1e-6) ** -0.2
        for rows in np.array_split(centres, 64):  # in place, as a third table may not fit
            rows @= directions
        return centres


Trainer = SoftmaxTrainer | SampledTrainer


def _initial_tables(size: int, settings: Settings) -> tuple[Tensor, Tensor]:
    """Small random centre vectors and zero context vectors, as in the original word2vec."""
    centres = np.random.default_rng(settings.seed).random((size, settings.dim), np.float32)
    centres -= 0.5
    centres /= settings.dim
    return torch.from_numpy(centres), torch.zeros(size, settings.dim, dtype=torch.float32)


def _set_rate(optimizer: optim.Optimizer, done: float) -> None:
    """The learning rate rises briefly, while all words still pull one way, and falls to zero."""
    for group in optimizer.param_groups:
        group["lr"] = optimizer.defaults["lr"] * min(done / _WARM_UP + 0.02, 1 - done)
