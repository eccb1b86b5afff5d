"""Exact nearest neighbours under the cost of a `BoxTree`.

A sample of the queries walks the tree first. Where the boxes prune little, as in many dimensions,
the queries go to `inner_products` instead.
"""

import numpy as np

from julei.compute.arrays import Floats, Ints
from julei.compute.kernel import inner, kernel
from julei.compute.neighbors import all_points, inner_products
from julei.compute.neighbors.boxtree import BoxTree
from julei.compute.neighbors.shortlist import Shortlists, offer, shortlists
from julei.compute.neighbors.walk import Walk, new_walk, next_leaf, next_slot, start_walk
from julei.compute.progress import Activity
from julei.compute.threads import in_blocks

SAMPLE = 24
_FEW = 4  # With at most so many variables, boxes always prune well.


def nearest(
    tree: BoxTree, queries: Ints, k: int, activity: Activity, limits: Floats | None = None
) -> Shortlists:
    """For each query slot, the k cheapest slots in other groups, cheapest first.

    With `limits`, only the cheapest pair of each *group* is wanted. A query then looks no further
    than its own limit, nor than what its group has found already. If it finds nothing, its
    cost is how far it looked.
    """
    n, v = tree.rows.shape
    scanned, is_precise = min(n, (16 + 8 * k) << min(v - 1, 20)), True
    stride = len(queries) // min(SAMPLE, 3 + len(queries) // 200)
    if v > _FEW and stride:
        sample = queries[::stride].copy()
        lists = shortlists(len(sample), k, None if limits is None else limits[::stride])
        scanned = _search(tree, sample, lists, False, new_walk(), 0, len(sample)) // len(sample)
        is_precise = inner_products.is_precise(tree, sample, lists.cost[:, -1])
    found, walk = shortlists(len(queries), k, limits), 50 + scanned * (0.7 + 0.07 * v)  # In ns
    if is_precise and inner_products.is_faster(n, v, len(queries), walk):
        inner_products.search(tree, queries, found, activity)
    else:
        size = min(1e7 / walk, 8192, max(5e5 / walk, len(queries) / 8))
        by_group = limits is not None
        in_blocks(
            lambda *block: _search(tree, queries, found, by_group, new_walk(), *block),
            len(queries),
            size,
            activity,
        )
    return found


def of_all(tree: BoxTree, k: int, activity: Activity) -> Shortlists:
    """As `nearest` for every slot, in a fresh tree whose costs are squared distances."""
    if tree.rows.shape[1] <= _FEW:
        return all_points.nearest(tree, k, activity)
    return nearest(tree, np.arange(len(tree.rows)), k, activity)


@kernel
def _search(
    tree: BoxTree,
    queries: Ints,
    found: Shortlists,
    by_group: bool,
    walk: Walk,
    first: int,
    last: int,
) -> int:
    # A small hash table of each recent group's cheapest cost. On a collision the newer stays.
    recent_group, recent_cost = np.full(256, -1), np.empty(256)
    scanned = 0
    for query in range(first, last):
        slot = queries[query]
        group = tree.group[slot]
        place = group & 255
        if by_group and recent_group[place] == group:
            found.cost[query, 0] = min(found.cost[query, 0], recent_cost[place])
        scanned += search_from(tree, slot, found, query, walk)
        recent_group[place], recent_cost[place] = group, found.cost[query, 0]
    return scanned


@inner
def search_from(tree: BoxTree, slot: int, found: Shortlists, query: int, walk: Walk) -> int:
    """Improve one shortlist with the neighbours of a slot. Returns how many slots were scanned."""
    limit = found.cost[query, found.cost.shape[1] - 1]
    height, scanned = start_walk(tree, slot, walk), 0
    while True:
        leaf, height = next_leaf(tree, slot, limit, walk, height)
        if not leaf:
            return scanned
        scanned += tree.blocks.shape[2]
        while True:
            other, cost = next_slot(tree, leaf, limit, walk)
            if other < 0:
                break
            limit = offer(found, query, other, cost)
