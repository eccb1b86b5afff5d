"""Average, mcquitty and complete linkage, measured from the clusters' own points.

The distance between two centres is at most the mean distance between their members (Jensen's
inequality), and the mean squared distance is at most the largest. So the tree's cost rules most
clusters out, and only the others are measured pair by pair. Costs are squared dissimilarities.
"""

import math
from functools import partial

import numpy as np

from julei.compute import progress
from julei.compute.arrays import Floats, Ints, transposed
from julei.compute.kernel import inner, kernel
from julei.compute.neighbors import inner_products, search
from julei.compute.neighbors.shortlist import Shortlists, offer, shortlists
from julei.compute.neighbors.walk import Walk, new_walk, next_leaf, next_slot, start_walk
from julei.compute.progress import Activity
from julei.compute.squares import squared_distance, squared_distances
from julei.compute.threads import in_blocks
from julei.hierarchy.centers.clusters import FARTHEST_PAIR, Forest
from julei.measure.pairs.pairs import condensed_place

_PANEL, _TILE = 4096, 256  # Points per pass of the threads, and per pass of a cluster's members
_SAMPLE = 32
_LIST_LENGTHS = (4, 64)


def search_effort(forest: Forest, queries: Ints) -> float:
    """About how many nanoseconds `nearest` would take, judged on a sample."""
    sample = queries[:: len(queries) // _SAMPLE + 1].copy()
    effort = _search(forest, sample, shortlists(len(sample), 1), new_walk(), 0, len(sample))
    return effort * len(queries) / len(sample)


def matrix_effort(forest: Forest, count: int) -> float:
    """About how many nanoseconds it takes to finish `count` clusters on a matrix."""
    n, v = forest.members.points.shape
    return n * n / 2 * (1 + 0.12 * v) + 8.0 * count * count


def nearest(forest: Forest, queries: Ints, effort: float, activity: Activity) -> Shortlists:
    """The cheapest other cluster for each query slot."""
    found = shortlists(len(queries), 1)
    size = len(queries) * min(1e7 / effort, 1 / 8)
    count = len(queries)
    in_blocks(
        lambda *block: _search(forest, queries, found, new_walk(), *block), count, size, activity
    )
    return found


def nearest_by_shortlists(
    forest: Forest, queries: Ints, effort: float, activity: Activity
) -> Shortlists:
    """As `nearest`, but faster in many dimensions, where inner products beat the k-d tree.

    List the clusters with the lowest bounds, and measure those. A query is settled once its best
    cost is no more than the last bound on its list. The others get a longer list, and then a walk.
    """
    n, v = forest.tree.rows.shape
    found, unsettled = shortlists(len(queries), 1), np.arange(len(queries))
    per_query = effort / len(queries)
    for length in _LIST_LENGTHS:
        if not inner_products.is_faster(n, v, len(unsettled), per_query / 4):
            break
        limits = found.cost[unsettled, 0]
        listed = search.nearest(forest.tree, queries[unsettled], length, activity, limits)
        task = partial(_measure_listed, forest, queries, unsettled, listed, found)
        in_blocks(task, len(unsettled), 1e8 / per_query, None)
        unsettled = unsettled[listed.cost[:, -1] < found.cost[unsettled, 0]]
        if not len(unsettled):
            return found
    walked = nearest(forest, queries[unsettled], per_query * len(unsettled), activity)
    found.slot[unsettled], found.cost[unsettled] = walked
    return found


@kernel
def _measure_listed(
    forest: Forest,
    queries: Ints,
    which: Ints,
    listed: Shortlists,
    found: Shortlists,
    first: int,
    last: int,
) -> None:
    """List i belongs to the query `which[i]`."""
    for i in range(first, last):
        query = which[i]
        for place in range(listed.slot.shape[1]):
            other, limit = listed.slot[i, place], found.cost[query, 0]
            if listed.cost[i, place] >= limit:
                break
            cost, _ = _cost(forest, queries[query], other, limit)
            if cost < limit:
                offer(found, query, other, cost)


@kernel
def _search(
    forest: Forest, queries: Ints, found: Shortlists, walk: Walk, first: int, last: int
) -> float:
    effort = 0.0
    for query in range(first, last):
        effort += search_members(forest, queries[query], found, query, walk)
    return effort


@inner
def search_members(forest: Forest, slot: int, found: Shortlists, query: int, walk: Walk) -> float:
    """Find one cluster's nearest. Returns the effort, in nanoseconds."""
    tree = forest.tree
    limit, scanned, pairs = np.inf, 0, 0
    height = start_walk(tree, slot, walk)
    while True:
        leaf, height = next_leaf(tree, slot, limit, walk, height)
        if not leaf:
            v = tree.rows.shape[1]
            return scanned * (1 + 0.24 * v) + pairs * (4 + 0.7 * v)
        scanned += tree.blocks.shape[2]
        while True:
            other, _ = next_slot(tree, leaf, limit, walk)
            if other < 0:
                break
            cost, measured = _cost(forest, slot, other, limit)
            pairs += measured
            if cost < limit:
                limit = offer(found, query, other, cost)


@inner
def _cost(forest: Forest, a: int, b: int, limit: float) -> tuple[float, int]:
    """The cost between two slots, or some value not below `limit`; and the pairs measured."""
    points, share, after = forest.members
    first = forest.clusters.first
    farthest = forest.geometry.measure == FARTHEST_PAIR
    total, measured = 0.0, 0
    i = min(first[a], first[b])  # The same order from either side, and so the same rounding.
    while i >= 0:
        j = max(first[a], first[b])
        while j >= 0:
            squared = squared_distance(points, i, j)
            measured += 1
            if not farthest:
                total += share[i] * share[j] * math.sqrt(squared)
            elif squared >= limit:
                return squared, measured
            else:
                total = max(total, squared)
            j = after[j]
        i = after[i]
    return (total if farthest else total * total), measured


def triangle(forest: Forest, slots: Ints) -> Floats:
    """The condensed matrix among these clusters: mean distances, or largest squared distances."""
    members, count = forest.members, len(slots)
    n, v = members.points.shape
    order, starts = _line_up(members.after, forest.clusters.first[slots])
    rows = members.points.take(order, axis=0)
    columns, share = transposed(rows), members.share[order]
    owner = np.repeat(np.arange(count), np.diff(starts))
    farthest = forest.geometry.measure == FARTHEST_PAIR
    out = np.zeros(count * (count - 1) // 2)
    for start in range(0, n, _PANEL):
        progress.report(t"Measuring between clusters", (start / n) ** 2)
        panel = (start, min(n, start + _PANEL))
        task = partial(_add_panel, rows, columns, share, starts, owner, farthest, panel, out)
        in_blocks(task, count, count * 2e7 / (n * v * _PANEL), None)
    return out


@kernel
def _line_up(after: Ints, heads: Ints) -> tuple[Ints, Ints]:
    """The points cluster by cluster, and where each cluster starts."""
    order, starts = np.empty(len(after), np.int64), np.zeros(len(heads) + 1, np.int64)
    for cluster in range(len(heads)):
        point, place = heads[cluster], starts[cluster]
        while point >= 0:
            order[place] = point
            point, place = after[point], place + 1
        starts[cluster + 1] = place
    return order, starts


@kernel
def _add_panel(
    rows: Floats,
    columns: Floats,
    share: Floats,
    starts: Ints,
    owner: Ints,
    farthest: bool,
    panel: tuple[int, int],
    out: Floats,
    first: int,
    last: int,
) -> None:
    """Add to some rows of the triangle what a panel of later points contributes."""
    squares, totals = np.empty(_TILE), np.empty(_TILE)
    for tile in range(panel[0], panel[1], _TILE):
        for cluster in range(first, last):
            start = max(tile, starts[cluster + 1])
            count = min(tile + _TILE, panel[1]) - start
            if count <= 0:
                continue
            for j in range(count):
                totals[j] = 0.0
            for i in range(starts[cluster], starts[cluster + 1]):
                squared_distances(rows[i], columns, start, count, squares)
                weight = share[i]
                for j in range(count):
                    if farthest:
                        totals[j] = max(totals[j], squares[j])
                    else:
                        totals[j] += weight * math.sqrt(squares[j])
            for j in range(count):
                place = condensed_place(len(starts) - 1, cluster, owner[start + j])
                if farthest:
                    out[place] = max(out[place], totals[j])
                else:
                    out[place] += share[start + j] * totals[j]
