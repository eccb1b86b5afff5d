"""The nearest neighbours of every point of a fresh `BoxTree`, sixteen points to a walk.

Sixteen points of one leaf walk the tree together, one in each lane, and visit every leaf that any
of them needs. With few variables, that is faster than sixteen walks. Costs are squared distances.
"""

import numpy as np

from julei.compute.arrays import Floats, Ints
from julei.compute.kernel import inner, kernel
from julei.compute.lanes import LANES, Lanes, bits, chosen, load, spread, store
from julei.compute.neighbors.boxtree import GROUP, BoxTree, first_slot, leaf_of, squared_gap
from julei.compute.neighbors.shortlist import Shortlists
from julei.compute.progress import Activity
from julei.compute.squares import lane_squares
from julei.compute.threads import in_blocks


def nearest(tree: BoxTree, k: int, activity: Activity) -> Shortlists:
    """For each slot the k nearest others, nearest first."""
    n = len(tree.rows)
    found = Shortlists(np.empty((n, k), np.int64), np.empty((n, k)))
    in_blocks(lambda *block: _search(tree, found, *block), n, LANES * max(1, 3000 // k), activity)
    return found


@kernel
def _search(tree: BoxTree, found: Shortlists, first: int, last: int) -> None:
    k, stack = found.cost.shape[1], np.empty(64, np.int64)
    costs, slots = np.empty((k, LANES)), np.empty((k, LANES))
    for start in range(first, last, LANES):
        for place in range(k):
            store(costs[place], 0, spread(np.inf))
        _walk(tree, start, stack, costs, slots)
        for lane in range(min(LANES, last - start)):
            for place in range(k):
                found.cost[start + lane, place] = costs[place, lane]
                found.slot[start + lane, place] = slots[place, lane]


@inner
def _walk(tree: BoxTree, start: int, stack: Ints, costs: Floats, slots: Floats) -> None:
    """Visit the points' own leaf, then every node that may hold a nearer neighbour of one."""
    leaf, width = leaf_of(tree, start), tree.blocks.shape[2]
    block, at = tree.blocks[start // width], start % width
    own, limit = load(tree.traits[GROUP], start), spread(np.inf)
    for level in range(tree.depth):
        stack[level] = (leaf >> (tree.depth - 1 - level)) ^ 1
    stack[tree.depth], height = leaf, tree.depth + 1
    while height:
        height -= 1
        node = stack[np.uint64(height)]
        if not bits(_to_box(block, at, tree.boxes[np.uint64(node)]) < limit):
            continue
        if node < 1 << tree.depth:
            left = _to_box(block, at, tree.boxes[np.uint64(2 * node)])
            right = _to_box(block, at, tree.boxes[np.uint64(2 * node + 1)])
            near = 2 * node + (bits(right < left) & 1)
            stack[np.uint64(height)], stack[np.uint64(height + 1)] = near ^ 1, near
            height += 2
            continue
        first = first_slot(tree, node)
        points = tree.rows[first : first + width]
        for i in range(len(points)):
            cost, slot = lane_squares(points[i], block, at), spread(float(first + i))
            if bits(cost < limit):
                limit = _offer(costs, slots, chosen(slot == own, spread(np.inf), cost), slot)


@inner
def _to_box(block: Floats, at: int, box: Floats) -> Lanes:
    squared = spread(0.0)
    for variable in range(len(block)):
        value = load(block[variable], at)
        low, high = spread(box[variable, 0]), spread(box[variable, 1])
        squared = squared + squared_gap(value, low, high)
    return squared


@inner
def _offer(costs: Floats, slots: Floats, cost: Lanes, slot: Lanes) -> Lanes:
    """Insert into each lane's list. Returns the costs to beat from now on."""
    for place in range(len(costs)):
        held, holder = load(costs[place], 0), load(slots[place], 0)
        is_less = cost < held
        store(costs[place], 0, chosen(is_less, cost, held))
        store(slots[place], 0, chosen(is_less, slot, holder))
        cost, slot = chosen(is_less, held, cost), chosen(is_less, holder, slot)
    return load(costs[len(costs) - 1], 0)
