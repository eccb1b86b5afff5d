"""Numbering the clusters of several partitions so that a number means the same in each.

Each cluster is described by a profile, and clusters are paired so that the sum of the squared
distances between their profiles is least. With one variable, that pairs them by rank.
"""

from collections.abc import Sequence

import numpy as np
import pandas as pd
lazy from scipy.optimize import linear_sum_assignment

from julei.compute.arrays import Floats, Ints
from julei.measure.pairs import formulas
from julei.partition.partition import Partition
from julei.partition.plain import GivenClasses
from julei.partition.sums import moments


def matched_orders(partitions: Sequence[Partition]) -> list[Ints]:
    """For each partition, the order to pass to its `reordered`.

    Those with fewer clusters are numbered first, so that the further clusters of the others get
    new numbers, and no number is skipped. The very first keeps its numbers. Each later one is
    matched with the mean profiles of those before it that have its k, or else the next lower k.
    """
    orders = [np.arange(each.k) for each in partitions]
    first, *others = sorted(range(len(partitions)), key=lambda place: partitions[place].k)
    total, count = _profiles(partitions[first]), 1
    for place in others:
        total, own = total.align(_profiles(partitions[place]), axis=1, fill_value=0.0)
        orders[place] = _paired(total.to_numpy() / count, own.to_numpy())
        own = own.iloc[orders[place]].reset_index(drop=True)
        total, count = (total + own, count + 1) if len(own) == len(total) else (own, 1)
    return orders


def _paired(known: Floats, own: Floats) -> Ints:
    """The `own` profile that is paired with each known one, and then those left unpaired."""
    costs = np.array([np.square(own - each).sum(axis=1) for each in known])
    partners = linear_sum_assignment(costs)[1]
    return np.append(partners, np.setdiff1d(np.arange(len(own)), partners))


def _profiles(partition: Partition) -> pd.DataFrame:
    """A row per cluster. It marks its class or its objects, or else gives its relative means."""
    if isinstance(partition, GivenClasses):
        return pd.DataFrame(np.eye(partition.k), columns=partition.classes)
    space = partition.space
    if space.coordinates is None or space.objects.of != "rows":
        holds = partition.assigned == np.arange(partition.k)[:, None]
        return pd.DataFrame(holds.astype(float), columns=space.objects.kept_names)
    table, metric = space.coordinates.table, space.coordinates.embedding.metric
    # A metric that rotates the variables does so differently in each table.
    is_rotated = metric.stretch is not None and metric.stretch.ndim == 2
    points = table.values if is_rotated else space.coordinates.points
    names, columns = [], []
    for variable in range(len(table.variables)):
        name, values = table.variables.names[variable], table.values[:, variable]
        if metric.terms[variable] != formulas.MISMATCH:
            names.append(repr(name))
            columns.append(points[:, variable])
            continue
        levels = table.variables.levels.get(variable)
        for code in np.unique(values[~np.isnan(values)]).tolist():
            names.append(repr((name, code if levels is None else levels[int(code)])))
            columns.append(np.where(np.isnan(values), np.nan, values == code))
    means = _relative_means(partition, np.column_stack(columns), is_rotated)
    return pd.DataFrame(means, columns=names).T.groupby(level=0).sum().T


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
