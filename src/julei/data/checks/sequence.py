"""Checking that the rows of a sequence stand in the order of their dates, years or depths."""

import numpy as np
import pandas as pd

from julei.compute.arrays import Floats, Ints
from julei.data.columns.headings import Says, says
from julei.data.files.layout.dates import as_dates
from julei.data.objects import Objects
from julei.text.errors import InputError, shown
from julei.text.tables import texts

_YEAR_FIRST = r"^\s*(\d{4})\D+(\d{1,2})(?:\D+(\d{1,2}))?\D*$"  # 2021-3, 2021Q1, 2021年3月5日


def in_order(
    values: Floats, rows: Objects, carried: pd.DataFrame, sort: bool | None
) -> tuple[Floats, Objects]:
    """The rows as they are to be cut. `carried` has the columns that are no variables."""
    if sort is False:
        return values, rows
    axis = _axis(carried if rows.kept is None else carried.iloc[rows.kept])
    if not sort:
        if axis:
            _refuse_disorder(*axis)
        return values, rows
    if axis is None:
        raise InputError("`sort=True` needs a column of dates, years or depths to sort by.")
    positions, ranks = axis
    if (ranks < 0).any():
        raise InputError(f"The rows cannot be sorted, as {shown(positions.name)} has gaps.")
    order = np.argsort(ranks, kind="stable")
    kept = order if rows.kept is None else rows.kept[order]
    return values[order], Objects(rows.names, kept, None if rows.freq is None else rows.freq[order])


def _refuse_disorder(positions: pd.Index, ranks: Ints) -> None:
    """A sequence may run forwards or backwards, but not both ways."""
    known = np.flatnonzero(ranks >= 0)
    steps = np.sign(np.diff(ranks[known]))
    if (steps > 0).any() and (steps < 0).any():
        step = int(np.argmax(steps == (-1 if steps.sum() >= 0 else 1)))
        before, after = texts(positions[known[step : step + 2]])
        name = "their dates" if positions.name is None else shown(positions.name)
        raise InputError(
            f"The rows are not in the order of {name}: {after} comes after {before}. To cut them "
            "in that order, use `sort=True`; to cut them as they stand, use `sort=False`."
        )


def _axis(carried: pd.DataFrame) -> tuple[pd.Index, Ints] | None:
    """The first key or carried column that gives the rows' positions, and their ranks."""
    levels = map(carried.index.get_level_values, range(carried.index.nlevels))
    for positions in levels:
        if (values := _sortable(positions)) is not None:
            return positions, _ranks(values)
    for place, (name, column) in enumerate(carried.items()):
        meaning = says(str(name))
        is_measured = meaning is Says.DEPTH and place > 0  # A variable that was not chosen
        if (column.dtype.kind == "M" or meaning is not Says.NOTHING) and not is_measured:
            positions = pd.Index(column)
            if (values := _sortable(positions)) is not None:
                return positions, _ranks(values)
    return None


def _ranks(values: pd.Index) -> Ints:
    """Numbers that rise with the values, and -1 for a gap. Sorting is spared where it can be."""
    if values.is_monotonic_increasing:
        return np.arange(len(values))
    return pd.factorize(values, sort=True)[0]


def _sortable(positions: pd.Index) -> pd.Index | None:
    if positions.dtype.kind == "M" or isinstance(positions, pd.PeriodIndex):
        return positions
    if positions.dtype.kind in "iuf":
        return positions if says(str(positions.name)) in (Says.YEAR, Says.DEPTH) else None
    if not isinstance(positions[0], str):
        return None
    if (dates := as_dates(positions, [])).dtype.kind == "M":
        return dates
    if says(str(positions.name)) not in (Says.YEAR, Says.SEASON, Says.STEP, Says.AXIS):
        return None
    parts = positions.astype(str).str.extract(_YEAR_FIRST).astype(float)
    return None if parts[0].hasnans else pd.Index(parts.fillna(0) @ [10_000, 100, 1])
