"""From the user's table to the rows that kernels cluster, and from centres back to its units."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from julei.compute.arrays import Floats, Ints
from julei.compute.duplicates import first_copies
from julei.data.selection import Missing
from julei.data.table import Table, as_table
from julei.dynamic.rows.sample import Sample, distances_of, filled
from julei.dynamic.updates.batch import centers_of
from julei.measure.given import is_matrix
from julei.measure.keywords import Shared
from julei.measure.metrics import Weights, metric_name
from julei.measure.principal.axes import Kept
from julei.measure.scaling import Scale, Scaling
from julei.measure.space import Coordinates, Space, check_magnitude, place
from julei.measure.table import without_weightless
from julei.text.errors import InputError, check_count, check_number, counted


@dataclass(frozen=True, eq=False)
class Problem:
    """A checked table: its `Space` for the results, and its `Sample` for the kernels."""

    space: Space
    sample: Sample
    stretch: Floats  # (v,): the variable weights, as factors from scaled values to the sample's

    @property
    def coordinates(self) -> Coordinates:
        assert self.space.coordinates is not None
        return self.space.coordinates

    @property
    def variable_weights(self) -> Floats:
        return self.coordinates.embedding.metric.weights

    def distances(self, scores: Floats) -> Floats:
        return distances_of(self.sample, scores, self.variable_weights)

    def located(self, centers: Floats, labels: Ints | None = None) -> Floats:
        """Centres without the variable weights, in the units of `Embedding.located`.

        Scores fix only part of a centre. The rest is the mean of its rows, if `labels` are given.
        """
        if self.space.axes is None:
            return centers / self.stretch
        values = self.coordinates.located
        means = None if labels is None else self.centers_in(values, labels, len(centers))
        return self.coordinates.embedding.from_scores(centers, means)

    def as_rows(self, located: Floats) -> Floats:
        """The reverse of `located`."""
        if self.space.axes is None:
            return located * self.stretch
        return self.coordinates.embedding.metric.embed(located, False)

    def centers_in(self, values: Floats, labels: Ints, k: int) -> Floats:
        """The clusters' centres in other units, given the rows' `values` in those units."""
        sample = self.sample._replace(rows=np.ascontiguousarray(values))
        return centers_of(sample, labels, filled(sample, np.zeros(k, np.int64)))

    def checked_k(
        self, argument: str, k: object, search: Callable[[int], Sample] | None = None
    ) -> int:
        """k cannot exceed the count of distinct rows. For Dask data, `search(k)` fetches those."""
        count = check_count(argument, k)
        rows = (search(count) if search else self.sample).rows
        if (distinct := len(distinct_rows(rows, count))) < count:
            raise InputError(
                t"{argument} is {count:,}, but the table has only "
                t"{counted(distinct, 'distinct row')}. Lower `{argument}=`."
            )
        return count


def distinct_rows(rows: Floats, most: int, order: Ints | None = None) -> Ints:
    """The first `most` rows that equal no earlier one, taking the rows in `order` if given."""
    count = 2 * most
    while True:
        some = np.arange(min(count, len(rows))) if order is None else order[:count]
        # `fmin` turns each gap into infinity, which equals itself.
        firsts = some[first_copies(np.fmin(rows[some], np.inf)) == np.arange(len(some))]
        if len(firsts) >= most or count >= len(rows):
            return firsts[:most]
        count *= 8


def problem_for(data: Any, shared: Shared, p: float = 2, borrow: bool = True) -> Problem:
    """Check the table and the shared keywords. With `borrow`, a large array is not copied."""
    if is_matrix(data):
        raise InputError(
            "Centres need coordinates, and a matrix has none. Pass the table itself, or use "
            "hierarchical clustering."
        )
    p = check_number("p", p)
    metric_name("minkowski", p)
    shared = without_weightless(data, shared)
    table = as_table(data, shared, borrow=borrow)
    return problem_in(
        table, p, shared.scale, shared.variable_weights, shared.missing, shared.components
    )


def problem_in(
    table: Table,
    p: float,
    scale: Scale | Scaling | None,
    weights: Weights,
    missing: Missing,
    components: Kept | None = None,
) -> Problem:
    # Rows are compared only with centres, so two rows may have no variable in common.
    whole = replace(table, has_gaps=False) if components is None else table
    space = place(
        whole,
        metric_name("minkowski", p),
        p,
        None,
        "rows",
        scale,
        weights,
        missing,
        components=components,
    )
    assert space.coordinates is not None
    coordinates = replace(space.coordinates, table=table)
    if table.has_gaps:
        space = replace(space, euclidean=0, coordinates=coordinates)
    rows, metric = coordinates.points, coordinates.embedding.metric
    stretch = np.ones(rows.shape[1]) if metric.stretch is None or space.axes else metric.stretch
    if p in (1, math.inf) and (metric.weights != 1).any():
        rows, stretch = rows * metric.weights, metric.weights
        check_magnitude(rows)
    return Problem(space, Sample(rows, table.rows.weights, p, table.has_gaps), stretch)
