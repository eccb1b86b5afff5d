"""PROC FASTCLUS's statistics, as its tables and as its data sets."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from julei.compute.arrays import Floats
from julei.dynamic.fastclus_options import Course, Placed, Rules
from julei.dynamic.sample import Sample, distances_between, smallest_distance
from julei.partition.statistics import cubic_clustering, pseudo_f, ratio
from julei.partition.sums import Moments, moments
from julei.sas.datasets import with_variables
from julei.sas.listing import (
    WHOLE,
    Listing,
    aligned,
    banded,
    best,
    counting,
    fixed,
    matrix,
    numbers,
    words,
)
from julei.sas.procedure import Call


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
        return ratio(self.moments.squares, (self.moments.counts - 1).clip(0))

    @cached_property
    def apart(self) -> Floats:
        """The distances between the means, or under LEAST= between the seeds."""
        centers = self.means if self.sample.p == 2 else self.course.seeds
        table = np.array([distances_between(self.sample.p, centers, x[None]) for x in centers])
        table[np.isnan(centers).all(axis=1)] = np.nan
        return np.maximum(table, table.T)

    @cached_property
    def summary(self) -> dict[str, Floats]:
        rows, has_variance = self.rows, ~np.isnan(self.variances)
        farthest = np.full(self.k, np.nan)
        np.fmax.at(farthest, rows.nearest[rows.is_member], rows.distances[rows.is_member])
        others = np.where(np.isnan(self.apart) | np.eye(self.k, dtype=bool), np.inf, self.apart)
        has_other = np.isfinite(others.min(axis=1))
        return {
            "_FREQ_": np.bincount(rows.nearest, self.sample.weights * rows.is_member, self.k),
            "_RMSSTD_": np.sqrt(ratio(np.nansum(self.variances, axis=1), has_variance.sum(axis=1))),
            "_RADIUS_": farthest,
            "_NEAR_": np.where(has_other, others.argmin(axis=1) + 1, np.nan),
            "_GAP_": np.where(has_other, others.min(axis=1), np.nan),
        }

    @cached_property
    def by_variable(self) -> dict[str, Floats]:
        """Each ends with its value over all variables, from the pooled sums and divisors."""
        counts = self.moments.counts
        n, k = counts.sum(axis=0), (counts > 0).sum(axis=0)
        sums = (self.moments.between, self.moments.squares.sum(axis=0), (n - 1).clip(0), n - k)
        between, within, of_total, of_within = (np.append(each, each.sum()) for each in sums)
        return {
            "STD": np.sqrt(ratio(between + within, of_total)),
            "WITHIN_STD": np.sqrt(ratio(within, of_within)),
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

    def data_set(self, number: str, centers: Floats) -> pd.DataFrame:
        """MEAN= and OUTSEED=."""
        statistics = {number: np.arange(self.k) + 1.0, **self.summary}
        variables = dict(zip(self.names, centers.T, strict=True))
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
            *by_cluster("CENTER", self.means),
            *by_cluster("DISPERSION", np.sqrt(self.variances), self.summary["_RMSSTD_"]),
            *by_cluster("FREQ", counts, self.summary["_FREQ_"]),
        ]
        return pd.DataFrame(rows, columns=["_TYPE_", number, *self.names, "OVER_ALL"])


def show(call: Call, result: Clusters, rules: Rules, omitted: int) -> None:
    options, listing = call.options, call.listing
    call.heading(
        "The FASTCLUS Procedure",
        f"Replace={options.get('replace', 'full').upper()} Radius={options.get('radius', 0):g} "
        f"Maxclusters={options.get('maxclusters', 100)} Maxiter={rules.max_iter}"
        + f" Converge={rules.converge:g}" * (rules.max_iter > 1)
        + f" Least={result.sample.p:g}" * ("least" in options),
    )
    is_whole = not options.keys() & {"short", "summary"}
    if is_whole:
        _by_cluster(listing, "Initial Seeds", result.names, result.first_seeds)
    if rules.max_iter > 1:
        if is_whole:
            _show_iterations(listing, result)
        converged = result.course.converged
        listing.say(f"Convergence criterion is {'satisfied' if converged else 'not satisfied'}.")
    listing.value("Criterion Based on Final Seeds", banded(result.criterion))
    summary = result.summary
    listing.table(
        "Cluster Summary",
        [
            counting("Cluster", result.k),
            numbers("Frequency", summary["_FREQ_"], WHOLE),
            numbers("RMS Std Deviation", summary["_RMSSTD_"], banded),
            numbers("Maximum Distance from Seed to Observation", summary["_RADIUS_"], banded),
            numbers("Nearest Cluster", summary["_NEAR_"], WHOLE),
            numbers("Distance Between Cluster Centroids", summary["_GAP_"], banded),
        ],
    )
    if omitted:
        listing.value("Observations Omitted Due to Missing Values", str(omitted))
    if outside := np.count_nonzero(~result.rows.is_member):
        listing.value("Observations Not Assigned Because of STRICT", str(outside))
    if "summary" not in options:
        _show_statistics(listing, result)
    if is_whole:
        if result.sample.p != 2:
            _by_cluster(listing, "Final Seeds", result.names, result.course.seeds)
        _by_cluster(listing, "Cluster Means", result.names, result.means)
        _by_cluster(listing, "Cluster Standard Deviations", result.names, np.sqrt(result.variances))
    if "distance" in options:
        apart = np.where(np.eye(result.k, dtype=bool), np.nan, result.apart)
        _by_cluster(listing, "Distance Between Cluster Centroids", range(1, result.k + 1), apart)


def _by_cluster(listing: Listing, title: str, names: Any, values: Floats) -> None:
    columns = matrix(names, values, aligned(values, 10))
    listing.table(title, [counting("Cluster", len(values)), *columns])


def _show_iterations(listing: Listing, result: Clusters) -> None:
    course, seeds = result.course, result.first_seeds
    if len(seeds) > 1:
        least = smallest_distance(result.sample.p, seeds)
        listing.value("Minimum Distance Between Initial Seeds", best(8)(least))
    headings = [f"Relative Change {number + 1}" for number in range(len(seeds))]
    listing.table(
        "Iteration History",
        [
            counting("Iteration", len(course.criteria)),
            numbers("Criterion", course.criteria, banded),
            *matrix(headings, course.changes, lambda change: banded(change) if change else "0"),
        ],
    )


def _show_statistics(listing: Listing, result: Clusters) -> None:
    statistics, overall = result.by_variable, result.overall
    listing.table(
        "Statistics for Variables",
        [
            words("Variable", [*result.names, "OVER-ALL"]),
            numbers("Total STD", statistics["STD"], fixed(5)),
            numbers("Within STD", statistics["WITHIN_STD"], fixed(5)),
            numbers("R-Square", statistics["RSQ"], fixed(6)),
            numbers("RSQ/(1-RSQ)", statistics["RSQ_RATIO"], fixed(6)),
        ],
    )
    listing.value("Pseudo F Statistic", fixed(2)(overall["PSEUDO_F"]))
    listing.value("Approximate Expected Over-All R-Squared", fixed(5)(overall["ERSQ"]))
    listing.value("Cubic Clustering Criterion", fixed(3)(overall["CCC"]))
    listing.say("The two values above are invalid for correlated variables.")
