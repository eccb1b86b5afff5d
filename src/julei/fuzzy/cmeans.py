"""`fuzzy_cmeans`, and its result."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal

import numpy as np
import pandas as pd

from julei.compute.arrays import Floats, Ints, frozen
from julei.compute.threads import Job
from julei.data.columns import Columns
from julei.dynamic.problem import problem_for
from julei.dynamic.starts.choice import Init, generator, start_for
from julei.fuzzy.memberships import Fit, iterate
from julei.measure.metrics import Weights
from julei.measure.scaling import Scale
from julei.partition.partition import Partition
from julei.partition.statistics import ratio
from julei.text.errors import InputError, check_choice, check_count, check_number
from julei.text.keywords import documented
from julei.text.wording import Phrase


@dataclass(frozen=True, eq=False, repr=False)
class FuzzyPartition(Partition):
    """Each row belongs to every cluster in some degree. Its label is that of its highest."""

    fit: Fit
    m: float
    start: Phrase

    @cached_property
    def k(self) -> int:
        return len(self.fit.centers)

    @property
    def memberships(self) -> Floats:
        """(rows, k), each row adding up to 1; NaN for a row that was left out."""
        return frozen(self.space.objects.spread_values(self.fit.memberships))

    @property
    def loss(self) -> float:
        """Σ u^m ‖x - c‖²."""
        return self.fit.loss

    @property
    def n_iter(self) -> int:
        return self.fit.n_iter

    @property
    def converged(self) -> bool:
        return self.fit.converged

    @property
    def partition_coefficient(self) -> float:
        """The mean of Σ u²: 1 for crisp clusters, and 1/k for none."""
        return self._mean(self.fit.memberships**2)

    @property
    def partition_entropy(self) -> float:
        """The mean of -Σ u ln u: 0 for crisp clusters, and ln k for none."""
        u = self.fit.memberships
        return abs(self._mean(u * np.log(np.where(u > 0, u, 1))))

    @property
    def xie_beni(self) -> float:
        """The loss per row over the least squared distance between centres. Small is good."""
        centers = self.fit.centers
        gaps = [((centers[:j] - centers[j]) ** 2).sum(axis=1).min() for j in range(1, self.k)]
        return float(ratio(self.loss / self.space.objects.total, min(gaps, default=np.nan)))

    def predict_memberships(self, new: Any) -> Floats:
        """(new rows, k), for these centres."""
        table, values = self.model.located(new)
        rows = self.model.embedding.metric.embed(values, has_gaps=False)
        fit = iterate(rows, table.rows.weights, self.fit.centers, self.m, 0, 0.0)
        return table.rows.spread_values(fit.memberships)

    def findings(self) -> list[Phrase]:
        if self.converged:
            ending = Phrase("Converged at iteration {count:,}.", count=self.n_iter)
        else:
            ending = Phrase(
                "NOT CONVERGED: stopped at iteration {count:,}. Raise max_iter.", count=self.n_iter
            )
        lines = [self.start, ending, *super().findings()]
        if self.k > 1:
            validity = Phrase(
                "Partition coefficient {coefficient:.4f}, Xie-Beni index {index:.4g}.",
                coefficient=self.partition_coefficient,
                index=self.xie_beni,
            )
            lines.append(validity)
            if self.partition_coefficient * self.k < 1.01:
                lines.append(
                    Phrase("All memberships are near 1/k, so the clusters say nothing. Lower m.")
                )
        return lines

    def labels_table(self) -> pd.DataFrame:
        table = super().labels_table()
        names = [f"membership_{cluster}" for cluster in range(1, self.k + 1)]
        return pd.concat([table, pd.DataFrame(self.memberships, table.index, names)], axis=1)

    def typical(self, values: Floats) -> Floats:
        masses = self.fit.memberships**self.m * self.space.objects.weights[:, None]
        return values[0] + ratio(masses.T @ (values - values[0]), masses.sum(axis=0)[:, None])

    @cached_property
    def located_centers(self) -> Floats:
        """Those that the memberships were computed from; for a variable of no weight, its mean."""
        coordinates = self.coordinates("centres")
        stretch = coordinates.embedding.metric.stretch
        if stretch is None:
            return self.fit.centers
        return np.where(
            stretch > 0, ratio(self.fit.centers, stretch), self.typical(coordinates.located)
        )

    def _mean(self, terms: Floats) -> float:
        return float(np.average(terms.sum(axis=1), weights=self.space.objects.freq))


@documented
def fuzzy_cmeans(
    data: Any,
    k: int,
    *,
    m: float = 2.0,
    init: Init = "k-means++",
    n_init: int | None = None,
    max_iter: int = 1000,
    tol: float = 1e-6,
    columns: Columns = None,
    scale: Scale | None = None,
    variable_weights: Weights = None,
    freq: Any = None,
    missing: Literal["error", "drop"] = "error",
    seed: int = 0,
    threads: int | None = None,
    progress: bool | None = None,
) -> FuzzyPartition:
    """Give each row a degree of membership in each of k clusters (模糊C均值).

    Parameters
    ----------
    data
        Rows by variables.
    k
        The number of clusters.
    m
        The fuzzifier, above 1. Near 1 the clusters are crisp.
    init
        The first centres: any start that kmeans takes.
    n_init
        How many random starts to make. By default from 5 on a small table to 1 on a large one.
    max_iter
        The most times that the centres move.
    tol
        Stop once no membership changes by more than this.
    missing
        With missing values: stop with an error, or drop those rows.

    Returns
    -------
    FuzzyPartition
        A `Partition` with `memberships`.

    Examples
    --------
    >>> fuzzy_cmeans([0, 1, 9, 10], 2).memberships[1].round(2).tolist()
    [1.0, 0.0]
    """
    if not 1 < check_number("m", m) < np.inf:
        raise InputError(
            f"m must be above 1 and finite; got {m:g}. For crisp clusters, use kmeans."
        )
    if check_number("tol", tol) < 0:
        raise InputError(f"tol must be at least 0; got {tol:g}.")
    check_choice("missing", missing, ("error", "drop"))
    limits, random = (float(m), check_count("max_iter", max_iter), float(tol)), generator(seed)
    with Job(threads, progress).running():
        problem = problem_for(
            data, 2, columns, scale, variable_weights, freq, missing, borrow=False
        )
        rows, weights = problem.sample.rows, problem.sample.weights
        start = start_for(problem, problem.checked_k("k", k), init)
        count = start.count(n_init, int(np.clip(5e6 / (rows.size * k), 1, 5)))
        best = iterate(rows, weights, start.draw(random), *limits)
        for _ in range(count - 1):
            fit = iterate(rows, weights, start.draw(random), *limits)
            best = fit if fit.loss < best.loss * (1 - 1e-9) else best
    labels: Ints = best.memberships.argmax(axis=1)
    if not start.keeps_order:
        order = pd.unique(np.append(labels, np.arange(k)))
        best = best._replace(centers=best.centers[order], memberships=best.memberships[:, order])
        labels = np.argsort(order)[labels]
    how = Phrase("Start: {start}.", start=start.description)
    return FuzzyPartition(
        problem.space, labels, Phrase("fuzzy c-means (m = {m:g})", m=m), best, float(m), how
    )
