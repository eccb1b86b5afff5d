"""Greedy k-means++ (Arthur and Vassilvitskii). O(n k v log k).

Each seed is the best of 2 + ln k candidates, which are drawn with chances in proportion to their
scores from the nearest seed so far. The best leaves the least sum of such scores.
"""

import math
from functools import partial

import numpy as np
from numpy.typing import NDArray

from julei.compute import progress
from julei.compute.arrays import Floats, Ints
from julei.compute.kernel import kernel
from julei.compute.lanes import (
    LANES,
    bits,
    first_bit,
    greater,
    in_whole_lanes,
    load,
    spread,
    store,
)
from julei.compute.threads import in_blocks
from julei.dynamic.assign.row_tiles import fill_tile
from julei.dynamic.rows.sample import Sample, block_size, lane_scores, score, scores_to
from julei.dynamic.rows.sampling import drawn


def plusplus_rows(sample: Sample, k: int, random: np.random.Generator) -> Ints:
    """The rows that are seeds. The sample has no gaps."""
    (n, v), trials = sample.rows.shape, 2 + int(math.log(k))
    rows = np.full(k, drawn(sample.weights, 1, random)[0])
    nearest = scores_to(sample, sample.rows[rows[0]])
    # One bit per candidate and row: whether the row is nearer to it than to every seed so far
    closer = np.empty((trials, -(-n // LANES)), np.uint16)
    size = in_whole_lanes(int(min(block_size(sample, 8 * trials), max(1e6 / v / trials, n / 8, 1))))
    for seed in range(1, k):
        progress.report(t"Choosing seeds", seed / k)
        candidates = drawn(sample.weights * nearest, trials, random)
        task = partial(_gains, sample, sample.rows[candidates], nearest, closer)
        best = int(np.sum(in_blocks(task, n, size, None), axis=(0, 2)).argmax())
        rows[seed] = candidates[best]
        _adopt(sample, rows[seed], closer[best], nearest)
    return rows


@kernel
def _gains(
    sample: Sample,
    candidates: Floats,
    nearest: Floats,
    closer: NDArray[np.uint16],
    first: int,
    last: int,
) -> Floats:
    """How much each candidate would lower the sum of the scores, lane by lane."""
    rows, tile = np.arange(first, last), np.empty((candidates.shape[1], LANES))
    own, weights, values = np.empty(LANES), np.empty(LANES), np.empty(LANES)
    gains = np.zeros((len(candidates), LANES))
    for start in range(first, last, LANES):
        count = fill_tile(sample, rows, start - first, tile)
        own[:], weights[:] = 0.0, 0.0
        for place in range(count):
            own[place], weights[place] = nearest[start + place], sample.weights[start + place]
        for j in range(len(candidates)):
            gain = load(own, 0) - lane_scores(sample, candidates[j], tile, 0, values)
            closer[j, start // LANES] = bits(gain > 0)
            gain = greater(gain, spread(0.0)) * load(weights, 0)
            store(gains[j], 0, load(gains[j], 0) + gain)
    return gains


@kernel
def _adopt(sample: Sample, row: int, closer: NDArray[np.uint16], nearest: Floats) -> None:
    """Make a row a seed: update the scores of the rows that `closer` marks."""
    for tile in range(len(closer)):
        places = int(closer[tile])
        while places:
            i, places = tile * LANES + first_bit(places), places & (places - 1)
            nearest[i] = score(sample.p, sample.rows[i], sample.rows[row])
