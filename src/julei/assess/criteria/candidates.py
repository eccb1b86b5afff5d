"""The partitions that `choose_k` weighs, and the objects on which it weighs them."""

from typing import Any, NamedTuple

import numpy as np

from julei.assess.criteria.copies import Copies
from julei.assess.criteria.sampling import at_most
from julei.compute.arrays import Floats, Ints
from julei.hierarchy.tree.tree import Tree
from julei.measure.keywords import (
    Shared,
)
from julei.measure.space import Space, space_for
from julei.text.wording import Phrase

SAMPLE = 1500  # Objects, for the criteria that take more than linear time
_GROUP = 10  # The fewest objects of a cluster that the sample must not miss


def sampling_notes(count: int, copies: Copies) -> list[Phrase]:
    note = Phrase(
        "Criteria that are slow on many objects use a sample of {count:,} of the {whole:,}.",
        count=count,
        whole=copies.total,
    )
    return [note] if count < copies.total else []


class Witnesses(NamedTuple):
    """The objects on which the slow criteria are computed."""

    space: Space
    places: Ints  # In that space
    rows: Ints  # The objects of the result whose labels they take
    weights: Floats
    notes: list[Phrase]


def witnesses_of(result: Any, copies: Copies, max_k: int) -> Witnesses:
    """A sample of the objects; or, where those are clusters' means, rows simulated about them.

    The means alone would make every group look tighter, and better apart, than its rows are.
    """
    space, means = result.space, result.space.statistics_points
    if means is None or not isinstance(result, Tree) or result.within is None:
        rows, weights = copies.sample(SAMPLE // 2 if means is None else SAMPLE)
        rows = np.append(rows, _missed(result, copies, max_k, rows))
        order = np.argsort(rows)
        weights = np.append(weights, np.ones(len(rows) - len(weights)))[order]
        notes = sampling_notes(int(weights.sum()), copies)
        return Witnesses(space, rows[order], rows[order], weights, notes)
    count, v = min(SAMPLE, copies.total), means.shape[1]
    rows = np.cumsum(copies.counts).searchsorted((np.arange(count) + 0.5) * copies.total / count)
    rows = np.append(rows, _missed(result, copies, max_k, rows))
    noise = np.random.default_rng(0).standard_normal((len(rows), v))
    points = means[rows] + noise * np.sqrt(result.within / (v * space.objects.weights))[rows, None]
    note = Phrase(
        "The silhouette, ICL and the gap use {count:,} rows simulated from the means and spreads "
        "of the preliminary clusters.",
        count=len(rows),
    )
    simulated = space_for(points, Shared(columns=range(v)))
    return Witnesses(simulated, np.arange(len(rows)), rows, np.ones(len(rows)), [note])


def _missed(result: Any, copies: Copies, max_k: int, rows: Ints) -> Ints:
    """Two members of each cluster that these rows miss, unless it is only a few stray objects."""
    if len(np.unique(rows)) == len(copies.rows):
        return rows[:0]
    finest = (result.of_leaves if isinstance(result, Tree) else result).cut(max_k)
    groups = np.flatnonzero(finest.sizes >= _GROUP * copies.unit)
    missed, labels = np.setdiff1d(groups, finest.assigned[rows]), finest.assigned[copies.rows]
    return np.concatenate([rows[:0], *(at_most(copies.rows[labels == each], 2) for each in missed)])


def cuts_of(result: Any, max_k: int, rows: Ints) -> tuple[list[Ints], Floats]:
    """For each k, the labels of some rows, and the sum of squares within over all."""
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
