"""The costs of given merges of centres, to full precision wherever the points lie."""

import numpy as np

from julei.compute.arrays import Floats, Ints
from julei.compute.kernel import inner, kernel
from julei.hierarchy.centers.clusters import CENTERS, Geometry
from julei.hierarchy.merges import Merges, children_of


def recomputed(found: Merges, points: Floats, sizes: Floats, geometry: Geometry) -> Merges:
    """The same tree, in the order that the exact costs give it."""
    children = children_of(found)
    costs, levels = _costs(children, points, sizes.copy(), geometry)
    order = np.argsort(levels, kind="stable")
    return Merges(found.pairs[order], costs[order])


def between(children: Ints, points: Floats, sizes: Floats) -> Floats:
    """The sum of squares that each merge adds, which is half of Ward's cost."""
    ward = Geometry(CENTERS, halves=False, ward=True, spreads=False)
    return _costs(children, points, sizes.copy(), ward)[0] / 2


@inner
def gap_between_means(points: Floats, offsets: Floats, a: int, b: int, j: int) -> float:
    """In variable j. A mean is held as its cluster's first row plus an offset, to lose no digit."""
    return (points[b, j] - points[a, j]) + (offsets[b, j] - offsets[a, j])


@kernel
def _costs(
    children: Ints, points: Floats, sizes: Floats, geometry: Geometry
) -> tuple[Floats, Floats]:
    """Each merge's cost, and the highest at or beneath it."""
    n, v = points.shape
    costs, levels, first_row = np.empty(n - 1), np.zeros(2 * n - 1), np.arange(2 * n - 1)
    offsets, spread = np.zeros((n, v)), np.zeros(n if geometry.spreads else 0)
    for step in range(n - 1):
        left, right = children[step, 0], children[step, 1]
        a, b = first_row[left], first_row[right]
        share, squared = 0.5 if geometry.halves else sizes[b] / (sizes[a] + sizes[b]), 0.0
        for j in range(v):
            gap = gap_between_means(points, offsets, a, b, j)
            offsets[a, j] += share * gap
            squared += gap * gap
        cost = 2 * squared * sizes[a] * share if geometry.ward else squared
        if geometry.spreads:
            cost += spread[a] + spread[b]
            spread[a] = (1 - share) * (spread[a] + share * squared) + share * spread[b]
        costs[step], levels[n + step] = cost, max(cost, levels[left], levels[right])
        sizes[a] += sizes[b]
        first_row[n + step] = a
    return costs, levels[n:]
