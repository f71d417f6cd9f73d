"""Train on a text file beside gensim, whole process against whole process.

    python tests/benchmarks/word_vectors.py CORPUS             time, memory and quality
    python tests/benchmarks/word_vectors.py CORPUS features    phrases, subwords and training on
    python tests/benchmarks/word_vectors.py CORPUS scale       ours alone, on ten times the text
    python tests/benchmarks/word_vectors.py CORPUS serial      what cannot spread; needs py-spy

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
from gensim.models import FastText, Phrases, Word2Vec, word2vec
text, output, workers = sys.argv[1], sys.argv[2], int(sys.argv[3])
{}
model.wv.save_word2vec_format(output, binary=True)
"""
SKIP_GRAM = "model = Word2Vec(sg=1, corpus_file=text, workers=workers)"
CBOW = "model = Word2Vec(corpus_file=text, workers=workers)"
FASTTEXT = "model = FastText(sg=1, corpus_file=text, workers=workers)"
PHRASES = """
lines = word2vec.LineSentence(text)
with open(output + ".txt", "w", encoding="utf-8") as joined:
    joined.writelines(" ".join(line) + "\\n" for line in Phrases(lines).freeze()[lines])
model = Word2Vec(sg=1, corpus_file=joined.name, workers=workers)
"""
TRAIN_ON = """
model = Word2Vec.load(text + ".model")
model.build_vocab(corpus_file=text, update=True)
model.train(corpus_file=text, total_words=model.corpus_total_words, epochs=model.epochs)
"""
MAIN_THREAD = """
import sys, time
from tinygrad_w2v.cli import main
main(sys.argv[1:])
print("seconds", time.thread_time(), time.process_time())
"""
TOKENIZE = """
import sys
from tinygrad_w2v.word2vec.text.corpus import GAP, LINE_END
from tinygrad_w2v.word2vec.text.reading import Reader
with open(sys.argv[2], "wb") as copy:
    for text, *_ in Reader().read([sys.argv[1]], []):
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


def gensim(text, output, threads, program):
    return measure("-c", GENSIM.format(program), text, output, threads)


def report(runs, folder):
    """`runs` has each output's name, in groups that begin with ours."""
    print(f"{'':20} seconds  x ours  peak MB  WordSim   SimLex  analogy     mean")
    for group in runs:
        our_seconds = next(iter(group.values()))[0]
        for name, (seconds, memory) in group.items():
            quality = scores(folder / f"{name}.bin")
            figures = "".join(f"{score:9.3f}" for score in [*quality, sum(quality) / 3])
            print(f"{name:20}{seconds:8.1f}{seconds / our_seconds:8.1f}{memory:9.0f}{figures}")


def compare(corpus, tokenized, folder, threads):
    runs = {"ours": ours(corpus, folder / "ours.bin", threads)}
    for name, program in ("gensim, skip-gram", SKIP_GRAM), ("gensim, CBOW", CBOW):
        runs[name] = gensim(tokenized, folder / f"{name}.bin", threads, program)
    runs["ours, again"] = ours(corpus, folder / "ours, again.bin", threads)  # shows the noise
    report([runs], folder)


def features(corpus, tokenized, folder, threads):
    runs = []
    for options, peer, program in [
        (["--seed", 0], "skip-gram", SKIP_GRAM + "; model.save(text + '.model')"),
        (["--phrases"], "Phrases", PHRASES),
        (["--subwords"], "FastText", FASTTEXT),
        (["--start", folder / "--seed.bin"], "update=True", TRAIN_ON),
    ]:
        name = options[0]
        runs.append({name: ours(corpus, folder / f"{name}.bin", threads, *options)})
        runs[-1][peer] = gensim(tokenized, folder / f"{peer}.bin", threads, program)
    report(runs, folder)


def serial(corpus, tokenized, folder, threads):
    """With one worker: the main thread's time, and the worker's with the interpreter's lock."""
    rate, samples = 200, folder / "samples.txt"
    spy = ["py-spy", "record", "--gil", "--nonblocking", "-f", "raw", "-r", rate, "-o", samples]
    run = ["train", corpus, "-o", folder / "0.bin", "--threads", 1, "--quiet"]
    command = map(str, [*spy, "--", sys.executable, "-c", MAIN_THREAD, *run])
    printed = subprocess.run(list(command), capture_output=True, text=True).stdout
    main_thread, total = map(float, printed.split("seconds")[1].split()[:2])
    stacks = [line for line in samples.read_text().splitlines() if "_worker" in line]
    locked = sum(int(line.split()[-1]) for line in stacks) / rate
    print(f"of {total:.2f} s: main thread {main_thread:.2f} s, worker locked {locked:.2f} s")
    for width in 2, 4, 8:
        projected = main_thread + locked + (total - main_thread - locked) / width
        print(f"projected, {width} at a time: {projected:.2f} s")


def scale(corpus, tokenized, folder, threads):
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
    jobs = {job.__name__: job for job in (compare, features, scale, serial)}
    parser.add_argument("job", nargs="?", choices=jobs, default="compare")
    parser.add_argument("--threads", type=int, default=2)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        tokenized = folder / "tokenized.txt"
        measure("-c", TOKENIZE, arguments.corpus, tokenized)
        jobs[arguments.job](arguments.corpus, tokenized, folder, arguments.threads)


if __name__ == "__main__":
    main()
