"""Timing two ways to do one job, side by side."""

import time


def seconds_per_call(function, calls):
    start = time.perf_counter()
    for _ in range(calls):
        function()
    return (time.perf_counter() - start) / calls


def race(ours, theirs, turns=5):
    """Each one's best time for a call. They take turns of about 20 ms, or of one slow call."""
    best = [seconds_per_call(function, 1) for function in (ours, theirs)]
    for _ in range(turns if max(best) < 0.5 else 1 if max(best) < 3 else 0):
        for side, function in enumerate((ours, theirs)):
            if min(best) > 100e-6:
                time.sleep(0.1)  # the other's worker threads spin for a while after their last job
            calls = max(1, int(0.02 / best[side]))
            best[side] = min(best[side], seconds_per_call(function, calls))
    return best


def duration(seconds):
    scale, unit = (1e6, "µs") if seconds < 1e-3 else (1e3, "ms") if seconds < 1 else (1, "s")
    return f"{seconds * scale:.3g} {unit}"


def print_row(name, mine, peer):
    print(f"| {name} | {duration(mine)} | {duration(peer)} | {peer / mine:.2f}x |", flush=True)


def report(jobs, only):
    """Print a Markdown row for each (name, ours, theirs) whose name matches `only`."""
    for name, ours, theirs in jobs:
        if only.search(name):
            print_row(name, *race(ours, theirs))
