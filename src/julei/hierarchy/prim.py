"""The minimum spanning tree under any dissimilarity, by Prim: O(n²) time and O(n) memory."""

from typing import NamedTuple

import numpy as np

from julei.compute import progress
from julei.compute.arrays import Floats, Ints
from julei.compute.kernel import kernel
from julei.hierarchy.merges import Merges, by_value, record, room_for
from julei.measure.formulas import TILE, measure, new_scratch
from julei.measure.pairs import Pairs, condensed_place, cost_of


class _Outside(NamedTuple):
    """The objects not yet in the tree come first in each array, and then the newest in it."""

    objects: Ints
    gap: Floats  # To the tree
    link: Ints  # The object in the tree that is so near


def edges(pairs: Pairs) -> Merges:
    """The edges, shortest first. The pairs' columns are reordered."""
    n, cost = pairs.n, cost_of(pairs)
    outside = _Outside(np.arange(n), np.full(n, np.inf), np.full(n, n - 1))
    out, scratch = room_for(n - 1), new_scratch(len(pairs.columns))
    grow = _grow.sized(n * n * cost / 2)
    stride = max(1, int(5e7 / (n * cost)))
    for step in range(0, n - 1, stride):
        progress.report("Linking", 1 - (1 - step / n) ** 2)
        grow(pairs, outside, out, scratch, step, min(n - 1, step + stride))
    return by_value(out)


@kernel
def _grow(
    pairs: Pairs, outside: _Outside, out: Merges, scratch: Floats, first: int, last: int
) -> None:
    objects, gap, link = outside
    n, columns, buffer = pairs.n, pairs.columns, np.empty(TILE)
    for step in range(first, last):
        count = n - 1 - step
        newest, best, least = objects[count], 0, np.inf
        for start in range(0, count, TILE):
            run = buffer[: min(TILE, count - start)]
            others, gaps, links = objects[start:], gap[start:], link[start:]
            if len(columns):
                measure(pairs.formula, pairs.rows[newest], columns, start, run, scratch)
            else:
                for j in range(len(run)):
                    run[j] = pairs.given[
                        condensed_place(n, min(newest, others[j]), max(newest, others[j]))
                    ]
            for j in range(len(run)):
                if run[j] < gaps[j]:
                    gaps[j], links[j] = run[j], newest
                if gaps[j] < least:
                    best, least = start + j, gaps[j]
        record(out, step, link[best], objects[best], least)
        end, chosen = count - 1, objects[best]
        if len(columns):  # The last takes its place.
            objects[best], gap[best], link[best] = objects[end], gap[end], link[end]
            for variable in range(len(columns)):
                columns[variable, best] = columns[variable, end]
        else:  # Kept in order, the later objects lie along one row of the matrix.
            others, gaps, links = objects[best:count], gap[best:count], link[best:count]
            for j in range(len(others) - 1):
                others[j], gaps[j], links[j] = others[j + 1], gaps[j + 1], links[j + 1]
        objects[end] = chosen
