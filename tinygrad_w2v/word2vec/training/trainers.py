"""The training loops. A trainer divides an epoch into rounds, and runs those it is asked for."""

import math
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np

import tinygrad_w2v as torch
from tinygrad_w2v import Tensor, optim

from ..models import SampledSkipGram, SoftmaxSkipGram
from ..text.corpus import Corpus
from .adagrad import RowAdagrad
from .grids import ROWS, Dealer, row_length
from .settings import Settings, keep_chances

Tables = list[Tensor]  # the centres and the contexts

_SHARD_WORDS = 4096
_CONTEXT_PACE = 3  # context vectors learn this much faster than the centre vectors that are kept
_WARM_UP = 0.05  # of the run
_FALL = 0.6  # below 1, the rate stays high for longer, which makes more of few epochs


class SoftmaxTrainer:
    """An epoch is one step of Adam on the counts of all the pairs."""

    def __init__(self, corpus: Corpus, settings: Settings, tables: Tables, format_1: bool) -> None:
        self.settings, self.rounds, size = settings, 1, len(corpus.words)
        counts = np.zeros((size, size))
        for earlier, later in corpus.pairs(settings.window):
            np.add.at(counts, (earlier, later), 1)
        kept = keep_chances(corpus.counts, settings.sample)
        counts = (counts + counts.T) * kept * kept[:, None]
        self.counts, self.pairs = torch.from_numpy(counts).float(), float(counts.sum())
        self.model, self.untrained_loss = SoftmaxSkipGram(*tables), math.log(size)
        decay = min(0.5, 2e-5 * self.pairs)  # keeps rare words from becoming everyone's neighbours
        self.optimizers = [optim.Adam(self.model.parameters(), settings.lr, weight_decay=decay)]

    def run(self, rounds: range, threads: int) -> Iterator[tuple[float, float]]:
        """Train, and after each round yield its summed loss and its number of pairs."""
        (optimizer,) = self.optimizers
        for number in rounds:
            _set_rate(optimizer, number / self.settings.epochs)
            optimizer.zero_grad()
            loss = self.model(self.counts)
            loss.backward()
            optimizer.step()
            yield loss.item(), self.pairs


class SampledTrainer:
    """A step finds the gradients of a few shards of text side by side, then updates the tables.

    The threads share the shards, and then the rows, so their number cannot change the result.
    """

    def __init__(self, corpus: Corpus, settings: Settings, tables: Tables, format_1: bool) -> None:
        rows, self.fall = (32, 1.0) if format_1 else (ROWS, _FALL)  # a run goes on as it began
        self.settings, self.dealer = settings, Dealer(corpus, settings, rows)
        self.rounds, self.model = self.dealer.rounds, SampledSkipGram(*tables)
        decay = min(max(0.08, 110 / len(corpus) ** 0.5), 0.4)  # a short text is soon overfit
        self.optimizers = [
            RowAdagrad(table, settings.lr * pace, settings.lr, decay)
            for table, pace in zip(self.model.parameters(), [1, _CONTEXT_PACE])
        ]
        self.untrained_loss = (1 + settings.negative) * math.log(2)
        shard_words = min(_SHARD_WORDS, len(corpus) // 200)  # a short text needs many steps too
        self.shard_grids = max(1, shard_words // (rows * self.dealer.columns))
        # More shards can use more threads, but only a long text can spare the steps.
        self.step_grids = self.shard_grids * (8 if len(corpus) > 10**7 and not format_1 else 4)

    def run(self, rounds: range, threads: int) -> Iterator[tuple[float, float]]:
        """Train, and after each round yield its summed loss and its number of pairs."""
        with ThreadPoolExecutor(threads) as pool:
            self.pool, self.parts = pool, -(-threads // 2)  # each table has half of the threads
            dealt = pool.submit(self.dealer.deal, rounds.start)
            for number in rounds:
                (grids, lines), dealt = dealt.result(), pool.submit(self.dealer.deal, number + 1)
                totals = np.zeros(2)
                for first in range(0, len(grids), self.step_grids):
                    done, step = number + first / len(grids), slice(first, first + self.step_grids)
                    totals += self._step(grids[step], lines[step], done / rounds.stop)
                yield totals.item(0), totals.item(1)

    def _step(self, grids: np.ndarray, lines: np.ndarray, done: float) -> list[float]:
        cuts = range(self.shard_grids, len(grids), self.shard_grids)
        found = self.pool.map(self._gradients, np.split(grids, cuts), np.split(lines, cuts))
        losses, pairs, *grads = zip(*found)
        parts, updates = self.parts, []
        for optimizer, grad in zip(self.optimizers, grads):
            _set_rate(optimizer, done, self.fall)
            updates += [self.pool.submit(_update, optimizer, grad, n, parts) for n in range(parts)]
        for update in updates:
            update.result()
        return [sum(losses), sum(pairs)]

    def _gradients(self, grids: np.ndarray, lines: np.ndarray) -> tuple[Any, ...]:
        """A shard's loss, its number of pairs, and its gradient for each table."""
        true, random = self.dealer.weigh(grids, lines)
        loss = self.model(*map(torch.from_numpy, (grids, true, random)))
        grads = torch.autograd.grad(loss, list(self.model.parameters()))  # threads share `.grad`
        found = [(g.indices().numpy()[0], g.values().numpy()) for g in map(Tensor.coalesce, grads)]
        return loss.item(), float(true.sum()), *found


def initial_tables(corpus: Corpus, settings: Settings) -> Tables:
    """Small random centre vectors and zero context vectors, as in the original word2vec."""
    random = np.random.default_rng(settings.seed)
    centres = (random.random((len(corpus.words), settings.dim), np.float32) - 0.5) / settings.dim
    return [torch.from_numpy(centres), torch.from_numpy(np.zeros_like(centres))]


def memory_needed(corpus: Corpus, settings: Settings) -> int:
    """About the most bytes that training has in use at one time."""
    size, dim, columns = len(corpus.words), settings.dim, row_length(corpus, settings.window)
    if not settings.negative:
        return 24 * size * (size + 2 * dim)
    step_words = 8 * max(_SHARD_WORDS, ROWS * columns)
    return 8 * size * dim + 32 * dim**2 + 24 * step_words * (dim + columns + ROWS)


def _update(optimizer: RowAdagrad, grads: Any, part: int, parts: int) -> None:
    """Apply each shard's gradient, its sorted rows and their values, to one part of a table."""
    met = grads[0][0]  # frequent words come first, so parts with equal work differ in size
    share = [0, *met[len(met) * np.arange(1, parts) // parts], 2**31][part : part + 2]
    for rows, values in grads:
        mine = slice(*rows.searchsorted(share))
        optimizer.update_rows(rows[mine], values[mine])


def _set_rate(optimizer: optim.Optimizer, done: float, fall: float = 1) -> None:
    """The learning rate rises briefly, while all words still pull one way, and falls to zero."""
    for group in optimizer.param_groups:
        group["lr"] = optimizer.defaults["lr"] * min(done / _WARM_UP + 0.02, (1 - done) ** fall)
