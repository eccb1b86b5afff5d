"""Names for the kinds of array that kernels exchange, and small operations on arrays."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]
Bools = NDArray[np.bool_]

Position = int | np.integer[Any]


def frozen[Array: NDArray[Any]](array: Array) -> Array:
    """A read-only view, for a result to hand out."""
    view = array.view()
    view.flags.writeable = False
    return view


def scattered(n: int, count: int) -> Ints:
    """A fixed random sample of positions, sorted. Even steps could match a cycle in the data."""
    return np.sort(np.random.default_rng(0).choice(n, count, replace=False))


def a_few(values: Floats) -> Floats:
    """At most fifteen rows, evenly spaced."""
    return values[:: len(values) // 15 + 1]


def middle_of(points: Floats) -> Floats:
    """An origin among the bulk of the points, wherever a few far ones lie."""
    return np.median(a_few(points), axis=0)


def narrowed(points: Floats) -> Floats:
    """The points, rotated to need no more columns than rows. Inner products stay the same."""
    is_wide = points.shape[1] > len(points)
    return np.transpose(np.linalg.qr(points.T, "r")) if is_wide else points


def transposed(array: Floats) -> Floats:
    """A fresh, contiguous transpose: points by row become points variable by variable."""
    out = np.empty(array.shape[::-1], array.dtype)
    source, target = (array, out.T) if len(array) >= array.shape[1] else (array.T, out)
    step = 500_000 // max(1, source.shape[1]) + 1  # So that the strided side stays in the cache
    for first in range(0, len(source), step):
        target[first : first + step] = source[first : first + step]
    return out
