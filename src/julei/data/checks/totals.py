"""Finding the row of totals in a DataFrame, such as the margin of a pivot table."""

import numpy as np
import pandas as pd

from julei.data.checks.missing_codes import missing_codes
from julei.data.files import words
from julei.data.frame import is_bare, is_from_file
from julei.data.selection import Selection

_MAY_SUM_UP = (words.SUMMARY, words.PERHAPS_SUMMARY, words.PERHAPS_TOTAL)


def total_rows(frame: pd.DataFrame, wanted: Selection) -> list[int]:
    """The position of the last row, or else the first, if it is a total or a mean by its name.

    Every row is data with `columns=` and `na="none"`, or in a file read with `keep_lines=`.
    """
    if len(frame) < 3 or is_bare(frame) or frame.attrs.get("keeps_totals"):
        return []
    if wanted.columns is not None and missing_codes(wanted.na).is_complete:
        return []
    names = frame.index.get_level_values(0) if frame.index.dtype.kind == "O" else frame.iloc[:, 0]
    for row in (len(frame) - 1, 0):
        name = names.array[row]
        # A name that repeats is a category, such as Average.
        if isinstance(name, str) and _is_total(frame, row, name) and (names == name).sum() == 1:
            return [row]
    return []


def _is_total(frame: pd.DataFrame, row: int, name: str) -> bool:
    if is_from_file(frame):  # `read` has judged the file's rows, so only a margin may be new.
        is_margin = name == "All" or name in words.TOTALS or name in words.SUBTOTALS
        is_listing = words.LISTING.fullmatch(str(frame.index.name))
        return is_margin and not is_listing and row > 0 and _sums_up(frame, row)
    if name.strip() in words.TOTALS:
        return True
    return any(each.fullmatch(name.strip()) for each in _MAY_SUM_UP) and _sums_up(frame, row)


def without_rows(frame: pd.DataFrame, rows: list[int]) -> pd.DataFrame:
    return frame.iloc[np.delete(np.arange(len(frame)), rows)] if rows else frame


@np.errstate(all="ignore")
def _sums_up(frame: pd.DataFrame, row: int) -> bool:
    """Whether most of the row's numbers are the sums or the means of their columns, within 1%."""
    numbers = frame.select_dtypes("number", exclude=["complex", "timedelta"])
    values = numbers.to_numpy(float, na_value=np.nan)
    own, others = values[row], np.delete(values, row, 0)
    sums, counts = np.nansum(others, axis=0), (~np.isnan(others)).sum(axis=0)
    agrees = np.isclose([sums, sums / counts], own, rtol=0.01, atol=0).any(axis=0)
    return bool(2 * agrees.sum() > (~np.isnan(own)).sum())
