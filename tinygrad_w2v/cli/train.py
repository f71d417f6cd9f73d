"""The train command."""

import argparse
from functools import partial
from inspect import getfullargspec
from pathlib import Path
from typing import Any, get_args

from tinygrad_w2v import word2vec
from tinygrad_w2v.cli.parsing import add_command
from tinygrad_w2v.compat.files import descriptor
from tinygrad_w2v.word2vec import plots
from tinygrad_w2v.word2vec.text.reading import files_and_sentences
from tinygrad_w2v.word2vec.training.progress import Progress
from tinygrad_w2v.word2vec.training.settings import GENSIMS, Settings, option
from tinygrad_w2v.word2vec.vectors.saving import check_outputs

_ARTICLE_WORDS = ["sunrise", "morning", "rises", "east", "summer", "long"]


def add_commands(subparsers: Any) -> None:
    """Add the command, with an option for each keyword of `word2vec.train`."""
    add = add_command(subparsers, train)
    about = "files, folders, or - for standard input (default: a short article about the sun)"
    # With nargs="*", argparse would refuse files that come after an option.
    add("texts", nargs="+", metavar="TEXT", help=about).required = False
    add("-o", "--output", metavar="VECTORS", help=".bin, .tsv, or else text")
    add("--plot", metavar="IMAGE", help="draw the most frequent words")
    add("--encoding", default="utf-8", metavar="NAME", help="default: utf-8")
    add("--field", metavar="NAME", help="of JSON Lines, CSV or TSV; '*' for all")
    add("--start", metavar="VECTORS", help="train on from these")
    add("--checkpoint", metavar="FILE", help="save the run here, or resume it")
    add("--pretokenized", action="store_true", help="only split on white space")
    add("--paragraphs", action="store_true", help="let a window run on to the next blank line")
    add("--phrases", action="store_true", help="join words that belong together, such as new_york")
    add("--subwords", action="store_true", help="blend spelling into the vectors")
    add("--quiet", action="store_true", help="print no settings or progress")
    about = "changes the speed, never the result (default: all cores)"
    add("--threads", type=int, metavar="N", help=about)
    for name, hint in Settings.__annotations__.items():
        kind, meaning = get_args(hint)
        add(option(name), type=kind, metavar="N" if kind is int else "X", help=meaning)
    for name in GENSIMS:
        add(option(name), type=partial(_refuse, name), help=argparse.SUPPRESS)


def _refuse(name: str, value: str) -> None:
    raise argparse.ArgumentTypeError(f"that is gensim's: {GENSIMS[name].replace('use ', 'use --')}")


def train(args: argparse.Namespace) -> None:
    """Train word vectors, with settings that follow the size of the text unless given."""
    keywords = [*getfullargspec(word2vec.train).kwonlyargs, *Settings.__annotations__, "threads"]
    options = {name: getattr(args, name) for name in keywords}
    texts = [text if text == "-" else Path(text) for text in args.texts or [word2vec.ARTICLE]]
    if not args.texts:
        options["encoding"] = "utf-8"
        if args.dim is None and args.start is None:
            options["dim"] = 3  # so that the picture shows the vectors themselves
    if args.plot is not None:  # the library checks the other outputs, but knows of no picture
        plots.check_plot(args.plot)
        paths, _ = files_and_sentences(texts, skipped=args.checkpoint)
        check_outputs([args.checkpoint, args.output, args.plot], [args.start, *paths])
    saved = [path for path in (args.output, args.plot) if path is not None]
    if args.texts and not saved:
        Progress(args.quiet).say("no -o was given, so the vectors will not be saved")

    vectors = word2vec.train(texts, **options)
    if args.plot:
        plots.plot(vectors, args.plot)
    if not (saved and args.quiet) and "-" not in saved and 1 not in map(descriptor, saved):
        _print_neighbours(vectors, [] if args.texts else _ARTICLE_WORDS)


def _print_neighbours(vectors: word2vec.WordVectors, words: list[str]) -> None:
    """A first look: the nearest words to those given, or to a few frequent ones."""
    # The most frequent of all, like "the", are dull, and they are mostly short.
    frequent = sorted(vectors.words[:1000], key=lambda word: len(word) < 6)[:6]
    for word in [word for word in words if word in vectors] or frequent:
        nearest = [f"{near} {cosine:.2f}" for near, cosine in vectors.most_similar(word, topn=3)]
        print(f"{word}: {', '.join(nearest)}")
