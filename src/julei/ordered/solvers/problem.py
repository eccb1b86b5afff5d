"""Fisher's recurrence, as its solvers see it.

Runs are half-open: D(s, t) is the diameter of the rows s to t - 1. The least loss of the first t
rows in k runs is F_k(t) = min over s of F_(k-1)(s) + D(s, t).
"""

from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from julei.compute.arrays import Floats, Ints

Cost = Literal["squared", "median", "absolute"]


class Problem(NamedTuple):
    values: Floats  # (n, v), with the variables' weights multiplied in
    weights: Floats  # (n,)
    min_size: int
    latest_start: int  # No run starts after this row.


class Optima(NamedTuple):
    loss: Floats  # (max_k + 1, n + 1): F_k(t), infinite where there is no such partition
    last_start: NDArray[np.int32]  # The s that gives it


def unsolved(n: int, max_k: int, opening: Floats) -> Optima:
    """`opening` is F_0: the loss charged for starting the first run at row 0, 1, and so on."""
    loss = np.full((max_k + 1, n + 1), np.inf)
    loss[0, : len(opening)] = opening
    return Optima(loss, np.zeros(loss.shape, np.int32))


def traced(last_start: NDArray[np.int32], k: int, end: int) -> Ints:
    """Where the k runs of the optimum that ends at this row start."""
    starts = np.empty(k, np.int64)
    for run in range(k, 0, -1):
        starts[run - 1] = end = last_start[run, end]
    return starts
