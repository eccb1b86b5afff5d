"""A matrix in a file as a square table. It may be whole or a triangle, with labels or without."""

import numpy as np
import pandas as pd

from julei.compute.arrays import Floats
from julei.data.columns.numbers import numeric
from julei.data.files.cells import tidy
from julei.data.files.layout.table import Found
from julei.data.matrix import as_matrix
from julei.text.errors import InputError, counted, shown
from julei.text.wording import Phrase


def squared(
    found: Found, id: str | int | None, usual_diagonal: float | None, notes: list[Phrase]
) -> pd.DataFrame:
    body, across = found.body, [name for name in found.headings or [] if name]
    body = body.loc[:, body.notna().any()]
    if not across and _is_numbered(body):
        body, across = body.iloc[1:], _names(body.iloc[0].dropna())
    down = _names(body.iloc[:, 0]) if _has_labels(body, across, id) else []
    values = _values(body.iloc[:, 1:] if down else body, down)

    rows = [_trimmed(row) for row in values]
    lengths = [len(row) for row in rows]
    steps = set(np.diff(lengths).tolist()) or {1}
    if steps in ({1}, {-1}) and min(lengths) <= 1:
        is_lower = steps == {1}
        has_diagonal = min(lengths) == 1 and _has_diagonal(rows, down, across, usual_diagonal)
        values = triangle([row for row in rows if len(row)], is_lower, has_diagonal)
        if len(values) > len(rows):
            notes.append(Phrase("Read a triangle without its diagonal."))
            if down:  # The one name that has no row is in the header.
                down = [across[-len(down)], *down] if is_lower else [*down, across[-1]]
                across = down
    elif fault := _misfit(values, lengths, body.index.tolist(), down):
        raise fault
    elif values.shape[0] != values.shape[1]:
        raise InputError(
            t"The file holds {counted(len(rows), 'row')} of up to "
            t"{counted(values.shape[1], 'number')}, which form neither a square nor a triangle. "
            t"If a label was taken for a number, give `id=` or `header=`."
        )
    n = len(values)
    if not down and across and len(across) != n:
        raise InputError(t"The matrix has {counted(n, 'row')}, but {len(across):,} are named.")
    index = pd.Index(down or across) if down or across else pd.RangeIndex(n)
    is_reordered = sorted(across[-n:]) == sorted(down) != [] and values.shape == (len(rows),) * 2
    return pd.DataFrame(values, index, across[-n:] if is_reordered else index)


def row_lengths(n: int) -> list[list[int]]:
    """The possible lengths of n rows: in a square, and in either triangle ± its diagonal."""
    lower = [list(range(n)), list(range(1, n + 1))]
    return [[n] * n, *lower, *(lengths[::-1] for lengths in lower)]


def faulty_line(lines: list[int], names: list[str], lengths: list[int]) -> InputError | None:
    """The error for the first row that breaks the shape of most rows, if most have one."""
    shapes = np.array(row_lengths(len(lengths)))
    shape = shapes[(shapes == lengths).sum(axis=1).argmax()]
    wrong = np.flatnonzero(shape != lengths)
    if not 0 < 2 * len(wrong) < len(lengths):
        return None
    i = wrong[0]
    name = t" ({shown(names[i])})" if names else ""
    form = t"a square matrix" if shape[0] == shape[-1] else t"a triangle"
    return InputError(
        t"Line {lines[i]:,}{name} has {counted(lengths[i], 'number')}, but this row of {form} "
        t"needs {shape[i]:,}. Correct that line."
    )


def _misfit(
    values: Floats, lengths: list[int], lines: list[int], down: list[str]
) -> InputError | None:
    """The error for a faulty row, if any. A square may have a blank diagonal and symmetric gaps."""
    is_blank = np.isnan(values)
    if values.shape[0] == values.shape[1]:
        if (is_blank == is_blank.T).all():
            return None
        if is_blank.diagonal().all() and max(lengths) == len(lengths):
            lengths = [lengths[0] + 1, *lengths[1:-1], lengths[-1] + 1]
    return faulty_line(lines, down, lengths)


def _names(cells: pd.Series) -> list[str]:
    return list(map(tidy, cells.tolist()))


def _is_numbered(body: pd.DataFrame) -> bool:
    """Whether the first row holds numbers that label the columns: one for each row below."""
    first, labels = _names(body.iloc[0].dropna()), _names(body.iloc[1:, 0])
    counting = [[str(j + start) for j in range(len(labels))] for start in (0, 1)]
    return len(first) > 1 and first in (labels, *counting)


def _has_labels(body: pd.DataFrame, across: list[str], id: str | int | None) -> bool:
    if id is not None:
        if str(id).lower() not in ("none", "false", "1", *map(str.lower, across[:1])):
            raise InputError(t"A matrix has its labels first: `id=` takes 1 or none; got {id}.")
        return str(id).lower() not in ("none", "false")
    first = body.iloc[:, 0]
    if numeric(first) is None:
        return True
    labels = _names(first)
    if not across:
        return body.shape[1] == len(body) + 1 and bool((first.diff().iloc[1:] == 1).all())
    is_among_headings = set(labels[1:-1] or labels) <= set(across) and first.is_unique
    has_bare_label = 1 in (body.iloc[0].count(), body.iloc[-1].count())
    return body.shape[1] > len(body) or (is_among_headings and has_bare_label and len(body) > 2)


def _values(body: pd.DataFrame, down: list[str]) -> Floats:
    body = body.set_axis(down or body.index).rename(columns=lambda place: place + 1)
    for place in body.columns[[dtype.kind not in "iuf" for dtype in body.dtypes]]:
        if (numbers := numeric(body[place])) is None:
            cell = next(cell for cell in body[place] if isinstance(cell, str))
            raise InputError(
                t"A matrix holds only numbers, but column {place} has {shown(cell)}. If that is "
                t"a label, check `header=`."
            )
        body[place] = numbers.array
    return body.to_numpy(float, na_value=np.nan)


def _trimmed(row: Floats) -> Floats:
    present = np.flatnonzero(~np.isnan(row))
    return row[present[0] : present[-1] + 1] if len(present) else row[:0]


def _has_diagonal(
    rows: list[Floats], down: list[str], across: list[str], usual_diagonal: float | None
) -> bool:
    """Whether a triangle includes its diagonal, judging by its labels or else by its numbers."""
    count = len(rows)
    if down:
        is_lower = len(rows[0]) == 1
        own, shifted = (
            (down[:-1], across[1 - count :]) if is_lower else (down[1:], across[-count:-1])
        )
        return len(across) < count or own != shifted or down == across[-count:]
    if across:
        return len(across) == count
    if usual_diagonal is None:
        usual_diagonal = float(min(rows, key=len)[0] == 1 and max(map(np.nanmax, rows)) <= 1)
    try:
        return count > 1 and len(as_matrix(rows, None, usual_diagonal).names) == count
    except InputError:  # Both readings fit. Give advice that suits a file.
        raise InputError(
            t"The triangle may hold the covariances of {count} variables, or the correlations of "
            t"{count + 1} without their diagonal. Add a first line that names the variables."
        ) from None


def triangle(rows: list[Floats], is_lower: bool, has_diagonal: bool) -> Floats:
    n = len(rows) + (not has_diagonal)
    values = np.full((n, n), np.nan)
    for i, row in enumerate(rows):
        if is_lower:
            values[n - len(rows) + i, : len(row)] = row
        else:
            values[i, n - len(row) :] = row
    return values
