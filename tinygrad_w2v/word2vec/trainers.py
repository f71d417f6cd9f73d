"""The training loops. A trainer divides an epoch into rounds, and runs one when asked."""

import math
from collections.abc import Sequence
from concurrent.futures import Executor

import numpy as np

import tinygrad_w2v as torch
from tinygrad_w2v import Tensor, optim
from tinygrad_w2v.word2vec.adagrad import RowAdagrad
from tinygrad_w2v.word2vec.corpus import Corpus
from tinygrad_w2v.word2vec.grids import ROWS, Dealer, row_length
from tinygrad_w2v.word2vec.models import SampledSkipGram, SoftmaxSkipGram
from tinygrad_w2v.word2vec.settings import Settings, keep_chances

_SHARDS = 4  # in a step. It is fixed, so that the number of threads cannot change the result
_SHARD_WORDS = 4096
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
        self.optimizers = [optim.AdamW(self.model.parameters(), settings.lr, weight_decay=0.1)]
        self.untrained_loss = math.log(size)

    @staticmethod
    def memory(size: int, settings: Settings) -> int:
        """About the most bytes in use at one time, for a vocabulary of `size` words."""
        return 24 * size * size + 48 * size * settings.dim

    def run_round(self, number: int, pool: Executor) -> tuple[float, float]:
        """Train, and return the summed loss and the number of pairs."""
        (optimizer,) = self.optimizers
        _set_rate(optimizer, self.settings.lr, number / self.settings.epochs)
        optimizer.zero_grad()
        loss = self.model(self.counts)
        loss.backward()
        optimizer.step()
        return loss.item(), self.pairs

    def vectors(self) -> np.ndarray:
        return self.model.centres.detach().numpy()


class SampledTrainer:
    """A step finds the gradients of a few shards of text side by side, then updates each table."""

    def __init__(self, corpus: Corpus, settings: Settings) -> None:
        self.settings, self.dealer = settings, Dealer(corpus, settings)
        self.rounds = self.dealer.rounds
        self.model = SampledSkipGram(*_initial_tables(len(corpus.words), settings))
        self.tables = list(self.model.parameters())
        self.optimizers = [
            RowAdagrad([table], settings.lr, initial_sum=3, weight_decay=0.1)
            for table in self.tables
        ]
        self.untrained_loss = (1 + settings.negative) * math.log(2)
        shard_words = min(_SHARD_WORDS, len(corpus) // 200)  # a short text needs many steps too
        self.shard_grids = max(1, shard_words // (ROWS * self.dealer.columns))

    @staticmethod
    def memory(size: int, settings: Settings) -> int:
        """About the most bytes in use at one time, for a vocabulary of `size` words."""
        columns = row_length(settings.window)
        step_words = _SHARDS * max(_SHARD_WORDS, ROWS * columns)
        return 16 * size * settings.dim + 24 * step_words * (settings.dim + columns)

    def run_round(self, number: int, pool: Executor) -> tuple[float, float]:
        """Train, and return the summed loss and the number of pairs."""
        grids, lines = self.dealer.deal(number)
        size = self.shard_grids
        shards = [(grids[n : n + size], lines[n : n + size]) for n in range(0, len(grids), size)]
        loss = pairs = 0.0
        for first in range(0, len(shards), _SHARDS):
            done = (number + first / len(shards)) / (self.rounds * self.settings.epochs)
            for optimizer in self.optimizers:
                _set_rate(optimizer, self.settings.lr, done)
            losses, counts, grads = zip(*pool.map(self._gradients, shards[first : first + _SHARDS]))
            list(pool.map(self._update, self.tables, self.optimizers, zip(*grads)))
            loss, pairs = loss + sum(losses), pairs + sum(counts)
        return loss, pairs

    def _gradients(self, shard: tuple[np.ndarray, np.ndarray]) -> tuple[float, float, list[Tensor]]:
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

    def vectors(self) -> np.ndarray:
        """The centre vectors, with what all words share taken out, as it tells none apart.

        That is their mean, and a little of the spread along their strongest directions.
        """
        centres = self.model.centres.weight.detach().numpy()
        centres = centres - centres.mean(axis=0)
        variances, directions = np.linalg.eigh(centres.T @ centres)
        return centres @ (directions * (variances / variances.max()).clip(1e-6) ** -0.2)


Trainer = SoftmaxTrainer | SampledTrainer


def _initial_tables(size: int, settings: Settings) -> tuple[Tensor, Tensor]:
    """Small random centre vectors and zero context vectors, as in the original word2vec."""
    centres = np.random.default_rng(settings.seed).random((size, settings.dim), np.float32)
    centres -= 0.5
    centres /= settings.dim
    return torch.from_numpy(centres), torch.zeros(size, settings.dim, dtype=torch.float32)


def _set_rate(optimizer: optim.Optimizer, lr: float, done: float) -> None:
    """The learning rate rises briefly, while all words still pull one way, and falls to zero."""
    for group in optimizer.param_groups:
        group["lr"] = lr * min(done / _WARM_UP + 0.02, 1 - done)
