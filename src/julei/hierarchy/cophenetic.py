"""Sums over the pairs of rows that each merge first brings together. O(n²) time, O(n) memory.

In the order of the dendrogram, each merge lies in one gap between neighbouring rows, and two rows
are joined by the latest merge in the gaps between them.
"""

import math

import numpy as np

from julei.compute.arrays import Floats, Ints
from julei.compute.kernel import kernel
from julei.compute.waves import in_waves
from julei.hierarchy import shape
from julei.measure.formulas import TILE, new_scratch
from julei.measure.pairs import Pairs, cost_of, read_pairs


def cross_sums(children: Ints, pairs: Pairs, weights: Floats) -> Floats:
    """(merges, 2): Σ d and Σ d² between the two sides of each merge, counting frequencies."""
    n, cost = pairs.n, cost_of(pairs) + 8
    places = shape.first_places(children, shape.totals(children, np.ones(n)))
    gaps = np.empty(n - 1, np.int64)
    gaps[places[children[:, 1]] - 1] = np.arange(n - 1)
    add = _add_rows.sized(n * n * cost / 2)

    def block(first: int, last: int) -> Floats:
        return add(pairs, weights, places, gaps, new_scratch(len(pairs.columns)), first, last)

    parts = in_waves(block, n, 5e7 / (n * cost), "Comparing the tree with the distances")
    return sum(parts, np.zeros((n - 1, 2)))


@kernel
def _add_rows(
    pairs: Pairs, weights: Floats, places: Ints, gaps: Ints, scratch: Floats, first: int, last: int
) -> Floats:
    n = pairs.n
    sums, joining, buffer = np.zeros((n - 1, 2)), np.empty(n, np.uint32), np.empty(TILE)
    for i in range(first, last):
        latest = 0
        for place in range(places[i] + 1, n):
            joining[place] = latest = max(latest, gaps[place - 1])
        latest = 0
        for place in range(places[i] - 1, -1, -1):
            joining[place] = latest = max(latest, gaps[place])
        for start in range(i + 1, n, TILE):
            run = buffer[: min(TILE, n - start)]
            read_pairs(pairs, i, start, run, scratch)
            for j in range(len(run)):
                merge, term = joining[places[start + j]], weights[i] * weights[start + j] * run[j]
                sums[merge, 0] += term
                sums[merge, 1] += term * run[j]
    return sums


def correlation(heights: Floats, sums: Floats, counts: Floats, all_pairs: float) -> float:
    """Between the distances and the heights at which the pairs join; NaN if either is constant.

    Copies of a row are the pairs beyond `counts`, at distance and height 0.
    """
    total, total_squares = sums.sum(axis=0)
    mean_height = counts @ heights / all_pairs
    deviations = heights - mean_height
    of_heights = counts @ deviations**2 + (all_pairs - counts.sum()) * mean_height**2
    of_distances = total_squares - total * total / all_pairs
    if of_distances <= 1e-13 * total_squares or of_heights <= 1e-24 * all_pairs * mean_height**2:
        return math.nan
    return min(
        1.0, float(deviations @ sums[:, 0] / math.sqrt(of_distances) / math.sqrt(of_heights))
    )
