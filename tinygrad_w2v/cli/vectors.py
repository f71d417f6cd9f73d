"""The commands that use a file of vectors: similar, analogy, evaluate, plot and convert."""

from argparse import Namespace
from typing import Any

from tinygrad_w2v.cli.parsing import add_command, count
from tinygrad_w2v.word2vec import WordVectors, plots
from tinygrad_w2v.word2vec.vectors import evaluation, rated_sets, saving
from tinygrad_w2v.word2vec.vectors.cosines import unit

_CONVERTIBLE = ("", ".txt", ".vec", ".w2v", ".emb", ".bin", ".tsv")


def add_commands(subparsers: Any) -> None:
    """Add the five commands."""
    to_similar, to_analogy = _add_reader(subparsers, similar), _add_reader(subparsers, analogy)
    to_similar("words", nargs="+", metavar="WORD")
    for name in "ABC":
        to_analogy("words", action="append", metavar=name)
    for add in to_similar, to_analogy:
        add("-n", type=count, default=10, help="words to list (default: 10)")
        add("--guess", action="store_true", help="give an unknown word a vector from its spelling")
        add("--restrict", type=count, metavar="N", help="list only among the N most frequent")

    add = _add_reader(subparsers, evaluate, restrict=evaluation.RESTRICT)
    add("files", nargs="+", metavar="FILE", help="word pairs or analogies")
    add("--restrict", type=count, metavar="N", help="use the first N words (default: %(default)s)")
    add("--test-encoding", default="utf-8", metavar="NAME", help="of each FILE (default: utf-8)")
    add("--score-column", metavar="NAME", help="in a table of pairs; with no header, its number")

    add = _add_reader(subparsers, plot)
    # With nargs="*", argparse would refuse words that come after an option.
    add("words", nargs="+", metavar="WORD", help="default: the most frequent").required = False
    add("-o", "--output", required=True, metavar="IMAGE", help=".png, .svg, .pdf or .jpg")

    add = _add_reader(subparsers, convert)
    add("output", metavar="OUTPUT", help=f"{saving.FORMATS}; - is standard output")


def _add_reader(subparsers: Any, handler: Any, **defaults: Any) -> Any:
    """Add a command with the arguments that `_load` needs."""
    add = add_command(subparsers, handler, **defaults)
    add("vectors", metavar="VECTORS", help="word2vec .bin or text, or GloVe")
    add("--limit", type=count, metavar="N", help="read only the first N words of VECTORS")
    add("--encoding", default="utf-8", metavar="NAME", help="of VECTORS (default: utf-8)")
    add("--unicode-errors", default="strict", metavar="HOW", help="ignore or replace bad bytes")
    return add


def _load(args: Namespace) -> WordVectors:
    return WordVectors.load(args.vectors, args.encoding, args.limit, args.unicode_errors)


def similar(args: Namespace, negatives: int = 0) -> None:
    """List the words nearest to a word, or to a mean of words."""
    vectors = _load(args)
    terms = [unit(vectors.guess(w)) if args.guess and w not in vectors else w for w in args.words]
    positive, negative = terms[negatives:], terms[:negatives]
    for word, cos in vectors.most_similar(positive, negative, args.n, restrict_vocab=args.restrict):
        print(f"{word}\t{cos:.6f}")


def analogy(args: Namespace) -> None:
    """Answer 'A is to B as C is to ?'."""
    similar(args, negatives=1)  # B - A + C


def evaluate(args: Namespace) -> None:
    """Score vectors on files of word pairs and analogies."""
    tests = [rated_sets.TestSet(path, args.test_encoding, args.score_column) for path in args.files]
    vectors = _load(args)
    words = vectors.words[: args.restrict]
    for test in tests:
        if test.holds_analogies():
            total = evaluation.score_analogies(words, vectors.vectors, test)
            sections = [(f"  {name}", score) for name, score in total.sections.items() if name]
            for name, score in [(test.path, total), *sections]:
                accuracy = f"accuracy {score.accuracy:.4f}" if score.scored else "accuracy -"
                _print_score(score, name, accuracy, f"{score.correct} of {score.scored} correct")
        else:
            fit = evaluation.score_pairs(words, vectors.vectors, test)
            _print_score(fit, test.path, f"Spearman {fit.spearman:.4f}", f"{fit.scored} pairs")


def _print_score(score: evaluation.PairScore | evaluation.AnalogyScore, *columns: object) -> None:
    share = score.skipped / (score.scored + score.skipped)
    print(*columns, f"{score.skipped} skipped as unknown ({share:.1%})", sep="\t")


def plot(args: Namespace) -> None:
    """Draw words as labelled points."""
    plots.check_plot(args.output)
    saving.check_outputs([args.output], [args.vectors])
    plots.plot(_load(args), args.output, args.words)


def convert(args: Namespace) -> None:
    """Write vectors in another format."""
    if saving.format_of(args.output) not in _CONVERTIBLE:
        raise ValueError(f"cannot write {args.output}: the formats are {saving.FORMATS}")
    saving.check_outputs([args.output], [args.vectors])
    _load(args).save(args.output)
