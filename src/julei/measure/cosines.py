"""The whole matrix of cosines or correlations, by matrix products.

A product's rounding depends on where a row stands, and leaves a perfect correlation short of 1.
So the rows that have one are measured again by differences, which keeps their ties.
"""

import numpy as np

from julei.compute.arrays import Floats
from julei.compute.threads import in_blocks, serial_blas
from julei.measure.formulas import UNSIGNED, Formula
from julei.measure.pairs import to_targets

_ROWS = 128


def cosines(points: Floats, formula: Formula) -> Floats:
    """Among complete points of length √½, under a signed or an unsigned angle."""
    n, square = len(points), np.empty((len(points), len(points)))
    doubled, is_below = 2 * points, np.tri(_ROWS, k=-1, dtype=bool)

    def fill(first: int, last: int) -> list[int]:
        rows, size = square[first:last, first:], last - first
        np.matmul(doubled[first:last], points[first:].T, out=rows)
        if formula.angle == UNSIGNED:
            np.abs(rows, out=rows)
        np.copyto(rows[:, :size], rows[:, :size].T, where=is_below[:size, :size])
        np.fill_diagonal(rows, 0.0)
        square[last:, first:last] = rows[:, size:].T
        if max(rows.max(), -rows.min()) < 1 - 1e-12:
            return []
        is_perfect = np.abs(rows) >= 1 - 1e-12
        return [first + i for axis in (0, 1) for i in is_perfect.any(axis).nonzero()[0].tolist()]

    with serial_blas:
        found = in_blocks(fill, n, _ROWS, "Measuring similarities")
    again = np.array(sorted(set().union(*found)), np.int64)
    for start in range(0, len(again), _ROWS):
        some = again[start : start + _ROWS]
        square[some] = exact = np.maximum(1 - to_targets(points[some], points, formula), -1)
        square[:, some] = exact.T
    np.fill_diagonal(square, 1.0)
    return square
