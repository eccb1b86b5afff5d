"""Optimal classes of sorted values, each k from the one before: O(k n log n) time, O(n) memory.

Three facts hold on sorted values, and only there.

1. The cuts of an optimum for k interleave those for k - 1, which brackets each of them.
2. In an optimum every cut lies midway between its two classes' centres, and centres rise with the
   cuts. So moving all lower brackets to their midpoints, or all upper ones, keeps them brackets.
3. In Fisher's recurrence the best last start never falls as the end rises. So the ends within a
   bracket are solved at ever finer strides, each between the starts of its two neighbours.
"""

from typing import NamedTuple

import numpy as np

from julei.compute import progress
from julei.compute.arrays import Floats, Ints
from julei.compute.kernel import inner, kernel
from julei.ordered.costs.wide_sums import (
    COUNT,
    SQUARES,
    TOTAL,
    minus,
    over,
    prefix_sums,
    product,
    times,
)


class _Sorted(NamedTuple):
    values: Floats
    weights: Floats
    sums: Floats
    about_median: bool


def distinct_values(values: Floats, freq: Floats | None) -> tuple[Floats, Floats]:
    """The distinct values in ascending order, and how often each occurs."""
    if freq is None:
        distinct, counts = np.unique(values, return_counts=True)
        return distinct, counts.astype(float)
    distinct, places = np.unique(values, return_inverse=True)
    return distinct, np.bincount(places, freq).astype(float)


def optimal_starts(values: Floats, weights: Floats, max_k: int, cost: str) -> list[Ints]:
    """For k = 1 to max_k, where the classes of these sorted, distinct values start."""
    n = len(values)
    data = _Sorted(values, weights, prefix_sums(values, weights), cost == "median")
    # Neighbouring brackets may share an end, so odd and even cuts take a row each.
    loss, last_start = np.zeros((2, n + 1)), np.zeros((2, n + 1), np.int64)
    optima = [np.zeros(1, np.int64)]
    for k in range(2, max_k + 1):
        progress.report(t"Finding breaks", (k - 1) / max_k)
        order, cuts = np.arange(k + 1), np.array([0, *optima[-1].tolist(), n])
        low = np.maximum.accumulate(cuts - order) + order
        high = np.minimum(np.append(cuts[1:], n), n - k + order)
        optima.append(_solve(data, low, high, loss, last_start))
    return optima


@kernel
def _solve(data: _Sorted, low: Ints, high: Ints, loss: Floats, last_start: Ints) -> Ints:
    """The optimum whose cut j is from low[j] to high[j]. Cut 0 is at 0, and cut k at n."""
    k, n = len(low) - 1, len(data.values)
    for _ in range(n // (8 * k)):  # More sweeps would cost more than they could save.
        if not _sweep(data, low, high, False) | _sweep(data, high, low, True):
            break
    loss[0, 0] = 0.0
    for j in range(1, k + 1):
        earlier, losses, starts = loss[1 - j % 2], loss[j % 2], last_start[j % 2]
        first, last, stride = low[j], high[j], 1
        while 2 * stride <= last - first + 1:
            stride *= 2
        while stride:
            for end in range(first - 1 + stride, last + 1, 2 * stride):
                latest = min(end - 1, starts[end + stride] if end + stride <= last else high[j - 1])
                earliest = starts[end - stride] if end - stride >= first else low[j - 1]
                if data.about_median:
                    best = _best_about_median(data, earlier, earliest, latest, end)
                else:
                    best = _best_about_mean(data, earlier, earliest, latest, end)
                losses[end], starts[end] = best
            stride //= 2
    cuts, end = np.empty(k, np.int64), n
    for j in range(k, 0, -1):
        cuts[j - 1] = end = last_start[j % 2, end]
    return cuts


@inner
def _sweep(data: _Sorted, cuts: Ints, opposite: Ints, downwards: bool) -> bool:
    """Move one side's brackets inwards to their midpoints. Returns whether any moved."""
    has_moved, before = False, _center(data, 0, cuts[1])
    for j in range(1, len(cuts) - 1):
        after = _center(data, cuts[j], cuts[j + 1])
        margin = 1e-14 * (abs(before) + abs(after))  # Rounding must err outwards.
        middle = (before + after) / 2 + (margin if downwards else -margin)
        first, last = min(cuts[j], opposite[j]), max(cuts[j], opposite[j])
        while first < last:
            probe = (first + last) >> 1
            is_below = data.values[probe] <= middle if downwards else data.values[probe] < middle
            first, last = (probe + 1, last) if is_below else (first, probe)
        if first != cuts[j] and cuts[j - 1] < first < cuts[j + 1]:
            has_moved, cuts[j] = True, first
            after = _center(data, first, cuts[j + 1])
        before = after
    return has_moved


@inner
def _center(data: _Sorted, start: int, stop: int) -> float:
    if data.about_median:
        return data.values[_median_place(data.sums, start, stop)]
    count = data.sums[stop, COUNT] - data.sums[start, COUNT]
    return over(data.sums, TOTAL, start, stop)[0] / count


@inner
def _median_place(sums: Floats, start: int, stop: int) -> int:
    first, last = start, stop - 1
    while first < last:
        probe = (first + last) >> 1
        is_short = 2 * sums[probe + 1, COUNT] < sums[start, COUNT] + sums[stop, COUNT]
        first, last = (probe + 1, last) if is_short else (first, probe)
    return first


@inner
def _best_about_mean(
    data: _Sorted, earlier: Floats, low: int, high: int, end: int
) -> tuple[float, int]:
    """The least loss and its start. The prefix sums give the shortest run, which then grows."""
    values, weights, sums, _ = data
    anchor, count = values[high], sums[end, COUNT] - sums[high, COUNT]
    raw = over(sums, TOTAL, high, end)
    wide = minus(raw, product(count, anchor))
    wide_squares = minus(over(sums, SQUARES, high, end), times(raw, anchor))
    total, squares = wide[0], minus(wide_squares, times(wide, anchor))[0]  # Both about the anchor
    best, start = earlier[high] + (squares - total * total / count), high
    for step in range(high - low):
        s = np.uint64(high - 1 - step)
        offset = values[s] - anchor
        count, total = count + weights[s], total + weights[s] * offset
        squares += weights[s] * offset * offset
        loss = earlier[s] + (squares - total * total / count)
        start = high - 1 - step if loss <= best else start
        best = min(best, loss)
    return best, start


@inner
def _best_about_median(
    data: _Sorted, earlier: Floats, low: int, high: int, end: int
) -> tuple[float, int]:
    values, weights, sums, _ = data
    counts, middle = sums[:, COUNT], _median_place(sums, high, end)
    # The weight from the median up, minus the weight below it
    excess = (counts[end] - counts[middle]) - (counts[middle] - counts[high])
    balance = minus(over(sums, TOTAL, middle, end), over(sums, TOTAL, high, middle))
    cost = minus(balance, product(excess, values[middle]))[0]
    best, start = earlier[high] + cost, high
    for s in range(high - 1, low - 1, -1):
        cost, excess = cost + weights[s] * (values[middle] - values[s]), excess - weights[s]
        while excess < 0:
            cost += excess * (values[middle] - values[middle - 1])
            middle -= 1
            excess += 2 * weights[middle]
        if earlier[s] + cost <= best:
            best, start = earlier[s] + cost, s
    return best, start
