"""The cosines among points of length √½, by matrix products.

A product's rounding depends on where a row stands, and near ±1 it swamps 1 - |c|. So the rows that
have such a cosine are named, to be measured again by differences, which also keeps copies tied.
"""

from collections.abc import Iterator

import numpy as np

from julei.compute.arrays import Floats, Ints
from julei.compute.threads import in_blocks, serial_blas
from julei.measure.pairs.formulas import (
    TILE,
    UNSIGNED,
    Formula,
)
from julei.measure.pairs.targets import to_targets

_ROUNDING = 5e-16  # The most that two multiples of one row differ by, once both have length √½


def originals(points: Floats) -> Ints:
    """For each point, one that stands for it and all that equal it up to rounding."""
    n, v = points.shape
    projections = np.einsum("ij,j->i", points, np.cos(np.arange(v) ** 2) / np.sqrt(v))
    order = np.argsort(projections, kind="stable")
    is_apart = np.diff(projections[order], prepend=-np.inf) > 2 * _ROUNDING
    found = np.empty(n, np.int64)
    found[order] = order[is_apart][is_apart.cumsum() - 1]
    suspects = order[~is_apart]
    for some in np.array_split(suspects, len(suspects) * v // 50_000 + 1):
        gaps = points[some] - points[found[some]]
        differ = some[np.einsum("ij,ij->i", gaps, gaps) > _ROUNDING**2]
        found[differ] = differ
    return found


def products(points: Floats, limit: float) -> tuple[Floats, Ints]:
    """The square with 0 on its diagonal, and the rows in which some |c| reaches the limit."""
    n, square = len(points), np.empty((len(points), len(points)))

    def fill(first: int, last: int) -> Ints:
        own, rows, size = points[first:last], square[first:last, first:], last - first
        np.multiply(own @ own.T, 2, out=rows[:, :size])  # Symmetric, at half the cost
        np.fill_diagonal(rows, 0.0)
        if last < n:
            np.matmul(2 * own, points[last:].T, out=rows[:, size:])
            square[last:, first:last] = rows[:, size:].T
        if max(rows.max(), -rows.min()) < limit:
            return np.empty(0, np.int64)
        is_near = np.abs(rows) >= limit
        return first + np.append(*(np.flatnonzero(is_near.any(axis=axis)) for axis in (0, 1)))

    step = min(max(points.shape[1], 64), 256)  # Rows at once: more as the rows get longer
    with serial_blas:
        return square, np.unique(np.concatenate(in_blocks(fill, n, step, t"Measuring angles")))


def cosines(points: Floats, formula: Formula) -> Floats:
    """The square of 1 - d among complete points, under a signed or an unsigned angle."""
    sources = originals(points)
    is_copy = sources != np.arange(len(points))
    if 2 * is_copy.sum() > len(points):
        distinct, places = np.unique(sources, return_inverse=True)
        return _distinct_cosines(points[distinct], formula).take(places, 1).take(places, 0)
    copies = np.flatnonzero(is_copy)
    square = _distinct_cosines(points * ~is_copy[:, None] if len(copies) else points, formula)
    for some in np.array_split(copies, len(copies) // TILE + 1):
        square[:, some] = square[:, sources[some]]
    for copy in copies:
        square[copy] = square[sources[copy]]
    return square


def _distinct_cosines(points: Floats, formula: Formula) -> Floats:
    square, perfect = products(points, 1 - 1e-12)
    if formula.angle == UNSIGNED:
        np.abs(square, out=square)
    others = np.delete(np.arange(len(points)), perfect)
    for some, exact in exact_rows(perfect, points, formula):
        square[some] = np.maximum(np.subtract(1, exact, out=exact), -1, out=exact)
        if len(others) > len(perfect):
            square[:, some] = exact.T
        else:
            square[np.ix_(others, some)] = exact.take(others, 1).T
    np.fill_diagonal(square, 1.0)
    return square


def exact_rows(chosen: Ints, points: Floats, formula: Formula) -> Iterator[tuple[Ints, Floats]]:
    """The chosen rows of the square matrix, measured by differences, a few at a time."""
    for start in range(0, len(chosen), TILE):
        yield (some := chosen[start : start + TILE]), to_targets(points[some], points, formula)
