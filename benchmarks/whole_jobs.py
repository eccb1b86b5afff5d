"""What a user waits for: the command, from a CSV file to the clusters in a file.

    python -m benchmarks.whole_jobs [--runs N]

Run it with Julei installed by `pip install .`, as users have it. Each table has 8 variables, which
are turned into z-scores and put in 5 clusters. The contenders take turns, and the best time of each
counts. Julei always starts with an empty cache folder, so each of its runs is a first run.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import pandas as pd

from benchmarks.jobs import blobs

SCRIPT = """
import fastcluster
import pandas as pd
from scipy.cluster.hierarchy import fcluster
table = pd.read_csv("table.csv", index_col=0)
tree = fastcluster.linkage_vector(((table - table.mean()) / table.std()).to_numpy(), "ward")
table.assign(cluster=fcluster(tree, 5, "maxclust")).to_csv("script.csv")
"""
IN_R = "x <- read.csv('table.csv', row.names = 1); x$cluster <- {}; write.csv(x, 'r.csv')"
R_WARD = ["Rscript", "-e", IN_R.format("cutree(hclust(dist(scale(x)), 'ward.D2'), 5)")]
R_KMEANS = ["Rscript", "-e", IN_R.format("kmeans(scale(x), 5, 100, nstart = 10)$cluster")]
JULEI = str(Path(sys.executable).with_name("julei"))
ON_TABLE = ["table.csv", "--scale", "zscore", "-o", "julei.csv"]
WARD = [JULEI, "hierarchical", *ON_TABLE, "-k", "5"]


def seconds(command, folder):
    with tempfile.TemporaryDirectory() as cache:
        environment = os.environ | {"NUMBA_CACHE_DIR": cache}
        started = time.perf_counter()
        subprocess.run(command, cwd=folder, env=environment, capture_output=True, check=True)
        return time.perf_counter() - started


def best_times(commands, n, runs):
    """Of each command, on a table of n rows. Where Ward's method has peers, all must agree."""
    with tempfile.TemporaryDirectory() as folder:
        names = pd.Index([f"site{i}" for i in range(n)], name="site")
        table = pd.DataFrame(blobs(n, 8), names).add_prefix("x")
        table.to_csv(Path(folder, "table.csv"), float_format="%.5f")
        times = {name: [] for name in commands}
        for _ in range(runs):
            for name, command in commands.items():
                if sum(times[name]) < 20:  # R takes that long for one run on 20,000 rows.
                    times[name].append(seconds(command, folder))
        if "script" in commands:
            answers = (pd.read_csv(Path(folder, f"{name}.csv"))["cluster"] for name in commands)
            if len({tuple(pd.factorize(answer)[0]) for answer in answers}) > 1:
                sys.exit(f"The answers differ on {n:,} rows.")
    return {name: min(each) for name, each in times.items()}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=9)
    runs = parser.parse_args().runs

    print("| Rows | Julei | Script | R | Script ÷ Julei | R ÷ Julei |\n" + "| --- " * 6 + "|")
    for n in (31, 1000, 3000, 20_000):
        commands = {"julei": WARD, "script": [sys.executable, "-c", SCRIPT], "r": R_WARD}
        ours, script, r = best_times(commands, n, runs).values()
        times = f"{ours:.2f} s | {script:.2f} s | {r:.2f} s"
        print(f"| {n:,} | {times} | {script / ours:.2f}× | {r / ours:.2f}× |", flush=True)

    commands = {
        "Ward": WARD,
        "Ward, choosing k": WARD[:-2],
        "Ward, with a figure": [*WARD, "-o", "tree.png"],
        "Ward, with the report": [*WARD, "-o", "report.html"],
        "k-means": [JULEI, "kmeans", *ON_TABLE, "-k", "5"],
        "k-means, choosing k": [JULEI, "kmeans", *ON_TABLE],
        "k-means in R, ten starts": R_KMEANS,
        "`julei --help`": [JULEI, "--help"],
        "`import pandas`": [sys.executable, "-c", "import pandas"],
    }
    times = best_times(commands, 1000, runs)
    print("\n| On 1,000 rows | Time | ÷ Ward's |\n" + "| --- " * 3 + "|")
    for name, each in times.items():
        print(f"| {name} | {each:.2f} s | {each / times['Ward']:.2f} |")


if __name__ == "__main__":
    main()
