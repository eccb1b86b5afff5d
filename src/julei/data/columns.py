"""Turning any table into a DataFrame, and its columns into numbers."""

import re
from collections.abc import Hashable, Iterable, Mapping
from os import PathLike
from typing import Any

import numpy as np
import pandas as pd

from julei.compute.arrays import Floats
from julei.compute.on_dask import is_dask
from julei.data import foreign
from julei.data.codes import are_codes, keeps_spelling
from julei.data.objects import Objects, is_unnamed
from julei.data.selection import Names
from julei.text.errors import InputError, listed, shown, suggestion

_CELLS_AT_ONCE = 1_000_000
_DASH = re.compile(r"\s*(?:--?|[–—~～])\s*")
# A number with something about it that keeps it from being read: <0.01, 1.2万, 3.1±0.2, 未检出.
_NUMBER = r"[-+−]?(?:\d{1,3}(?:,\d{3})+|\d+)?\.?\d+"
_ALMOST_NUMBER = re.compile(
    rf"(?:[<>≤≥＜＞≈~$€£¥￥]=?|约|[小大低高]于)\s*{_NUMBER}|{_NUMBER}\s*±\s*{_NUMBER}|{_NUMBER}\s*"
    r"(?:[千百万亿]+\+?[元人吨]?|[元岁吨米克%％℃L*]|[kmc]m|[km]?g|公[里斤])?"
    r"|(?i:<?\s*(?:b?dl|lo[dq]|mdl|n\.?d\.?|tr(?:ace)?))|未检出|低于检出限|痕量|微量"
)
_BAND = re.compile(r"\d\s*[-–—~～至到]\s*\d")  # Beside 18-25, <18 is a category.


def as_frame(data: Any) -> pd.DataFrame:
    """The same data as a DataFrame, without copying where possible."""
    if is_dask(data):
        raise InputError(
            "Only kmeans, fuzzy_cmeans, hierarchical with `precluster=`, standardize and predict "
            "take Dask data. If it fits in memory, pass data.compute()."
        )
    data = foreign.in_pandas(data)
    if isinstance(data, pd.DataFrame | pd.Series):
        frame = foreign.with_categories(pd.DataFrame(data).copy(deep=False))
        frame.attrs = data.attrs  # What `read` found out about the file
        return frame
    if isinstance(data, str | PathLike):
        raise InputError(f"data must be a table. To use a file, pass jl.read({str(data)!r}).")
    try:
        if isinstance(data, Mapping):
            return pd.DataFrame({name: foreign.in_pandas(each) for name, each in data.items()})
        array = np.asarray(data)
    except ValueError:
        raise InputError(
            "data must be a table, with the same number of values in each row."
        ) from None
    if array.ndim not in (1, 2):
        got = f"{array.ndim} dimensions" if array.ndim else f"a {type(data).__name__}"
        raise InputError(f"data must be a table of rows and variables, or one variable; got {got}.")
    if array.dtype.kind in "OU":
        return pd.DataFrame(np.asarray(data, dtype=object)).infer_objects()
    if not array.dtype.isnative:
        array = array.astype(array.dtype.newbyteorder())
    return pd.DataFrame(data if np.ma.isMaskedArray(data) else array, copy=False)


def is_from_file(frame: pd.DataFrame) -> bool:
    return "set_aside_rows" in frame.attrs


def is_bare(frame: pd.DataFrame) -> bool:
    """Whether it is only an array of values, which has no headings and comes from no file."""
    return is_unnamed(frame.columns) and not is_from_file(frame)


def has_names_twice(frame: pd.DataFrame) -> bool:
    """Whether the row names only repeat a column, as they do in a Polars or Arrow table."""
    same = np.flatnonzero([name == frame.index.name for name in frame.columns])
    return any(frame.index.equals(pd.Index(frame.iloc[:, place])) for place in same)


def _as_list(wanted: Names) -> list[Any]:
    wanted = foreign.in_pandas(wanted)
    is_many = isinstance(wanted, Iterable) and not isinstance(wanted, str)
    return list(wanted) if is_many else [wanted]


def with_ranges(wanted: Names, available: pd.Index) -> list[Any]:
    """The names, with each `first-last` spelt out as the columns from the one to the other.

    >>> with_ranges(["rain-wind", "x1-x2"], pd.Index(["x1", "rain", "heat", "wind", "x2"]))
    ['rain', 'heat', 'wind', 'x1', 'x2']
    """
    return [
        name
        for each in _as_list(wanted)
        for name in (_range(each, available) if isinstance(each, str) else [each])
    ]


