"""The seeds of SAS's PROC FASTCLUS, in one pass over the complete rows. O(n k v).

1. A row becomes a new seed if there is room, and it is farther than the radius from every seed.
2. Otherwise, if it is farther from its nearest seed than the closest two seeds are from each
   other, it replaces the one of those two that is nearer to it or to the other seeds; of equals,
   the later.
3. Otherwise it replaces its nearest seed, if its second nearest is farther from it than that seed
   is from any other.

`replace="part"` skips the third step, and `"none"` the second too. Of equally close pairs of
seeds, the first counts.
"""

import math
from typing import Literal, NamedTuple, get_args

import numpy as np

from julei.compute import memory, progress
from julei.compute.arrays import Floats, Ints
from julei.compute.kernel import inner, kernel
from julei.dynamic.rows.sample import Sample, block_size, distance_of, score
from julei.text.errors import check_choice

Replace = Literal["none", "part", "full"]


class _Seeds(NamedTuple):
    rows: Ints  # (k,)
    between: Floats  # (k, k): scores; infinite on the diagonal and for seeds yet to come
    nearest: Floats  # (k,): the minimum of each row of `between`


def fastclus_rows(sample: Sample, k: int, radius: float = 0.0, replace: Replace = "full") -> Ints:
    """The rows that are seeds, in SAS's order. There may be fewer than k."""
    check_choice("replace", replace, get_args(Replace))
    n = len(sample.rows)
    k = min(k, n)
    memory.require_matrix(k, 8, t"The distances between the seeds", t"Lower `k=`.")
    seeds = _Seeds(np.zeros(k, np.int64), np.full((k, k), np.inf), np.full(k, np.inf))
    steps = get_args(Replace).index(replace)
    count, size = 0, block_size(sample, 8 * k)
    for first in range(0, n, size):
        progress.report(t"Choosing seeds", first / n)
        count = _take(sample, seeds, count, float(radius), steps, first, min(n, first + size))
    return seeds.rows[:count]


@kernel
def _take(
    sample: Sample, seeds: _Seeds, count: int, radius: float, steps: int, first: int, last: int
) -> int:
    values = np.full(len(seeds.rows), np.inf)
    for i in range(first, last):
        if sample.has_gaps and not _is_complete(sample.rows[i]):
            continue
        nearest = 0
        for seed in range(count):
            values[seed] = score(sample.p, sample.rows[i], sample.rows[seeds.rows[seed]])
            nearest = seed if values[seed] < values[nearest] else nearest
        if count < len(values) and (not count or distance_of(sample.p, values[nearest]) > radius):
            slot, count = count, count + 1
        else:
            slot = _replaced(seeds, values[:count], nearest, steps) if steps and count > 1 else -1
        if slot >= 0:
            _put(seeds, slot, i, values[:count])
    return count


@inner
def _is_complete(point: Floats) -> bool:
    gaps = 0
    for value in point:
        gaps += math.isnan(value)
    return not gaps


@inner
def _least_but(values: Floats, skipped: int) -> int:
    """The index of the first minimum, leaving out the index `skipped`."""
    least = 1 if skipped == 0 else 0
    for j in range(len(values)):
        least = j if j != skipped and values[j] < values[least] else least
    return least


@inner
def _replaced(seeds: _Seeds, values: Floats, nearest: int, steps: int) -> int:
    """The seed that a row with these scores replaces, or -1. `steps` counts rules 2 and 3."""
    a = _least_but(seeds.nearest, -1)
    if values[nearest] > seeds.nearest[a]:
        b = _least_but(seeds.between[a], a)
        from_a = min(values[a], seeds.between[a, _least_but(seeds.between[a], b)])
        from_b = min(values[b], seeds.between[b, _least_but(seeds.between[b], a)])
        return a if from_a < from_b else b
    if steps > 1 and values[_least_but(values, nearest)] > seeds.nearest[nearest]:
        return nearest
    return -1


@inner
def _put(seeds: _Seeds, slot: int, row: int, values: Floats) -> None:
    seeds.rows[slot], seeds.nearest[slot] = row, math.inf
    for seed in range(len(values)):
        if seed != slot:
            was_nearest = seeds.between[seed, slot] == seeds.nearest[seed]
            seeds.between[seed, slot] = seeds.between[slot, seed] = values[seed]
            seeds.nearest[slot] = min(seeds.nearest[slot], values[seed])
            seeds.nearest[seed] = min(seeds.nearest[seed], values[seed])
            if was_nearest:
                seeds.nearest[seed] = seeds.between[seed, _least_but(seeds.between[seed], -1)]
