"""The median cost for one variable, trying every value as the last run's centre.

With f_k(t, c) the least loss of the first t rows in k runs, of which the last is centred on c,

    f_k(t + 1, c) = min(f_k(t, c), F_(k-1)(t)) + |x_t - c|        F_k(t) = min over c of f_k(t, c)

The d distinct values are held in blocks. Across a block that x_t lies outside, |x_t - c| is a
straight line, so it is added at the two ends alone. A block is *opened*, which updates
each of its centres, only if x_t lies within it or its bounds leave either minimum in doubt. Few
blocks are opened, so time is about k n √d.
"""

import math
from typing import NamedTuple

import numpy as np

from julei.compute import progress
from julei.compute.arrays import Floats, Ints
from julei.compute.kernel import inner, kernel
from julei.ordered.solvers.problem import Optima, Problem


class _Blocks(NamedTuple):
    centers: Floats  # (blocks, width), ascending
    losses: Floats  # (blocks, width): f when the block was last opened
    starts: Ints  # (blocks, width): where the last run starts, for each of those losses
    first: Floats  # (blocks,): the first centre and the last
    last: Floats
    at_first: Floats  # The loss added at those two centres since the block was last opened
    at_last: Floats
    low: Floats  # The least of the block's losses, and the greatest
    high: Floats
    restart: Ints  # A new start that beat the whole block, whose losses all became `low`; or -1


def solve(problem: Problem, optima: Optima) -> None:
    """It needs `min_size` to be 1."""
    n, layers, values = len(problem.values), len(optima.loss), np.unique(problem.values)
    width = math.isqrt(len(values)) // 2 + 1
    centers = np.pad(values, (0, -len(values) % width), "edge").reshape(-1, width)
    stride = 2_000_000 // width
    for k in range(1, layers):
        count = len(centers)
        blocks = _Blocks(
            centers, np.empty(centers.shape), np.empty(centers.shape, np.int64),
            centers[:, 0].copy(), centers[:, -1].copy(), np.zeros(count), np.zeros(count),
            np.full(count, np.inf), np.full(count, np.inf), np.zeros(count, np.int64),
        )  # fmt: skip
        for first in range(0, n, stride):
            progress.report(t"Partitioning", (k - 1 + first / n) / (layers - 1))
            _advance(problem, blocks, optima, k, first, min(n, first + stride))


@kernel
def _advance(
    problem: Problem, blocks: _Blocks, optima: Optima, k: int, first: int, last: int
) -> None:
    at_first, at_last, low = blocks.at_first, blocks.at_last, blocks.low
    for t in range(first, last):
        # The loss before a new run that starts at t
        price = optima.loss[k - 1, t] if t <= problem.latest_start else np.inf
        x, weight = problem.values[t, 0], problem.weights[t]
        likeliest, least = 0, np.inf
        for b in range(len(low)):
            if _lowest(blocks, b) >= price:
                low[b] = blocks.high[b] = price
                at_first[b], at_last[b], blocks.restart[b] = 0.0, 0.0, t
            is_crossed = blocks.high[b] + max(at_first[b], at_last[b]) > price
            if is_crossed or blocks.first[b] < x < blocks.last[b]:
                _open(blocks, b, t, price, x, weight)
            else:
                at_first[b] += weight * abs(x - blocks.first[b])
                at_last[b] += weight * abs(x - blocks.last[b])
            if _lowest(blocks, b) < least:
                likeliest, least = b, _lowest(blocks, b)
        best, start = _open(blocks, likeliest, t, np.inf, x, 0.0)
        for b in range(len(low)):
            if _lowest(blocks, b) < best:
                loss, its_start = _open(blocks, b, t, np.inf, x, 0.0)
                best, start = (loss, its_start) if loss < best else (best, start)
        optima.loss[k, t + 1], optima.last_start[k, t + 1] = best, start


@inner
def _lowest(blocks: _Blocks, b: int) -> float:
    """No centre of the block has a loss below this."""
    return blocks.low[b] + min(blocks.at_first[b], blocks.at_last[b])


@inner
def _open(
    blocks: _Blocks, b: int, t: int, price: float, x: float, weight: float
) -> tuple[float, int]:
    """Update a block, offer the start t, and add a row. Returns its least loss and start."""
    centers, losses, starts = blocks.centers[b], blocks.losses[b], blocks.starts[b]
    first, last, restart = blocks.first[b], blocks.last[b], blocks.restart[b]
    if restart >= 0:
        for c in range(len(centers)):
            losses[c], starts[c] = blocks.low[b], restart
    common = min(blocks.at_first[b], blocks.at_last[b])
    foot = first if blocks.at_first[b] == common else last
    slope = abs(blocks.at_first[b] - blocks.at_last[b]) / (last - first) if last > first else 0.0
    for c in range(len(centers)):
        old = losses[c] + (common + slope * abs(centers[c] - foot))
        starts[c] = max(starts[c], t * (price < old))  # t if it is better, without a branch
        losses[c] = (price if price < old else old) + weight * abs(x - centers[c])
    low, high, best = np.inf, -np.inf, 0
    for c in range(len(centers)):
        best = c if losses[c] < low else best
        low, high = min(low, losses[c]), max(high, losses[c])
    blocks.low[b], blocks.high[b], blocks.restart[b] = low, high, -1
    blocks.at_first[b] = blocks.at_last[b] = 0.0
    return low, starts[best]
