"""Silhouettes (Rousseeuw, 1987): (b - a) / max(a, b), in O(n²) time and O(n) memory.

a is an object's mean distance to the others in its cluster, and b the least such mean to another
cluster. An object that is alone gets 0.
"""

import numpy as np

from julei.assess.criteria.sampling import at_most
from julei.compute.arrays import Floats, Ints
from julei.compute.kernel import kernel
from julei.compute.products import Products
from julei.compute.threads import in_blocks, serial_blas
from julei.compute.waves import in_waves
from julei.measure.pairs.formulas import TILE, new_scratch
from julei.measure.pairs.pairs import Pairs, cost_of, read_pairs
from julei.measure.space import Space
from julei.partition.partition import Partition
from julei.partition.statistics import ratio

_FEW = 50  # Clusters, up to which a sum per object and cluster is held
_WIDE = 64  # Variables, from which matrix products pay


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
    add, sums = _add_pairs.sized(n * n * cost / 2), np.zeros((k, n))

    def block(first: int, last: int) -> Floats:
        table = None if products is None else products.squares(first, last)
        if table is None:
            return add(pairs, labels, weights, k, new_scratch(len(pairs.columns)), first, last)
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
        for part in in_waves(block, n, size, "Silhouettes"):
            sums += part
    return sums.T


@kernel
def _add_pairs(
    pairs: Pairs, labels: Ints, weights: Floats, k: int, scratch: Floats, first: int, last: int
) -> Floats:
    """(k, n): what the pairs of these objects with later ones add, at both of their ends."""
    n = pairs.n
    sums, own, buffer = np.zeros((k, n)), np.zeros((last - first, 4 * k)), np.empty(TILE)
    width = TILE if len(pairs.columns) else n  # Points share a tile; a matrix is read by rows.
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
                for j in range(len(run)):  # With four sums per cluster, none waits for the last.
                    mine[np.uint64(4 * clusters[j] + (j & 3))] += counts[j] * run[j]
    for i in range(first, last):
        for place in range(4 * k):
            sums[place >> 2, i] += own[i - first, place]
    return sums


def _by_rows(partition: Partition, positions: Ints) -> Floats:
    """From whole rows of the matrix, which takes no memory per cluster."""
    order = np.argsort(partition.assigned[positions], kind="stable")
    objects = positions[order]
    _, starts, labels = np.unique(
        partition.assigned[objects], return_index=True, return_inverse=True
    )
    weights, is_weighted = (
        partition.space.objects.weights[objects],
        partition.space.objects.freq is not None,
    )
    rows, sizes = partition.space.rows_among(objects), np.add.reduceat(weights, starts)

    def block(first: int, last: int) -> Floats:
        distances = rows(first, last)
        sums = np.add.reduceat(distances * weights if is_weighted else distances, starts, axis=1)
        return from_sums(sums, labels[first:last], sizes)

    values = np.empty(len(objects))
    values[order] = np.concatenate(
        in_blocks(block, len(objects), max(8, 5e5 / len(objects)), "Silhouettes")
    )
    return values


def from_sums(sums: Floats, labels: Ints, sizes: Floats) -> Floats:
    """From each object's total distance to each cluster. NaN if there is only one."""
    if (sizes > 0).sum() < 2:
        return np.full(len(labels), np.nan)
    own = np.arange(len(labels)), labels
    within, means = (
        ratio(sums[own], sizes[labels] - 1),
        np.where(sizes > 0, ratio(sums, sizes), np.inf),
    )
    means[own] = np.inf
    nearest = means.min(axis=1)
    return np.where(
        sizes[labels] > 1, np.nan_to_num(ratio(nearest - within, np.fmax(nearest, within))), 0.0
    )
