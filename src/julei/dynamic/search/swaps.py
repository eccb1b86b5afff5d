"""The search for a low loss on a table so small that it should not wait for the compiler.

Many runs descend side by side, in whole arrays. Then, round after round, copies of the best each
swap a few centres for rows, and descend again (after Fränti's random swap).

It needs only the squared distances D between the rows. A cluster of weight N has the loss
W = Σ_i Σ_j w_i w_j D_ij / 2N, and row i is (Σ_j w_j D_ij - W)/N from its mean, so a step of one
run costs O(n² k). The search only proposes centres: an ordinary run starts from them.
"""

import math
from typing import NamedTuple

import numpy as np

from julei.compute import progress
from julei.compute.arrays import Floats, Ints
from julei.compute.threads import serial_blas
from julei.dynamic.rows.sample import Sample
from julei.dynamic.updates.batch import centers_of
from julei.dynamic.updates.history import through
from julei.dynamic.updates.run import Fit

RUNS = 32  # Side by side
PATIENCE = 3  # The search ends when so many rounds on end have not helped.
_CLEARLY = 1 - 1e-10  # A gain within rounding could be undone, and so for ever.


class _Best(NamedTuple):
    loss: float
    run: int  # Which of those side by side
    steps: list[Ints]  # The labels at each step of its descent
    scores: Floats  # (k, n): from each mean to each row


class Proposals(NamedTuple):
    start: Fit  # The descent from the best of the first seeds
    swapped: list[Fit]  # Where each swap that lowered the loss came to rest
    centers: list[Floats]  # Those at which the best descent of all began, and those at its end


def suits(sample: Sample, k: int) -> bool:
    n = len(sample.rows)
    is_small = n <= 200 and n * k <= 3000 and sample.rows.size <= 10_000
    return is_small and k > 1 and sample.p == 2 and not sample.has_gaps


def proposals(
    sample: Sample, k: int, starts: int, max_iter: int, random: np.random.Generator
) -> Proposals:
    weights = sample.weights
    between = np.array([np.square(sample.rows - row).sum(axis=1) for row in sample.rows])
    between /= between.max() or 1.0

    def descend(scores: Floats) -> _Best:
        progress.report(t"Choosing seeds")
        return _descend(between, weights, scores.argmin(axis=1), k, max_iter)

    def start(count: int) -> tuple[_Best, Floats]:
        rows = _seeded(between, weights, k, count, random)
        best = descend(between[rows])
        return best, sample.rows[rows[best.run]]

    with serial_blas:
        counts = np.diff([*range(0, starts, RUNS), starts])
        best, seeds = min(map(start, counts), key=lambda pair: pair[0].loss)
        stops = [seeds, *(_means(sample, labels, seeds) for labels in best.steps)]
        swapped, failures = [], 0
        while failures < PATIENCE and best.loss:
            other = descend(_swapped(between, weights, best.scores, random))
            failures += 1
            if other.loss < best.loss * _CLEARLY:
                best, failures = other, 0
                swapped.append(through(sample, [_means(sample, best.steps[-1], seeds)]))
    ends = [centers_of(sample, best.steps[step], sample.rows[:k]) for step in (0, -1)]
    return Proposals(through(sample, stops), swapped, ends)


def _means(sample: Sample, labels: Ints, seeds: Floats) -> Floats:
    """For the history. An empty cluster stays at its seed."""
    members = (labels == np.arange(len(seeds))[:, None]) * sample.weights
    gaps = np.einsum("kn,nv->kv", members, sample.rows - seeds[labels])
    return seeds + gaps / np.maximum(members.sum(axis=1, keepdims=True), 1)


def _drawn(chances: Floats, count: int, random: np.random.Generator) -> Ints:
    """(runs, count) rows, from each run's own chances."""
    passed = chances.cumsum(axis=1)
    marks = (1 - random.random((len(passed), count))) * passed[:, -1:]
    rows: Ints = (passed[:, None] < marks[:, :, None]).sum(axis=2)
    return rows


