"""Choosing one variable to stand for each cluster of variables."""

import numpy as np

from julei.compute.arrays import Floats, Ints
from julei.measure.metrics import TRAITS, Metric
from julei.measure.pairs import cosines, to_targets
from julei.measure.space import Space
from julei.text.errors import InputError


def correlations_among(space: Space, members: Ints) -> Floats:
    """The correlations of some variables; 0 for a pair that has none."""
    if space.correlations is not None:
        return space.correlations[np.ix_(members, members)]
    if space.coordinates is None:
        raise InputError(
            "Representatives need correlations. Cluster the data or a `Similarities`, not "
            "bare distances."
        )
    table = space.coordinates.table
    weights = table.rows.weights
    metric = Metric("correlation", weights, np.full(len(weights), TRAITS["correlation"].kind))
    points = metric.embed(space.coordinates.located[members], table.has_gaps)
    formula = metric.formula(table.has_gaps)
    r = np.nan_to_num(
        1 - to_targets(points, points, formula) if table.has_gaps else cosines(points, formula)
    )
    varies = (np.abs(points) > 0).any(axis=1)
    return r * np.outer(varies, varies)


def representative(space: Space, members: Ints) -> tuple[int, float]:
    """The variable with the highest mean r² with the others, the first of equals; and that mean."""
    if len(members) == 1:
        return members[0], np.nan
    squares = correlations_among(space, members) ** 2
    means = (squares.sum(axis=1) - squares.diagonal()) / (len(members) - 1)
    best = int(np.argmax(means >= means.max() - 1e-12))
    return members[best], means[best]
