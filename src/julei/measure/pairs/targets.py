"""From many points to some targets, such as centres: the whole table, or only the nearest."""

from typing import Any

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

_FEW = 16  # With up to this many targets, it is faster to vectorise over the points.
_LABELS, _LEAST, _TABLE = range(3)  # What `_fill_tiles` may be asked for


def to_targets(points: Floats, targets: Floats, formula: Formula) -> Floats:
    """The (points, targets) table of dissimilarities."""
    out, columns = _new_table(points, targets), transposed(targets)
    in_blocks(
        lambda *block: fill_table(formula, points, columns, out, new_scratch(len(columns)), *block),
        len(points),
        2e7 / (targets.size + 100),
        t"Measuring distances",
    )
    return out


def _new_table(points: Floats, targets: Floats) -> Floats:
    memory.require(
        8 * len(points) * len(targets), t"The table of distances", t"Use fewer clusters."
    )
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
    return _by_tiles(points, targets, formula, _LABELS)


def to_nearest(points: Floats, targets: Floats, formula: Formula) -> Floats:
    """From each point to its nearest target; infinity if none can be measured."""
    return _by_tiles(points, targets, formula, _LEAST)


def to_centers(points: Floats, centers: Floats, formula: Formula) -> Floats:
    """As `to_targets`, for many points and what may be few targets."""
    if len(centers) > _FEW:
        return to_targets(points, centers, formula)
    return _by_tiles(points, centers, formula, _TABLE)


def _by_tiles(points: Floats, targets: Floats, formula: Formula, wanted: int) -> Any:
    """The wanted one of the three results. The other two stay empty."""
    labels = np.full(len(points) if wanted == _LABELS else 0, -1)
    least = np.empty(len(points) if wanted == _LEAST else 0)
    table = _new_table(points, targets) if wanted == _TABLE else np.empty((0, 0))
    v = points.shape[1]
    points, targets = (np.require(each, requirements=["C", "W"]) for each in (points, targets))

    def block(first: int, last: int) -> None:
        own = slice(first, last)
        results = labels[own], least[own], table[own]
        _fill_tiles(formula, points[own], targets, wanted, *results, new_scratch(v))

    in_blocks(block, len(points), max(TILE, 2e7 / (targets.size + 100)), t"Measuring distances")
    return (labels, least, table)[wanted]


@kernel
def _fill_tiles(
    formula: Formula,
    points: Floats,
    targets: Floats,
    wanted: int,
    labels: Ints,
    least: Floats,
    table: Floats,
    scratch: Floats,
) -> None:
    """From each target to a tile of points: there are seldom enough targets to fill a vector."""
    # The tile fits in the cache. It is padded, as rows 2^k apart would share the same cache sets.
    size = min(TILE, max(64, 256 // points.shape[1] * 16))
    tile = np.empty((points.shape[1], size + 8))
    buffer, spare = np.empty(size), np.empty(size)
    for start in range(0, len(points), size):
        count = min(size, len(points) - start)
        values, nearest, rows = buffer[:count], labels[start:], table[start:]
        lowest = least[start:] if wanted == _LEAST else spare
        _lay_out(points[start : start + count], tile)
        for i in range(count):
            lowest[i] = np.inf
        for target in range(len(targets)):
            measure(formula, targets[target], tile, 0, values, scratch)
            if wanted == _TABLE:
                for i in range(count):
                    rows[i, target] = values[i]
                continue
            if wanted == _LABELS:
                for i in range(count):  # Arithmetic, as a masked store is slow.
                    nearest[i] += (target - nearest[i]) * (values[i] < lowest[i])
            for i in range(count):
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
