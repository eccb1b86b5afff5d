"""Ordering clusters by level: by the mean of one variable, or of all the standardised ones."""

from collections.abc import Hashable
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from julei.compute.arrays import Floats, Ints
from julei.data.checks.missing_codes import without_codes
from julei.data.columns.names import positions
from julei.measure.pairs import formulas
from julei.measure.space import Space
from julei.partition.sums import Moments, moments, pooled
from julei.partition.units import Units
from julei.text.errors import InputError, shown

if TYPE_CHECKING:
    from julei.partition.partition import Partition


def measured_columns(space: Space) -> Ints:
    """The variables whose means make sense: not text, dates, or numeric codes of categories."""
    assert space.coordinates is not None
    embedding = space.coordinates.embedding
    compared_by_size = np.flatnonzero(embedding.metric.terms != formulas.MISMATCH)
    return np.setdiff1d(compared_by_size, list(embedding.variables.levels))


def order_by_level(
    partition: Partition, variable: Hashable | None, ascending: bool, rows: pd.DataFrame | None
) -> Ints:
    """The order for `reordered`. Equal clusters keep their order, and those with no mean go last.

    `rows` is the input, if it has columns that the partition never saw.
    """
    space = partition.space
    if space.coordinates is None or space.objects.of != "rows":
        raise InputError("Only clusters of the rows of a table have levels to sort by.")
    levels = _overall(partition) if variable is None else _means(partition, variable, rows)
    return np.argsort(levels if ascending else -levels, kind="stable")


def _overall(partition: Partition) -> Floats:
    """Each cluster's mean z-score, over the numeric variables that were clustered."""
    columns = measured_columns(partition.space)
    if not len(columns):
        raise InputError("An overall level needs numeric variables, and none were clustered.")
    sums = Moments(*(each[:, columns] for each in partition.moments_in(Units.ORIGINAL)))
    counts, means, squares = pooled(sums, np.zeros(partition.k, np.int64), 1)
    deviations = np.sqrt(squares / np.maximum(counts - 1, 1))
    scores = (sums.means - means) / np.where(deviations > 0, deviations, 1)
    return pd.DataFrame(scores).mean(axis=1).to_numpy()


def _means(partition: Partition, variable: Hashable, rows: pd.DataFrame | None) -> Floats:
    space = partition.space
    assert space.coordinates is not None
    table = space.coordinates.table
    if variable in table.variables.names or partition.why_unlisted:
        (place,) = positions("`sort_by=`", [variable], table.variables.names)
        if place in measured_columns(space):
            return partition.moments_in(Units.ORIGINAL).means[:, place]
    else:
        rows = without_codes(table.source if rows is None else rows, table.na)
        (place,) = positions("`sort_by=`", [variable], rows.columns)
        column = rows.iloc[slice(None) if table.rows.kept is None else table.rows.kept, place]
        if column.dtype.kind in "biuf":
            values = column.to_numpy(float, na_value=np.nan)[:, None].copy()
            return moments(values, partition.assigned, table.rows.weights, partition.k).means[:, 0]
    raise InputError(t"Column {shown(variable)} is not a measurement. Sort by one that is.")
