"""`breaks`: the optimal classes of one variable, which are runs of its sorted values."""

from dataclasses import dataclass
from typing import Any, Literal, Unpack

import numpy as np
import pandas as pd

from julei.compute.arrays import Floats, Ints
from julei.data.selection import MissingRows
from julei.measure.keywords import Shared, UnscaledKeywords, documented
from julei.measure.space import place
from julei.ordered.runs import Classes
from julei.ordered.segment import complete_table
from julei.ordered.segmentation import Segmentation
from julei.ordered.solvers.problem import Problem
from julei.ordered.solvers.sorted_runs import distinct_values, optimal_starts
from julei.partition.cuttable import DEFAULT_MAX_K
from julei.partition.units import coordinates_of
from julei.text.errors import InputError, check_choice, check_count, listed
from julei.text.wording import Phrase


@dataclass(frozen=True, eq=False, repr=False)
class Breaks(Segmentation):
    """A `Segmentation` of the distinct values in ascending order."""

    distinct: Floats

    is_sequence = False  # A class is a range of values, whose rows may lie anywhere.

    def starts(self, k: int) -> Ints:
        """Where each of the k classes starts among the sorted values, equal ones included."""
        return np.append(0, np.cumsum(self.problem.weights))[self._optimum(k)].astype(np.int64)

    def bounds(self, k: int) -> Floats:
        """(k, 2): the least and the greatest value in each class."""
        starts = self._optimum(k)
        return self.distinct[np.column_stack([starts, np.roll(starts, -1) - 1])]

    def cut(self, k: int) -> Classes:
        """The optimal k classes, numbered in ascending order."""
        bounds, diameters = self.bounds(k), self._diameters(self._optimum(k))
        labels = np.searchsorted(bounds[:, 1], coordinates_of(self.space).table.values[:, 0])
        return Classes(self.space, labels, self.method, self.cost, diameters, bounds)

    @property
    def method(self) -> Phrase:
        return Phrase("Fisher-Jenks breaks")

    def _positions(self, rows: Any) -> Any:
        return rows

    @property
    def _names(self) -> pd.Index:
        return pd.Index(self.distinct, name="value")


@documented
def breaks(
    values: Any,
    max_k: int | None = None,
    *,
    cost: Literal["squared", "median"] = "squared",
    missing: MissingRows = "error",
    **keywords: Unpack[UnscaledKeywords],
) -> Breaks:
    """Sort one variable into the classes with the least total diameter (Fisher-Jenks, 自然断点).

    Equal values stay together, and every partition is the true optimum.

    Parameters
    ----------
    values
        One variable, in any order.
    max_k
        Classes are found for every k up to this. By default 10, or as many as are possible.
    cost
        A class's diameter: squared deviations from its mean, or absolute ones from its median.
    columns
        The variable to use, if the table has several.
    missing
        With missing values: stop with an error, drop those rows, or fill in 0, the variable's mean
        or its median.

    Returns
    -------
    Breaks
        A `Segmentation`, with `bounds(k)`.

    Examples
    --------
    >>> breaks([12, 1, 25, 2, 11, 27, 4], 3).bounds(3).tolist()
    [[1.0, 4.0], [11.0, 12.0], [25.0, 27.0]]
    """
    shared = Shared(missing=missing, **keywords)
    check_choice("cost", cost, ("squared", "median"))
    with shared.job.running():
        table = complete_table(values, shared)
        if len(table.variables) > 1:
            raise InputError(
                t"Breaks are for one variable. Choose one of {listed(table.variables.names)} "
                t"with `columns=`."
            )
        space = place(table, "euclidean" if cost == "squared" else "cityblock", missing=missing)
        distinct, weights = distinct_values(table.values[:, 0], table.rows.freq)
        n = len(distinct)
        if max_k is None:
            max_k = min(DEFAULT_MAX_K, n)
        max_k = check_count("max_k", max_k, n, t"distinct values")
        optima = tuple(optimal_starts(distinct, weights, max_k, cost))
        problem = Problem(distinct[:, None], weights, 1, n - 1)
        return Breaks(space, problem, cost, False, optima, shared.job, distinct)
