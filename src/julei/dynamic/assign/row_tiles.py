"""Measuring rows against a few centres. A *tile* holds `LANES` rows, one in each vector lane."""

import math
from functools import partial

import numpy as np

from julei.compute.arrays import Floats, Ints
from julei.compute.kernel import inner, kernel
from julei.compute.lanes import LANES, Lanes, chosen, greater, lesser, spread, store
from julei.compute.threads import in_blocks
from julei.dynamic.rows.sample import Sample, block_size, fetch_row, lane_scores


@inner
def copy_into(source: Floats, target: Floats) -> None:
    for j in range(len(source)):
        target[j] = source[j]


@inner
def fill_tile(sample: Sample, rows: Ints, start: int, tile: Floats) -> int:
    """Copy rows from `start` on into a (v, LANES) tile, and count them. The last row pads it."""
    for place in range(LANES):
        fetch_row(sample, rows, start + place)
        row = sample.rows[np.uint64(rows[np.uint64(min(start + place, len(rows) - 1))])]
        for j in range(len(row)):
            tile[j, place] = row[j]
    return min(LANES, len(rows) - start)


@inner
def rank_centers(
    sample: Sample, centers: Floats, tile: Floats, table: Floats, nearest: Floats
) -> tuple[Lanes, Lanes]:
    """Fill a (k, LANES) table of scores, and `nearest`. Returns each row's two least scores."""
    least, second, best = spread(math.inf), spread(math.inf), spread(0.0)
    for center in range(len(table)):
        values = lane_scores(sample, centers[center], tile, 0, table[center])
        second = lesser(greater(least, values), second)
        best = chosen(values < least, spread(float(center)), best)
        least = lesser(values, least)
    store(nearest, 0, best)
    return least, second


def nearest_of_few(sample: Sample, centers: Floats) -> tuple[Ints, Floats]:
    """Each row's label and score, where no later assignment will need bounds."""
    n = len(sample.rows)
    labels, values = np.empty(n, np.int64), np.empty(n)
    task = partial(_label, sample, centers, labels, values)
    in_blocks(task, n, min(8192, block_size(sample, len(centers))), None)
    return labels, values


@kernel
def _label(
    sample: Sample, centers: Floats, labels: Ints, values: Floats, first: int, last: int
) -> None:
    rows, tile = np.arange(first, last), np.empty((centers.shape[1], LANES))
    table, nearest = np.empty((len(centers), LANES)), np.empty(LANES)
    for start in range(0, len(rows), LANES):
        count = fill_tile(sample, rows, start, tile)
        rank_centers(sample, centers, tile, table, nearest)
        for place in range(count):
            i, label = rows[start + place], int(nearest[place])
            labels[i], values[i] = label, table[label, place]
