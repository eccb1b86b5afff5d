"""Any linkage, in true order, on a matrix: the generic algorithm of Müllner (2011).

Row i of a lower triangle holds the dissimilarities to the clusters before i. A queue keeps a lower
bound on each row's least entry, and a row is scanned again only when its bound comes to the front.
Time is O(n²) in practice, and memory 4n² bytes.

Ties follow SAS. A cluster's number is its first row; among the pairs at the minimum, take the
smallest larger number, then the smallest smaller one. That is the first such entry of the triangle.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from julei.compute import progress
from julei.compute.arrays import Bools, Floats, Ints, Position
from julei.compute.kernel import inner, kernel
from julei.compute.threads import in_blocks
from julei.hierarchy.linkage import Recurrence, for_sizes, updated
from julei.hierarchy.merges import EQUAL_TOLERANCE, TIE_TOLERANCE, Merges, Outcome, record, room_for
from julei.hierarchy.tournament import first_at_most, key_of, least_key, set_key, tournament
from julei.text.errors import InputError

OVERFLOW = (
    "The dissimilarities overflow as the clusters merge. Choose a beta, or Lance-Williams "
    "constants, nearer to the usual ones."
)


class _Matrix(NamedTuple):
    triangle: Floats
    size: Floats  # 0 once a cluster has merged into an earlier one
    live: NDArray[np.uint32]  # The remaining clusters in ascending order, then leftovers
    nearest: Ints  # Where each row's least entry was when its key was set
    queue: Floats
    buffers: tuple[Floats, Floats]


def merges(triangle: Floats, sizes: Floats, recurrence: Recurrence) -> Outcome:
    """Merge all clusters. The triangle is overwritten."""
    n = len(sizes)
    matrix = _Matrix(
        triangle,
        sizes.copy(),
        np.arange(n, dtype=np.uint32),
        np.zeros(n, np.int64),
        np.empty(n),
        (np.empty(256), np.empty(256)),
    )
    scan = _scan_rows.sized(n * n / 2)
    in_blocks(lambda *block: scan(matrix, *block), n, 5e5 / n, "Finding neighbours")
    matrix = matrix._replace(queue=tournament(matrix.queue))

    result, ties = room_for(n - 1), np.zeros(n - 1, np.bool_)
    merge = _merge_some.sized(3 * n * n)
    step = 0
    while step < n - 1:
        progress.report("Merging", step / n)
        step = merge(matrix, recurrence, result, ties, step)
        if step < 0:
            raise InputError(OVERFLOW)
    return Outcome(result, ties)


@inner
def row_start(row: Position) -> np.int64:
    """Where a row begins in a lower triangle without its diagonal."""
    return (np.int64(row) * (np.int64(row) - 1)) >> 1


@inner
def entry(row: Position, column: Position) -> np.uint64:
    return np.uint64(row_start(row) + column)


@inner
def _place_of(matrix: _Matrix, row: int, count: int) -> int:
    """How many of the remaining clusters come before a row."""
    low, high = 0, count
    while low < high:
        middle = (low + high) >> 1
        low, high = (middle + 1, high) if matrix.live[middle] < row else (low, middle)
    return low


@inner
def _least_entry(matrix: _Matrix, row: int, count: int) -> float:
    """Scan a row, and note where its least entry is."""
    entries, columns = (
        matrix.triangle[row_start(row) :],
        matrix.live[: _place_of(matrix, row, count)],
    )
    least, nearest = np.inf, 0
    for place in range(len(columns)):
        if entries[columns[place]] < least:
            least, nearest = entries[columns[place]], columns[place]
    matrix.nearest[row] = nearest
    return least


@kernel
def _scan_rows(matrix: _Matrix, first: int, last: int) -> None:
    for row in range(first, last):
        matrix.queue[row] = _least_entry(matrix, row, row + 1)


@kernel
def _merge_some(
    matrix: _Matrix, recurrence: Recurrence, out: Merges, ties: Bools, step: int
) -> int:
    """Merge for a moment. Returns the next step, or -1 on overflow."""
    n, work = len(matrix.size), 0
    while step < n - 1 and work < 5_000_000:
        count = n - step
        work += count
        least = least_key(matrix.queue)
        if not abs(least) < 1e300:
            return -1
        if _repaired(matrix, first_at_most(matrix.queue, least), count):
            continue
        equal, close = least + abs(least) * EQUAL_TOLERANCE, least + abs(least) * TIE_TOLERANCE
        later = _first_row(matrix, equal, count)
        earlier, close_entries = _first_column(matrix, later, equal, close, count)
        set_key(matrix.queue, later, np.inf)
        ties[step] = close_entries > 1 or _first_row(matrix, close, count) >= 0
        record(out, step, earlier, later, matrix.triangle[entry(later, earlier)])
        _merge(matrix, recurrence, earlier, later, count)
        step += 1
    return step


@inner
def _repaired(matrix: _Matrix, row: int, count: int) -> bool:
    """If a row's key is only a bound, make it true."""
    column = matrix.nearest[row]
    if matrix.size[column] and matrix.triangle[entry(row, column)] == key_of(matrix.queue, row):
        return False
    set_key(matrix.queue, row, _least_entry(matrix, row, count))
    return True


