"""The results of dynamic clustering, with the tables that R, SAS and SPSS print."""

import math
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from julei.compute.arrays import Floats, Ints, frozen
from julei.data.objects import for_people
from julei.dynamic.rows.problem import Problem
from julei.dynamic.updates.run import Fit, Limits
from julei.measure.pairs.targets import to_targets
from julei.partition import statistics
from julei.partition.centers import WithCenters
from julei.partition.numbering import appearance_order, renumbered
from julei.partition.squares import WithSquares
from julei.partition.sums import Moments, moments
from julei.partition.tables import by_cluster
from julei.partition.units import Units, coordinates_of
from julei.text.tables import headed_by_user
from julei.text.wording import Phrase

MOST_PAIRED = 2000  # With more clusters, the table of distances between centres is left out.


@dataclass(frozen=True, eq=False)
class Origin:
    """How a run of k-means began: all that is needed to repeat it."""

    problem: Problem
    algorithm: str
    limits: Limits
    seeds: Floats  # (k, v), in the space of the `Sample` and in the run's own order
    is_search: bool  # The clusters come from the default search, not from this one run.


@dataclass(frozen=True, eq=False, repr=False)
class CenteredPartition(WithCenters, WithSquares):
    """Clusters about centres. Its tables are made from sums taken during the fit."""

    p: float
    fitted_centers: Floats  # (k, v), as `Embedding.located` gives them
    located_seeds: Floats  # The same for the first centres
    original_centers: Floats  # (k, v), in the table's own units
    own_distances: Floats  # Of the rows that took part
    moments: Moments  # In the metric's units, for the sums of squares
    fitted_loss: float
    losses: Floats  # (n_iter,): the loss before each move
    shifts: Floats  # (n_iter, k): how far each centre moved
    converged: bool
    notes: tuple[Phrase, ...]
    is_exact: bool = field(default=False, kw_only=True)  # The optimum was found without a start.
    origin: Origin | None = field(default=None, kw_only=True)

    seeds_follow_clusters = True  # Cluster i grew from seed i.

    def _fields_in_order(self, order: Ints) -> dict[str, Any]:
        return super()._fields_in_order(order) | {
            "fitted_centers": self.fitted_centers[order],
            "located_seeds": self._seeds_in_order(order),
            "original_centers": self.original_centers[order],
            "moments": Moments(*(each[order] for each in self.moments)),
            "shifts": self.shifts[:, order],
        }

    def _seeds_in_order(self, order: Ints) -> Floats:
        return self.located_seeds[order] if self.seeds_follow_clusters else self.located_seeds

    def centers_in(self, units: Units) -> Floats:
        if units is Units.METRIC:
            return coordinates_of(self.space).embedding.metric.embed(self.fitted_centers, False)
        return self.original_centers if units is Units.ORIGINAL else self.fitted_centers

    @property
    def initial_centers(self) -> Floats:
        """(k, v), in scaled units."""
        return frozen(self.located_seeds + coordinates_of(self.space).embedding.offset)

    @property
    def loss(self) -> float:
        """Σ|x - centre|^p over the values present; for p = ∞, the largest |x - centre|."""
        return self.fitted_loss

    @property
    def n_iter(self) -> int:
        return len(self.losses)

    @property
    def distances(self) -> Floats:
        """From each input row to its centre; NaN for a row that was left out."""
        return frozen(self.space.objects.spread_values(self.own_distances))

    @property
    def largest_distances(self) -> Floats:
        """From each centre to the farthest of its rows."""
        return frozen(np.array([self.own_distances[rows].max() for rows in self.positions]))

    @property
    def center_distances(self) -> Floats:
        """(k, k), between the centres."""
        metric, points = coordinates_of(self.space).embedding.metric, self.centers_in(Units.METRIC)
        return frozen(to_targets(points, points, metric.formula(False)))

    @property
    def history(self) -> pd.DataFrame:
        """Per iteration, the loss before the centres moved, and how far each did."""
        shifts = {f"shift_{cluster + 1}": values for cluster, values in enumerate(self.shifts.T)}
        index = pd.RangeIndex(1, self.n_iter + 1, name="iteration")
        return pd.DataFrame({"loss": self.losses, **shifts}, index)

    @property
    def _squares(self) -> tuple[Floats, float]:
        return self.moments.squares.sum(axis=1), float(self.moments.between.sum())

    def conventions(self) -> list[Phrase]:
        lines = super().conventions()
        if self.space.has_gaps:
            lines[len(self.space.notes())] = Phrase(
                "Sums of squares are those of the values that are present."
            )
        return lines

    def findings(self) -> list[Phrase]:
        if self.p == math.inf:
            loss = Phrase("Loss, the largest |x - centre|: {loss:.6g}.", loss=self.loss)
        else:
            loss = Phrase("Loss, Σ|x - centre|^{p:g}: {loss:.6g}.", p=self.p, loss=self.loss)
        return [*self.notes, loss, *super().findings()]

    def highlights(self) -> dict[str, pd.DataFrame]:
        return {**super().highlights(), **self._center_tables()}

    def _details(self) -> dict[str, pd.DataFrame]:
        tables = super()._details()
        clusters = tables["clusters"]
        freedom = self.moments.counts - 1
        variances = (self.moments.squares / np.maximum(freedom, 1)).sum(axis=1)
        clusters["rmsstd"] = np.sqrt(statistics.ratio(variances, (freedom > 0).sum(axis=1)))
        clusters["largest_distance"] = self.largest_distances
        if 1 < self.k <= MOST_PAIRED:
            between = self.center_distances
            others = between + np.diag(np.full(self.k, np.inf))
            clusters["nearest_cluster"] = clusters.index[others.argmin(axis=1)]
            clusters["distance_to_nearest"] = others.min(axis=1)
            tables["center_distances"] = headed_by_user(
                self.named(by_cluster(between)).set_axis(clusters.index.tolist(), axis=1)
            )
        tables["variables"] = self._variables_table()
        if not self.is_exact:
            numbers = pd.RangeIndex(1, len(self.located_seeds) + 1, name="cluster")
            seeds = pd.DataFrame(self.initial_centers, numbers, tables["centers"].columns)
            seeds = self.named(seeds) if self.seeds_follow_clusters else seeds
            tables["initial_centers"] = headed_by_user(seeds)
        if self.n_iter and not self.is_exact:
            tables["iterations"] = self.history
        return tables

    def labels_table(self) -> pd.DataFrame:
        return super().labels_table().assign(distance=self.distances)

    def _variables_table(self) -> pd.DataFrame:
        """F is descriptive, not a test, since the clusters were chosen to make it large."""
        counts, within = self.moments.counts, self.moments.squares.sum(axis=0)
        n, k, between = counts.sum(axis=0), (counts > 0).sum(axis=0), self.moments.between
        names = for_people(coordinates_of(self.space).table.variables.names)
        if self.space.axes:
            names = pd.Index([f"F{number}" for number in range(1, self.space.axes.count + 1)])
        columns = {
            "total_std": np.sqrt(statistics.ratio(between + within, n - 1)),
            "within_std": np.sqrt(statistics.ratio(within, n - k)),
            "between_ss": between,
            "within_ss": within,
            "r2": statistics.ratio(between, between + within),
            "descriptive_f": statistics.pseudo_f(between, within, n, k),
        }
        return pd.DataFrame(columns, names.rename("variable"))


