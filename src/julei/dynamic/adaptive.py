"""k-means in which the number of clusters comes out of the run (K, C and R of the lecture notes).

A row farther than R from every centre founds a cluster, and any other joins the nearest. After
each change, the closest two clusters merge for as long as they are nearer than C. Ties go to the
oldest clusters. A pass costs O(n k v).
"""

import hashlib
import math
from dataclasses import dataclass
from typing import Any, NamedTuple, Unpack

import numpy as np
import pandas as pd

from julei.compute import progress as reports
from julei.compute.arrays import Bools, Floats, Ints
from julei.compute.kernel import inner, kernel
from julei.compute.lanes import in_whole_lanes
from julei.dynamic.centers.means import Totals, add, no_totals, pool, put_mean
from julei.dynamic.problem import Problem, problem_for
from julei.dynamic.result import CenteredPartition, partition_of
from julei.dynamic.rows.sample import Sample, block_size, filled, loss_of, own_scores, scores
from julei.dynamic.updates.batch import centers_of
from julei.dynamic.updates.rowwise import first_least
from julei.dynamic.updates.run import Fit, ending
from julei.measure.keywords import (
    Keywords,
    Shared,
    documented,
)
from julei.partition.partition import by_first_appearance
from julei.text.errors import check_count, check_length
from julei.text.wording import Phrase


class _Slots(NamedTuple):
    """The clusters, oldest first. One that has gone keeps its slot until they are packed."""

    totals: Totals
    columns: Floats  # (v, slots): the centres; infinite for a cluster that has gone
    sizes: Floats  # (slots,)
    heir: Ints  # (slots,): the slot itself, or the one that it was merged into
    has_moved: Bools  # (slots,): since it was last seen to be clear of the others


@dataclass(frozen=True, eq=False, repr=False)
class AdaptivePartition(CenteredPartition):
    cluster_counts: Ints  # (n_iter,)

    def _seeds_in_order(self, order: Ints) -> Floats:
        """The seeds are the first K rows, and do not belong to the final clusters."""
        return self.located_seeds

    @property
    def history(self) -> pd.DataFrame:
        """The number of clusters and the loss after each pass."""
        index = pd.RangeIndex(1, self.n_iter + 1, name="iteration")
        return pd.DataFrame({"clusters": self.cluster_counts, "loss": self.losses}, index)


@documented
def adaptive_kmeans(
    data: Any,
    k: int,
    *,
    min_separation: float = 0.0,
    max_radius: float = math.inf,
    max_iter: int = 1000,
    **keywords: Unpack[Keywords],
) -> AdaptivePartition:
    """k-means that merges close clusters and founds new ones for far rows (K, C, R).

    Parameters
    ----------
    data
        Rows by variables.
    k
        How many of the first rows are seeds (K).
    min_separation
        Centres nearer than this merge (C). Distances are Euclidean, after any scaling.
    max_radius
        A row farther than this from every centre founds a cluster (R).
    max_iter
        The most passes over the rows.
    missing
        With missing values: stop with an error, drop those rows, or use the values present.

    Returns
    -------
    A `Partition` like that of `kmeans`. It is not `converged` if the passes went round in a cycle.

    Examples
    --------
    >>> adaptive_kmeans([0, 1, 10, 11, 30], 2, min_separation=3, max_radius=5).labels.tolist()
    [0, 0, 1, 1, 2]
    """
    shared = Shared(**keywords)
    limits = (
        check_length("min_separation", min_separation),
        check_length("max_radius", max_radius),
    )
    check_count("max_iter", max_iter)
    with shared.job.running():
        problem = problem_for(data, shared)
        return _adapted(problem, problem.checked_k("k", k), *limits, max_iter)


