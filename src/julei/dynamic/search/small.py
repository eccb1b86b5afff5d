"""The k-means search on a small table, where a call from Python would cost more than a pass.

One kernel makes many tries. A try draws some rows as seeds and runs Hartigan's update, without
bounds. The first tries draw all k seeds, by greedy k-means++. Later ones swap one to three of the
best centres so far for rows (after Fränti's random swap). The search only proposes centres: an
ordinary run starts from them.
"""

import math
from typing import NamedTuple

import numpy as np

from julei.compute import progress
from julei.compute.arrays import Floats
from julei.compute.kernel import inner, kernel
from julei.compute.lanes import LANES, bits, chosen, first_bit, lesser, load, spread, store
from julei.compute.squares import lane_squares
from julei.dynamic.assign.row_tiles import copy_into, rank_centers
from julei.dynamic.rows.sample import Sample, score

_TRIES_PER_CALL = 16


class _Table(NamedTuple):
    """The rows, also in tiles of `LANES`. The rows that pad the last tile have no weight."""

    sample: Sample
    tiles: Floats  # (tiles, v, LANES)
    weights: Floats  # Padded


class _Try(NamedTuple):
    seeds: Floats  # (k, v)
    centers: Floats  # (k, v)
    scores: Floats  # Padded: from each row to its centre


def suits(sample: Sample, k: int) -> bool:
    n, v = sample.rows.shape
    is_small = n <= 2000 and n * k * (v + 10) <= 300_000
    return is_small and k > 1 and sample.p == 2 and not sample.has_gaps


def proposals(
    sample: Sample, k: int, starts: int, max_iter: int, random: np.random.Generator
) -> tuple[Floats, Floats, float]:
    """The seeds of the best start, and the best centres of the whole search, with their loss."""
    (n, v), loss = sample.rows.shape, math.inf
    padding = np.zeros((-n % LANES, v))
    tiles = np.concatenate([sample.rows, padding]).reshape(-1, LANES, v).mT.copy()
    table = _Table(sample, tiles, np.concatenate([sample.weights, padding[:, 0]]))
    best, new = (_Try._make(map(np.zeros, [(k, v), (k, v), len(table.weights)])) for _ in range(2))

    def lowers_loss(shape: tuple[int, int, int], is_swap: bool) -> bool:
        nonlocal loss
        progress.report(t"Choosing seeds")
        before = loss
        loss = _try(table, random.random(shape), is_swap, max_iter, loss, best, new)
        return loss < before

    for first in range(0, starts, _TRIES_PER_CALL):
        lowers_loss((min(_TRIES_PER_CALL, starts - first), k, 2 + int(math.log(k))), False)
    failures = 0
    while failures < min(k - 1, 12 if n <= 200 else 5) and loss:
        failures = 0 if lowers_loss((_TRIES_PER_CALL, 3, 2), True) else failures + 1
    return best.seeds, best.centers, loss


@kernel
def _try(
    table: _Table,
    draws: Floats,
    is_swap: bool,
    max_iter: int,
    least: float,
    best: _Try,
    new: _Try,
) -> float:
    """Make a try for each table of uniform `draws`. Update `best`, and return the `least` loss."""
    rows, k = table.sample.rows, len(best.centers)
    labels, passed, spare = np.empty(len(table.weights)), np.empty(len(rows)), np.empty((k, LANES))
    sizes = np.empty(k)
    for turn in range(len(draws)):
        _copy_try(best, new)
        if not is_swap:
            new.scores[:] = math.inf
        for step in range(max(1, turn % 4) if is_swap else k):
            marks = draws[turn, step]
            cluster = int(marks[1] * k) if is_swap else step
            marks = marks[:1] if is_swap or not step else marks
            row = _seed(table, marks, new.scores, passed, spare[0])
            copy_into(rows[row], new.centers[cluster])
            if not is_swap:
                copy_into(rows[row], new.seeds[cluster])
        _assign(table, new.centers, sizes, labels, spare)
        for _ in range(max_iter):
            if not _move_rows(table, new.centers, sizes, labels, spare[0]):
                break
        loss = 0.0
        for i in range(len(rows)):
            new.scores[i] = score(2.0, rows[i], new.centers[int(labels[i])])
            loss += table.weights[i] * new.scores[i]
        if loss < least * (1 - 1e-10):  # A gain within rounding could be undone, and so for ever.
            least = loss
            _copy_try(new, best)
    return least


