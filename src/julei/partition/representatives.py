"""Choosing one variable to stand for each cluster of variables."""

import numpy as np

from julei.compute.arrays import Bools, Floats, Ints, narrowed
from julei.compute.threads import serial_blas
from julei.measure.metrics import TRAITS, Metric
from julei.measure.pairs.formulas import Formula
from julei.measure.pairs.products import cosines
from julei.measure.pairs.targets import to_targets
from julei.measure.space import Space
from julei.text.errors import InputError

_CELLS = 1_000_000  # The most correlations that are held at once


def correlations_among(space: Space, members: Ints) -> Floats:
    """The correlations of some variables; 0 for a pair that has none."""
    if space.correlations is not None:
        return space.correlations[np.ix_(members, members)]
    points, formula = _directions(space, members)
    with serial_blas:
        r = (
            1 - to_targets(points, points, formula)
            if formula.has_gaps
            else cosines(points, formula)
        )
    varies = _varies(points)
    return np.nan_to_num(r) * np.outer(varies, varies)


def representative(space: Space, members: Ints) -> tuple[int, float]:
    """The variable with the highest mean r² with the others, the first of equals; and that mean."""
    if len(members) == 1:
        return members[0], np.nan
    with serial_blas:
        means = _squares_with_others(space, members) / (len(members) - 1)
    best = int(np.argmax(means >= means.max() - 1e-12))
    return members[best], means[best]


def _squares_with_others(space: Space, members: Ints) -> Floats:
    """Each variable's Σ r² with the others. A large correlation matrix is never formed whole."""
    if space.correlations is not None or len(members) ** 2 <= _CELLS:
        squares = correlations_among(space, members) ** 2
        return squares.sum(axis=1) - squares.diagonal()
    points, formula = _directions(space, members)
    varies = _varies(points)
    if not formula.has_gaps:  # r = 2 x·y, so Σ r² = 4 ‖Yx‖², and `narrowed` shrinks Y.
        return 4 * ((points @ narrowed(points.T)) ** 2).sum(axis=1) - varies
    targets, blocks = points[varies], np.array_split(points, len(points) ** 2 // _CELLS)
    sums = [np.nansum((1 - to_targets(each, targets, formula)) ** 2, axis=1) for each in blocks]
    return (np.concatenate(sums) - 1).clip(0) * varies


def _directions(space: Space, members: Ints) -> tuple[Floats, Formula]:
    """The variables as points whose distances are 1 - r, and the formula for that distance."""
    if space.coordinates is None:
        raise InputError(
            "Representatives need correlations. Cluster the data or a `Similarities`, not "
            "bare distances."
        )
    table = space.coordinates.table
    weights = table.rows.weights
    name = "spearman" if space.coordinates.embedding.metric.name == "spearman" else "correlation"
    metric = Metric(name, weights, np.full(len(weights), TRAITS[name].kind))
    points = metric.embed(space.coordinates.located[members], table.has_gaps)
    return points, metric.formula(table.has_gaps)


def _varies(points: Floats) -> Bools:
    return np.fmax.reduce(np.abs(points), axis=1) > 0
