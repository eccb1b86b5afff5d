"""`varclus`, and its result."""

from dataclasses import dataclass, replace
from typing import Any, Unpack

import numpy as np
import pandas as pd

from julei.compute.arrays import Floats
from julei.compute.threads import serial_blas
from julei.data.selection import Missing
from julei.measure.distances import Distances
from julei.measure.given import refuse_table_keywords
from julei.measure.keywords import Shared, UnscaledKeywords, documented
from julei.measure.metrics import standard_scores
from julei.measure.similarities import Similarities, similarities_in
from julei.measure.space import space_for
from julei.partition.naming import Names, cluster_column
from julei.partition.numbering import by_first_appearance
from julei.partition.plain import PlainPartition
from julei.partition.statistics import ratio
from julei.text.errors import InputError, check_count, check_number
from julei.text.tables import headed_by_user
from julei.text.wording import Phrase
from julei.variables.splitting import Criteria, Level, Passes, labels_of, levels


@dataclass(frozen=True, eq=False, repr=False)
class VariableClusters(PlainPartition):
    """Clusters of variables, each summed up by one component."""

    levels: tuple[Level, ...]  # The clusters after each split, in SAS's order
    notes: tuple[Phrase, ...]

    @property
    def loss(self) -> float:
        """The variation that the components leave unexplained."""
        return sum(cluster.variation - cluster.explained for cluster in self.levels[-1])

    @property
    def proportion_explained(self) -> float:
        return 1 - self.loss / self.levels[0][0].variation

    def summary(self) -> list[Phrase]:
        explained = Phrase(
            "The components explain {share:.2%} of the variation.", share=self.proportion_explained
        )
        return [self.title(), *self.notes, explained]

    def highlights(self) -> dict[str, pd.DataFrame]:
        tables = self.tables()
        return {key: tables[key] for key in ("members", "clusters", "r2_with_components")}

    def tables(self) -> dict[str, pd.DataFrame]:
        final = tuple(
            sorted(self.levels[-1], key=lambda cluster: self.assigned[cluster.members[0]])
        )
        history = pd.DataFrame(map(_overview, self.levels))
        history.index = pd.RangeIndex(1, len(history) + 1, name="clusters")
        return {
            **super().highlights(),
            **level_tables(final, self.space.objects.shown_names, self.names),
            "history": history,
            "labels": self.labels_table(),
        }


def _fits(level: Level) -> tuple[Floats, Floats, Floats]:
    """Each variable's R² with its own component, the largest with another, and the 1 - R² ratio."""
    squares = np.column_stack([cluster.structure**2 for cluster in level]).clip(max=1)
    is_own = labels_of(level)[:, None] == np.arange(len(level))
    own, other = squares[is_own], np.fmax.reduce(np.where(is_own, np.nan, squares), axis=1)
    return own, other, ratio(1 - own, 1 - other)


def _overview(level: Level) -> dict[str, float]:
    own, _, ratios = _fits(level)
    explained = sum(cluster.explained for cluster in level)
    return {
        "explained": explained,
        "proportion": explained / level[0].matrix.trace(),
        "least_proportion": min(cluster.share for cluster in level),
        "largest_second_eigenvalue": np.fmax.reduce(
            [cluster.second_eigenvalue for cluster in level]
        ),
        "least_r2": own.min(),
        "largest_ratio": np.fmax.reduce(ratios),
    }


def level_tables(
    level: Level, names: pd.Index, cluster_names: Names = None
) -> dict[str, pd.DataFrame]:
    """SAS's tables for one number of clusters."""
    numbers = pd.Index(cluster_names or range(1, len(level) + 1), name="cluster")
    labels = labels_of(level)
    clusters = cluster_column(labels, cluster_names) if cluster_names else labels + 1
    rows = [(len(c.members), c.variation, c.explained, c.share, c.second_eigenvalue) for c in level]
    columns = ["size", "variation", "explained", "proportion", "second_eigenvalue"]
    own, other, ratios = _fits(level)
    fits = pd.DataFrame(
        {"cluster": clusters, "own_r2": own, "next_r2": other, "r2_ratio": ratios}, names
    )
    scoring = np.zeros((len(names), len(level)))
    for place, cluster in enumerate(level):
        scoring[cluster.members, place] = cluster.coefficients
    structure = np.column_stack([cluster.structure for cluster in level])
    matrix = level[0].matrix
    standardized = scoring * np.sqrt(matrix.diagonal())[:, None]
    with serial_blas:
        between = scoring.T @ matrix @ scoring
    return {
        "clusters": pd.DataFrame(rows, numbers, columns),
        "r2_with_components": fits.sort_values("cluster", kind="stable"),
        "scoring_coefficients": headed_by_user(pd.DataFrame(standardized, names, numbers)),
        "structure": headed_by_user(pd.DataFrame(structure, names, numbers)),
        "correlations_of_components": headed_by_user(pd.DataFrame(between, numbers, numbers)),
    }


