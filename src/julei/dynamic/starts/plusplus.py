"""Greedy k-means++ (Arthur and Vassilvitskii). O(n k v log k).

Each seed is the best of 2 + ln k candidates, which are drawn with chances in proportion to their
scores from the nearest seed so far. The best leaves the least sum of such scores.
"""

import math

import numpy as np
from numpy.typing import NDArray

from julei.compute import progress
from julei.compute.arrays import Floats, Ints
from julei.compute.kernel import kernel
from julei.compute.threads import in_blocks
from julei.dynamic.sample import Sample, block_size, own_scores, score, scores


def drawn(chances: Floats, count: int, random: np.random.Generator) -> Ints:
    """Positions, with replacement. One whose chance is 0 is drawn only if all are."""
    passed = np.cumsum(chances)
    return passed.searchsorted((1 - random.random(count)) * passed[-1])


def plusplus_rows(sample: Sample, k: int, random: np.random.Generator) -> Ints:
    """The rows that are seeds. The sample has no gaps."""
    (n, v), trials = sample.rows.shape, 2 + int(math.log(k))
    rows = np.full(k, drawn(sample.weights, 1, random)[0])
    nearest = own_scores(sample, sample.rows[rows[:1]], np.zeros(n, np.int64))
    closer = np.empty(n, np.uint32)  # A bit for each candidate that is nearer than the seeds
    # With many variables, a whole vector of candidates costs less than part of one.
    columns = np.zeros((v, trials if trials < 3 or v < 4 else -(-trials // 4) * 4))
    weigh, adopt = _weigh.sized(n * v * trials * k), _adopt.sized(n * (v + k))
    size = min(block_size(sample, 8 * trials), max(1e6 / columns.size, n / 8))
    for seed in range(1, k):
        progress.report("Choosing seeds", seed / k)
        candidates = drawn(sample.weights * nearest, trials, random)
        columns[:, :trials] = sample.rows[candidates].T
        gains = in_blocks(lambda *b: weigh(sample, columns, nearest, closer, *b), n, size, "")
        best = int(np.sum(gains, axis=0)[:trials].argmax())
        rows[seed] = candidates[best]
        adopt(sample, rows[seed], 1 << best, nearest, closer)
    return rows


@kernel
def _weigh(
    sample: Sample,
    columns: Floats,
    nearest: Floats,
    closer: NDArray[np.uint32],
    first: int,
    last: int,
) -> Floats:
    """How much each candidate would lower the sum of the scores."""
    values, gains = np.empty(columns.shape[1]), np.zeros(columns.shape[1])
    for i in range(first, last):
        scores(sample, sample.rows[i], columns, values)
        bits, own, weight = 0, nearest[i], sample.weights[i]
        for j in range(len(values)):
            gain = own - values[j]
            gains[j] += weight * (gain if gain > 0 else 0.0)
            bits |= int(gain > 0) << j
        closer[i] = bits
    return gains


@kernel
def _adopt(sample: Sample, row: int, bit: int, nearest: Floats, closer: NDArray[np.uint32]) -> None:
    for i in range(len(nearest)):
        if closer[i] & bit:
            nearest[i] = score(sample.p, sample.rows[i], sample.rows[row])
