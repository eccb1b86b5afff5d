"""The cosines among points of length √½, by matrix products.

A product's rounding depends on where a row stands, and near ±1 it swamps 1 - |c|. So the rows that
have such a cosine are named, to be measured again by differences, which also keeps copies tied.
"""

import numpy as np

from julei.compute.arrays import Floats, Ints
from julei.compute.threads import in_blocks, serial_blas

_ROWS = 128


def products(points: Floats, limit: float) -> tuple[Floats, Ints]:
    """The square with 0 on its diagonal, and the rows in which some |c| reaches the limit."""
    n, square = len(points), np.empty((len(points), len(points)))
    is_below = np.tri(_ROWS, k=-1, dtype=bool)

    def fill(first: int, last: int) -> Ints:
        rows, size = square[first:last, first:], last - first
        np.matmul(points[first:last], points[first:].T, out=rows)
        rows *= 2
        np.copyto(rows[:, :size], rows[:, :size].T, where=is_below[:size, :size])
        np.fill_diagonal(rows, 0.0)
        square[last:, first:last] = rows[:, size:].T
        if max(rows.max(), -rows.min()) < limit:
            return np.empty(0, np.int64)
        is_near = np.abs(rows) >= limit
        return first + np.append(*(np.flatnonzero(is_near.any(axis=axis)) for axis in (0, 1)))

    with serial_blas:
        return square, np.unique(np.concatenate(in_blocks(fill, n, _ROWS, "Measuring angles")))
