"""What every algorithm returns: a list of merges, each cluster named by any one of its rows."""

from typing import NamedTuple

import numpy as np

from julei.compute.arrays import Bools, Floats, Ints
from julei.compute.kernel import inner, kernel

# Dissimilarities this close, relatively, are reported as tied: decimal data could make them equal.
TIE_TOLERANCE = 1e-12
# Only those this close, which is the rounding error of the recurrence, are ordered by the tie rule.
# With a wider tolerance, merges would come in another order than in SPSS, R and SciPy.
EQUAL_TOLERANCE = 1.5e-15


class Merges(NamedTuple):
    pairs: Ints  # (merges, 2)
    values: Floats  # (merges,): the dissimilarity D at which each pair merged


class Outcome(NamedTuple):
    """Merges in the order of the textbook's algorithm, and which were tied, if that is known."""

    merges: Merges
    ties: Bools | None = None


def room_for(count: int) -> Merges:
    return Merges(np.empty((count, 2), np.int64), np.empty(count))


def joined(first: Merges, then: Merges) -> Merges:
    return Merges(np.vstack([first.pairs, then.pairs]), np.hstack([first.values, then.values]))


def renamed(merges: Merges, rows: Ints) -> Merges:
    """The same merges, with object i renamed to `rows[i]`."""
    return Merges(rows[merges.pairs], merges.values)


def by_value(merges: Merges) -> Merges:
    """Sorted. Equal values keep their order, so a cluster is formed before it merges again."""
    order = np.argsort(merges.values)
    values = merges.values[order]
    if not (rises := values[1:] != values[:-1]).all():  # Faster than a stable sort
        offsets = np.append(0, rises.cumsum()) * len(order)
        order = np.sort(offsets + order) - offsets
    return Merges(merges.pairs.take(order, axis=0), values)


@inner
def record(merges: Merges, step: int, first: int, second: int, value: float) -> None:
    merges.pairs[step, 0], merges.pairs[step, 1], merges.values[step] = first, second, value


@inner
def find(parent: Ints, item: int) -> int:
    """The root of a set in a union-find forest, halving the path on the way."""
    while parent[item] != item:
        parent[item] = parent[parent[item]]
        item = parent[item]
    return item


@inner
def drop_first(values: Floats | Ints) -> None:
    """Shift the values left by one place."""
    for i in range(len(values) - 1):
        values[i] = values[i + 1]


def children_of(merges: Merges) -> Ints:
    """The two nodes of each merge, the one with the earlier row first.

    Rows are the nodes 0 to n - 1, and merge i makes node n + i.
    """
    return _children_of(merges.pairs)


@kernel
def _children_of(pairs: Ints) -> Ints:
    n = len(pairs) + 1
    children = np.empty((n - 1, 2), np.int64)
    parent, node = np.empty(n, np.int32), np.empty(n, np.int32)
    for row in range(n):
        parent[row] = node[row] = row
    for step in range(n - 1):
        a, b = find(parent, pairs[step, 0]), find(parent, pairs[step, 1])  # type: ignore[arg-type]
        earlier, later = min(a, b), max(a, b)
        children[step, 0], children[step, 1] = node[earlier], node[later]
        parent[later], node[earlier] = earlier, n + step
    return children