@inner
def _copy_try(source: _Try, target: _Try) -> None:
    copy_into(source.scores, target.scores)
    for cluster in range(len(source.seeds)):
        copy_into(source.seeds[cluster], target.seeds[cluster])
        copy_into(source.centers[cluster], target.centers[cluster])


@inner
def _seed(table: _Table, marks: Floats, scores: Floats, passed: Floats, parts: Floats) -> int:
    """Draw a row per mark, by the scores so far. Adopt the one that lowers the scores most."""
    rows, total, best, least = table.sample.rows, 0.0, 0, math.inf
    for i in range(len(rows)):
        total += table.weights[i] * (scores[i] if scores[i] < math.inf else 1.0)
        passed[i] = total
    for mark in marks:
        row, losses = 0, spread(0.0)
        while passed[row] < (1 - mark) * total:
            row += 1
        for at in range(0, len(scores), LANES):
            lowered = lesser(lane_squares(rows[row], table.tiles[at // LANES], 0), load(scores, at))
            losses = losses + lowered * load(table.weights, at)
        store(parts, 0, losses)
        if parts.sum() < least:
            best, least = row, parts.sum()
    for at in range(0, len(scores), LANES):
        squares = lane_squares(rows[best], table.tiles[at // LANES], 0)
        store(scores, at, lesser(squares, load(scores, at)))
    return best


@inner
def _assign(table: _Table, centers: Floats, sizes: Floats, labels: Floats, spare: Floats) -> None:
    """Give each row its nearest centre, and move the centres to the means."""
    for tile in range(len(table.tiles)):
        rank_centers(table.sample, centers, table.tiles[tile], spare, labels[tile * LANES :])
    sizes[:] = 0.0
    for i in range(len(table.sample.rows)):
        _add(centers, sizes, int(labels[i]), table.sample.rows[i], table.weights[i])


@inner
def _add(centers: Floats, sizes: Floats, cluster: int, point: Floats, weight: float) -> None:
    """A negative weight takes the point out. The ordinary run removes the rounding errors."""
    sizes[cluster] += weight
    center, share = centers[cluster], weight / sizes[cluster]
    for j in range(len(point)):
        center[j] += share * (point[j] - center[j])


@inner
def _move_rows(
    table: _Table, centers: Floats, sizes: Floats, labels: Floats, targets: Floats
) -> bool:
    """One pass of Hartigan's update. A tile is measured again after each move. Did a row move?"""
    i, has_moved = 0, False
    while i < len(table.sample.rows):
        at = i // LANES * LANES
        weights, own = load(table.weights, at), load(labels, at)
        saved, least, cheapest = spread(0.0), spread(math.inf), spread(0.0)
        for cluster in range(len(centers)):
            size, is_own = sizes[cluster], own == float(cluster)
            after = chosen(is_own, size - weights, size + weights)
            cost = lane_squares(centers[cluster], table.tiles[at // LANES], 0) * (size / after)
            saved = chosen(is_own, chosen(after > 0, cost, saved), saved)
            cost = chosen(is_own, least, cost)
            cheapest = chosen(cost < least, spread(float(cluster)), cheapest)
            least = lesser(cost, least)
        movers = bits(least * (1 + 1e-12) < saved) >> (i - at)
        i = i + first_bit(movers) if movers else at + LANES
        if movers and i < len(table.sample.rows):
            store(targets, 0, cheapest)
            row, weight = table.sample.rows[i], table.weights[i]
            _add(centers, sizes, int(labels[i]), row, -weight)
            _add(centers, sizes, int(targets[i - at]), row, weight)
            labels[i], has_moved = targets[i - at], True
            i += 1
    return has_moved
