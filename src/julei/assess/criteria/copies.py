"""How `choose_k` counts rows, so that frequencies and literal copies give the same advice.

Equal rows are pooled, and their counts are divided by their greatest common divisor. A table that
is written out twice is thus no more evidence than the table itself.
"""

from typing import NamedTuple

import numpy as np

from julei.compute.arrays import Floats, Ints, scattered
from julei.compute.duplicates import first_copies
from julei.data.matrix import row_starts
from julei.hierarchy.tree.tree import Tree
from julei.measure.space import Space
from julei.partition.cuttable import Cuttable

# With no more distinct rows than this, the repeats are the groups, and are not divided out.
FEW_VALUES = 3
_FEW_STEPS = 5  # The same limit for the stretches of equal rows in a sequence


class Copies(NamedTuple):
    rows: Ints  # The first of each set of equal rows
    counts: Floats  # The size of each set, divided by `unit`
    unit: int  # How many copies count as one row

    @property
    def total(self) -> int:
        """The n of the criteria."""
        return int(self.counts.sum())

    def repeated(self, most: int) -> Ints:
        """Each row as often as it counts, in order; a fixed sample if those are over `most`."""
        places = np.arange(self.total) if self.total <= most else scattered(self.total, most)
        return self.rows[self.counts.cumsum().searchsorted(places, "right")]

    def sample(self, most: int) -> tuple[Ints, Floats]:
        """At most so many distinct rows, and their counts."""
        if len(self.rows) <= most:
            return self.rows, self.counts
        rows, counts = np.unique(self.repeated(most), return_counts=True)
        return rows, counts.astype(float)


def copies_in(result: Cuttable) -> Copies:
    if not isinstance(result, Tree) or result.within is None:
        return _copies(result.space, result.is_sequence)
    weights, unit = result.space.objects.weights, 1  # The leaves are clusters, with these sizes.
    if result.preclusters and (unit := _common_divisor(weights)) > 1:
        # The sizes may share a divisor by chance, so the rows must share it too.
        unit = int(np.gcd(unit, _copies(result.preclusters.space, False).unit))
    return Copies(np.arange(len(weights)), weights / unit, unit)


def _copies(space: Space, is_sequence: bool) -> Copies:
    """In a sequence, only rows that follow one another are pooled."""
    first, weights = _first_equal(space), space.objects.weights
    if is_sequence:
        rows = np.flatnonzero(np.diff(first, prepend=-1))
        counts = np.add.reduceat(weights, rows)
    else:
        rows = np.flatnonzero(first == np.arange(len(first)))
        counts = np.bincount(first, weights)[rows]
    is_few = len(rows) <= (_FEW_STEPS if is_sequence else FEW_VALUES)
    unit = 1 if is_few else _common_divisor(counts)
    return Copies(rows, counts / unit, unit)


def _common_divisor(counts: Floats) -> int:
    return 1 if counts.min() == 1 else int(np.gcd.reduce(counts.astype(np.int64)))


def _first_equal(space: Space) -> Ints:
    """For each object, the first with the same values; in a matrix, the first at distance 0."""
    if (coordinates := space.coordinates) is not None:
        points = coordinates.points
        has_gaps = coordinates.table.has_gaps
        return first_copies(np.nan_to_num(points, nan=np.inf) if has_gaps else points)
    first = np.arange(len(space))
    if space.condensed is not None and not space.condensed.all():
        starts = row_starts(len(space))
        for i in range(len(space) - 1):
            if first[i] == i:
                first[i + 1 :][space.condensed[starts[i] : starts[i + 1]] == 0] = i
    return first
