"""A k-d tree whose points may move or leave.

Points are reordered into *slots*, so that each leaf is a run of them. Node 1 is the root, node i
has the children 2i and 2i + 1, and all leaves are at one depth. They are full but for the last few,
which may be empty. The cost between two slots is

    (‖x_i - x_j‖² + spread_i + spread_j) / (ease_i + ease_j)

With divisors of ½ and no spreads, that is the squared distance. With divisors of 1/(2 size), it is
Ward's criterion. With each cluster's variance as its spread, it is the mean squared distance
between two clusters' members. Slots of the same *group* are never neighbours.
"""

from functools import partial
from typing import NamedTuple

import numpy as np

from julei.compute.arrays import Floats, Ints
from julei.compute.kernel import inner, kernel
from julei.compute.lanes import LANES, Lanes, aligned, greater, in_whole_lanes, lesser
from julei.compute.threads import in_blocks

GONE = -1  # The group of a slot whose point has left.
MIXED = -2  # The group of a node that holds several.
WIDEST_LEAF = 128
DIVISOR, SPREAD, GROUP = range(3)  # The rows of `traits`
_CACHED = 16384  # So many points fit in a core's cache.


class BoxTree(NamedTuple):
    rows: Floats  # (n, v)
    blocks: Floats  # (leaves, v, width): the same by leaf; infinite where there is no point
    divisor: Floats  # (n,)
    spread: Floats  # (n,)
    group: Ints  # (n,)
    traits: Floats  # (3, slots): divisor, spread and group, padded to fill the last leaf
    depth: int
    boxes: Floats  # (nodes, v, 2): least and greatest value; in Fortran's order
    node_divisor: Floats  # (nodes,): the largest divisor beneath each node
    node_group: Floats  # (nodes,)


