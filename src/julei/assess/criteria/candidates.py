"""The partitions that `choose_k` compares, and the sample on which it compares them."""

from typing import NamedTuple

import numpy as np

from julei.assess.criteria.copies import Copies
from julei.assess.criteria.sampling import at_most
from julei.compute.arrays import Floats, Ints
from julei.hierarchy.tree.tree import Tree
from julei.measure.keywords import Shared
from julei.measure.space import Space, space_for
from julei.partition.cuttable import Cuttable
from julei.text.wording import Phrase

SAMPLE_SIZE = 1500  # Objects, for the criteria that take more than linear time
_GROUP = 10  # A cluster of at least this size must appear in the sample.


def sampling_notes(count: int, copies: Copies) -> list[Phrase]:
    if count >= copies.total:
        return []
    return [Phrase(t"The slower criteria use a sample of {count:,} out of {copies.total:,}.")]


class Sample(NamedTuple):
    """The objects on which the slow criteria are computed."""

    space: Space
    places: Ints  # Their positions in that space
    rows: Ints  # For each, the object of the result whose label it takes
    weights: Floats
    notes: list[Phrase]


def sample_of(result: Cuttable, copies: Copies, max_k: int) -> Sample:
    """A sample of the objects. If they are the means of clusters, rows are simulated about them.

    The means alone would make every group look tighter and better separated than its rows are.
    """
    space, means = result.space, result.space.statistics_points
    if means is None or not isinstance(result, Tree) or result.within is None:
        rows, weights = copies.sample(SAMPLE_SIZE // 2 if means is None else SAMPLE_SIZE)
        rows = np.append(rows, _missed(result, copies, max_k, rows))
        order = np.argsort(rows)
        weights = np.append(weights, np.ones(len(rows) - len(weights)))[order]
        notes = sampling_notes(int(weights.sum()), copies)
        return Sample(space, rows[order], rows[order], weights, notes)
    count, v = min(SAMPLE_SIZE, copies.total), means.shape[1]
    rows = np.cumsum(copies.counts).searchsorted((np.arange(count) + 0.5) * copies.total / count)
    rows = np.append(rows, _missed(result, copies, max_k, rows))
    noise = np.random.default_rng(0).standard_normal((len(rows), v))
    points = means[rows] + noise * np.sqrt(result.within / (v * space.objects.weights))[rows, None]
    note = Phrase(
        t"The silhouette, ICL and the gap statistic use {len(rows):,} rows simulated from the "
        t"means and spreads of the preliminary clusters."
    )
    simulated = space_for(points, Shared(columns=range(v)))
    return Sample(simulated, np.arange(len(rows)), rows, np.ones(len(rows)), [note])


def _missed(result: Cuttable, copies: Copies, max_k: int, rows: Ints) -> Ints:
    """Two members of each cluster that these rows miss, unless it is only a few stray objects."""
    if len(np.unique(rows)) == len(copies.rows):
        return rows[:0]
    finest = (result.of_leaves if isinstance(result, Tree) else result).cut(max_k)
    groups = np.flatnonzero(finest.sizes >= _GROUP * copies.unit)
    missed, labels = np.setdiff1d(groups, finest.assigned[rows]), finest.assigned[copies.rows]
    return np.concatenate([rows[:0], *(at_most(copies.rows[labels == each], 2) for each in missed)])


def cuts_of(result: Cuttable, max_k: int, rows: Ints) -> tuple[list[Ints], Floats]:
    """For each k, the labels of these rows, and the within-cluster sum of squares of all rows."""
    if isinstance(result, Tree):
        tree, of_leaves = result.of_leaves, 0.0 if result.within is None else result.within.sum()
        sums = np.append(result.statistics["within_ss"][::-1][:max_k], of_leaves)[:max_k]
        return [tree.cut(k).assigned[rows] for k in range(1, max_k + 1)], sums
    labels, within = [], []
    for k in range(1, max_k + 1):
        partition = result.cut(k)
        labels.append(partition.assigned[rows])
        within.append(partition.within_ss.sum())
    return labels, np.array(within)
