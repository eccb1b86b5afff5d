"""The lines of a CSV file. orjson formats the numbers, many times as fast as pandas does."""

import os
import re
from collections.abc import Iterator
from itertools import groupby
from numbers import Number

import numpy as np
import orjson
import pandas as pd

from julei.compute import progress
from julei.data.files.words import FORMULA

_NUMBERS = frozenset(map(np.dtype, "fd" + np.typecodes["AllInteger"]))
_NEEDS_QUOTES = re.compile('[,"\r\n]')
_CELLS_AT_ONCE = 50_000
_END = os.linesep.encode()


def headings_of(columns: pd.Index) -> bytes:
    """A line for each level of the names."""
    levels = (pd.Series(columns.get_level_values(level)) for level in range(columns.nlevels))
    return _ended([b",".join(_fields(_texts(level))) for level in levels])


def lines_of(frame: pd.DataFrame) -> Iterator[bytes]:
    """The rows in UTF-8, a batch at a time. Each number has its shortest exact form."""
    frame, runs, start = frame.reset_index(drop=True), [], 0
    for dtype, alike in groupby(frame.dtypes):
        stop = start + len(list(alike))
        run, start = frame.iloc[:, start:stop], stop
        runs.append(run if dtype in _NUMBERS else run.apply(_texts))
    step = max(100, _CELLS_AT_ONCE // max(1, frame.shape[1]))
    for first in range(0, len(frame), step):
        progress.report(t"Writing rows", first / len(frame))
        parts = (part for run in runs for part in _parts(run.iloc[first : first + step]))
        yield _ended(list(map(b",".join, zip(*parts, strict=True))))


def fields_of(column: pd.Series) -> list[bytes]:
    """Each cell of a column as it stands in a line."""
    return _fields(_texts(column))


def _ended(lines: list[bytes]) -> bytes:
    if not all(lines):  # Readers would skip an empty line.
        lines = [line or b'""' for line in lines]
    return _END.join([*lines, b""])


def _parts(run: pd.DataFrame) -> list[list[bytes]]:
    """Columns of one type, as lists with an entry per row. Finite numbers share a single list."""
    if run.iloc[:, 0].dtype not in _NUMBERS:
        return [_fields(column) for _, column in run.items()]
    if np.isinf(values := run.to_numpy()).any():  # JSON has no infinity.
        return [_fields(_texts(column)) for _, column in run.items()]
    text = orjson.dumps(np.ascontiguousarray(values), option=orjson.OPT_SERIALIZE_NUMPY)
    text = text.replace(b"null", b"") if np.isnan(values).any() else text
    return [[row[:-2] for row in text[2:].split(b"[")]]  # The rows of [[1,2],[3,4]]


def _texts(column: pd.Series) -> pd.Series:
    """Each cell as text that cannot run as a formula. A missing value is empty."""
    if isinstance(column.dtype, pd.CategoricalDtype):
        column = column.cat.codes.map(_texts(pd.Series(column.cat.categories)))
    elif _may_hold_formulas(column):
        column = column.astype(object).map(_without_formula, na_action="ignore")
    return column.astype(str).fillna("")


def _may_hold_formulas(column: pd.Series) -> bool:
    if isinstance(column.dtype, pd.StringDtype):
        return column.str.match("[^0-9A-Za-z]*[-+=@]").any()
    return column.dtype.kind in "OSU"


def _without_formula(value: object) -> str:
    text = str(value)
    return f"'{text}" if FORMULA.match(text) and not isinstance(value, Number) else text


def _fields(texts: pd.Series) -> list[bytes]:
    cells = texts.tolist()
    if _NEEDS_QUOTES.search("".join(cells)):
        cells = ['"' + x.replace('"', '""') + '"' if _NEEDS_QUOTES.search(x) else x for x in cells]
    return list(map(str.encode, cells))