def _adapted(
    problem: Problem, k: int, separation: float, radius: float, max_iter: int
) -> AdaptivePartition:
    sample, passes = problem.sample, _Passes(problem.sample, k, separation, radius)
    seen: dict[bytes, int] = {}
    losses: list[float] = []
    counts, period = [], 0
    while not period and len(losses) < max_iter:
        passes.visit(0 if losses else k)
        losses.append(loss_of(sample, own_scores(sample, passes.centers(), passes.labels)))
        counts.append(passes.count)
        labels = by_first_appearance(passes.labels)
        period = len(losses) - seen.setdefault(hashlib.sha256(labels.data).digest(), len(losses))
    centers = centers_of(sample, passes.labels, passes.centers())
    values = own_scores(sample, centers, passes.labels)
    fit = Fit(
        centers, centers, passes.labels, values, losses[-1], np.array(losses),
        np.full((len(losses), len(centers)), np.nan), period == 1,
    )  # fmt: skip
    method = Phrase(
        "adaptive k-means with K = {k:,}, C = {c:g}, R = {r:g}", k=k, c=separation, r=radius
    )
    fields = vars(partition_of(problem, fit, method, [_ending(period, len(losses))])).copy()
    if beyond := int((fields["own_distances"] > radius).sum()):
        note = Phrase("Rows still farther than R from their centres: {count:,}.", count=beyond)
        fields["notes"] += (note,)
    located = sample._replace(rows=problem.coordinates.located)
    fields["located_seeds"] = filled(located, np.arange(k))
    return AdaptivePartition(**fields, cluster_counts=np.array(counts))


def _ending(period: int, count: int) -> Phrase:
    if period == 1:
        return ending(True, count)
    if period:
        return Phrase(
            "NOT CONVERGED: the same clusters come round every {period:,} passes, and these are "
            "those of pass {count:,}. Lower min_separation or raise max_radius.",
            period=period,
            count=count,
        )
    return Phrase("NOT CONVERGED: stopped at iteration {count:,}. Raise max_iter.", count=count)


class _Passes:
    def __init__(self, sample: Sample, k: int, separation: float, radius: float) -> None:
        self._sample, self._whole, self._separation = sample, filled(sample), separation
        self._radius = radius
        self.labels, self.count = np.full(len(sample.rows), -1), k
        self._slots = _no_slots(k, sample.rows.shape[1])
        # Under a negative radius every row founds a cluster.
        self._visit_some(0, k, 0, 0.0, -1.0)
        while separation and _merge_seeds.sized(k * k * sample.rows.shape[1])(
            sample, self._slots, separation
        ):
            reports.report("Merging seeds")

    def centers(self) -> Floats:
        return self._slots.columns[:, : self.count].T.copy()

    def visit(self, row: int) -> None:
        """One pass, from this row on."""
        n = len(self.labels)
        while row < n:
            reports.report("Adapting clusters", row / n)
            if self.count == len(self._slots.sizes):
                self._pack()
            last = min(n, row + block_size(self._sample, 3 * len(self._slots.sizes)))
            row = self._visit_some(row, last, self.count, self._separation, self._radius)
        self._pack()

    def _visit_some(
        self, first: int, last: int, count: int, separation: float, radius: float
    ) -> int:
        visit = _visit.sized(3 * (len(self.labels) - first) * (self.count + 5) * len(self._whole.T))
        row, self.count = visit(
            self._sample,
            self._whole,
            self.labels,
            self._slots,
            count,
            separation,
            radius,
            first,
            last,
        )
        return row

    def _pack(self) -> None:
        """Close up the slots of clusters that have gone, and make room for more."""
        old, heir = self._slots, self._slots.heir
        while (heir != heir[heir]).any():
            heir = heir[heir]
        kept = np.flatnonzero(old.sizes)
        self.labels = np.append(kept.searchsorted(heir), -1)[self.labels]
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
    whole: Floats,
    labels: Ints,
    slots: _Slots,
    count: int,
    separation: float,
    radius: float,
    first: int,
    last: int,
) -> tuple[int, int]:
    """Stops early once every slot is taken. Returns the next row, and the slots in use."""
    v = whole.shape[1]
    values, center = np.empty(len(slots.sizes)), np.empty(v)
    for i in range(first, last):
        if count == len(values):
            return i, count
        point, own, present = sample.rows[i], labels[i], 0
        while own >= 0 and slots.heir[own] != own:
            own = slots.heir[own]
        for value in point:
            present += value == value
        scores(sample, point, slots.columns, values[: in_whole_lanes(count)])
        best = first_least(values[:count])
        if not count or math.sqrt(values[best] * (v / present)) > radius:
            best, count = count, count + 1
            for j in range(v):
                slots.columns[j, best] = whole[i, j]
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
    """Merge one pair, if one is too near. Such a pair has a centre that has moved."""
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
        slots.heir[newer] = older
        _resize(slots, older, slots.sizes[newer])
        _resize(slots, newer, -slots.sizes[newer])
    return older != newer
