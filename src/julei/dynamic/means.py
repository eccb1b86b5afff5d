"""The clusters' means, kept up to date as rows come and go.

Each sum carries its own rounding error (Knuth's two-sum), so a far row that passes through a
cluster leaves nothing behind.
"""

from typing import NamedTuple

import numpy as np

from julei.compute.arrays import Floats, Ints
from julei.compute.kernel import inner, kernel
from julei.compute.threads import in_blocks
from julei.dynamic.assignment import Moves
from julei.dynamic.sample import Sample


class Totals(NamedTuple):
    """Each is (k, v), over the values that are present."""

    counts: Floats
    sums: Floats
    errors: Floats


def no_totals(k: int, v: int) -> Totals:
    return Totals(np.zeros((k, v)), np.zeros((k, v)), np.zeros((k, v)))


@inner
def add(totals: Totals, cluster: int, point: Floats, weight: float) -> None:
    """A negative weight takes the point out."""
    counts, sums, errors = totals.counts[cluster], totals.sums[cluster], totals.errors[cluster]
    for j in range(len(point)):
        is_present = point[j] == point[j]
        term, old = weight * point[j] if is_present else 0.0, sums[j]
        new = old + term
        errors[j] += (old - (new - (new - old))) + (term - (new - old))
        sums[j] = new
        counts[j] += weight if is_present else 0.0


@inner
def put_mean(totals: Totals, cluster: int, center: Floats) -> None:
    """A variable that no member has keeps its value."""
    for j in range(len(center)):
        if totals.counts[cluster, j] > 0:
            total = totals.sums[cluster, j] + totals.errors[cluster, j]
            center[j] = total / totals.counts[cluster, j]


class Means:
    def __init__(self, sample: Sample, labels: Ints, centers: Floats) -> None:
        """Rows labelled -1 are passed over."""
        self._sample, self._labels = sample, labels
        add_rows = _add_rows.sized(4 * sample.rows.size)

        def block(first: int, last: int) -> Totals:
            totals = no_totals(*centers.shape)
            add_rows(sample, labels, totals, first, last)
            return totals

        size = max(2e6 / centers.shape[1], 64 * len(centers))
        self.totals, *others = in_blocks(block, len(labels), size, "")
        for other in others:
            _add_totals.sized(4 * centers.size)(self.totals, other)

    def transfer(self, moves: Moves) -> None:
        steps = 8 * len(moves.rows) * self._sample.rows.shape[1]
        _transfer.sized(steps)(self._sample, self._labels, self.totals, moves.rows, moves.sources)

    def moved(self, centers: Floats) -> tuple[Floats, float]:
        """The new centres, and how much lower the loss is about them."""
        counts, sums, errors = self.totals
        means = np.divide(sums + errors, counts, out=centers.copy(), where=counts > 0)
        return means, float((counts * (means - centers) ** 2).sum())


@kernel
def _add_rows(sample: Sample, labels: Ints, totals: Totals, first: int, last: int) -> None:
    for i in range(first, last):
        if labels[i] >= 0:
            add(totals, labels[i], sample.rows[i], sample.weights[i])


@kernel
def _add_totals(totals: Totals, other: Totals) -> None:
    for cluster in range(len(totals.sums)):
        pool(totals, cluster, other, cluster)


@inner
def pool(totals: Totals, cluster: int, other: Totals, source: int) -> None:
    """Add all the members of another cluster."""
    add(totals, cluster, other.sums[source], 1.0)
    for j in range(totals.sums.shape[1]):
        totals.counts[cluster, j] += other.counts[source, j] - 1
        totals.errors[cluster, j] += other.errors[source, j]


@kernel
def _transfer(sample: Sample, labels: Ints, totals: Totals, rows: Ints, sources: Ints) -> None:
    for move in range(len(rows)):
        i = rows[move]
        add(totals, sources[move], sample.rows[i], -sample.weights[i])
        add(totals, labels[i], sample.rows[i], sample.weights[i])
