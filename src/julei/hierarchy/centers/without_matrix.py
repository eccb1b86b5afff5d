"""Clustering Euclidean points without a matrix: when to search, merge and rebuild the tree.

Clusters find their nearest neighbours by searching a k-d tree. Where that means measuring their
members, the last clusters are merged on a matrix instead. The two ways break ties differently, so
only the data decide when to switch: a lack of memory can refuse the job, but never changes a tree.
"""

import numpy as np

from julei.compute import memory
from julei.compute.arrays import Floats, Ints
from julei.compute.neighbors import search
from julei.compute.progress import Activity
from julei.hierarchy.centers import closest_first, members, mutual_neighbors
from julei.hierarchy.centers.clusters import (
    CENTERS,
    FARTHEST_PAIR,
    MEAN_PAIR,
    Forest,
    Geometry,
    live_slots,
    singletons,
    with_fresh_tree,
)
from julei.hierarchy.linkage import Linkage
from julei.hierarchy.matrix import generic
from julei.hierarchy.merges import Merges, by_value, renamed, room_for

SMALL_MATRIX = 4000  # Clusters measured by their members finish on a matrix of about so many.
LARGEST_MATRIX = 22_000  # The matrix of so many clusters takes 1.9 GB. With more, search on.


def geometry_of(linkage: Linkage, power: int) -> Geometry | None:
    """How centres serve a linkage on this power of the Euclidean distance, if they can."""
    name = linkage.name
    halves = name in ("mcquitty", "median")
    if name == "complete":
        return Geometry(FARTHEST_PAIR, halves, ward=False, spreads=True)
    if name in ("average", "mcquitty") and power <= 2:
        return Geometry(
            CENTERS if power == 2 else MEAN_PAIR, halves, ward=False, spreads=power == 2
        )
    if linkage.is_geometric and power == 2 and (name != "median" or linkage.recurrence.b == -0.25):
        return Geometry(CENTERS, halves, ward=name == "ward", spreads=False)
    return None


def merges(points: Floats, sizes: Floats, linkage: Linkage, geometry: Geometry) -> Merges:
    """All merges of distinct points, closest first, with squared distances as values."""
    n = len(points)
    forest, order = singletons(points, sizes, geometry)
    out, step = room_for(n - 1), 0
    # Searching stays cheap for longer in few dimensions.
    small = min(SMALL_MATRIX, max(500, n // (4 if points.shape[1] > 4 else 12)))
    last = n - 1 if geometry.measure == CENTERS else max(0, n - small)
    in_rounds = linkage.merges_in_any_order
    due, waste, spent = np.arange(n), 0.0, 0.0
    while step < last:
        # Rebuild the k-d tree when under 40% of its slots are live, or 85% when merging one pair
        # at a time in five or more dimensions.
        sparse = len(forest.tree.group) * (0.4 if in_rounds or points.shape[1] < 5 else 0.85)
        if len(due):
            effort = 0.0 if geometry.measure == CENTERS else members.search_effort(forest, due)
            spent += effort
            if max(4 * effort, spent) > _budget(forest, n - step):
                break
            _search(forest, due, effort, t"Merging, {n - step:,} clusters left")
        before = step
        if in_rounds:
            step = mutual_neighbors.merge(forest, out, step)
        else:
            stop = min(last, max(step, n - int(sparse)) + 1)
            budget = _budget(forest, n - step) * (stop - step) / (last - step)
            step = closest_first.merge(forest, out, step, stop, linkage.is_monotone, budget)
            if step < stop:  # The budget ran out, as when one large cluster grows row by row.
                break
        if step < last and n - step < sparse:
            forest = with_fresh_tree(forest)
        due = mutual_neighbors.due(forest) if in_rounds else due[:0]
        # A round costs a pass over the slots, and its searches. Once rounds merge too few pairs to
        # repay that, as along a chain of points, go on one pair at a time.
        waste = max(0.0, waste + len(forest.tree.group) / 50 + len(due) - 20 * (step - before))
        in_rounds &= waste < 2 * n
    if step < n - 1:
        out.pairs[step:], out.values[step:] = _finish_on_matrix(forest, linkage)
    out = renamed(out, order)
    return by_value(out) if linkage.merges_in_any_order else out


def _search(forest: Forest, due: Ints, effort: float, activity: Activity) -> None:
    """Find the nearest of some clusters."""
    if forest.geometry.measure == CENTERS:
        found = search.nearest(forest.tree, due, 1, activity)
    elif len(forest.members.points) > SMALL_MATRIX:
        found = members.nearest_by_shortlists(forest, due, effort, activity)
    else:
        found = members.nearest(forest, due, effort, activity)
    clusters, slots = forest.clusters, found.slot[:, 0]
    clusters.nearest[due], clusters.cost[due] = slots, found.cost[:, 0]
    clusters.nearest_group[due] = forest.tree.group[slots]


def _budget(forest: Forest, count: int) -> float:
    """The nanoseconds of searching after which so many clusters switch to their matrix."""
    if forest.geometry.measure == CENTERS or count > LARGEST_MATRIX:
        return np.inf
    effort = members.matrix_effort(forest, count)
    # A small matrix fits anywhere. The nearer the count is to that, the longer the search may go.
    return effort * count / (count - SMALL_MATRIX) if count > SMALL_MATRIX else effort


def _finish_on_matrix(forest: Forest, linkage: Linkage) -> Merges:
    slots, clusters = live_slots(forest), forest.clusters
    memory.require(
        4.0 * len(slots) ** 2,
        t"The matrix of the last {len(slots):,} clusters",
        t'Free some memory, or use `method="ward"`, which needs no matrix.',
    )
    triangle = members.triangle(forest, slots)
    pairs, values = generic.merges(triangle, clusters.size[slots], linkage.recurrence).merges
    if forest.geometry.measure == MEAN_PAIR:
        values = values * values
    # Rounding must not sort a merge before those that formed its parts.
    values = np.maximum.accumulate(np.maximum(values, clusters.formed_at[slots][pairs].max(axis=1)))
    return Merges(clusters.first[slots][pairs], values)
