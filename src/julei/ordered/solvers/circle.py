"""The optimal partition of a circle, by branch and bound on where its first run starts.

Suppose that the earliest start is one of the rows a to b. Unroll the circle, and let the first run
start anywhere in a..b and the last end anywhere in a + n..b + n. One pass then bounds all those
rotations from below, for every k; it is exact if the two ends meet. To tighten the bound, each
skipped row adds what it costs in a good partition, and each row that is used twice subtracts it.
"""

import heapq
from itertools import pairwise

import numpy as np

from julei.compute import progress
from julei.compute.arrays import Ints
from julei.ordered.costs.diameters import row_costs
from julei.ordered.solvers import sequence
from julei.ordered.solvers.problem import Cost, Problem, traced


def optimal_starts(problem: Problem, cost: Cost, max_k: int) -> list[Ints]:
    """For each k, the ascending starts. The last run wraps round to the first start."""
    (values, weights, min_size, _), n = problem, len(problem.values)
    if max_k == 1:
        return [np.zeros(1, np.int64)]
    straight = sequence.solve(problem, cost, max_k)
    best = straight.loss[:, n].copy()
    best[:2] = -np.inf  # One run is the same from every start.
    starts = [traced(straight.last_start, k, n) for k in range(1, max_k + 1)]
    runs = pairwise([*starts[-1], n])
    prices = np.concatenate([row_costs(values[s:t], weights[s:t], cost) for s, t in runs])
    values, weights = np.vstack([values, values]), np.hstack([weights, weights])

    # The earliest start is seldom late, so the first ranges double in length.
    last = n - min_size
    steps = np.geomspace(max(1, n // 32), last, 6).astype(int)[:-1] + 1
    edges = sorted({1, *steps.tolist(), last})
    waiting = [(0.0, a, b - 1, np.zeros(max_k + 1)) for a, b in pairwise(edges) if a < last]
    settled = 0
    while waiting:
        _, a, b, bounds = heapq.heappop(waiting)
        open_k = np.flatnonzero(bounds < best * (1 - 1e-13))
        if len(open_k):
            with progress.shown(False):
                opening = np.append(0, np.cumsum(prices[a:b]))
                unrolled = Problem(values[a : b + n], weights[a : b + n], min_size, n - 1 - a)
                optima = sequence.solve(unrolled, cost, open_k[-1], opening)
            bounds = np.full(max_k + 1, np.inf)
            for k in open_k.tolist():
                closed = optima.loss[k, n:] - opening
                end = int(closed.argmin())
                found, bounds[k] = traced(optima.last_start, k, n + end), closed[end]
                if found[0] == end and closed[end] < best[k]:
                    best[k], starts[k - 1] = closed[end], a + found
            open_k = np.flatnonzero(bounds < best * (1 - 1e-13))
        if len(open_k) and a < b:
            priority = (bounds[open_k] / best[open_k]).min()
            heapq.heappush(waiting, (priority, a, (a + b) // 2, bounds))
            heapq.heappush(waiting, (priority, (a + b) // 2 + 1, b, bounds))
        else:
            settled += b - a + 1
        progress.report(t"Trying rotations", settled / n)
    return starts
