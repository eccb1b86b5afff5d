"""Merging only neighbouring runs of rows. With Ward's linkage, this is CONISS (Grimm, 1987).

A run is named by its first row, and queued at its dissimilarity to the run before it. Ward's comes
from the two means, in O(n log n) time for the whole tree; any other from a matrix, in O(n²).
Among ties, the earliest pair merges.
"""

from typing import NamedTuple

import numpy as np

from julei.compute import progress
from julei.compute.arrays import Bools, Floats, Ints
from julei.compute.kernel import inner, kernel
from julei.hierarchy.centers.exact_costs import gap_between_means
from julei.hierarchy.linkage import Recurrence, for_sizes, updated
from julei.hierarchy.matrix.generic import OVERFLOW
from julei.hierarchy.matrix.tournament import first_at_most, key_of, least_key, set_key, tournament
from julei.hierarchy.merges import EQUAL_TOLERANCE, TIE_TOLERANCE, Merges, Outcome, record, room_for
from julei.measure.pairs.pairs import condensed_place
from julei.text.errors import InputError


class _Runs(NamedTuple):
    points: Floats  # (n, v); with no variables where there is a triangle
    offsets: Floats  # From each run's first row to its mean
    triangle: Floats
    size: Floats
    before: Ints  # The neighbouring runs: -1 and n at the ends
    after: Ints


def merges(points: Floats, triangle: Floats, sizes: Floats, recurrence: Recurrence) -> Outcome:
    """From Euclidean points for Ward, or else from a condensed matrix, which is overwritten."""
    n = len(sizes)
    before, after = np.arange(-1, n - 1), np.arange(1, n + 1)
    runs = _Runs(points, np.zeros(points.shape), triangle, sizes.copy(), before, after)
    cost = 50 + 3 * (points.shape[1] or n)
    queue = tournament(_first_keys(runs))
    out, ties = room_for(n - 1), np.zeros(n - 1, np.bool_)
    stride = max(1, 10_000_000 // cost)
    for step in range(0, n - 1, stride):
        progress.report(t"Merging", step / n)
        if not _merge_some(runs, recurrence, queue, out, ties, step, min(n - 1, step + stride)):
            raise InputError(OVERFLOW)
    return Outcome(out, ties)


@kernel
def _first_keys(runs: _Runs) -> Floats:
    keys = np.full(len(runs.size), np.inf)
    for run in range(1, len(keys)):
        keys[run] = _to_previous(runs, run)
    return keys


@inner
def _to_previous(runs: _Runs, run: int) -> float:
    previous, squared = runs.before[run], 0.0
    if len(runs.triangle):
        return runs.triangle[condensed_place(len(runs.size), previous, run)]
    for variable in range(runs.points.shape[1]):
        gap = gap_between_means(runs.points, runs.offsets, previous, run, variable)
        squared += gap * gap
    return 2 * squared / (1 / runs.size[previous] + 1 / runs.size[run])


@kernel
def _merge_some(
    runs: _Runs,
    recurrence: Recurrence,
    queue: Floats,
    out: Merges,
    ties: Bools,
    first: int,
    last: int,
) -> bool:
    """Returns False on overflow."""
    size, n = runs.size, len(runs.size)
    for step in range(first, last):
        least = least_key(queue)
        if not abs(least) < 1e300:
            return False
        later = first_at_most(queue, least + abs(least) * EQUAL_TOLERANCE)
        earlier, following = runs.before[later], runs.after[later]
        record(out, step, earlier, later, key_of(queue, later))
        set_key(queue, later, np.inf)
        ties[step] = least_key(queue) <= least + abs(least) * TIE_TOLERANCE

        share = size[later] / (size[earlier] + size[later])
        for variable in range(runs.points.shape[1]):
            gap = gap_between_means(runs.points, runs.offsets, earlier, later, variable)
            runs.offsets[earlier, variable] += share * gap
        if len(runs.triangle):
            merge = for_sizes(recurrence, size[earlier], size[later])
            _update_triangle(runs, merge, earlier, later)
        size[earlier] += size[later]
        runs.after[earlier] = following
        if following < n:
            runs.before[following] = earlier
            set_key(queue, following, _to_previous(runs, following))
        if earlier > 0:
            set_key(queue, earlier, _to_previous(runs, earlier))
    return True


@inner
def _update_triangle(runs: _Runs, merge: Recurrence, earlier: int, later: int) -> None:
    triangle, n, j = runs.triangle, len(runs.size), 0
    between = triangle[condensed_place(n, earlier, later)]
    while j < n:
        if j != earlier and j != later:
            kept = condensed_place(n, min(j, earlier), max(j, earlier))
            lost = condensed_place(n, min(j, later), max(j, later))
            triangle[kept] = updated(merge, triangle[kept], triangle[lost], between, runs.size[j])
        j = runs.after[j]
