"""The diameter of a run: Σ‖x - mean‖² (squared), Σ|x - median| or Σ|x - mean| (absolute).

Sums are taken about a row of the run itself, so an offset or a far row elsewhere costs no digits.
"""

import math
from functools import reduce

import numpy as np

from julei.compute.arrays import Floats, Ints, transposed
from julei.compute.medians import median
from julei.compute.threads import in_waves, serial_blas
from julei.ordered.costs.deviations import GROUP, Growth, add_deviations
from julei.ordered.solvers.problem import Cost

_ENDS_AT_ONCE = 128


def center_of(values: Floats, weights: Floats, cost: Cost) -> Floats:
    if cost != "median":
        with serial_blas:
            return values[0] + weights @ (values - values[0]) / weights.sum()
    counts = None if (weights == 1).all() else weights
    return np.array([median(column, counts) for column in values.T])


def row_costs(values: Floats, weights: Floats, cost: Cost) -> Floats:
    """What each row of one run adds to its diameter."""
    offsets = values - values[0]
    offsets -= center_of(offsets, weights, cost)
    return weights * (
        np.einsum("ij,ij->i", offsets, offsets)
        if cost == "squared"
        else np.abs(offsets).sum(axis=1)
    )


class Diameters:
    """The diameters of the runs that end within a range of rows."""

    def __init__(self, values: Floats, weights: Floats, cost: Cost) -> None:
        self._columns, self._weights, self._cost = transposed(values), weights, cost
        self._orders = np.argsort(self._columns, axis=1, kind="stable")

    def ending_at(self, ends: range) -> Floats:
        """(ends, the last end): D(s, t) for each end t and each start s before it."""
        out, weights = np.zeros((len(ends), ends[-1])), self._weights
        if self._cost != "squared":
            for first in range(0, len(ends), _ENDS_AT_ONCE):
                some = ends[first : first + _ENDS_AT_ONCE]
                growth = self.through(some[0] - 1, some[-1], np.arange(some[-1]))
                out[first : first + len(some), : some[-1]] = growth.diameters.T
            return out
        for row, end in zip(out, ends, strict=True):
            offsets = (self._columns[:, :end] - self._columns[:, end - 1 : end])[:, ::-1]
            counts = weights[:end][::-1]
            totals, squares = (
                np.cumsum(counts * offsets, axis=1),
                np.cumsum(counts * offsets**2, axis=1),
            )
            row[:end] = (squares - totals**2 / np.cumsum(counts)).sum(axis=0)[::-1]
        return out

    def through(self, first: int, last: int, starts: Ints) -> Growth:
        """Absolute deviations of the runs from these ascending starts to rows first to last - 1.

        Lower bounds for the other runs are found too, back to the earliest of these starts.
        """
        steps, v = len(self._weights) + len(starts) * (last - first), len(self._columns)
        groups = first // GROUP + 1

        def block(low: int, high: int) -> Growth:
            table, tails = (np.zeros((count, last - first)) for count in (len(starts), groups))
            part = Growth(table, np.zeros(first), tails)
            columns, orders = self._columns[low:high], self._orders[low:high]
            add_deviations(columns, orders, self._weights, self._cost == "median", starts, part)
            return part

        size = min(max(math.ceil(v / 2), 1e5 / steps), 1e7 / steps)
        return reduce(
            lambda a, b: Growth(*map(np.add, a, b, strict=True)), in_waves(block, v, size, None)
        )
