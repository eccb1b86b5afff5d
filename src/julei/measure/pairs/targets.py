"""From many points to some targets, such as centres: the whole table, or only the nearest."""

import numpy as np

from julei.compute import memory
from julei.compute.arrays import Floats, Ints, transposed
from julei.compute.kernel import inner, kernel
from julei.compute.threads import in_blocks
from julei.measure.pairs.formulas import (
    TILE,
    Formula,
    measure,
    new_scratch,
)

_FEW = 16  # Targets, up to which vectors are better filled with points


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
