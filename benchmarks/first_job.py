"""How long the first large job of each kind waits for the compiler.

    python -m benchmarks.first_job [NAME ...]

Each job runs twice through the command, on one thread: with an empty cache of compiled code, and
with the cache that this left. The wait is the difference in processor time.
"""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

import pandas as pd

from benchmarks.jobs import blobs

JOBS = {  # The arguments, and the rows and variables
    "ward": ("hierarchical -k 4", 20_000, 10),
    "ward, choosing k, with a report": ("hierarchical -o report.html", 20_000, 10),
    "ward, 2 variables": ("hierarchical -k 4", 100_000, 2),
    "ward, 100 variables": ("hierarchical -k 4", 4000, 100),
    "single": ("hierarchical -k 4 --method single", 20_000, 3),
    "average": ("hierarchical -k 4 --method average", 10_000, 10),
    "complete": ("hierarchical -k 4 --method complete", 10_000, 10),
    "centroid": ("hierarchical -k 4 --method centroid", 10_000, 10),
    "average, cityblock": ("hierarchical -k 4 --metric cityblock", 4000, 10),
    "twostage": ("hierarchical -k 4 --method twostage --neighbors 10", 20_000, 3),
    "eml": ("hierarchical -k 4 --method eml", 2000, 5),
    "precluster": ("hierarchical -k 4 --precluster 500", 100_000, 10),
    "kmeans": ("kmeans -k 20", 100_000, 10),
    "kmeans, with a report": ("kmeans -k 20 -o report.html", 100_000, 10),
    "kmeans, 2 variables": ("kmeans -k 100", 100_000, 2),
    "kmeans, 100 variables": ("kmeans -k 50", 10_000, 100),
    "k-medians": ("kmeans -k 10 --p 1", 20_000, 10),
    "kmeans-path": ("kmeans-path --max-k 8", 20_000, 10),
    "leader": ("leader --radius 6", 100_000, 10),
    "fuzzy-cmeans": ("fuzzy-cmeans -k 10", 20_000, 10),
    "fuzzy-equivalence": ("fuzzy-equivalence -k 4 --measure euclidean", 3000, 10),
    "segment": ("segment --max-k 10", 10_000, 3),
    "breaks": ("breaks --max-k 10", 200_000, 1),
    "compare": ("compare -k 4", 3000, 10),
}


def seconds(arguments, folder):
    command = [sys.executable, "-m", "julei", *arguments.split(), "table.csv", "--threads", "1"]
    before = os.times()
    subprocess.run(
        command,
        cwd=folder,
        env=os.environ | {"NUMBA_CACHE_DIR": folder},
        capture_output=True,
        check=True,
    )
    after = os.times()
    return (
        after.children_user - before.children_user + after.children_system - before.children_system
    )


def main(words):
    print("| Job | First run | Later runs | Wait |\n| --- | --- | --- | --- |")
    for name, (arguments, n, v) in JOBS.items():
        if not words or name in words:
            with tempfile.TemporaryDirectory() as folder:
                table = pd.DataFrame(blobs(n, v)).add_prefix("x")
                table.to_csv(Path(folder, "table.csv"), index=False, float_format="%.5f")
                cold, warm = seconds(arguments, folder), seconds(arguments, folder)
            print(
                f"| {name}, {n:,} × {v} | {cold:.1f} s | {warm:.1f} s | {cold - warm:.1f} s |",
                flush=True,
            )


if __name__ == "__main__":
    main(sys.argv[1:])
