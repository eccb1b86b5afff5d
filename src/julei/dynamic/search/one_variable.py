"""One variable, solved exactly: the best clusters are runs of the sorted values."""

from collections.abc import Iterator

import numpy as np

from julei.compute.arrays import Floats
from julei.dynamic.rows.sample import Sample
from julei.dynamic.updates.batch import centers_of
from julei.ordered.solvers.sorted_runs import distinct_values, optimal_starts


def suits(sample: Sample) -> bool:
    return sample.rows.shape[1] == 1 and sample.p in (1, 2)


def optimal_centers(sample: Sample, counts: range) -> Iterator[Floats]:
    """For each of these numbers of clusters."""
    is_weighted = (sample.weights != 1).any()
    values, weights = distinct_values(sample.rows[:, 0], sample.weights if is_weighted else None)
    solutions = optimal_starts(
        values, weights, counts[-1], "median" if sample.p == 1 else "squared"
    )
    distinct = Sample(values[:, None].copy(), weights, sample.p)
    for k in counts:
        starts = np.asarray(solutions[k - 1])
        labels = np.repeat(np.arange(k), np.diff(starts, append=len(values)))
        yield centers_of(distinct, labels, distinct.rows[starts])
