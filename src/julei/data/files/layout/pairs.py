"""A matrix that is given as a list of pairs: two names and a number on each line."""

import numpy as np
import pandas as pd

from julei.compute.arrays import Floats, Ints
from julei.data.files import words
from julei.data.files.cells import as_text
from julei.data.files.layout.table import Found
from julei.data.matrix import ROUNDING
from julei.text.errors import InputError, listed, shown


def from_pairs(found: Found) -> pd.DataFrame | None:
    """The square matrix, with its names in order of appearance; or None if these are no pairs."""
    body, headings = found.body, found.headings
    if headings and not headings[body.columns[0]] and _are_pairs(body.iloc[:, 1:], 4):
        body = body.iloc[:, 1:]  # R and pandas number the rows.
    if not _are_pairs(body, 3):
        return None
    column = _value_column(body.iloc[:, 2:], headings)
    names = pd.concat([as_text(body.iloc[:, j].astype(object)) for j in (0, 1)], axis=1)
    if (is_blank := names.isna().any(axis=1)).any():
        raise InputError(t"Line {is_blank.idxmax():,} lacks one of the two names of its pair.")
    places, labels = pd.factorize(names.to_numpy(object).ravel())
    index, values = pd.Index(labels.tolist()), column.to_numpy(float, na_value=np.nan)
    is_given = ~np.isnan(values)
    pairs = np.sort(places.reshape(-1, 2), axis=1)[is_given]
    return pd.DataFrame(_square(pairs, values[is_given], body.index[is_given], index), index, index)


def _are_pairs(body: pd.DataFrame, least_numbered: int) -> bool:
    """Whether rows list pairs. If the names are numbers, `least_numbered` rows are needed."""
    if body.shape[1] < 3:
        return False
    return _are_names(body.iloc[:, :2]) or (len(body) >= least_numbered and _are_numbered(body))


def _are_names(columns: pd.DataFrame) -> bool:
    """Whether the second column holds names, where a matrix has numbers."""
    first, second = (column.dropna() for _, column in columns.items())
    cells = second.unique() if second.dtype.kind == "O" else []
    words_below = [cell for cell in cells if isinstance(cell, str)]
    is_text = isinstance(second.dtype, pd.StringDtype | pd.CategoricalDtype)
    return bool(words_below) and (is_text or bool(first.isin(words_below).any()))


def _are_numbered(body: pd.DataFrame) -> bool:
    """Whether three columns of numbers list pairs. Three rows might also be a square matrix."""
    ends = body.iloc[:, :2]
    if body.shape[1] != 3 or any(dtype.kind not in "iuf" for dtype in ends.dtypes):
        return False
    numbers = ends.to_numpy(float, na_value=np.nan)
    if not (numbers % 1 == 0).all():
        return False
    pairs = {frozenset(pair) for pair in numbers[:3].tolist()}
    is_whole = len(pairs) == len(np.unique(numbers[:3])) == 3 and min(map(len, pairs)) == 2
    square = body[:3].to_numpy()
    is_matrix = (square == square.T).all() or not np.triu(square, 1).any()
    return len(body) > 3 or (is_whole and not is_matrix)


def _value_column(columns: pd.DataFrame, headings: list[str] | None) -> pd.Series:
    """The third column or, of several, the one that is headed as a distance or a similarity."""
    titles = {j: (headings and headings[j]) or j + 1 for j in columns.columns}
    chosen = [j for j in titles if len(titles) == 1 or words.PROXIMITY.fullmatch(str(titles[j]))]
    if len(chosen) != 1:
        raise InputError(
            t"A list of pairs has two names and one number on each line, but this has the columns "
            t"{listed(titles.values())} after the names. Name the right one `distance` or "
            t"`similarity`, or delete the others."
        )
    column = columns[chosen[0]]
    if column.dtype.kind == "O":
        is_stray = pd.to_numeric(column, errors="coerce").isna() & column.notna()
        if is_stray.any():
            line = is_stray.idxmax()
            raise InputError(
                t"Line {line:,} has {shown(column[line])} where its pair needs a number."
            )
    return pd.to_numeric(column)


def _square(pairs: Ints, values: Floats, lines: pd.Index, names: pd.Index) -> Floats:
    """The matrix. Each pair has its smaller index first, and may repeat with the same value."""
    n = len(names)
    keys, firsts, groups = np.unique(pairs @ [n, 1], return_index=True, return_inverse=True)
    agree = np.isclose(values, values[firsts][groups], rtol=ROUNDING, atol=0)
    if not agree.all():
        later = int(agree.argmin())
        earlier, (a, b) = firsts[groups[later]], names[pairs[later]]
        raise InputError(
            t"The pair {shown(a)}, {shown(b)} has {values[earlier]:.10g} in line "
            t"{lines[earlier]:,}, but {values[later]:.10g} in line {lines[later]:,}. Correct one."
        )
    rows, columns = np.divmod(keys, n)
    is_apart = rows != columns
    partners = np.bincount(np.r_[rows[is_apart], columns[is_apart]], minlength=n)
    if lacking := n * (n - 1) // 2 - int(is_apart.sum()):
        one = int((partners < n - 1).argmax())
        paired = np.r_[one, columns[rows == one], rows[columns == one]]
        other = np.setdiff1d(np.arange(n), paired)[0]
        more = t", nor for {lacking - 1:,} more" if lacking > 1 else ""
        raise InputError(
            t"The list has no value for the pair {shown(names[one])}, {shown(names[other])}{more}. "
            t"Give every pair, and check the spelling of the names."
        )
    square = np.full((n, n), np.nan)
    square[rows, columns] = square[columns, rows] = values[firsts]
    return square
