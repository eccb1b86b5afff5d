"""The squared cost for one variable, by functional pruning (Rigaill's pDPA).

As a function of the last run's mean μ, start s costs F_(k-1)(s) + D(s, u) + count (μ - mean)².
Later rows add the same to every start, so a start that is best for no μ never will be. The μ axis
is kept as pieces, each owned by its best start. About ten survive on noisy data, which makes the
time O(kn); on a smooth trend thousands do, and the solver gives up.
"""

import math
from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from julei.compute import progress
from julei.compute.arrays import Floats
from julei.compute.kernel import inner, kernel
from julei.ordered.solvers.problem import Optima, Problem

# The columns of a piece: its upper end, its best start, and the run from there to the current row.
# That run's mean is anchor + offset.
UPPER, START, COUNT, ANCHOR, OFFSET, LOSS = range(6)
_STRIDE = 100_000


class _Windows(NamedTuple):
    """The run of `min_size` rows from each row on, with its mean as an offset from that row."""

    size: Floats
    offset: Floats
    cost: Floats


def suits(values: Floats) -> bool:
    """Whether floats on the μ axis can resolve all but negligible steps between the values."""
    steps = np.abs(np.diff(values))
    are_fine = (steps < 1e-9 * np.abs(values[1:])) & (steps > 0)
    return not are_fine.any() or bool(steps[are_fine].max() < 1e-6 * np.median(steps[steps > 0]))


def solve(problem: Problem, optima: Optima) -> bool:
    """Fill in the optima, or return False if the block bound would be faster."""
    x, layers = problem.values[:, 0].copy(), len(optima.loss)
    windows, span = _windows(x, problem.weights, problem.min_size), (x.min(), x.max())
    count = len(windows.size)
    affordable = int(15 + math.sqrt(len(x)) / 6)  # Pieces, on average
    pieces = np.empty((2, 40 * affordable, 6))
    credit = affordable * count // 2  # How many more pieces may be visited before giving up
    for k in range(1, layers):
        held, earlier = 0, optima.loss[k - 1, : problem.latest_start + 1]
        ends = k, slice(problem.min_size, None)
        loss, last_start = optima.loss[ends], optima.last_start[ends]
        step = partial(_advance, x, problem.weights, windows, span, earlier, loss, last_start)
        for first in range(0, count, _STRIDE):
            progress.report(t"Partitioning", (k - 1 + first / count) / (layers - 1))
            last = min(first + _STRIDE, count)
            held, credit = step(pieces, held, credit + affordable * (last - first), first, last)
            if credit < 0:
                return False
    return True


def _windows(x: Floats, weights: Floats, size: int) -> _Windows:
    """They are built by doubling their length, plus one row for each binary 1 in `size`."""
    rows = windows = _Windows(weights, np.zeros(len(x)), np.zeros(len(x)))
    length = 1
    for digit in f"{size:b}"[1:]:
        windows, length = _followed_by(x, windows, length, windows), 2 * length
        if digit == "1":
            windows, length = _followed_by(x, windows, length, rows), length + 1
    return windows


def _followed_by(x: Floats, first: _Windows, length: int, second: _Windows) -> _Windows:
    b = _Windows(*(field[length:] for field in second))
    a = _Windows(*(field[: len(b.size)] for field in first))
    delta = (x[length:][: len(b.size)] - x[: len(b.size)]) + (b.offset - a.offset)
    share = b.size / (a.size + b.size)
    return _Windows(
        a.size + b.size, a.offset + share * delta, a.cost + b.cost + a.size * share * delta**2
    )


@kernel
def _advance(
    x: Floats,
    weights: Floats,
    windows: _Windows,
    span: tuple[float, float],
    earlier: Floats,
    loss: Floats,
    last_start: NDArray[np.int32],
    pieces: Floats,
    held: int,
    credit: int,
    first: int,
    last: int,
) -> tuple[int, int]:
    """Add each start u in turn, and solve for the end u + `min_size`. `held` counts the pieces."""
    for u in range(first, last):
        old, new = pieces[u & 1], pieces[1 - (u & 1)]
        credit -= held
        if credit < 0 or 2 * held + 1 > len(new):
            return held, -1
        price = earlier[u] if u < len(earlier) else np.inf
        held = _add_start(old, held, new, span, u, x[u], price)
        best, start = np.inf, 0.0
        weight, window_count, window_offset = weights[u], windows.size[u], windows.offset[u]
        for i in range(held):
            count, before = new[i, COUNT], new[i, LOSS]
            delta = (x[u] - new[i, ANCHOR]) - new[i, OFFSET]
            apart = delta + window_offset
            total = before + count * window_count / (count + window_count) * apart * apart
            if total < best:
                best, start = total, new[i, START]
            share = weight / (count + weight)
            new[i, COUNT], new[i, LOSS] = count + weight, before + count * share * delta * delta
            new[i, OFFSET] += share * delta
        loss[u], last_start[u] = best + windows.cost[u], int(start)
    return held, credit


@inner
def _add_start(
    old: Floats,
    held: int,
    new: Floats,
    span: tuple[float, float],
    u: int,
    value: float,
    price: float,
) -> int:
    """Each piece keeps the means at which it costs less than `price`. Start u takes the rest."""
    count, lower, covered = np.uint64(0), span[0], span[0]
    for i in range(held):
        upper, mean = old[i, UPPER], old[i, ANCHOR] + old[i, OFFSET]
        slack, farthest = price - old[i, LOSS], max(mean - lower, upper - mean)
        low, high, lower = lower, upper, upper
        if old[i, COUNT] * farthest * farthest >= slack:
            radius = math.sqrt(max(slack, 0.0) / old[i, COUNT])
            low, high = max(low, mean - radius), min(high, mean + radius)
            if low >= high:
                continue
        if low > covered:
            _new_piece(new, count, low, u, value, price)
            count += np.uint64(1)
        for field in range(6):
            new[count, field] = old[i, field]
        new[count, UPPER] = covered = high
        count += np.uint64(1)
    if price < np.inf and (covered < span[1] or not count):
        _new_piece(new, count, span[1], u, value, price)
        count += np.uint64(1)
    return np.int64(count)  # type: ignore[return-value]


@inner
def _new_piece(
    pieces: Floats, i: np.uint64, upper: float, u: int, value: float, price: float
) -> None:
    pieces[i, UPPER], pieces[i, START], pieces[i, COUNT] = upper, u, 0.0
    pieces[i, ANCHOR], pieces[i, OFFSET], pieces[i, LOSS] = value, 0.0, price
