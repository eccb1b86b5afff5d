"""The tables and columns of other libraries, such as Polars and Arrow, to pandas and back.

Arrow converts its own, and so restores the row names of a table that came from pandas. All others
go through narwhals, column by column, since their own conversions would need Arrow installed.
"""

from typing import Any, Literal

import numpy as np
import pandas as pd
lazy import narwhals
lazy import pyarrow

from julei.compute.arrays import Floats, Ints
from julei.text.errors import InputError

Kind = Literal["table", "column", "lazy"]

_NATIVE = ("builtins", "numpy", "pandas", "julei")


def kind_of(data: Any) -> Kind | None:
    """What an object of another library is, if it is a table or a column."""
    library = _library(data)
    if library in _NATIVE or isinstance(data, np.ndarray | pd.DataFrame | pd.Series):
        return None
    if library == "pyarrow":
        if isinstance(data, pyarrow.Table | pyarrow.RecordBatch):
            return "table"
        return "column" if isinstance(data, pyarrow.Array | pyarrow.ChunkedArray) else "lazy"
    wrapped = narwhals.from_native(data, pass_through=True, allow_series=True)
    if isinstance(wrapped, narwhals.DataFrame):
        return "table"
    if isinstance(wrapped, narwhals.Series):
        return "column"
    return "lazy" if isinstance(wrapped, narwhals.LazyFrame) else None


def in_pandas(data: Any) -> Any:
    """Another library's table as a DataFrame, or its column as a Series. All else is as it was."""
    kind = kind_of(data)
    if kind is None:
        return data
    if kind == "lazy":
        raise InputError(
            t"This needs a table in memory, and got a lazy {type(data).__name__} of "
            t"{_library(data)}. Load it first, as with Polars's .collect() or Dask's .compute()."
        )
    is_arrow = _library(data) == "pyarrow"
    if kind == "column":
        return _arrow_column(data) if is_arrow else _column(_wrapped(data))
    return _with_row_names(_arrow_table(data) if is_arrow else _table(_wrapped(data)))


def with_categories(frame: pd.DataFrame) -> pd.DataFrame:
    """Turn, in place, the Arrow dictionaries that a DataFrame may hold into pandas's categories."""
    for place, dtype in enumerate(frame.dtypes):
        if isinstance(dtype, pd.ArrowDtype) and dtype.name.startswith("dictionary"):
            frame.isetitem(place, pyarrow.array(frame.iloc[:, place]).to_pandas().array)
    return frame


def with_values(data: Any, kept: Ints | None, names: pd.Index, values: Floats) -> Any:
    """The kept rows of another library's table or column, with new values in the named columns."""
    if _library(data) == "pyarrow":
        return _arrow_with_values(data if kept is None else data.take(kept), names, values)
    wrapped = _wrapped(data) if kept is None else _wrapped(data)[kept]

    def column(name: str, values: Floats) -> Any:
        return narwhals.new_series(name, values, backend=wrapped.implementation).fill_nan(None)

    if kind_of(data) == "column":
        return column(wrapped.name, values[:, 0]).to_native()
    return wrapped.with_columns(*map(column, names, values.T, strict=True)).to_native()


def _library(data: Any) -> str:
    return type(data).__module__.partition(".")[0]


def _with_row_names(frame: pd.DataFrame) -> pd.DataFrame:
    """These tables have no index, so their first text column names the rows, if it can."""
    if frame.index.equals(pd.RangeIndex(len(frame))):
        for _, column in frame.items():
            if pd.api.types.infer_dtype(column) == "string":
                can_name = column.head(100).is_unique and column.is_unique and not column.hasnans
                return frame.set_index(column.infer_objects()) if can_name else frame
    return frame


def _wrapped(data: Any) -> Any:
    return narwhals.from_native(data, allow_series=True)


def _table(table: Any) -> pd.DataFrame:
    return pd.DataFrame({each.name: _column(each) for each in table.iter_columns()}, copy=False)


def _column(column: Any) -> pd.Series:
    dtype: Any = column.dtype
    values: Any
    if dtype in (narwhals.Enum, narwhals.Categorical):
        is_ordered = dtype == narwhals.Enum
        column = column.cast(narwhals.String)
        levels = list(dtype.categories) if is_ordered else column.drop_nulls().unique().sort()
        codes = column.replace_strict(list(levels), range(len(levels)), return_dtype=narwhals.Int64)
        values = pd.Categorical.from_codes(codes.fill_null(-1).to_numpy(), list(levels), is_ordered)
    elif dtype.is_integer() and column.null_count():
        values = pd.arrays.IntegerArray(column.fill_null(0).to_numpy(), column.is_null().to_numpy())
    elif dtype == narwhals.Boolean and column.null_count():
        gaps = column.is_null().to_numpy()
        values = pd.arrays.BooleanArray(column.fill_null(False).to_numpy(), gaps)
    elif dtype == narwhals.Decimal:
        values = column.cast(narwhals.Float64).to_numpy()
    elif dtype.is_nested():
        values = pd.Series(column.to_list(), dtype=object)
    elif dtype == narwhals.Datetime and dtype.time_zone:
        values = pd.DatetimeIndex(column.to_numpy(), tz="UTC").tz_convert(dtype.time_zone)
    else:
        values = column.to_numpy()
    return pd.Series(values, name=column.name or None, copy=False)


def _arrow_table(table: Any) -> pd.DataFrame:
    frame = table.to_pandas(split_blocks=True, date_as_object=False)
    for place, name in enumerate(frame.columns):
        if table.schema.names.count(name) == 1 and _converts_badly(table[name]):
            frame.isetitem(place, _arrow_column(table[name]).array)
    return frame


def _converts_badly(column: Any) -> bool:
    """Whether Arrow's usual conversion would round this column, or make Python objects of it."""
    is_whole = pyarrow.types.is_integer(column.type) or pyarrow.types.is_boolean(column.type)
    return pyarrow.types.is_decimal(column.type) or (is_whole and column.null_count > 0)


def _arrow_column(column: Any) -> pd.Series:
    if not _converts_badly(column):
        return column.to_pandas(date_as_object=False)
    return _column(_wrapped(pyarrow.table({"": column})).get_column(""))


def _arrow_with_values(data: Any, names: pd.Index, values: Floats) -> Any:
    columns = [pyarrow.array(column, from_pandas=True) for column in values.T]
    if kind_of(data) == "column":
        return columns[0] if isinstance(data, pyarrow.Array) else pyarrow.chunked_array(columns)
    for name, column in zip(map(str, names), columns, strict=True):
        data = data.set_column(data.schema.get_field_index(name), name, column)
    return data
