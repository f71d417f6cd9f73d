"""Train on a text file beside gensim, whole process against whole process.

    python tests/benchmarks/word_vectors.py CORPUS            time, memory and quality
    python tests/benchmarks/word_vectors.py CORPUS --scale    ours alone, on ten times the text

gensim only splits on spaces, so it is given a tokenized copy, which is made off the clock. Both
trainers write a .bin file, and gensim scores them all.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

GENSIM = """
import sys
from gensim.models import Word2Vec
text, output, sample, workers = sys.argv[1:]
model = Word2Vec(sg=1, corpus_file=text, workers=int(workers), sample=float(sample))
model.wv.save_word2vec_format(output, binary=True)
"""
TOKENIZE = """
import sys
from tinygrad_w2v.word2vec.text.numbering import GAP, LINE_END
from tinygrad_w2v.word2vec.text.reading import Reader
with open(sys.argv[2], "wb") as copy:
    for text, *_ in Reader().read(sys.argv[1]):
        copy.write(b" ".join([*text.replace(GAP, b" ").split(), b""]).replace(LINE_END, b"\\n"))
"""


def measure(*arguments):
    """The seconds and peak megabytes of a Python process."""
    started = time.perf_counter()
    process = subprocess.Popen([sys.executable, *map(str, arguments)])
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode:
        sys.exit(f"a run failed with status {process.returncode}")
    unit = 1 if sys.platform == "darwin" else 1024
    return time.perf_counter() - started, usage.ru_maxrss * unit / 1e6


def ours(text, output, threads, *options):
    command = ["train", text, "-o", output, "--dim", 100, "--threads", threads, "--quiet"]
    return measure("-m", "tinygrad_w2v", *command, *options)


def scores(path):
    # Imported after the runs, as a child's peak memory starts from its parent's.
    from gensim.models import KeyedVectors
    from gensim.test.utils import datapath

    vectors = KeyedVectors.load_word2vec_format(path, binary=True)
    pairs = [vectors.evaluate_word_pairs(datapath(f)) for f in ("wordsim353.tsv", "simlex999.txt")]
    analogies, _ = vectors.evaluate_word_analogies(datapath("questions-words.txt"), 30_000)
    return [spearman[0] for _, spearman, _ in pairs] + [analogies]


def compare(corpus, tokenized, folder, threads):
    runs = {"tinygrad_w2v": ours(corpus, folder / "0.bin", threads)}
    for number, (name, sample) in enumerate([("gensim", 1e-3), ("gensim, sample=1e-4", 1e-4)], 1):
        runs[name] = measure("-c", GENSIM, tokenized, folder / f"{number}.bin", sample, threads)
    print(f"{'':20} seconds  x ours  peak MB  WordSim   SimLex  analogy     mean")
    for number, (name, (seconds, memory)) in enumerate(runs.items()):
        quality = scores(folder / f"{number}.bin")
        figures = "".join(f"{score:9.3f}" for score in [*quality, sum(quality) / 3])
        ratio = seconds / runs["tinygrad_w2v"][0]
        print(f"{name:20}{seconds:8.1f}{ratio:8.1f}{memory:9.0f}{figures}")


def scale(tokenized, folder, threads):
    print(f"{'':20} seconds  peak MB")
    for name, times, line_end in [
        ("once", 1, b"\n"),
        ("ten times", 10, b"\n"),
        ("as one line", 10, b" "),
    ]:
        with open(folder / "repeated.txt", "wb") as repeated:
            for _ in range(times):
                with open(tokenized, "rb") as file:
                    while piece := file.read(2**20):
                        repeated.write(piece.replace(b"\n", line_end))
        options = ["--min-count", 5 * times]  # keeps the vocabulary as it is
        seconds, memory = ours(folder / "repeated.txt", folder / "0.bin", threads, *options)
        print(f"{name:20}{seconds:8.1f}{memory:9.0f}", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--threads", type=int, default=2)
    parser.add_argument("--scale", action="store_true")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        tokenized = folder / "tokenized.txt"
        measure("-c", TOKENIZE, arguments.corpus, tokenized)
        if arguments.scale:
            scale(tokenized, folder, arguments.threads)
        else:
            compare(arguments.corpus, tokenized, folder, arguments.threads)


if __name__ == "__main__":
    main()
