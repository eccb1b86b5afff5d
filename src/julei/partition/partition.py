"""`Partition`: the clusters that every method ends in."""

import copy
from collections.abc import Hashable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self, Unpack, cast

import numpy as np
import pandas as pd

from julei.compute.arrays import Floats, Ints, frozen
from julei.data.objects import for_people, joined
from julei.data.table import Variables
from julei.measure.keywords import (
    Shared,
    SpaceKeywords,
    documented,
)
from julei.measure.metrics import FOR_CATEGORIES
from julei.measure.pairs import formulas
from julei.measure.space import Coordinates, Space
from julei.partition import statistics
from julei.partition.classes import classes_in
from julei.partition.discriminant import Normals
from julei.partition.model import Model, Rule
from julei.partition.readonly import ReadOnly
from julei.partition.representatives import representative
from julei.partition.sums import Moments, moments, squares_from_distances
from julei.text.errors import InputError
from julei.text.result import Result
from julei.text.tables import headed_by_user
from julei.text.wording import Phrase

_MOST_NAMES = 200  # Per cluster, in the table of members; the table of rows has them all.


def by_first_appearance(labels: Ints) -> Ints:
    """Renumber the clusters 0, 1, 2, ... as they first appear. Negative labels become -1."""
    if labels.min() >= 0:
        return pd.factorize(labels)[0]
    numbered = np.full(len(labels), -1)
    numbered[labels >= 0] = pd.factorize(labels[labels >= 0])[0]
    return numbered


def renumbered(labels: Ints, order: Ints) -> Ints:
    """With cluster `order[i]` numbered i. The label -1 stays."""
    return np.append(np.argsort(order), -1)[labels]


def with_labels(centers: pd.DataFrame, variables: Variables) -> pd.DataFrame:
    """A table of centres, with categories and dates in place of their codes."""
    centers = centers.copy()
    for variable, levels in variables.levels.items():
        codes = centers.iloc[:, variable]
        if levels.dtype.kind in "mM":
            centers.isetitem(variable, levels[0] + pd.to_timedelta(codes, unit="s"))
        else:
            whole = codes.round().fillna(-1).astype(int)
            centers.isetitem(variable, pd.Categorical.from_codes(whole, levels))
    return centers


