"""A permutation test of whether k runs leave any change in the sequence unexplained.

The statistic is the most that one more cut could gain. Its null distribution comes from shuffling
the rows within each run, so it allows for the cut having been chosen, as the tabled F does not.
"""

import numpy as np

from julei.compute.arrays import Floats, Ints, narrowed

SHUFFLES = 199


def p_value(points: Floats, labels: Ints) -> float:
    random, gains = np.random.default_rng(0), np.zeros(SHUFFLES + 1)
    for run in np.unique(labels):
        rows = np.flatnonzero(labels == run)
        if run == labels[0] == labels[-1] and len(rows) < len(labels):  # It wraps round a circle.
            rows = np.roll(rows, -int(np.argmax(labels != run)))
        if len(rows) < 2:
            continue
        gaps, n = points[rows] - points[rows[0]], len(rows)
        gaps = narrowed(gaps - gaps.mean(axis=0))
        orders = np.tile(np.arange(n), (SHUFFLES + 1, 1))
        random.permuted(orders[1:], axis=1, out=orders[1:])
        before = np.arange(1, n)
        totals = gaps.T.take(orders[:, :-1], axis=1).cumsum(axis=2)
        squares = np.einsum("vsr,vsr->sr", totals, totals)
        gains = np.maximum(gains, (squares * n / (before * (n - before))).max(axis=1))
    return float((gains >= gains[0] * (1 - 1e-9)).mean())
