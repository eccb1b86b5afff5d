"""Lower bounds on the distance from each point to the other components, once these are few.

In many dimensions boxes say little about well-separated groups, but the line through two groups'
centres a and b says much. With lean(x) = ‖x - a‖² - ‖x - b‖² for x in the first group, and
likewise for y in the second, ‖x - y‖ ≥ -(lean(x) + lean(y)) / (2 ‖a - b‖).
"""

import math

import numpy as np

from julei.compute.arrays import Floats, Ints
from julei.compute.kernel import inner, kernel
from julei.compute.squares import squared_distances


def squared_bounds(rows: Floats, group: Ints, count: int, queries: Ints) -> Floats:
    """For each query, a squared distance within which all points are of its own group."""
    return _squared_bounds.sized(rows.size * count)(rows, group, count, queries)


@kernel
def _squared_bounds(rows: Floats, group: Ints, count: int, queries: Ints) -> Floats:
    n, v = rows.shape
    centers, columns, sizes = np.zeros((count, v)), np.zeros((v, count)), np.zeros(count)
    for i in range(n):
        own = group[i]
        sizes[own] += 1
        for variable in range(v):
            centers[own, variable] += (rows[i, variable] - centers[own, variable]) / sizes[own]
            columns[variable, own] = centers[own, variable]
    apart, lean = np.empty((count, count)), np.empty(count)
    for own in range(count):
        squared_distances(centers[own], columns, 0, count, apart[own])

    most_lean = np.full((count, count), -np.inf)
    for i in range(n):
        _lean(rows[i], columns, group[i], lean)
        for other in range(count):
            most_lean[group[i], other] = max(most_lean[group[i], other], lean[other])

    bounds = np.full(len(queries), np.inf)
    for query in range(len(queries)):
        own = group[queries[query]]
        _lean(rows[queries[query]], columns, own, lean)
        for other in range(count):
            if other != own:
                margin = -(lean[other] + most_lean[other, own])
                gap = margin / (2 * math.sqrt(apart[own, other])) if margin > 0 else 0.0
                bounds[query] = min(bounds[query], gap * gap)
    return bounds


@inner
def _lean(point: Floats, centers: Floats, own: int, out: Floats) -> None:
    """A point's lean towards each centre, rounded well upwards."""
    squared_distances(point, centers, 0, len(out), out)
    to_own = out[own] * (1 + 1e-10)
    for other in range(len(out)):
        out[other] = to_own - out[other] * (1 - 1e-10)
