"""What needs a process of its own: whole programs, large steps, and memory over a long run."""

import gc
import resource
import subprocess
import sys
import time
from functools import partial
from pathlib import Path

from loops import EXAMPLES, LARGE, LOOPS, importing
from timing import duration, print_row, report

import tinygrad_w2v

HERE = Path(__file__).parent
PROGRAMS = "4_optimizer.py", "cbow.py", "negative_sampling.py"
# The peak of the program's own process. ru_maxrss would include that of its parent.
REPORT_PEAK = "\nprint(open('/proc/self/status').read().split('VmHWM:')[1].split()[0])"


def measure(*arguments):
    """Seconds and megabytes."""
    start = time.perf_counter()
    output = subprocess.check_output([sys.executable, *arguments], text=True)
    return time.perf_counter() - start, int(output.split()[-1]) / 1024


def whole_programs(folder, only):
    for name in PROGRAMS:
        source = (EXAMPLES / name).read_text() + REPORT_PEAK
        ours, theirs = folder / "ours.py", folder / "theirs.py"
        ours.write_text(source)
        theirs.write_text(importing("torch", source))
        for title, command in (
            (name, [ours]),
            (f"run {name}", ["-m", "tinygrad_w2v", "run", theirs]),
        ):
            if only.search(title):
                turns = [(measure(*command), measure(theirs)) for _ in range(3)]
                (mine, my_peak), (peer, peak) = (min(side) for side in zip(*turns))
                print(
                    f"| {title} | {duration(mine)}, {my_peak:.0f} MB | {duration(peer)}, "
                    f"{peak:.0f} MB | {peer / mine:.2f}x, {my_peak / peak:.2f} of the memory |"
                )


def compare_command(folder, only):
    """`compare` beside the least that it could take: the program on torch, and then on ours."""
    for name in PROGRAMS:
        script = folder / name
        script.write_text(importing("torch", (EXAMPLES / name).read_text()))
        run = partial(subprocess.run, check=True, capture_output=True)
        ours = partial(run, [sys.executable, "-m", "tinygrad_w2v", "compare", script])
        both = [partial(run, [sys.executable, path]) for path in (script, EXAMPLES / name)]
        report([(f"compare {name}", ours, lambda both=both: [side() for side in both])], only)


def step_alone(library, name):
    """The best time for a step in a process of its own, as the other's would warm the heap."""
    program = (
        f"import {library}, loops, timing; step = loops.LARGE[{name!r}]({library}); "
        "print(min(timing.seconds_per_call(step, 3) for _ in range(12)))"
    )
    return float(subprocess.check_output([sys.executable, "-Wignore", "-c", program], cwd=HERE))


def large_steps(folder, only):
    for name in filter(only.search, LARGE):
        turns = [[step_alone(side, name) for side in ("tinygrad_w2v", "torch")] for _ in range(3)]
        print_row(name, *map(min, zip(*turns)))


def memory_growth(only):
    """The memory that 100,000 steps add to the first 1,000, with the garbage collector off."""

    def resident():
        with open("/proc/self/statm") as file:
            return int(file.read().split()[1]) * resource.getpagesize() / 2**20

    for name in "skip-gram, stage 2", "skip-gram, stage 4", "n-gram model, 97 words, batch 1":
        if only.search(name):
            step, sizes = LOOPS[name](tinygrad_w2v), []
            gc.disable()
            for steps in 1000, 100_000:
                for _ in range(steps):
                    step()
                sizes.append(resident())
            gc.enable()
            print(f"| {name} | {sizes[1] - sizes[0]:+.2f} MB | | |")
