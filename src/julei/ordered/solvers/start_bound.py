"""Absolute deviations in any dimension, trying only the starts that could win.

The ends t are solved a stretch of rows at a time, from row o on. The best starts for o, and the
starts within the stretch, are tried first. A stretch moves the centre of a long run only a little,
so one pass back from o gives lower bounds on the cost of the run from s to t: head(s) before o, and
tail(s, t) after it. Any other s is tried only if, for some k and t,

    F_(k-1)(s) + head(s) + tail(s, t) < the best F_k(t) so far.

Time is about (k + v) n^1.5, and at worst (k + v) n². Of equal starts, the first tried wins.
"""

import math

import numpy as np

from julei.compute import progress
from julei.compute.arrays import Floats, Ints
from julei.compute.kernel import kernel
from julei.ordered.costs.deviations import GROUP, Growth
from julei.ordered.costs.diameters import Diameters
from julei.ordered.solvers.problem import Cost, Optima, Problem


def solve(problem: Problem, cost: Cost, optima: Optima) -> None:
    n, diameters = len(problem.values), Diameters(problem.values, problem.weights, cost)
    width = max(64, math.isqrt(n) // 2)
    for first in range(0, n, width):
        progress.report(t"Partitioning", (first / n) ** 1.5)
        last, winners = min(first + width, n), optima.last_start[:, first].tolist()
        starts = np.array(sorted({0, *winners, *range(first, last)}))
        growth = diameters.through(first, last, starts)
        _try_starts(problem, starts, growth.diameters, first, optima)
        if len(more := _candidates(problem, starts, growth, optima)):
            table = np.vstack([growth.diameters, diameters.through(first, last, more).diameters])
            _try_starts(problem, np.append(starts, more), table, first, optima)


@kernel
def _try_starts(
    problem: Problem, starts: Ints, diameters: Floats, first: int, optima: Optima
) -> None:
    """Try these starts for the ends after `first`. Each start has one row of `diameters`."""
    for k in range(1, len(optima.loss)):
        best, last_start = optima.loss[k, first + 1 :], optima.last_start[k, first + 1 :]
        for i, start in enumerate(starts):
            earlier, own, is_better = optima.loss[k - 1, start], diameters[i], False
            for end in range(len(own)):  # No early exit, so that it vectorises.
                is_better |= earlier + own[end] < best[end]
            if is_better and start <= problem.latest_start:
                for end in range(max(0, start + problem.min_size - first - 1), len(own)):
                    if earlier + own[end] < best[end]:
                        best[end], last_start[end] = earlier + own[end], start


@kernel
def _candidates(problem: Problem, tried: Ints, growth: Growth, optima: Optima) -> Ints:
    """The other starts whose bound is below the best so far, for some k and end."""
    (_, heads, tails), loss = growth, optima.loss
    first, last = len(heads), len(heads) + tails.shape[1]
    count = min(first, last - problem.min_size + 1, problem.latest_start + 1)
    is_candidate = np.zeros(last, np.bool_)
    for k in range(1, len(loss)):
        for group in range(0, count, GROUP):
            best, tail, limit = loss[k, first + 1 :], tails[group // GROUP], -np.inf
            for end in range(len(tail)):
                limit = max(limit, best[end] - tail[end])
            for start in range(group, min(group + GROUP, count)):
                is_candidate[start] |= loss[k - 1, start] + heads[start] < limit
    for start in tried:
        is_candidate[start] = False
    return np.nonzero(is_candidate)[0]
