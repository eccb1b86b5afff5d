"""The minimum spanning tree under any dissimilarity, by Prim: O(n²) time and O(n) memory."""

from typing import NamedTuple

import numpy as np

from julei.compute import progress
from julei.compute.arrays import Floats, Ints
from julei.compute.kernel import inner, kernel
from julei.compute.lanes import LANES, chosen, lesser, load, lowest, spread, store
from julei.hierarchy.merges import Merges, by_value, drop_first, record, room_for
from julei.measure.pairs.formulas import TILE, measure, new_scratch
from julei.measure.pairs.pairs import Pairs, condensed_place, cost_of


class _Outside(NamedTuple):
    """The objects not yet in the tree come first in each array, and then the newest in it."""

    objects: Ints
    gap: Floats  # The distance to the tree, padded with infinities to fill the lanes
    link: Floats  # The nearest object in the tree


def edges(pairs: Pairs) -> Merges:
    """The edges, shortest first. The pairs' columns are reordered."""
    n, cost = pairs.n, cost_of(pairs)
    # A given matrix starts from object 0: sorted objects are then read along its rows.
    objects = np.roll(np.arange(n), -1 if len(pairs.given) else 0)
    outside = _Outside(objects, np.full(n + LANES, np.inf), np.zeros(n + LANES))
    out, scratch = room_for(n - 1), new_scratch(len(pairs.columns))
    stride = max(1, int(5e7 / (n * cost)))
    for step in range(0, n - 1, stride):
        progress.report(t"Linking", 1 - (1 - step / n) ** 2)
        _grow(pairs, outside, out, scratch, step, min(n - 1, step + stride))
    return by_value(out)


@kernel
def _grow(
    pairs: Pairs, outside: _Outside, out: Merges, scratch: Floats, first: int, last: int
) -> None:
    objects, gap, link = outside
    n, columns, buffer = pairs.n, pairs.columns, np.empty(TILE + LANES)
    for step in range(first, last):
        count = n - 1 - step
        newest, best, least = objects[count], 0, np.inf
        for start in range(0, count, TILE):
            run = buffer[: min(TILE, count - start)]
            if len(columns):
                measure(pairs.formula, pairs.rows[newest], columns, start, run, scratch)
            else:
                _look_up(pairs, newest, objects[start : start + len(run)], run)
            store(buffer, len(run), spread(np.inf))
            nearest = spread(np.inf)
            for j in range(0, len(run), LANES):
                new, old = load(buffer, j), load(gap, start + j)
                store(
                    link, start + j, chosen(new < old, spread(float(newest)), load(link, start + j))
                )
                store(gap, start + j, lesser(new, old))
                nearest = lesser(lesser(new, old), nearest)
            if lowest(nearest) < least:
                best, least = start, lowest(nearest)
        while gap[best] > least:
            best += 1
        record(out, step, int(link[best]), objects[best], least)
        end, joining = count - 1, objects[best]
        if len(columns):  # The last takes its place.
            objects[best], gap[best], link[best] = objects[end], gap[end], link[end]
            for variable in range(len(columns)):
                columns[variable, best] = columns[variable, end]
        else:  # Kept in order, the later objects lie along one row of the matrix.
            drop_first(objects[best:count])
            drop_first(gap[best:count])
            drop_first(link[best:count])
        objects[end], gap[end] = joining, np.inf


@inner
def _look_up(pairs: Pairs, newest: int, others: Ints, out: Floats) -> None:
    """The others ascend: the earlier ones lie down a column, and the later ones along a row."""
    earlier = 0
    for j in range(len(others)):
        earlier += others[j] < newest
    for j in range(earlier):
        out[j] = pairs.given[condensed_place(pairs.n, others[j], newest)]
    later, along = others[earlier:], out[earlier:]
    for j in range(len(later)):
        along[j] = pairs.given[condensed_place(pairs.n, newest, later[j])]
