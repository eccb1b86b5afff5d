"""Every public function on tables of many shapes: its time, growth, memory and lead over a peer.

    python -m benchmarks.shapes                   everything, in about ten minutes
    python -m benchmarks.shapes segment "sas "    the tasks whose names hold one of these words
    python -m benchmarks.shapes --times 10 read   on ten times the rows
    python -m benchmarks.shapes --alone           without the peers

A cell holds the processor time on one thread; the power of the rows by which that grew from a tenth
of them; the peak memory that the call added; and the peer's time over Julei's. This is a search for
gaps, with few runs of each: `python -m benchmarks` takes the figures, and compares the answers.
"""

import argparse
import math
import time
import warnings
from contextlib import suppress
from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np
from threadpoolctl import threadpool_limits

import julei as jl
from benchmarks import output_tasks, tasks
from benchmarks.jobs import Lazy, blobs, chain, duplicates, heavy_tails, memory_megabytes

datasets = Lazy("sklearn.datasets")


@cache
def pixels():
    return datasets.load_sample_image("china.jpg").astype(float).ravel()


def photograph(n, v):
    """Runs of neighbouring colour values, from all over the picture."""
    starts = np.linspace(0, len(pixels()) - v, n).astype(int) // 3 * 3
    return np.lib.stride_tricks.sliding_window_view(pixels(), v)[starts]


def ratings(n, v):
    return np.random.default_rng(6).integers(1, 6, size=(n, v)).astype(float)


def in_order(n, v):
    x = blobs(n, v)
    return x[x[:, 0].argsort()]


# Each with its number of variables, unless the task chooses.
SHAPES = {
    "blobs": (blobs, None),
    "photograph": (photograph, None),
    "heavy tails": (heavy_tails, None),
    "duplicates": (duplicates, None),
    "integers": (ratings, None),
    "chain": (chain, None),
    "sorted": (in_order, None),
    "1 variable": (blobs, 1),
    "500 variables": (blobs, 500),
}


def measured(run, given):
    """The least of a few times, and the megabytes that the last run added."""
    times = []
    while len(times) < 3 and sum(times) < 0.03:
        Path("/proc/self/clear_refs").write_text("5")  # Resets the peak.
        before, started = memory_megabytes("VmRSS"), time.process_time()
        run(given)
        times.append(time.process_time() - started)
    return min(times), memory_megabytes("VmHWM") - before


def cell(task, shape, v, times, is_first):
    """The cell's text, and what is amiss in it."""
    if v > task.variables == 1:
        return "", []
    n = max(100, int(times * task.rows * min(1, task.variables / v) ** (1 / task.power)))
    small, large = (task.prepare(shape(rows, v)) for rows in (n // 10, n))
    for given in (large, small) if is_first else (small,):  # To import and compile
        task.run(given)
    before, (seconds, megabytes) = measured(task.run, small)[0], measured(task.run, large)
    growth = math.log10(seconds / before)
    if growth > task.power + 0.3:  # The larger table may have needed a kernel of its own.
        seconds, megabytes = measured(task.run, large)
        growth = math.log10(seconds / before)
    text = f"{seconds * 1000:.0f} ms, n^{growth:.1f}, {megabytes:.0f} MB"
    gaps = [f"n^{growth:.1f}"] * (growth > task.power + 0.3)
    with suppress(ValueError):  # The peer refuses this shape.
        if task.peer:
            # A slow peer gets the small table, which favours it.
            given, ours = (small, before) if task.is_peer_slow and n > 2000 else (large, seconds)
            if is_first:
                task.peer(small)
            lead = measured(task.peer, given)[0] / ours
            text += f", {lead:.3g}×"
            gaps += [f"{lead:.2f}×"] * (lead < 1)
    return text, gaps


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("words", nargs="*")
    parser.add_argument("--times", type=float, default=1, help="multiplies the rows")
    parser.add_argument("--shapes", nargs="+", choices=SHAPES, default=list(SHAPES))
    parser.add_argument("--alone", action="store_true", help="leaves the peers out")
    options, found = parser.parse_args(), {}
    print("| Task | Rows |", *(f"{name} |" for name in options.shapes))
    print("| --- " * (len(options.shapes) + 2) + "|")
    warnings.simplefilter("ignore")
    for task in [*tasks.TASKS, *output_tasks.TASKS]:
        if not any(word in task.name for word in options.words or [""]):
            continue
        task = replace(task, peer=None) if options.alone else task
        print(f"| {task.name} | {options.times * task.rows:,.0f} |", end="")
        for name in options.shapes:
            shape, v = SHAPES[name]
            try:
                with threadpool_limits(1):
                    is_first = name == options.shapes[0]
                    text, gaps = cell(task, shape, v or task.variables, options.times, is_first)
            except jl.InputError:
                text, gaps = "refused", []
            print(f" {text} |", end="", flush=True)
            for gap in gaps:
                found.setdefault(task.name, []).append(f"{name} {gap}")
        print()
    print("\nSlower than the peer, or growing faster than it should:\n")
    print(*(f"- {name}: {', '.join(gaps)}" for name, gaps in found.items()), sep="\n")


if __name__ == "__main__":
    main()
