"""The recurrence as Fisher wrote it, trying every start: any cost, in O((k + v) n²) time."""

from julei.compute import progress
from julei.compute.arrays import Floats
from julei.compute.kernel import kernel
from julei.ordered.diameters import Diameters
from julei.ordered.least import improved
from julei.ordered.problem import Cost, Optima, Problem


def solve(problem: Problem, cost: Cost, optima: Optima) -> None:
    n, diameters = len(problem.values), Diameters(problem.values, problem.weights, cost)
    advance = _advance.sized(n * n * len(optima.loss) / 2)
    batch = max(2, min(128, int(2e6 / problem.values.size)))
    for first in range(problem.min_size, n + 1, batch):
        progress.report("Partitioning", (first / n) ** 2)
        ends = range(first, min(first + batch, n + 1))
        advance(problem, diameters.ending_at(ends), first, optima)


@kernel
def _advance(problem: Problem, diameters: Floats, first: int, optima: Optima) -> None:
    """Solve for the ends from `first` on, which have a row of diameters each."""
    loss, last_start = optima
    for t in range(first, first + len(diameters)):
        count = min(t - problem.min_size, problem.latest_start) + 1
        for k in range(1, len(loss)):
            earlier, own, start = loss[k - 1], diameters[t - first], int(last_start[k, t - 1])
            best = earlier[start] + own[start]  # The previous winner is hard to beat.
            for some in range(0, count, 128):
                best, start = improved(earlier, own, some, min(128, count - some), best, start)
            loss[k, t], last_start[k, t] = best, start
