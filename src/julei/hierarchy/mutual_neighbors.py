"""One round of merging every mutually nearest pair, as in RAC and ParChain.

Under Ward, average, mcquitty and complete linkage a merged cluster is no nearer to a third than the
nearer of its parts. So a mutual pair may merge at once, whatever happens elsewhere, and only the
new clusters and those that lost their neighbour search again. Sorting the merges gives true order.

Ties need no rule: A and its nearest B merge whenever B has nothing cheaper than A.
"""

import numpy as np

from julei.compute.arrays import Ints
from julei.compute.boxtree import GONE
from julei.compute.kernel import kernel
from julei.hierarchy.clusters import Forest, join, knows_nearest
from julei.hierarchy.merges import Merges


def merge(forest: Forest, out: Merges, step: int) -> tuple[int, Ints]:
    """Returns the next step, and the slots that must search before the next round."""
    due = np.empty(len(forest.tree.group), np.int64)
    step, count = _merge_round.sized(10 * len(due))(forest, out, step, due)
    return step, due[:count]


@kernel
def _merge_round(forest: Forest, out: Merges, step: int, due: Ints) -> tuple[int, int]:
    clusters, group = forest.clusters, forest.tree.group
    for slot in range(len(group)):
        if group[slot] != GONE and knows_nearest(forest, slot):
            other, cost = clusters.nearest[slot], clusters.cost[slot]
            if cost <= clusters.cost[other]:
                # Rounding must not sort a merge before those that formed its parts.
                cost = max(cost, clusters.formed_at[slot], clusters.formed_at[other])
                join(forest, slot, other, cost, out, step)
                step += 1
    count = 0
    for slot in range(len(group)):
        due[count] = slot
        count += (group[slot] != GONE) & (not knows_nearest(forest, slot))
    return step, count
