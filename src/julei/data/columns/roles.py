"""The role of each column: the one place that decides which columns are variables.

A role depends on a column's heading, its values and the columns around it. It never depends on the
order of the rows, except for the methods that cut a sequence.
"""

import re
from enum import StrEnum
from typing import Literal

import numpy as np
import pandas as pd

from julei.compute.arrays import Floats
from julei.data.columns.headings import Says, is_blank, may_be_quantity, says
from julei.data.columns.numbers import holds_numbers
from julei.data.frame import is_bare

# What the method works on: numbers, numbers in a sequence, or numbers and categories.
type Use = Literal["numbers", "sequence", "mixed"]


class Role(StrEnum):
    MEASUREMENT = "measurement"
    NOMINAL = "nominal"
    ORDINAL = "ordinal"
    DATE = "date"  # A date that does not key the rows
    IDENTIFIER = "identifier"
    POSITION = "position"
    TOTAL = "total"
    EARLIER_RESULT = "earlier result"
    CONDITION = "condition"  # `where=` has left only one of its values.

    def is_variable(self, use: Use) -> bool:
        if use == "mixed":
            return self in (Role.MEASUREMENT, Role.NOMINAL, Role.ORDINAL, Role.DATE)
        return self is Role.MEASUREMENT


_POSITIONS = (Says.YEAR, Says.SEASON, Says.DEPTH, Says.STEP)
_LEAST_NAMES = 10  # A text column of this many rows, all distinct, names the rows.
_LEAST_COUNTED = 5  # Fewer rows hold the numbers 1 to n by chance too often.
_MOST_PARTS_TRIED = 12  # With more columns, only some subsets are tested against a total.
_PROBED_ROWS = 50  # A test that fails on these is not run on the rest.


def roles_of(frame: pd.DataFrame, use: Use = "numbers") -> list[Role]:
    """A role for each column. Those in `frame.attrs["roles"]`, by heading, are already decided."""
    dtypes = frame.dtypes.tolist()
    roles = [_by_type(frame, place, dtype) for place, dtype in enumerate(dtypes)]
    if is_bare(frame):
        return roles
    names, decided = frame.columns.tolist(), frame.attrs.get("roles", {})
    meanings = [says(name) if isinstance(name, str) else Says.NOTHING for name in names]
    if len(names) > 1 and not all(name in decided for name in names):
        _mark_earlier_results(frame, meanings, roles)
        _mark_identifiers(frame, meanings, roles, use)
        _mark_positions(frame, meanings, roles)
        _mark_counters(frame, dtypes, roles)
        _mark_totals(frame, meanings, roles)
    roles = [Role(decided.get(name, role)) for name, role in zip(names, roles, strict=True)]
    if use == "sequence":
        _mark_axes(frame, meanings, roles)
    return roles


def _by_type(frame: pd.DataFrame, place: int, dtype: np.dtype) -> Role:
    if dtype.kind in "biuf":
        return Role.MEASUREMENT
    if dtype.kind in "mM":
        return Role.DATE
    if isinstance(dtype, pd.CategoricalDtype):
        return Role.ORDINAL if dtype.ordered else Role.NOMINAL
    is_unread = frame.columns[place] in frame.attrs.get("unread_columns", {})
    return Role.MEASUREMENT if is_unread or holds_numbers(frame.iloc[:, place]) else Role.NOMINAL


def _measurements(roles: list[Role]) -> list[int]:
    return [place for place, role in enumerate(roles) if role is Role.MEASUREMENT]


def _floats(column: pd.Series) -> Floats:
    """The column as floats, with NaN for each cell that is not a number."""
    numbers = column if column.dtype.kind in "biuf" else pd.to_numeric(column, errors="coerce")
    return numbers.to_numpy(float, na_value=np.nan)


def _is_whole(column: pd.Series) -> bool:
    if column.dtype.kind in "biu":
        return column.dtype.kind != "b"
    values = _floats(column)
    return not (np.floor(values) < values).any()


def _is_distinct(column: pd.Series) -> bool:
    """Whether no value repeats, and under half of them are missing."""
    if not column.iloc[:_PROBED_ROWS].dropna().is_unique:
        return False
    present = column.dropna()
    return 2 * len(present) > len(column) and pd.Index(present).is_unique


def _has_row_names(frame: pd.DataFrame) -> bool:
    return frame.index.names != [None] or frame.index.dtype.kind not in "iu"


