"""Passes over the merges of a tree. Rows are the nodes 0 to n - 1, and merge i makes node n + i."""

import numpy as np

from julei.compute.arrays import Bools, Floats, Ints
from julei.compute.kernel import kernel


def totals(children: Ints, of_rows: Floats, of_merges: Floats | None = None) -> Floats:
    """For every node, the sum of the values of the rows, and of the merges, at or beneath it."""
    nodes = np.concatenate([of_rows, np.zeros(len(children)) if of_merges is None else of_merges])
    _add_up(children, nodes)
    return nodes


@kernel
def _add_up(children: Ints, nodes: Floats) -> None:
    n = len(children) + 1
    for step in range(n - 1):
        nodes[n + step] += nodes[children[step, 0]] + nodes[children[step, 1]]


def all_beneath(children: Ints, holds: Bools) -> Bools:
    """For each merge, whether something holds of it and of every merge beneath it."""
    n = len(children) + 1
    return totals(children, np.zeros(n), (~holds).astype(float))[n:] == 0


def any_above(children: Ints, holds: Bools) -> Bools:
    """For each merge, whether something holds of it or of a merge above it."""
    n = len(children) + 1
    counts = totals(children, np.ones(n))
    starts = first_places(children, counts)[n:]
    ends = starts + counts[n:].astype(np.int64)
    reach = np.zeros(n, np.int64)  # In the dendrogram, a merge's rows lie within those above it.
    np.maximum.at(reach, starts[holds], ends[holds])
    return np.maximum.accumulate(reach)[starts] >= ends


def tops(children: Ints, kept: Bools) -> Ints:
    """For every node, the highest node above it by kept merges. All beneath those must be kept."""
    top = np.arange(2 * len(children) + 1)
    _hand_down(children, kept, top)
    return top


@kernel
def _hand_down(children: Ints, kept: Bools, top: Ints) -> None:
    n = len(children) + 1
    for step in range(n - 2, -1, -1):
        if kept[step]:
            top[children[step, 0]] = top[children[step, 1]] = top[n + step]


def first_places(children: Ints, counts: Floats) -> Ints:
    """For every node, where its rows begin in the dendrogram, given how many rows each has."""
    places = np.zeros(len(counts), np.int64)
    _place(children, counts.astype(np.int64), places)
    return places


def in_gaps(children: Ints, places: Ints) -> Ints:
    """The merge in each gap between neighbouring rows of the dendrogram, from `first_places`."""
    gaps = np.empty(len(children), np.int64)
    gaps[places[children[:, 1]] - 1] = np.arange(len(children))
    return gaps


@kernel
def _place(children: Ints, counts: Ints, places: Ints) -> None:
    n = len(children) + 1
    for step in range(n - 2, -1, -1):
        left, right = children[step, 0], children[step, 1]
        places[left], places[right] = places[n + step], places[n + step] + counts[left]
