"""Means and sums of squares by cluster."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from julei.compute.arrays import Floats, Ints
from julei.compute.kernel import kernel
from julei.compute.threads import in_blocks
from julei.measure.pairs.formulas import TILE, new_scratch
from julei.measure.pairs.pairs import Pairs, cost_of, read_pairs


class Moments(NamedTuple):
    """Each is (clusters, variables), over the values that are present."""

    counts: Floats
    means: Floats
    squares: Floats  # About the cluster's own mean

    @property
    def between(self) -> Floats:
        """The sum of squares between the clusters, per variable."""
        shifted = np.nan_to_num(self.means - np.fmin.reduce(self.means, axis=0))
        grand = (self.counts * shifted).sum(axis=0) / np.maximum(self.counts.sum(axis=0), 1e-300)
        return (self.counts * (shifted - grand) ** 2).sum(axis=0)


def moments(values: Floats, labels: Ints, weights: Floats, k: int) -> Moments:
    """The moments of each cluster, in two passes. Rows labelled -1 are skipped.

    Values are measured from an anchor, the cluster's first value, so that a cluster far from the
    origin loses no digits.
    """
    (n, v), anchors = values.shape, np.full((k, values.shape[1]), np.nan)
    _find_anchors(values, labels, anchors)

    def sums(shifts: Floats, squared: bool) -> Floats:
        def block(first: int, last: int) -> Floats:
            out = np.zeros((2, k, v))
            _add_powers(values, labels, weights, anchors, shifts, squared, out, first, last)
            return out

        return sum(in_blocks(block, n, max(1e6 / v, 64 * k), None), np.zeros((2, k, v)))

    counts, totals = sums(np.zeros((k, v)), False)
    shifts = totals / np.maximum(counts, 1e-300)
    return Moments(counts, anchors + shifts, sums(shifts, True)[1])


def pooled(parts: Moments, groups: Ints, k: int) -> Moments:
    """The moments of k unions of clusters. `groups` gives each cluster's union, or -1 for none."""
    counts, means, squares = (each[groups >= 0] for each in parts)
    groups, shape = groups[groups >= 0], (k, means.shape[1])

    def totals(terms: Floats) -> Floats:
        sums = np.zeros(shape)
        np.add.at(sums, groups, terms)
        return sums

    anchors = np.full(shape, np.nan)
    np.fmax.at(anchors, groups, means)
    sizes, gaps = totals(counts), np.nan_to_num(means - anchors[groups])
    shifts = totals(counts * gaps) / np.maximum(sizes, 1e-300)
    return Moments(sizes, anchors + shifts, totals(squares + counts * (gaps - shifts[groups]) ** 2))


def of_all_blocks(blocks: Sequence[Moments]) -> Moments:
    """The moments of a whole Dask table, from those of the same clusters in each Dask block."""
    k = len(blocks[0].means)
    stacked = Moments(*map(np.vstack, zip(*blocks, strict=True)))
    return pooled(stacked, np.tile(np.arange(k), len(blocks)), k)


@kernel
def _find_anchors(values: Floats, labels: Ints, anchors: Floats) -> None:
    """Each cluster's first value of each variable."""
    lacking = anchors.size
    for i in range(len(labels)):
        if not lacking:
            break
        if labels[i] < 0:
            continue
        for j in range(values.shape[1]):
            if np.isnan(anchors[labels[i], j]) and not np.isnan(values[i, j]):
                anchors[labels[i], j], lacking = values[i, j], lacking - 1


@kernel
def _add_powers(
    values: Floats,
    labels: Ints,
    weights: Floats,
    anchors: Floats,
    shifts: Floats,
    squared: bool,
    out: Floats,
    first: int,
    last: int,
) -> None:
    """Add the weights of the values present to out[0], and their deviations to out[1].

    A deviation is value - anchor - shift, weighted, and squared if `squared` is set.
    """
    for i in range(first, last):
        if labels[i] >= 0:
            row, cluster, weight = np.uint64(i), np.uint64(labels[i]), weights[i]
            for j in range(values.shape[1]):
                gap = (values[row, j] - anchors[cluster, j]) - shifts[cluster, j]
                term = weight * gap * (gap if squared else 1.0)
                out[0, cluster, j] += weight if gap == gap else 0.0
                out[1, cluster, j] += term if gap == gap else 0.0


def squares_from_distances(
    squares: Pairs, labels: Ints, weights: Floats, k: int
) -> tuple[Floats, float]:
    """Each cluster's W = Σ d² / size over its pairs, and the total likewise over all pairs."""
    n, cost = squares.n, cost_of(squares)
    weights = np.where(labels >= 0, weights, 0.0)
    within, overall = np.zeros(n), np.zeros(n)

    def block(first: int, last: int) -> None:
        scratch = new_scratch(len(squares.columns))
        _add_squares(squares, labels, weights, within, overall, scratch, first, last)

    in_blocks(block, n, 2e7 / (n * cost), t"Adding up squares")
    sizes = np.bincount(labels + 1, weights, k + 1)[1:]
    return np.bincount(labels + 1, within, k + 1)[1:] / sizes, overall.sum() / sizes.sum()


@kernel
def _add_squares(
    squares: Pairs,
    labels: Ints,
    weights: Floats,
    within: Floats,
    overall: Floats,
    scratch: Floats,
    first: int,
    last: int,
) -> None:
    buffer = np.empty(TILE)
    for i in range(first, last):
        same = every = 0.0
        for start in range(i + 1, squares.n, TILE):
            run = buffer[: min(TILE, squares.n - start)]
            read_pairs(squares, i, start, run, scratch)
            for j in range(len(run)):
                term = weights[start + j] * run[j]
                every += term
                same += term if labels[start + j] == labels[i] else 0.0
        within[i], overall[i] = weights[i] * same, weights[i] * every
