"""Lower bounds on the distance from each point to the other components, once these are few.

In many dimensions, boxes give weak bounds between well-separated groups. Projecting on the line
through two groups' centres a and b gives strong ones. With lean(x) = ‖x - a‖² - ‖x - b‖² for x in
the first group, and likewise for y in the second, ‖x - y‖ ≥ -(lean(x) + lean(y)) / (2 ‖a - b‖).
"""

import numpy as np

from julei.compute.arrays import Floats, Ints
from julei.compute.kernel import inner, kernel
from julei.compute.lanes import (
    LANES,
    Lanes,
    chosen,
    greater,
    in_whole_lanes,
    lesser,
    load,
    lowest,
    spread,
    store,
)
from julei.compute.squares import lane_squares


def squared_bounds(rows: Floats, group: Ints, count: int, queries: Ints) -> Floats:
    """For each query, a squared distance within which all points are of its own group."""
    width, sizes = in_whole_lanes(count), np.bincount(group)
    centers, apart = np.zeros((rows.shape[1], width)), np.zeros((width, width))
    for center, values in zip(centers, rows.T, strict=True):
        center[:count] = np.bincount(group, values) / sizes
        apart += np.subtract.outer(center, center) ** 2
    most_lean, bounds = np.full((width, width), -np.inf), np.empty(len(queries))
    _find_most_leans(rows, group, centers, most_lean)
    np.fill_diagonal(most_lean, -np.inf)  # No bound comes from a point's own group.
    _bound(rows, group, centers, most_lean.T.copy(), 2 * np.sqrt(apart), queries, bounds)
    return bounds**2


@kernel
def _find_most_leans(rows: Floats, group: Ints, centers: Floats, most_lean: Floats) -> None:
    for i in range(len(rows)):
        most, to_own = most_lean[group[i]], _to_own(rows[i], centers, group[i])
        for other in range(0, len(most), LANES):
            store(most, other, greater(_lean(rows[i], centers, to_own, other), load(most, other)))


@kernel
def _bound(
    rows: Floats,
    group: Ints,
    centers: Floats,
    theirs: Floats,
    twice_apart: Floats,
    queries: Ints,
    out: Floats,
) -> None:
    for query in range(len(queries)):
        point, own, least = rows[queries[query]], group[queries[query]], spread(np.inf)
        to_own = _to_own(point, centers, own)
        for other in range(0, centers.shape[1], LANES):
            margin = 0.0 - (_lean(point, centers, to_own, other) + load(theirs[own], other))
            gap = chosen(margin > 0.0, margin / load(twice_apart[own], other), spread(0.0))
            least = lesser(gap, least)
        out[query] = lowest(least)


@inner
def _to_own(point: Floats, centers: Floats, own: int) -> float:
    squared = 0.0
    for variable in range(len(point)):
        gap = centers[variable, own] - point[variable]
        squared += gap * gap
    return squared


@inner
def _lean(point: Floats, centers: Floats, to_own: float, first: int) -> Lanes:
    """An upper bound on |x - own centre|² - |x - c|², for sixteen other centres c."""
    return to_own * (1 + 1e-10) - lane_squares(point, centers, first) * (1 - 1e-10)
