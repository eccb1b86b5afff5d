"""Rows that are the means of clusters, each with a sum of squares W = v (N - 1) RMSSTD²."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from julei.compute import memory
from julei.compute.arrays import Floats
from julei.data.columns.names import positions
from julei.data.frame import as_frame
from julei.data.matrix import row_starts
from julei.data.objects import one_per_row
from julei.data.selection import Names
from julei.measure.given import is_matrix
from julei.measure.keywords import Shared
from julei.measure.pairs.triangle import triangle
from julei.measure.space import LIMIT, Space, space_for
from julei.partition.plain import PlainPartition
from julei.text.errors import InputError, shown


@dataclass(frozen=True, eq=False, repr=False)
class PartitionOfMeans(PlainPartition):
    """A partition whose rows are clusters. Its sums of squares include each row's own."""

    within: Floats  # Of each row that took part

    @cached_property
    def _squares(self) -> tuple[Floats, float]:
        among_means, between = super()._squares
        return among_means + np.bincount(self.assigned + 1, self.within, self.k + 1)[1:], between


def space_of_means(clusters: PlainPartition) -> Space:
    """The means P1, P2, ..., scaled and weighted as the rows were, with their sizes as freq."""
    points = clusters.model.embedding.metric.embed(clusters.located_centers, False)
    names = pd.Index([f"P{number}" for number in range(1, clusters.k + 1)])
    means = pd.DataFrame(points, names)
    means.attrs["file"] = clusters.space.file
    return space_for(means, Shared(columns=means.columns, na="none", freq=clusters.sizes))


def column_of(data: Any, rmsstd: Any, columns: Names) -> tuple[Any, Any]:
    """Where `rmsstd` names a column: the table without it, and its values."""
    if rmsstd is None or np.ndim(rmsstd) or is_matrix(data):
        return data, rmsstd
    frame = as_frame(data)
    (place,) = positions("rmsstd", [rmsstd], frame.columns)
    rest = frame.drop(columns=frame.columns[place]) if columns is None else frame
    return rest, frame.iloc[:, place]


def sums_of_squares(space: Space, rmsstd: Any) -> Floats:
    objects, coordinates = space.objects, space.coordinates
    if objects.freq is None:
        raise InputError("With `rmsstd=`, `freq=` must give the size of each row's cluster.")
    if coordinates and (
        coordinates.embedding.scaling.name
        or coordinates.embedding.metric.name != "euclidean"
        or coordinates.table.has_gaps
        or (coordinates.embedding.metric.weights != 1).any()
    ):
        raise InputError(
            "`rmsstd=` is in the rows' own units, so it needs plain Euclidean distances between "
            "complete rows. Scale or weigh the data before making the preliminary clusters."
        )
    given = one_per_row("rmsstd", rmsstd, objects.names)
    given = given if objects.kept is None else given.iloc[objects.kept]
    values = pd.to_numeric(given, errors="coerce").to_numpy(float, na_value=np.nan)
    values = np.where(given.isna() & (objects.freq == 1), 0.0, values)
    if (is_bad := ~((values >= 0) & (values <= LIMIT))).any():
        row = is_bad.argmax()
        raise InputError(
            t"`rmsstd=` takes numbers from 0 up, and may be missing only for a cluster of one; "
            t"{objects.name(row)} has {shown(given.iloc[row])}."
        )
    v = coordinates.points.shape[1] if coordinates else 1
    return v * (objects.freq - 1) * values**2


def between_members(space: Space, within: Floats) -> Space:
    """The root-mean-square distances between the clusters' members, rather than their means."""
    n, spread = len(space), within / space.objects.weights
    memory.require_matrix(n, 8, t"Average linkage with `rmsstd=`", t"Use ward or centroid.")
    squares, starts = triangle(space.pairs(squared=True)), row_starts(n)
    for i in range(n - 1):
        squares[starts[i] : starts[i + 1]] += spread[i] + spread[i + 1 :]
    return Space(space.objects, space.metric, 1, condensed=np.sqrt(squares, out=squares))
