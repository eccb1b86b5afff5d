"""A contender that runs in R, which times itself. Its memory is not measured."""

import subprocess
import tempfile
from pathlib import Path

import numpy as np

from benchmarks.jobs import Contender, Lazy

pd = Lazy("pandas")


def contender(expression, answer, setup=""):
    """`expression` sees the data frame `x`, and `answer` sees its `result`."""

    def run(data):
        with tempfile.TemporaryDirectory() as folder:
            pd.DataFrame(data).to_csv(Path(folder, "x.csv"), index=False)
            script = (
                f"x <- read.csv('x.csv', stringsAsFactors = TRUE)\n{setup}\n"
                f"seconds <- system.time(result <- {expression})[['elapsed']]\n"
                f"cat(sprintf('%.17g', c(seconds, {answer})))"
            )
            done = subprocess.run(
                ["Rscript", "-e", script], cwd=folder, stdout=subprocess.PIPE, check=True
            )
        return np.array(done.stdout.split(), float)

    return Contender(run, lambda numbers: numbers[1:], seconds=lambda numbers: numbers[0])
