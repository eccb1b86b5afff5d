"""Reading the cells of a column as numbers."""

import re
from collections import Counter
from collections.abc import Hashable, Mapping, Sequence
from functools import reduce
from typing import Any

import numpy as np
import pandas as pd

from julei.compute.arrays import Floats
from julei.data.columns.codes import are_codes, keeps_spelling
from julei.data.objects import Objects
from julei.text.errors import InputError, shown

_CELLS_AT_ONCE = 1_000_000
# A number with something about it that keeps it from being read: <0.01, 1.2万, 3.1±0.2, 未检出.
_NUMBER = r"[-+−]?(?:\d{1,3}(?:,\d{3})+|\d+)?\.?\d+"
_ALMOST_NUMBER = re.compile(
    rf"(?:[<>≤≥＜＞≈~$€£¥￥]=?|约|[小大低高]于)\s*{_NUMBER}|{_NUMBER}\s*±\s*{_NUMBER}|{_NUMBER}\s*"
    r"(?:[千百万亿]+\+?[元人吨]?|[元岁吨米克%％℃L*kKMwW]|[kmc]m|[km]?g|公[里斤])?"
    r"|(?i:<?\s*(?:b?dl|lo[dq]|mdl|n\.?d\.?|tr(?:ace)?))|未检出|低于检出限|痕量|微量"
)
_BAND = re.compile(r"\d\s*[-–—~～至到]\s*\d")  # Beside 18-25, <18 is a category.


def as_codes(column: pd.Series, attrs: Mapping[Hashable, Any]) -> pd.Series:
    """Categories as numbers, where they have any: their file's codes, or their ranks from 1."""
    if not isinstance(column.dtype, pd.CategoricalDtype):
        return column
    levels, codes = column.cat.categories, attrs.get("codes", {}).get(column.name, {})
    if codes and levels.isin(codes).all():
        numbers = [codes[level] for level in levels]
    elif levels.dtype.kind in "iuf":
        numbers = levels.tolist()
    elif column.cat.ordered:
        numbers = list(range(1, len(levels) + 1))
    else:
        return column
    return pd.Series(np.array([*numbers, np.nan])[column.cat.codes], column.index, name=column.name)


def holds_numbers(column: pd.Series) -> bool:
    """Whether most of its cells are numbers, or are meant as numbers, as <0.01 and 1.2万 are."""
    if column.dtype.kind in "biufc":
        return True
    if column.dtype.kind in "mM" or isinstance(column.dtype, pd.CategoricalDtype):
        return False
    present = column.dropna()
    sample = present.iloc[:: len(present) // 1000 + 1].astype(object)
    others = Counter(map(str, sample[pd.to_numeric(sample, errors="coerce").isna()].tolist()))
    if not any(map(_BAND.search, others)):
        others = Counter(
            {x: n for x, n in others.items() if not _ALMOST_NUMBER.fullmatch(x.strip())}
        )
    if 2 * others.total() >= len(sample) > 0:
        return False
    return not are_codes(map(str, present.tolist()), keeps_spelling(column.name))


def numeric(column: pd.Series) -> pd.Series | None:
    """A column as numbers, or None if it holds text or dates. Stray cells are an error."""
    if column.dtype.kind in "biuf":
        return column
    if column.dtype.kind == "c":
        raise InputError(
            t"Column {shown(column.name)} holds complex numbers, which cannot be used."
        )
    if not holds_numbers(column):
        return None
    if isinstance(column.dtype, pd.ArrowDtype):  # There, to_numeric confuses NaN with null.
        column = column.astype(object)
    numbers = pd.to_numeric(column, errors="coerce")
    stray = np.flatnonzero(numbers.isna() & column.notna())
    if len(stray):
        rows = Objects(column.index)
        cells = reduce(
            lambda before, cell: t"{before}, {cell}",
            [t"{shown(column.iloc[i])} in {rows.name(i)}" for i in stray[:5]],
        )
        if len(stray) > 5:
            cells = t"{cells} and {len(stray) - 5:,} more"
        raise InputError(
            t"Column {shown(column.name)} holds numbers, except {cells}. Write those cells as "
            t"plain numbers, list them in `na=` if they mean missing, or leave the "
            t"column out with `exclude=`."
        )
    return numbers


def exact_floats(frame: pd.DataFrame, dtypes: Sequence[np.dtype]) -> Floats:
    """Numeric columns as float64, refusing integers that this would round."""
    values = _floats(frame)
    for place, dtype in enumerate(dtypes):
        if dtype.kind in "iu" and dtype.itemsize == 8:
            large = np.flatnonzero(np.abs(values[:, place]) >= 2.0**53)
            if len(large):
                _refuse_rounded(frame.iloc[large, place])
    return values


def _floats(frame: pd.DataFrame) -> Floats:
    """The values, stored row by row. They are copied once, or not at all if they lie so already."""
    n, v = frame.shape
    step = max(8192, _CELLS_AT_ONCE // (v + 1))
    if n <= step or v < 2 or (frame.dtypes.eq(float).all() and _lies_by_rows(frame)):
        return frame.to_numpy(np.float64, na_value=np.nan)
    values = np.empty((n, v))
    for start in range(0, n, step):
        rows = slice(start, start + step)
        values[rows] = frame.iloc[rows].to_numpy(np.float64, na_value=np.nan)
    return values


def _lies_by_rows(frame: pd.DataFrame) -> bool:
    return not frame.iloc[:, 0].to_numpy().flags.contiguous


def _refuse_rounded(column: pd.Series) -> None:
    """A float holds an integer exactly if its highest and lowest set bits span at most 53 bits."""
    integers = column.to_numpy(f"{column.dtype.kind}8")
    sizes = np.abs(integers).astype(np.uint64)
    is_rounded = sizes // (sizes & -sizes) >= 2**53
    if is_rounded.any():
        raise InputError(
            t"Column {shown(column.name)} holds integers, such as {integers[is_rounded][0]}, that "
            t"64-bit floats cannot hold exactly. Subtract its smallest value first, or, if it is "
            t"an identifier, leave it out with `exclude=`."
        )