@inner
def _first_row(matrix: _Matrix, limit: float, count: int) -> int:
    """The first row with an entry at most `limit`, or -1."""
    while True:
        row = first_at_most(matrix.queue, limit)
        if row < 0 or not _repaired(matrix, row, count):
            return row


@inner
def _first_column(
    matrix: _Matrix, row: int, equal: float, close: float, count: int
) -> tuple[int, int]:
    """A row's first entry at most `equal`, and how many are at most `close`."""
    entries = matrix.triangle[row_start(row) :]
    columns = matrix.live[: _place_of(matrix, row, count)]
    first, close_entries = len(columns), 0
    for place in range(len(columns)):
        if entries[columns[place]] <= close:
            close_entries += 1
            first = min(first, place) if entries[columns[place]] <= equal else first
    return columns[first], close_entries


@inner
def _merge(matrix: _Matrix, recurrence: Recurrence, earlier: int, later: int, count: int) -> None:
    """Fold the later cluster into the earlier one."""
    triangle, size, live, nearest, queue, (from_k, from_l) = matrix
    merge = for_sizes(recurrence, size[earlier], size[later])
    between = triangle[entry(later, earlier)]
    size[earlier], size[later] = size[earlier] + size[later], 0.0
    first, second = _place_of(matrix, earlier, count), _place_of(matrix, later, count)
    for place in range(second, count - 1):
        live[np.uint64(place)] = live[np.uint64(place + 1)]

    least = np.inf
    row_k, row_l = triangle[row_start(earlier) :], triangle[row_start(later) :]
    for place in range(first):  # These entries lie along the merged cluster's own row.
        j = live[place]
        row_k[j] = value = updated(merge, row_k[j], row_l[j], between, size[j])
        if value < least:
            least, nearest[earlier] = value, j
    set_key(queue, earlier, least)

    # These lie down its column, each in a new cache line. A loop that only reads waits for many at
    # once.
    for start in range(first + 1, count - 1, len(from_k)):
        rows = live[start : min(start + len(from_k), count - 1)]
        for i in range(len(rows)):
            other = rows[i]
            from_k[i] = triangle[entry(other, earlier)]
            from_l[i] = triangle[entry(other, later) if other > later else entry(later, other)]
        for i in range(len(rows)):
            value = updated(merge, from_k[i], from_l[i], between, size[rows[i]])
            triangle[entry(rows[i], earlier)] = value
            if value < key_of(queue, rows[i]):
                nearest[rows[i]] = earlier
                set_key(queue, rows[i], value)
