"""The partitions that `choose_k` weighs, and the objects on which it weighs them."""

from typing import Any, NamedTuple

import numpy as np

from julei.assess.sampling import at_most
from julei.compute.arrays import Floats, Ints
from julei.hierarchy.tree import Tree
from julei.measure.space import Space, space_for
from julei.text.wording import Phrase

SAMPLE = 1500  # Objects, for the criteria that take more than linear time
_GROUP = 10  # The fewest objects of a cluster that the sample must not miss


def sample_in(space: Space, most: int) -> Ints:
    return at_most(np.arange(len(space)), most)


def sampling_notes(rows: Ints, space: Space) -> list[Phrase]:
    note = Phrase(
        "Criteria that are slow on many objects use a sample of {count:,} of the {whole:,}.",
        count=len(rows),
        whole=len(space),
    )
    return [note] if len(rows) < len(space) else []


class Witnesses(NamedTuple):
    """The objects on which the slow criteria are computed."""

    space: Space
    places: Ints  # In that space
    rows: Ints  # The objects of the result whose labels they take
    notes: list[Phrase]


def witnesses_of(result: Any, max_k: int) -> Witnesses:
    """A sample of the objects; or, where those are clusters' means, rows simulated about them.

    The means alone would make every group look tighter, and better apart, than its rows are.
    """
    space, means = result.space, result.space.statistics_points
    if means is None or not isinstance(result, Tree) or result.within is None:
        rows = sample_in(space, SAMPLE // 2 if means is None else SAMPLE)
        rows = np.union1d(rows, _missed(result, max_k, rows))
        return Witnesses(space, rows, rows, sampling_notes(rows, space))
    sizes, total, v = space.objects.weights, space.objects.total, means.shape[1]
    count = min(SAMPLE, int(total))
    rows = np.cumsum(sizes).searchsorted((np.arange(count) + 0.5) * total / count)
    rows = np.append(rows, _missed(result, max_k, rows))
    noise = np.random.default_rng(0).standard_normal((len(rows), v))
    points = means[rows] + noise * np.sqrt(result.within / (v * sizes))[rows, None]
    note = Phrase(
        "The silhouette, ICL and the gap use {count:,} rows simulated from the means and spreads "
        "of the preliminary clusters.",
        count=len(rows),
    )
    return Witnesses(space_for(points, columns=range(v)), np.arange(len(rows)), rows, [note])


def _missed(result: Any, max_k: int, rows: Ints) -> Ints:
    """Two members of each cluster that these rows miss, unless it is only a few stray objects."""
    if len(np.unique(rows)) == len(result.space):
        return rows[:0]
    finest = (result.of_leaves if isinstance(result, Tree) else result).cut(max_k)
    missed = np.setdiff1d(np.flatnonzero(finest.sizes >= _GROUP), finest.assigned[rows])
    return np.concatenate([rows[:0], *(at_most(finest.positions[each], 2) for each in missed)])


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