@documented
def varclus(
    data: Any,
    *,
    max_k: int | None = None,
    max_eigen: float | None = None,
    proportion: float | None = None,
    centroid: bool = False,
    hierarchy: bool = False,
    covariance: bool = False,
    max_iter: int | None = None,
    max_search: int | None = None,
    missing: Missing = "error",
    **keywords: Unpack[UnscaledKeywords],
) -> VariableClusters:
    """Split the variables into clusters that one component each explains, like PROC VARCLUS.

    With no criterion, splitting goes on while a second eigenvalue is above 1; with centroid
    components, while one explains under 75% of its cluster.

    Parameters
    ----------
    data
        Rows by variables, or `Similarities` that hold correlations or covariances.
    max_k
        The most clusters. Given alone, splitting goes on to this number.
    max_eigen
        Split a cluster whose second eigenvalue is above this.
    proportion
        Split a cluster whose component explains less than this share of it.
    centroid
        Use each cluster's plain mean as its component, not its first principal component.
    hierarchy
        Let variables move only between the two halves of a split, so that the levels nest.
    covariance
        Analyse covariances rather than correlations.
    max_iter
        After each split, the most passes that move every variable to its nearest component. By
        default 10, or 1 with centroid components.
    max_search
        After those, the most passes that try each variable in the other clusters. By default, as
        many as help.

    Returns
    -------
    VariableClusters
        A `Partition` of the variables.

    Examples
    --------
    >>> table = {"a": [1, 2, 3, 4], "b": [1, 2, 4, 5], "c": [1, -1, -1, 1], "d": [2, -1, -2, 1]}
    >>> varclus(table).members
    [['a', 'b'], ['c', 'd']]
    """
    shared = Shared(missing=missing, **keywords)
    if isinstance(data, Distances):
        raise InputError("varclus needs data, correlations or covariances, not distances.")
    with shared.job.running(), serial_blas:
        if isinstance(data, Similarities):
            refuse_table_keywords(shared, freq=shared.freq)
            given, deviations = data, np.sqrt(data.values.diagonal())
        else:
            measured = space_for(data, replace(shared, metric="correlation", of="variables"))
            assert measured.coordinates is not None
            table = measured.coordinates.table
            given = similarities_in(measured, "correlation", None)
            deviations = standard_scores(table.values, table.rows.weights)[1]
        space = given.to_distances().space
        space = replace(space, objects=replace(space.objects, of="variables"))
        matrix = given.correlations() * (np.outer(deviations, deviations) if covariance else 1)
        criteria = _criteria(matrix, max_k, max_eigen, proportion, centroid)
        passes = _passes(max_iter, max_search, centroid)
        found = tuple(levels(matrix, criteria, passes, centroid, hierarchy))
    method = Phrase(
        "{components} of {matrix}",
        components=Phrase("centroid components" if centroid else "principal components"),
        matrix=Phrase("covariances" if covariance else "correlations"),
    )
    return VariableClusters(
        space, by_first_appearance(labels_of(found[-1])), method, found, given.notes
    )


def _passes(max_iter: int | None, max_search: int | None, centroid: bool) -> Passes:
    for name, count in (("max_iter", max_iter), ("max_search", max_search)):
        if count is not None and check_number(name, count) < 0:
            raise InputError(t"{name} must be at least 0; got {count}.")
        if count:
            check_count(name, count)
    usual = 1 if centroid else 10
    return Passes(
        usual if max_iter is None else int(max_iter), np.inf if max_search is None else max_search
    )


def _criteria(
    matrix: Floats,
    max_k: int | None,
    max_eigen: float | None,
    proportion: float | None,
    centroid: bool,
) -> Criteria:
    most = len(matrix) if max_k is None else check_count("max_k", max_k, len(matrix), "variables")
    if max_eigen is not None and centroid:
        raise InputError("Centroid components have no eigenvalues. Use `proportion=` or `max_k=`.")
    if max_eigen is not None and check_number("max_eigen", max_eigen) < 0:
        raise InputError(t"max_eigen must be at least 0; got {max_eigen:g}.")
    if proportion is not None and not 0 <= check_number("proportion", proportion) <= 100:
        raise InputError(
            t"proportion must be a share up to 1, or a percentage; got {proportion:g}."
        )
    if max_eigen is None and proportion is None:
        if max_k is not None:
            return Criteria(most, 0.0, 1.0)
        if centroid:
            return Criteria(most, np.inf, 0.75)
        return Criteria(most, matrix.diagonal().mean(), 0.0)
    share = proportion or 0.0
    return Criteria(
        most, np.inf if max_eigen is None else max_eigen, share / 100 if share > 1 else share
    )
