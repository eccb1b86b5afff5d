"""Reading a table or a matrix from a file, whatever its format."""

import csv
import re
import sys
from collections.abc import Sequence
from os import PathLike
from pathlib import Path
from string.templatelib import Template
from typing import Any, NamedTuple, Self

import pandas as pd

from julei.compute.warning_filters import own_warning_filters
from julei.data.checks.missing_codes import missing_codes, with_missing
from julei.data.files.answers import Orders, with_order
from julei.data.files.formats.datasets import dataset, dataset_format
from julei.data.files.formats.delimited import text_grid
from julei.data.files.formats.separator import fields_of_any_length
from julei.data.files.formats.source import Source, as_utf8_text, content, unreadable
from julei.data.files.grid import Choices, is_among, line_names, lines_to_skip, shortened
from julei.data.files.layout.names import named
from julei.data.files.layout.table import Found, find_table
from julei.data.selection import Codes, Where
from julei.text.errors import InputError, shown
from julei.text.wording import Phrase
lazy from julei.data.files.formats.phylip import phylip
lazy from julei.data.files.formats.workbook import read_sheet
lazy from julei.data.files.layout.hidden import visible_table
lazy from julei.data.files.layout.pairs import from_pairs
lazy from julei.data.files.layout.triangle import squared
lazy from julei.data.files.where import rows_where

_WORKBOOKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_EVERY_LINE = [range(1, sys.maxsize)]


class _Options(NamedTuple):
    sheet: str | int | None = None
    id: str | int | None = None
    encoding: str | None = None
    sep: str | None = None
    decimal: str | None = None
    header: str | int | None = None
    keep_lines: str | int | None = None
    skip_lines: str | int | None = None
    hidden: bool = False
    na: Codes = None
    order: Orders = None
    where: Where = None


