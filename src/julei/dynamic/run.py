"""What every way of updating shares: when to stop, the history, and the last assignment."""

import math
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from julei.compute import progress
from julei.compute.arrays import Floats, Ints
from julei.dynamic.assignment import Assignment, Moves
from julei.dynamic.sample import (
    Sample,
    distances_between,
    filled,
    loss_of,
    smallest_distance,
)


class Limits(NamedTuple):
    max_iter: int
    tol: float = 0.0  # As a share of the smallest distance between the first centres
    patience: float = 0.0  # A search stops once the loss falls by less than this share of itself.


@dataclass(frozen=True, eq=False)
class Fit:
    """A finished run, in the space of the `Sample`."""

    seeds: Floats  # (k, v)
    centers: Floats  # (k, v)
    labels: Ints  # (n,)
    scores: Floats  # (n,): to each row's own centre
    loss: float
    losses: Floats  # (iterations,): before each move
    shifts: Floats  # (iterations, k)
    converged: bool
    reseeded: int = 0


@dataclass(eq=False)
class Run:
    """A run in progress. `centers` may be ahead of those that the rows were assigned to."""

    sample: Sample
    seeds: Floats
    limits: Limits
    losses: list[float] = field(default_factory=list)  # NaN where it was not measured
    falls: list[float] = field(default_factory=list)  # From each loss to the next
    shifts: list[Floats] = field(default_factory=list)
    reseeded: int = 0
    is_stable: bool = False  # The centres are those of their rows, and no row would move.
    is_close: bool = False  # The last shifts were within `tol`.

    def __post_init__(self) -> None:
        self.centers = self.seeds.copy()
        self.assignment = Assignment(self.sample, self.seeds)
        self._small_shift = -1.0
        self._small_fall = (
            self.limits.patience * self.measure() if self.limits.patience else -math.inf
        )
        if self.limits.tol:
            self._small_shift = self.limits.tol * smallest_distance(self.sample.p, self.seeds)

    @property
    def may_go_on(self) -> bool:
        return len(self.shifts) < self.limits.max_iter and not self.is_close

    def measure(self) -> float:
        return loss_of(self.sample, self.assignment.scores())

    def reseed(self) -> Moves:
        moves = self.assignment.reseed(self.assignment.scores())
        self.reseeded += len(moves.rows)
        return moves

    def fill_empty(self) -> Floats:
        """Put the centres of empty clusters on far rows, and assign again. Returns all centres."""
        centers = self.centers.copy()
        while not self.assignment.counts.all():
            rows = self.reseed().rows
            centers[self.assignment.labels[rows]] = filled(self.sample, rows)
            self.assignment.update(centers)
        return centers

    def record(self, centers: Floats, loss: float, fall: float) -> None:
        """One iteration has moved the centres here."""
        self.shifts.append(distances_between(self.sample.p, centers, self.centers))
        self.losses.append(loss)
        self.falls.append(fall)
        self.centers = centers.copy()
        self.is_close = bool(self.shifts[-1].max() <= self._small_shift or fall < self._small_fall)
        progress.report(f"Moving {len(centers):,} centres, iteration {len(self.shifts):,}")

    def assign(self) -> Moves:
        moves = self.assignment.update(self.centers)
        if self.falls:
            self.falls[-1] += moves.gain
        return moves

    def finish(self) -> Fit:
        """The rows must have been assigned to the last centres."""
        final = None
        if not self.assignment.counts.all():
            final, self.centers = self.measure(), self.fill_empty()
            self.is_stable = self.is_close = False
        scores = self.assignment.scores()
        loss = loss_of(self.sample, scores)
        # Adding up from the end takes no differences, so a poor start costs the rest no digits.
        losses, later = np.array(self.losses), loss if final is None else final
        for i in reversed(range(len(losses))):
            later = losses[i] = later + self.falls[i] if math.isnan(losses[i]) else losses[i]
        shifts = np.reshape(self.shifts, (len(losses), len(self.centers)))
        return Fit(
            self.seeds, self.centers, self.assignment.labels, scores, loss, losses, shifts,
            self.is_stable or self.is_close, self.reseeded,
        )  # fmt: skip
