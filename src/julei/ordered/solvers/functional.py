"""The squared cost for one variable, by functional pruning (Rigaill's pDPA).

As a function of the last run's mean μ, start s costs F_(k-1)(s) + D(s, u) + count (μ - mean)².
Later rows add the same to every start, so a start that is best for no μ never will be. The μ axis
is kept as pieces, each owned by its best start. About ten survive on noisy data, which makes the
time O(kn); on a smooth trend thousands do, and the solver gives up.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from julei.compute import progress
from julei.compute.arrays import Floats
from julei.compute.kernel import inner, kernel
from julei.ordered.solvers.problem import Optima, Problem

# A piece: its upper end, its owner, and the owner's run up to u, with its mean as anchor + offset.
UPPER, START, COUNT, ANCHOR, OFFSET, LOSS = range(6)
_STRIDE = 100_000


class _Windows(NamedTuple):
    """The run of `min_size` rows from each row on, with its mean as an offset from that row."""

    size: Floats
    offset: Floats
    cost: Floats


def suits(values: Floats) -> bool:
    """Whether the μ axis has the digits to tell apart all the steps that matter."""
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
    advance = _advance.sized(100 * count * layers)
    credit = affordable * count // 2
    for k in range(1, layers):
        held = 0
        for first in range(0, count, _STRIDE):
            progress.report("Partitioning", (k - 1 + first / count) / (layers - 1))
            last = min(first + _STRIDE, count)
            loss, last_start = (
                optima.loss[k, problem.min_size :],
                optima.last_start[k, problem.min_size :],
            )
            earlier = optima.loss[k - 1, : problem.latest_start + 1]
            credit += affordable * (last - first)
            held, credit = advance(
                x,
                problem.weights,
                windows,
                span,
                earlier,
                loss,
                last_start,
                pieces,
                held,
                credit,
                first,
                last,
            )
            if credit < 0:
                return False
    return True


def _windows(x: Floats, weights: Floats, size: int) -> _Windows:
    """Built by doubling, and by adding one row where `size` has a binary 1."""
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
    gap = (x[length:][: len(b.size)] - x[: len(b.size)]) + (b.offset - a.offset)
    share = b.size / (a.size + b.size)
    return _Windows(
        a.size + b.size, a.offset + share * gap, a.cost + b.cost + a.size * share * gap**2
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
    """Offer each start u in turn, and solve for the end that it is the latest start of."""
    for u in range(first, last):
        old, new = pieces[u & 1], pieces[1 - (u & 1)]
        credit -= held
        if credit < 0 or 2 * held + 1 > len(new):
            return held, -1
        price = earlier[u] if u < len(earlier) else np.inf
        held = _offer(old, held, new, span, u, x[u], price)
        best, start = np.inf, 0.0
        weight, window_count, window_offset = weights[u], windows.size[u], windows.offset[u]
        for i in range(held):
            count, before = new[i, COUNT], new[i, LOSS]
            gap = (x[u] - new[i, ANCHOR]) - new[i, OFFSET]
            apart = gap + window_offset
            total = before + count * window_count / (count + window_count) * apart * apart
            if total < best:
                best, start = total, new[i, START]
            share = weight / (count + weight)
            new[i, COUNT], new[i, LOSS] = count + weight, before + count * share * gap * gap
            new[i, OFFSET] += share * gap
        loss[u], last_start[u] = best + windows.cost[u], int(start)
    return held, credit


@inner
def _offer(
    old: Floats,
    held: int,
    new: Floats,
    span: tuple[float, float],
    u: int,
    value: float,
    price: float,
) -> int:
    """Each owner keeps the means at which it costs less than `price`, and u takes the rest."""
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
            _start(new, count, low, u, value, price)
            count += np.uint64(1)
        for field in range(6):
            new[count, field] = old[i, field]
        new[count, UPPER] = covered = high
        count += np.uint64(1)
    if price < np.inf and (covered < span[1] or not count):
        _start(new, count, span[1], u, value, price)
        count += np.uint64(1)
    return np.int64(count)  # type: ignore[return-value]


@inner
def _start(pieces: Floats, i: np.uint64, upper: float, u: int, value: float, price: float) -> None:
    pieces[i, UPPER], pieces[i, START], pieces[i, COUNT] = upper, u, 0.0
    pieces[i, ANCHOR], pieces[i, OFFSET], pieces[i, LOSS] = value, 0.0, price
