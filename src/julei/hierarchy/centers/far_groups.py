"""Recomputing the merges that lost precision because they lie far from the origin.

A centre is rounded to the size of its coordinates, so a tight group at 1e9 keeps few digits of its
own shape. But a cluster's subtree depends on its own members alone. So each such group is moved to
the origin, a further coordinate that is constant within it keeps it apart from the others, and all
are merged once more. A group must stand well apart, or its members would be in doubt too.
Elsewhere the merges stand, and only their heights are worked out again.
"""

from collections.abc import Callable

import numpy as np

from julei.compute.arrays import Bools, Floats, Ints
from julei.hierarchy.centers import exact_costs
from julei.hierarchy.centers.clusters import CENTERS, Geometry
from julei.hierarchy.merges import Merges, children_of, joined, renamed
from julei.hierarchy.tree import shape

_TINY = 1e-6  # A distance below this share of its coordinates has under ten digits left.
_APART = 0.05  # A cluster stands apart if it is lower than this share of its next merge,
_FAR = 1e-3  # and is far if it is lower than this share of its coordinates.

Merger = Callable[[Floats, Floats], Merges]


def merges(points: Floats, sizes: Floats, merge: Merger, geometry: Geometry) -> Merges:
    """`merge(points, sizes)`, which gives squared distances, corrected for lost digits."""
    found = merge(points, sizes)
    corrected = _corrected(found, points, sizes, merge)
    if corrected is None or geometry.measure != CENTERS:
        return corrected or found
    return exact_costs.recomputed(corrected, points, sizes, geometry)


def _corrected(found: Merges, points: Floats, sizes: Floats, merge: Merger) -> Merges | None:
    """The merges with each far group merged again. None if no centre lost digits."""
    levels = np.maximum.accumulate(found.values)  # The highest merge at or beneath each
    lengths = np.sqrt(levels / sizes.min())
    is_tiny = _is_below(_TINY, lengths, found, points) & (lengths > 0)
    if len(np.unique(found.pairs[is_tiny])) == 2 * is_tiny.sum():  # Pairs involve no centre.
        return None
    children = children_of(found)
    is_inner = _in_groups(children, lengths, is_tiny, _is_below(_FAR, lengths, found, points))
    if not (count := int(is_inner.sum())):
        return found
    rows = np.unique(found.pairs[is_inner])
    top = shape.tops(children, is_inner)[rows]
    _, firsts, groups = np.unique(top, return_index=True, return_inverse=True)
    near, weights = points[rows] - points[rows[firsts]][groups], sizes[rows]
    again = merge(_apart(near, weights, groups), weights)
    again = _corrected(again, near, weights, merge) or again
    inner = renamed(Merges(again.pairs[:count], again.values[:count]), rows)
    both = joined(inner, Merges(found.pairs[~is_inner], found.values[~is_inner]))
    order = np.argsort(
        np.append(np.maximum.accumulate(inner.values), levels[~is_inner]), kind="stable"
    )
    return Merges(both.pairs[order], both.values[order])


def _is_below(share: float, lengths: Floats, found: Merges, points: Floats) -> Bools:
    """Whether each merge is shorter than this share of its coordinates. The lengths ascend."""
    count = int(lengths.searchsorted(share * max(points.max(), -points.min())))
    is_below = np.zeros(len(lengths), np.bool_)
    is_below[:count] = lengths[:count] < share * np.abs(points[found.pairs[:count, 0]]).max(axis=1)
    return is_below


def _in_groups(children: Ints, lengths: Floats, is_tiny: Bools, is_far: Bools) -> Bools:
    """Whether each merge is in a group: a far cluster that stands apart and holds a tiny merge."""
    n = len(children) + 1
    next_length = np.full(2 * n - 1, np.inf)
    next_length[children] = lengths[:, None]
    holds_tiny = shape.totals(children, np.zeros(n), is_tiny.astype(float))[n:] > 0
    return shape.any_above(children, is_far & holds_tiny & (lengths < _APART * next_length[n:]))


def _apart(points: Floats, sizes: Floats, groups: Ints) -> Floats:
    """Add a coordinate so that each group becomes one cluster before two meet, even under Ward."""
    step = 4 * np.linalg.norm(points, axis=1).max() * np.sqrt(sizes.sum() / sizes.min())
    return np.column_stack([points, step * groups])
