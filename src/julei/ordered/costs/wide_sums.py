"""Prefix sums of sorted values with 32 digits, so that any run's moments keep 16.

A wide number is the unevaluated sum of two floats (Dekker, 1971). The sums run outwards from the
value nearest 0, so the two sums at a run's ends include no value larger than the run's own.
"""

from typing import Any

import numpy as np

from julei.compute.arrays import Floats
from julei.compute.kernel import inner, kernel

Wide = tuple[float, float]

COUNT, TOTAL, SQUARES = 0, 1, 3  # Columns of the sums. A wide number takes two columns.


def prefix_sums(values: Floats, weights: Floats) -> Floats:
    """(n + 1, 5). Row t less row s gives the sums over the values s to t - 1."""
    sums = np.zeros((len(values) + 1, 5))
    _accumulate(values, weights, int(np.searchsorted(values, 0)), sums)
    return sums


@kernel
def _accumulate(values: Floats, weights: Floats, middle: int, sums: Floats) -> None:
    for step in range(len(values)):
        i = middle + step if middle + step < len(values) else len(values) - 1 - step
        known, new, weight = (i, i + 1, weights[i]) if i >= middle else (i + 1, i, -weights[i])
        total = product(weight, values[i])
        sums[new, COUNT] = sums[known, COUNT] + weight
        for column, term in ((TOTAL, total), (SQUARES, times(total, values[i]))):
            sums[new, column], sums[new, column + 1] = plus(_at(sums, known, column), term)


@inner
def _at(sums: Floats, row: int, column: int) -> Wide:
    return sums[np.uint64(row), column], sums[np.uint64(row), column + 1]


@inner
def over(sums: Floats, column: int, start: int, stop: int) -> Wide:
    """One sum over the values from `start` to `stop` - 1."""
    return minus(_at(sums, stop, column), _at(sums, start, column))


@inner
def plus(a: Wide, b: Wide) -> Wide:
    high = a[0] + b[0]
    part = high - a[0]
    low = (a[0] - (high - part)) + (b[0] - part) + (a[1] + b[1])
    return high + low, low - ((high + low) - high)


@inner
def minus(a: Wide, b: Wide) -> Wide:
    return plus(a, (-b[0], -b[1]))


@inner
def product(a: float, b: float) -> Wide:
    (a_high, a_low), (b_high, b_low) = halves(a), halves(b)
    return a * b, ((a_high * b_high - a * b) + a_high * b_low + a_low * b_high) + a_low * b_low


@inner
def times(a: Wide, b: float) -> Wide:
    high, low = product(a[0], b)
    return high, low + a[1] * b


@inner
def halves(a: Any) -> tuple[Any, Any]:
    """The first 26 bits of a float or array, and the rest. Products of such halves are exact."""
    scaled = (2.0**27 + 1) * a
    high = scaled - (scaled - a)
    return high, a - high
