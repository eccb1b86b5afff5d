"""One round of merging every mutually nearest pair, as in RAC and ParChain.

Under Ward, average, mcquitty and complete linkage a merged cluster is no nearer to a third than the
nearer of its parts. So a mutual pair may merge at once, whatever happens elsewhere, and only the
new clusters and those that lost their neighbour search again. The merges are sorted at the end.

Ties need no rule: A and its nearest B merge whenever B has nothing cheaper than A.
"""

import numpy as np

from julei.compute.arrays import Ints
from julei.compute.kernel import kernel
from julei.compute.neighbors.boxtree import GONE
from julei.hierarchy.centers.clusters import Forest, join, knows_nearest
from julei.hierarchy.merges import Merges


def merge(forest: Forest, out: Merges, step: int) -> int:
    """Merge all mutually nearest pairs, and return the next step."""
    return _merge_round(forest, out, step)


def due(forest: Forest) -> Ints:
    """The slots that should search before the next round.

    The cost to a lost neighbour is still a lower bound. Where that is high, the cluster may wait:
    it would lose its next neighbour too, long before it merged.
    """
    n = len(forest.tree.group)
    some = slice(None, None, n // 100 + 1)
    costs = np.sort(forest.clusters.cost[some][forest.tree.group[some] != GONE])
    limit = costs[len(costs) // 2] if len(costs) > 10 else np.inf
    slots = np.empty(n, np.int64)
    return slots[: _list_due(forest, limit, slots)]


@kernel
def _merge_round(forest: Forest, out: Merges, step: int) -> int:
    clusters, group = forest.clusters, forest.tree.group
    for slot in range(len(group)):
        if group[slot] != GONE and knows_nearest(forest, slot):
            other, cost = clusters.nearest[slot], clusters.cost[slot]
            if cost <= clusters.cost[other]:
                # Rounding must not sort a merge before those that formed its parts.
                cost = max(cost, clusters.formed_at[slot], clusters.formed_at[other])
                join(forest, slot, other, cost, out, step)
                step += 1
    return step


@kernel
def _list_due(forest: Forest, limit: float, slots: Ints) -> int:
    group, cost, count = forest.tree.group, forest.clusters.cost, 0
    for slot in range(len(group)):
        slots[count] = slot
        count += (group[slot] != GONE) & (cost[slot] <= limit) & (not knows_nearest(forest, slot))
    return count
