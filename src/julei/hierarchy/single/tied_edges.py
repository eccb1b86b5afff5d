"""Single linkage by SAS's tie rule, from a spanning tree and without a matrix.

A pair of rows can take part in a tie only if its distance is about the height at which the tree
joins them. One pass over all pairs lists these, and they then merge as they would on the matrix:
among the equal ones, the cluster of the smallest larger number takes its neighbours in turn.
"""

import numpy as np

from julei.compute.arrays import Bools, Floats, Ints
from julei.compute.kernel import inner, kernel
from julei.compute.lanes import LANES, bits, first_bit, load, spread, store
from julei.compute.threads import in_blocks
from julei.hierarchy.merges import (
    EQUAL_TOLERANCE,
    TIE_TOLERANCE,
    Merges,
    Outcome,
    by_value,
    children_of,
    find,
    joined,
    record,
    room_for,
)
from julei.hierarchy.tree import shape
from julei.measure.pairs.formulas import TILE, new_scratch
from julei.measure.pairs.pairs import Pairs, cost_of, read_pairs

_CLOSE = 1 + 4 * TIE_TOLERANCE
_MOST_PER_ROW = 64  # With more such pairs, the matrix is quicker.


def merges(pairs: Pairs, tree: Merges) -> Outcome | None:
    """From the tree's edges, shortest first. None if too many pairs tie."""
    n, ties = pairs.n, np.zeros(pairs.n - 1, np.bool_)
    tied = tree.values[1:][tree.values[1:] <= tree.values[:-1] * _CLOSE]
    if not len(tied):
        return Outcome(tree, ties)
    search, (places, heights) = _list_rivals.sized(n * n * cost_of(pairs) / 2), _laid_out(tree)

    def block(first: int, last: int) -> Merges | None:
        out, scratch = room_for(_MOST_PER_ROW * (last - first)), new_scratch(len(pairs.columns))
        count = search(pairs, places, heights, tied[-1] * _CLOSE, out, scratch, first, last)
        return None if count < 0 else Merges(out.pairs[:count], out.values[:count])

    edges, size = tree, min(n / 4 + 1, 5e7 / (n * cost_of(pairs)))
    for rivals in in_blocks(block, n, size, "Ordering ties"):
        if rivals is None:
            return None
        edges = joined(edges, rivals)
    out = room_for(n - 1)
    _merge_in_order.sized(20 * len(edges.values))(by_value(edges), out, ties)
    return Outcome(out._replace(values=np.maximum.accumulate(out.values)), ties)


def _laid_out(tree: Merges) -> tuple[Ints, Floats]:
    """Each row's place in the dendrogram; and the highest merge in the 2^i gaps from each place."""
    children, n = children_of(tree), len(tree.values) + 1
    places = shape.first_places(children, shape.totals(children, np.ones(n)))
    heights = np.zeros((n.bit_length(), n))
    heights[0, :-1] = tree.values[shape.in_gaps(children, places)]
    for i in range(len(heights) - 1):
        heights[i + 1, : n - 2**i] = np.maximum(heights[i, : n - 2**i], heights[i, 2**i :])
    return places, heights


@inner
def _joining_height(heights: Floats, one: int, other: int) -> float:
    """Of the rows at two places."""
    low, high, level = min(one, other), max(one, other), 0
    while 2 << level <= high - low:
        level += 1
    return max(heights[level, low], heights[level, high - (1 << level)])


@kernel
def _list_rivals(
    pairs: Pairs,
    places: Ints,
    heights: Floats,
    ceiling: float,
    out: Merges,
    scratch: Floats,
    first: int,
    last: int,
) -> int:
    """The pairs up to the highest tie that are as near as they join. Returns how many, or -1."""
    buffer, count = np.empty(TILE + LANES), 0
    for i in range(first, last):
        for start in range(i + 1, pairs.n, TILE):
            length = min(TILE, pairs.n - start)
            read_pairs(pairs, i, start, buffer[:length], scratch)
            store(buffer, length, spread(np.inf))
            for at in range(0, length, LANES):
                low = bits(load(buffer, at) <= ceiling)
                while low:
                    j, low = at + first_bit(low), low & (low - 1)
                    if buffer[j] <= _joining_height(heights, places[i], places[start + j]) * _CLOSE:
                        if count == len(out.values):
                            return -1
                        record(out, count, i, start + j, buffer[j])
                        count += 1
    return count


@kernel
def _merge_in_order(edges: Merges, out: Merges, ties: Bools) -> None:
    """The edges ascend. A cluster's root is its first row."""
    (ends, values), n = edges, len(ties) + 1
    parent, head, following = np.arange(n), np.full(n, -1), np.empty(len(values), np.int64)
    step = front = 0  # The shortest edge between two clusters
    while step < n - 1:
        stop, low, high = front, n, 0
        while stop < len(values) and _is_equal(values[stop], values[front]):
            later = max(find(parent, ends[stop, 0]), find(parent, ends[stop, 1]))
            following[stop], head[later] = head[later], stop
            stop, low, high = stop + 1, min(low, later), max(high, later)
        for later in range(low, high + 1):
            while _are_all_equals(values, front, stop):
                a, b, value = _first_pair(edges, parent, following, head[later])
                if a == n:
                    break
                record(out, step, a, b, value)
                parent[b], least = a, values[front]
                front = _next_between(ends, parent, front)
                ties[step] = front < len(values) and values[front] <= least + least * TIE_TOLERANCE
                step += 1
            head[later] = -1


@inner
def _is_equal(value: float, least: float) -> bool:
    return value <= least + least * EQUAL_TOLERANCE


@inner
def _are_all_equals(values: Floats, front: int, stop: int) -> bool:
    """Whether the edges that equal the least still end at `stop`, though the least may rise."""
    return front < stop and not (stop < len(values) and _is_equal(values[stop], values[front]))


@inner
def _next_between(ends: Ints, parent: Ints, edge: int) -> int:
    """The first edge from this one on that is not within a cluster."""
    while edge < len(ends) and find(parent, ends[edge, 0]) == find(parent, ends[edge, 1]):
        edge += 1
    return edge


@inner
def _first_pair(edges: Merges, parent: Ints, following: Ints, edge: int) -> tuple[int, int, float]:
    """Of the clusters that a list of edges joins, the first two, and their distance; or n, n."""
    best = (len(parent), len(parent), 0.0)
    while edge >= 0:
        a, b = find(parent, edges.pairs[edge, 0]), find(parent, edges.pairs[edge, 1])
        pair = (max(a, b), min(a, b), edges.values[edge])
        if a != b and pair < best:
            best = pair
        edge = following[edge]
    return best[1], best[0], best[2]
