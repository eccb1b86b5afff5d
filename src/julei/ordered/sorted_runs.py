"""Fisher's recurrence on sorted values, by divide and conquer: O(k n log n).

Here, and only on sorted values, the best last start never falls as the end t or as k rises. So the
ends are solved at ever finer strides, each between the starts that its two neighbours found.
"""

from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from julei.compute import progress
from julei.compute.arrays import Floats, Ints
from julei.compute.kernel import inner, kernel
from julei.compute.threads import in_blocks
from julei.ordered.line import check_room
from julei.ordered.problem import traced
from julei.ordered.wide_sums import COUNT, SQUARES, TOTAL, minus, over, prefix_sums, product, times


class _Sorted(NamedTuple):
    values: Floats
    weights: Floats
    sums: Floats
    about_median: bool


class _Layer(NamedTuple):
    """F_k and its last starts, for every end."""

    loss: Floats
    last_start: NDArray[np.int32]


def optimal_starts(values: Floats, weights: Floats, max_k: int, cost: str) -> list[Ints]:
    """For k = 1 to max_k, where the classes of these sorted, distinct values start."""
    n = len(values)
    check_room(4 * n * max_k)
    data = _Sorted(values, weights, prefix_sums(values, weights), cost == "median")
    last_start = np.zeros((max_k + 1, n + 1), np.int32)
    loss, earlier_loss = np.empty(n + 1), np.append(0.0, np.full(n, np.inf))
    solve = _solve_ends.sized(n * max_k * (60 + 3 * n.bit_length()))
    for k in range(1, max_k + 1):
        progress.report("Finding breaks", (k - 1) / max_k)
        task = partial(
            solve, data, _Layer(earlier_loss, last_start[k - 1]), _Layer(loss, last_start[k]), k
        )
        task(0, 0, 1)
        for level in reversed(range(n.bit_length() if k < max_k else 0)):
            stride = 1 << level
            count = ((n - k) // stride + 1) // 2
            in_blocks(
                partial(task, stride),
                count,
                max(1, min(count // 8, 50_000)) if n > 20_000 else n,
                "",
            )
        loss, earlier_loss = earlier_loss, loss
    return [traced(last_start, k, n) for k in range(1, max_k + 1)]


@kernel
def _solve_ends(
    data: _Sorted, earlier: _Layer, layer: _Layer, k: int, stride: int, first: int, last: int
) -> None:
    """Solve the ends at odd multiples of the stride before n; with stride 0, n itself."""
    n = len(data.values)
    for place in range(first, last):
        end = n - (2 * place + 1) * stride
        low = layer.last_start[end - stride] if stride and end - stride >= k else k - 1
        high = min(end - 1, layer.last_start[end + stride] if stride else n) if k > 1 else 0
        low = min(high, max(low, earlier.last_start[end]))
        if data.about_median:
            best = _best_about_median(data, earlier.loss, low, high, end)
        else:
            best = _best_about_mean(data, earlier.loss, low, high, end)
        layer.loss[end], layer.last_start[end] = best


@inner
def _best_about_mean(
    data: _Sorted, earlier: Floats, low: int, high: int, end: int
) -> tuple[float, int]:
    """The least loss and its start. The run from `high` comes from wide sums, and then grows."""
    values, weights, sums, _ = data
    anchor, count = values[high], sums[end, COUNT] - sums[high, COUNT]
    raw = over(sums, TOTAL, high, end)
    wide = minus(raw, product(count, anchor))
    total = wide[0]  # Σ(x - anchor), and Σ(x - anchor)²
    squares = minus(minus(over(sums, SQUARES, high, end), times(raw, anchor)), times(wide, anchor))[
        0
    ]
    best, start = earlier[high] + (squares - total * total / count), high
    for step in range(high - low):
        s = np.uint64(high - 1 - step)
        gap = values[s] - anchor
        count, total, squares = (
            count + weights[s],
            total + weights[s] * gap,
            squares + weights[s] * gap * gap,
        )
        loss = earlier[s] + (squares - total * total / count)
        start = high - 1 - step if loss <= best else start
        best = min(best, loss)
    return best, start


@inner
def _best_about_median(
    data: _Sorted, earlier: Floats, low: int, high: int, end: int
) -> tuple[float, int]:
    values, weights, sums, _ = data
    counts = sums[:, COUNT]
    middle, beyond = high, end - 1
    while middle < beyond:
        probe = (middle + beyond) >> 1
        is_short = 2 * counts[probe + 1] < counts[high] + counts[end]
        middle, beyond = (probe + 1, beyond) if is_short else (middle, probe)
    excess = (counts[end] - counts[middle]) - (
        counts[middle] - counts[high]
    )  # From it on, less below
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
