"""Reading rows to classify in the same way as the rows that were clustered."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd

from julei.compute.arrays import Floats, Ints
from julei.data.checks.filling import filled
from julei.data.checks.gaps import usable_rows
from julei.data.checks.missing_codes import may_hold_codes, refuse_codes
from julei.data.columns.encoding import Variables, encoded, is_time_axis
from julei.data.columns.names import positions
from julei.data.columns.numbers import as_codes, holds_numbers
from julei.data.foreign import in_pandas
from julei.data.frame import as_frame, is_float_array, is_from_file
from julei.data.objects import Objects, is_unnamed
from julei.data.selection import Missing
from julei.data.table import Table
from julei.text.errors import InputError, counted, listed
from julei.text.tables import texts


def new_rows(data: Any, variables: Variables, missing: Missing) -> Table:
    """Rows to classify. Their columns are matched by name, or in order if either side has none."""
    data = in_pandas(data)
    source = as_frame(data)
    if is_float_array(data) and source.shape[1] == len(variables) and not variables.levels:
        return _new_table(
            data.reshape(source.shape), source, range(len(variables)), variables, missing
        )
    if np.ndim(data) == 1 and len(variables) > 1:
        source = source.T.infer_objects()
    if is_unnamed(source.columns) or is_unnamed(variables.names) or not variables.names.is_unique:
        if source.shape[1] == len(variables):
            used = list(range(len(variables)))
        elif _is_like_the_first(source, variables):
            used = variables.names.tolist()
        else:
            raise InputError(
                t"The new rows have {counted(source.shape[1], 'column')}, but the clusters were "
                t"found on {len(variables):,}: {listed(variables.names)}."
            )
    else:
        own = _places_in(variables.names, source.columns)
        renamed = [
            variables.names[j] if j >= 0 else name
            for name, j in zip(source.columns, own, strict=True)
        ]
        source = source.set_axis(pd.Index(renamed, dtype=object, tupleize_cols=False), axis=1)
        if len(lacking := variables.names.delete(own[own >= 0])):
            raise InputError(t"The new rows lack these columns: {listed(lacking)}.")
        used = positions("columns", variables.names, source.columns)
    frame = source.iloc[:, used].set_axis(pd.RangeIndex(len(used)), axis=1)
    for place, name in enumerate(source.columns[used]):
        column, levels = frame[place].rename(name), variables.levels.get(place)
        if levels is None or levels.dtype.kind in "iuf":
            column = frame[place] = as_codes(column, source.attrs)
        if levels is None:
            continue
        if is_time_axis(levels):
            frame[place] = (column.astype(levels.dtype) - levels[0]).dt.total_seconds()
        else:  # A category not seen before gets -1, which matches none.
            frame[place] = np.where(column.isna(), np.nan, _places_in(levels, pd.Index(column)))
    frame.columns = variables.names
    if unusable := [name for name, column in frame.items() if not holds_numbers(column)]:
        raise InputError(t"These columns of the new rows do not hold numbers: {listed(unusable)}.")
    _, values = encoded(frame, frame.dtypes.tolist(), list(range(len(used))), None)
    if is_from_file(source) and may_hold_codes(source):
        refuse_codes(values, variables.names, len(values))
    return _new_table(values, source, used, variables, missing)


def _places_in(known: pd.Index, values: pd.Index) -> Ints:
    """The place of each value among the known, or -1. "2" matches 2, as a file may hold either."""
    codes, distinct = pd.factorize(values.to_flat_index())
    places = {text: place for place, text in enumerate(texts(known))}
    places |= {value: place for place, value in enumerate(known)}
    pairs = zip(distinct, texts(distinct), strict=True)
    found = [places.get(value, places.get(text, -1)) for value, text in pairs]
    return np.array([*found, -1])[codes]


def _is_like_the_first(source: pd.DataFrame, variables: Variables) -> bool:
    """Whether it is an array like the one that the variables were chosen from, by position."""
    is_as_wide = variables.width in (None, source.shape[1])
    return is_unnamed(source.columns) and is_as_wide and variables.names.isin(source.columns).all()


def _new_table(
    values: Floats,
    source: pd.DataFrame,
    used: Iterable[int],
    variables: Variables,
    missing: Missing,
) -> Table:
    values = np.require(filled(values, variables, missing), requirements=["C", "W"])
    values, rows, has_gaps = usable_rows(values, Objects(source.index), variables, None, missing)
    return Table(values, rows, variables, source, list(used), (), has_gaps)