def _seeded(
    between: Floats, weights: Floats, k: int, count: int, random: np.random.Generator
) -> Ints:
    """(count, k): the rows that are each run's greedy k-means++ seeds."""
    seeds = [_drawn(weights[None], count, random)[0]]
    nearest = between[seeds[0]]
    for _ in range(1, k):
        candidates = _drawn(weights * nearest, 2 + int(math.log(k)), random)
        sums = np.minimum(between[candidates], nearest[:, None]) @ weights
        seeds.append(candidates[np.arange(count), sums.argmin(axis=1)])
        nearest = np.minimum(nearest, between[seeds[-1]])
    return np.stack(seeds, axis=1)


def _swapped(
    between: Floats, weights: Floats, scores: Floats, random: np.random.Generator
) -> Floats:
    """(RUNS, k, n): copies of the scores, in which rows stand in for one, two or three centres."""
    copies = np.tile(scores, (RUNS, 1, 1))
    for count in (RUNS, RUNS // 2, RUNS // 4):
        rows = _drawn(weights * copies[:count].min(axis=1), 1, random)[:, 0]
        copies[np.arange(count), random.integers(len(scores), size=count)] = between[rows]
    return copies


def _descend(between: Floats, weights: Floats, first: Ints, k: int, max_iter: int) -> _Best:
    """The best of the runs from these (runs, n) labels.

    A step is Lloyd's. Where that moves no row, it is the best of Hartigan's moves, which also
    fills an empty cluster.
    """
    ends, labels, n = [], first.copy(), len(weights)
    going, trail = np.arange(len(first)), []
    for step in range(max_iter + 1):
        trail.append(dict(zip(going.tolist(), labels, strict=True)))
        members = (labels[:, None] == np.arange(k)[:, None]) * weights  # (runs, k, n)
        sizes = members.sum(axis=2, keepdims=True)
        scores = (members.reshape(-1, n) @ between).reshape(members.shape) / np.maximum(sizes, 1)
        losses = np.einsum("rkn,rkn->rk", members, scores) / 2
        scores -= np.where(sizes > 0, losses[:, :, None] / np.maximum(sizes, 1), -1.0)
        np.maximum(scores, 0.0, out=scores)
        own = np.take_along_axis(scores, labels[:, None], axis=1)[:, 0]
        is_nearer = scores.min(axis=1) < own * _CLEARLY
        new = labels.copy()
        runs, rows = np.nonzero(is_nearer)
        new[runs, rows] = scores[runs, :, rows].argmin(axis=1)
        still = np.flatnonzero(~is_nearer.any(axis=1))
        new[still] = _after_best_move(weights, labels[still], sizes[still], scores[still])
        goes_on = (new != labels).any(axis=1) & (step < max_iter)
        for run in np.flatnonzero(~goes_on):
            steps = [each[going[run]] for each in trail]
            ends.append(_Best(losses[run].sum(), going[run], steps, scores[run].copy()))
        labels, going = new[goes_on], going[goes_on]
        if not len(labels):
            break
    return min(ends, key=lambda end: end.loss)


def _after_best_move(weights: Floats, labels: Ints, sizes: Floats, scores: Floats) -> Ints:
    """Moves, in each run, the row that lowers the loss most. A row that is alone stays."""
    runs, rows = np.arange(len(labels)), np.arange(len(weights))
    own = runs[:, None], labels, rows
    size = sizes[runs[:, None], labels, 0]
    saved = np.where(size > weights, scores[own] * size / np.maximum(size - weights, 1), 0.0)
    costs = scores * (sizes / (sizes + weights))
    costs[own] = np.inf
    gains = weights * (saved * _CLEARLY - costs.min(axis=1))
    runs = runs[gains.max(axis=1) > 0]
    rows = gains[runs].argmax(axis=1)
    labels[runs, rows] = costs[runs, :, rows].argmin(axis=1)
    return labels
