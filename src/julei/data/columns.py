"""Turning any table into a DataFrame, and its columns into numbers."""

from collections.abc import Hashable, Iterable, Mapping
from os import PathLike
from typing import Any

import numpy as np
import pandas as pd

from julei.compute.arrays import Floats
from julei.data.objects import Objects
from julei.text.errors import InputError, listed, shown, suggestion

Columns = Iterable[Hashable] | str | None


def is_foreign(data: Any) -> bool:
    """Whether this is a table of another library, such as Polars or Arrow."""
    if isinstance(data, np.ndarray | list | tuple | pd.DataFrame | pd.Series):
        return False
    import narwhals.dependencies

    return bool(narwhals.dependencies.is_into_dataframe(data))


def as_frame(data: Any) -> pd.DataFrame:
    """The same data as a DataFrame, without copying where possible."""
    if isinstance(data, pd.DataFrame | pd.Series):
        return pd.DataFrame(data).copy(deep=False)
    if isinstance(data, str | PathLike):
        raise InputError(f"data must be a table. To use a file, pass jl.read({str(data)!r}).")
    if is_foreign(data):
        return _from_foreign(data)
    try:
        if isinstance(data, Mapping):
            return pd.DataFrame(data)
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


def _from_foreign(data: Any) -> pd.DataFrame:
    import narwhals

    columns = {}
    for column in narwhals.from_native(data, eager_only=True).iter_columns():
        if column.dtype == narwhals.Enum:
            levels = column.cat.get_categories().to_list()
            columns[column.name] = pd.Categorical(column.to_list(), levels, ordered=True)
        elif column.dtype == narwhals.Categorical:
            columns[column.name] = pd.Categorical(column.to_list())
        else:
            columns[column.name] = column.to_numpy()
    return pd.DataFrame(columns).infer_objects()


def positions(argument: str, wanted: Columns, available: pd.Index) -> list[int]:
    """Where the named columns are."""
    names = (
        list(wanted) if isinstance(wanted, Iterable) and not isinstance(wanted, str) else [wanted]
    )
    places: dict[Hashable, list[int]] = {}
    for place, name in enumerate(available):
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
    present = column.dropna()
    sample = present.iloc[:: len(present) // 1000 + 1]
    if 2 * pd.to_numeric(sample, errors="coerce").count() <= len(sample) > 0:
        return None
    if sample.astype(str).str.match(r"0\d").any():  # Codes such as 007 are names.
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
    for place in np.flatnonzero(
        [dtype.kind in "iu" and dtype.itemsize == 8 for dtype in frame.dtypes]
    ):
        column = frame.iloc[:, place].dropna()
        for value in column[(column > 2**53) | (column < -(2**53))].tolist():
            if int(float(value)) != value:
                raise InputError(
                    f"Column {shown(column.name)} holds integers, such as {value}, that 64-bit "
                    "floats cannot hold exactly. Subtract its smallest value first, or, if it is "
                    "an identifier, choose other variables with `columns=`."
                )
    return frame.to_numpy(np.float64, na_value=np.nan)