def _range(text: str, available: pd.Index) -> list[Any]:
    if text in available or not _DASH.search(text):
        return [text]
    written = list(map(str, available))
    if found := re.fullmatch(r"(\D+)(\d+)-\1(\d+)", text):  # As in SAS, x1-x3 goes by number.
        numbers = range(int(found[2]), int(found[3]) + 1)[: len(written) + 1]
        run = [f"{found[1]}{number:0{len(found[2])}}" for number in numbers]
        if run and set(run) <= set(written):
            return run
    for dash in _DASH.finditer(text):
        first, last = text[: dash.start()], text[dash.end() :]
        if first in written and last in written:
            start, stop = sorted([written.index(first), written.index(last)])
            return available[start : stop + 1].tolist()
    return [text]


def positions(argument: str, wanted: Names, available: pd.Index) -> list[int]:
    """Where the named columns are."""
    names = _as_list(wanted)
    places: dict[Hashable, list[int]] = {}
    for place, name in enumerate(available.tolist()):
        places.setdefault(name, []).append(place)
    found = []
    for name in names:
        matches = places.get(name, []) if isinstance(name, Hashable) else []
        if not matches:
            raise InputError(
                f"{argument} names {shown(name)}, which is not among the columns "
                f"{listed(available, 12)}.{suggestion(name, available)}"
            )
        if len(matches) > 1:
            raise InputError(f"Several columns are named {shown(name)}. Rename all but one.")
        found.append(matches[0])
    if len(set(found)) < len(found):
        twice = next(place for place in found if found.count(place) > 1)
        raise InputError(f"{argument} names {shown(available[twice])} twice.")
    return found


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
    others = list(map(str, sample[pd.to_numeric(sample, errors="coerce").isna()]))
    if not any(map(_BAND.search, others)):
        others = [cell for cell in others if not _ALMOST_NUMBER.fullmatch(cell.strip())]
    if 2 * len(others) >= len(sample) > 0:
        return False
    return not are_codes(map(str, present.tolist()), keeps_spelling(column.name))


def numeric(column: pd.Series) -> pd.Series | None:
    """A column as numbers, or None if it holds text or dates. Stray cells are an error."""
    if column.dtype.kind in "biuf":
        return column
    if column.dtype.kind == "c":
        raise InputError(
            f"Column {shown(column.name)} holds complex numbers, which cannot be used."
        )
    if not holds_numbers(column):
        return None
    if isinstance(column.dtype, pd.ArrowDtype):  # There, to_numeric confuses NaN with null.
        column = column.astype(object)
    numbers = pd.to_numeric(column, errors="coerce")
    stray = np.flatnonzero(numbers.isna() & column.notna())
    if len(stray):
        rows = Objects(column.index)
        cells = ", ".join(f"{shown(column.iloc[i])} in {rows.name(i)}" for i in stray[:5])
        more = f" and {len(stray) - 5:,} more" if len(stray) > 5 else ""
        raise InputError(
            f"Column {shown(column.name)} holds numbers, except {cells}{more}. "
            "Write those cells as plain numbers, list them in `na=` if they mean missing, or leave "
            "the column out with `exclude=`."
        )
    return numbers


def exact_floats(frame: pd.DataFrame) -> Floats:
    """Numeric columns as float64, refusing integers that this would round."""
    values, dtypes = _floats(frame), frame.dtypes.tolist()
    for place, dtype in enumerate(dtypes):
        if dtype.kind in "iu" and dtype.itemsize == 8:
            large = np.flatnonzero(np.abs(values[:, place]) >= 2.0**53)
            if len(large):
                _refuse_rounded(frame.iloc[large, place])
    return values


def _floats(frame: pd.DataFrame) -> Floats:
    """Row by row in memory: a view of floats that lie so already, and otherwise one copy."""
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
    """A float holds 53 bits, counted from an integer's lowest set bit."""
    integers = column.to_numpy(f"{column.dtype.kind}8")
    sizes = np.abs(integers).astype(np.uint64)
    is_rounded = sizes // (sizes & -sizes) >= 2**53
    if is_rounded.any():
        raise InputError(
            f"Column {shown(column.name)} holds integers, such as {integers[is_rounded][0]}, that "
            "64-bit floats cannot hold exactly. Subtract its smallest value first, or, if it is "
            "an identifier, leave it out with `exclude=`."
        )
