"""Lloyd's update on a Dask table. An iteration sends out the centres, and gathers the sums.

Each Dask block caches its rows' bounds between iterations, but only to save work: a task gets the
former centres as well as the new ones, so a worker without the cache gives the same answer.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

import numpy as np

from julei.compute.arrays import Floats, Ints
from julei.data.on_dask import Part
from julei.dynamic.assign.assignment import Assignment, refill
from julei.dynamic.centers.means import Means, Totals, no_totals
from julei.dynamic.on_dask.problem import BlockProblem, Placing
from julei.dynamic.rows.sample import Sample, filled, loss_of, stacked
from julei.dynamic.updates.run import BaseRun, Limits
from julei.partition.on_dask import SAMPLED, Census


class _Step(NamedTuple):
    totals: Totals
    counts: Ints
    moved: int
    gain: float


class BlockRun(BaseRun):
    """A run that also provides the `Steps`. It keeps labels for only a sample of the rows."""

    def __init__(self, problem: BlockProblem, seeds: Floats, limits: Limits) -> None:
        self._problem, self._assigned = problem, seeds
        self._assign(seeds)
        super().__init__(2.0, seeds, limits)

    @property
    def has_empty(self) -> bool:
        return not self._counts.all()

    def measure(self) -> float:
        return sum(self._problem.gather(_loss, self._assigned))

    def moved(self, centers: Floats) -> tuple[Floats, float]:
        return self._totals.moved(centers)

    def reassign(self) -> bool:
        steps = self._assign(self.centers)
        self.falls[-1] += sum(step.gain for step in steps)
        return any(step.moved for step in steps)

    def refill(self) -> None:
        """Only the sums change here. The Dask blocks relabel their rows once the centres move."""
        far, sources, targets = self._far_rows()
        self._totals.include(Means(far, targets, self.centers).totals)
        self._totals.include(
            Means(far._replace(weights=-far.weights), sources, self.centers).totals
        )

    def fill_empty(self) -> Floats:
        centers = self.centers.copy()
        while self.has_empty:
            far, _, targets = self._far_rows()
            centers[targets] = filled(stacked([far, self._problem.probe.sample]))[: len(targets)]
            self._assign(centers)
        return centers

    def outcome(self) -> tuple[Ints, Floats, float]:
        shares = self._problem.table.shares(SAMPLED)
        blocks = self._problem.gather(_census, self._assigned, each=(shares,))
        censuses, losses, largest = zip(*blocks, strict=True)
        self.space, labels, distances, self.tally = self._problem.gathered(censuses)
        self.distances, self.largest_distances = distances[:, 0], np.max(largest, axis=0)
        return labels, self.distances**2, sum(losses)

    def _assign(self, centers: Floats) -> list[_Step]:
        steps = self._problem.gather(_step, self._assigned, centers)
        self._assigned = centers.copy()
        self._counts: Ints = np.sum([step.counts for step in steps], axis=0)
        self._totals = no_totals(*centers.shape)
        for step in steps:
            self._totals.include(step.totals)
        return steps

    def _far_rows(self) -> tuple[Sample, Ints, Ints]:
        """The rows that go to the empty clusters, with the clusters that they leave and enter."""
        samples, labels, scores = zip(*self._problem.gather(_farthest, self._assigned), strict=True)
        far, targets = stacked(samples), np.concatenate(labels)
        rows, sources, _ = refill(targets, self._counts.copy(), np.concatenate(scores))
        self.reseeded += len(rows)
        return far.only(rows), sources, targets[rows]


@contextmanager
def _assigned(placing: Placing, centers: Floats, part: Part) -> Iterator[tuple[Assignment, Means]]:
    """A Dask block's state. It leaves the cache while in use, in case the task is interrupted."""
    assignment, means = part.cache.pop("assignment", (None, None))
    if assignment is None:
        assignment = Assignment(placing.of(part).sample, centers)
        means = Means(assignment.sample, assignment.labels, centers)
    elif not np.array_equal(assignment.centers, centers):
        means.transfer(assignment.update(centers))
    yield assignment, means
    part.cache["assignment"] = assignment, means


def _step(placing: Placing, former: Floats, centers: Floats, part: Part) -> _Step:
    with _assigned(placing, former, part) as (assignment, means):
        moved, gain = 0, 0.0
        if not np.array_equal(former, centers):
            moves = assignment.update(centers)
            means.transfer(moves)
            moved, gain = len(moves.rows), moves.gain
        return _Step(Totals(*map(np.copy, means.totals)), assignment.counts.copy(), moved, gain)


def _loss(placing: Placing, centers: Floats, part: Part) -> float:
    with _assigned(placing, centers, part) as (assignment, _):
        return loss_of(assignment.sample, assignment.scores())


def _farthest(placing: Placing, centers: Floats, part: Part) -> tuple[Sample, Ints, Floats]:
    """The 2k farthest rows. That is enough, as a cluster takes one or keeps back its only one."""
    with _assigned(placing, centers, part) as (assignment, _):
        sample, scores, count = assignment.sample, assignment.scores(), 2 * len(centers)
        place = max(0, len(scores) - count)
        rows = np.flatnonzero(scores >= np.partition(scores, place)[place])
        rows = np.sort(rows[np.argsort(-scores[rows], kind="stable")[:count]])
        return sample.only(rows), assignment.labels[rows], scores[rows]


def _census(
    placing: Placing, centers: Floats, part: Part, share: int
) -> tuple[Census, float, Floats]:
    """The Dask block's summary, its loss, and its largest distance to each centre."""
    with _assigned(placing, centers, part) as (assignment, _):
        sample, labels, scores = assignment.sample, assignment.labels, assignment.scores()
        distances, largest = placing.of(part).distances(scores), np.zeros(len(centers))
        np.maximum.at(largest, labels, distances)
        census = Census.of(placing.of(part).space, labels, distances[:, None], len(centers), share)
        return census, loss_of(sample, scores), largest
