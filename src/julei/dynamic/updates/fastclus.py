"""Batch updates with the rules that only SAS's PROC FASTCLUS has.

Unlike in `kmeans`, a cluster that empties keeps its seed, unless `delete` removes it.
"""

import math
from typing import NamedTuple

import numpy as np

from julei.compute import progress
from julei.compute.arrays import Bools, Floats, Ints, transposed
from julei.compute.threads import serial_blas
from julei.dynamic.assign.assignment import Assignment
from julei.dynamic.centers.means import no_totals
from julei.dynamic.rows.sample import (
    Sample,
    distances_between,
    distances_of,
    loss_of,
    smallest_distance,
)
from julei.dynamic.updates.batch import centers_of
from julei.dynamic.updates.rowwise import join_in_turn
from julei.text.errors import InputError


class Rules(NamedTuple):
    max_iter: int = 1
    converge: float = 0.02  # As a share of the smallest distance between the first seeds
    drift: bool = False  # In a pass before the iterations, a seed follows its running mean.
    delete: float = -1  # Seeds with at most this frequency go, after drifting and each iteration.
    strict: float = math.inf  # A row farther than this from its seed is in no cluster.


class Placed(NamedTuple):
    """Rows at their nearest seeds."""

    nearest: Ints
    scores: Floats
    distances: Floats  # Scaled up for a row with gaps
    is_member: Bools


class Course(NamedTuple):
    """How the iterations went."""

    seeds: Floats  # The final ones
    criteria: list[float]  # Before each move
    changes: Floats  # (iterations, first seeds): relative; NaN once a seed is deleted
    converged: bool


def placed(assignment: Assignment, strict: float) -> Placed:
    sample, scores = assignment.sample, assignment.scores()
    distances = distances_of(sample, scores, np.ones(sample.rows.shape[1]))
    return Placed(assignment.labels, scores, distances, distances <= strict)


def criterion(sample: Sample, rows: Placed) -> float:
    """The p-th root of the mean |x - seed|^p, over the members' values."""
    weights = sample.weights * rows.is_member
    if not weights.any():
        raise InputError("No row is near enough to a seed. Raise `strict=`.")
    loss = loss_of(sample._replace(weights=weights), rows.scores * (weights > 0))
    with serial_blas:
        count = weights @ (~np.isnan(sample.rows)).sum(axis=1)
    return loss if sample.p == math.inf else float(loss / count) ** (1 / sample.p)


def iterate(sample: Sample, seeds: Floats, rules: Rules) -> Course:
    unit, count = smallest_distance(sample.p, seeds), len(seeds)
    alive = np.arange(count)
    if rules.drift:
        seeds, labels = _drifted(sample, seeds)
        alive = _survivors(labels, sample.weights, count, rules)
        seeds = seeds[alive]
    assignment, converged = Assignment(sample, seeds), False
    criteria: list[float] = []
    changes: list[Floats] = []
    while len(criteria) < rules.max_iter and not converged:
        progress.report(t"Moving {len(seeds):,} seeds, iteration {len(criteria) + 1:,}")
        rows = placed(assignment, rules.strict)
        criteria.append(criterion(sample, rows))
        inside = slice(None) if rows.is_member.all() else rows.is_member
        members = sample._replace(rows=sample.rows[inside], weights=sample.weights[inside])
        moved = centers_of(members, rows.nearest[inside], seeds)
        changes.append(np.full(count, np.nan))
        changes[-1][alive] = distances_between(sample.p, moved, seeds) / unit
        kept = _survivors(rows.nearest[inside], members.weights, len(seeds), rules)
        if len(kept) == len(seeds):
            converged = bool(changes[-1][alive].max() <= rules.converge)
            assignment.update(moved)
        else:
            assignment = Assignment(sample, moved[kept])
        seeds, alive = moved[kept], alive[kept]
    return Course(seeds, criteria, np.reshape(changes, (-1, count)), converged)


def _drifted(sample: Sample, seeds: Floats) -> tuple[Floats, Ints]:
    """The seeds and labels after a pass of running means, in which the seeds do not count."""
    columns, labels = transposed(seeds), np.full(len(sample.rows), -1)
    join_in_turn(sample, labels, no_totals(*seeds.shape), columns)
    return transposed(columns), labels


def _survivors(labels: Ints, weights: Floats, k: int, rules: Rules) -> Ints:
    kept = np.flatnonzero(np.bincount(labels, weights, k) > rules.delete)
    if not len(kept):
        raise InputError(t"No cluster has more than {rules.delete:g} rows. Lower `delete=`.")
    return kept
