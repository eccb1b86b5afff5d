"""The recurrence as Fisher wrote it, trying every start: any cost, in O((k + v) n²) time."""

import numpy as np

from julei.compute import progress
from julei.ordered.diameters import Diameters
from julei.ordered.problem import Cost, Optima, Problem


def solve(problem: Problem, cost: Cost, optima: Optima) -> None:
    n, (loss, last_start) = len(problem.values), optima
    diameters = Diameters(problem.values, problem.weights, cost)
    batch = max(2, min(128, int(2e6 / (problem.values.size + len(loss) * n))))
    for first in range(problem.min_size, n + 1, batch):
        progress.report("Partitioning", (first / n) ** 2)
        ends = np.arange(first, min(first + batch, n + 1))
        table = diameters.ending_at(range(first, ends[-1] + 1))[:, : problem.latest_start + 1]
        table[np.arange(table.shape[1]) > ends[:, None] - problem.min_size] = np.inf
        for k in range(1, len(loss)):
            totals = table + loss[k - 1, : table.shape[1]]
            last_start[k, ends] = best = totals.argmin(axis=1)
            loss[k, ends] = totals[np.arange(len(ends)), best]
