"""Any linkage on a matrix, closest pair first: the generic algorithm of Müllner (2011).

Row i of a condensed matrix holds the dissimilarities to the clusters after i. A queue keeps a lower
bound on each row's least entry, and a row is scanned again only when its bound comes to the front.
Time is O(n²) in practice, and memory 4n² bytes.

Reading along a row vectorises, but each entry of a column is in a new cache line. So a merged
cluster keeps its first row: the more it grows, the shorter its column.

Ties follow SAS. A cluster's number is its first row; among the pairs at the minimum, take the
smallest larger number, then the smallest smaller one: the leftmost such entry, then the topmost.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from julei.compute import progress
from julei.compute.arrays import Bools, Floats, Ints
from julei.compute.kernel import inner, kernel
from julei.compute.lanes import LANES, chosen, lesser, load, lowest, prefetch, spread
from julei.compute.threads import in_blocks
from julei.data.matrix import row_starts
from julei.hierarchy.linkage import Recurrence, for_sizes, updated
from julei.hierarchy.matrix.tournament import (
    first_at_most,
    key_of,
    last_at_most,
    least_key,
    set_key,
    tournament,
)
from julei.hierarchy.merges import EQUAL_TOLERANCE, TIE_TOLERANCE, Merges, Outcome, record, room_for
from julei.text.errors import InputError

OVERFLOW = (
    t"The dissimilarities overflow as the clusters merge. Choose a beta, or Lance-Williams "
    t"constants, nearer to the usual ones."
)
_RUN = 128  # Entries that a search along a row passes at once
_AHEAD = 80  # A column's entries are prefetched so many rows ahead.


class _Matrix(NamedTuple):
    entries: Floats
    origin: Ints  # Where each row would have its column 0
    size: Floats  # 0 once a cluster has merged into an earlier one
    live: NDArray[np.uint32]  # The remaining clusters in ascending order, then leftovers
    queue: Floats
    resume: Ints  # The column at which a row's last search for a tied pair stopped,
    floor: Floats  # and a lower bound on the entries before that
    from_l: Floats  # (n,): room for the column of the later cluster of a merge


def merges(condensed: Floats, sizes: Floats, recurrence: Recurrence) -> Outcome:
    """Merge all clusters. The matrix is overwritten."""
    n = len(sizes)
    matrix = _Matrix(
        condensed, row_starts(n) - np.arange(1, n + 1), sizes.copy(),
        np.arange(n, dtype=np.uint32), np.empty(n), np.zeros(n, np.int64), np.full(n, -np.inf),
        np.zeros(n),
    )  # fmt: skip
    in_blocks(lambda *block: _scan_rows(matrix, *block), n, 4e6 / n, t"Finding neighbours")
    matrix = matrix._replace(queue=tournament(matrix.queue))

    result, ties = room_for(n - 1), np.zeros(n - 1, np.bool_)
    step = 0
    while step < n - 1:
        progress.report(t"Merging", step / n)
        step = _merge_some(matrix, recurrence, result, ties, step)
        if step < 0:
            raise InputError(OVERFLOW)
    return Outcome(result, ties)


@inner
def _least_entry(matrix: _Matrix, row: int, start: int, stop: int) -> float:
    """The least entry of a row between two columns, among the remaining clusters."""
    entries, size = matrix.entries[matrix.origin[row] + start :], matrix.size[start:stop]
    lanes, whole = spread(np.inf), len(size) // LANES * LANES
    for j in range(0, whole, LANES):
        lanes = lesser(chosen(load(size, j) > 0.0, load(entries, j), spread(np.inf)), lanes)
    least = lowest(lanes)
    for j in range(whole, len(size)):
        if size[j] and entries[j] < least:
            least = entries[j]
    return least


@kernel
def _scan_rows(matrix: _Matrix, first: int, last: int) -> None:
    for row in range(first, last):
        matrix.queue[row] = _least_entry(matrix, row, row + 1, len(matrix.size))


@kernel
def _merge_some(
    matrix: _Matrix, recurrence: Recurrence, out: Merges, ties: Bools, step: int
) -> int:
    """Merge for a short time. Returns the next step, or -1 on overflow."""
    n, work = len(matrix.size), 0
    while step < n - 1 and work < 20_000_000:
        work += n
        least = least_key(matrix.queue)
        if _repaired(matrix, first_at_most(matrix.queue, least)):
            continue
        if not abs(least) < 1e300:
            return -1
        equal, close = least + abs(least) * EQUAL_TOLERANCE, least + abs(least) * TIE_TOLERANCE
        earlier, later = _first_pair(matrix, equal)
        between = matrix.entries[matrix.origin[earlier] + later]
        record(out, step, earlier, later, between)
        matrix.entries[matrix.origin[earlier] + later] = np.inf
        ties[step] = _any_at_most(matrix, close)
        _merge(matrix, recurrence, earlier, later, between, n - step)
        step += 1
    return step


@inner
def _repaired(matrix: _Matrix, row: int) -> bool:
    """Set a row's key to its true least entry. Returns whether the key was only a bound."""
    least = _least_entry(matrix, row, row + 1, len(matrix.size))
    is_stale = least != key_of(matrix.queue, row)
    set_key(matrix.queue, row, least)
    return is_stale


