"""Sums over the pairs of rows that each merge first brings together. O(n²) time, O(n) memory.

In the order of the dendrogram, a merge's pairs are a rectangle, and points are measured so. A
matrix is read as it lies: each merge is in one gap between neighbouring rows of the dendrogram, and
two rows are joined by the latest merge in the gaps between them.
"""

import math
from typing import NamedTuple

import numpy as np

from julei.compute.arrays import Floats, Ints
from julei.compute.kernel import kernel
from julei.compute.threads import in_blocks, in_waves
from julei.hierarchy.tree import shape
from julei.measure.pairs.formulas import TILE, new_scratch
from julei.measure.pairs.pairs import Pairs, among, cost_of, read_pairs

_ACTIVITY = t"Comparing the tree with the distances"


class _Rectangles(NamedTuple):
    """Per merge, the places of its smaller side and of its larger, which is cut into tiles."""

    starts: Ints  # (merges, 2)
    counts: Ints  # (merges, 2)
    first_tile: Ints  # (merges + 1,)


def cross_sums(children: Ints, pairs: Pairs, weights: Floats) -> Floats:
    """(merges, 2): Σ d and Σ d² between the two sides of each merge, counting frequencies."""
    counts = shape.totals(children, np.ones(pairs.n))
    places = shape.first_places(children, counts)
    if not len(pairs.columns):
        return _from_matrix(children, pairs, weights, places)
    order = np.argsort(places[: pairs.n])
    sides = np.take_along_axis(children, np.argsort(counts[children], axis=1), axis=1)
    sizes = counts[sides].astype(np.int64)
    rectangles = _Rectangles(places[sides], sizes, np.append(0, np.cumsum(-(-sizes[:, 1] // TILE))))
    return _from_points(rectangles, among(pairs.rows[order], pairs.formula), weights[order])


def _from_points(rectangles: _Rectangles, pairs: Pairs, weights: Floats) -> Floats:
    """The points are in the dendrogram's order. Each block takes tiles of about equal work."""
    work = np.append(0, np.cumsum(rectangles.counts.prod(axis=1))) * (cost_of(pairs) + 2.0)
    marks = np.linspace(0, work[-1], int(work[-1] / 5e7) + 2)
    edges = np.unique(np.interp(marks, work, rectangles.first_tile).round().astype(np.int64))

    def block(first: int, last: int) -> tuple[int, Floats]:
        scratch = new_scratch(len(pairs.columns))
        return _add_tiles(rectangles, pairs, weights, scratch, edges[first], edges[last])

    sums = np.zeros((pairs.n - 1, 2))
    for merge, part in in_blocks(block, len(edges) - 1, 1, _ACTIVITY):
        sums[merge : merge + len(part)] += part
    return sums


@kernel
def _add_tiles(
    rectangles: _Rectangles, pairs: Pairs, weights: Floats, scratch: Floats, first: int, last: int
) -> tuple[int, Floats]:
    """The merge of the first tile, and the sums of the merges from that one on."""
    starts, counts, first_tile = rectangles
    merge = 0
    while first_tile[merge + 1] <= first:
        merge += 1
    earliest, sums = merge, np.zeros((min(last - first, len(starts) - merge), 2))
    buffer, plain, squared = np.empty(TILE), np.empty(TILE), np.empty(TILE)
    for tile in range(first, last):
        merge += tile == first_tile[merge + 1]
        passed = (tile - first_tile[merge]) * TILE
        start, run = starts[merge, 1] + passed, buffer[: min(TILE, counts[merge, 1] - passed)]
        for j in range(len(run)):
            plain[j] = squared[j] = 0.0
        for i in range(starts[merge, 0], starts[merge, 0] + counts[merge, 0]):
            read_pairs(pairs, i, start, run, scratch)
            weight = weights[i]
            for j in range(len(run)):
                plain[j] += weight * run[j]
                squared[j] += weight * run[j] * run[j]
        total = total_squares = 0.0
        for j in range(len(run)):
            total += weights[start + j] * plain[j]
            total_squares += weights[start + j] * squared[j]
        sums[merge - earliest, 0] += total
        sums[merge - earliest, 1] += total_squares
    return earliest, sums[: merge - earliest + 1].copy()


def _from_matrix(children: Ints, pairs: Pairs, weights: Floats, places: Ints) -> Floats:
    n, cost = pairs.n, cost_of(pairs) + 8
    gaps = shape.in_gaps(children, places)

    def block(first: int, last: int) -> Floats:
        return _add_rows(pairs, weights, places, gaps, new_scratch(len(pairs.columns)), first, last)

    parts = in_waves(block, n, 5e7 / (n * cost), _ACTIVITY)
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
    # NumPy's own sums, since BLAS rounds differently on different numbers of threads
    mean_height = (counts * heights).sum() / all_pairs
    deviations = heights - mean_height
    of_heights = (counts * deviations**2).sum() + (all_pairs - counts.sum()) * mean_height**2
    of_distances = total_squares - total * total / all_pairs
    if of_distances <= 1e-13 * total_squares or of_heights <= 1e-24 * all_pairs * mean_height**2:
        return math.nan
    products = float((deviations * sums[:, 0]).sum())
    return min(1.0, products / math.sqrt(of_distances) / math.sqrt(of_heights))
