"""Merging centres one pair at a time, closest first, without a matrix.

Each cluster is queued at the cost of the nearest cluster that existed when it last searched. Of any
two clusters, the later to search has seen the other, so the least key bounds every pair from below.
If that cluster's neighbour is unchanged they merge; otherwise it searches again.

This serves centroid and median linkage, whose merges cannot be reordered, and finishes the inputs
on which rounds of mutual neighbours stall.
"""

import numpy as np

from julei.compute import progress
from julei.compute.arrays import Floats
from julei.compute.kernel import kernel
from julei.compute.neighbors.boxtree import GONE
from julei.compute.neighbors.search import search_from
from julei.compute.neighbors.shortlist import Shortlists, shortlists
from julei.compute.neighbors.walk import Walk, new_walk
from julei.hierarchy.centers.clusters import CENTERS, Forest, join, knows_nearest
from julei.hierarchy.centers.members import search_members
from julei.hierarchy.matrix.tournament import first_at_most, least_key, set_key, tournament
from julei.hierarchy.merges import Merges

_EFFORT_PER_CALL = 2e7  # Nanoseconds between returns to Python, for Ctrl-C and progress


def merge(forest: Forest, out: Merges, step: int, stop: int, monotone: bool, budget: float) -> int:
    """Merge from `step` up to `stop`, or for so many nanoseconds of effort. Returns the next step.

    On entry, each cluster's `cost` must be its key in the queue, as described above.
    """
    queue = tournament(np.where(forest.tree.group == GONE, np.inf, forest.clusters.cost))
    by_members = None if forest.geometry.measure == CENTERS else True
    while step < stop and budget > 0:
        progress.report(t"Merging", step / len(out.values))
        step = _merge_some(
            forest, by_members, queue, shortlists(1, 1), new_walk(), monotone, out, step, stop
        )
        budget -= _EFFORT_PER_CALL
    return step


@kernel
def _merge_some(
    forest: Forest,
    by_members: bool | None,  # Numba leaves out a branch on an argument that is None.
    queue: Floats,
    found: Shortlists,
    walk: Walk,
    monotone: bool,
    out: Merges,
    step: int,
    stop: int,
) -> int:
    """Merge for a short time, and return the next step."""
    tree, clusters = forest.tree, forest.clusters
    effort = 0.0
    while step < stop and effort < _EFFORT_PER_CALL:
        slot = first_at_most(queue, least_key(queue))
        if knows_nearest(forest, slot):
            other, cost = clusters.nearest[slot], clusters.cost[slot]
            if monotone:
                cost = max(cost, clusters.formed_at[slot], clusters.formed_at[other])
            kept = join(forest, slot, other, cost, out, step)
            set_key(queue, slot + other - kept, np.inf)
            slot, step = kept, step + 1
        found.cost[0, 0] = np.inf
        if by_members is None:
            effort += search_from(tree, slot, found, 0, walk) * tree.rows.shape[1]
        else:
            effort += search_members(forest, slot, found, 0, walk)
        clusters.nearest[slot], clusters.cost[slot] = found.slot[0, 0], found.cost[0, 0]
        clusters.nearest_group[slot] = tree.group[found.slot[0, 0]]
        set_key(queue, slot, found.cost[0, 0])
    return step
