"""PROC FASTCLUS's statistics, and the data sets that hold them."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from julei.compute.arrays import Floats
from julei.dynamic.rows.sample import Sample, distances_between
from julei.dynamic.updates.batch import centers_of
from julei.dynamic.updates.fastclus import Course, Placed
from julei.partition.statistics import cubic_clustering, pseudo_f, ratio
from julei.partition.sums import Moments, moments
from julei.sas.language.datasets import with_variables


def _variance(squares: Floats, freedom: Floats) -> Floats:
    """The variance, or NaN without degrees of freedom, as when frequencies add up to 1."""
    return np.where(freedom > 1e-9, ratio(squares, freedom), np.nan)


@dataclass(frozen=True, eq=False)
class Clusters:
    names: list[str]
    sample: Sample
    first_seeds: Floats
    course: Course
    rows: Placed  # At the last seeds
    criterion: float

    @property
    def k(self) -> int:
        return len(self.course.seeds)

    @cached_property
    def moments(self) -> Moments:
        labels = np.where(self.rows.is_member, self.rows.nearest, -1)
        return moments(self.sample.rows, labels, self.sample.weights, self.k)

    @property
    def means(self) -> Floats:
        return self.moments.means

    @cached_property
    def variances(self) -> Floats:
        return _variance(self.moments.squares, self.moments.counts - 1)

    @cached_property
    def centers(self) -> Floats:
        """The final clusters' means or, under LEAST=, their medians, midranges or other centres."""
        if self.sample.p == 2:
            return self.means
        inside = np.flatnonzero(self.rows.is_member)
        centers = centers_of(self.sample.only(inside), self.rows.nearest[inside], self.course.seeds)
        return np.where(self.moments.counts > 0, centers, np.nan)

    @cached_property
    def spreads(self) -> Floats:
        """By cluster and variable: the standard deviation, or its like for another LEAST=p.

        That is the p-th root of Σ|x - seed|^p / (n - 1), or for MAX the largest |x - seed|.
        """
        p, rows = self.sample.p, self.rows
        if p == 2:
            return np.sqrt(self.variances)
        members = self.sample.only(np.flatnonzero(rows.is_member))
        labels = rows.nearest[rows.is_member]
        gaps = np.abs(members.rows - self.course.seeds[labels])
        largest, sums = np.full_like(self.means, np.nan), np.zeros_like(self.means)
        np.fmax.at(largest, labels, gaps)
        if p == math.inf:
            return largest
        shares = np.nan_to_num(ratio(gaps, largest[labels]))  # So that no power overflows.
        np.add.at(sums, labels, members.weights[:, None] * shares**p)
        return largest * _variance(sums, self.moments.counts - 1) ** (1 / p)

    @cached_property
    def pooled_spreads(self) -> Floats:
        """By cluster: the p-th root of the mean p-th power of its variables' spreads."""
        p, largest = self.sample.p, np.fmax.reduce(self.spreads, axis=1)
        if p == math.inf:
            return largest
        sums = np.nansum(ratio(self.spreads, largest[:, None]) ** p, axis=1)
        return largest * ratio(sums, (~np.isnan(self.spreads)).sum(axis=1)) ** (1 / p)

    @cached_property
    def apart(self) -> Floats:
        """The distances between the centres."""
        centers = self.centers
        table = np.array([distances_between(self.sample.p, centers, x[None]) for x in centers])
        table[np.isnan(centers).all(axis=1)] = np.nan
        return np.maximum(table, table.T)

    @cached_property
    def summary(self) -> dict[str, Floats]:
        rows = self.rows
        farthest = np.full(self.k, np.nan)
        np.fmax.at(farthest, rows.nearest[rows.is_member], rows.distances[rows.is_member])
        others = np.where(np.isnan(self.apart) | np.eye(self.k, dtype=bool), np.inf, self.apart)
        has_other = np.isfinite(others.min(axis=1))
        return {
            "_FREQ_": np.bincount(rows.nearest, self.sample.weights * rows.is_member, self.k),
            "_RMSSTD_": self.pooled_spreads,
            "_RADIUS_": farthest,
            "_NEAR_": np.where(has_other, others.argmin(axis=1) + 1, np.nan),
            "_GAP_": np.where(has_other, others.min(axis=1), np.nan),
        }

    @cached_property
    def by_variable(self) -> dict[str, Floats]:
        """Statistics for each variable, and then one for all, from the pooled sums and divisors."""
        counts = self.moments.counts
        n, k = counts.sum(axis=0), (counts > 0).sum(axis=0)
        sums = (self.moments.between, self.moments.squares.sum(axis=0), (n - 1).clip(0), n - k)
        between, within, of_total, of_within = (np.append(each, each.sum()) for each in sums)
        return {
            "STD": np.sqrt(_variance(between + within, of_total)),
            "WITHIN_STD": np.sqrt(_variance(within, of_within)),
            "RSQ": ratio(between, between + within),
            "RSQ_RATIO": np.where(within > 0, ratio(between, within), np.nan),
        }

    @cached_property
    def overall(self) -> dict[str, float]:
        sizes, r2 = self.summary["_FREQ_"], self.by_variable["RSQ"][-1:]
        n, k = sizes.sum(), np.count_nonzero(sizes)
        variances = np.nan_to_num(self.by_variable["STD"][:-1]) ** 2
        (expected,), (ccc,) = cubic_clustering(variances, n, np.array([k]), r2)
        return {"PSEUDO_F": float(pseudo_f(r2, 1 - r2, n, k)[0]), "ERSQ": expected, "CCC": ccc}

    def data_set(self, number: str, freq: str | None) -> pd.DataFrame:
        """MEAN= and OUTSEED=. The sizes keep the FREQ variable's name, unless that is taken."""
        renamed = {} if self.sample.p == 2 else {"_RMSSTD_": "_SCALE_"}
        if freq and freq.lower() not in map(str.lower, [number, *self.names, *self.summary]):
            renamed["_FREQ_"] = freq
        summary = {renamed.get(name, name): values for name, values in self.summary.items()}
        statistics = {number: np.arange(self.k) + 1.0, **summary}
        variables = dict(zip(self.names, self.centers.T, strict=True))
        return pd.DataFrame(with_variables(statistics, variables))

    def statistics_data_set(self, number: str) -> pd.DataFrame:
        """OUTSTAT=."""
        blank, counts = np.full(len(self.names), np.nan), self.moments.counts
        grand = ratio(np.nansum(counts * self.means, axis=0), counts.sum(axis=0))

        def by_cluster(kind: str, values: Floats, overall: Any = np.nan) -> list[list[Any]]:
            ends = np.broadcast_to(overall, len(values))
            return [[kind, i + 1, *values[i], ends[i]] for i in range(len(values))]

        rows = [
            *by_cluster("INITIAL", self.first_seeds),
            ["CRITERION", np.nan, *blank, self.criterion],
            ["MEAN", np.nan, *grand, np.nan],
            *([kind, np.nan, *values] for kind, values in self.by_variable.items()),
            *([kind, np.nan, *blank, value] for kind, value in self.overall.items()),
            *by_cluster("SEED", self.course.seeds),
            *by_cluster("CENTER", self.centers),
            *by_cluster("DISPERSION", self.spreads, self.pooled_spreads),
            *by_cluster("FREQ", counts, self.summary["_FREQ_"]),
        ]
        return pd.DataFrame(rows, columns=["_TYPE_", number, *self.names, "OVER_ALL"])