def build(
    points: Floats, divisor: Floats, spread: Floats, per_variable: int = 4
) -> tuple[BoxTree, Ints]:
    """The tree, with every slot in a group of its own, and which point each slot holds.

    Boxes prune less among more variables, so a leaf may hold `per_variable` points for each.
    """
    n, v = points.shape
    widest = min(WIDEST_LEAF, max(32, per_variable * v))
    depth = ((n - 1) // widest).bit_length()
    width = in_whole_lanes(((n - 1) >> depth) + 1)  # So that no loop has a remainder
    nodes = (2 << depth) + LANES  # At a power of two, the variables would compete for the cache.
    order, rows = _sorted(points, width, depth)
    traits = aligned((3, -(-n // width) * width), 1.0)
    traits[DIVISOR, :n], traits[SPREAD, :n] = divisor[order], spread[order]
    traits[GROUP, :n] = np.arange(n)
    tree = BoxTree(
        rows, aligned((1 << depth, v, width), np.inf), traits[DIVISOR, :n],
        traits[SPREAD, :n], np.arange(n), traits, depth, aligned((2, v, nodes), 0.0).T,
        np.zeros(nodes), np.full(nodes, float(MIXED)),
    )  # fmt: skip
    _fit_boxes(tree)
    return tree, order


def regroup(tree: BoxTree) -> None:
    """After changing `tree.group`, let walks pass over the slots and nodes of their own group."""
    tree.traits[GROUP, : len(tree.group)] = tree.group
    _label_nodes(tree)


def _sorted(points: Floats, width: int, depth: int) -> tuple[Ints, Floats]:
    """Which point each slot holds, and those points."""
    n, span = len(points), width << depth
    order, keys = np.arange(n), np.empty(n)
    while span > width:
        # One level for all nodes at first, and then each node to the end, while it is in the cache.
        least = span // 2 if span > _CACHED else width
        task = partial(_split_nodes, points, order, keys, span, least)
        in_blocks(task, -(-n // span), _CACHED / span, t"Indexing")
        span = least
    return order, points.take(order, axis=0)


@kernel
def _split_nodes(
    points: Floats, order: Ints, keys: Floats, span: int, least: int, first: int, last: int
) -> None:
    """Halve some nodes of `span` slots by their widest variables, down to `least` slots."""
    begin, end = first * span, min(last * span, len(order))
    while span > least:
        for start in range(begin, end - span // 2, span):
            stop = min(start + span, end)
            widest = _widest_variable(points, order, start, stop)
            for slot in range(np.uint64(start), np.uint64(stop)):
                keys[slot] = points[np.uint64(order[slot]), widest]
            _select(keys, order, start, stop, start + span // 2)
        span //= 2


@inner
def _widest_variable(points: Floats, order: Ints, start: int, stop: int) -> int:
    """The variable with the largest mean deviation in a sample. A range would follow outliers."""
    stride = max(3, (stop - start) // 64)
    widest, widest_extent = 0, -1.0
    for variable in range(points.shape[1]):
        extent = 0.0
        for slot in range(start + stride, stop, stride):
            mirror = start + ((slot - start) >> 1)
            extent += abs(points[order[slot], variable] - points[order[mirror], variable])
        if extent > widest_extent:
            widest, widest_extent = variable, extent
    return widest


@inner
def _select(keys: Floats, order: Ints, start: int, stop: int, middle: int) -> None:
    """Quickselect: leave no key before `middle` above any key from there on."""
    draw = 1
    while stop - start > 1:
        draw = (draw * 48271) & 0x7FFFFFFF
        span = stop - start
        a = keys[start + ((draw * span) >> 31)]
        b, c = keys[start + (span >> 1)], keys[start + (((draw & 0xFFFF) * span) >> 16)]
        pivot = max(min(a, b), min(max(a, b), c))
        edge = _partition(keys, order, start, stop, pivot, False)
        if edge == start:  # The pivot is the least key: set all its copies aside.
            edge = _partition(keys, order, start, stop, pivot, True)
            if edge >= middle:
                return
        if edge == middle:
            return
        start, stop = (start, edge) if middle < edge else (edge, stop)


@inner
def _partition(keys: Floats, order: Ints, start: int, stop: int, pivot: float, equal: bool) -> int:
    """Move the keys below the pivot to the front. Swapping every time avoids a branch."""
    edge = np.uint64(start)
    for slot in range(np.uint64(start), np.uint64(stop)):
        key = keys[slot]
        keys[slot], keys[edge] = keys[edge], key
        order[slot], order[edge] = order[edge], order[slot]
        edge += np.uint64(key <= pivot if equal else key < pivot)
    return np.int64(edge)  # type: ignore[return-value]


@kernel
def _fit_boxes(tree: BoxTree) -> None:
    leaves, boxes = 1 << tree.depth, tree.boxes
    for node in range(2 * leaves - 1, 0, -1):
        if node >= leaves:
            start, block = first_slot(tree, node), tree.blocks[node - leaves]
            rows = tree.rows[start : start + block.shape[1]]
            for variable in range(len(block)):
                for place in range(len(rows)):
                    block[variable, place] = rows[place, variable]
                low, high = _extremes(block[variable, : len(rows)])
                boxes[node, variable, 0], boxes[node, variable, 1] = low, high
            divisors = tree.divisor[start : start + len(rows)]
            tree.node_divisor[node] = max(0.0, _extremes(divisors)[1])
        else:
            left, right = 2 * node, 2 * node + 1
            for variable in range(boxes.shape[1]):
                boxes[node, variable, 0] = min(boxes[left, variable, 0], boxes[right, variable, 0])
                boxes[node, variable, 1] = max(boxes[left, variable, 1], boxes[right, variable, 1])
            tree.node_divisor[node] = max(tree.node_divisor[left], tree.node_divisor[right])


@inner
def _extremes(values: Floats) -> tuple[float, float]:
    low, high = np.inf, -np.inf
    for i in range(len(values)):
        low, high = min(low, values[i]), max(high, values[i])
    return low, high


@kernel
def _label_nodes(tree: BoxTree) -> None:
    leaves, labels = 1 << tree.depth, tree.node_group
    for node in range(2 * leaves - 1, 0, -1):
        if node >= leaves:
            start = first_slot(tree, node)
            groups, others = tree.group[start : start + tree.blocks.shape[2]], 0
            for i in range(len(groups)):
                others += groups[i] != groups[0]
            labels[node] = MIXED if others or not len(groups) else groups[0]
        else:
            labels[node] = labels[2 * node] if labels[2 * node] == labels[2 * node + 1] else MIXED


@inner
def first_slot(tree: BoxTree, leaf: int) -> int:
    return (leaf - (1 << tree.depth)) * tree.blocks.shape[2]


@inner
def leaf_of(tree: BoxTree, slot: int) -> int:
    return (1 << tree.depth) + slot // tree.blocks.shape[2]


@inner
def moved(tree: BoxTree, slot: int) -> None:
    """After changing `tree.rows[slot]`, widen the boxes above. Its divisor must not rise."""
    leaf, width = leaf_of(tree, slot), tree.blocks.shape[2]
    for variable in range(tree.rows.shape[1]):
        value = tree.rows[slot, variable]
        tree.blocks[slot // width, variable, slot % width] = value
        node = leaf
        while node and not tree.boxes[node, variable, 0] <= value <= tree.boxes[node, variable, 1]:
            tree.boxes[node, variable, 0] = min(tree.boxes[node, variable, 0], value)
            tree.boxes[node, variable, 1] = max(tree.boxes[node, variable, 1], value)
            node >>= 1


@inner
def remove(tree: BoxTree, slot: int) -> None:
    tree.group[slot] = GONE
    width = tree.blocks.shape[2]
    tree.blocks[slot // width, 0, slot % width] = np.inf


@inner
def squared_gap(value: Lanes, low: Lanes, high: Lanes) -> Lanes:
    """The squared distance from a point to a box, along one variable."""
    gap = greater(lesser(value, high), low) - value
    return gap * gap


@inner
def pair_cost(tree: BoxTree, i: int, j: int, squared: float) -> float:
    """The cost between two slots at this squared distance."""
    return (squared + (tree.spread[i] + tree.spread[j])) / (tree.divisor[i] + tree.divisor[j])
