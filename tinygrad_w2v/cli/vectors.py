"""The commands that use a file of vectors: similar, analogy, evaluate, plot and convert."""

import argparse
from collections.abc import Callable
from typing import Any

from tinygrad_w2v.word2vec import plots
from tinygrad_w2v.word2vec.vectors import evaluation, formats
from tinygrad_w2v.word2vec.vectors.rated_sets import TestSet
from tinygrad_w2v.word2vec.vectors.word_vectors import WordVectors


def add_commands(subparsers: Any) -> None:
    def command(name: str, handler: Callable[[argparse.Namespace], None]) -> Any:
        parser = subparsers.add_parser(name, help=_SUMMARIES[name], description=_SUMMARIES[name])
        parser.set_defaults(handler=handler)
        parser.add_argument("vectors", metavar="VECTORS", help="word2vec .bin or text, or GloVe")
        parser.add_argument(
            "--encoding", default="utf-8", metavar="NAME", help="of VECTORS (default: utf-8)"
        )
        return parser

    similar = command("similar", _similar)
    similar.add_argument("word", metavar="WORD")

    analogy = command("analogy", _analogy)
    for name in "abc":
        analogy.add_argument(name, metavar=name.upper())

    for parser in (similar, analogy):
        parser.add_argument("-n", type=_count, default=10, help="words to list (default: 10)")

    evaluate = command("evaluate", _evaluate)
    evaluate.add_argument("files", nargs="+", metavar="FILE", help="word pairs or analogies")
    evaluate.add_argument(
        "--restrict",
        type=_count,
        default=evaluation.RESTRICT,
        metavar="N",
        help="use only the N most frequent words (default: %(default)s)",
    )
    evaluate.add_argument(
        "--test-encoding", default="utf-8", metavar="NAME", help="of each FILE (default: utf-8)"
    )

    plot = command("plot", _plot)
    # With nargs="*", argparse would refuse words that come after an option.
    plot.add_argument(
        "words", nargs="+", metavar="WORD", help=f"default: the {plots.DEFAULT_WORDS} most frequent"
    ).required = False
    plot.add_argument(
        "-o", "--output", required=True, metavar="IMAGE", help=".png, .svg, .pdf or .jpg"
    )
    plot.usage = "%(prog)s [-h] [--encoding NAME] VECTORS [WORD ...] -o IMAGE"

    convert = command("convert", _convert)
    convert.add_argument(
        "output", metavar="OUTPUT", help=".bin, .tsv (Embedding Projector), or else word2vec text"
    )


_SUMMARIES = {
    "similar": "list the words nearest to a word, with their cosines",
    "analogy": "answer 'A is to B as C is to ?'",
    "evaluate": "score vectors on files of word pairs and analogies",
    "plot": "draw words as labelled points",
    "convert": "write vectors in another format",
}


def _count(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"expected a whole number of at least 1, not {text!r}")
    return int(text)


def _load(arguments: argparse.Namespace) -> WordVectors:
    return WordVectors.load(arguments.vectors, arguments.encoding)


def _print_neighbours(neighbours: list[tuple[str, float]]) -> None:
    for word, cosine in neighbours:
        print(f"{word}\t{cosine:.6f}")


def _similar(arguments: argparse.Namespace) -> None:
    _print_neighbours(_load(arguments).most_similar(arguments.word, topn=arguments.n))


def _analogy(arguments: argparse.Namespace) -> None:
    positive, negative = [arguments.b, arguments.c], [arguments.a]
    _print_neighbours(_load(arguments).most_similar(positive, negative, topn=arguments.n))


def _evaluate(arguments: argparse.Namespace) -> None:
    tests = [TestSet.read(path, arguments.test_encoding) for path in arguments.files]
    vectors = _load(arguments)
    words = vectors.words[: arguments.restrict]
    for test in tests:
        if test.holds_analogies():
            total = evaluation.score_analogies(words, vectors.vectors, test)
            sections = [(f"  {name}", score) for name, score in total.sections.items() if name]
            for name, score in [(test.path, total), *sections]:
                accuracy = f"{score.accuracy:.4f}" if score.scored else "-"
                counts = f"{score.correct} of {score.scored} correct"
                print(f"{name}\taccuracy {accuracy}\t{counts}\t{_skipped(score)}")
        else:
            pairs = evaluation.score_pairs(words, vectors.vectors, test)
            counts = f"{pairs.scored} pairs"
            print(f"{test.path}\tSpearman {pairs.spearman:.4f}\t{counts}\t{_skipped(pairs)}")


def _skipped(score: evaluation.PairScore | evaluation.AnalogyScore) -> str:
    share = score.skipped / (score.scored + score.skipped)
    return f"{score.skipped} skipped as unknown ({share:.1%})"


def _plot(arguments: argparse.Namespace) -> None:
    plots.check_plot(arguments.output)
    formats.check_output(arguments.output, [arguments.vectors])
    plots.plot(_load(arguments), arguments.output, arguments.words)


def _convert(arguments: argparse.Namespace) -> None:
    formats.check_output(arguments.output, [arguments.vectors])
    _load(arguments).save(arguments.output)