def partition_of(
    problem: Problem,
    fit: Fit,
    method: Phrase,
    notes: list[Phrase],
    keeps_order: bool = False,
    origin: Origin | None = None,
) -> CenteredPartition:
    """The clusters are renumbered by first appearance, unless `keeps_order`."""
    space, sample, coordinates = problem.space, problem.sample, problem.coordinates
    k, labels = len(fit.centers), fit.labels
    order: Any = slice(None)
    if not keeps_order:
        order = appearance_order(labels, k)
        labels = renumbered(labels, order)
    centers = problem.located(fit.centers[order], labels)
    distances, scaling = problem.distances(fit.scores), coordinates.embedding.scaling
    if not scaling.is_linear:
        original = problem.centers_in(coordinates.table.values, labels, k)
    else:
        original = scaling.restored(centers)
    # Cache these now: a large input is not copied, and the user may edit it later.
    _ = space.constant_variables, space.dominant_variable
    return CenteredPartition(
        space, labels, method, sample.p, centers, problem.located(fit.seeds[order]),
        original, distances, moments(sample.rows, labels, sample.weights, k), fit.loss,
        fit.losses, fit.shifts[:, order], fit.converged, tuple(notes), is_exact=fit.is_exact,
        origin=origin,
    )  # fmt: skip
