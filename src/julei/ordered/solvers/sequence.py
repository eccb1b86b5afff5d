"""Choosing the solver for a sequence that does not wrap round. Every solver is exact."""

import numpy as np

from julei.compute import memory
from julei.compute.arrays import Floats
from julei.ordered.solvers import block_bound, every_center, functional, start_bound
from julei.ordered.solvers.problem import Cost, Optima, Problem, unsolved

FUNCTIONAL_FROM = 2000  # Rows. Below that it gains no time, and it would break ties differently.


def solve(problem: Problem, cost: Cost, max_k: int, opening: Floats | None = None) -> Optima:
    n, v = problem.values.shape
    memory.require(12 * n * max_k, t"The table of optimal partitions", t"Lower `max_k=`.")
    optima = unsolved(n, max_k, np.zeros(1) if opening is None else opening)
    if cost == "median" and v == problem.min_size == 1:
        every_center.solve(problem, optima)
    elif cost != "squared":
        start_bound.solve(problem, cost, optima)
    elif not (
        v == 1
        and n >= FUNCTIONAL_FROM
        and functional.suits(problem.values[:, 0])
        and functional.solve(problem, optima)
    ):
        block_bound.solve(problem, optima)
    return optima
