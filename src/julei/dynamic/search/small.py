"""The k-means search on a small table, where a call from Python would cost more than a pass.

One kernel makes many tries. A try draws some rows as seeds and runs Hartigan's update, without
bounds. The first tries draw all k seeds, by greedy k-means++. Later ones swap one to three of the
best centres so far for rows (after Fränti's random swap). The search only proposes centres: an
ordinary run starts from them.
"""

import math

import numpy as np

from julei.compute import progress
from julei.compute.arrays import Floats, Ints, transposed
from julei.compute.kernel import inner, kernel
from julei.compute.lanes import LANES, chosen, in_whole_lanes, lesser, load, lowest, spread, store
from julei.compute.squares import lane_squares, squared_distances
from julei.dynamic.centers.means import Totals, add, put_mean
from julei.dynamic.rows.sample import Sample, score
from julei.dynamic.updates.rowwise import first_least

_TRIES_PER_CALL = 16


def suits(sample: Sample, k: int) -> bool:
    n, v = sample.rows.shape
    is_small = n * in_whole_lanes(k) * (v + 10) <= 500_000
    return is_small and k > 1 and sample.p == 2 and not sample.has_gaps


def proposals(
    sample: Sample, k: int, starts: int, max_iter: int, random: np.random.Generator
) -> tuple[Floats, Floats]:
    """The seeds of the best start, and the best centres of the whole search."""
    (n, v), by_variable, loss = sample.rows.shape, transposed(sample.rows), math.inf
    seeds, centers, nearest = np.zeros((k, v)), np.zeros((k, v)), np.zeros(n)

    def lowers_loss(shape: tuple[int, int, int], is_swap: bool) -> bool:
        nonlocal loss
        progress.report(t"Choosing seeds")
        draws, before = random.random(shape), loss
        loss = _try(sample, by_variable, draws, is_swap, max_iter, loss, seeds, centers, nearest)
        return loss < before

    for first in range(0, starts, _TRIES_PER_CALL):
        lowers_loss((min(_TRIES_PER_CALL, starts - first), k, 2 + int(math.log(k))), False)
    failures, patience = 0, 1 + k // 2 if n > 200 else k
    while failures < patience and loss:
        failures = 0 if lowers_loss((_TRIES_PER_CALL, 3, 2), True) else failures + 1
    return seeds, centers


@kernel
def _try(
    sample: Sample,
    by_variable: Floats,
    draws: Floats,
    is_swap: bool,
    max_iter: int,
    least: float,
    seeds: Floats,
    best: Floats,
    best_scores: Floats,
) -> float:
    """Make a try for each table of uniform `draws`, and return the `least` loss so far.

    A try that lowers it overwrites the `best` centres and the rows' scores; a start, `seeds` too.
    """
    (n, v), k, width = sample.rows.shape, len(best), in_whole_lanes(len(best))
    columns, labels, rows = (
        np.full((v, width), np.inf),
        np.empty(n, np.int64),
        np.empty(k, np.int64),
    )
    nearest, spare, lanes = np.empty(n), np.empty((2, n)), np.empty((3, width))
    totals = Totals(np.empty((k, v)), np.empty((k, v)), np.empty((k, v)))
    for turn in range(len(draws)):
        for i in range(n):
            nearest[i] = best_scores[i] if is_swap else math.inf
        for cluster in range(k):
            _copy(best[cluster], columns[:, cluster])
        for step in range(max(1, turn % 4) if is_swap else k):
            marks = draws[turn, step]
            cluster = int(marks[1] * k) if is_swap else step
            marks = marks[: 1 if is_swap or not step else len(marks)]
            rows[cluster] = _seed(sample, by_variable, marks, nearest, spare)
            _copy(sample.rows[rows[cluster]], columns[:, cluster])
        _descend(sample, columns, totals, labels, lanes, max_iter)
        loss = 0.0
        for i in range(n):
            nearest[i] = score(2.0, sample.rows[i], columns[:, labels[i]])
            loss += sample.weights[i] * nearest[i]
        if loss < least * (1 - 1e-10):  # A gain within rounding could be undone, and so for ever.
            least = loss
            _copy(nearest, best_scores)
            for cluster in range(k):
                _copy(columns[:, cluster], best[cluster])
                if not is_swap:
                    _copy(sample.rows[rows[cluster]], seeds[cluster])
    return least


@inner
def _copy(source: Floats, target: Floats) -> None:
    for j in range(len(source)):
        target[j] = source[j]


@inner
def _seed(
    sample: Sample, by_variable: Floats, marks: Floats, nearest: Floats, spare: Floats
) -> int:
    """Draw a row per mark, by its score in `nearest`. Adopt the one that lowers the scores most."""
    n, passed, scores, total = len(nearest), spare[0], spare[1], 0.0
    for i in range(n):
        total += sample.weights[i] * (nearest[i] if nearest[i] < math.inf else 1.0)
        passed[i] = total
    best, least = 0, math.inf
    for mark in marks:
        row, loss = 0, 0.0
        while passed[row] < (1 - mark) * total:
            row += 1
        if len(marks) > 1:
            squared_distances(sample.rows[row], by_variable, 0, n, scores)
            for i in range(n):
                loss += sample.weights[i] * min(nearest[i], scores[i])
        if loss < least:
            best, least = row, loss
    squared_distances(sample.rows[best], by_variable, 0, n, scores)
    for i in range(n):
        nearest[i] = min(nearest[i], scores[i])
    return best


@inner
def _descend(
    sample: Sample, columns: Floats, totals: Totals, labels: Ints, lanes: Floats, max_iter: int
) -> None:
    """Assign the rows to the centres in `columns`, and move rows while that lowers the loss."""
    k, costs, sizes, numbers = len(totals.counts), lanes[0], lanes[1], lanes[2]
    totals.counts[:], totals.sums[:], totals.errors[:] = 0.0, 0.0, 0.0
    for i in range(len(labels)):
        for at in range(0, len(costs), LANES):
            store(costs, at, lane_squares(sample.rows[i], columns, at))
        labels[i] = first_least(costs[:k])
        add(totals, labels[i], sample.rows[i], sample.weights[i])
    for cluster in range(len(costs)):
        sizes[cluster], numbers[cluster] = totals.counts[cluster, 0] if cluster < k else 1, cluster
    for cluster in range(k):
        put_mean(totals, cluster, columns[:, cluster])
    for _ in range(max_iter):
        has_moved = False
        for i in range(len(labels)):
            row, weight, own, rivals = (
                sample.rows[i],
                sample.weights[i],
                labels[i],
                spread(math.inf),
            )
            for at in range(0, len(costs), LANES):
                cost = lane_squares(row, columns, at) * (
                    load(sizes, at) / (load(sizes, at) + weight)
                )
                store(costs, at, cost)
                rivals = chosen(load(numbers, at) == float(own), rivals, lesser(cost, rivals))
            size = sizes[own]
            if size > weight and lowest(rivals) * (1 + 1e-12) < costs[own] * (
                (size + weight) / (size - weight)
            ):
                costs[own] = math.inf
                labels[i], has_moved = first_least(costs[:k]), True
                for cluster, change in ((own, -weight), (labels[i], weight)):
                    sizes[cluster] += change
                    add(totals, cluster, row, change)
                    put_mean(totals, cluster, columns[:, cluster])
        if not has_moved:
            break
