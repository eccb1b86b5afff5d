"""Visiting the slots of a `BoxTree` that may cost less than a limit, which the caller tightens.

height = start_walk(tree, slot, walk)
while True:
    leaf, height = next_leaf(tree, slot, limit, walk, height)
    if not leaf:
        break
    other, squared = next_slot(tree, slot, leaf, limit, walk)  # Again, until other is -1.
"""

from typing import NamedTuple

import numpy as np

from julei.compute.arrays import Floats, Ints
from julei.compute.boxtree import WIDEST_LEAF, BoxTree, first_slot, leaf_of
from julei.compute.kernel import inner
from julei.compute.squares import squared_distances

_PLACE = WIDEST_LEAF - 1  # The low bits of a key
_NEVER = 0x7FF0 << 48  # The bits of infinity


class Walk(NamedTuple):
    """One thread's scratch space."""

    stack: Ints  # Nodes still to visit
    squares: Floats  # Squared distances to the current leaf
    keys: Ints  # The same memory as integers, which order alike


def new_walk() -> Walk:
    squares = np.empty(WIDEST_LEAF)
    return Walk(np.empty(64, np.int64), squares, squares.view(np.int64))


@inner
def start_walk(tree: BoxTree, slot: int, walk: Walk) -> int:
    """Stack a slot's own leaf above the siblings of its ancestors. Returns the stack's height."""
    leaf = leaf_of(tree, slot)
    for level in range(tree.depth):
        walk.stack[level] = (leaf >> (tree.depth - 1 - level)) ^ 1
    walk.stack[tree.depth] = leaf
    return tree.depth + 1


@inner
def _reach(tree: BoxTree, slot: int, node: int, limit: float) -> float:
    """The squared distance beyond which nothing under a node costs less than `limit`."""
    own = np.uint64(slot)
    return limit * (tree.ease[own] + tree.node_ease[np.uint64(node)]) - tree.spread[own]


@inner
def next_leaf(tree: BoxTree, slot: int, limit: float, walk: Walk, height: int) -> tuple[int, int]:
    """Measure the next leaf that is within reach. Returns it, or 0; and the stack's new height."""
    point, own_group, stack = tree.rows[slot], tree.group[slot], walk.stack
    while height:
        height -= 1
        node = stack[np.uint64(height)]
        if tree.node_group[np.uint64(node)] == own_group:
            continue
        box, squared = tree.boxes[np.uint64(node)], 0.0
        for variable in range(len(point)):
            gap = point[variable] - min(max(point[variable], box[variable, 0]), box[variable, 1])
            squared += gap * gap
        if squared >= _reach(tree, slot, node, limit):
            continue
        if node >> tree.depth:
            block = tree.blocks[np.uint64(node - (1 << tree.depth))]
            squared_distances(point, block, 0, block.shape[1], walk.squares)
            return node, height
        axis = np.uint64(tree.axis[np.uint64(node)])
        near = 2 * node + (point[axis] > tree.boxes[np.uint64(2 * node), axis, 1])
        stack[np.uint64(height)], stack[np.uint64(height + 1)] = near ^ 1, near
        height += 2
    return 0, 0


@inner
def next_slot(tree: BoxTree, slot: int, leaf: int, limit: float, walk: Walk) -> tuple[int, float]:
    """A leaf's next closest slot of another group, or -1 if out of reach; and its squared distance.

    With each place written over the last bits of its distance, one vectorised minimum finds both.
    """
    start = first_slot(tree, leaf)
    groups, own_group = tree.group[start : start + tree.blocks.shape[2]], tree.group[slot]
    least = _NEVER
    for place in range(len(groups)):
        key = (walk.keys[place] & ~_PLACE) | place
        least = min(least, key if groups[place] != own_group else _NEVER)
    at = least & _PLACE
    squared = walk.squares[at]
    if least >= _NEVER or squared * (1 - 2.0**-44) >= _reach(tree, slot, leaf, limit):
        return -1, squared
    walk.squares[at] = np.inf
    return start + at, squared
