"""Numbers such as -999, by which people mark a missing value."""

from collections.abc import Hashable, Iterable, Mapping
from numbers import Real
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from julei.compute.arrays import Bools, Floats
from julei.data.columns.codes import are_codes, keeps_spelling
from julei.data.files.cells import comma_separated, number, tidy
from julei.data.frame import is_bare
from julei.data.selection import Codes
from julei.text.errors import InputError, shown

_NINES = (99.9, 99.99, 999.9, 999.99, 9999.9, 9999.99, 99999.9)
_WHOLE = (97, 98, 99, 888, 997, 998, 999, 8888, 9997, 9998, 9999, 99999, 999999)
# Well logs use -999.25. Weather stations and rasters also use the limits of a 16-bit integer.
_OTHERS = (-999.25, 32766, 32767, -32767, -32768)
_USUAL = np.array([*_WHOLE, *_NINES[2:], *np.negative([*_WHOLE, *_NINES]), *_OTHERS], np.float32)
_LEAST_ROWS_FOR_99 = 10  # Among fewer rows, 99 may well be an outlier.


class MissingCodes(NamedTuple):
    numbers: list[float]
    words: frozenset[str]
    is_complete: bool  # The user says that no other number is a code.


def missing_codes(na: Codes) -> MissingCodes:
    """The numbers and the words in `na`. The word `none` says that there are no others."""
    if na is None:
        return MissingCodes([], frozenset(), False)
    given = [na] if isinstance(na, str) or not isinstance(na, Iterable) else list(na)
    numbers, words = [], set()
    for code in given:
        if isinstance(code, str):
            for part in comma_separated(code):
                if (value := number(part, ".")) is None:
                    words.add(part)
                else:
                    numbers.append(value)
        elif isinstance(code, Real) and not isinstance(code, bool):
            numbers.append(code)
        else:
            raise InputError(t"`na=` takes numbers or words, such as -999,ND; got {shown(code)}.")
    return MissingCodes(numbers, frozenset(words - {"none"}), "none" in words)


def with_missing(
    frame: pd.DataFrame, missing: MissingCodes, labels: Mapping[Any, Any]
) -> pd.DataFrame:
    """The table with those cells emptied. `labels` gives the code of each label, by column."""
    if not (missing.numbers or missing.words):
        return frame
    frame = frame.copy(deep=False)
    for place, (name, column) in enumerate(frame.items()):
        if column.dtype.kind in "iuf":
            numbers = missing.numbers
            if column.dtype.itemsize == 4 and column.dtype.kind == "f":  # -999.9 is rounded there.
                numbers = pd.Series(numbers, dtype=float).astype(column.dtype).tolist()
            if (is_code := column.isin(numbers)).any():
                frame.isetitem(place, column.mask(is_code).array)
        elif column.dtype.kind == "O" and isinstance(column.iloc[0], Hashable):
            frame.isetitem(place, _text_without_codes(column, missing, labels.get(name, {})).array)
    return frame


def _text_without_codes(
    column: pd.Series, missing: MissingCodes, labels: Mapping[Any, Any]
) -> pd.Series:
    is_categorical = isinstance(column.dtype, pd.CategoricalDtype)
    answers = column.cat.categories if is_categorical else column.dropna().unique()
    codes = {
        answer
        for answer in answers
        for text in (tidy(answer), tidy(labels.get(answer, answer)))
        if text in missing.words or number(text, ".") in missing.numbers
    }
    if not codes:
        return column
    if is_categorical:
        return column.cat.remove_categories(list(codes))
    column = column.mask(column.isin(codes))
    # The codes may be all that made text of a column of numbers.
    values = {answer: number(answer, ".") for answer in answers if answer not in codes}
    if None in values.values() or are_codes(map(str, values), keeps_spelling(column.name)):
        return column
    return pd.to_numeric(column.map(values))


def without_codes(frame: pd.DataFrame, na: Codes) -> pd.DataFrame:
    """The table with gaps in place of the values that `na` lists."""
    if na is None:
        return frame
    return with_missing(frame, missing_codes(na), frame.attrs.get("codes", {}))


def may_hold_codes(frame: pd.DataFrame, na: Codes = None) -> bool:
    """Whether to look for codes: not in a bare array, nor after `na="none"`, here or in `read`."""
    return not (is_bare(frame) or frame.attrs.get("has_no_codes") or missing_codes(na).is_complete)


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
    are = (sizes >= 97) & (sizes <= _USUAL.max())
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
    is_below = _are_usual(low) & (low < 0) & ~is_near & ((low <= -99) | (greatest <= 10))
    is_rating = (greatest <= 10) & (row_count >= _LEAST_ROWS_FOR_99)
    is_above = _are_usual(high) & (high - greatest > 3 * spread) & ((high > 99) | is_rating)
    if (is_code := is_below | is_above).any():
        variable = is_code.argmax()
        code = (low if is_below[variable] else high)[variable]
        raise InputError(
            t"Column {shown(names[variable])} holds {code:g}, far from its other values, so that "
            t"is probably a code for a missing value. If it is, say so with `na={code:g}`. If it "
            t'is a real measurement, use `na="none"`.'
        )
