"""Absolute deviations in any dimension, trying only the starts that could win.

The ends t are solved a stretch at a time, from row o on. The stretch can move the centre of a long
run only a little. So one pass back from o bounds what the run from s to t costs, in its head before
o and in its tail after. Then s is tried only if, for some k and t,

    F_(k-1)(s) + head(s) + tail(s, t) < F_k(t) as the winners at o and the new starts make it.

Time is about (k + v) n^1.5, and at worst (k + v) n². Of equal starts that are tried, the
earliest wins.
"""

import math

import numpy as np

from julei.compute import progress
from julei.compute.arrays import Floats, Ints
from julei.ordered.deviations import GROUP
from julei.ordered.diameters import Diameters
from julei.ordered.problem import Cost, Optima, Problem


def solve(problem: Problem, cost: Cost, optima: Optima) -> None:
    (values, weights, min_size, latest_start), loss = problem, optima.loss
    n, diameters = len(values), Diameters(values, weights, cost)
    width = max(64, math.isqrt(n) // 2)
    for first in range(0, n, width):
        progress.report("Partitioning", (first / n) ** 1.5)
        last = min(first + width, n)
        starts = np.union1d([0, *optima.last_start[:, first]], np.arange(first, last))
        table, heads, tails = diameters.through(first, last, starts)
        _try(problem, starts, table, last, optima)
        is_hopeful = np.zeros(first, bool)
        for k in range(1, len(loss)):
            limits = (loss[k, first + 1 : last + 1] - tails).max(axis=1).repeat(GROUP)
            is_hopeful |= loss[k - 1, :first] + heads < limits[:first]
        is_hopeful[starts[starts < first]] = False
        more = np.flatnonzero(is_hopeful[: max(0, min(last - min_size, latest_start) + 1)])
        if len(more):
            table = np.vstack([table, diameters.through(first, last, more).diameters])
            _try(problem, np.append(starts, more), table, last, optima)


def _try(problem: Problem, starts: Ints, diameters: Floats, last: int, optima: Optima) -> None:
    """Solve for the ends up to `last` with these starts, which have a row of diameters each."""
    ends, order = np.arange(last + 1 - diameters.shape[1], last + 1), starts.argsort()
    starts, table = starts[order], diameters[order].T.copy()
    table[(starts > ends[:, None] - problem.min_size) | (starts > problem.latest_start)] = np.inf
    sums, rows = np.empty_like(table), np.arange(len(ends))
    for k in range(1, len(optima.loss)):
        best = np.add(table, optima.loss[k - 1, starts], out=sums).argmin(axis=1)
        optima.loss[k, ends], optima.last_start[k, ends] = sums[rows, best], starts[best]
