"""Nearest neighbours by inner products, for data on which a tree prunes little.

A float32 product gives ‖x‖² + ‖y‖² - 2 x·y less its largest possible rounding error: a lower bound
on the squared distance. Only the pairs which that bound cannot rule out are measured, by direct
differences in float64, so the result is exact.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from julei.compute.arrays import Floats, Ints, a_few, middle_of
from julei.compute.kernel import inner, kernel
from julei.compute.lanes import LANES, aligned, bits, first_bit, load, store
from julei.compute.neighbors.boxtree import GONE, BoxTree, pair_cost
from julei.compute.neighbors.shortlist import Shortlists, offer
from julei.compute.progress import Activity
from julei.compute.squares import squared_distance
from julei.compute.threads import in_blocks

Singles = NDArray[np.float32]

_UNDERFLOW, _FARTHEST = 1e-30, 1e30
_AT_ONCE = 4  # So many queries' sums fit in registers.


class _Targets(NamedTuple):
    slot: Ints
    points: Singles  # (panels, v, LANES): centred and scaled
    lengths: Singles  # Squared, with the spread, and rounded well down; infinite after the last
    divisor: Singles
    scale: float  # What squared distances were multiplied by


class _Queries(NamedTuple):
    first: int  # Their first shortlist
    place: Ints  # Among the targets
    factors: Singles  # (queries, v): -2 times the point
    lengths: Singles
    divisor: Singles
    limits: Singles  # The costs to beat, scaled


def is_faster(n: int, v: int, queries: int, walk: float) -> bool:
    """Whether matrix products are faster than tree searches of so many nanoseconds each."""
    return queries * n * (0.05 + 0.014 * v) + 2 * n * v + 1e5 < queries * walk


def is_precise(tree: BoxTree, sample: Ints, costs: Floats) -> bool:
    """Whether float32 can tell most queries' nearest from the rest, judged on a sample.

    It cannot within tight groups that lie far from the middle of the data.
    """
    gaps = tree.rows[sample] - middle_of(tree.rows)
    slack = product_error(gaps.shape[1]) * np.einsum("ij,ij->i", gaps, gaps)
    return bool((slack > 0.5 * costs * tree.divisor[sample]).mean() < 0.2)


def product_error(v: int) -> float:
    """The most that rounding changes a product, relative to the two squared lengths."""
    return (v + 16) * 2.0**-22


def search(tree: BoxTree, queries: Ints, found: Shortlists, activity: Activity) -> None:
    """Improve the shortlists with every slot of the tree."""
    targets = _targets(tree)

    def block(first: int, last: int) -> None:
        count = -(-(last - first) // _AT_ONCE) * _AT_ONCE
        which = np.minimum(np.arange(first, first + count), last - 1)
        places = targets.slot.searchsorted(queries[which])
        lengths, limits = targets.lengths[places], found.cost[which, -1] * targets.scale
        lengths[last - first :] = np.inf
        limits = np.where(limits < _FARTHEST, limits, np.inf).astype(np.float32)
        factors = -2 * targets.points[places // LANES, :, places % LANES]
        asking = _Queries(first, places, factors, lengths, targets.divisor[places], limits)
        _screen(tree, targets, asking, found, np.empty(_AT_ONCE * LANES, np.float32))

    size = min(256, 3e4 / tree.rows.shape[1], 4e9 / targets.points.size, len(queries) / 4)
    in_blocks(block, len(queries), _AT_ONCE * max(4, size // _AT_ONCE), activity)


def _targets(tree: BoxTree) -> _Targets:
    slots, middle = np.flatnonzero(tree.group != GONE), middle_of(tree.rows)
    panels, v = -(-len(slots) // LANES), len(middle)
    lengths = np.square(a_few(tree.rows) - middle).sum(axis=1) + a_few(tree.spread)
    targets = _Targets(
        slots,
        aligned((panels, v, LANES // 2), 0.0).view(np.float32),
        np.full(panels * LANES, np.inf, np.float32),
        np.ones(panels * LANES, np.float32),
        1 / max(float(np.median(lengths) or lengths.max() or 1.0), _UNDERFLOW**5),
    )
    _fill_targets(tree, middle, 1 - product_error(v), targets)
    return targets


@kernel
def _fill_targets(tree: BoxTree, middle: Floats, share: float, targets: _Targets) -> None:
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
        targets.lengths[place] = length * share - _UNDERFLOW
        targets.divisor[place] = tree.divisor[slot]


@kernel
def _screen(
    tree: BoxTree, targets: _Targets, queries: _Queries, found: Shortlists, bounds: Singles
) -> None:
    """Measure the pairs whose bound is below the cost to beat."""
    first, places, x, lengths, divisor, limits = queries
    for turn in range(len(targets.points)):  # The queries' own panels first: they cut the limits.
        start = (places[0] // LANES + turn) % len(targets.points) * LANES
        panel, theirs = targets.points[start // LANES], load(targets.lengths, start)
        divisors = load(targets.divisor, start)
        for four in range(len(places) // _AT_ONCE):
            i, j, k, m = 4 * four, 4 * four + 1, 4 * four + 2, 4 * four + 3
            a, b = theirs + lengths[i], theirs + lengths[j]
            c, d = theirs + lengths[k], theirs + lengths[m]
            for variable in range(len(panel)):
                y = load(panel[variable], 0)
                a, b = a + y * x[i, variable], b + y * x[j, variable]
                c, d = c + y * x[k, variable], d + y * x[m, variable]
            near = (
                bits(a < (divisors + divisor[i]) * limits[i])
                | bits(b < (divisors + divisor[j]) * limits[j]) << LANES
                | bits(c < (divisors + divisor[k]) * limits[k]) << 2 * LANES
                | bits(d < (divisors + divisor[m]) * limits[m]) << 3 * LANES
            )
            if near:
                store(bounds, 0, a)
                store(bounds, LANES, b)
                store(bounds, 2 * LANES, c)
                store(bounds, 3 * LANES, d)
            while near:
                at, near = first_bit(near), near & (near - 1)
                own, place = i + at // LANES, start + at % LANES
                if bounds[at] < (targets.divisor[place] + divisor[own]) * limits[own]:
                    slot, other = targets.slot[places[own]], targets.slot[place]
                    limits[own] = _measured(tree, slot, other, found, first + own) * targets.scale


@inner
def _measured(tree: BoxTree, slot: int, other: int, found: Shortlists, query: int) -> float:
    """Offer one pair, and return the cost to beat."""
    if tree.group[other] != tree.group[slot]:
        cost = pair_cost(tree, slot, other, squared_distance(tree.rows, slot, other))
        if cost < found.cost[query, -1]:
            offer(found, query, other, cost)
    return found.cost[query, -1]
