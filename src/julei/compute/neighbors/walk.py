"""Visiting the slots of a `BoxTree` that may cost less than a limit, which the caller tightens.

    height = start_walk(tree, slot, walk)
    while True:
        leaf, height = next_leaf(tree, slot, limit, walk, height)
        if not leaf:
            break
        other, cost = next_slot(tree, leaf, limit, walk)  # Again, until other is -1.

A *walk* is a depth-first search that descends four levels at a step. The sixteen nodes four levels
below a node lie side by side in memory, so their lower bounds are computed at once. Bounds and
costs are rounded alike, so no bound is above a cost beneath it.
"""

from typing import NamedTuple

import numpy as np

from julei.compute.arrays import Floats, Ints
from julei.compute.kernel import inner
from julei.compute.lanes import (
    LANES,
    Lanes,
    bits,
    chosen,
    first_bit,
    lesser,
    load,
    lowest,
    spread,
    store,
)
from julei.compute.neighbors.boxtree import (
    DIVISOR,
    GROUP,
    SPREAD,
    WIDEST_LEAF,
    BoxTree,
    first_slot,
    leaf_of,
    squared_gap,
)
from julei.compute.squares import lane_squares

_LEVELS, _ALL = LANES.bit_length() - 1, (1 << LANES) - 1


class Walk(NamedTuple):
    """One thread's scratch space."""

    stack: Ints  # Nodes still to visit; -i stands for the 15 nodes that lie beside node i.
    bounds: Floats  # A lower bound on the costs beneath each of those nodes
    costs: Floats  # Of the current leaf's slots, or the bounds of the nodes being stacked


def new_walk() -> Walk:
    return Walk(np.empty(12 * LANES, np.int64), np.empty(12 * LANES), np.empty(WIDEST_LEAF))


@inner
def start_walk(tree: BoxTree, slot: int, walk: Walk) -> int:
    """Stack the nodes beside the path to a slot, then its own leaf. Returns the stack's height."""
    leaf, steps = leaf_of(tree, slot), (tree.depth + _LEVELS - 1) // _LEVELS
    for height in range(steps):
        walk.stack[height], walk.bounds[height] = -(leaf >> _LEVELS * (steps - 1 - height)), 0.0
    walk.stack[steps], walk.bounds[steps] = leaf, 0.0
    return steps + int(tree.node_group[leaf] != tree.traits[GROUP, slot])


@inner
def next_leaf(tree: BoxTree, slot: int, limit: float, walk: Walk, height: int) -> tuple[int, int]:
    """Measure the next leaf that is within reach. Returns it, or 0; and the stack's new height."""
    while height:
        height -= 1
        node = walk.stack[np.uint64(height)]
        if walk.bounds[np.uint64(height)] >= limit:
            continue
        if node >= 1 << tree.depth:
            _measure(tree, slot, node, walk)
            return node, height
        if node > 0:
            first, wanted = node * LANES, _ALL
        else:
            first, top = -node & -LANES, 1 << (tree.depth % _LEVELS)  # The top level is narrower.
            wanted = (_ALL if first else (1 << 2 * top) - (1 << top)) ^ (1 << (-node - first))
        height = _stack(first, wanted, _bounds(tree, slot, first), limit, walk, height)
    return 0, 0


@inner
def _bounds(tree: BoxTree, slot: int, first: int) -> Lanes:
    """Lower bounds on the costs from a slot to all beneath the sixteen nodes from `first` on."""
    own, sides = np.uint64(slot), tree.boxes.T
    squared = spread(0.0)
    for variable in range(tree.rows.shape[1]):
        value = spread(tree.rows[own, variable])
        low, high = load(sides[0, variable], first), load(sides[1, variable], first)
        squared = squared + squared_gap(value, low, high)
    bounds = (squared + tree.spread[own]) / (load(tree.node_divisor, first) + tree.divisor[own])
    return chosen(load(tree.node_group, first) == tree.traits[GROUP, own], spread(np.inf), bounds)


@inner
def _stack(first: int, wanted: int, bounds: Lanes, limit: float, walk: Walk, height: int) -> int:
    """Stack those of sixteen nodes that are wanted and within reach, with the nearest on top."""
    wanted &= bits(bounds < limit)
    store(walk.costs, 0, bounds)
    top, least, start = height, np.inf, height
    while wanted:
        lane = first_bit(wanted)
        bound = walk.costs[np.uint64(lane)]
        walk.stack[np.uint64(height)], walk.bounds[np.uint64(height)] = first + lane, bound
        top, least = height if bound < least else top, min(least, bound)
        wanted, height = wanted & (wanted - 1), height + 1
    if height > start + 1:
        a, b = np.uint64(top), np.uint64(height - 1)
        walk.stack[a], walk.stack[b] = walk.stack[b], walk.stack[a]
        walk.bounds[a], walk.bounds[b] = walk.bounds[b], walk.bounds[a]
    return height


@inner
def _measure(tree: BoxTree, slot: int, leaf: int, walk: Walk) -> None:
    """The costs to a leaf's slots: infinite for those that are gone, or of the same group."""
    own, traits = np.uint64(slot), tree.traits
    block, start = tree.blocks[np.uint64(leaf - (1 << tree.depth))], first_slot(tree, leaf)
    for place in range(0, block.shape[1], LANES):
        squared = lane_squares(tree.rows[own], block, place)
        costs = squared + (load(traits[SPREAD], start + place) + tree.spread[own])
        costs = costs / (load(traits[DIVISOR], start + place) + tree.divisor[own])
        costs = chosen(
            load(traits[GROUP], start + place) == traits[GROUP, own], spread(np.inf), costs
        )
        store(walk.costs, place, costs)


@inner
def next_slot(tree: BoxTree, leaf: int, limit: float, walk: Walk) -> tuple[int, float]:
    """The current leaf's next cheapest slot, or -1 if none is below the limit; and its cost."""
    width, least = tree.blocks.shape[2], spread(np.inf)
    for place in range(0, width, LANES):
        least = lesser(load(walk.costs, place), least)
    if not bits(least < limit):
        return -1, limit
    cost, at = lowest(least), 0
    for place in range(width - LANES, -1, -LANES):
        found = bits(load(walk.costs, place) == cost)
        at = place + first_bit(found) if found else at
    walk.costs[np.uint64(at)] = np.inf
    return first_slot(tree, leaf) + at, cost
