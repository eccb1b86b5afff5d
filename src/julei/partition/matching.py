"""Numbering the clusters of several partitions so that a number means the same in each.

Each cluster is described by a profile, and clusters are paired so that the sum of the squared
distances between their profiles is least. With one variable, that pairs them by rank.
"""

from collections.abc import Hashable, Sequence
from functools import cache
from itertools import permutations

import numpy as np
lazy from scipy.optimize import linear_sum_assignment

from julei.compute.arrays import Floats, Ints, frozen
from julei.measure.pairs import formulas
from julei.partition.partition import Partition
from julei.partition.plain import GivenClasses
from julei.partition.sums import moments

_MOST_TRIED = 7  # Up to so many clusters, trying every order is quicker than importing SciPy.


def matched_orders(partitions: Sequence[Partition]) -> list[Ints]:
    """For each partition, the order to pass to its `reordered`.

    Those with fewer clusters are numbered first, so that the further clusters of the others get
    new numbers, and no number is skipped. The very first keeps its numbers. Each later one is
    matched with the mean profiles of those before it that have its k, or else the next lower k.
    """
    orders = [np.arange(each.k) for each in partitions]
    first, *others = sorted(range(len(partitions)), key=lambda place: partitions[place].k)
    profiles = _aligned([_profiles(each) for each in partitions])
    total, count = profiles[first], 1
    for place in others:
        orders[place] = _paired(total / count, profiles[place])
        own = profiles[place][orders[place]]
        total, count = (total + own, count + 1) if len(own) == len(total) else (own, 1)
    return orders


def _aligned(profiles: list[tuple[Floats, list[Hashable]]]) -> list[Floats]:
    """With a column for every name that any of them has, filled with 0 where one lacks it."""
    places: dict[Hashable, int] = {}
    columns = [[places.setdefault(name, len(places)) for name in names] for _, names in profiles]
    widened = [np.zeros((len(values), len(places))) for values, _ in profiles]
    for wide, own, (values, _) in zip(widened, columns, profiles, strict=True):
        np.add.at(wide.T, own, values.T)
    return widened


def _paired(known: Floats, own: Floats) -> Ints:
    """The `own` profile that is paired with each known one, and then those left unpaired."""
    costs = np.array([np.square(own - each).sum(axis=1) for each in known])
    if len(own) <= _MOST_TRIED:
        orders = _every_order(len(own))
        return orders[costs[range(len(known)), orders[:, : len(known)]].sum(axis=1).argmin()]
    partners = linear_sum_assignment(costs)[1]
    return np.append(partners, np.setdiff1d(np.arange(len(own)), partners))


@cache
def _every_order(k: int) -> Ints:
    return frozen(np.array(list(permutations(range(k)))))


def _profiles(partition: Partition) -> tuple[Floats, list[Hashable]]:
    """A row per cluster, and the names of the columns.

    A row marks the cluster's class or its objects, or else gives its relative means.
    """
    if isinstance(partition, GivenClasses):
        return np.eye(partition.k), partition.classes.tolist()
    space = partition.space
    if space.coordinates is None or space.objects.of != "rows":
        holds = partition.assigned == np.arange(partition.k)[:, None]
        return holds.astype(float), space.objects.kept_names.tolist()
    table, metric = space.coordinates.table, space.coordinates.embedding.metric
    # A metric that rotates the variables does so differently in each table.
    is_rotated = metric.stretch is not None and metric.stretch.ndim == 2
    points = table.values if is_rotated else space.coordinates.points
    names, columns = [], []
    for variable, name in enumerate(table.variables.names.tolist()):
        values = table.values[:, variable]
        if metric.terms[variable] != formulas.MISMATCH:
            names.append(name)
            columns.append(points[:, variable])
            continue
        levels = table.variables.levels.get(variable)
        for code in np.unique(values[~np.isnan(values)]).tolist():
            names.append((name, code if levels is None else levels[int(code)]))
            columns.append(np.where(np.isnan(values), np.nan, values == code))
    return _relative_means(partition, np.column_stack(columns), is_rotated), names


def _relative_means(partition: Partition, values: Floats, each_apart: bool) -> Floats:
    """The clusters' means less the overall mean, over the spread of each column or of them all.

    So a rise in all levels from one table to the next, or in their spread, changes nothing.
    """
    sums = moments(values, partition.assigned, partition.space.objects.weights, partition.k)
    counts = np.maximum(sums.counts.sum(axis=0), 1)
    gaps = np.nan_to_num(sums.means - np.nansum(sums.counts * sums.means, axis=0) / counts)
    variances = (sums.between + sums.squares.sum(axis=0)) / counts
    spreads = np.sqrt(variances if each_apart else variances.sum())
    return gaps / np.where(spreads > 0, spreads, 1.0)
