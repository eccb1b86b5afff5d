"""Fisher's tables: the diameters, the least losses with their cut points, and the trace back.

As in the textbooks, the rows that took part are numbered from 1 to n, whatever their names.
"""

from itertools import pairwise

import numpy as np
import pandas as pd

from julei.compute.arrays import Floats
from julei.ordered.breaks import Breaks
from julei.ordered.segmentation import Segmentation
from julei.ordered.solvers import sequence
from julei.text.tables import as_step, headed_by_user, texts
from julei.text.wording import Phrase
from julei.working.layout import Tables, braced, lower_triangle


def fisher_steps(result: Segmentation, k: int | None, clusters: list[str] | None = None) -> Tables:
    """With k, only that number of clusters is traced back, and its path is marked.

    `clusters` then has a name for each run. By default they are G1, G2, ...
    """
    if k is not None:
        result.starts(k)  # It refuses a k that was not solved for.
    diameters, n = result.diameters, len(result.problem.values)
    names = texts(diameters.index)
    with result.job.running():
        loss, last_start = sequence.solve(result.problem, result.cost, result.max_k)
    # Where cuts tie, `breaks` may have taken another than this solver, and its own is shown.
    ks = [k] if k is not None else range(min(2, result.max_k), result.max_k + 1)
    for each in ks:
        for count, (start, end) in enumerate(_runs(result, each), 1):
            last_start[count, end] = start

    table = lower_triangle(diameters.to_numpy(), pd.RangeIndex(1, n + 1, name="j"))
    tables = {"diameters": as_step(table, _about_diameters(result, names))}
    if result.max_k > 1:
        path = [] if k is None else [end for _, end in _runs(result, k)]
        tables["least_losses"] = _least_losses(loss, last_start, path)
    for each in ks:
        runs = _runs(result, each)
        called = clusters or [f"G{run + 1}" for run in range(each)]
        tables[f"trace_back_{each}"] = _trace_back(runs, loss, diameters.to_numpy(), names, called)
    return tables


def _runs(result: Segmentation, k: int) -> list[tuple[int, int]]:
    return list(pairwise([*result.optima[k - 1].tolist(), len(result.problem.values)]))


def _about_diameters(result: Segmentation, names: list[str]) -> list[Phrase]:
    lines = [Phrase("Column i of row j is D(i,j), the diameter of the run from i to j.")]
    numbered = ", ".join(f"{number}: {name}" for number, name in enumerate(names, 1))
    if isinstance(result, Breaks):
        lines.append(Phrase(t"The distinct values are numbered in ascending order. {numbered}."))
    elif names != [str(number + 1) for number in range(len(names))]:
        lines.append(Phrase(t"The rows are numbered in order. {numbered}."))
    if (result.problem.weights != 1).any():
        counts = ", ".join(f"{count:g}" for count in result.problem.weights)
        lines.append(Phrase(t"Each counts as often as it occurs: {counts}."))
    return lines


def _least_losses(loss: Floats, last_start: np.ndarray, path: list[int]) -> pd.DataFrame:
    """`path` has the end of each run of the partition that is traced back."""
    values = np.where(np.isfinite(loss), loss, np.nan)[2:, 2:].T
    index = pd.RangeIndex(2, loss.shape[1], name="n")
    table = headed_by_user(pd.DataFrame(values, index, [f"k = {k}" for k in range(2, len(loss))]))
    brackets = {
        (row, column): int(last_start[column + 2, row + 2]) + 1
        for row, column in np.argwhere(~np.isnan(values)).tolist()
    }
    sentences = [
        Phrase(
            "L[P(n,k)] is the least loss of the first n in k runs: the least, over j, of "
            "L[P(j-1,k-1)] + D(j,n), where L[P(n,1)] = D(1,n)."
        ),
        Phrase("The number in brackets is that j, where the last run starts."),
    ]
    marks = [(end - 2, column) for column, end in enumerate(path[1:])]
    if marks:
        sentences.append(Phrase("The entries that the trace back uses are marked (*)."))
    return as_step(table, sentences, marks, brackets)


def _trace_back(
    runs: list[tuple[int, int]],
    loss: Floats,
    diameters: Floats,
    names: list[str],
    clusters: list[str],
) -> pd.DataFrame:
    rows, sentences = [], []
    for k, (start, end) in reversed(list(enumerate(runs, 1))):
        cluster, diameter = clusters[k - 1], diameters[start, end - 1]
        rows.append((cluster, start + 1, end, diameter, braced(names, range(start, end))))
        last = f"D({start + 1},{end})"
        parts = f"L[P({start},{k - 1})] + {last} = {loss[k - 1, start]:.6g} + {diameter:.6g}"
        equation = f"L[P({end},{k})] = {parts if k > 1 else last} = {loss[k, end]:.6g}"
        sentences.append(Phrase(t"{equation}, so {cluster} runs from {start + 1} to {end}."))
    table = pd.DataFrame(rows, columns=["cluster", "from", "to", "diameter", "members"])
    return as_step(table.set_index("cluster"), sentences)
