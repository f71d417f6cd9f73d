"""Refusing a run that cannot work, or has gone astray, with the option that would mend it."""

import os

from tinygrad_w2v.word2vec.text.corpus import Corpus
from tinygrad_w2v.word2vec.training.settings import Settings
from tinygrad_w2v.word2vec.training.trainers import Trainer, memory_needed


def check_run(corpus: Corpus, settings: Settings) -> None:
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
        if (needed := memory_needed(corpus, settings) / 1e9) > present:
            raise MemoryError(
                f"{len(corpus.words):,} words with {settings} need about {needed:,.0f} GB of "
                f"memory, and this machine has {present:,.0f} GB"
            )


def check_learning(trainer: Trainer, loss: float, pairs: float, is_over: bool) -> None:
    """Adam and Adagrad bound their steps, so a run can go astray and yet stay finite."""
    is_sound = loss <= trainer.untrained_loss * pairs * (2 if is_over else 20)
    # No loss has measured the very last step.
    tables = [table.detach().numpy() for table in trainer.model.parameters() if is_over]
    if not is_sound or not all(-1e6 < table.min() <= table.max() < 1e6 for table in tables):
        raise FloatingPointError(f"training diverged: try an --lr below {trainer.settings.lr}")
