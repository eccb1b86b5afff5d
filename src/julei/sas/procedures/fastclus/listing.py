"""What PROC FASTCLUS prints."""

import math
from typing import Any

import numpy as np

from julei.compute.arrays import Floats
from julei.dynamic.rows.sample import smallest_distance
from julei.dynamic.updates.fastclus import Rules
from julei.sas.formats import WHOLE, aligned, as_needed, banded, best, fixed
from julei.sas.language.procstep import Call
from julei.sas.listing import Listing, counting, matrix, numbers, words
from julei.sas.procedures.fastclus.result import Clusters

# What the listing calls the centres and the spread about them, by the p of LEAST=
_TITLES = {
    1.0: ("Medians", "Mean Absolute Deviation"),
    2.0: ("Centroids", "RMS Std Deviation"),
    math.inf: ("Midranges", "Maximum Absolute Deviation"),
}


def show(call: Call, result: Clusters, rules: Rules, omitted: int) -> None:
    options, listing, p = call.options, call.listing, result.sample.p
    middles, spread = _TITLES.get(p, ("Centers", f"Root Mean Power-{p:g} Deviation"))
    between = f"Distance Between Cluster {middles}"
    settings = (
        f"Replace={options.get('replace', 'full').upper()} Radius={options.get('radius', 0):g} "
        f"Maxclusters={options.get('maxclusters', 100)} Maxiter={rules.max_iter}"
    )
    if rules.max_iter > 1:
        settings += f" Converge={rules.converge:g}"
    if "least" in options:
        settings += f" Least={result.sample.p:g}"
    call.heading("The FASTCLUS Procedure", settings)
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
            numbers("Frequency", summary["_FREQ_"], as_needed(summary["_FREQ_"])),
            numbers(spread, summary["_RMSSTD_"], banded),
            numbers("Maximum Distance from Seed to Observation", summary["_RADIUS_"], banded),
            numbers("Nearest Cluster", summary["_NEAR_"], WHOLE),
            numbers(between, summary["_GAP_"], banded),
        ],
    )
    if omitted:
        listing.value("Observations Omitted Due to Missing Values", str(omitted))
    if outside := np.count_nonzero(~result.rows.is_member):
        listing.value("Observations Not Assigned Because of STRICT", str(outside))
    if "summary" not in options:
        _show_variables(listing, result)
    _show_criteria(listing, result, "summary" in options)
    if is_whole:
        if result.sample.p == 2:
            centers, spreads = "Cluster Means", "Cluster Standard Deviations"
        else:
            centers, spreads = f"Cluster {middles}", f"{spread}s from Final Seeds"
        _by_cluster(listing, centers, result.names, result.centers)
        _by_cluster(listing, spreads, result.names, result.spreads)
    if "distance" in options:
        apart = np.where(np.eye(result.k, dtype=bool), np.nan, result.apart)
        _by_cluster(listing, between, range(1, result.k + 1), apart)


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
            *matrix(headings, course.changes, banded),
        ],
    )


def _show_variables(listing: Listing, result: Clusters) -> None:
    statistics = result.by_variable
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


def _show_criteria(listing: Listing, result: Clusters, is_summary: bool) -> None:
    overall = result.overall
    listing.value("Pseudo F Statistic", fixed(2)(overall["PSEUDO_F"]))
    if is_summary:  # Otherwise the table of the variables has it.
        listing.value("Observed Over-All R-Squared", fixed(5)(result.by_variable["RSQ"][-1]))
    listing.value("Approximate Expected Over-All R-Squared", fixed(5)(overall["ERSQ"]))
    listing.value("Cubic Clustering Criterion", fixed(3)(overall["CCC"]))
    listing.say("The two values above are invalid for correlated variables.")