class _Note(str):
    """A note as text, which `to_parquet` can store. `str` words it in the current language."""

    def __init__(self, phrase: Phrase) -> None:
        self.phrase = phrase

    def __str__(self) -> str:
        return str(self.phrase)

    def __deepcopy__(self, memo: object) -> Self:  # pandas copies `attrs` at every step.
        return self

    def __reduce__(self) -> tuple[Any, ...]:  # So that a pickled table loads without Julei
        return str, (str(self),)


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
    skip_lines: str | int | None = None,
    hidden: bool = False,
    na: Codes = None,
    order: Orders = None,
    where: Where = None,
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
        Lines that are data, though they look like units, summaries or footnotes: 5, 2,7-9 or `all`.
    skip_lines
        Lines to skip: 5, or 2,7-9.
    hidden
        Also read the rows and columns that a workbook hides, or that its filter leaves out.
    na
        The numbers or words that mean missing, such as -999 or -999,ND. With `none`, no
        other number is taken for such a code.
    order
        Text answers from lowest to highest, such as low,medium,high; or several such lists. A
        column whose answers are all in one list becomes ordinal.
    where
        Keep only the rows that meet a condition, such as year=2023, city=Rome,Paris or 'age>=18'.
        The signs are = != < <= > >=. With several conditions, a row must meet them all.

    Returns
    -------
    DataFrame
        With the row names in the index. `attrs["notes"]` lists what was skipped or assumed.
    """
    notes: list[Phrase] = []
    missing = missing_codes(na)
    options = _Options(
        sheet, id, encoding, sep, decimal, header, keep_lines, skip_lines, hidden, missing.words
    )
    source = _opened(path)
    with own_warning_filters(), fields_of_any_length():
        found = _found(source, options, False, notes)
        body, headings, attrs = found.body, found.headings, dict(found.attrs)
        frame = named(body, headings and [headings[j] for j in body.columns], id, notes)
        attrs |= frame.attrs
        frame = with_order(with_missing(frame, missing, attrs.get("codes", {})), order)
        if unread := _unread_columns(frame, found):
            attrs["unread_columns"] = unread
    if missing.is_complete:
        attrs["has_no_codes"] = True
    if keep_lines is not None:
        attrs["keeps_totals"] = True
    frame.attrs = attrs | _attrs(path, found.set_aside, notes)
    return frame if where is None else rows_where(frame, where, may_name_rows=id is None)


def read_matrix(
    path: str | PathLike[str], *, usual_diagonal: float | None = None, **options: Any
) -> pd.DataFrame:
    """Read a matrix as a square table, with NaN where it has no entries.

    It may be a square, a triangle, PHYLIP's format or a list of pairs. The options are those of
    `read`. `usual_diagonal`, 0 for distances and 1 for similarities, helps to tell whether a
    triangle without labels includes its diagonal.
    """
    notes: list[Phrase] = []
    given = _Options(**options)
    _refuse(t"a matrix", order=given.order, where=given.where)
    missing = missing_codes(given.na)
    source = _opened(path)
    with own_warning_filters(), fields_of_any_length():
        frame, set_aside = _matrix(source, given._replace(na=missing.words), usual_diagonal, notes)
        frame = with_missing(frame, missing, {})
    frame.attrs = _attrs(path, set_aside, notes)
    return frame


def _matrix(
    source: Source, options: _Options, usual_diagonal: float | None, notes: list[Phrase]
) -> tuple[pd.DataFrame, Sequence[str]]:
    """The matrix, and the rows that were set aside."""
    may_be_phylip = (options.sheet, options.header, options.id) == (None, None, None)
    if may_be_phylip and options.decimal != "," and _is_text(source):
        source = as_utf8_text(source, options.encoding, notes)
        options = options._replace(encoding="utf-8" if isinstance(source, bytes) else None)
        skipped = _lines("skip_lines", options.skip_lines)
        if (frame := phylip(source, skipped, usual_diagonal)) is not None:
            return frame, []
    found = _found(source, options, True, notes)
    if found.doubts:
        raise InputError(next(iter(found.doubts.values())))
    if (frame := from_pairs(found)) is not None:
        notes.append(Phrase("Read a list of pairs."))
        return frame, found.set_aside
    return squared(found, options.id, usual_diagonal, notes), found.set_aside


def _unread_columns(frame: pd.DataFrame, found: Found) -> dict[Any, str]:
    """The error to raise for each column whose decimal mark is unclear, if it is ever used."""
    texts = frame.select_dtypes("str") if found.doubts else frame.iloc[:0, :0]
    return {
        name: str(Phrase(t"In column {shown(name)}, {doubt}"))
        for j, doubt in found.doubts.items()
        for name, column in texts.items()
        if column.count() and column.dropna().isin(found.body[j]).all()
    }


def _attrs(
    path: str | PathLike[str], set_aside: Sequence[str], notes: list[Phrase]
) -> dict[str, Any]:
    attrs = {"notes": list(map(_Note, notes)), "set_aside_rows": shortened(list(set_aside), 20)}
    return attrs if path == "-" else {**attrs, "file": str(Path(path).expanduser().resolve())}


def _is_text(source: Source) -> bool:
    start = content(source, 64)
    return not (dataset_format(start) or start.startswith(_WORKBOOKS))


def _found(source: Source, options: _Options, ragged: bool, notes: list[Phrase]) -> Found:
    sheet, encoding, sep, decimal = options.sheet, options.encoding, options.sep, options.decimal
    if decimal not in (None, ".", ","):
        raise InputError(t"`decimal=` takes a point or a comma; got {shown(decimal)}.")
    keeps_all = str(options.keep_lines).lower() == "all"
    kept = [] if keeps_all else _lines("keep_lines", options.keep_lines)
    skipped, header = _lines("skip_lines", options.skip_lines), _header_line(options.header)
    for line in [header or 0, *(span.start for span in kept + skipped)]:
        if is_among(line, skipped) and (line == header or is_among(line, kept)):
            other = "`header=`" if line == header else "`keep_lines=`"
            raise InputError(t"Line {line:,} is in both `skip_lines=` and {other}. Choose one.")
    words = missing_codes(options.na).words
    choices = Choices(
        header, _EVERY_LINE if keeps_all else kept, decimal, options.id, words, ragged
    )

    if form := dataset_format(content(source, 64)):
        what = t"a {form} file"
        _refuse(what, sheet=sheet, sep=sep, decimal=decimal, header=options.header)
        _refuse(what, keep_lines=kept or None)
        return _dataset(dataset(content(source), form, encoding), skipped)
    if not _is_text(source):
        _refuse(t"a workbook", encoding=encoding, sep=sep)
        cells = read_sheet(content(source), sheet, ragged, notes)
        blanked = lines_to_skip(skipped, len(cells.rows))
        found = visible_table(cells, blanked, options.hidden, choices, notes)
    else:
        _refuse(t"a text file", sheet=sheet)
        try:
            grid = text_grid(as_utf8_text(source, encoding, notes), sep, skipped)
        except csv.Error as error:
            raise InputError(
                t"The text is not a table ({error}). Look for a quote left open, or give `sep=`."
            ) from None
        found, blanked = find_table(grid, choices, notes), set(grid.blanked)
    return found._replace(set_aside=[*found.set_aside, *line_names(sorted(blanked))])


def _dataset(frame: pd.DataFrame, skipped: list[range]) -> Found:
    """A Parquet, SAS, SPSS or Stata table. Its rows, counted from 1, serve as its lines."""
    # A Parquet file may also hold the attrs of the frame that was saved, which no longer apply.
    attrs = {key: frame.attrs[key] for key in ("codes", "dictionary") if key in frame.attrs}
    body = frame.set_axis(range(frame.shape[1]), axis=1).set_axis(range(1, len(frame) + 1))
    body.attrs = {}  # pandas would copy them at every step.
    if lines := sorted(lines_to_skip(skipped, len(body))):
        body = body.drop(lines)
    if body.empty:
        raise InputError("The file has no rows of data.")
    return Found(body, frame.columns.tolist(), line_names(lines), attrs)


def _header_line(header: str | int | None) -> int | None:
    """The header's line, 0 if there is no header, or None if it is to be found."""
    if header is None:
        return None
    if str(header).lower() in ("none", "false"):
        return 0
    if not str(header).isdecimal() or not int(header):
        raise InputError(t"`header=` takes a line counted from 1, or none; got {shown(header)}.")
    return int(header)


def _lines(argument: str, given: str | int | None) -> list[range]:
    spans = []
    for part in [] if given is None else re.split("[,，]", str(given).strip("[]()")):
        found = re.fullmatch(r"\s*([1-9]\d*)(?:-(\d+))?\s*", part)
        if not found or not (span := range(int(found[1]), int(found[2] or found[1]) + 1)):
            raise InputError(
                t"`{argument}=` takes lines counted from 1, as 5 or 2,7-9; got {shown(given)}."
            )
        spans.append(span)
    return spans


def _opened(path: str | PathLike[str]) -> Source:
    """The file, or its bytes if it can be read only once."""
    if not isinstance(path, str | PathLike):
        raise InputError(t"path must name a file; got a {type(path).__name__}.")
    try:
        file = Path(path).expanduser()
        is_stream = path == "-" or not file.is_file()
        read_once = sys.stdin.buffer.read if path == "-" else file.read_bytes
        source = read_once() if is_stream else file
        start = content(source, 64)
    except OSError as error:
        raise unreadable(path, error) from None
    if not start:
        raise InputError("The file is empty.")
    return source


def _refuse(what: Template, **options: object) -> None:
    for name, value in options.items():
        if value is not None:
            raise InputError(t"`{name}=` does not apply to {what}.")
