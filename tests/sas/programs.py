"""Running a program, and reading its listing back."""

import numpy as np
import pandas as pd

from julei.sas import run


def cards(frame, name="a", options=""):
    """A DATA step that holds a table. Two blanks end a text."""
    fields = [f"'{c}'n{'' if frame[c].dtype.kind in 'iuf' else ' $ &'}" for c in frame]
    rows = ("  ".join("." if pd.isna(x) else str(x) for x in row) for row in frame.values.tolist())
    return f"data {name}{options}; input {' '.join(fields)}; cards;\n" + "\n".join(rows) + "\n;\n"


def table(output, title, place=0):
    return [frame for name, frame in output.tables if name == title][place]


def value(output, name):
    return table(output, name).iloc[0, 0]


def figures(column):
    return np.array([np.nan if cell in (".", "") else float(cell) for cell in column])


def made(program, name="a", **data):
    return run(program, data).datasets[name]


def points(n, v=2, seed=0):
    random = np.random.default_rng(seed)
    values = random.normal(size=(n, v)) + 4 * random.integers(3, size=(n, 1))
    return pd.DataFrame(values, columns=[f"x{j + 1}" for j in range(v)])
