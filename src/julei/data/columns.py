"""Turning any table into a DataFrame, and its columns into numbers."""

from collections.abc import Hashable, Iterable, Mapping
from dataclasses import dataclass
from os import PathLike
from typing import Any

import numpy as np
import pandas as pd

from julei.compute.arrays import Floats
from julei.compute.blockwise import is_dask
from julei.data import foreign
from julei.data.codes import are_codes, is_identifier
from julei.data.objects import Objects
from julei.text.errors import InputError, listed, shown, suggestion

Names = Iterable[Hashable] | str | None
Codes = Iterable[float | str] | float | str | None


@dataclass(frozen=True)
class Selection:
    """The keywords `columns`, `exclude` and `na`, which together say which cells are data."""

    columns: Names = None
    exclude: Names = None
    na: Codes = None


Columns = Names | Selection

_CELLS_AT_ONCE = 1_000_000


def selection(columns: Any, exclude: Any, na: Codes) -> Columns:
    return columns if exclude is None and na is None else Selection(columns, exclude, na)


def as_frame(data: Any) -> pd.DataFrame:
    """The same data as a DataFrame, without copying where possible."""
    if is_dask(data):
        raise InputError(
            "Only kmeans, fuzzy_cmeans, hierarchical with `precluster=`, standardize and predict "
            "take Dask data. If it fits in memory, pass data.compute()."
        )
    data = foreign.in_pandas(data)
    if isinstance(data, pd.DataFrame | pd.Series):
        return foreign.with_categories(pd.DataFrame(data).copy(deep=False))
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


def has_names_twice(frame: pd.DataFrame) -> bool:
    """Whether the row names only repeat a column, as they do in a Polars or Arrow table."""
    same = np.flatnonzero([name == frame.index.name for name in frame.columns])
    return any(frame.index.equals(pd.Index(frame.iloc[:, place])) for place in same)


def positions(argument: str, wanted: Columns, available: pd.Index) -> list[int]:
    """Where the named columns are."""
    wanted = foreign.in_pandas(wanted)
    names = (
        list(wanted) if isinstance(wanted, Iterable) and not isinstance(wanted, str) else [wanted]
    )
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


def numeric(column: pd.Series) -> pd.Series | None:
    """A column as numbers, or None if it holds text or dates. A few stray cells are an error."""
    if column.dtype.kind in "biuf":
        return column
    if column.dtype.kind == "c":
        raise InputError(
            f"Column {shown(column.name)} holds complex numbers, which cannot be used."
        )
    if column.dtype.kind in "mM" or isinstance(column.dtype, pd.CategoricalDtype):
        return None
    if isinstance(column.dtype, pd.ArrowDtype):  # There, to_numeric confuses NaN with null.
        column = column.astype(object)
    present = column.dropna()
    sample = present.iloc[:: len(present) // 1000 + 1]
    if 2 * pd.to_numeric(sample, errors="coerce").count() <= len(sample) > 0:
        return None
    if are_codes(map(str, present.tolist()), is_identifier(column.name)):
        return None
    numbers = pd.to_numeric(column, errors="coerce")
    stray = np.flatnonzero(numbers.isna() & column.notna())
    if len(stray):
        rows = Objects(column.index)
        cells = ", ".join(f"{shown(column.iloc[i])} in {rows.name(i)}" for i in stray[:5])
        more = f" and {len(stray) - 5:,} more" if len(stray) > 5 else ""
        raise InputError(
            f"Column {shown(column.name)} holds numbers, except {cells}{more}. "
            "Correct or empty those cells, or choose other variables with `columns=`."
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
            "an identifier, choose other variables with `columns=`."
        )
