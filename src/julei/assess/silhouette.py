"""Silhouettes (Rousseeuw, 1987): (b - a) / max(a, b), in O(n²) time and O(n) memory.

a is an object's mean distance to the others in its cluster, and b the least such mean to another
cluster. An object that is alone gets 0.
"""

import numpy as np

from julei.assess.sampling import at_most
from julei.compute.arrays import Floats, Ints
from julei.compute.threads import in_blocks
from julei.measure.rows import rows_among
from julei.partition.partition import Partition
from julei.partition.statistics import ratio


def silhouettes(partition: Partition, most: int | None = None) -> tuple[Ints, Floats]:
    """The positions of the objects in clusters, or of a sample of them, and their silhouettes."""
    positions = at_most(np.flatnonzero(partition.assigned >= 0), most)
    order = np.argsort(partition.assigned[positions], kind="stable")
    objects = positions[order]
    _, starts, labels = np.unique(
        partition.assigned[objects], return_index=True, return_inverse=True
    )
    weights, is_weighted = (
        partition.space.objects.weights[objects],
        partition.space.objects.freq is not None,
    )
    rows, sizes = rows_among(partition.space.pairs(), objects), np.add.reduceat(weights, starts)

    def block(first: int, last: int) -> Floats:
        distances = rows(first, last)
        sums = np.add.reduceat(distances * weights if is_weighted else distances, starts, axis=1)
        return from_sums(sums, labels[first:last], sizes)

    values = np.empty(len(objects))
    values[order] = np.concatenate(
        in_blocks(block, len(objects), max(8, 5e5 / len(objects)), "Silhouettes")
    )
    return positions, values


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