def _mark_earlier_results(frame: pd.DataFrame, meanings: list[Says], roles: list[Role]) -> None:
    """A column of clusters, and the distances or memberships that follow it."""
    follows = False
    for place, meaning in enumerate(meanings):
        if follows and meaning is Says.AXIS:
            follows = str(frame.columns[place]).lower() == "distance"
        elif meaning is Says.CLUSTER:
            follows = follows or _is_whole(frame.iloc[:, place].astype(object))
        else:
            follows = follows and meaning is Says.BESIDE_CLUSTER
        if follows:
            roles[place] = Role.EARLIER_RESULT


def _mark_identifiers(
    frame: pd.DataFrame, meanings: list[Says], roles: list[Role], use: Use
) -> None:
    """Columns headed as identifiers. Codes that repeat, such as a region's, are nominal."""
    for place, meaning in enumerate(meanings):
        is_so_headed = meaning in (Says.CODE, Says.NUMBERING)
        if is_so_headed and may_be_quantity(str(frame.columns[place])):
            is_so_headed = place == 0 and not _has_row_names(frame)
        if place == 0 and is_blank(frame.columns[0]):
            roles[0] = Role.IDENTIFIER
        elif roles[place] is Role.MEASUREMENT and is_so_headed:
            column = frame.iloc[:, place]
            if not _is_whole(column):
                continue
            if _is_distinct(column):
                roles[place] = Role.IDENTIFIER
            elif meaning is Says.CODE:
                roles[place] = Role.NOMINAL
        elif roles[place] is Role.NOMINAL and use == "mixed":  # Other methods carry all text.
            names_rows = is_so_headed or frame.columns[place] == frame.index.name
            if (names_rows or len(frame) >= _LEAST_NAMES) and _is_distinct(frame.iloc[:, place]):
                roles[place] = Role.IDENTIFIER


def _mark_positions(frame: pd.DataFrame, meanings: list[Says], roles: list[Role]) -> None:
    """Years, dates and depths that key the rows, alone or together with the other keys."""
    candidates = []
    is_leading = True  # No measurement has come yet.
    for place, meaning in enumerate(meanings):
        if roles[place] is Role.DATE and meaning is not Says.YEAR:
            if is_leading:
                candidates.append(place)
        elif roles[place] in (Role.MEASUREMENT, Role.DATE):
            if meaning in (Says.YEAR, Says.SEASON) and _is_calendar(frame.iloc[:, place], place):
                if is_leading:
                    roles[place] = Role.POSITION
                else:
                    candidates.append(place)
            elif is_leading and (
                meaning in (Says.DEPTH, Says.STEP)
                or (meaning is Says.AXIS and holds_years(frame.iloc[:, place]))
            ):
                candidates.append(place)
            else:
                is_leading = False
    if not candidates or set(_measurements(roles)) <= set(candidates):
        return
    named = (Role.IDENTIFIER, Role.POSITION, Role.NOMINAL)
    keys = [place for place, role in enumerate(roles) if role in named and place < candidates[-1]]
    if _tell_rows_apart(frame, keys):
        return
    for count in range(1, len(candidates) + 1):
        if _tell_rows_apart(frame, keys + candidates[:count]):
            for place in candidates[:count]:
                roles[place] = Role.POSITION
            return


def holds_years(column: pd.Series) -> bool:
    """Whether a column that is headed as a time holds years."""
    heading = str(column.name)
    if says(heading) is not Says.AXIS or not re.search("(?i)time|时间|年代", heading):
        return False
    values = _floats(column)
    return bool(((values >= 1800) & (values <= 2100) & (values % 1 == 0)).all())


def _is_calendar(column: pd.Series, place: int) -> bool:
    """Only in the first column may a year have decimals. Elsewhere that is a yearly amount."""
    return place == 0 or column.dtype.kind in "mM" or _is_whole(column)


def _tell_rows_apart(frame: pd.DataFrame, keys: list[int]) -> bool:
    """Whether no two rows agree in these columns and in their names."""
    levels = [frame.iloc[:, place].array for place in keys]
    if _has_row_names(frame):
        levels += map(frame.index.get_level_values, range(frame.index.nlevels))
    return bool(levels) and not pd.DataFrame(dict(enumerate(levels))).duplicated().any()


def _mark_axes(frame: pd.DataFrame, meanings: list[Says], roles: list[Role]) -> None:
    """What a sequence runs along: an age or a time in order, or a first column of even steps."""
    for place in _measurements(roles):
        is_so_headed = meanings[place] in (*_POSITIONS, Says.AXIS)
        if (is_so_headed or place == 0) and len(_measurements(roles)) > 1:
            with np.errstate(all="ignore"):
                steps = np.diff(_floats(frame.iloc[:, place]))
                is_even = len(frame) >= _LEAST_COUNTED and np.allclose(steps, steps[0], 1e-6, 0)
            is_in_order = steps.any() and ((steps >= 0).all() or (steps <= 0).all())
            if is_in_order and (is_so_headed or is_even):
                roles[place] = Role.POSITION


