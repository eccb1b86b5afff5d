"""Drawing rows at random. A *coreset* is a weighted sample with about the table's loss."""

import numpy as np

from julei.compute.arrays import Floats, Ints
from julei.dynamic.rows.sample import Sample, filled, scores_to


def drawn(chances: Floats, count: int, random: np.random.Generator) -> Ints:
    """Draw indices with replacement, in proportion to their chances."""
    passed = np.cumsum(chances)
    return passed.searchsorted((1 - random.random(count)) * passed[-1])


def coreset(sample: Sample, size: int, random: np.random.Generator) -> Sample:
    """About `size` weighted rows, drawn by their scores from the mean of the table."""
    n = len(sample.rows)
    scores = scores_to(sample, filled(sample, np.arange(0, n, n // 1000 or 1)).mean(axis=0))
    return with_whole_weights(sample.only(*drawn_rows(sample.weights, scores, size, random)))


def drawn_rows(
    weights: Floats, scores: Floats, size: int, random: np.random.Generator
) -> tuple[Ints, Floats]:
    """Importance sampling: half of a row's chance follows its score, so far rows are not missed.

    Each new weight is divided by the row's chance, so weighted sums estimate those over all rows.
    """
    chances = weights * scores
    certain = _take_out_farthest(chances, size // 2)
    chances += weights * (chances.sum() / weights.sum() or 1.0)
    chances[certain] = 0.0
    if not (total := chances.sum()):
        return certain, weights[certain]
    rows, copies = np.unique(drawn(chances, size, random), return_counts=True)
    new_weights = weights[rows] * copies * (total / size / chances[rows])
    return np.append(rows, certain), np.append(new_weights, weights[certain])


def _take_out_farthest(losses: Floats, most: int) -> Ints:
    """The rows so far out that `most` draws would take each over twice. Their losses become 0.

    They join the sample for certain. Otherwise one of them could use up all the draws.
    """
    if not most or losses.max() * most <= 2 * losses.sum():
        return np.empty(0, np.int64)
    start = max(0, len(losses) - most)
    top = np.argpartition(losses, start)[start:]
    top = top[np.lexsort((top, losses[top]))]
    own, losses[top] = losses[top], 0.0
    is_light = own * most <= 2 * (losses.sum() + own.cumsum())
    is_drawn = np.logical_or.accumulate(is_light[::-1])[::-1]  # And all that are lighter still
    losses[top[is_drawn]] = own[is_drawn]
    return top[~is_drawn]


def with_whole_weights(draw: Sample) -> Sample:
    """Scale up and round the weights, so that cluster sizes stay exact as rows move."""
    return draw._replace(weights=np.ceil(draw.weights * max(1.0, 100 / np.median(draw.weights))))
