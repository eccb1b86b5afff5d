"""Telling when a table that is given as data is a matrix of distances or similarities."""

import numpy as np
import pandas as pd

from julei.compute.arrays import Floats
from julei.data.objects import is_unnamed
from julei.text.errors import InputError
from julei.text.tables import texts


def is_nearly_square(shape: tuple[int, ...]) -> bool:
    """A matrix may have a column of names, and a triangle may lack a row or a column."""
    return shape[0] >= 2 and abs(shape[1] - shape[0]) <= 1


def refuse_matrix(frame: pd.DataFrame) -> None:
    n = len(frame)
    if not is_nearly_square(frame.shape):
        return
    numbers = frame.select_dtypes("number", exclude="complex")
    rows = frame.index if numbers.shape == frame.shape else pd.Index(frame.iloc[:, 0])
    values = numbers.to_numpy(float, na_value=np.nan)
    if values.shape[1] == n + 1 > 4:  # The first column may number the rows.
        values = values[:, 1:]
    if _share_names(rows, numbers.columns):
        sign = t"has the same names on its rows and columns"
    elif values.shape[1] == n and _is_symmetric_or_triangle(values):
        sign = t"is square and symmetric"
    else:
        return
    is_whole = set(rows) == set(numbers.columns)  # Otherwise the diagonal may have been left out.
    is_similar = np.allclose(values.diagonal(), 1) or (is_whole and (values.diagonal() > 0).all())
    kind = "Similarities" if is_similar else "Distances"
    what = t"a matrix of similarities" if is_similar else t"a matrix of distances"
    raise InputError(
        t"The table {sign}, so it looks like {what}. If it is, pass "
        t"`jl.{kind}.from_matrix(data)`. If its rows are coordinates, name the "
        t"variables with `columns=`."
    )


def _share_names(rows: pd.Index, columns: pd.Index) -> bool:
    """All of them; or all but one at each end, as in a triangle without its diagonal."""
    if is_unnamed(rows) or is_unnamed(columns):
        return False
    down, across = set(texts(rows.to_flat_index())), set(texts(columns.to_flat_index()))
    if rows.dtype.kind in "iuf":  # The command numbers the rows and columns of any table.
        return down == across and rows.name is not None
    return down == across or (len(down & across) >= max(2, len(down) - 1, len(across) - 1))


def _is_symmetric_or_triangle(values: Floats) -> bool:
    """With a diagonal of all 0 or all 1. The other half of a triangle is blank or 0."""
    diagonal = np.nan_to_num(values.diagonal())
    if not ((diagonal == 0).all() or np.allclose(diagonal, 1, rtol=1e-9)):
        return False
    above = np.triu_indices(len(values), 1)
    one, other = values[above], values.T[above]
    for filled, empty in ((one, other), (other, one)):
        if len(values) > 3 and not empty.any() and np.mean(filled != 0) > 0.8:
            return True
    return bool((np.isclose(one, other, atol=0) | (np.isnan(one) != np.isnan(other))).all())