def _mark_counters(frame: pd.DataFrame, dtypes: list[np.dtype], roles: list[Role]) -> None:
    """Columns that number the rows. Where most do, they are rankings, and so measurements."""
    places, n = _measurements(roles), len(frame)
    if n < _LEAST_COUNTED or len(places) < 2:
        return
    numbers = np.array([place for place in places if dtypes[place].kind in "iuf"], int)
    head = frame if n <= _PROBED_ROWS else frame.iloc[:_PROBED_ROWS]
    head = head if len(numbers) == len(dtypes) else head.iloc[:, numbers]
    values = np.sort(head.to_numpy(float, na_value=np.nan), axis=0)
    with np.errstate(all="ignore"):
        may_count = (np.diff(values, axis=0) >= 1).all(axis=0) & (values[-1] - values[0] < n)
    counters = [j for j in numbers[may_count].tolist() if _counts_rows(frame.iloc[:, j], j == 0)]
    if len(counters) == 1 or 2 * len(counters) < len(places):
        for place in counters:
            roles[place] = Role.IDENTIFIER


def _counts_rows(column: pd.Series, is_first: bool) -> bool:
    """Whether it holds 1 to n in any order. It may also count from 0, from 101, or from a year."""
    values = np.sort(_floats(column))
    start = values[0]
    starts_well = start in (0, 1) or start % 100 == 1 or (start >= 1000 and is_first)
    is_long = is_first or len(values) > _LEAST_COUNTED
    return bool(starts_well and is_long and (values == int(start) + np.arange(len(values))).all())


def _mark_totals(frame: pd.DataFrame, meanings: list[Says], roles: list[Role]) -> None:
    """Columns named as totals that add up other measurements."""
    places = _measurements(roles)
    totals = [place for place in places if meanings[place] is Says.TOTAL]
    if not totals or len(places) < 3:
        return
    values = np.array([_floats(frame.iloc[:, place]) for place in places])
    is_total = np.isin(places, totals)
    for place in totals:
        own = places.index(place)
        others = np.arange(len(places)) != own
        # The parts may be named as totals too, or else subtotals may stand among them.
        if any(_adds_up(values[own], values[parts]) for parts in (others & ~is_total, others)):
            roles[place] = Role.TOTAL


@np.errstate(all="ignore")
def _adds_up(total: Floats, parts: Floats) -> bool:
    """Whether some of the parts, which are the rows of `parts`, add up to the total.

    They must do so within 1%, or within what rounding can explain, in nine cases of ten.
    """
    is_known = np.isfinite(total) & (total != 0)
    total, parts = total[is_known], np.nan_to_num(parts[:, is_known], posinf=0, neginf=0)
    if not len(total) or len(parts) < 2:
        return False
    decimals = next((d for d in range(4) if np.allclose(total.round(d), total, 1e-12, 0)), 0)
    rounding = 0.5 * 10.0**-decimals if decimals else 0.0

    def share_agreeing(chosen: Floats, rows: slice) -> Floats:
        slack = np.maximum(0.01 * np.abs(total[rows]), rounding * chosen.sum(axis=1)[:, None])
        return np.mean(np.abs(chosen @ parts[:, rows] - total[rows]) <= slack, axis=1)

    probed = slice(None, None, len(total) // (4 * _PROBED_ROWS) + 1)
    chosen = _likely_sets(total[probed], parts[:, probed])
    best = chosen[[share_agreeing(chosen, probed).argmax()]]
    return bool(share_agreeing(best, slice(None))[0] >= 0.9)


def _likely_sets(total: Floats, parts: Floats) -> Floats:
    """Rows of 0 and 1 that each choose two parts or more: all such, if the parts are few."""
    count = len(parts)
    if count <= _MOST_PARTS_TRIED:
        sets = np.arange(2**count)[:, None] >> np.arange(count) & 1
    else:  # All but a few at either end, and those that a regression gives a weight near 1.
        ends, places = range(_MOST_PARTS_TRIED), np.arange(count)
        runs = [(places >= first) & (places < count - last) for first in ends for last in ends]
        sets = np.array([*runs, np.linalg.lstsq(parts.T, total)[0] > 0.5])
    return sets[sets.sum(axis=1) > 1].astype(float)
