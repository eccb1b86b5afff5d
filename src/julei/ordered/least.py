"""The least of many sums, of which few beat the best so far."""

import numpy as np

from julei.compute.arrays import Floats
from julei.compute.kernel import inner


@inner
def any_below(a: Floats, b: Floats, first: np.uint64, count: int, limit: float) -> bool:
    below = False
    for i in range(count):  # No early exit, so that it vectorises.
        below |= a[first + np.uint64(i)] + b[first + np.uint64(i)] < limit
    return below


@inner
def improved(
    a: Floats, b: Floats, first: int, count: int, best: float, place: int
) -> tuple[float, int]:
    """The least a + b of `count` places from `first` on, and its place, if it beats the best."""
    if any_below(a, b, np.uint64(first), count, best):
        for i in range(first, first + count):
            if a[i] + b[i] < best:
                best, place = a[i] + b[i], i
    return best, place
