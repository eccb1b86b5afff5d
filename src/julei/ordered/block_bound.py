"""The squared cost in any dimension, trying only the blocks of starts that could win.

Splitting a run cannot raise its cost. So once t has passed the end e of a block, every start s in
it costs at least min over s of [F_(k-1)(s) + D(s, e)] + D(e, t). The previous winner's block goes
first, and most others then fail that bound. Time grows as about n^1.5 to n^1.8.

D(s, t) is put together from the *head* s..e and the *tail* e..t, whose means are both held as
offsets from the block's last row: no long sums, and so no cancellation.
"""

import math
from typing import NamedTuple

import numpy as np

from julei.compute import progress
from julei.compute.arrays import Floats, Ints
from julei.compute.kernel import inner, kernel
from julei.ordered.problem import Optima, Problem


class _Runs(NamedTuple):
    """Many runs that grow together."""

    count: Floats  # (runs,)
    anchor: Floats  # (v, runs)
    offset: Floats  # (v, runs): from the anchor to the mean
    cost: Floats  # (runs,)


class _State(NamedTuple):
    width: int
    heads: _Runs  # From each row to the end of its block, or to t in the open block
    tails: _Runs  # From the end of each closed block to t
    bound: Floats  # (max_k + 1, blocks): the minimum in the bound above
    diameter: Floats  # (n,): D(s, t), for the blocks
    measured_at: Ints  # whose entry here is t
    scratch: Floats


def solve(problem: Problem, optima: Optima) -> None:
    n, v = problem.values.shape
    width = 16 * max(1, round(math.sqrt(n) / 32))
    blocks, layers = n // width + 1, len(optima.loss)
    heads = _Runs(np.zeros(n), problem.values.T.copy(), np.zeros((v, n)), np.zeros(n))
    tails = _Runs(np.zeros(blocks), np.zeros((v, blocks)), np.zeros((v, blocks)), np.zeros(blocks))
    state = _State(
        width,
        heads,
        tails,
        np.empty((layers, blocks)),
        np.empty(n),
        np.zeros(blocks, np.int64),
        np.empty(max(width, blocks)),
    )
    advance = _advance.sized(n * (blocks + 3 * width) * (layers + v))
    t = 1
    while t <= n:
        progress.report("Partitioning", (t / n) ** 1.5)
        t = advance(problem, state, optima, t)


@kernel
def _advance(problem: Problem, state: _State, optima: Optima, t: int) -> int:
    """Solve for one end after another, for a moment. Returns the next end."""
    loss, last_start = optima
    width, work = state.width, 0
    while t <= len(problem.values) and work < 20_000_000:
        row, weight = problem.values[t - 1], problem.weights[t - 1]
        closed = (t - 1) // width
        _extend(state.tails, 0, closed, row, weight, state.scratch)
        _extend(state.heads, closed * width, t, row, weight, state.scratch)
        latest = min(t - problem.min_size, problem.latest_start)
        for k in range(1, len(loss) if latest >= 0 else 0):
            earlier, bounds = loss[k - 1], state.bound[k, : min(closed, latest // width + 1)]
            start = last_start[k, t - 1]
            favorite = start // width
            best, start = _best_in(state, favorite, t, latest, earlier, np.inf, start)
            if favorite != closed:
                best, start = _best_in(state, closed, t, latest, earlier, best, start)
            for group in range(0, len(bounds), 16):
                if _any_below(bounds[group : group + 16], state.tails.cost[group:], best):
                    for block in range(group, min(group + 16, len(bounds))):
                        if block != favorite and bounds[block] + state.tails.cost[block] < best:
                            best, start = _best_in(state, block, t, latest, earlier, best, start)
                            work += width * len(row)
            loss[k, t], last_start[k, t] = best, start
        if t % width == 0:
            _close(state, loss, row, t)
        work += (closed + width) * (len(row) + len(loss))
        t += 1
    return t


@inner
def _extend(runs: _Runs, start: int, stop: int, row: Floats, weight: float, shares: Floats) -> None:
    """Add a row to some runs, by Welford's update."""
    counts, costs = runs.count[start:stop], runs.cost[start:stop]
    for i in range(len(counts)):
        counts[i] += weight
        shares[i] = weight / counts[i]
    for variable in range(len(row)):
        anchors, offsets, x = (
            runs.anchor[variable, start:stop],
            runs.offset[variable, start:stop],
            row[variable],
        )
        for i in range(len(counts)):
            gap = (x - anchors[i]) - offsets[i]
            offsets[i] += shares[i] * gap
            costs[i] += weight * (1 - shares[i]) * gap * gap


@inner
def _close(state: _State, loss: Floats, last_row: Floats, t: int) -> None:
    """End a block: store its bounds, and anchor its heads and its tail at its last row."""
    block, heads = t // state.width - 1, state.heads
    for variable in range(len(last_row)):
        state.tails.anchor[variable, block] = last_row[variable]
        for s in range(t - state.width, t):
            heads.offset[variable, s] += heads.anchor[variable, s] - last_row[variable]
    for k in range(1, len(loss)):
        least = np.inf
        for s in range(t - state.width, t):
            least = min(least, loss[k - 1, s] + heads.cost[s])
        state.bound[k, block] = least


@inner
def _any_below(first: Floats, second: Floats, limit: float) -> bool:
    below = False
    for i in range(len(first)):  # No early exit, so that it vectorises.
        below |= first[i] + second[i] < limit
    return below


@inner
def _best_in(
    state: _State, block: int, t: int, latest: int, earlier: Floats, best: float, start: int
) -> tuple[float, int]:
    """Improve the best loss and its start with the starts of one block."""
    first, stop = block * state.width, min((block + 1) * state.width, t)
    if state.measured_at[block] != t:
        state.measured_at[block] = t
        _measure(state, block, first, stop)
    before, diameters = earlier[first : min(stop, latest + 1)], state.diameter[first:stop]
    if _any_below(before, diameters, best):
        for i in range(len(before)):
            if before[i] + diameters[i] < best:
                best, start = before[i] + diameters[i], first + i
    return best, start


@inner
def _measure(state: _State, block: int, first: int, stop: int) -> None:
    """D(s, t) for a block's starts: head, tail, and the squares between their means."""
    heads, tails, out = state.heads, state.tails, state.diameter[first:stop]
    for i in range(len(out)):
        out[i] = 0.0
    for variable in range(len(heads.offset)):
        offsets, tail_offset = heads.offset[variable, first:stop], tails.offset[variable, block]
        for i in range(len(out)):
            out[i] += (offsets[i] - tail_offset) * (offsets[i] - tail_offset)
    counts, costs = heads.count[first:stop], heads.cost[first:stop]
    tail_count, tail_cost = tails.count[block], tails.cost[block]
    for i in range(len(out)):
        out[i] = costs[i] + tail_cost + out[i] * (counts[i] * tail_count / (counts[i] + tail_count))
