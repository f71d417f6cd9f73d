"""The train command."""

import argparse
import os
from functools import partial
from pathlib import Path
from typing import Any

from tinygrad_w2v.compat.files import FilePath
from tinygrad_w2v.word2vec import plots
from tinygrad_w2v.word2vec.text.reading import STANDARD_INPUT, files
from tinygrad_w2v.word2vec.text.streams import is_standard_output
from tinygrad_w2v.word2vec.training.progress import Progress
from tinygrad_w2v.word2vec.training.run import ARTICLE, train
from tinygrad_w2v.word2vec.training.settings import GENSIMS, option
from tinygrad_w2v.word2vec.vectors import formats
from tinygrad_w2v.word2vec.vectors.word_vectors import WordVectors

_SETTINGS = {
    "dim": (int, "N", "numbers in each vector"),
    "window": (int, "N", "context words on each side"),
    "epochs": (int, "N", "passes over the text"),
    "lr": (float, "X", "peak learning rate, usually 0.2 to 0.5: not gensim's alpha"),
    "min_count": (int, "N", "leave out words that occur fewer times"),
    "negative": (int, "K", "random pairs for each true one; 0 is the exact softmax"),
    "sample": (float, "T", "thin out words more frequent than this; 0 keeps all"),
    "seed": (int, "N", "the same seed gives the same vectors (default: 0)"),
    "threads": (int, "N", "changes the speed, never the result (default: all cores)"),
}
_SWITCHES = {
    "pretokenized": "only split on white space",
    "paragraphs": "let a window run on to the next blank line",
    "phrases": "join words that belong together, such as new_york",
    "subwords": "blend spelling into the vectors",
    "quiet": "print no settings or progress",
}
_ARTICLE_WORDS = ["sunrise", "morning", "rises", "east", "summer", "long"]


def add_commands(subparsers: Any) -> None:
    summary = "train word vectors on text"
    parser = subparsers.add_parser("train", help=summary, description=summary)
    parser.set_defaults(handler=_train)
    # With nargs="*", argparse would refuse files that come after an option.
    parser.add_argument(
        "texts",
        nargs="+",
        metavar="TEXT",
        help="files, folders, or - for standard input (default: a short article about the sun)",
    ).required = False
    parser.add_argument("-o", "--output", metavar="VECTORS", help=".bin, .tsv, or else text")
    parser.add_argument("--plot", metavar="IMAGE", help="draw the most frequent words")
    parser.add_argument("--encoding", default="utf-8", metavar="NAME", help="default: utf-8")
    parser.add_argument("--field", metavar="NAME", help="of JSON Lines, CSV or TSV; '*' for all")
    parser.add_argument("--start", metavar="VECTORS", help="train on from these")
    parser.add_argument("--checkpoint", metavar="FILE", help="save the run here, or resume it")
    for name, meaning in _SWITCHES.items():
        parser.add_argument(option(name), action="store_true", help=meaning)
    settings = parser.add_argument_group("settings", "Those left out follow the size of the text.")
    for name, (kind, metavar, meaning) in _SETTINGS.items():
        settings.add_argument(option(name), type=kind, metavar=metavar, help=meaning)
    for name in GENSIMS:
        parser.add_argument(option(name), type=partial(_refuse, name), help=argparse.SUPPRESS)


def _refuse(name: str, value: str) -> None:
    raise argparse.ArgumentTypeError(f"that is gensim's: {GENSIMS[name].replace('use ', 'use --')}")


def _train(arguments: argparse.Namespace) -> None:
    names = [*_SETTINGS, *_SWITCHES, "encoding", "field", "start", "checkpoint", "output"]
    options = {name: getattr(arguments, name) for name in names}
    texts = [text if text == STANDARD_INPUT else Path(text) for text in arguments.texts or []]
    if not texts:
        options["encoding"] = "utf-8"
        if arguments.dim is None and arguments.start is None:
            options["dim"] = 3  # so that the picture shows the vectors themselves
    _check_files(arguments, list(files(texts or [ARTICLE], arguments.checkpoint)))
    saved = [path for path in (arguments.output, arguments.plot) if path]
    if texts and not saved:
        Progress(arguments.quiet).say("no -o was given, so the vectors will not be saved")

    vectors = train(texts or [ARTICLE], **options)
    if arguments.plot:
        plots.plot(vectors, arguments.plot)
    if not (saved and arguments.quiet) and not any(map(is_standard_output, saved)):
        _print_neighbours(vectors, [] if texts else _ARTICLE_WORDS)


def _check_files(arguments: argparse.Namespace, texts: list[FilePath]) -> None:
    """Find now what would otherwise fail after the training, or overwrite something."""
    for text in texts:
        if text != STANDARD_INPUT:
            os.stat(text)
    inputs = ["/dev/stdin" if text == STANDARD_INPUT else text for text in texts]
    inputs += [arguments.start] if arguments.start else []
    taken: list[Path] = []
    for path in (arguments.checkpoint, arguments.output, arguments.plot):
        if path is not None:
            formats.check_output(path, inputs)
            for file in formats.files_written(path):
                if Path(file).resolve() in taken:
                    raise ValueError(
                        f"{file} is named twice: -o, --plot and --checkpoint must differ"
                    )
                taken.append(Path(file).resolve())
    if arguments.plot:
        plots.check_plot(arguments.plot)


def _print_neighbours(vectors: WordVectors, words: list[str]) -> None:
    """A first look: the nearest words to those given, or to a few frequent ones."""
    words = [word for word in words if word in vectors]
    if not words:  # the most frequent of all, like "the", are dull, and they are mostly short
        words = sorted(vectors.words[:1000], key=lambda word: len(word) < 6)[:6]
    for word in words:
        nearest = ", ".join(
            f"{near} {cosine:.2f}" for near, cosine in vectors.most_similar(word, topn=3)
        )
        print(f"{word}: {nearest}")
