"""Absolute deviations from the median or the mean, of runs that grow a row at a time."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from julei.compute.arrays import Floats, Ints
from julei.compute.kernel import inner, kernel

GROUP = 32  # This many consecutive starts share one bound on their tails.


class Growth(NamedTuple):
    """Runs that end in a *stretch* of consecutive rows.

    A run's *head* is its rows before the stretch, and its *tail* is its rows within it.
    """

    diameters: Floats  # (starts, rows of the stretch): up to and including each row
    heads: Floats  # For every earlier start, a lower bound on the head's cost
    tails: Floats  # (groups of earlier starts, rows of the stretch): the same for the tail


class _Ring(NamedTuple):
    """One variable's rows, linked in order of value and then of position. Row n closes the ring."""

    x: Floats
    weights: Floats
    lower: NDArray[np.uint32]
    higher: NDArray[np.uint32]
    about_median: bool


class _Run(NamedTuple):
    """Totals are sums of x - anchor. "Below" means before the centre's row, `at`, in the ring."""

    anchor: float
    at: np.uint32
    size: float
    total: float
    size_below: float
    total_below: float


@kernel
def add_deviations(
    columns: Floats, orders: Ints, weights: Floats, about_median: bool, starts: Ints, out: Growth
) -> None:
    """One run grows backwards from the stretch, and at each start a copy grows forwards through it.

    The rows are unlinked from their ring, and put back one by one as the run reaches them (Knuth's
    dancing links), while a pointer follows the centre along it.
    """
    n, first = len(weights), len(out.heads)
    last, earliest = first + out.diameters.shape[1], starts[0]
    lower, higher = np.empty(n + 1, np.uint32), np.empty(n + 1, np.uint32)
    for variable in range(len(columns)):
        x, previous = columns[variable], n
        ring = _Ring(x, weights, lower, higher, about_median)
        for row in orders[variable]:
            if earliest <= row < last:
                higher[previous], lower[row], previous = row, previous, row
        higher[previous], lower[n] = n, previous
        for row in range(earliest, last):
            higher[lower[row]], lower[higher[row]] = higher[row], lower[row]

        middle, added, swing = _stretch_summary(x, weights, first, last)
        place, run = len(starts) - 1, _empty_run(x, last - 1)
        low, high, size_after = np.inf, -np.inf, 0.0  # Of the group of starts
        for start in range(last - 1, earliest - 1, -1):
            higher[lower[start]] = lower[higher[start]] = start
            if start >= first - 1:
                run = _empty_run(x, start)
            if start < first:
                run = _grown(ring, run, start, first)
                out.heads[start] += _deviations(ring, run)
                if not about_median:  # The sum is convex in the mean, which the stretch moves.
                    mean = run.total / run.size
                    reach = (swing + added * abs(mean - middle)) / run.size
                    out.heads[start] -= abs(run.size - 2 * run.size_below) * reach
                    low, high = min(low, mean - reach), max(high, mean + reach)
                if start % GROUP == 0:
                    if about_median:
                        low, high = _median_range(ring, run, first, added + run.size - size_after)
                    _add_tails(ring, run.anchor, first, low, high, out.tails[start // GROUP])
                    low, high, size_after = np.inf, -np.inf, run.size
            if start == starts[place]:
                longer, diameters = run, out.diameters[place]
                for row in range(max(start, first), last):
                    longer = _grown(ring, longer, row, row + 1)
                    diameters[row - first] += _deviations(ring, longer)
                place -= 1


@inner
def _stretch_summary(
    x: Floats, weights: Floats, first: int, last: int
) -> tuple[float, float, float]:
    """A stretch's mean minus the row before it, its weight, and the largest |Σ w (x - mean)|."""
    size = total = running = swing = 0.0
    for row in range(first, last):
        size, total = size + weights[row], total + weights[row] * (x[row] - x[first - 1])
    for row in range(first, last):
        running += weights[row] * (x[row] - x[first - 1] - total / size)
        swing = max(swing, abs(running))
    return total / size, size, swing


@inner
def _median_range(ring: _Ring, run: _Run, end: int, change: float) -> tuple[float, float]:
    """The offsets within which the median stays, if rows of this much weight join or leave."""
    x, weights, lower, higher, _ = ring
    low, high, below, above = run.at, run.at, 0.0, 0.0
    while 2 * below < change and lower[low] != len(x):
        low = lower[low]
        below += weights[low] * (low < end)
    while 2 * above < change and higher[high] != len(x):
        high = higher[high]
        above += weights[high] * (high < end)
    return x[low] - run.anchor, x[high] - run.anchor


@inner
def _add_tails(
    ring: _Ring, anchor: float, first: int, low: float, high: float, out: Floats
) -> None:
    """Add a lower bound on the tail's deviations, for any centre from `low` to `high`.

    Their sum is convex in the centre, so it lies above its tangent at the midpoint.
    """
    reach, total, slope = (high - low) * (0.5 + 1e-12), 0.0, 0.0
    for i in range(len(out)):
        gap, weight = ring.x[first + i] - anchor - (low + high) / 2, ring.weights[first + i]
        total, slope = total + weight * abs(gap), slope + weight * np.sign(gap)
        out[i] += max(0.0, total - abs(slope) * reach)


@inner
def _empty_run(x: Floats, row: int) -> _Run:
    return _Run(x[row], np.uint32(row), 0.0, 0.0, 0.0, 0.0)


@inner
def _grown(ring: _Ring, run: _Run, row: int, end: int) -> _Run:
    """The run with one more row. Rows from `end` on are in the ring, but have no weight."""
    x, weights, lower, higher, about_median = ring
    anchor, at, size, total, size_below, total_below = run
    weight, closing = weights[np.uint32(row)], len(x)
    value = x[np.uint32(row)]
    size, total = size + weight, total + weight * (value - anchor)
    weight *= (value < x[at]) | ((value == x[at]) & (row < at))
    size_below, total_below = size_below + weight, total_below + weight * (value - anchor)
    mean = total / size
    while lower[at] != closing and (
        2 * size_below > size if about_median else x[lower[at]] - anchor > mean
    ):
        at = lower[at]
        weight = weights[at] * (at < end)
        size_below, total_below = size_below - weight, total_below - weight * (x[at] - anchor)
    while higher[at] != closing:
        weight = weights[at] * (at < end)
        if not (2 * (size_below + weight) < size if about_median else x[at] - anchor < mean):
            break
        size_below, total_below = size_below + weight, total_below + weight * (x[at] - anchor)
        at = higher[at]
    return _Run(anchor, at, size, total, size_below, total_below)


@inner
def _deviations(ring: _Ring, run: _Run) -> float:
    """Σ|x - c| = total - 2 total_below - c (size - 2 size_below)."""
    center = ring.x[run.at] - run.anchor if ring.about_median else run.total / run.size
    return run.total - 2 * run.total_below - center * (run.size - 2 * run.size_below)
