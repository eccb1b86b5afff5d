"""Clusters held as centres in a `BoxTree`, so that no matrix is needed.

On squared Euclidean distances the tree's cost is the dissimilarity itself:

    linkage     centre                 divisor        spread
    ward        mean                   1 / (2 size)   0
    centroid    mean                   ½              0
    median      midway between parts   ½              0
    average     mean                   ½              mean squared distance to the centre
    mcquitty    midway between parts   ½              the same, each part counting half

For complete linkage, and for average and mcquitty on plain distances, it is a lower bound on the
squared dissimilarity, and `members` measures the pairs that it cannot rule out.
"""

from typing import NamedTuple

import numpy as np

from julei.compute.arrays import Floats, Ints
from julei.compute.kernel import inner
from julei.compute.neighbors import boxtree
from julei.compute.neighbors.boxtree import GONE, BoxTree, moved, remove
from julei.compute.squares import squared_distance
from julei.hierarchy.merges import Merges, record

CENTERS, MEAN_PAIR, FARTHEST_PAIR = range(3)


class Geometry(NamedTuple):
    """How a linkage treats centres."""

    measure: int  # What decides a cost: CENTERS, MEAN_PAIR or FARTHEST_PAIR
    halves: bool  # The two parts of a merge count equally, whatever their sizes.
    ward: bool  # The divisor is 1 / (2 size).
    spreads: bool  # The cost includes each cluster's spread.


class Members(NamedTuple):
    """The points, chained cluster by cluster."""

    points: Floats  # (n, v)
    share: Floats  # (n,): a point's weight in its cluster; they add up to 1
    after: Ints  # (n,): the next point of the same cluster, or -1


class Clusters(NamedTuple):
    """One entry per slot of the tree, where each new cluster gets a group never used before."""

    size: Floats
    first: Ints  # The ends of its chain of members
    last: Ints
    formed_at: Floats  # The cost of its own last merge
    nearest: Ints  # The slot of the cheapest other cluster at the last search,
    nearest_group: Ints  # which cluster was in that slot,
    cost: Floats  # and what merging with it would cost


class Forest(NamedTuple):
    """A clustering in progress: the clusters so far, with their centres in a k-d tree."""

    tree: BoxTree
    clusters: Clusters
    members: Members
    geometry: Geometry


def singletons(points: Floats, sizes: Floats, geometry: Geometry) -> tuple[Forest, Ints]:
    """Every point on its own; and which of the given points each member is."""
    n = len(points)
    tree, order = boxtree.build(
        points, 0.5 / sizes if geometry.ward else np.full(n, 0.5), np.zeros(n)
    )
    kept = 0 if geometry.measure == CENTERS else n
    members = Members(tree.rows[:kept].copy(), np.ones(kept), np.full(kept, -1))
    clusters = Clusters(
        size=sizes[order], first=np.arange(n), last=np.arange(n), formed_at=np.zeros(n),
        nearest=np.arange(n), nearest_group=np.full(n, -2), cost=np.zeros(n),
    )  # fmt: skip
    return Forest(tree, clusters, members, geometry), order


def live_slots(forest: Forest) -> Ints:
    return np.flatnonzero(forest.tree.group != GONE)


def with_fresh_tree(forest: Forest) -> Forest:
    """The remaining clusters in a fresh tree, with tight boxes and no empty slots."""
    old, live = forest.tree, live_slots(forest)
    tree, order = boxtree.build(old.rows.take(live, axis=0), old.divisor[live], old.spread[live])
    slots = live[order]
    tree.group[:] = old.group[slots]
    clusters = Clusters._make(field[slots] for field in forest.clusters)
    new_slot = np.zeros(len(old.group), np.int64)
    new_slot[slots] = np.arange(len(slots))
    clusters.nearest[:] = new_slot[clusters.nearest]
    return forest._replace(tree=tree, clusters=clusters)


@inner
def knows_nearest(forest: Forest, slot: int) -> bool:
    """Whether the cluster found at the last search is still as it was."""
    return forest.tree.group[forest.clusters.nearest[slot]] == forest.clusters.nearest_group[slot]


@inner
def join(forest: Forest, a: int, b: int, cost: float, out: Merges, step: int) -> int:
    """Merge two slots into the one that holds more, which is returned."""
    tree, clusters, members, geometry = forest
    if clusters.size[a] < clusters.size[b]:
        a, b = b, a
    record(out, step, clusters.first[a], clusters.first[b], cost)
    clusters.formed_at[a] = cost
    clusters.size[a] += clusters.size[b]
    share = 0.5 if geometry.halves else clusters.size[b] / clusters.size[a]
    if geometry.ward:
        tree.divisor[a] = 0.5 / clusters.size[a]
    if geometry.spreads:
        apart = share * (1 - share) * squared_distance(tree.rows, a, b)
        tree.spread[a] = (1 - share) * tree.spread[a] + share * tree.spread[b] + apart
    for variable in range(tree.rows.shape[1]):
        tree.rows[a, variable] += share * (tree.rows[b, variable] - tree.rows[a, variable])
    if geometry.measure == MEAN_PAIR:
        _reweigh(members, clusters.first[a], 1 - share)
        _reweigh(members, clusters.first[b], share)
    if geometry.measure != CENTERS:
        members.after[clusters.last[a]], clusters.last[a] = clusters.first[b], clusters.last[b]
    tree.group[a] = len(out.values) + 1 + step
    moved(tree, a)
    remove(tree, b)
    clusters.nearest[a] = b  # That slot is now empty, so the new cluster will search.
    clusters.nearest_group[a] = -2
    return a


@inner
def _reweigh(members: Members, point: int, factor: float) -> None:
    while point >= 0:
        members.share[point] *= factor
        point = members.after[point]
