"""Print a table of tinygrad_w2v beside its peers, torch and gensim. Run nothing else meanwhile.

    python tests/benchmarks/run.py [PART ...] [--only PATTERN]

The last column is the peer's time over ours, so above 1 we are faster. Training on a corpus takes
minutes, and has a command of its own: word_vectors.py.
"""

import argparse
import re
import tempfile
import warnings
from pathlib import Path

import operations
import processes
import small_texts
import torch
import vector_files
from loops import LOOPS
from timing import report

import tinygrad_w2v


def steps(folder, only):
    wanted = [(name, build) for name, build in LOOPS.items() if only.search(name)]
    report(((name, build(tinygrad_w2v), build(torch)) for name, build in wanted), only)


def calls(folder, only):
    report(operations.jobs(tinygrad_w2v, torch), only)


def texts(folder, only):
    report(small_texts.jobs(folder), only)


def vectors(folder, only):
    for count in 2_000, 400_000:
        jobs = vector_files.jobs(folder, count)
        report(((f"{name}, {count:,} words", *sides) for name, *sides in jobs), only)


def memory(folder, only):
    processes.memory_growth(only)


# Memory goes first: the heap that other parts leave behind would hide growth.
PARTS = dict(memory=memory, steps=steps, large=processes.large_steps, calls=calls)
PARTS |= dict(programs=processes.whole_programs, compare=processes.compare_command)
PARTS |= dict(texts=texts, vectors=vectors)

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"any of {', '.join(PARTS)}")
    parser.add_argument("--only", type=re.compile, default="", help="rows that match this pattern")
    arguments = parser.parse_args()
    warnings.simplefilter("ignore", UserWarning)
    with tempfile.TemporaryDirectory() as scratch:
        for part in arguments.parts or PARTS:
            print(f"\n| {part} | tinygrad_w2v | peer | ratio |\n|---|---|---|---|")
            PARTS[part](Path(scratch), arguments.only)
