"""Fewer rows with about the same loss for any centres: importance sampling, as in coresets."""

import numpy as np

from julei.compute.arrays import Floats, Ints
from julei.dynamic.sample import Sample, filled, own_scores
from julei.dynamic.starts.plusplus import drawn


def stand_in(sample: Sample, size: int, random: np.random.Generator) -> Sample:
    """About `size` weighted rows, drawn by their scores from the middle of the table."""
    n = len(sample.rows)
    middle = filled(sample, np.arange(0, n, n // 1000 or 1)).mean(axis=0, keepdims=True)
    scores = own_scores(sample, middle, np.zeros(n, np.int64))
    return with_whole_weights(sample.only(*drawn_rows(sample.weights, scores, size, random)))


def drawn_rows(
    weights: Floats, scores: Floats, size: int, random: np.random.Generator
) -> tuple[Ints, Floats]:
    """Half of a row's chance follows its score, so that far rows are not missed.

    The new weights undo the chances: a weighted sum over the draw estimates that over all rows.
    """
    chances = weights * scores
    certain = _taken_out(chances, size // 2)
    chances += weights * (chances.sum() / weights.sum() or 1.0)
    chances[certain] = 0.0
    if not (total := chances.sum()):
        return certain, weights[certain]
    rows, copies = np.unique(drawn(chances, size, random), return_counts=True)
    undone = weights[rows] * copies * (total / size / chances[rows])
    return np.append(rows, certain), np.append(undone, weights[certain])


def _taken_out(losses: Floats, most: int) -> Ints:
    """The rows that would each use up several of so many draws. Their losses are set to 0.

    Were they left in, one very far row would hide all that are less far.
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
    """In about the same proportions. Whole weights keep the counts exact as rows come and go."""
    return draw._replace(weights=np.ceil(draw.weights * max(1.0, 100 / np.median(draw.weights))))
