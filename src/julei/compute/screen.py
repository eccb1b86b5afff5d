"""Nearest neighbours by matrix products, for data on which a tree prunes nothing.

A float32 product gives ‖x‖² + ‖y‖² - 2 x·y less its largest possible rounding error: a lower bound
on the squared distance. Only the pairs which that bound cannot rule out are measured, by direct
differences in float64, so the result is exact.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from julei.compute.arrays import Floats, Ints
from julei.compute.boxtree import GONE, BoxTree, pair_cost
from julei.compute.kernel import inner, kernel
from julei.compute.shortlist import Shortlists, offer
from julei.compute.squares import squared_distance
from julei.compute.threads import in_blocks, serial_blas

Singles = NDArray[np.float32]

_QUERIES, _TARGETS, _RUN = 192, 1024, 64  # A tile of products stays in the cache.
_UNDERFLOW, _FARTHEST = 1e-30, 1e30


class _Targets(NamedTuple):
    slot: Ints
    factors: Singles  # (targets, v + 2): the point, its squared length and spread, and 1
    ease: Singles
    scale: float  # What squared distances were multiplied by


def is_faster(n: int, v: int, queries: int, scanned: int) -> bool:
    """Whether products beat a tree that scans so many of n slots per query. In nanoseconds."""
    return queries * n * (0.65 + 0.026 * v) + 12 * n * v + 4e5 < queries * scanned * (1 + 0.24 * v)


def is_sharp(tree: BoxTree, sample: Ints, costs: Floats) -> bool:
    """Whether float32 can tell most queries' nearest from the rest, judged on some and their costs.

    It cannot within tight groups that lie far from the middle of the data.
    """
    gaps = tree.rows[sample] - _middle(tree)
    slack = product_error(gaps.shape[1]) * np.einsum("ij,ij->i", gaps, gaps)
    return bool((slack > 0.5 * costs * tree.ease[sample]).mean() < 0.2)


def product_error(v: int) -> float:
    """Of a product, relative to the two squared lengths."""
    return (v + 16) * 2.0**-22


def _middle(tree: BoxTree) -> Floats:
    return np.median(tree.rows[:: len(tree.rows) // 15 + 1], axis=0)


def search(tree: BoxTree, queries: Ints, found: Shortlists, activity: str) -> None:
    """Improve the shortlists with every slot of the tree."""
    targets = _targets(tree)
    count = len(targets.slot)
    sift = _sift.sized(len(queries) * count)

    def block(first: int, last: int) -> None:
        own = targets.factors[np.searchsorted(targets.slot, queries[first:last])]
        factors = np.column_stack([-2 * own[:, :-2], own[:, -1], own[:, -2]])
        for start in range(0, count, _TARGETS):
            bounds = factors @ targets.factors[start : start + _TARGETS].T
            sift(tree, targets, bounds, start, queries, first, found)

    size = min(_QUERIES, max(16, 4e9 / targets.factors.size), (len(queries) + 1) // 2)
    with serial_blas:
        in_blocks(block, len(queries), size, activity)


def _targets(tree: BoxTree) -> _Targets:
    slots = np.flatnonzero(tree.group != GONE)
    v = tree.rows.shape[1]
    points = tree.rows.take(slots, axis=0)
    points -= _middle(tree)
    lengths = np.einsum("ij,ij->i", points, points) + tree.spread[slots]
    scale = 1 / (np.median(lengths[:: len(points) // 15 + 1]) or lengths.max() or 1.0)
    is_far = lengths > _FARTHEST / scale  # These would overflow, so nothing is ruled out for them.
    points[is_far], lengths[is_far] = 0.0, -1e6 * _FARTHEST / scale
    factors = np.ones((len(slots), v + 2), np.float32)
    np.multiply(points, np.sqrt(scale), out=factors[:, :v], casting="same_kind")
    factors[:, v] = lengths * (scale * (1 - product_error(v))) - _UNDERFLOW
    return _Targets(slots, factors, tree.ease[slots].astype(np.float32), scale)


@kernel
def _sift(
    tree: BoxTree,
    targets: _Targets,
    bounds: Singles,
    start: int,
    queries: Ints,
    first: int,
    found: Shortlists,
) -> None:
    """Measure the pairs of one tile whose bound is below the cost to beat."""
    for row in range(len(bounds)):
        query = first + row
        slot = queries[query]
        own_ease = np.float32(tree.ease[slot])
        limit = found.cost[query, found.cost.shape[1] - 1]
        for run in range(0, bounds.shape[1], _RUN):
            bound = bounds[row, run : run + _RUN]
            ease = targets.ease[start + run : start + run + _RUN]
            scaled_limit = np.float32(limit * targets.scale)
            if not _any_below(bound, ease, own_ease, scaled_limit):
                continue
            for j in range(len(bound)):
                if bound[j] < scaled_limit * (own_ease + ease[j]):
                    other = targets.slot[start + run + j]
                    if tree.group[other] != tree.group[slot]:
                        cost = pair_cost(
                            tree, slot, other, squared_distance(tree.rows, slot, other)
                        )
                        if cost < limit:
                            limit = offer(found, query, other, cost)
                            scaled_limit = np.float32(limit * targets.scale)


@inner
def _any_below(bound: Singles, ease: Singles, own_ease: np.float32, limit: np.float32) -> bool:
    below = False
    for j in range(len(bound)):  # No early exit, so that it vectorises.
        below |= bound[j] < limit * (own_ease + ease[j])
    return below
