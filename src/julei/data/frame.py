"""Turning any table into a DataFrame, and what that frame tells of where it came from."""

from collections.abc import Mapping
from os import PathLike
from typing import Any

import numpy as np
import pandas as pd

from julei.compute.on_dask import is_dask
from julei.data import foreign
from julei.data.objects import is_unnamed
from julei.text.errors import InputError


def as_frame(data: Any) -> pd.DataFrame:
    """The same data as a DataFrame, without copying where possible."""
    if is_dask(data):
        raise InputError(
            "Only kmeans, fuzzy_cmeans, hierarchical with `precluster=`, standardize and predict "
            "take Dask data. If it fits in memory, pass data.compute()."
        )
    data = foreign.in_pandas(data)
    if isinstance(data, pd.DataFrame | pd.Series):
        frame = foreign.with_categories(pd.DataFrame(data))
        frame.attrs = data.attrs  # What `read` found out about the file
        return frame
    if isinstance(data, str | PathLike):
        raise InputError(t"data must be a table. To use a file, pass jl.read({str(data)!r}).")
    try:
        if isinstance(data, Mapping):
            return pd.DataFrame({name: foreign.in_pandas(each) for name, each in data.items()})
        array = np.asarray(data)
    except ValueError:
        raise InputError(
            "data must be a table, with the same number of values in each row."
        ) from None
    if array.ndim not in (1, 2):
        got = t"{array.ndim} dimensions" if array.ndim else t"a {type(data).__name__}"
        raise InputError(t"data must be a table of rows and variables, or one variable; got {got}.")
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


def file_of(data: Any) -> str | None:
    """The path that `read` noted on a DataFrame."""
    return data.attrs.get("file") if isinstance(data, pd.DataFrame) else None


def is_float_array(data: Any) -> bool:
    """Whether it is an array of floats, which needs no converting."""
    return type(data) is np.ndarray and data.dtype == float
