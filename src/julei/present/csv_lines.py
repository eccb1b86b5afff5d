"""The lines of a CSV file. orjson spells the numbers, many times as fast as pandas does."""

import os
import re
from collections.abc import Iterator
from itertools import groupby

import numpy as np
import orjson
import pandas as pd

from julei.compute import progress

_NUMBERS = frozenset(map(np.dtype, "fd" + np.typecodes["AllInteger"]))
_NEEDS_QUOTES = re.compile('[,"\r\n]')
_CELLS_AT_ONCE = 50_000
_END = os.linesep.encode()


def lines_of(frame: pd.DataFrame) -> Iterator[bytes]:
    """The rows in UTF-8, a block at a time. Each number has the fewest digits that give it back."""
    frame, runs, start = frame.reset_index(drop=True), [], 0
    for dtype, alike in groupby(frame.dtypes):
        stop = start + len(list(alike))
        run, start = frame.iloc[:, start:stop], stop
        runs.append(run if dtype in _NUMBERS else run.apply(_texts))
    step = max(100, _CELLS_AT_ONCE // max(1, frame.shape[1]))
    for first in range(0, len(frame), step):
        progress.report("Writing rows", first / len(frame))
        parts = (part for run in runs for part in _parts(run.iloc[first : first + step]))
        lines = list(map(b",".join, zip(*parts, strict=True)))
        if frame.shape[1] == 1:  # An empty line would be no row.
            lines = [line or b'""' for line in lines]
        yield _END.join([*lines, b""])


def _parts(run: pd.DataFrame) -> list[list[bytes]]:
    """Columns of one type as lists with an entry per row, each for one column or for several."""
    if run.iloc[:, 0].dtype in _NUMBERS and not np.isinf(values := run.to_numpy()).any():
        text = orjson.dumps(np.ascontiguousarray(values), option=orjson.OPT_SERIALIZE_NUMPY)
        text = text.replace(b"null", b"") if np.isnan(values).any() else text
        return [[row[:-2] for row in text[2:].split(b"[")]]  # Of [[1,2],[3,4]]
    return [_fields(_texts(column).tolist()) for _, column in run.items()]


def _texts(column: pd.Series) -> pd.Series:
    if isinstance(column.dtype, pd.CategoricalDtype):  # A gap would make floats of whole numbers.
        column = column.cat.codes.map(dict(enumerate(column.cat.categories.astype(str))))
    return column.astype(str).fillna("")


def _fields(cells: list[str]) -> list[bytes]:
    if _NEEDS_QUOTES.search("".join(cells)):
        cells = ['"' + x.replace('"', '""') + '"' if _NEEDS_QUOTES.search(x) else x for x in cells]
    return list(map(str.encode, cells))
