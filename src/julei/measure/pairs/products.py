"""The cosines among points of length √½, by matrix products.

A product's rounding depends on where a row stands, and near ±1 it swamps 1 - |c|. So the rows that
have such a cosine are named, to be measured again by differences, which also keeps copies tied.
"""

import numpy as np

from julei.compute.arrays import Floats, Ints
from julei.compute.threads import in_blocks, serial_blas

_ROUNDING = 5e-16  # How far apart making them directions may leave two multiples of one row


def originals(points: Floats) -> Ints:
    """For each point, one that stands for it and all that equal it up to rounding."""
    n, v = points.shape
    shadows = np.einsum("ij,j->i", points, np.cos(np.arange(v) ** 2) / np.sqrt(v))
    order = np.argsort(shadows, kind="stable")
    is_apart = np.diff(shadows[order], prepend=-np.inf) > 2 * _ROUNDING
    found = np.empty(n, np.int64)
    found[order] = order[is_apart][is_apart.cumsum() - 1]
    suspects = order[~is_apart]
    for some in np.array_split(suspects, len(suspects) * v // 50_000 + 1):
        gaps = points[some] - points[found[some]]
        differ = some[np.einsum("ij,ij->i", gaps, gaps) > _ROUNDING**2]
        found[differ] = differ
    return found


def products(points: Floats, limit: float) -> tuple[Floats, Ints]:
    """The square with 0 on its diagonal, and the rows in which some |c| reaches the limit."""
    n, square = len(points), np.empty((len(points), len(points)))

    def fill(first: int, last: int) -> Ints:
        own, rows, size = points[first:last], square[first:last, first:], last - first
        np.multiply(own @ own.T, 2, out=rows[:, :size])  # Symmetric, at half the cost
        np.fill_diagonal(rows, 0.0)
        if last < n:
            np.matmul(2 * own, points[last:].T, out=rows[:, size:])
            square[last:, first:last] = rows[:, size:].T
        if max(rows.max(), -rows.min()) < limit:
            return np.empty(0, np.int64)
        is_near = np.abs(rows) >= limit
        return first + np.append(*(np.flatnonzero(is_near.any(axis=axis)) for axis in (0, 1)))

    step = min(max(points.shape[1], 64), 256)  # Few stay in the cache; many suit long products.
    with serial_blas:
        return square, np.unique(np.concatenate(in_blocks(fill, n, step, "Measuring angles")))
