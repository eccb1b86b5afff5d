"""The command on a textbook table, from start to exit, with no compiled kernel to hand."""

import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

from benchmarks.jobs import Contender, Job

SCRIPT = """
import sys
import pandas as pd
from scipy.cluster.hierarchy import fcluster, linkage
table = pd.read_csv(sys.argv[1], index_col=0)
tree = linkage((table - table.mean()) / table.std(), "ward")
print(tree[-15:])
for _, members in table.groupby(fcluster(tree, 3, "maxclust"), sort=False):
    print(0, len(members), ", ".join(members.index))
"""


def table():
    lines = (
        Path(__file__).parent.parent.joinpath("examples/us_arrests.csv").read_text().splitlines()
    )
    return "\n".join(lines[:32])


def command(*arguments):
    def run(text):
        with tempfile.TemporaryDirectory() as folder:
            Path(folder, "table.csv").write_text(text)
            environment = os.environ | {"NUMBA_CACHE_DIR": folder, "COLUMNS": "999"}
            return subprocess.check_output(
                [sys.executable, *arguments], cwd=folder, env=environment, text=True
            )

    return Contender(
        run, lambda output: re.findall(r"^ *\d +\d+ +([A-Z][a-z][A-Za-z ,]+)$", output, re.M)
    )


JOBS = [
    Job(
        "command on 31 rows",
        table,
        command("-m", "julei", "hierarchical", "table.csv", "--scale", "zscore", "-k", "3"),
        {"pandas + SciPy script": command("-c", SCRIPT, "table.csv")},
        0.77,
        lambda ours, theirs: len(ours) == 3 and ours == theirs,
    )
]
