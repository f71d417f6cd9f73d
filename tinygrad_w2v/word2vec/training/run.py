"""From text to vectors: read, choose the settings, train, and refuse what cannot work."""

import tempfile
from contextlib import closing
from pathlib import Path
from typing import Any

import tinygrad_w2v as torch
from tinygrad_w2v.compat.files import FilePath
from tinygrad_w2v.word2vec.text.corpus import Corpus
from tinygrad_w2v.word2vec.text.reading import Reader, Source, is_path
from tinygrad_w2v.word2vec.training import checks, finishing, trainers
from tinygrad_w2v.word2vec.training.checkpoint import Checkpoint
from tinygrad_w2v.word2vec.training.pool import Pool
from tinygrad_w2v.word2vec.training.progress import Progress
from tinygrad_w2v.word2vec.training.settings import Settings, check_setting, choose_settings
from tinygrad_w2v.word2vec.training.start import Start, settings_to_train_on
from tinygrad_w2v.word2vec.vectors import formats
from tinygrad_w2v.word2vec.vectors.word_vectors import WordVectors

ARTICLE = Path(__file__).parents[1] / "sun.txt"


def train(
    source: Source,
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
    pool, progress = Pool(given.pop("threads", None)), Progress(quiet)
    named = source if isinstance(source, list) else [source]  # an iterator can be read only once
    for path in filter(is_path, (checkpoint, output)):
        formats.check_output(path, filter(is_path, [start, *named]))
    old: Any = WordVectors.load(start) if is_path(start) else start
    saver = Checkpoint(checkpoint, given if old is None else settings_to_train_on(old, given))
    reader = Reader(encoding, pretokenized, field, paragraphs, checkpoint, saver.format_1)
    with tempfile.TemporaryFile() as file, closing(progress), pool:
        pieces = progress.reading(reader.read(source, pool.map_ahead))
        corpus = Corpus(pieces, file, paragraphs, phrases)
        chosen = choose_settings(corpus.total or 1, saver.settings)
        corpus.drop_rare_words(chosen.min_count)
        checks.check_run(corpus, chosen)
        if output is not None:
            formats.check_output(output, reader.files_read)  # a folder's or an iterator's too
            formats.check_words(output, list({*corpus.words, *(old or [])}))
        origin = Start(old, corpus.words) if old else None
        table = _fit(_prepare(corpus, chosen, origin, saver), corpus, saver, pool, progress)
    words, counts = corpus.words, corpus.counts
    if origin:  # the axes stay, so that the old vectors can be compared with the new
        words, table, counts = origin.merge(table, counts)
    elif chosen.negative:
        finishing.even_out(table)
    if subwords:
        finishing.blend_spelling(words, table, counts, first=len(old or []))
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
def _fit(trainer: Any, corpus: Corpus, saver: Checkpoint, pool: Pool, progress: Progress) -> Any:
    """Run the rounds that are left, and return the centre vectors."""
    settings, (done, loss, pairs, all_pairs) = trainer.settings, saver.position
    progress.start(corpus, settings, done, trainer.rounds)
    last = trainer.rounds * settings.epochs
    for new_loss, new_pairs in trainer.run(range(done, last), pool):
        if done % trainer.rounds == 0:  # `loss` and `pairs` are an epoch's totals
            loss = pairs = 0.0
        loss, pairs, all_pairs = loss + new_loss, pairs + new_pairs, all_pairs + new_pairs
        done += 1
        checks.check_learning(trainer, loss, pairs, is_over=done == last)
        if done == last and all_pairs < 1:
            raise ValueError(f"--sample {settings.sample} leaves no pair to learn from: raise it")
        saver.save(trainer, (done, loss, pairs, all_pairs), is_over=done == last)
        if pairs:
            progress.advance(done, loss / pairs)
    return next(trainer.model.parameters()).detach().numpy()
