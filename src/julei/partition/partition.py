"""`Partition`: the clusters that every method ends in.

The base class knows only who is in which cluster. A kind of partition adds the parts that make
sense for it: `WithCenters`, `WithSquares`, both, or neither.
"""

import copy
from abc import abstractmethod
from collections.abc import Hashable, Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, ClassVar, Self, Unpack, cast

import numpy as np
import pandas as pd

from julei.compute.arrays import Ints, frozen
from julei.data.objects import for_people, joined
from julei.measure.keywords import Shared, SpaceKeywords, documented
from julei.measure.space import Space
from julei.partition.classes import classes_in
from julei.partition.model import Model, Rule
from julei.partition.naming import Names, checked_names, cluster_column
from julei.partition.numbering import renumbered
from julei.partition.readonly import ReadOnly
from julei.partition.sums import Moments, moments
from julei.partition.tables import by_cluster, listed_members
from julei.partition.units import Units
from julei.text.errors import InputError
from julei.text.result import Result
from julei.text.wording import Phrase
lazy from julei.partition.levels import order_by_level
lazy from julei.partition.plain import GivenClasses


@dataclass(frozen=True, eq=False, repr=False)
class Partition(ReadOnly, Result):
    """Objects in k clusters. Arrays count clusters from 0, and tables from 1."""

    space: Space
    assigned: Ints  # The cluster of each object that took part, or -1
    method: Phrase
    names: Names = field(default=None, kw_only=True)  # Those given to `renamed`

    is_ordered: ClassVar[bool] = False  # The clusters follow one another, so their numbers stay.
    why_unlisted: ClassVar[Phrase | None] = None  # Set by a kind that does not hold all its rows

    @classmethod
    @documented
    def from_labels(cls, data: Any, labels: Any, **keywords: Unpack[SpaceKeywords]) -> GivenClasses:
        """A partition from your own classes: one label per row, or the name of a column.

        A row whose label is missing or -1 is left out. The keywords are those of `distances`.

        >>> Partition.from_labels([1, 2, 10], ["a", "a", "b"]).centers.tolist()
        [[1.5], [10.0]]
        """
        space, assigned, classes = classes_in(data, labels, Shared(**keywords))
        return GivenClasses(space, assigned, Phrase("given classes"), classes)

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
        if self.why_unlisted:
            raise InputError(self.why_unlisted)
        return [self.space.objects.kept_names[rows].tolist() for rows in self.positions]

    @cached_property
    def positions(self) -> list[Ints]:
        """Each cluster's members, as positions among the objects that took part."""
        narrow = self.assigned.astype(np.min_scalar_type(-self.k))  # These sort in linear time.
        order = frozen(np.argsort(narrow, kind="stable"))
        clustered = order[len(order) - self.head_counts.sum() :]
        return np.split(clustered, self.head_counts.cumsum()[:-1])

    def assigned_at(self, positions: Ints) -> Ints:
        """A part of `assigned`. A `Merged` partition gives it without labelling every row."""
        return self.assigned[positions]

    def first_positions(self, most: int) -> list[Ints]:
        """The first few of each of `positions`, which `Merged` also gives cheaply."""
        return [rows[:most] for rows in self.positions]

    def moments_in(self, units: Units) -> Moments:
        """Each variable's mean and spread in each cluster. They describe clusters of any shape."""
        if units not in self._moments:
            self.check_unchanged()
            weights = self.space.objects.weights
            found = moments(units.values(self.space), self.assigned, weights, self.k)
            self._moments[units] = Moments(*map(frozen, found))
        return self._moments[units]

    @cached_property
    def _moments(self) -> dict[Units, Moments]:
        return {}

    @property
    def loss(self) -> float:
        """What the method minimises; NaN if it minimises nothing."""
        return np.nan

    @property
    @abstractmethod
    def model(self) -> Model:
        """What classifies new rows."""

    @property
    def model_with_normals(self) -> Model:
        """The same, with what the discriminant rules need, if this partition can give that."""
        return self.model

    def predict(self, new: Any, rule: Rule = "nearest") -> Ints:
        """The cluster of each new row. Columns are matched by name, and scaled as the old were.

        `rule` is "nearest", for the nearest centre in this fit's metric; or "linear" or
        "quadratic", for discriminant analysis with the clusters' sizes as priors.
        """
        return (self.model if rule == "nearest" else self.model_with_normals).predict(new, rule)

    def reordered(self, order: Ints) -> Self:
        """The same clusters under other numbers: cluster i of the result is `order[i]` of this.

        >>> Partition.from_labels([1, 2, 10], ["a", "a", "b"]).reordered([1, 0]).labels.tolist()
        [1, 1, 0]
        """
        if self.is_ordered:
            raise InputError(
                "Runs and classes are numbered in their order, and cannot be renumbered."
            )
        order = np.atleast_1d(order)
        if order.dtype.kind not in "iu" or sorted(order.tolist()) != list(range(self.k)):
            raise InputError(t"order must list each of the clusters 0 to {self.k - 1:,} once.")
        names = self.names and tuple(self.names[cluster] for cluster in order)
        return cast(Self, copy.replace(self, names=names, **self._fields_in_order(order)))

    def sorted_by(self, variable: Hashable | None = None, *, ascending: bool = False) -> Self:
        """The same clusters, numbered from the highest mean of a variable down to the lowest.

        The variable may be a column that was only carried. Without one, the order is by overall
        level: the mean z-score of the numeric variables that were clustered. With `ascending`,
        the lowest comes first.

        >>> Partition.from_labels([1, 2, 10], ["a", "a", "b"]).sorted_by().labels.tolist()
        [1, 1, 0]
        """
        return self.reordered(order_by_level(self, variable, ascending, None))

    def renamed(self, names: Iterable[Any] | Mapping[Any, Any]) -> Self:
        """The same clusters, with names that all tables, figures and files show for their numbers.

        Give a name for each cluster in order, or a mapping from what the tables show now (1, 2,
        ... or earlier names) to new names. `labels` and `predict` still count from 0.

        >>> Partition.from_labels([1, 2, 10], [0, 0, 1]).renamed(["low", "high"]).shown_names
        ['low', 'high']
        """
        return cast(Self, copy.replace(self, names=checked_names(names, self.shown_names)))

    @property
    def shown_names(self) -> list[str]:
        """What to call each cluster: its name, or else its number from 1."""
        return list(self.names or map(str, range(1, self.k + 1)))

    @property
    def called(self) -> pd.Index:
        """What tells the clusters apart outside this partition: their names, or their numbers."""
        return pd.Index(self.names or range(1, self.k + 1))

    def named(self, table: pd.DataFrame) -> pd.DataFrame:
        """A table with a row for each cluster, indexed by their names if they have any."""
        return table.set_axis(pd.Index(self.names, name="cluster")) if self.names else table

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
        return self.space.notes()

    def findings(self) -> list[Phrase]:
        """The lines of the summary that are about this partition rather than its data."""
        return [] if self.head_counts.sum() == len(self.space) else [self._unclustered_note()]

    def _unclustered_note(self) -> Phrase:
        names = self.space.objects.shown_names[self.assigned < 0]
        return Phrase(t"In no cluster ({len(names):,}): {joined(names, 10)}.")

    def highlights(self) -> dict[str, pd.DataFrame]:
        members = by_cluster({"size": self.sizes, "members": listed_members(self)})
        return {"members": self.named(members)}

    def tables(self) -> dict[str, pd.DataFrame]:
        tables = self.highlights() | self._details() | self.space.component_tables()
        return tables if self.why_unlisted else tables | {"labels": self.labels_table()}

    def _details(self) -> dict[str, pd.DataFrame]:
        """The tables between the printed ones and the labels. Each part adds its own."""
        return {"clusters": self.named(by_cluster({"size": self.sizes}))}

    def labels_table(self) -> pd.DataFrame:
        """A row for each input row, with its cluster by name or counted from 1."""
        if self.why_unlisted:
            raise InputError(self.why_unlisted)
        objects, clusters = self.space.objects, cluster_column(self.labels, self.names)
        return pd.DataFrame({"cluster": clusters}, for_people(objects.names).rename(objects.noun))
