"""`adaptive_kmeans`: k-means that changes the number of clusters as it runs."""

import hashlib
import math
from dataclasses import dataclass
from typing import Any, Unpack

import numpy as np
import pandas as pd

from julei.compute.arrays import Ints
from julei.dynamic.result import CenteredPartition, partition_of
from julei.dynamic.rows.problem import Problem, problem_for
from julei.dynamic.rows.sample import filled, loss_of, own_scores
from julei.dynamic.updates.adaptive import Passes, Rule
from julei.dynamic.updates.batch import centers_of
from julei.dynamic.updates.run import Fit, ending
from julei.measure.keywords import Keywords, Shared, documented
from julei.partition.numbering import by_first_appearance
from julei.text.errors import check_count, check_length
from julei.text.wording import Phrase


@dataclass(frozen=True, eq=False, repr=False)
class AdaptivePartition(CenteredPartition):
    cluster_counts: Ints  # (n_iter,)

    seeds_follow_clusters = False  # They are the first K rows.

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
        With missing values: stop with an error, drop those rows, use the values present, or fill
        in 0, the variable's mean or its median.

    Returns
    -------
    A `Partition` like that of `kmeans`. It is not `converged` if the passes went round in a cycle.

    Examples
    --------
    >>> adaptive_kmeans([0, 1, 10, 11, 30], 2, min_separation=3, max_radius=5).labels.tolist()
    [0, 0, 1, 1, 2]
    """
    shared = Shared(**keywords)
    separation = check_length("min_separation", min_separation)
    radius = check_length("max_radius", max_radius)
    check_count("max_iter", max_iter)
    with shared.job.running():
        problem = problem_for(data, shared)
        rule = Rule(separation, radius, problem.variable_weights)
        return _fit(problem, problem.checked_k("k", k), rule, max_iter)


def _fit(problem: Problem, k: int, rule: Rule, max_iter: int) -> AdaptivePartition:
    sample, passes = problem.sample, Passes(problem.sample, k, rule)
    seen: dict[bytes, int] = {}  # The pass that first gave each partition
    losses: list[float] = []
    counts, period = [], 0  # A period of 1 is convergence, and a longer one is a cycle.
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
    separation, radius, _ = rule
    method = Phrase(t"adaptive k-means with K = {k:,}, C = {separation:g}, R = {radius:g}")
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
            t"NOT CONVERGED: the clusters repeat every {period:,} passes. These are from pass "
            t"{count:,}. Lower min_separation or raise max_radius."
        )
    return Phrase("NOT CONVERGED: stopped at iteration {count:,}. Raise max_iter.", count=count)
