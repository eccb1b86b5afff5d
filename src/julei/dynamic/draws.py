"""Fewer rows with about the same loss for any centres: importance sampling, as in coresets."""

import numpy as np

from julei.compute.arrays import Floats
from julei.dynamic.sample import Sample, filled, own_scores
from julei.dynamic.starts.plusplus import drawn


def stand_in(sample: Sample, size: int, random: np.random.Generator) -> Sample:
    """About `size` weighted rows, drawn by their scores from the middle of the table."""
    n = len(sample.rows)
    middle = filled(sample, np.arange(0, n, n // 1000 or 1)).mean(axis=0, keepdims=True)
    scores = own_scores(sample, middle, np.zeros(n, np.int64))
    return with_whole_weights(weighted_draw(sample, scores, size, random))


def weighted_draw(sample: Sample, scores: Floats, size: int, random: np.random.Generator) -> Sample:
    """Half of a row's chance follows its score, so that far rows are not missed.

    The weights undo the chances: a weighted sum over the draw estimates that over all rows.
    """
    chances = scores + (np.einsum("i,i", scores, sample.weights) / sample.weights.sum() or 1.0)
    chances *= sample.weights
    rows, copies = np.unique(drawn(chances, size, random), return_counts=True)
    weights = sample.weights[rows] * copies * (chances.sum() / size / chances[rows])
    return sample._replace(rows=sample.rows[rows], weights=weights)


def with_whole_weights(draw: Sample) -> Sample:
    """In about the same proportions. Whole weights keep the counts exact as rows come and go."""
    return draw._replace(weights=np.ceil(draw.weights * (100 / np.median(draw.weights))))
