"""From text to vectors: read, choose the settings, train, and refuse what cannot work."""

import os
import tempfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import numpy as np

import tinygrad_w2v as torch
from tinygrad_w2v.compat.files import FilePath
from tinygrad_w2v.word2vec.text.corpus import Corpus
from tinygrad_w2v.word2vec.text.reading import Source, read_words
from tinygrad_w2v.word2vec.training.checkpoint import Checkpoint, Position
from tinygrad_w2v.word2vec.training.progress import Progress
from tinygrad_w2v.word2vec.training.settings import Settings, check_settings, choose_settings
from tinygrad_w2v.word2vec.training.trainers import SampledTrainer, SoftmaxTrainer, Trainer
from tinygrad_w2v.word2vec.vectors.formats import check_output
from tinygrad_w2v.word2vec.vectors.word_vectors import WordVectors

ARTICLE = Path(__file__).parents[1] / "sun.txt"


def train(
    source: Source,
    *,
    dim: int | None = None,
    window: int | None = None,
    epochs: int | None = None,
    lr: float | None = None,
    min_count: int | None = None,
    negative: int | None = None,
    sample: float | None = None,
    seed: int | None = None,
    threads: int | None = None,
    encoding: str = "utf-8",
    pretokenized: bool = False,
    checkpoint: FilePath | None = None,
    quiet: bool = False,
) -> WordVectors:
    """Train skip-gram vectors on a path, several paths, or an iterable of lists of words.

    Settings that are left out follow the size of the text, and are printed on standard error
    unless `quiet`. `window` counts words on each side. `negative` counts random pairs for each
    true one, and 0 is the exact softmax. `sample` thins out words more frequent than it, and 0
    keeps all. `threads` never changes the result. With `checkpoint`, the run is saved to that
    file as it goes, and resumes from it.
    """
    given = check_settings(
        dim=dim,
        window=window,
        epochs=epochs,
        lr=lr,
        min_count=min_count,
        negative=negative,
        sample=sample,
        seed=seed,
        threads=threads,
    )
    threads = given.pop("threads", os.cpu_count())
    if checkpoint is not None:
        check_output(checkpoint)
    with tempfile.TemporaryFile() as file, closing(Progress(quiet)) as progress:
        corpus = Corpus(progress.reading(read_words(source, encoding, pretokenized)), file)
        if not corpus.words:
            raise ValueError("the text is empty: it holds no words")
        length, settings = int(corpus.counts.sum()), choose_settings(corpus.counts, given)
        corpus.drop_rare_words(settings.min_count)
        _check_pairs(corpus, settings, length)
        kind = SampledTrainer if settings.negative else SoftmaxTrainer
        _check_memory(kind.memory(len(corpus.words), settings), corpus, settings)
        trainer = kind(corpus, settings)
        saver = None if checkpoint is None else Checkpoint(checkpoint, trainer, corpus.digest())
        position = saver.resume() if saver else Position()

        method = "negative sampling" if settings.negative else "the exact softmax"
        progress.say(f"{length:,} words, {len(corpus.words):,} in the vocabulary; using {method}")
        progress.say(str(settings))
        if 100 < length < 1.2 * (len(corpus) - length):
            progress.say("most lines hold one word or none, and a --window stays within a line")
        if position.rounds:
            progress.say(f"resuming from {checkpoint}")
        progress.start(position.rounds, trainer.rounds, settings.epochs, length)
        with ThreadPoolExecutor(threads) as pool:
            _run(trainer, position, pool, saver, progress)
        return WordVectors(corpus.words, trainer.finish())


@torch.enable_grad()
def _run(
    trainer: Trainer,
    position: Position,
    pool: ThreadPoolExecutor,
    checkpoint: Checkpoint | None,
    progress: Progress,
) -> None:
    last = trainer.rounds * trainer.settings.epochs
    while position.rounds < last:
        if position.rounds % trainer.rounds == 0:
            position.loss = position.pairs = 0.0
        position.advance(*trainer.run_round(position.rounds, pool))
        _check_learning(trainer, position, is_over=position.rounds == last)
        if checkpoint and (checkpoint.is_due() or position.rounds == last):
            checkpoint.save(position)
        if position.pairs:
            progress.advance(position.rounds, position.loss / position.pairs)


def _check_learning(trainer: Trainer, position: Position, is_over: bool) -> None:
    """Adam and Adagrad bound their steps, so a run can go astray and yet stay finite."""
    is_sound = position.loss <= trainer.untrained_loss * position.pairs * (2 if is_over else 20)
    if is_over:  # no loss has measured the very last step
        tables = [table.detach().numpy() for table in trainer.model.parameters()]
        is_sound = is_sound and all(-1e6 < table.min() <= table.max() < 1e6 for table in tables)
    if not is_sound:
        raise FloatingPointError(f"training diverged: try an --lr below {trainer.settings.lr}")
    if is_over and position.all_pairs < 1:
        raise ValueError(
            f"--sample {trainer.settings.sample} leaves no pair to learn from: raise it"
        )


def _check_pairs(corpus: Corpus, settings: Settings, length: int) -> None:
    if any(np.any(earlier != later) for earlier, later in corpus.pairs(window=1)):
        return
    if corpus.counts.sum() < length:
        raise ValueError(
            f"--min-count {settings.min_count} leaves no pair of different words "
            "on one line: lower it"
        )
    raise ValueError(
        "the text has no pair to learn from: a --window stays within a line, "
        "and no line holds two different words"
    )


def _check_memory(needed: int, corpus: Corpus, settings: Settings) -> None:
    if not hasattr(os, "sysconf"):  # Windows refuses an allocation that is too large by itself
        return
    present = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")
    if needed > present:
        raise MemoryError(
            f"{len(corpus.words):,} words with --dim {settings.dim}, --window {settings.window} "
            f"and --negative {settings.negative} need about {needed / 1e9:,.0f} GB of memory, "
            f"and this machine has {present / 1e9:,.0f} GB"
        )
