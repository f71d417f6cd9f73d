"""The commands that use a file of vectors: similar, analogy, evaluate, plot and convert."""

import argparse
from argparse import Namespace
from typing import Any

from tinygrad_w2v.word2vec import plots
from tinygrad_w2v.word2vec.text.streams import split_name
from tinygrad_w2v.word2vec.vectors import evaluation, formats
from tinygrad_w2v.word2vec.vectors.cosines import unit
from tinygrad_w2v.word2vec.vectors.rated_sets import TestSet
from tinygrad_w2v.word2vec.vectors.word_vectors import WordVectors

_CONVERTIBLE = ("", ".txt", ".vec", ".w2v", ".emb", ".bin", ".tsv")


def add_commands(subparsers: Any) -> None:
    """Add the five commands, each with the options for reading its file of vectors."""

    def command(name: str, handler: Any, summary: str) -> Any:
        parser = subparsers.add_parser(name, help=summary, description=summary)
        parser.set_defaults(handler=handler)
        parser.add_argument("vectors", metavar="VECTORS", help="word2vec .bin or text, or GloVe")
        add = parser.add_argument_group("reading VECTORS").add_argument
        add("--limit", type=_count, metavar="N", help="read only the first N words")
        add("--encoding", default="utf-8", metavar="NAME", help="default: utf-8")
        add("--unicode-errors", default="strict", metavar="HOW", help="ignore or replace bad bytes")
        return parser.add_argument

    similar = command(
        "similar", _similar, "list the words nearest to a word, or to a mean of words"
    )
    similar("words", nargs="+", metavar="WORD")
    analogy = command("analogy", _analogy, "answer 'A is to B as C is to ?'")
    for name in "ABC":
        analogy("words", action="append", metavar=name)
    for add in similar, analogy:
        add("-n", type=_count, default=10, help="words to list (default: 10)")
        add("--guess", action="store_true", help="give an unknown word a vector from its spelling")
        add("--restrict", type=_count, metavar="N", help="list only among the N most frequent")

    add = command("evaluate", _evaluate, "score vectors on files of word pairs and analogies")
    add("files", nargs="+", metavar="FILE", help="word pairs or analogies")
    restrict = "use only the N most frequent words (default: %(default)s)"
    add("--restrict", type=_count, default=evaluation.RESTRICT, metavar="N", help=restrict)
    add("--test-encoding", default="utf-8", metavar="NAME", help="of each FILE (default: utf-8)")
    add("--score-column", metavar="NAME", help="in a table of pairs; with no header, its number")

    add = command("plot", _plot, "draw words as labelled points")
    # With nargs="*", argparse would refuse words that come after an option.
    add(
        "words", nargs="+", metavar="WORD", help="optional: else the most frequent"
    ).required = False
    add("-o", "--output", required=True, metavar="IMAGE", help=".png, .svg, .pdf or .jpg")

    add = command("convert", _convert, "write vectors in another format")
    add("output", metavar="OUTPUT", help=f"{formats.FORMATS}; - is standard output")


def _count(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"expected a whole number of at least 1, not {text!r}")
    return int(text)


def _load(args: Namespace) -> WordVectors:
    return WordVectors.load(args.vectors, args.encoding, args.limit, args.unicode_errors)


def _similar(args: Namespace, negatives: int = 0) -> None:
    vectors = _load(args)
    terms = [unit(vectors.guess(w)) if args.guess and w not in vectors else w for w in args.words]
    positive, negative = terms[negatives:], terms[:negatives]
    for word, cos in vectors.most_similar(positive, negative, args.n, restrict_vocab=args.restrict):
        print(f"{word}\t{cos:.6f}")


def _analogy(args: Namespace) -> None:
    _similar(args, negatives=1)  # B - A + C


def _evaluate(args: Namespace) -> None:
    tests = [TestSet(path, args.test_encoding, args.score_column) for path in args.files]
    vectors = _load(args)
    words = vectors.words[: args.restrict]
    for test in tests:
        if test.holds_analogies():
            total = evaluation.score_analogies(words, vectors.vectors, test)
            sections = [(f"  {name}", score) for name, score in total.sections.items() if name]
            for name, score in [(test.path, total), *sections]:
                accuracy = f"{score.accuracy:.4f}" if score.scored else "-"
                counts = f"{score.correct} of {score.scored} correct"
                print(name, f"accuracy {accuracy}", counts, _skipped(score), sep="\t")
        else:
            pairs = evaluation.score_pairs(words, vectors.vectors, test)
            counts = f"{pairs.scored} pairs"
            print(test.path, f"Spearman {pairs.spearman:.4f}", counts, _skipped(pairs), sep="\t")


def _skipped(score: evaluation.PairScore | evaluation.AnalogyScore) -> str:
    share = score.skipped / (score.scored + score.skipped)
    return f"{score.skipped} skipped as unknown ({share:.1%})"


def _plot(args: Namespace) -> None:
    plots.check_plot(args.output)
    formats.check_output(args.output, [args.vectors])
    plots.plot(_load(args), args.output, args.words)


def _convert(args: Namespace) -> None:
    if split_name(args.output)[1].lower() not in _CONVERTIBLE:
        raise ValueError(f"cannot write {args.output}: the formats are {formats.FORMATS}")
    formats.check_output(args.output, [args.vectors])
    _load(args).save(args.output)
