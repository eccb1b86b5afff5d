"""Lloyd's update (按批修改): assign every row to its nearest centre, then move every centre.

An iteration costs O(n k v) at most, and far less once few rows move. The iteration that finds
nothing to change is counted, as in R, SAS and scikit-learn.
"""

import math
from typing import Protocol

from julei.compute.arrays import Floats, Ints
from julei.dynamic.centers.means import Means
from julei.dynamic.centers.medians import Medians
from julei.dynamic.centers.powers import PowerCenters
from julei.dynamic.rows.sample import Sample
from julei.dynamic.updates.run import BaseRun, Run


def tracker(sample: Sample, labels: Ints, centers: Floats) -> Means | Medians | PowerCenters:
    """The object that keeps these clusters' centres up to date, for the sample's p."""
    if sample.p == 2:
        return Means(sample, labels, centers)
    return (Medians if sample.p == 1 else PowerCenters)(sample, labels, centers)


def centers_of(sample: Sample, labels: Ints, guesses: Floats) -> Floats:
    """The clusters' centres. Where a cluster has no value of a variable, the guess is kept."""
    return tracker(sample, labels, guesses).moved(guesses)[0]


class Steps(Protocol):
    """The steps of Lloyd's update, on rows in memory or in a Dask table."""

    def refill(self) -> None:
        """Give a far row to each empty cluster."""

    def moved(self, centers: Floats) -> tuple[Floats, float]:
        """The clusters' own centres, and how much lower the loss is about them."""

    def reassign(self) -> bool:
        """Give each row the nearest of the run's centres. Says whether any row moved."""


def alternate(run: BaseRun, steps: Steps) -> None:
    while run.may_go_on:
        loss = run.measure() if run.has_empty or run.p not in (1, 2) else math.nan
        if run.is_stable:
            run.record(run.centers, loss, 0.0)
            return
        if run.has_empty:
            steps.refill()
        new, fall = steps.moved(run.centers)
        run.record(new, loss, fall)
        run.is_stable = not steps.reassign()
        if run.is_stable and not run.shifts[-1].any():
            return


def lloyd(run: Run) -> None:
    if run.may_go_on:
        alternate(run, _InMemory(run))


class _InMemory:
    def __init__(self, run: Run) -> None:
        self._run, self._centers = run, tracker(run.sample, run.assignment.labels, run.centers)

    def refill(self) -> None:
        self._centers.transfer(self._run.reseed())

    def moved(self, centers: Floats) -> tuple[Floats, float]:
        return self._centers.moved(centers)

    def reassign(self) -> bool:
        moves = self._run.assign()
        self._centers.transfer(moves)
        return len(moves.rows) > 0
