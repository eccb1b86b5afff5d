"""The squared cost in any dimension, trying only the blocks of starts that could win.

Splitting a run cannot raise its cost. So once t has passed the end e of a block, every start s in
it costs at least min over s of [F_(k-1)(s) + D(s, e)] + D(e, t). The previous winner is tried
first, and most blocks then fail that bound. Time grows as about n^1.5 to n^1.8.

D(s, t) is put together from the *head* s..e and the *tail* e..t, whose means are both held as
offsets from the block's last row: no long sums, and so no cancellation.
"""

import math
from functools import partial
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from julei.compute import progress
from julei.compute.arrays import Floats, Ints
from julei.compute.kernel import inner, kernel
from julei.compute.squares import squared_distances
from julei.compute.threads import in_blocks
from julei.ordered.problem import Optima, Problem


class _Runs(NamedTuple):
    """Many runs that grow together."""

    size: Floats  # (runs,)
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
    hopeful: Ints
    scratch: Floats


def solve(problem: Problem, optima: Optima) -> None:
    """Long sequences go down a pipeline: the larger k follow the smaller, a stretch behind."""
    (n, v), max_k = problem.values.shape, len(optima.loss) - 1
    edges = [0, (3 * max_k + 2) // 5, max_k] if n > 2000 and max_k > 3 else [0, max_k]
    stages = [Optima._make(table[a : b + 1] for table in optima) for a, b in pairwise(edges)]
    states = [_fresh_state(problem.values, len(stage.loss)) for stage in stages]
    advance = _advance.sized(n * (n / states[0].width + 50) * (max_k + v))
    stretch = max(64, int(2e8 / (n * (v + max_k))))

    def run(reached: int, stage: int, _: int) -> None:
        first = reached - stage * stretch
        advance(problem, states[stage], stages[stage], max(0, first), min(n, first + stretch))

    for reached in range(0, n + (len(stages) - 1) * stretch, stretch):
        progress.report("Partitioning", min(1, reached / n) ** 1.5)
        in_blocks(partial(run, reached), len(stages), 1, "")


def _fresh_state(values: Floats, layers: int) -> _State:
    n, v = values.shape
    width = 16 * max(1, round(math.sqrt(n) / 32))
    blocks = n // width + 1
    return _State(
        width,
        heads=_Runs(np.zeros(n), values.T.copy(), np.zeros((v, n)), np.zeros(n)),
        tails=_Runs(
            np.zeros(blocks), np.zeros((v, blocks)), np.zeros((v, blocks)), np.zeros(blocks)
        ),
        bound=np.empty((layers, blocks)),
        diameter=np.empty(n),
        measured_at=np.zeros(blocks, np.int64),
        hopeful=np.empty(blocks, np.int64),
        scratch=np.empty(max(width, blocks)),
    )


@kernel
def _advance(problem: Problem, state: _State, optima: Optima, first: int, last: int) -> None:
    """Take in some rows, and solve for the end that each makes."""
    (loss, last_start), width = optima, state.width
    for t in range(first + 1, last + 1):
        row, weight = problem.values[t - 1], problem.weights[t - 1]
        closed = (t - 1) // width
        _extend(state.tails, 0, closed, row, weight, state.scratch)
        _extend(state.heads, closed * width, t, row, weight, state.scratch)
        latest = min(t - problem.min_size, problem.latest_start)
        for k in range(1, len(loss) if latest >= 0 else 0):
            earlier, bounds = loss[k - 1], state.bound[k, : min(closed, latest // width + 1)]
            start = last_start[k, t - 1]
            _measure(state, start // width, t)
            best = earlier[start] + state.diameter[start]
            best, start = _best_in(state, closed, t, latest, earlier, best, start)
            for i in range(_hopeful(bounds, state.tails.cost, best, state.hopeful)):
                block = state.hopeful[i]
                if bounds[block] + state.tails.cost[block] < best:
                    best, start = _best_in(state, block, t, latest, earlier, best, start)
            loss[k, t], last_start[k, t] = best, start
        if t % width == 0:
            _close(state, loss, row, t)


@inner
def _extend(runs: _Runs, start: int, stop: int, row: Floats, weight: float, shares: Floats) -> None:
    """Add a row to some runs, by Welford's update."""
    first, count = np.uint64(start), stop - start
    for i in range(count):
        at = first + np.uint64(i)
        runs.size[at] += weight
        shares[i] = weight / runs.size[at]
    for variable in range(len(row)):
        x = row[variable]
        for i in range(count):
            at = first + np.uint64(i)
            gap = (x - runs.anchor[variable, at]) - runs.offset[variable, at]
            runs.offset[variable, at] += shares[i] * gap
            runs.cost[at] += weight * (1 - shares[i]) * gap * gap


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
def _hopeful(bounds: Floats, tail_costs: Floats, best: float, out: Ints) -> int:
    """List the blocks whose bound is below the best, and count them."""
    count = 0
    for group in range(0, len(bounds), 32):
        first, size = np.uint64(group), min(32, len(bounds) - group)
        if _any_below(bounds, tail_costs, first, size, best):
            for block in range(first, first + np.uint64(size)):
                out[np.uint64(count)] = block
                count += bounds[block] + tail_costs[block] < best
    return count


@inner
def _any_below(a: Floats, b: Floats, first: np.uint64, count: int, limit: float) -> bool:
    below = False
    for i in range(count):  # No early exit, so that it vectorises.
        below |= a[first + np.uint64(i)] + b[first + np.uint64(i)] < limit
    return below


@inner
def _best_in(
    state: _State, block: int, t: int, latest: int, earlier: Floats, best: float, start: int
) -> tuple[float, int]:
    """Improve the best loss and its start with the starts of one block."""
    _measure(state, block, t)
    first = block * state.width
    count = min(state.width, latest + 1 - first)
    if _any_below(earlier, state.diameter, np.uint64(first), count, best):
        for s in range(first, first + count):
            if earlier[s] + state.diameter[s] < best:
                best, start = earlier[s] + state.diameter[s], s
    return best, start


@inner
def _measure(state: _State, block: int, t: int) -> None:
    """D(s, t) for a block's starts, once for each t: head, tail, and the squares between them."""
    if state.measured_at[block] == t:
        return
    state.measured_at[block] = t
    heads, tails, first = state.heads, state.tails, block * state.width
    count, tail_count, tail_cost = (
        min(state.width, t - first),
        tails.size[block],
        tails.cost[block],
    )
    squared_distances(tails.offset[:, block], heads.offset, first, count, state.scratch)
    for i in range(count):
        s = np.uint64(first) + np.uint64(i)
        between = state.scratch[i] * (heads.size[s] * tail_count / (heads.size[s] + tail_count))
        state.diameter[s] = heads.cost[s] + tail_cost + between