@inner
def _any_at_most(matrix: _Matrix, limit: float) -> bool:
    while True:
        row = first_at_most(matrix.queue, limit)
        if row < 0 or not _repaired(matrix, row):
            return row >= 0


@inner
def _first_pair(matrix: _Matrix, limit: float) -> tuple[int, int]:
    """The row and column of the leftmost entry at most `limit`."""
    earlier, later = 0, len(matrix.size)
    for row in range(first_at_most(matrix.queue, limit), last_at_most(matrix.queue, limit) + 1):
        if row >= later:
            break
        if key_of(matrix.queue, row) <= limit:
            column = _first_column(matrix, row, limit, later)
            if column < later:
                earlier, later = row, column
    return earlier, later


@inner
def _first_column(matrix: _Matrix, row: int, limit: float, stop: int) -> int:
    """Where a row first has an entry at most `limit`, if that is before `stop`.

    A tied row is asked at every step until its turn comes, so the search resumes where it can.
    """
    column, floor = matrix.resume[row], matrix.floor[row]
    if floor <= limit:
        column, floor = row + 1, np.inf
    stride = _RUN
    while column < stop:
        least = _least_entry(matrix, row, column, column + stride)
        if least > limit:
            column, floor = column + stride, min(floor, least)
        elif stride == 1:
            break
        else:
            stride = max(1, stride >> 3)
    matrix.resume[row], matrix.floor[row] = column, floor
    return column


@inner
def _merge(
    matrix: _Matrix, recurrence: Recurrence, earlier: int, later: int, between: float, count: int
) -> None:
    """Fold the later cluster into the earlier one."""
    entries, origin, size, live, queue, resume, floor, from_l = matrix
    merge = for_sizes(recurrence, size[earlier], size[later])
    size[earlier], size[later] = size[earlier] + size[later], 0.0
    first, second = _place_of(live[:count], earlier), _place_of(live[:count], later)

    for place in range(second):
        row, ahead = live[place], live[np.uint64(min(place + _AHEAD, second))]
        prefetch(entries, origin[ahead] + later)
        from_l[row] = entries[np.uint64(origin[row] + later)]
        if place < first:
            prefetch(entries, origin[ahead] + earlier)
            at = np.uint64(origin[row] + earlier)
            entries[at] = value = updated(merge, entries[at], from_l[row], between, size[row])
            if value < floor[row] and earlier < resume[row]:
                floor[row] = value
            if value < key_of(queue, row):
                set_key(queue, row, value)

    for start, stop, of_l in (  # The rest lies along the merged cluster's own row.
        (earlier + 1, later, from_l[earlier + 1 :]),
        (later + 1, len(size), entries[origin[later] + later + 1 :]),
    ):
        of_k, sizes = entries[origin[earlier] + start :], size[start:stop]
        for j in range(len(sizes)):
            value = updated(merge, of_k[j], of_l[j], between, sizes[j])
            of_k[j] = value if sizes[j] else 0.0  # Unused entries could turn subnormal, and slow.
    floor[earlier] = -np.inf
    set_key(queue, earlier, -np.inf)  # So that it is scanned next
    set_key(queue, later, np.inf)
    for place in range(second, count - 1):
        live[np.uint64(place)] = live[np.uint64(place + 1)]


@inner
def _place_of(live: NDArray[np.uint32], row: int) -> int:
    """How many of the remaining clusters come before a row."""
    low, high = 0, len(live)
    while low < high:
        middle = (low + high) >> 1
        low, high = (middle + 1, high) if live[middle] < row else (low, middle)
    return low
