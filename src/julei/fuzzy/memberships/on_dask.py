"""Fuzzy c-means on a Dask table. An iteration sends the centres out, and brings a `Sweep` back.

No memberships are kept. To see whether any has changed by more than `tol`, each Dask block computes
the former ones again, and stops doing so at the first such change.
"""

from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any

import numpy as np

from julei.compute.arrays import Floats, Ints
from julei.compute.threads import serial_blas
from julei.data.on_dask import Part, lazily
from julei.data.table import Table
from julei.dynamic.on_dask.problem import BlockProblem, Placing
from julei.dynamic.on_dask.seeds import coreset_problem, is_drawn
from julei.dynamic.rows.sample import Sample
from julei.dynamic.starts.choice import Init, start_for
from julei.fuzzy.memberships.iteration import (
    Fit,
    Sweep,
    best_fit,
    converge,
    iterate,
    starts_for,
    sweep,
)
from julei.fuzzy.memberships.partition import FuzzyPartition, crispness, membership_names, method_of
from julei.partition.numbering import appearance_order
from julei.partition.on_dask import SAMPLED, BlockPartition, Census, Classifier
from julei.partition.statistics import ratio
from julei.partition.units import Units

_ROWS_AT_ONCE = 8192


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class FuzzyBlocks(FuzzyPartition, BlockPartition):
    means: Floats  # (2, k, v), weighted by u^m: of the located values, and of the table's own
    crispness: Floats

    @property
    def memberships(self) -> Any:
        """A lazy Dask array; for a Dask DataFrame, a DataFrame with the same index."""
        return lazily(self.data, self.classifier.details_of, self.classifier.details)

    def centers_in(self, units: Units) -> Floats:
        if units is Units.METRIC:
            return self.fit.centers
        return self.means[1 if units is Units.ORIGINAL else 0].copy()

    def _fields_in_order(self, order: Ints) -> dict[str, Any]:
        return super()._fields_in_order(order) | {"means": self.means[:, order]}

    @cached_property
    def _crispness(self) -> Floats:
        return self.crispness


def cmeans_of_blocks(
    problem: BlockProblem,
    k: int,
    init: Init,
    n_init: int | None,
    random: np.random.Generator,
    m: float,
    max_iter: int,
    tol: float,
) -> FuzzyBlocks:
    few, how = coreset_problem(problem, k, random) if is_drawn(init) else (problem.probe, None)
    start = start_for(few, k, init)
    starts = [start.draw(random) for _ in range(start.count(n_init, starts_for(few.sample, k)))]
    seeds = best_fit(few.sample, starts, m, 1000, tol).centers if how else starts[0]
    former = None

    def sweep_about(centers: Floats) -> Sweep:
        nonlocal former
        blocks, former = problem.gather(_sweep, m, tol, former, centers), centers
        return Sweep.of_all(blocks)

    centers, loss, n_iter, converged = converge(sweep_about, seeds, max_iter, tol)
    probe = problem.probe.coordinates
    anchors = np.stack([probe.located[:1], probe.table.values[:1]])
    blocks = problem.gather(_census, m, centers, anchors, each=(problem.table.shares(SAMPLED),))
    censuses, *parts = zip(*blocks, strict=True)
    mass, sums, crisp = (np.sum(each, axis=0) for each in parts)
    space, labels, memberships, tally = problem.gathered(censuses)
    order = np.arange(k) if start.keeps_order else appearance_order(labels, k)
    numbers, means = np.argsort(order), anchors + ratio(sums, mass[:, None])
    classify = partial(_classified, problem.placing, m, centers, order)
    return FuzzyBlocks(
        space=space, assigned=numbers[labels], method=method_of(m),
        fit=Fit(centers[order], memberships[:, order], loss, n_iter, converged), m=m,
        start=how or start.note, data=problem.table.data,
        classifier=Classifier(problem.table.reading, classify, membership_names(k)),
        tally=tally.merged(numbers), means=means[:, order], crispness=crisp,
    )  # fmt: skip


def _sweep(
    placing: Placing, m: float, tol: float, former: Floats | None, centers: Floats, part: Part
) -> Sweep:
    """Once `change` exceeds `tol`, its value means only that."""
    rows, weights, *_ = placing.of(part).sample
    memberships, sweeps = np.zeros((_ROWS_AT_ONCE, len(centers))), []
    change = np.inf if former is None else 0.0
    for first in range(0, len(rows), _ROWS_AT_ONCE):
        some = slice(first, first + _ROWS_AT_ONCE)
        about = partial(sweep, rows[some], weights[some], m, memberships[: len(rows[some])])
        if former is not None and change <= tol:
            about(former)
        sweeps.append(about(centers))
        change = max(change, sweeps[-1].change)
    return Sweep.of_all(sweeps)._replace(change=change)


def _memberships(sample: Sample, m: float, centers: Floats) -> Floats:
    return iterate(sample.rows, sample.weights, centers, m, 0, 0.0).memberships


def _census(
    placing: Placing, m: float, centers: Floats, anchors: Floats, part: Part, share: int
) -> tuple[Census, Floats, Floats, Floats]:
    """The Dask block's summary, Σ u^m, the sums for the weighted means, and its crispness."""
    problem = placing.of(part)
    weights, u = problem.sample.weights, _memberships(problem.sample, m, centers)
    census = Census.of(problem.space, u.argmax(axis=1), u, len(centers), share)
    crisp, arrays = crispness(u, weights), (problem.coordinates.located, part.table.values)
    u **= m
    u *= weights[:, None]
    sums = np.zeros((2, *centers.shape))
    with serial_blas:
        for first in range(0, len(u), 1024):
            rows = slice(first, first + 1024)
            for total, values, anchor in zip(sums, arrays, anchors, strict=True):
                total += u[rows].T @ (values[rows] - anchor)
    return census, u.sum(axis=0), sums, crisp


def _classified(
    placing: Placing, m: float, centers: Floats, order: Ints, table: Table
) -> tuple[Ints, Floats]:
    u = _memberships(placing.problem(table).sample, m, centers)
    return np.argsort(order)[u.argmax(axis=1)], u[:, order]
