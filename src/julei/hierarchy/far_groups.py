"""Merging again the clusters that are tiny beside their distance from the origin.

A centre is rounded to the size of its coordinates, so a tight group at 1e9 keeps few digits of its
own shape. But a cluster's subtree depends on its own members alone. So each cluster that stands
after the last such merge is moved to the origin, a further coordinate that is constant within it
keeps it apart from the others, and all are merged once more.
"""

from collections.abc import Callable

import numpy as np

from julei.compute.arrays import Floats, Ints
from julei.hierarchy import shape
from julei.hierarchy.merges import Merges, children_of

_TINY = 1e-6  # A distance below this share of its coordinates has under ten digits left.

Merger = Callable[[Floats, Floats], Merges]


def merges(points: Floats, sizes: Floats, merge: Merger) -> Merges:
    """`merge(points, sizes)`, which gives squared distances in true order, to full precision."""
    return _mended(merge(points, sizes), len(points) - 1, points, sizes, merge)


def _mended(found: Merges, count: int, points: Floats, sizes: Floats, merge: Merger) -> Merges:
    """With the first `count` merges put right."""
    count = _doubtful(found, count, points, sizes.min())
    rows = np.unique(found.pairs[:count])
    if len(rows) == 2 * count:  # They only pair points, which involves no centre.
        return found
    top = shape.tops(children_of(found), np.arange(len(found.values)) < count)[rows]
    _, firsts, groups = np.unique(top, return_index=True, return_inverse=True)
    near, weights = points[rows] - points[rows[firsts]][groups], sizes[rows]
    again = merge(_apart(near, weights, groups), weights)
    again = _mended(again, count, near, weights, merge)
    found.pairs[:count], found.values[:count] = rows[again.pairs[:count]], again.values[:count]
    return found


def _doubtful(found: Merges, count: int, points: Floats, least_size: float) -> int:
    """How many merges there are up to the last that is tiny beside its coordinates."""
    lengths = np.sqrt(np.maximum.accumulate(found.values[:count]) / least_size) / _TINY
    short = int(lengths.searchsorted(max(points.max(), -points.min())))
    is_tiny = lengths[:short] < np.abs(points[found.pairs[:short, 0]]).max(axis=1)
    is_tiny &= lengths[:short] > 0
    return int(np.flatnonzero(is_tiny).max(initial=-1)) + 1


def _apart(points: Floats, sizes: Floats, groups: Ints) -> Floats:
    """So far apart that each group becomes one cluster before any two meet, even under Ward."""
    step = 4 * np.linalg.norm(points, axis=1).max() * np.sqrt(sizes.sum() / sizes.min())
    return np.column_stack([points, step * groups])
