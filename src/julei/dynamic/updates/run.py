"""What every way of updating shares: when to stop, the history, and the last assignment."""

import math
from abc import ABC, abstractmethod
from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple, Protocol

import numpy as np

from julei.compute import progress
from julei.compute.arrays import Floats, Ints
from julei.dynamic.assign.assignment import Assignment, Moves
from julei.dynamic.rows.sample import Sample, distances_between, filled, loss_of, smallest_distance
from julei.text.wording import Phrase


class Limits(NamedTuple):
    max_iter: int
    tol: float = 0.0  # As a share of the smallest distance between the first centres
    least_fall: float = 0.0  # Stop once the loss falls by less than this share of its first value.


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
    relocations: tuple[int, ...] = ()  # The iterations, from 1, at which a search moved centres
    estimated: int = 0  # How many of the first iterations used only a sample of the rows
    is_exact: bool = False  # The centres were not searched for, but are the known optimum.


class _HasLoss(Protocol):
    @property
    def loss(self) -> float: ...


def lowest[F: _HasLoss](fits: Iterable[F], margin: float = 1e-12) -> F:
    """The fit with the lowest loss, or the first of those that tie within `margin`."""
    best = None
    for fit in fits:
        if best is None or fit.loss < best.loss * (1 - margin):
            best = fit
        del fit  # Free its arrays before the next is made.
    assert best is not None
    return best


def ending(converged: bool, n_iter: int) -> Phrase:
    if converged:
        return Phrase("Converged at iteration {count:,}.", count=n_iter)
    return Phrase(
        "NOT CONVERGED: stopped at iteration {count:,}, and the rows were assigned to the last "
        "centres. Raise max_iter.",
        count=n_iter,
    )


class BaseRun(ABC):
    """A run in progress, on rows in memory or in a Dask table.

    `centers` may have moved since the rows were last assigned.
    """

    def __init__(self, p: float, seeds: Floats, limits: Limits) -> None:
        """The rows must have been assigned to the seeds."""
        self.p, self.seeds, self.limits, self.centers = p, seeds, limits, seeds.copy()
        self.losses: list[float] = []  # NaN where it was not measured
        self.falls: list[float] = []  # From each loss to the next
        self.shifts: list[Floats] = []
        self.reseeded = 0
        self.is_stable = False  # The centres are those of their rows, and no row would move.
        self.is_close = False  # The last shifts were within `tol`.
        self._small_fall = limits.least_fall * self.measure() if limits.least_fall else -math.inf
        self._small_shift = limits.tol * smallest_distance(p, seeds) if limits.tol else -1.0

    @property
    @abstractmethod
    def has_empty(self) -> bool: ...

    @abstractmethod
    def measure(self) -> float:
        """The loss about the centres that the rows were assigned to."""

    @abstractmethod
    def fill_empty(self) -> Floats:
        """Put the centres of empty clusters on far rows, and assign again. Returns all centres."""

    @abstractmethod
    def outcome(self) -> tuple[Ints, Floats, float]:
        """The labels, the scores and the loss."""

    @property
    def may_go_on(self) -> bool:
        return len(self.shifts) < self.limits.max_iter and not self.is_close

    def record(self, centers: Floats, loss: float, fall: float) -> None:
        """Note an iteration that has moved the centres to `centers`."""
        self.shifts.append(distances_between(self.p, centers, self.centers))
        self.losses.append(loss)
        self.falls.append(fall)
        self.centers = centers.copy()
        self.is_close = bool(self.shifts[-1].max() <= self._small_shift or fall < self._small_fall)
        progress.report(t"Moving {len(centers):,} centres, iteration {len(self.shifts):,}")

    def finish(self) -> Fit:
        """The rows must have been assigned to the last centres."""
        final = None
        if self.has_empty:
            final, self.centers = self.measure(), self.fill_empty()
            self.is_stable = self.is_close = False
        labels, scores, loss = self.outcome()
        # Fill in unmeasured losses backwards by adding the falls. Subtracting would lose digits.
        losses, later = np.array(self.losses), loss if final is None else final
        for i in reversed(range(len(losses))):
            later = losses[i] = later + self.falls[i] if math.isnan(losses[i]) else losses[i]
        shifts = np.reshape(self.shifts, (len(losses), len(self.centers)))
        return Fit(
            self.seeds, self.centers, labels, scores, loss, losses, shifts,
            self.is_stable or self.is_close, self.reseeded,
        )  # fmt: skip


class Run(BaseRun):
    """A run on rows in memory."""

    def __init__(self, sample: Sample, seeds: Floats, limits: Limits) -> None:
        self.sample, self.assignment = sample, Assignment(sample, seeds)
        super().__init__(sample.p, seeds, limits)

    @property
    def has_empty(self) -> bool:
        return not self.assignment.counts.all()

    def measure(self) -> float:
        return self.outcome()[2]

    def outcome(self) -> tuple[Ints, Floats, float]:
        scores = self.assignment.scores()
        return self.assignment.labels, scores, loss_of(self.sample, scores)

    def reseed(self) -> Moves:
        moves = self.assignment.reseed(self.assignment.scores())
        self.reseeded += len(moves.rows)
        return moves

    def fill_empty(self) -> Floats:
        centers = self.centers.copy()
        while self.has_empty:
            rows = self.reseed().rows
            centers[self.assignment.labels[rows]] = filled(self.sample, rows)
            self.assignment.update(centers)
        return centers

    def assign(self) -> Moves:
        moves = self.assignment.update(self.centers)
        if self.falls:
            self.falls[-1] += moves.gain
        return moves
