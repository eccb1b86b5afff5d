"""Squared Euclidean distances, by direct differences.

These functions add the variables in the same order, so they agree to the last bit.
"""

import numpy as np

from julei.compute.arrays import Floats
from julei.compute.kernel import inner
from julei.compute.lanes import Lanes, load, spread


@inner
def squared_distance(rows: Floats, i: int, j: int) -> float:
    """Between two points of an (n, v) array."""
    total = 0.0
    for variable in range(rows.shape[1]):
        gap = rows[i, variable] - rows[j, variable]
        total += gap * gap
    return total


@inner
def lane_squares(point: Floats, columns: Floats, at: int) -> Lanes:
    """From a point to sixteen points of a (v, n) array, from `at` on."""
    total = spread(0.0)
    for variable in range(len(point)):
        gap = load(columns[variable], at) - point[variable]
        total = total + gap * gap
    return total


@inner
def squared_distances(point: Floats, columns: Floats, start: int, count: int, out: Floats) -> None:
    """From a point to `count` points of a (v, n) array, from `start` on, into `out`.

    Each loop over points vectorises. Taking four variables a pass saves trips to `out`.
    """
    v = len(point)
    first = np.uint64(start)  # An unsigned index needs no check for wrapping round.
    lead = 2 - v % 2
    for j in range(count):
        at = first + np.uint64(j)
        a = columns[0, at] - point[0]
        b = columns[1, at] - point[1] if lead == 2 else 0.0
        out[j] = a * a + b * b
    if (v - lead) % 4:
        for j in range(count):
            at = first + np.uint64(j)
            a = columns[lead, at] - point[lead]
            b = columns[lead + 1, at] - point[lead + 1]
            out[j] = out[j] + a * a + b * b
        lead += 2
    for i in range(lead, v, 4):
        w, x, y, z = point[i], point[i + 1], point[i + 2], point[i + 3]
        for j in range(count):
            at = first + np.uint64(j)
            a, b = columns[i, at] - w, columns[i + 1, at] - x
            c, d = columns[i + 2, at] - y, columns[i + 3, at] - z
            out[j] = out[j] + a * a + b * b + c * c + d * d