@dataclass(frozen=True, eq=False, repr=False)
class Partition(ReadOnly, Result):
    """Objects in k clusters. Arrays count clusters from 0, and tables from 1."""

    space: Space
    assigned: Ints  # The cluster of each object that took part, or -1
    method: Phrase

    @classmethod
    @documented
    def from_labels(cls, data: Any, labels: Any, **keywords: Unpack[SpaceKeywords]) -> Partition:
        """A partition from your own classes: one label per row, or the name of a column.

        A row whose label is missing or -1 is left out. The keywords are those of `distances`.

        >>> Partition.from_labels([1, 2, 10], ["a", "a", "b"]).centers.tolist()
        [[1.5], [10.0]]
        """
        space, assigned, classes = classes_in(data, labels, Shared(**keywords))
        return _Classes(space, assigned, Phrase("given classes"), classes)

    @cached_property
    def k(self) -> int:
        return int(self.assigned.max()) + 1

    @property
    def labels(self) -> Ints:
        """The cluster of each input row; -1 for a row that was left out."""
        return frozen(self.space.objects.spread(self.assigned))

    @cached_property
    def sizes(self) -> Ints:
        """The number of rows in each cluster, counting frequencies."""
        counts = np.bincount(self.assigned + 1, self.space.objects.freq, self.k + 1)
        return frozen(counts[1:].astype(np.int64))

    @cached_property
    def head_counts(self) -> Ints:
        """The number of objects in each cluster, whatever their frequencies."""
        return frozen(np.bincount(self.assigned + 1, minlength=self.k + 1)[1:])

    @property
    def n_clustered(self) -> int:
        """The number of objects in the clusters, whatever their frequencies."""
        return int(self.head_counts.sum())

    @property
    def members(self) -> list[list[Hashable]]:
        """The names in each cluster. Rows without names go by their positions, from 0."""
        return [self.space.objects.kept_names[rows].tolist() for rows in self.positions]

    @cached_property
    def positions(self) -> list[Ints]:
        """Each cluster's members, among the objects that took part."""
        narrow = self.assigned.astype(np.min_scalar_type(-self.k))  # Which sorts in linear time
        order = frozen(np.argsort(narrow, kind="stable"))
        return np.split(
            order[len(order) - self.head_counts.sum() :], self.head_counts.cumsum()[:-1]
        )

    def assigned_at(self, positions: Ints) -> Ints:
        return self.assigned[positions]

    def first_positions(self, most: int) -> list[Ints]:
        return [rows[:most] for rows in self.positions]

    def listed_members(self, most: int = _MOST_NAMES) -> list[str]:
        """Each cluster's first names as one text, with a count of the others."""
        names, firsts = self.space.objects.shown_names, self.first_positions(most)
        counts = self.head_counts.tolist()
        return [joined(names[rows], most, n) for rows, n in zip(firsts, counts, strict=True)]

    @property
    def representatives(self) -> list[Hashable]:
        """For each cluster of variables, the one with the highest mean r² with the others in it."""
        if self.space.objects.of != "variables":
            raise InputError(
                'Only clusters of variables have representatives: use `of="variables"`.'
            )
        chosen = [representative(self.space, members)[0] for members in self.positions]
        return self.space.objects.kept_names[chosen].tolist()

    @property
    def centers(self) -> Floats:
        """(k, v), in scaled units: means, or the commonest value of a nominal variable."""
        offset = self.coordinates("centres").embedding.offset
        return frozen(self.located_centers + (offset if self.space.objects.of == "rows" else 0))

    @cached_property
    def located_centers(self) -> Floats:
        coordinates = self.coordinates("centres")
        located = coordinates.located
        if coordinates.embedding.metric.traits.angle in (formulas.UNSIGNED, formulas.SINE):
            located = located * self._signs(coordinates)[:, None]
        return frozen(self.typical(located))

    @property
    def within_ss(self) -> Floats:
        """Each cluster's sum of squares about its mean."""
        return frozen(self._squares[0])

    @property
    def between_ss(self) -> float:
        return self._squares[1]

    @property
    def total_ss(self) -> float:
        return self.between_ss + float(self.within_ss.sum())

    @property
    def loss(self) -> float:
        """What the method minimises; for most, the sum of squares within the clusters."""
        return float(self.within_ss.sum())

    @property
    def r2(self) -> float:
        return float(statistics.ratio(self.between_ss, self.total_ss))

    @property
    def pseudo_f(self) -> float:
        within, n = self.within_ss.sum(), self.sizes.sum()
        return float(statistics.pseudo_f(self.between_ss, within, n, self.k))

    @cached_property
    def principal_variances(self) -> Floats | None:
        """The eigenvalues of the covariance matrix of all objects, on which the CCC rests."""
        self.check_unchanged()
        points, weights = self.space.statistics_points, self.space.objects.weights
        return None if points is None else frozen(statistics.principal_variances(points, weights))

    @cached_property
    def model(self) -> Model:
        if self.space.objects.of != "rows":
            raise InputError("These are clusters of variables, so they cannot classify rows.")
        return Model(self.coordinates("a model").embedding, self.located_centers)

    @cached_property
    def model_with_normals(self) -> Model:
        """With what the discriminant rules need, if the rows are numeric and complete."""
        model, coordinates = self.model, self.coordinates("a model")
        if coordinates.table.has_gaps or coordinates.embedding.metric.name in FOR_CATEGORIES:
            return model
        self.check_unchanged()
        weights = self.space.objects.weights
        return replace(
            model, normals=Normals.of(coordinates.located, self.assigned, weights, self.k)
        )

    def predict(self, new: Any, rule: Rule = "nearest") -> Ints:
        """The cluster of each new row. Columns are matched by name, and scaled as the old were.

        `rule` is "nearest", for the nearest centre in this fit's metric; or "linear" or
        "quadratic", for discriminant analysis with the clusters' sizes as priors.
        """
        return (self.model if rule == "nearest" else self.model_with_normals).predict(new, rule)

    def merged(self, groups: Ints, method: Phrase) -> Partition:
        """The same objects in fewer clusters, given the new cluster of each old one, or -1."""
        from julei.partition.merged import Merged  # It is a subclass of this.

        return Merged(self, groups, method)

    def reordered(self, order: Ints) -> Self:
        """The same clusters under other numbers: cluster i of the result is `order[i]` of this.

        >>> Partition.from_labels([1, 2, 10], ["a", "a", "b"]).reordered([1, 0]).labels.tolist()
        [1, 1, 0]
        """
        order = np.asarray(order)
        if order.dtype.kind not in "iu" or sorted(np.atleast_1d(order).tolist()) != [
            *range(self.k)
        ]:
            raise InputError(f"order must list each of the clusters 0 to {self.k - 1:,} once.")
        return cast(Self, copy.replace(self, **self._fields_in_order(order)))

    def _fields_in_order(self, order: Ints) -> dict[str, Any]:
        """The fields that `reordered` changes. A subclass adds those that it holds by cluster."""
        return {"assigned": renumbered(self.assigned, order)}

    def check_unchanged(self) -> None:
        """Refuse to read the rows of a large array that has been edited since the fit."""
        if self.space.coordinates is not None:
            self.space.coordinates.table.check_unchanged()

    def title(self) -> Phrase:
        return Phrase(
            "{count:,} {objects} in {k:,} {clusters}: {method}",
            count=self.n_clustered,
            objects=Phrase(self.space.objects.of),
            k=self.k,
            clusters=Phrase("clusters" if self.k > 1 else "cluster"),
            method=self.method,
        )

    def summary(self) -> list[Phrase]:
        return [self.title(), *self.conventions(), *self.findings()]

    def conventions(self) -> list[Phrase]:
        """The lines of the summary that are about the data, and how they are measured."""
        return [*self.space.notes(), self.space.statistics_note()]

    def findings(self) -> list[Phrase]:
        """The lines of the summary that are about this partition rather than its data."""
        lines = []
        if np.isfinite(self.pseudo_f):
            lines.append(Phrase("R² = {r2:.4f}, pseudo F = {f:.2f}.", r2=self.r2, f=self.pseudo_f))
        is_whole = self.head_counts.sum() == len(self.space)
        return lines if is_whole else [*lines, self.unclustered_note()]

    def unclustered_note(self) -> Phrase:
        names = self.space.objects.shown_names[self.assigned < 0]
        template = "In no cluster ({count:,}): {names}."
        return Phrase(template, count=len(names), names=joined(names, 10))

    def highlights(self) -> dict[str, pd.DataFrame]:
        names = self.space.objects.shown_names
        table = self.by_cluster({"size": self.sizes, "members": self.listed_members()})
        has_correlations = self.space.coordinates is not None or self.space.correlations is not None
        if self.space.objects.of == "variables" and has_correlations:
            chosen, means = zip(
                *(representative(self.space, rows) for rows in self.positions), strict=True
            )
            table.insert(1, "representative", names[list(chosen)])
            table.insert(2, "mean_r2", means)
        return {"members": table}

    def tables(self) -> dict[str, pd.DataFrame]:
        points = self.space.statistics_points
        freedom = (self.sizes - 1) * (1 if points is None else points.shape[1])
        rmsstd = np.sqrt(statistics.ratio(self.within_ss, freedom))
        spreads = self.by_cluster(
            {"size": self.sizes, "within_ss": self.within_ss, "rmsstd": rmsstd}
        )
        tables = {**self.highlights(), "clusters": spreads, **self.center_tables()}
        return tables | self.row_tables()

    def row_tables(self) -> dict[str, pd.DataFrame]:
        """Those with a line for each object. They come last."""
        return {"labels": self.labels_table()}

    def labels_table(self) -> pd.DataFrame:
        objects, numbers = self.space.objects, self.labels + 1
        clusters = pd.arrays.IntegerArray(numbers, numbers == 0)
        return pd.DataFrame({"cluster": clusters}, for_people(objects.names).rename(objects.noun))

    def center_tables(self) -> dict[str, pd.DataFrame]:
        if self.space.coordinates is None or self.space.objects.of != "rows":
            return {}
        table = self.space.coordinates.table
        original = with_labels(self.by_variable(self.typical(table.values)), table.variables)
        if self.space.coordinates.embedding.scaling.name is None:
            return {"centers": original}
        return {"centers": self.by_variable(self.centers), "centers_in_original_units": original}

    def by_cluster(self, columns: Any) -> pd.DataFrame:
        return pd.DataFrame(columns, pd.RangeIndex(1, self.k + 1, name="cluster"))

    def by_variable(self, values: Floats) -> pd.DataFrame:
        names = for_people(self.coordinates("centres").table.variables.names)
        return headed_by_user(self.by_cluster(values).set_axis(names, axis=1))

    def coordinates(self, wanted: str) -> Coordinates:
        if self.space.coordinates is None:
            raise InputError(
                f"No coordinates were given, and {wanted} would need them. "
                "If you have them, use Partition.from_labels(data, labels)."
            )
        return self.space.coordinates

    def _signs(self, coordinates: Coordinates) -> Floats:
        """Under a metric blind to sign, which members to negate so that they do not cancel."""
        points, signs = coordinates.points, np.ones(len(self.assigned))
        if coordinates.table.has_gaps and coordinates.embedding.metric.traits.centered:
            points = points - np.nanmean(points, axis=1, keepdims=True)
        for rows in self.positions:
            leanings = np.linalg.svd(np.nan_to_num(points[rows]), full_matrices=False)[0][:, 0]
            signs[rows] = np.where(leanings * leanings[0] < 0, -1.0, 1.0)
        return signs

    def moments_of(self, values: Floats) -> Moments:
        """By cluster, of a row of values per object that took part."""
        return moments(values, self.assigned, self.space.objects.weights, self.k)

    @cached_property
    def _lent_moments(self) -> list[tuple[Floats, Moments]]:
        """Those that merged partitions have asked for, with the values that they are of."""
        return []

    def typical(self, values: Floats) -> Floats:
        """Per cluster, the mean of each variable, or its commonest value if it is a category."""
        weights, terms = (
            self.space.objects.weights,
            self.coordinates("centres").embedding.metric.terms,
        )
        centers = self.moments_of(values).means.copy()
        for variable in np.flatnonzero(
            (terms == formulas.MISMATCH) | (terms == formulas.ASYMMETRIC)
        ):
            counts = pd.Series(weights).groupby([self.assigned, values[:, variable]]).sum()
            for cluster, value in counts.groupby(level=0).idxmax():
                if cluster >= 0:
                    centers[cluster, variable] = value
        return centers

    @cached_property
    def _squares(self) -> tuple[Floats, float]:
        """Within each cluster, and between them."""
        points, weights = self.space.statistics_points, self.space.objects.weights
        if points is not None:
            sums = self.moments_of(points)
            return sums.squares.sum(axis=1), float(sums.between.sum())
        if not self.space.is_measurable:
            return np.full(self.k, np.nan), np.nan
        squares = self.space.pairs(squared=self.space.euclidean != 2)
        within, total = squares_from_distances(squares, self.assigned, weights, self.k)
        return within, float(total - within.sum()) if self.k > 1 else 0.0


@dataclass(frozen=True, eq=False, repr=False)
class _Classes(Partition):
    """The user's own classes."""

    classes: pd.Index  # The label that each cluster was given

    def _fields_in_order(self, order: Ints) -> dict[str, Any]:
        return super()._fields_in_order(order) | {"classes": self.classes[order]}

    def highlights(self) -> dict[str, pd.DataFrame]:
        tables = super().highlights()
        tables["members"].insert(0, "class", self.classes)
        return tables
