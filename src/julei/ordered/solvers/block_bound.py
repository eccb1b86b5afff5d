"""The squared cost in any dimension, trying only the blocks of starts that could win.

A block is about √n/2 consecutive starts. Splitting a run cannot raise its cost. So once t has
passed the end e of a block, every start s in it costs at least min over s of [F_(k-1)(s) + D(s, e)]
+ D(e, t). The best start for t - 1 is tried first, which rules out most blocks.
Time is about n^1.5.

A run from s to t is put together from pieces whose means are offsets from rows of the run itself,
so no long sums cancel:

    s ─ head ─ e ─────── middle ─────── o ─ open ─ t        tail = middle + open

where o begins the block that t is in. Only the open block changes with each row.

The bound leaves out the sum of squares between head and tail. Scanning the block shows its size,
say r². It can shrink only as the tail's mean drifts, by δ, so (r - δ √size)² may be added.
"""

import math
from functools import partial
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from julei.compute import progress
from julei.compute.arrays import Floats, Ints
from julei.compute.kernel import inner, kernel
from julei.compute.lanes import (
    LANES,
    aligned,
    bits,
    chosen,
    first_bit,
    greater,
    in_whole_lanes,
    lesser,
    load,
    lowest,
    roots,
    spread,
    store,
)
from julei.compute.squares import lane_squares
from julei.compute.threads import in_blocks
from julei.ordered.solvers.problem import Optima, Problem


class _Runs(NamedTuple):
    size: Floats  # (runs,)
    offset: Floats  # (v, runs): from some row to the mean
    cost: Floats  # (runs,)


class _State(NamedTuple):
    width: int
    rows: Floats  # 0, 1, 2, ...
    columns: Floats  # (v, n): the values
    heads: _Runs  # Offsets from row e - 1; in the open block, up to t and from their own first rows
    middles: _Runs  # Offsets from row e - 1
    block_size: Floats  # (blocks,)
    from_open: Floats  # (v, blocks): the middles' means, as offsets from row o
    tail_cost: Floats  # (blocks,): D(e, t)
    bound: Floats  # (max_k + 1, blocks): the minimum in the bound above
    drift: Floats  # (blocks,): the path of the tail's mean so far, times √size of the block
    margin: Floats  # (max_k + 1, blocks): r at the last scan, plus the drift until then
    diameter: Floats  # (n,): D(s, t)
    measured_at: Ints  # (blocks,): the t for which `diameter` holds
    candidates: Ints  # Scratch space
    point: Floats  # Scratch space


