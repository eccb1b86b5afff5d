"""Checking a symmetric matrix that the user supplies: square, triangular, ragged or condensed."""

import math
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from julei.compute import memory
from julei.compute.arrays import Floats, Position
from julei.data.columns.numbers import numeric
from julei.data.foreign import in_pandas
from julei.data.frame import as_frame
from julei.data.objects import is_unnamed
from julei.text.errors import InputError, counted, shown
from julei.text.tables import texts

ROUNDING = 1e-7  # Relative to the entries: as much as single precision leaves behind.
_BAND = 128


class Matrix(NamedTuple):
    condensed: Floats  # The upper triangle, row by row
    diagonal: Floats  # NaN where none was given
    names: pd.Index

    def cell(self, i: Position, j: Position) -> str:
        return f"({shown(self.names[i])}, {shown(self.names[j])})"

    def entry(self, place: Position) -> str:
        """Name the cell at a place in `condensed`."""
        n = len(self.names)
        starts = row_starts(n)
        i = int(np.searchsorted(starts, place, side="right")) - 1
        return self.cell(i, place - starts[i] + i + 1)


def row_starts(n: int) -> Any:
    """Where each row begins in a condensed matrix, and where the last one ends."""
    rows = np.arange(n)
    return rows * (2 * n - rows - 1) // 2


def squared_up(condensed: Floats, diagonal: Floats) -> Floats:
    """The whole symmetric matrix."""
    n = len(diagonal)
    square, starts = np.empty((n, n)), row_starts(n)
    for i in range(n - 1):
        square[i, i + 1 :] = condensed[starts[i] : starts[i + 1]]
    is_below = np.tri(min(n, _BAND), k=-1, dtype=bool)
    for first in range(0, n, _BAND):  # Mirrored by bands, since whole columns miss the cache.
        band = slice(first, first + _BAND)
        square[band, :first], corner = square[:first, band].T, square[band, band]
        np.copyto(corner, corner.T, where=is_below[: len(corner), : len(corner)])
    np.fill_diagonal(square, diagonal)
    return square


def as_matrix(given: Any, names: Any, usual_diagonal: float) -> Matrix:
    """A copy of the matrix, checked to be symmetric. Its entries may still be NaN or infinite."""
    if len(shape := getattr(given, "shape", ())) == 2:
        memory.require_matrix(min(shape), 20, t"Checking the matrix", t"Give its condensed form.")
    given, names, own_names = in_pandas(given), in_pandas(names), None
    if isinstance(given, pd.DataFrame):
        values, own_names = _labelled(as_frame(given))
    else:
        values = _padded(given, usual_diagonal, None if names is None else len(names))
    if values.ndim == 1:
        n = (1 + math.isqrt(1 + 8 * len(values))) // 2
        if n * (n - 1) // 2 != len(values):
            raise InputError(
                t"A condensed matrix has n(n-1)/2 entries, and no n gives {len(values):,}."
            )
    elif values.ndim != 2 or values.shape[0] != values.shape[1] or not values.size:
        size = " × ".join(map(str, values.shape)) or t"one value"
        raise InputError(t"The matrix must be square; it is {size}.")
    else:
        n = len(values)
    names = own_names if names is None else names
    index = pd.RangeIndex(n) if names is None else pd.Index(names)
    if len(index) != n:
        raise InputError(
            t"The matrix has {counted(n, 'row')}, but there are {counted(len(index), 'name')}."
        )
    if values.ndim == 1:
        return Matrix(values.copy(), np.full(n, np.nan), index)
    return _folded(values, index)


def _labelled(frame: pd.DataFrame) -> tuple[Floats, pd.Index]:
    if frame.shape[1] == len(frame) + 1 and frame.dtypes.iloc[0].kind == "O":
        frame = frame.set_index(frame.columns[0])
    for place in np.flatnonzero([dtype.kind not in "biuf" for dtype in frame.dtypes]):
        if (numbers := numeric(frame.iloc[:, place])) is None:
            raise InputError(
                t"Column {shown(frame.columns[place])} of the matrix does not hold numbers."
            )
        frame.isetitem(place, numbers.array)
    rows, columns = texts(frame.index), texts(frame.columns)
    if rows != columns and sorted(rows) == sorted(columns) and frame.index.is_unique:
        frame = frame.iloc[:, pd.Index(columns).get_indexer(rows)]
    names = frame.columns if is_unnamed(frame.index) else frame.index
    return frame.to_numpy(np.float64, na_value=np.nan), names


def _padded(given: Any, usual_diagonal: float, n: int | None) -> Floats:
    """An array of floats. Rows that grow or shrink by one are a triangle, padded here with NaN."""
    try:
        is_nested = isinstance(given, list | tuple) and len(given) and np.ndim(given[0])
        lengths = [len(row) for row in given] if is_nested else []
        if len(set(lengths)) <= 1:
            return np.asarray(given, np.float64)
        rows = [np.asarray(row, np.float64) for row in given if len(row)]
    except (TypeError, ValueError) as error:
        raise InputError(t"The matrix must hold numbers: {error}.") from None
    is_lower = lengths[0] < lengths[-1]
    steps = rows if is_lower else [row[::-1] for row in reversed(rows)]
    if [len(row) for row in steps] != list(range(1, len(rows) + 1)):
        raise InputError(
            t"The rows have the lengths {lengths[:8]}, so they form neither a square "
            t"nor a triangle."
        )
    lacks_diagonal = 0 in lengths or (
        n > len(rows) if n else not _has_diagonal(steps, usual_diagonal)
    )
    values = np.full((len(rows) + lacks_diagonal,) * 2, np.nan)
    for i, row in enumerate(steps):
        values[i + lacks_diagonal, : len(row)] = row
    return values if is_lower else values[::-1, ::-1]


def _has_diagonal(rows: list[Floats], usual_diagonal: float) -> bool:
    """Whether the last entries of a lower triangle's rows are zeros, ones or variances."""
    ends = np.array([row[-1] for row in rows])
    if not usual_diagonal or (ends <= 0).any():
        return not ends.any()
    if (ends == 1).all() or (ends > 1).any():
        return True
    if all((row**2 <= row[-1] * ends[: len(row)]).all() for row in rows):
        raise InputError(
            "The triangle could be covariances with their diagonal, or correlations without it. "
            "Give `names=`, whose number tells which."
        )
    return False


def _folded(values: Floats, names: pd.Index) -> Matrix:
    """The filled triangle. The other must be blank, all zeros, or its mirror image."""
    above = np.concatenate([row[i + 1 :] for i, row in enumerate(values)])
    below = np.concatenate([column[i + 1 :] for i, column in enumerate(values.T)])
    matrix = Matrix(above, values.diagonal().copy(), names)
    if np.array_equal(above, below) or np.isnan(below).all():
        return matrix
    if np.isnan(above).all() or not above.any():
        return matrix._replace(condensed=below)
    if not below.any():
        return matrix
    with np.errstate(invalid="ignore"):
        typical = np.median(np.abs(np.nan_to_num(above[:: len(above) // 1000 + 1])))
        agree = np.isclose(above, below, rtol=ROUNDING, atol=ROUNDING * typical, equal_nan=True)
    if not agree.all():
        place = int(agree.argmin())
        raise InputError(
            t"The matrix is not symmetric: entry {matrix.entry(place)} is {above[place]:.10g}, but "
            t"its mirror image is {below[place]:.10g}. Correct one, or give a single triangle."
        )
    return matrix._replace(condensed=above / 2 + below / 2)
