"""The gap statistic (Tibshirani, Walther and Hastie, 2001), with Ward's method as the clustering.

Gap(k) is how far log W_k lies below its mean on uniform data that fill the box along the principal
axes. It picks the first k whose gap is within a standard error of the next.
"""

import numpy as np

from julei.compute.arrays import Floats
from julei.hierarchy.linkage import linkage_for
from julei.hierarchy.matrix import generic
from julei.measure.pairs.formulas import PLAIN_SQUARES
from julei.measure.pairs.triangle import triangle_among

REFERENCES = 10
MOST_ROWS = 500  # Each reference needs a tree of its own.


def gaps(points: Floats, max_k: int) -> tuple[Floats, int]:
    """The gap for k = 1 to max_k, and its pick. There must be more than max_k points."""
    centered = points - points.mean(axis=0)
    scores = centered @ np.linalg.svd(centered, full_matrices=False)[2].T
    random, sides = np.random.default_rng(0), np.ptp(scores, axis=0)
    uniform = np.array(
        [_log_within(random.random(scores.shape) * sides, max_k) for _ in range(REFERENCES)]
    )
    gap = uniform.mean(axis=0) - _log_within(points, max_k)
    errors = uniform.std(axis=0) * np.sqrt(1 + 1 / REFERENCES)
    return gap, int(np.append(gap[:-1] >= gap[1:] - errors[1:], True).argmax()) + 1


def _log_within(points: Floats, max_k: int) -> Floats:
    squares = triangle_among(np.ascontiguousarray(points), PLAIN_SQUARES)
    ward = linkage_for("ward", None, None).recurrence
    costs = generic.merges(squares, np.ones(len(points)), ward).merges.values
    with np.errstate(divide="ignore"):
        return np.log(np.cumsum(costs / 2)[::-1][:max_k])
