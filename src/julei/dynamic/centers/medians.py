"""The clusters' medians, kept up to date as rows come and go.

Each variable is sorted once. Each cluster has a cursor in that order, at its centre, and knows the
weight of its members below the cursor. A row that moves changes that weight, and the cursor walks
to where it is half again: the cost follows how far the medians move, and not the number of rows.
An even weight gives the midpoint of the two middle values.
"""

from functools import partial
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from julei.compute.arrays import Bools, Floats, Ints
from julei.compute.kernel import inner, kernel
from julei.compute.threads import in_blocks
from julei.dynamic.assign.assignment import Moves
from julei.dynamic.rows.sample import Sample, fetch_move

Narrow = NDArray[np.unsignedinteger[Any]]


class Cursors(NamedTuple):
    """The arrays are (k, v) unless noted."""

    order: NDArray[np.uint32]  # (v, n): the rows by value, missing ones last
    centers: Floats
    position: Ints  # The first place in `order` whose value is not below the centre
    below: Floats  # The weight of the members below the centre
    equal: Floats  # The weight of those at the centre
    present: Floats  # The weight of those that have a value
    is_stale: Bools  # (k,): rows have come or gone


class Medians:
    def __init__(self, sample: Sample, labels: Ints, centers: Floats) -> None:
        self._sample, self._labels = sample, labels
        # The cursors read the labels in random order, so a small type saves cache misses.
        self._narrow: Narrow = labels.astype(np.uint16 if len(centers) < 1 << 16 else np.uint32)
        n, v = sample.rows.shape
        order, position = np.empty((v, n), np.uint32), np.empty(centers.shape, np.int64)

        def sort(first: int, last: int) -> None:
            for j in range(first, last):
                column = sample.rows[:, j].copy()
                column[np.isnan(column)] = np.inf
                order[j] = ranking = column.argsort()
                position[:, j] = column.searchsorted(centers[:, j], sorter=ranking)

        in_blocks(sort, v, 200_000 / n, t"Sorting")
        below, equal, present = np.zeros((3, *centers.shape))
        self._cursors = Cursors(
            order, centers.copy(), position, below, equal, present, np.ones(len(centers), bool)
        )
        _count_rows(sample, labels, self._cursors)

    def transfer(self, moves: Moves) -> None:
        is_stale, self._narrow[moves.rows] = self._cursors.is_stale, self._labels[moves.rows]
        is_stale[moves.sources] = is_stale[self._narrow[moves.rows]] = True
        _transfer(self._sample, self._labels, self._cursors, moves.rows, moves.sources)

    def moved(self, centers: Floats) -> tuple[Floats, float]:
        """The new centres, and how much lower the loss is about them."""
        (k, v), n = centers.shape, len(self._labels)
        task = partial(_walk_all, self._sample, self._narrow, self._cursors)
        falls = in_blocks(task, v, max(2e6 / (n * k), min(v / 4, 2e8 / (n * k))), None)
        self._cursors.is_stale[:] = False
        return self._cursors.centers.copy(), sum(falls)


@inner
def _count(cursors: Cursors, cluster: int, point: Floats, weight: float) -> None:
    center, below = cursors.centers[cluster], cursors.below[cluster]
    equal, present = cursors.equal[cluster], cursors.present[cluster]
    for j in range(len(point)):
        below[j] += weight * (point[j] < center[j])
        equal[j] += weight * (point[j] == center[j])
        present[j] += weight * (point[j] == point[j])


@kernel
def _count_rows(sample: Sample, labels: Ints, cursors: Cursors) -> None:
    for i in range(len(labels)):
        _count(cursors, labels[i], sample.rows[i], sample.weights[i])


@kernel
def _transfer(sample: Sample, labels: Ints, cursors: Cursors, rows: Ints, sources: Ints) -> None:
    for move in range(len(rows)):
        i = rows[move]
        fetch_move(sample, labels, rows, move)
        _count(cursors, sources[move], sample.rows[i], -sample.weights[i])
        _count(cursors, labels[i], sample.rows[i], sample.weights[i])


@kernel
def _walk_all(sample: Sample, labels: Narrow, cursors: Cursors, first: int, last: int) -> float:
    fall = 0.0
    for j in range(first, last):
        for cluster in np.nonzero(cursors.is_stale)[0]:
            below, half = cursors.below[cluster, j], cursors.present[cluster, j] / 2
            if half and not below < half < below + cursors.equal[cluster, j]:
                fall += _walk(sample, labels, cursors, int(cluster), j)
    return fall


@inner
def _member(order: NDArray[np.uint32], labels: Narrow, cluster: int, at: int, step: int) -> int:
    """The first position from `at` on, in one direction, with a member. One must exist."""
    while labels[order[np.uint64(at)]] != cluster:
        at += step
    return at


@inner
def _walk(sample: Sample, labels: Narrow, cursors: Cursors, cluster: int, j: int) -> float:
    """Move one centre from c to the median m. Returns the fall in Σ w |x - centre|.

    That is 2 Σ w |x - c| over the members passed, plus (m - c)(weight above m - weight below).
    """
    order, column, weights = cursors.order[j], sample.rows[:, j], sample.weights
    old, half = cursors.centers[cluster, j], cursors.present[cluster, j] / 2
    at, below, passed = cursors.position[cluster, j], cursors.below[cluster, j], 0.0
    while below >= half:
        at = _member(order, labels, cluster, at - 1, -1)
        below -= weights[order[at]]
        passed -= weights[order[at]] * (column[order[at]] - old)
    at = _member(order, labels, cluster, at, 1)
    while below + weights[order[at]] < half:
        below += weights[order[at]]
        passed += weights[order[at]] * (column[order[at]] - old)
        at = _member(order, labels, cluster, at + 1, 1)
    low = median = column[order[at]]
    fall = 2 * passed + (low - old) * 2 * (half - below)
    if below + weights[order[at]] == half:
        upper = _member(order, labels, cluster, at + 1, 1)
        median = (low + column[order[upper]]) / 2
        if median > low:  # No member lies between the two, so the cursor may bisect.
            below = half
            while upper - at > 1:
                middle = (at + upper) // 2
                at, upper = (middle, upper) if column[order[middle]] < median else (at, middle)
            at = upper
    while at and column[order[at - 1]] == median:
        at -= 1
        below -= weights[order[at]] * (labels[order[at]] == cluster)
    cursors.centers[cluster, j], cursors.position[cluster, j] = median, at
    cursors.below[cluster, j], cursors.equal[cluster, j] = below, 0.0
    while at < len(order) and column[order[at]] == median:
        cursors.equal[cluster, j] += weights[order[at]] * (labels[order[at]] == cluster)
        at += 1
    return fall
