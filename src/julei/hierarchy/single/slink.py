"""Single linkage from a given matrix, by SLINK (Sibson, 1973): O(n²) time and O(n) memory.

The objects are added from the last to the first, so the matrix is read once, row by row. Object j
stops being the newest of its cluster at `height[j]`, where it joins that of `pointer[j]`.
"""

import numpy as np
from numpy.typing import NDArray

from julei.compute import progress
from julei.compute.arrays import Floats
from julei.compute.kernel import kernel
from julei.data.matrix import row_starts
from julei.hierarchy.merges import Merges, by_value, children_of
from julei.measure.pairs.pairs import condensed_place


def merges(condensed: Floats, n: int) -> Merges | None:
    """The merges, lowest first; or None if ties could make one of them invalid.

    SLINK names two clusters by rows that need not be their nearest pair. So where three clusters
    join at one height, the two that it merges first might be farther apart than that.
    """
    if (few := n // 6) > 100 and not merges(condensed[-few * (few - 1) // 2 :], few):
        return None  # The last sixth of the rows has such ties, so the whole is likely to.
    pointer, height = np.arange(n, dtype=np.uint32), np.full(n, np.inf)
    stride = max(1, 30_000_000 // n)
    for last in range(n - 1, 0, -stride):
        progress.report(t"Linking", (1 - last / n) ** 2)
        _add_objects(condensed, pointer, height, max(0, last - stride), last)
    found = by_value(Merges(np.column_stack([pointer[1:], np.arange(1, n)]), height[1:]))
    earlier, later = found.pairs.T
    is_edge = condensed[row_starts(n)[earlier] + later - earlier - 1] == found.values
    children = children_of(found)
    is_level = np.append(np.full(n, np.nan), found.values)[children] == found.values[:, None]
    is_tied = is_level.any(axis=1)
    is_tied[children[is_level] - n] = True
    return found if is_edge[is_tied].all() else None


@kernel
def _add_objects(
    condensed: Floats, pointer: NDArray[np.uint32], height: Floats, first: int, last: int
) -> None:
    n = len(height)
    nearest = np.empty(n)
    for new in range(last - 1, first - 1, -1):
        row, gaps = condensed[condensed_place(n, new, new + 1) :], nearest[new + 1 :]
        for place in range(len(gaps)):
            gaps[place] = row[place]
        for back in range(len(gaps)):
            j = np.uint64(n - 1 - back)
            gap, level, joined = nearest[j], height[j], pointer[j]
            reach = max(gap, level)  # Writing to a spare place is cheaper than a branch.
            nearest[joined if reach < nearest[joined] else np.uint32(0)] = reach
            if gap <= level:
                height[j], pointer[j] = gap, new
        for back in range(len(gaps)):
            j = np.uint64(n - 1 - back)
            if height[j] >= height[pointer[j]]:
                pointer[j] = new
