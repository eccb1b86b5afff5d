"""Checking that the rows of a sequence stand in the order of their dates, years or depths."""

import datetime

import numpy as np
import pandas as pd

from julei.compute.arrays import Floats, Ints
from julei.data.columns.headings import Says, says
from julei.data.columns.roles import holds_years
from julei.data.files.layout.dates import as_dates, in_format
from julei.data.objects import Objects
from julei.text.errors import InputError, shown
from julei.text.tables import texts

_YEAR_FIRST = r"^(\d{4})(?:\D+(\d{1,2}))?(?:\D+(\d{1,2}))?\D*$"  # 2021年, 2021-3, 2021Q1
_OTHER_FORMS = ("%d-%m-%Y", "%m-%d-%Y", "%b-%Y", "%B-%Y", "%b-%y", "%m-%Y", "%b", "%B", "%m月")


def in_order(
    values: Floats, rows: Objects, carried: pd.DataFrame, sort: bool | None
) -> tuple[Floats, Objects]:
    """The rows as they are to be cut. `carried` has the columns that are not variables."""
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
        raise InputError(t"The rows cannot be sorted, as {shown(positions.name)} has gaps.")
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
        name = t"their dates" if positions.name is None else shown(positions.name)
        raise InputError(
            t"The rows are not in the order of {name}: {after} comes after {before}. To cut them "
            t"in that order, use `sort=True`; to cut them as they stand, use `sort=False`."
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
    """Dates, years, months or depths as values that sort; None for any other names."""
    meaning = says(str(positions.name))
    if positions.dtype.kind == "M" or isinstance(positions, pd.PeriodIndex):
        return positions
    if positions.dtype.kind in "iuf":
        is_axis = meaning in (Says.YEAR, Says.DEPTH) or holds_years(positions.to_series())
        return positions if is_axis else None
    if isinstance(positions[0], datetime.date):
        return pd.to_datetime(positions, errors="coerce")
    if not isinstance(positions[0], str):
        return None
    if (dates := as_dates(positions, [])).dtype.kind == "M":
        return dates
    plain = positions.astype(str).str.strip().str.replace(r"[-/., ]+", "-", regex=True)
    is_timed = meaning in (Says.YEAR, Says.SEASON, Says.STEP, Says.AXIS) or "年" in plain[0]
    if is_timed and not (parts := plain.str.extract(_YEAR_FIRST).astype(float))[0].hasnans:
        return pd.Index(parts.fillna(0) @ [10_000, 100, 1])
    readings = [dates for form in _OTHER_FORMS if (dates := in_format(plain, form)) is not None]
    if not readings:
        return None
    if (readings[0].year == 1900).all():
        return _months(readings[0].month)
    for dates in readings:  # 1/2/2021 may begin with its day or with its month.
        if dates.is_monotonic_increasing or dates.is_monotonic_decreasing:
            return dates
    if not np.array_equal(readings[0].argsort(), readings[-1].argsort()):
        raise InputError(
            t"The dates are out of order, and {shown(positions[0])} may begin with its day or with "
            t"its month. Write them year first, or cut the rows as they stand with `sort=False`."
        )
    return readings[0]


def _months(months: pd.Index) -> pd.Index | None:
    """A year may start in any month. Months that repeat belong to years that are not known."""
    since_first = (months - months[0]) % 12
    if not months.is_unique:
        return None
    return since_first if since_first.is_monotonic_increasing else months
