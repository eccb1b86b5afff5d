"""The clusters' means, kept up to date as rows come and go.

Each sum is kept with its rounding error (Knuth's two-sum), so an outlier that joins a cluster and
leaves again costs the mean no digits.
"""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from julei.compute.arrays import Floats, Ints
from julei.compute.kernel import inner, kernel
from julei.compute.threads import in_blocks
from julei.dynamic.assign.assignment import Moves
from julei.dynamic.rows.sample import Sample, fetch_move
from julei.ordered.costs.wide_sums import halves, product


class Totals(NamedTuple):
    """Each is (k, v), over the values that are present."""

    counts: Floats
    sums: Floats
    errors: Floats

    def include(self, other: Totals) -> None:
        """Add the totals that the same clusters have over other rows."""
        _add_totals(self, other)

    def moved(self, centers: Floats) -> tuple[Floats, float]:
        """The means, and how much lower the loss is about them than about these centres."""
        counts, sums, errors = self
        means = np.where(counts > 0, _mean(np.where(counts > 0, counts, 1), sums, errors), centers)
        return means, float((counts * (means - centers) ** 2).sum())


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
    if abs(weight) > 2:  # The products were rounded too.
        for j in range(len(point)):
            errors[j] += product(weight, point[j])[1] if point[j] == point[j] else 0.0


@inner
def put_mean(totals: Totals, cluster: int, center: Floats) -> None:
    """Write a cluster's mean into `center`. A variable that no member has keeps its value."""
    counts, sums, errors = totals.counts[cluster], totals.sums[cluster], totals.errors[cluster]
    for j in range(len(center)):
        mean, old = _mean(counts[j], sums[j], errors[j]), center[j]
        center[j] = (mean if counts[j] > 0 else old) + 0.0  # Adding 0 avoids a slow masked store.


@inner
def _mean(count: Any, total: Any, error: Any) -> Any:
    """A quotient cut to 26 bits has an exact remainder, so the mean of equal values is exact."""
    rough = halves((total + error) / count)[0]
    return rough + ((total - rough * count) + error) / count


class Means:
    def __init__(self, sample: Sample, labels: Ints, centers: Floats) -> None:
        """Rows labelled -1 are skipped."""
        self._sample, self._labels = sample, labels
        self.totals = no_totals(*centers.shape)
        self._gather(partial(_add_rows, sample, labels), len(labels))

    def transfer(self, moves: Moves) -> None:
        self._gather(partial(_transfer, self._sample, self._labels, moves), len(moves.rows))

    def _gather(self, task: Callable[[Totals, int, int], None], count: int) -> None:
        """Run the task in parallel. Each block but the first sums apart, and is added after."""
        k, v = self.totals.sums.shape

        def block(first: int, last: int) -> Totals:
            totals = no_totals(k, v) if first else self.totals
            task(totals, first, last)
            return totals

        size = max(3e4 / v, 32 * k, min(count / 4 + 1, 4e6 / v))
        for other in in_blocks(block, count, size, None)[1:]:
            self.totals.include(other)

    def moved(self, centers: Floats) -> tuple[Floats, float]:
        return self.totals.moved(centers)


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
def _transfer(
    sample: Sample, labels: Ints, moves: Moves, totals: Totals, first: int, last: int
) -> None:
    for move in range(first, last):
        i = moves.rows[move]
        fetch_move(sample, labels, moves.rows, move)
        add(totals, moves.sources[move], sample.rows[i], -sample.weights[i])
        add(totals, labels[i], sample.rows[i], sample.weights[i])
