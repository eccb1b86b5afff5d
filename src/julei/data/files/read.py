"""Reading a table or a matrix from a file, whatever its format."""

import csv
import re
import sys
from collections.abc import Mapping, Sequence
from os import PathLike
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd

from julei.data.files.datasets import dataset, dataset_format
from julei.data.files.delimited import text_grid
from julei.data.files.grid import shortened
from julei.data.files.names import named
from julei.data.files.source import Source, content
from julei.data.files.table import Found, find_table
from julei.data.files.triangle import squared
from julei.data.files.workbook import sheet_grid
from julei.text.errors import InputError, shown
from julei.text.wording import Phrase

_WORKBOOKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")


class _Options(NamedTuple):
    sheet: str | int | None = None
    id: str | int | None = None
    encoding: str | None = None
    sep: str | None = None
    decimal: str | None = None
    header: str | int | None = None
    keep_lines: str | int | None = None


def read(
    path: str | PathLike[str],
    *,
    sheet: str | int | None = None,
    id: str | int | None = None,
    encoding: str | None = None,
    sep: str | None = None,
    decimal: str | None = None,
    header: str | int | None = None,
    keep_lines: str | int | None = None,
) -> pd.DataFrame:
    """Read a table from a file, as its owner saved it.

    The file may be CSV, TSV or aligned text; an xlsx, xls or ods workbook; or a Parquet, SAS, SPSS
    or Stata file. Titles, units, summary rows and footnotes are skipped.

    Parameters
    ----------
    path
        The file, or - for standard input. Its format is told from its content.
    sheet
        The sheet of a workbook: its name, or its number from 1. By default, the first with numbers.
    id
        The column of row names: its name, its number from 1, several with commas between, or
        `none`. By default, the first column if it is text or a key such as a year or a depth.
    encoding
        The encoding of the text. By default, one of UTF-8, UTF-16, GBK and cp1252 is recognised.
    sep
        What separates the fields of a text file: one character, `tab` or `space`.
    decimal
        The decimal mark: a point or a comma. The other may then separate thousands.
    header
        The line that names the columns, counted from 1, or `none`.
    keep_lines
        Lines that are data, though they look like units, summaries or footnotes: 5, or 2,7-9.

    Returns
    -------
    DataFrame
        With the row names in the index. `attrs["notes"]` lists what was skipped or assumed.
    """
    notes: list[Phrase] = []
    options = _Options(sheet, id, encoding, sep, decimal, header, keep_lines)
    body, headings, set_aside, attrs = _found(path, options, False, notes)
    frame = named(body, headings and [headings[j] for j in body.columns], id, notes)
    frame.attrs = {**_stored(attrs), **_attrs(path, set_aside, notes)}
    return frame


def read_matrix(
    path: str | PathLike[str], *, usual_diagonal: float | None = None, **options: Any
) -> pd.DataFrame:
    """Read a square or triangular matrix as a square table, with NaN where it has no entries.

    The options are those of `read`. `usual_diagonal`, 0 for distances and 1 for similarities, helps
    to tell whether a triangle without labels includes its diagonal.
    """
    notes: list[Phrase] = []
    given = _Options(**options)
    found = _found(path, given, True, notes)
    frame = squared(found, given.id, usual_diagonal, notes)
    frame.attrs = _attrs(path, found.set_aside, notes)
    return frame


def _stored(attrs: Mapping[str, Any]) -> dict[str, Any]:
    """What a data set says about its columns. A Parquet file may also hold the attrs of a frame."""
    return {key: attrs[key] for key in ["codes"] if key in attrs}


def _attrs(
    path: str | PathLike[str], set_aside: Sequence[str], notes: list[Phrase]
) -> dict[str, Any]:
    attrs = {"notes": list(map(str, notes)), "set_aside_rows": shortened(list(set_aside), 20)}
    return attrs if path == "-" else {**attrs, "file": str(Path(path).expanduser().resolve())}


def _found(
    path: str | PathLike[str], options: _Options, ragged: bool, notes: list[Phrase]
) -> Found:
    sheet, id, encoding, sep, decimal, header, keep_lines = options
    if decimal not in (None, ".", ","):
        raise InputError(f"`decimal=` takes a point or a comma; got {shown(decimal)}.")
    line, kept = _header_line(header), _kept_lines(keep_lines)
    source, start = _opened(path)
    if form := dataset_format(start):
        _refuse(f"a {form} file", sheet=sheet, sep=sep, decimal=decimal, header=header)
        _refuse(f"a {form} file", keep_lines=keep_lines)
        frame = dataset(content(source), form, encoding)
        if frame.empty:
            raise InputError("The file has no rows of data.")
        body = frame.set_axis(range(frame.shape[1]), axis=1)
        body.attrs = {}  # pandas would copy them at every step.
        return Found(body, frame.columns.tolist(), attrs=frame.attrs)
    if start.startswith(_WORKBOOKS):
        _refuse("a workbook", encoding=encoding, sep=sep)
        grid = sheet_grid(content(source), sheet, notes)
    else:
        _refuse("a text file", sheet=sheet)
        try:
            grid = text_grid(source, encoding, sep, notes)
        except csv.Error as error:
            raise InputError(
                f"The text is not a table ({error}). Look for a quote left open, or give `sep=`."
            ) from None
    return find_table(grid, line, kept, decimal, id, ragged, notes)


def _header_line(header: str | int | None) -> int | None:
    """The header's line, 0 if there is no header, or None if it is to be found."""
    if header is None:
        return None
    if str(header).lower() in ("none", "false"):
        return 0
    if not str(header).isdecimal() or not int(header):
        raise InputError(f"`header=` takes a line counted from 1, or none; got {shown(header)}.")
    return int(header)


def _kept_lines(keep_lines: str | int | None) -> list[range]:
    spans = []
    for part in [] if keep_lines is None else re.split("[,，]", str(keep_lines)):
        found = re.fullmatch(r"\s*([1-9]\d*)(?:-(\d+))?\s*", part)
        if not found or not (span := range(int(found[1]), int(found[2] or found[1]) + 1)):
            raise InputError(
                f"`keep_lines=` takes lines counted from 1, as 5 or 2,7-9; got {shown(keep_lines)}."
            )
        spans.append(span)
    return spans


def _opened(path: str | PathLike[str]) -> tuple[Source, bytes]:
    """The file, or its bytes if it can be read only once; and the bytes that tell its format."""
    if not isinstance(path, str | PathLike):
        raise InputError(f"path must name a file; got a {type(path).__name__}.")
    try:
        file = Path(path).expanduser()
        is_stream = path == "-" or not file.is_file()
        read_once = sys.stdin.buffer.read if path == "-" else file.read_bytes
        source = read_once() if is_stream else file
        start = content(source, 64)
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from None
    if not start:
        raise InputError("The file is empty.")
    return source, start


def _refuse(what: str, **options: object) -> None:
    for name, value in options.items():
        if value is not None:
            raise InputError(f"`{name}=` does not apply to {what}.")
