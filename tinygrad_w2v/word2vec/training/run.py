"""From text to vectors: read, choose the settings, train, and refuse what cannot work."""

import os
import tempfile
from contextlib import closing
from pathlib import Path
from typing import Any

import numpy as np

import tinygrad_w2v as torch
from tinygrad_w2v.compat.files import FilePath

from ..text import reading, streams
from ..text.corpus import Corpus
from ..vectors import saving, spelling
from ..vectors.word_vectors import WordVectors
from . import trainers
from .checkpoint import Checkpoint
from .progress import Progress
from .settings import Settings, check_setting, choose_settings
from .start import Start, settings_to_train_on

ARTICLE = Path(__file__).parents[1] / "sun.txt"
_MOST_THREADS = 8  # more would find no work, and each holds a piece of text in memory


def train(
    source: reading.Source,
    *,
    encoding: str = "utf-8",
    pretokenized: bool = False,
    field: str | None = None,
    paragraphs: bool = False,
    phrases: bool = False,
    subwords: bool = False,
    start: WordVectors | FilePath | None = None,
    checkpoint: FilePath | None = None,
    output: FilePath | None = None,
    quiet: bool = False,
    **settings: float | None,
) -> WordVectors:
    """Train skip-gram vectors on a file, a folder, several, or an iterable of lists of words.

    The `settings` that are left out follow the size of the text, and are printed on standard
    error unless `quiet`:

        dim        numbers in each vector
        window     context words on each side
        epochs     passes over the text
        lr         the peak learning rate
        min_count  rarer words are left out
        negative   random pairs for each true one; 0 is the exact softmax
        sample     thins out words more frequent than this; 0 keeps all
        seed       the same seed gives the same vectors
        threads    changes the speed, never the result

    `pretokenized` only splits on white space. `field` names the text in JSON Lines, CSV or TSV.
    With `paragraphs` a window runs on to the next blank line. `phrases` joins words that belong
    together, and `subwords` blends spelling into the vectors. `start` gives vectors to train on
    from. The run is saved to `checkpoint` as it goes, and resumes from it. The vectors are saved
    to `output`, which is checked before the training.
    """
    given = {name: check_setting(name, v) for name, v in settings.items() if v is not None}
    threads = min(given.pop("threads", os.cpu_count() or 1), _MOST_THREADS)
    paths, sentences = reading.files_and_sentences(source, skipped=checkpoint)
    saving.check_outputs([checkpoint, output], [start, *paths])
    old: Any = WordVectors.load(start) if streams.is_path(start) else start
    saver = Checkpoint(checkpoint, given if old is None else settings_to_train_on(old, given))
    reader = reading.Reader(encoding, pretokenized, field, paragraphs, saver.format_1)
    progress = Progress(quiet)
    with tempfile.TemporaryFile() as file, closing(progress):
        pieces = progress.reading(reader.read(paths, sentences, threads))
        corpus = Corpus(pieces, file, paragraphs, phrases)
        chosen = choose_settings(corpus.total or 1, saver.settings)
        corpus.drop_rare_words(chosen.min_count)
        _check_run(corpus, chosen)
        if output is not None:
            saving.check_words(output, list({*corpus.words, *(old or [])}))
        origin = Start(old, corpus.words) if old else None
        table = _fit(_prepare(corpus, chosen, origin, saver), corpus, saver, threads, progress)
    words, counts = corpus.words, corpus.counts
    if origin:  # the axes stay, so that the old vectors can be compared with the new
        words, table, counts = origin.merge(table, counts)
    elif chosen.negative:
        _even_out(table)
    if subwords:
        spelling.blend_spelling(words, table, counts, first=len(old or []))
    vectors = WordVectors(words, table, counts, copy=False)
    if output is not None:
        vectors.save(output)
    return vectors


def _prepare(corpus: Corpus, settings: Settings, start: Start | None, saver: Checkpoint) -> Any:
    """A trainer at the beginning, or where the checkpoint stopped."""
    digest = corpus.digest() + (start.digest if start else "") if saver.path else ""
    saved = saver.resume(digest, corpus.words)
    # The saved tables themselves are trained, as there may be no room for a copy.
    tables = list(saved.get("model", {}).values()) or trainers.initial_tables(corpus, settings)
    if start and not saved:
        tables[0] = torch.tensor(start.centres)
    kind = trainers.SampledTrainer if settings.negative else trainers.SoftmaxTrainer
    trainer: Any = kind(corpus, settings, tables, saver.format_1)
    if start:
        trainer.optimizers[0].paces = start.paces
    for optimizer in trainer.optimizers if saved else []:
        optimizer.load_state_dict(saved["optimizers"].pop(0))
    return trainer


@torch.enable_grad()
def _fit(trainer: Any, corpus: Corpus, saver: Checkpoint, threads: int, progress: Progress) -> Any:
    """Run the rounds that are left, and return the centre vectors."""
    settings, (done, loss, pairs, all_pairs) = trainer.settings, saver.position
    progress.start(corpus, settings, done, trainer.rounds)
    last = trainer.rounds * settings.epochs
    for new_loss, new_pairs in trainer.run(range(done, last), threads):
        if done % trainer.rounds == 0:  # `loss` and `pairs` are an epoch's totals
            loss = pairs = 0.0
        loss, pairs, all_pairs = loss + new_loss, pairs + new_pairs, all_pairs + new_pairs
        done += 1
        _check_learning(trainer, loss, pairs, is_over=done == last)
        if done == last and all_pairs < 1:
            raise ValueError(f"--sample {settings.sample} leaves no pair to learn from: raise it")
        saver.save(trainer, (done, loss, pairs, all_pairs), is_over=done == last)
        if pairs:
            progress.advance(done, loss / pairs)
    return next(trainer.model.parameters()).detach().numpy()


def _check_run(corpus: Corpus, settings: Settings) -> None:
    """There must be two different words on some line, and memory enough."""
    if not corpus.total:
        raise ValueError("the text is empty: it holds no words")
    if not any((earlier != later).any() for earlier, later in corpus.pairs(window=1)):
        cause = "the text has no pair of different words on one line, where a --window ends"
        if corpus.counts.sum() < corpus.total:
            cause = f"--min-count {settings.min_count} leaves no pair on one line: lower it"
        raise ValueError(f"{cause}; --paragraphs joins lines")
    if hasattr(os, "sysconf"):  # Windows refuses an allocation that is too large by itself
        present = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") / 1e9
        if (needed := trainers.memory_needed(corpus, settings) / 1e9) > present:
            raise MemoryError(
                f"{len(corpus.words):,} words with {settings} need about {needed:,.0f} GB of "
                f"memory, and this machine has {present:,.0f} GB"
            )


def _check_learning(trainer: Any, loss: float, pairs: float, is_over: bool) -> None:
    """Adam and Adagrad bound their steps, so a run can go astray and yet stay finite."""
    is_sound = loss <= trainer.untrained_loss * pairs * (2 if is_over else 20)
    # No loss has measured the very last step.
    tables = [table.detach().numpy() for table in trainer.model.parameters() if is_over]
    if not is_sound or not all(-1e6 < table.min() <= table.max() < 1e6 for table in tables):
        raise FloatingPointError(f"training diverged: try an --lr below {trainer.settings.lr}")


def _even_out(table: np.ndarray) -> None:
    """Turn the vectors to their principal axes, and shrink the strongest: all words share those."""
    spreads, directions = np.linalg.eigh(table.T @ table)
    directions *= (spreads / spreads.max()).clip(1e-6) ** -0.2
    for rows in np.array_split(table, 64):  # in place, as another table may not fit
        rows @= directions
