"""The dissimilarities among a set of objects, from points or from a matrix, behind one kernel."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from julei.compute import memory
from julei.compute.arrays import Floats, Ints, transposed
from julei.compute.kernel import inner, kernel
from julei.compute.threads import in_blocks
from julei.measure.pairs.formulas import (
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
from julei.measure.pairs.products import originals, products

PRODUCTS_FROM = 256  # Dimensions, from which angles come sooner from matrix products
_FEW = 16  # Targets, up to which vectors are better filled with points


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


def triangle_among(points: Floats, formula: Formula) -> Floats:
    """As `triangle`, but the points are transposed only if a kernel is to read them."""
    by_products = _by_products(points, formula)
    return _by_differences(among(points, formula)) if by_products is None else by_products


def triangle(pairs: Pairs) -> Floats:
    """All dissimilarities: the upper triangle, row by row, which is SciPy's order."""
    by_products = _by_products(pairs.rows, pairs.formula)
    return _by_differences(pairs) if by_products is None else by_products


def _by_differences(pairs: Pairs) -> Floats:
    n, cost = pairs.n, cost_of(pairs)
    out = np.empty(n * (n - 1) // 2)
    fill = _fill_rows.sized(len(out) * cost)
    in_blocks(
        lambda *block: fill(pairs, out, new_scratch(len(pairs.columns)), *block),
        n,
        min(max(8, 2e7 / (n * cost)), max(64, n / 16)),
        "Measuring distances",
    )
    return out


def _by_products(points: Floats, formula: Formula) -> Floats | None:
    """None unless these are angles in many dimensions, and most are wide enough."""
    (n, v), angle = points.shape, formula.angle
    if not formula.has_directions or v < max(PRODUCTS_FROM, n / 4):
        return None
    c, close = products(points, 0.99)
    if 2 * len(close) >= n:
        return None
    c[close] = c[:, close] = 0.0
    square = (1 - c) * (1 + c) if angle == SINE else 1 - (np.abs(c) if angle == UNSIGNED else c)
    square **= formula.exponent
    for some, exact in _rows_of(close, points, formula):
        square[some], square[:, some] = exact, exact.T
    return square[~np.tri(n, dtype=bool)]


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
    for some, exact in _rows_of(perfect, points, formula):
        square[some] = np.maximum(np.subtract(1, exact, out=exact), -1, out=exact)
        if len(others) > len(perfect):
            square[:, some] = exact.T
        else:
            square[np.ix_(others, some)] = exact.take(others, 1).T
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
    out, columns = _new_table(points, targets), transposed(targets)
    fill = fill_table.sized(points.size * len(targets))
    in_blocks(
        lambda *block: fill(formula, points, columns, out, new_scratch(len(columns)), *block),
        len(points),
        2e7 / (targets.size + 100),
        "Measuring distances",
    )
    return out


def _new_table(points: Floats, targets: Floats) -> Floats:
    memory.require(8 * len(points) * len(targets), "The table of distances", "Use fewer clusters.")
    return np.empty((len(points), len(targets)))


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
    labels = np.full(len(points), -1)
    _by_tiles(points, targets, formula, labels, np.empty(0), np.empty((0, 0)))
    return labels


def to_nearest(points: Floats, targets: Floats, formula: Formula) -> Floats:
    """From each point to its nearest target; infinity if none can be measured."""
    least = np.empty(len(points))
    _by_tiles(points, targets, formula, np.empty(0, np.int64), least, np.empty((0, 0)))
    return least


def to_centers(points: Floats, centers: Floats, formula: Formula) -> Floats:
    """As `to_targets`, for many points and what may be few targets."""
    if len(centers) > _FEW:
        return to_targets(points, centers, formula)
    table = _new_table(points, centers)
    _by_tiles(points, centers, formula, np.empty(0, np.int64), np.empty(0), table)
    return table


def _by_tiles(
    points: Floats, targets: Floats, formula: Formula, labels: Ints, least: Floats, table: Floats
) -> None:
    """Fill those of the last three that are not empty."""
    fill, v = _fill_tiles.sized(points.size * (len(targets) + 1)), points.shape[1]
    points, targets = (np.require(each, requirements=["C", "W"]) for each in (points, targets))

    def block(first: int, last: int) -> None:
        own = slice(first, last)
        fill(formula, points[own], targets, labels[own], least[own], table[own], new_scratch(v))

    in_blocks(block, len(points), max(TILE, 2e7 / (targets.size + 100)), "Measuring distances")


@kernel
def _fill_tiles(
    formula: Formula,
    points: Floats,
    targets: Floats,
    labels: Ints,
    least: Floats,
    table: Floats,
    scratch: Floats,
) -> None:
    """From each target to a tile of points: there are seldom enough targets to fill a vector."""
    size = min(TILE, max(64, 256 // points.shape[1] * 16))  # The tile should stay in the cache,
    tile = np.empty((points.shape[1], size + 8))  # and a stride of 2^k would crowd it there.
    buffer, spare = np.empty(size), np.empty(size)
    for start in range(0, len(points), size):
        count = min(size, len(points) - start)
        values, nearest, rows = buffer[:count], labels[start:], table[start:]
        lowest = least[start:] if len(least) else spare
        _lay_out(points[start : start + count], tile)
        for i in range(count):
            lowest[i] = np.inf
        for target in range(len(targets)):
            measure(formula, targets[target], tile, 0, values, scratch)
            for i in range(count if len(table) else 0):
                rows[i, target] = values[i]
            for i in range(count if len(labels) else 0):  # Arithmetic, as a masked store is slow.
                nearest[i] += (target - nearest[i]) * (values[i] < lowest[i])
            for i in range(0 if len(table) else count):
                lowest[i] = (values[i] if values[i] < lowest[i] else lowest[i]) + 0.0


@inner
def _lay_out(rows: Floats, tile: Floats) -> None:
    """Transpose, eight rows at a time, which fill a line of the cache."""
    whole = len(rows) // 8
    for group in range(whole):
        for variable in range(len(tile)):
            for i in range(8):
                at = np.uint64(8 * group + i)
                tile[variable, at] = rows[at, variable]
    for i in range(8 * whole, len(rows)):
        for variable in range(len(tile)):
            tile[variable, i] = rows[i, variable]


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
