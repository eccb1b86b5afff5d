"""Silhouettes (Rousseeuw, 1987): (b - a) / max(a, b), in O(n²) time and O(n) memory.

a is an object's mean distance to the others in its cluster, and b the least such mean to another
cluster. An object that is alone gets 0.
"""

import numpy as np

from julei.assess.criteria.sampling import at_most
from julei.compute.arrays import Floats, Ints
from julei.compute.kernel import kernel
from julei.compute.products import Products
from julei.compute.threads import in_blocks, in_waves, serial_blas
from julei.measure.pairs.formulas import TILE, new_scratch
from julei.measure.pairs.pairs import Pairs, cost_of, read_pairs
from julei.measure.space import Space
from julei.partition.partition import Partition
from julei.partition.statistics import ratio

_FEW = 50  # With up to this many clusters, a sum is kept for each object and cluster.
_WIDE = 64  # From this many variables on, matrix products are the faster way to distances.


def silhouettes(partition: Partition, most: int | None = None) -> tuple[Ints, Floats]:
    """The positions of the objects in clusters, or of a sample of them, and their silhouettes."""
    positions = at_most(np.flatnonzero(partition.assigned >= 0), most)
    if partition.k > _FEW or 4 * len(positions) < 3 * len(partition.assigned):
        return positions, _by_rows(partition, positions)
    labels, weights = partition.assigned.clip(0), np.zeros(len(partition.assigned))
    weights[positions] = partition.space.objects.weights[positions]
    sums = _by_pairs(partition.space, labels, weights, partition.k)
    sizes = np.bincount(labels, weights, partition.k).astype(float)
    return positions, from_sums(sums[positions], labels[positions], sizes)


def _by_pairs(space: Space, labels: Ints, weights: Floats, k: int) -> Floats:
    """(n, k): each object's total distance to each cluster. A pair is measured only once."""
    pairs, points = space.pairs(), space.euclidean_points
    n, cost = pairs.n, cost_of(pairs) + 4
    sums = np.zeros((k, n))

    def block(first: int, last: int) -> Floats:
        table = None if products is None else products.squares(first, last)
        if table is None:
            return _add_pairs(
                pairs, labels, weights, k, new_scratch(len(pairs.columns)), first, last
            )
        if space.euclidean == 1:
            np.sqrt(table, out=table)
        members = (labels[first:] == np.arange(k)[:, None]) * weights[first:]
        part = np.zeros((k, n))
        part[:, first:] = members[:, : last - first] @ table
        part[:, first:last] += members[:, last - first :] @ table[:, last - first :].T
        return part

    is_wide = points is not None and points.shape[1] >= _WIDE and len(pairs.columns)
    products = Products.of(pairs.rows) if is_wide else None
    size = (
        max(4 * k, 5e7 / (n * cost)) if products is None else np.clip(min(4e6 / n, n / 6), 16, 256)
    )
    with serial_blas:
        for part in in_waves(block, n, size, t"Silhouettes"):
            sums += part
    return sums.T


@kernel
def _add_pairs(
    pairs: Pairs, labels: Ints, weights: Floats, k: int, scratch: Floats, first: int, last: int
) -> Floats:
    """(k, n): the sums over the pairs (i, j > i) for i in first:last, added for both i and j."""
    n = pairs.n
    sums, own, buffer = np.zeros((k, n)), np.zeros((last - first, 4 * k)), np.empty(TILE)
    width = TILE if len(pairs.columns) else n  # Points go a tile at a time, a matrix by rows.
    for panel in range(first, n, width):
        stop = min(panel + width, n)
        for i in range(first, last):
            for start in range(max(panel, i + 1), stop, TILE):
                run = buffer[: min(TILE, stop - start)]
                read_pairs(pairs, i, start, run, scratch)
                theirs, weight = sums[labels[i], start:], weights[i]
                for j in range(len(run)):
                    theirs[j] += weight * run[j]
                mine, clusters, counts = own[i - first], labels[start:], weights[start:]
                for j in range(len(run)):  # Four sums per cluster let the additions overlap.
                    mine[np.uint64(4 * clusters[j] + (j & 3))] += counts[j] * run[j]
    for i in range(first, last):
        for place in range(4 * k):
            sums[place >> 2, i] += own[i - first, place]
    return sums


def _by_rows(partition: Partition, positions: Ints) -> Floats:
    """The silhouettes from whole rows of the distance matrix, which needs no sums by cluster."""
    order = np.argsort(partition.assigned[positions], kind="stable")
    objects = positions[order]
    _, starts, labels = np.unique(
        partition.assigned[objects], return_index=True, return_inverse=True
    )
    weights = partition.space.objects.weights[objects]
    is_weighted = partition.space.objects.freq is not None
    rows, sizes = partition.space.rows_among(objects), np.add.reduceat(weights, starts)

    def block(first: int, last: int) -> Floats:
        distances = rows(first, last)
        sums = np.add.reduceat(distances * weights if is_weighted else distances, starts, axis=1)
        return from_sums(sums, labels[first:last], sizes)

    values = np.empty(len(objects))
    values[order] = np.concatenate(
        in_blocks(block, len(objects), max(8, 5e5 / len(objects)), t"Silhouettes")
    )
    return values


def from_sums(sums: Floats, labels: Ints, sizes: Floats) -> Floats:
    """The silhouettes, from each object's total distance to each cluster. NaN for one cluster."""
    if (sizes > 0).sum() < 2:
        return np.full(len(labels), np.nan)
    own = np.arange(len(labels)), labels
    within = ratio(sums[own], sizes[labels] - 1)
    means = np.where(sizes > 0, ratio(sums, sizes), np.inf)
    means[own] = np.inf
    nearest = means.min(axis=1)
    return np.where(
        sizes[labels] > 1, np.nan_to_num(ratio(nearest - within, np.fmax(nearest, within))), 0.0
    )
