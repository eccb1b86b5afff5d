"""The passes of adaptive k-means, which found and merge clusters as they visit the rows.

A row farther than R from every centre founds a cluster, and any other joins the nearest. After
each change, the closest two clusters merge for as long as they are nearer than C. Ties go to the
oldest clusters. A pass costs O(n k v).
"""

import math
from typing import NamedTuple

import numpy as np

from julei.compute import progress
from julei.compute.arrays import Bools, Floats, Ints
from julei.compute.kernel import inner, kernel
from julei.compute.lanes import in_whole_lanes
from julei.dynamic.centers.means import Totals, add, no_totals, pool, put_mean
from julei.dynamic.rows.sample import Sample, block_size, filled, scores
from julei.dynamic.updates.rowwise import first_least


class Rule(NamedTuple):
    separation: float  # C
    radius: float  # R
    variable_weights: Floats  # To scale up the distances of rows with gaps


class _Slots(NamedTuple):
    """The clusters, oldest first. A merged or emptied cluster keeps its slot until `_pack`."""

    totals: Totals
    columns: Floats  # (v, slots): the centres; infinite for an empty slot
    sizes: Floats  # (slots,)
    merged_into: Ints  # (slots,): the slot itself, or the one that it was merged into
    has_moved: Bools  # (slots,): the centre may now be too near another


class Passes:
    def __init__(self, sample: Sample, k: int, rule: Rule) -> None:
        self._sample, self._complete, self._rule = sample, filled(sample), rule
        self.labels, self.count = np.full(len(sample.rows), -1), 0
        self._slots = _no_slots(k, sample.rows.shape[1])
        # Under a negative radius, each of the first k rows founds a cluster.
        self._visit_some(0, k, rule._replace(separation=0.0, radius=-1.0))
        if rule.separation:
            while _merge_seeds(sample, self._slots, rule.separation):
                progress.report(t"Merging seeds")

    def centers(self) -> Floats:
        return self._slots.columns[:, : self.count].T.copy()

    def visit(self, row: int) -> None:
        """One pass, from this row on."""
        n = len(self.labels)
        while row < n:
            progress.report(t"Adapting clusters", row / n)
            if self.count == len(self._slots.sizes):
                self._pack()
            last = min(n, row + block_size(self._sample, 3 * len(self._slots.sizes)))
            row = self._visit_some(row, last, self._rule)
        self._pack()

    def _visit_some(self, first: int, last: int, rule: Rule) -> int:
        row, self.count = _visit(
            self._sample, self._complete, self.labels, self._slots, self.count, rule, first, last
        )
        return row

    def _pack(self) -> None:
        """Remove the empty slots, and make room for more clusters."""
        old, merged_into = self._slots, self._slots.merged_into
        while (merged_into != merged_into[merged_into]).any():
            merged_into = merged_into[merged_into]
        kept = np.flatnonzero(old.sizes)
        self.labels = np.append(kept.searchsorted(merged_into), -1)[self.labels]
        self.count, self._slots = len(kept), _no_slots(2 * len(kept) + 64, len(old.columns))
        for new, values in zip(
            (*self._slots.totals, self._slots.columns.T, self._slots.sizes),
            (*old.totals, old.columns.T, old.sizes),
            strict=True,
        ):
            new[: self.count] = values[kept]


def _no_slots(count: int, v: int) -> _Slots:
    columns = np.full((v, count), np.inf)
    return _Slots(
        no_totals(count, v), columns, np.zeros(count), np.arange(count), np.zeros(count, bool)
    )


@kernel
def _visit(
    sample: Sample,
    complete: Floats,
    labels: Ints,
    slots: _Slots,
    count: int,
    rule: Rule,
    first: int,
    last: int,
) -> tuple[int, int]:
    """Returns the next row, and the count of slots in use. It stops early if all are taken."""
    (separation, radius, weights), v = rule, complete.shape[1]
    values, center = np.empty(len(slots.sizes)), np.empty(v)
    for i in range(first, last):
        if count == len(values):
            return i, count
        point, own = sample.rows[i], labels[i]
        while own >= 0 and slots.merged_into[own] != own:
            own = slots.merged_into[own]
        factor = _gap_factor(point, weights) if sample.has_gaps else 1.0
        scores(sample, point, slots.columns, values[: in_whole_lanes(count)])
        best = first_least(values[:count])
        if not count or math.sqrt(values[best] * factor) > radius:
            best, count = count, count + 1
            for j in range(v):
                slots.columns[j, best] = complete[i, j]
        labels[i] = best
        if best != own:
            for slot, change in ((best, sample.weights[i]), (own, -sample.weights[i])):
                if slot >= 0:
                    add(slots.totals, slot, point, change)
                    _resize(slots, slot, change)
            used = values[: in_whole_lanes(count)]
            while separation and _merge_closest(sample, slots, separation, center, used):
                pass
    return last, count


@inner
def _gap_factor(point: Floats, weights: Floats) -> float:
    """Σw / Σw present, as in `distances_of`."""
    total = present = 0.0
    for j in range(len(point)):
        total, present = total + weights[j], present + weights[j] * (point[j] == point[j])
    return total / present


@inner
def _resize(slots: _Slots, slot: int, change: float) -> None:
    slots.sizes[slot] += change
    slots.has_moved[slot] = slots.sizes[slot] > 0
    put_mean(slots.totals, slot, slots.columns[:, slot])
    if not slots.sizes[slot]:
        slots.columns[:, slot] = math.inf


@kernel
def _merge_seeds(sample: Sample, slots: _Slots, separation: float) -> bool:
    center, values = np.empty(len(slots.columns)), np.empty(len(slots.sizes))
    return _merge_closest(sample, slots, separation, center, values)


@inner
def _merge_closest(
    sample: Sample, slots: _Slots, separation: float, center: Floats, values: Floats
) -> bool:
    """Merge the closest pair if it is too near. Only centres that have moved need checking."""
    closest = (math.inf, 0, 0)
    for slot in range(len(values)):
        if slots.has_moved[slot]:
            for j in range(len(center)):
                center[j] = slots.columns[j, slot]
            scores(sample, center, slots.columns, values)
            values[slot] = math.inf
            other = first_least(values)
            pair = (values[other], min(slot, other), max(slot, other))
            slots.has_moved[slot] = math.sqrt(values[other]) < separation
            if slots.has_moved[slot] and pair < closest:
                closest = pair
    _, older, newer = closest
    if older != newer:
        pool(slots.totals, older, slots.totals, newer)
        slots.merged_into[newer] = older
        _resize(slots, older, slots.sizes[newer])
        _resize(slots, newer, -slots.sizes[newer])
    return older != newer
