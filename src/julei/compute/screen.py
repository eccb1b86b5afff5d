"""Nearest neighbours by inner products, for data on which a tree prunes little.

A float32 product gives ‖x‖² + ‖y‖² - 2 x·y less its largest possible rounding error: a lower bound
on the squared distance. Only the pairs which that bound cannot rule out are measured, by direct
differences in float64, so the result is exact.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from julei.compute.arrays import Floats, Ints
from julei.compute.boxtree import GONE, BoxTree, pair_cost
from julei.compute.kernel import inner, kernel
from julei.compute.lanes import LANES, aligned, bits, first_bit, load, store
from julei.compute.shortlist import Shortlists, offer
from julei.compute.squares import squared_distance
from julei.compute.threads import in_blocks

Singles = NDArray[np.float32]

_UNDERFLOW, _FARTHEST = 1e-30, 1e30
_AT_ONCE = 4  # Queries, whose sums stay in registers


class _Targets(NamedTuple):
    slot: Ints
    points: Singles  # (panels, v, LANES): centred and scaled
    lengths: Singles  # Squared, with the spread, and rounded well down; infinite after the last
    ease: Singles
    scale: float  # What squared distances were multiplied by


def is_faster(n: int, v: int, queries: int, walk: float) -> bool:
    """Whether products beat walks that take so many nanoseconds each."""
    return queries * n * (0.05 + 0.014 * v) + 2 * n * v + 1e5 < queries * walk


def is_sharp(tree: BoxTree, sample: Ints, costs: Floats) -> bool:
    """Whether float32 can tell most queries' nearest from the rest, judged on some and their costs.

    It cannot within tight groups that lie far from the middle of the data.
    """
    gaps = tree.rows[sample] - _middle(tree)
    slack = product_error(gaps.shape[1]) * np.einsum("ij,ij->i", gaps, gaps)
    return bool((slack > 0.5 * costs * tree.ease[sample]).mean() < 0.2)


def product_error(v: int) -> float:
    """Of a product, relative to the two squared lengths."""
    return (v + 16) * 2.0**-22


def _middle(tree: BoxTree) -> Floats:
    return np.median(_some(tree.rows), axis=0)


def _some(values: Floats) -> Floats:
    return values[:: len(values) // 15 + 1]


def search(tree: BoxTree, queries: Ints, found: Shortlists, activity: str) -> None:
    """Improve the shortlists with every slot of the tree."""
    targets = _targets(tree)
    places = np.searchsorted(targets.slot, queries)
    sift = _sift.sized(len(queries) * targets.points.size)
    size = min(
        256, max(16, min(3e4 / tree.rows.shape[1], 4e9 / targets.points.size)), len(queries) / 4
    )
    in_blocks(
        lambda *block: sift(tree, targets, places, found, *block),
        len(queries),
        _AT_ONCE * (size // _AT_ONCE + 1),
        activity,
    )


def _targets(tree: BoxTree) -> _Targets:
    slots, middle = np.flatnonzero(tree.group != GONE), _middle(tree)
    panels, v = -(-len(slots) // LANES), len(middle)
    lengths = np.square(_some(tree.rows) - middle).sum(axis=1) + _some(tree.spread)
    targets = _Targets(
        slots,
        aligned((panels, v, LANES // 2), 0.0).view(np.float32),
        np.full(panels * LANES, np.inf, np.float32),
        np.ones(panels * LANES, np.float32),
        1 / float(np.median(lengths) or lengths.max() or 1.0),
    )
    _round.sized(len(slots) * v)(tree, middle, 1 - product_error(v), targets)
    return targets


@kernel
def _round(tree: BoxTree, middle: Floats, share: float, targets: _Targets) -> None:
    root = math.sqrt(targets.scale)
    for place in range(len(targets.slot)):
        slot, panel = targets.slot[place], targets.points[place // LANES]
        point, length = tree.rows[slot], tree.spread[slot] * targets.scale
        for variable in range(len(point)):
            value = (point[variable] - middle[variable]) * root
            panel[variable, place % LANES] = value
            length += value * value
        if length > _FARTHEST:  # It would overflow, so nothing is ruled out for it.
            length = -1e6 * _FARTHEST
            for variable in range(len(point)):
                panel[variable, place % LANES] = 0.0
        targets.lengths[place], targets.ease[place] = length * share - _UNDERFLOW, tree.ease[slot]


@kernel
def _sift(
    tree: BoxTree, targets: _Targets, places: Ints, found: Shortlists, first: int, last: int
) -> None:
    """Measure the pairs whose bound is below the cost to beat, for the targets at some places."""
    v, count = tree.rows.shape[1], -(-(last - first) // _AT_ONCE) * _AT_ONCE
    factors, bounds = np.zeros((count, v), np.float32), np.empty(_AT_ONCE * LANES, np.float32)
    lengths, ease = np.full(count, np.inf, np.float32), np.ones(count, np.float32)
    limits = np.zeros(count, np.float32)
    for i in range(last - first):
        place = places[first + i]
        for variable in range(v):
            factors[i, variable] = -2 * targets.points[place // LANES, variable, place % LANES]
        lengths[i], ease[i] = targets.lengths[place], targets.ease[place]
        limits[i] = found.cost[first + i, -1] * targets.scale

    for turn in range(len(targets.points)):  # The queries' own panels first: they cut the limits.
        start = (places[first] // LANES + turn) % len(targets.points) * LANES
        panel, theirs = targets.points[start // LANES], load(targets.lengths, start)
        their_ease = load(targets.ease, start)
        for i in range(np.uint64(0), np.uint64(count), np.uint64(_AT_ONCE)):
            own, x, limit, own_ease = lengths[i:], factors[i:], limits[i:], ease[i:]
            a, b, c, d = theirs + own[0], theirs + own[1], theirs + own[2], theirs + own[3]
            for variable in range(v):
                y = load(panel[variable], 0)
                a, b = a + y * x[0, variable], b + y * x[1, variable]
                c, d = c + y * x[2, variable], d + y * x[3, variable]
            near = (
                bits(a < (their_ease + own_ease[0]) * limit[0])
                | bits(b < (their_ease + own_ease[1]) * limit[1]) << LANES
                | bits(c < (their_ease + own_ease[2]) * limit[2]) << 2 * LANES
                | bits(d < (their_ease + own_ease[3]) * limit[3]) << 3 * LANES
            )
            if not near:
                continue
            for row, bound in enumerate((a, b, c, d)):
                store(bounds, row * LANES, bound)
            while near:
                at, near = first_bit(near), near & (near - 1)
                row, place = at // LANES, start + at % LANES
                if bounds[at] < (targets.ease[place] + own_ease[row]) * limit[row]:
                    query = first + int(np.int64(i)) + row
                    slot, other = targets.slot[places[query]], targets.slot[place]
                    limit[row] = _measured(tree, slot, other, found, query) * targets.scale


@inner
def _measured(tree: BoxTree, slot: int, other: int, found: Shortlists, query: int) -> float:
    """Offer one pair, and return the cost to beat."""
    if tree.group[other] != tree.group[slot]:
        cost = pair_cost(tree, slot, other, squared_distance(tree.rows, slot, other))
        if cost < found.cost[query, -1]:
            offer(found, query, other, cost)
    return found.cost[query, -1]
