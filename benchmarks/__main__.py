"""Run jobs beside their peers, check that the answers agree, and print ratios and peak memory.

    python -m benchmarks                 every job
    python -m benchmarks ward single     the jobs whose names hold one of these words
    python -m benchmarks --list

Each contender runs in a process of its own. It is warmed up, then timed several times, and its best
time counts. The ratio is the fastest peer's time over Julei's. A missing peer is an error.
"""

import argparse
import importlib
import os
import platform
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from importlib.metadata import version
from multiprocessing import get_context

from benchmarks.jobs import memory_megabytes

FAMILIES = [
    "hierarchy", "density", "dynamic", "measure", "ordered", "fuzzy", "reading",
    "writing", "report", "on_dask",
]  # fmt: skip


def all_jobs():
    modules = [importlib.import_module(f"benchmarks.{family}") for family in FAMILIES]
    return {job.name: job for module in modules for job in module.JOBS}


def contend(name, peer, seconds):
    """One contender's best time, answer and peak memory, in this process."""
    job = all_jobs()[name]
    contender = job.ours if peer is None else job.peers[peer]
    argument = contender.prepare(job.data())
    times = []
    # The first run imports and compiles, so it never stands alone.
    while (len(times) < (3 if peer is None else 2) or sum(times[1:]) < seconds) and len(times) < 30:
        result = None
        started = time.perf_counter()
        result = contender.run(argument)
        times.append(contender.seconds(result) or time.perf_counter() - started)
    peak = memory_megabytes("VmHWM")
    return float(min(times)), contender.answer(result), peak


def apart(*arguments):
    with ProcessPoolExecutor(1, get_context("spawn")) as process:
        return process.submit(
            importlib.import_module("benchmarks.__main__").contend, *arguments
        ).result()


def report(job, seconds):
    """Print a job's line, and return whether the answers agree."""
    ours, answer, memory = apart(job.name, None, seconds)
    peers = {peer: apart(job.name, peer, seconds) for peer in job.peers}
    differing = [peer for peer, (_, theirs, _) in peers.items() if not job.agree(answer, theirs)]
    line = f"| {job.name} | {ours:.3g} s, {memory:.0f} MB |"
    if peers:
        fastest = min(peers, key=lambda peer: peers[peer][0])
        theirs, _, their_memory = peers[fastest]
        missed = " missed" * (theirs / ours < job.target)
        line += f" {fastest} | {theirs:.3g} s, {their_memory:.0f} MB | {theirs / ours:.3g}× |"
        line += f" {job.target:g}×{missed} |" if job.target else " |"
    else:
        line += " none | | | |"
    print(line + "".join(f" DIFFERS from {peer}" for peer in differing), flush=True)
    return not differing


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("words", nargs="*")
    parser.add_argument("--list", action="store_true")
    parser.add_argument(
        "--seconds", type=float, default=2, help="how long to repeat each contender"
    )
    options = parser.parse_args()
    jobs = [
        job
        for name, job in all_jobs().items()
        if any(word in name for word in options.words or [""])
    ]
    if not jobs:
        sys.exit("No job has such a name. See --list.")
    if options.list:
        print(*(job.name for job in jobs), sep="\n")
        return
    versions = ", ".join(f"{name} {version(name)}" for name in ("numpy", "numba", "scipy"))
    print(
        f"{platform.machine()}, {os.cpu_count()} cores, Python {platform.python_version()}, "
        f"{versions}\n"
    )
    print(
        "| Job | Julei | Fastest peer | Its time, memory | Ratio | Target |\n" + "| --- " * 6 + "|"
    )
    agreed = [report(job, options.seconds) for job in jobs]
    sys.exit(not all(agreed))


if __name__ == "__main__":
    main()
