"""The dissimilarities among a set of objects, from points or from a matrix, behind one kernel."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from julei.compute import memory
from julei.compute.arrays import Floats, Ints, transposed
from julei.compute.kernel import inner, kernel
from julei.compute.threads import in_blocks
from julei.measure.formulas import (
    ANGLE,
    PLAIN_SQUARES,
    SINE,
    SQUARE,
    TILE,
    UNSIGNED,
    Formula,
    measure,
    new_scratch,
    raise_to,
)
from julei.measure.products import originals, products

PRODUCTS_FROM = 256  # Dimensions, from which angles come sooner from matrix products


class Pairs(NamedTuple):
    n: int
    formula: Formula
    rows: Floats  # (n, v)
    columns: Floats  # (v, n)
    given: Floats  # A condensed matrix, in which case there are no variables


def among(points: Floats, formula: Formula) -> Pairs:
    return Pairs(len(points), formula, points, transposed(points), np.empty(0))


def listed_in(condensed: Floats, n: int, exponent: float = 1.0) -> Pairs:
    formula = PLAIN_SQUARES._replace(exponent=exponent)
    return Pairs(n, formula, np.empty((n, 0)), np.empty((0, n)), condensed)


def cost_of(pairs: Pairs) -> int:
    """About how many steps one dissimilarity takes."""
    return 2 + len(pairs.columns) * (1 if pairs.formula.kind == SQUARE else 3)


@inner
def condensed_place(n: int, earlier: int, later: int) -> np.uint64:
    return np.uint64(((earlier * (2 * n - earlier - 3)) >> 1) + later - 1)


@inner
def read_pairs(pairs: Pairs, i: int, start: int, out: Floats, scratch: Floats) -> None:
    """Fill `out`, at most a TILE long, from object i to the objects from `start` on.

    These must lie all before i or all after it.
    """
    if len(pairs.columns):
        measure(pairs.formula, pairs.rows[i], pairs.columns, start, out, scratch)
        return
    if start > i:
        run = pairs.given[condensed_place(pairs.n, i, start) :]
        for j in range(len(out)):
            out[j] = run[j]
    else:
        for j in range(len(out)):
            out[j] = pairs.given[condensed_place(pairs.n, start + j, i)]
    raise_to(pairs.formula.exponent, out)


def triangle(pairs: Pairs) -> Floats:
    """All dissimilarities: the upper triangle, row by row, which is SciPy's order."""
    n, cost, v = pairs.n, cost_of(pairs), len(pairs.columns)
    if pairs.formula.has_directions and v >= max(PRODUCTS_FROM, n / 4):
        square, close = products(pairs.rows, 0.99)
        if 2 * len(close) < n:
            return _from_cosines(pairs, square, close)
    out = np.empty(n * (n - 1) // 2)
    fill = _fill_rows.sized(len(out) * cost)
    in_blocks(
        lambda *block: fill(pairs, out, new_scratch(len(pairs.columns)), *block),
        n,
        min(max(8, 2e7 / (n * cost)), max(64, n / 16)),
        "Measuring distances",
    )
    return out


def _from_cosines(pairs: Pairs, c: Floats, close: Ints) -> Floats:
    angle = pairs.formula.angle
    c[close] = c[:, close] = 0.0
    square = (1 - c) * (1 + c) if angle == SINE else 1 - (np.abs(c) if angle == UNSIGNED else c)
    square **= pairs.formula.exponent
    for some, exact in _rows_of(close, pairs.rows, pairs.formula):
        square[some], square[:, some] = exact, exact.T
    return square[~np.tri(pairs.n, dtype=bool)]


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
    for some, exact in _rows_of(perfect, points, formula):
        square[some] = np.maximum(np.subtract(1, exact, out=exact), -1, out=exact)
        if len(perfect) < len(points):
            square[:, some] = exact.T
    np.fill_diagonal(square, 1.0)
    return square


def _rows_of(chosen: Ints, points: Floats, formula: Formula) -> Iterator[tuple[Ints, Floats]]:
    for start in range(0, len(chosen), TILE):
        yield (some := chosen[start : start + TILE]), to_targets(points[some], points, formula)


@kernel
def _fill_rows(pairs: Pairs, out: Floats, scratch: Floats, first: int, last: int) -> None:
    n = pairs.n
    for tile in range(first, n, TILE):
        for i in range(first, last):  # The rows share a tile while it is in the cache.
            start = max(tile, i + 1)
            count = min(tile + TILE, n) - start
            if count > 0:
                place = np.int64(condensed_place(n, i, start))
                read_pairs(pairs, i, start, out[place : place + count], scratch)


def to_targets(points: Floats, targets: Floats, formula: Formula) -> Floats:
    """The (points, targets) table of dissimilarities."""
    memory.require(8 * len(points) * len(targets), "The table of distances", "Use fewer clusters.")
    out = np.empty((len(points), len(targets)))
    columns = transposed(targets)
    fill = fill_table.sized(points.size * len(targets))
    in_blocks(
        lambda *block: fill(formula, points, columns, out, new_scratch(len(columns)), *block),
        len(points),
        2e7 / (targets.size + 100),
        "Measuring distances",
    )
    return out


@kernel
def fill_table(
    formula: Formula,
    points: Floats,
    columns: Floats,
    out: Floats,
    scratch: Floats,
    first: int,
    last: int,
) -> None:
    for start in range(0, columns.shape[1], TILE):
        for i in range(first, last):
            measure(formula, points[i], columns, start, out[i, start : start + TILE], scratch)


def nearest_targets(points: Floats, targets: Floats, formula: Formula) -> Ints:
    """For each point its nearest target, the first of equals; -1 if none can be measured."""
    labels, find = np.full(len(points), -1), _find_nearest.sized(points.size * (len(targets) + 1))
    points, targets = (np.require(each, requirements=["C", "W"]) for each in (points, targets))
    in_blocks(
        lambda *block: find(formula, points, targets, labels, new_scratch(points.shape[1]), *block),
        len(points),
        max(TILE, 2e7 / (targets.size + 100)),
        "Measuring distances",
    )
    return labels


@kernel
def _find_nearest(
    formula: Formula,
    points: Floats,
    targets: Floats,
    labels: Ints,
    scratch: Floats,
    first: int,
    last: int,
) -> None:
    """From each target to a tile of points: there are seldom enough targets to fill a vector."""
    size = min(TILE, max(64, 4096 // points.shape[1]))  # The tile should stay in the cache,
    tile = np.empty((points.shape[1], size + 8))  # and a stride of 2^k would crowd it there.
    buffer, least = np.empty(size), np.empty(size)
    for start in range(first, last, size):
        count = min(size, last - start)
        values, nearest, rows = buffer[:count], labels[start:], points[start:]
        for i in range(count):
            least[i] = np.inf
            for variable in range(len(tile)):
                tile[variable, i] = rows[i, variable]
        for target in range(len(targets)):
            measure(formula, targets[target], tile, 0, values, scratch)
            for i in range(count):  # Arithmetic, as a masked store is slow.
                value, old = values[i], least[i]
                nearest[i] += (target - nearest[i]) * (value < old)
                least[i] = (value if value < old else old) + 0.0


def first_unmeasured(pairs: Pairs) -> tuple[int, int] | None:
    """Two points between which missing values leave no dissimilarity, if there are such."""
    formula, rows = pairs.formula, pairs.rows
    suspects = np.arange(pairs.n)
    if formula.kind != ANGLE:  # An angle needs the shared values to vary, so any pair may fail.
        counts = ~np.isnan(rows) & (formula.weights > 0)
        # Two points that each have over half of the variables share one.
        suspects = np.flatnonzero(2 * counts.sum(axis=1) <= counts.any(axis=0).sum())
    step = max(1, min(2_000_000 // pairs.n, pairs.n // 8))
    for start in range(0, len(suspects), step):
        some = suspects[start : start + step]
        others = np.arange(start if len(suspects) == pairs.n else 0, pairs.n)
        unknown = np.isnan(to_targets(rows[some], rows[others[0] :], formula))
        for i, j in np.argwhere(unknown & (some[:, None] != others))[:1]:
            return min(some[i], others[j]), max(some[i], others[j])
    return None
