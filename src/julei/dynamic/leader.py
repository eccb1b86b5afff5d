"""The leader algorithm. In one pass, each row joins the nearest leader within a radius.

A row with no such leader becomes one. Ties go to the first leader. L leaders cost O(n L v).
"""

import math
from collections.abc import Hashable
from dataclasses import dataclass
from typing import Any, Unpack

import numpy as np
import pandas as pd

from julei.compute import progress as reports
from julei.compute.arrays import Floats, Ints, frozen
from julei.compute.kernel import kernel
from julei.dynamic.updates.rowwise import first_least
from julei.measure.given import space_of
from julei.measure.keywords import MetricKeywords, Shared, documented
from julei.measure.pairs.formulas import TILE, measure, new_scratch
from julei.measure.pairs.pairs import Pairs, condensed_place, cost_of
from julei.partition.plain import PlainPartition
from julei.partition.units import Units
from julei.text.errors import check_length
from julei.text.wording import Phrase


@dataclass(frozen=True, eq=False, repr=False)
class LeaderPartition(PlainPartition):
    """Its centres are its leaders, so `predict` gives a new row the nearest leader."""

    leading: Ints  # (k,): the leaders, among the objects that took part
    own_distances: Floats  # Of the objects that took part

    @property
    def leaders(self) -> list[Hashable]:
        return self.space.objects.kept_names[self.leading].tolist()

    @property
    def distances(self) -> Floats:
        """From each input row to its leader; NaN for a row that was left out."""
        return frozen(self.space.objects.spread_values(self.own_distances))

    def _fields_in_order(self, order: Ints) -> dict[str, Any]:
        return super()._fields_in_order(order) | {"leading": self.leading[order]}

    def highlights(self) -> dict[str, pd.DataFrame]:
        tables = super().highlights()
        tables["members"].insert(1, "leader", self.space.objects.shown_names[self.leading])
        return tables

    def labels_table(self) -> pd.DataFrame:
        return super().labels_table().assign(distance=self.distances)

    def centers_in(self, units: Units) -> Floats:
        return units.values(self.space)[self.leading]


@documented
def leader(
    data: Any,
    radius: float,
    **keywords: Unpack[MetricKeywords],
) -> LeaderPartition:
    """Cluster in one pass: each row joins the nearest leader within a radius, or becomes one.

    Parameters
    ----------
    data
        Rows by variables, or `Distances`.
    radius
        The farthest that a row may be from its leader, after any scaling.
    metric
        The distance. By default, euclidean.

    Returns
    -------
    A `Partition` that also has `leaders` and `distances`.

    Examples
    --------
    >>> leader([0, 2, 3, 9, 2], radius=2).labels.tolist()
    [0, 0, 1, 2, 1]
    """
    shared = Shared(**keywords)
    radius = check_length("radius", radius)
    with shared.job.running():
        space = space_of(data, shared)
        pairs, n = space.pairs(), len(space)
        labels, leading, distances = np.empty(n, np.int64), np.empty(n, np.int64), np.empty(n)
        row = count = 0
        while row < n:
            reports.report(t"Following leaders", row / n)
            budget = 5e7 / cost_of(pairs)
            last = min(n, row + 1 + int(min(math.sqrt(budget), budget / (count + 1))))
            scratch = new_scratch(len(pairs.columns))
            count = _follow(pairs, radius, labels, leading, distances, scratch, count, row, last)
            row = last
    method = Phrase("leaders within radius {radius:g}", radius=radius)
    return LeaderPartition(space, labels, method, leading[:count].copy(), distances)


@kernel
def _follow(
    pairs: Pairs,
    radius: float,
    labels: Ints,
    leading: Ints,
    distances: Floats,
    scratch: Floats,
    count: int,
    first: int,
    last: int,
) -> int:
    """Returns the number of leaders. Their values overwrite the start of `pairs.columns`."""
    values = np.empty(count + last - first)
    for i in range(first, last):
        if len(pairs.columns):
            for start in range(0, count, TILE):
                run = values[start : min(start + TILE, count)]
                measure(pairs.formula, pairs.rows[i], pairs.columns, start, run, scratch)
        else:
            for j in range(count):
                values[j] = pairs.given[condensed_place(pairs.n, leading[j], i)]
        nearest = first_least(values[:count])
        if count and values[nearest] <= radius:
            labels[i], distances[i] = nearest, values[nearest]
        else:
            labels[i], distances[i], leading[count] = count, 0.0, i
            for variable in range(len(pairs.columns)):
                pairs.columns[variable, count] = pairs.rows[i, variable]
            count += 1
    return count
