"""Numbers such as -999, by which people mark a missing value."""

import numpy as np
import pandas as pd

from julei.compute.arrays import Bools, Floats
from julei.data.columns import is_bare
from julei.data.files.answers import missing_codes, with_missing
from julei.data.selection import Codes
from julei.text.errors import InputError, shown

_NINES = (99, 99.9, 99.99, 999, 999.9, 999.99, 9999, 9999.9, 9999.99, 99999, 99999.9, 999999)
# Weather stations and rasters also use the limits of a 16-bit integer.
_USUAL = np.array([99, *_NINES[3:], *np.negative(_NINES), 32766, 32767, -32767, -32768], np.float32)
_LEAST_ROWS_FOR_99 = 10  # Among fewer rows, 99 may well be an outlier.


def without_codes(frame: pd.DataFrame, na: Codes) -> pd.DataFrame:
    """The table with gaps in place of the values that `na` lists."""
    if na is None:
        return frame
    return with_missing(frame, missing_codes(na), frame.attrs.get("codes", {}))


def may_hold_codes(frame: pd.DataFrame) -> bool:
    """Not so for a bare array, nor for a file that was read with `na=`."""
    return not is_bare(frame) and not frame.attrs.get("na")


def extremes(values: Floats) -> Floats:
    """Four rows that stand for all: each column's least and greatest, with and without codes."""
    low, high = _reduced(np.fmin, values), _reduced(np.fmax, values)
    rows = np.array([low, high, low, high])
    for variable in np.flatnonzero(_are_usual(rows[:2]).any(axis=0)):
        column = values[:, variable]
        rest = np.append(column[~_are_usual(column)], np.nan)
        rows[2:, variable] = np.fmin.reduce(rest), np.fmax.reduce(rest)
    return rows


def _reduced(function: np.ufunc, values: Floats) -> Floats:
    """Over the rows. NumPy is slow across short rows, so 64 of them are first laid end to end."""
    n, v = values.shape
    if n >= 4096 and values.flags.c_contiguous:
        whole = n - n % 64
        folded = function.reduce(values[:whole].reshape(-1, 64 * v)).reshape(64, v)
        values = np.vstack([folded, values[whole:]])
    return function.reduce(values)


def _are_usual(values: Floats) -> Bools:
    sizes = np.abs(values)
    are = (sizes >= 99) & (sizes <= _USUAL.max())
    if are.any():  # Compared in 32 bits, in which a file may have stored the code.
        are[are] = np.isin(values[are].astype(np.float32), _USUAL)
    return are


@np.errstate(all="ignore")
def refuse_codes(values: Floats, names: pd.Index, row_count: int) -> None:
    """Refuse a usual code that lies far outside its column, judged by the other values' range.

    `values` are the rows, or the `extremes` of each block of them.
    """
    low, high, least, greatest = extremes(values)
    spread = greatest - least
    is_near = least - low <= np.where(least < 0, spread, spread / 4)
    is_below = _are_usual(low) & (low < 0) & ~is_near
    is_rating = (greatest <= 10) & (row_count >= _LEAST_ROWS_FOR_99)
    is_above = _are_usual(high) & (high - greatest > 3 * spread) & ((high > 99) | is_rating)
    for variable in np.flatnonzero(is_below | is_above)[:1]:
        code = (low if is_below[variable] else high)[variable]
        raise InputError(
            f"Column {shown(names[variable])} holds {code:g}, far from its other values, so that "
            f"is probably a code for a missing value. If it is, say so with `na={code:g}`. If it "
            'is a real measurement, use `na="none"`.'
        )