def solve(problem: Problem, optima: Optima) -> None:
    """On a long sequence, a second thread solves the larger k, some rows behind the first."""
    (n, v), max_k = problem.values.shape, len(optima.loss) - 1
    edges = [0, max_k // 2, max_k] if n > 2000 and max_k > 3 else [0, max_k]
    stages = [Optima._make(table[a : b + 1] for table in optima) for a, b in pairwise(edges)]
    states = [_fresh_state(problem.values, len(stage.loss)) for stage in stages]
    lag = max(64, int(2e8 / (n * (v + max_k))))

    def run(reached: int, stage: int, _: int) -> None:
        first = reached - stage * lag
        _advance(problem, states[stage], stages[stage], max(0, first), min(n, first + lag))

    for reached in range(0, n + (len(stages) - 1) * lag, lag):
        progress.report(t"Partitioning", min(1, reached / n) ** 1.5)
        in_blocks(partial(run, reached), len(stages), 1, None)


def _fresh_state(values: Floats, layers: int) -> _State:
    n, v = values.shape
    width = LANES * max(1, round(math.sqrt(n) / 32))
    blocks, rows = in_whole_lanes(n // width + 1), in_whole_lanes(n)
    columns = aligned((v, rows), 0.0)
    columns[:, :n] = values.T

    def zeros(*shape: int) -> Floats:
        return aligned(shape, 0.0)

    return _State(
        width,
        np.arange(rows, dtype=float),
        columns,
        heads=_Runs(zeros(rows), zeros(v, rows), zeros(rows)),
        middles=_Runs(zeros(blocks), zeros(v, blocks), zeros(blocks)),
        block_size=zeros(blocks),
        from_open=zeros(v, blocks),
        tail_cost=zeros(blocks),
        bound=aligned((layers, blocks), np.inf),
        drift=zeros(blocks),
        margin=zeros(layers, blocks),
        diameter=zeros(rows),
        measured_at=np.zeros(blocks, np.int64),
        candidates=np.empty(blocks, np.int64),
        point=np.empty(v),
    )


@kernel
def _advance(problem: Problem, state: _State, optima: Optima, first: int, last: int) -> None:
    """Add the rows from `first` to `last` - 1, and find F_k(t) for every k after each."""
    (loss, last_start), width = optima, state.width
    for t in range(first + 1, last + 1):
        opened = (t - 1) // width
        _add_row(state, opened, t, problem.weights[t - 1])
        latest = min(t - problem.min_size, problem.latest_start)
        for k in range(1, len(loss)):
            if latest < 0:  # No run can end yet.
                break
            earlier, start = loss[k - 1], last_start[k, t - 1]
            _measure(state, start // width, opened, t)
            best = earlier[start] + state.diameter[start]
            best, start = _best_in(state, opened, latest, earlier, best, start)
            for i in range(_list_candidates(state, k, min(opened, latest // width + 1), best)):
                block = state.candidates[i]
                _measure(state, block, opened, t)
                if (block + 1) * width <= latest + 1:
                    _note_margin(state, k, block, earlier)
                best, start = _best_in(state, block, latest, earlier, best, start)
            loss[k, t], last_start[k, t] = best, start
        if t % width == 0 and t < len(problem.values):
            _close(state, loss, opened, t)


@inner
def _add_row(state: _State, opened: int, t: int, weight: float) -> None:
    """Add row t - 1 to the open block's heads, by Welford's update, and renew the tails' costs."""
    heads, middles, first = state.heads, state.middles, opened * state.width
    for at in range(first, t, LANES):
        added = chosen(load(state.rows, at) < t, spread(weight), spread(0.0))
        size = load(heads.size, at) + added
        shares, squares = added / greater(size, spread(1.0)), spread(0.0)
        for variable in range(len(state.columns)):
            column, offsets = state.columns[variable], heads.offset[variable]
            deltas = (column[t - 1] - load(column, at)) - load(offsets, at)
            store(offsets, at, load(offsets, at) + shares * deltas)
            squares = squares + deltas * deltas
        cost = load(heads.cost, at) + added * (1.0 - shares) * squares
        store(heads.size, at, size)
        store(heads.cost, at, cost)
        store(state.diameter, at, cost)
    state.measured_at[opened] = t

    open_size, open_cost = heads.size[first], heads.cost[first]
    for at in range(0, opened, LANES):
        squares = lane_squares(heads.offset[:, first], state.from_open, at)
        earlier = load(middles.size, at)
        size = earlier + open_size
        cost = load(middles.cost, at) + open_cost + squares * (earlier * open_size / size)
        rise = abs(cost - load(state.tail_cost, at)) + 1e-14 * cost  # How far the mean has moved
        before = greater(size - weight, spread(1.0))
        step = rise * weight * load(state.block_size, at) / (size * before)
        store(state.drift, at, load(state.drift, at) + roots(step))
        store(state.tail_cost, at, cost)


@inner
def _tail(state: _State, block: int, opened: int) -> float:
    """Put the offset of a block's tail in `state.point`, and return its size."""
    heads, middles, first = state.heads, state.middles, opened * state.width
    size = middles.size[block] + heads.size[first]
    share = heads.size[first] / size
    for variable in range(len(state.point)):
        delta = heads.offset[variable, first] - state.from_open[variable, block]
        state.point[variable] = middles.offset[variable, block] + share * delta
    return size


@inner
def _measure(state: _State, block: int, opened: int, t: int) -> None:
    """D(s, t) for a block's starts, once for each t."""
    if state.measured_at[block] == t:
        return
    state.measured_at[block] = t
    heads, first = state.heads, block * state.width
    tail_size, tail_cost = _tail(state, block, opened), state.tail_cost[block]
    for at in range(first, first + state.width, LANES):
        squares, size = lane_squares(state.point, heads.offset, at), load(heads.size, at)
        between = squares * (size * tail_size / (size + tail_size))
        store(state.diameter, at, load(heads.cost, at) + tail_cost + between)


@inner
def _close(state: _State, loss: Floats, opened: int, t: int) -> None:
    """End the open block: the tails become the middles, and the block gets its bounds."""
    heads, middles, columns = state.heads, state.middles, state.columns
    for block in range(opened):
        middles.size[block] = _tail(state, block, opened)
        middles.cost[block] = state.tail_cost[block]
        for variable in range(len(columns)):
            middles.offset[variable, block] = state.point[variable]
    for variable in range(len(columns)):
        for s in range(t - state.width, t):
            heads.offset[variable, s] += columns[variable, s] - columns[variable, t - 1]
        for block in range(opened + 1):
            apart = columns[variable, (block + 1) * state.width - 1] - columns[variable, t]
            state.from_open[variable, block] = apart + middles.offset[variable, block]
    state.block_size[opened], state.tail_cost[opened] = heads.size[t - state.width], 0.0
    for k in range(1, len(loss)):
        least = np.inf
        for s in range(t - state.width, t):
            least = min(least, loss[k - 1, s] + heads.cost[s])
        state.bound[k, opened] = least


@inner
def _list_candidates(state: _State, k: int, blocks: int, best: float) -> int:
    """List the blocks whose bound is below the best, and count them."""
    count = 0
    for at in range(0, blocks, LANES):
        left = greater(load(state.margin[k], at) - load(state.drift, at), spread(0.0))
        found = bits(load(state.bound[k], at) + left * left + load(state.tail_cost, at) < best)
        while found:
            state.candidates[count] = block = at + first_bit(found)
            count, found = count + (block < blocks), found & (found - 1)
    return count


@inner
def _note_margin(state: _State, k: int, block: int, earlier: Floats) -> None:
    sums = spread(np.inf)
    for at in range(block * state.width, (block + 1) * state.width, LANES):
        sums = lesser(sums, load(earlier, at) + load(state.diameter, at))
    least = lowest(sums)
    between = least * (1 - 1e-14) - state.bound[k, block] - state.tail_cost[block]
    state.margin[k, block] = math.sqrt(max(between, 0.0)) + state.drift[block]


@inner
def _best_in(
    state: _State, block: int, latest: int, earlier: Floats, best: float, start: int
) -> tuple[float, int]:
    """Improve the best loss and its start with the starts of one measured block."""
    first = block * state.width
    last = min(first + state.width, latest + 1)
    for at in range(first, last, LANES):
        if at + LANES > last or bits(load(earlier, at) + load(state.diameter, at) < best):
            for s in range(at, min(at + LANES, last)):
                if earlier[s] + state.diameter[s] < best:
                    best, start = earlier[s] + state.diameter[s], s
    return best, start
