"""A sheet of an xlsx, xls or ods workbook as a grid."""

import datetime
import io
import struct
import zipfile
import zlib
from collections.abc import Collection
from functools import cache, partial
from typing import Any, NamedTuple, get_args
from xml.etree.ElementTree import ParseError
from xml.parsers.expat import ExpatError

import pandas as pd
lazy import python_calamine as calamine

from julei.data.files.cells import Cell, is_number
from julei.data.files.formats.sheet_layout import Area, layout_of
from julei.data.files.grid import Grid, head_length
from julei.data.objects import joined
from julei.text.errors import InputError, listed, shown, suggestion
from julei.text.wording import Lang, Phrase, heading, language, title

MOST_UNPACKED = 1e9  # Bytes
MOST_CELLS = 30_000_000
_DAMAGE = (zipfile.BadZipFile, zlib.error, struct.error, ParseError, ExpatError, OSError)


class Sheet(NamedTuple):
    rows: list[list[Cell]]
    merged: list[Area]
    hidden_lines: list[int]  # Only those that are not empty
    hidden_columns: list[int]


def read_sheet(raw: bytes, sheet: str | int | None, is_matrix: bool, notes: list[Phrase]) -> Sheet:
    try:
        _check_size(raw)
        book = calamine.CalamineWorkbook.from_filelike(io.BytesIO(raw))
        if sheet is None:
            visible = calamine.SheetVisibleEnum.Visible
            names = [each.name for each in book.sheets_metadata if each.visible == visible]
            own = None if is_matrix else _labelled_rows(book, names)
            name, rows = own or _first_with_numbers(book, names or book.sheet_names)
            if others := pd.Index(book.sheet_names).drop(name).tolist():
                template = "Read the sheet {name}; `sheet=` chooses among the others: {others}."
                notes.append(Phrase(template, name=shown(name), others=joined(pd.Index(others), 8)))
        else:
            rows = _rows(book, name := _named(sheet, book.sheet_names))
        merged, down, across = layout_of(raw, book, name) if rows else ([], [], [])
    except calamine.PasswordError:
        raise InputError("The workbook has a password. Save a copy without one.") from None
    except (calamine.CalamineError, *_DAMAGE) as error:
        if "Cell limit" in str(error):
            raise _too_many_cells() from None
        raise InputError(
            t"The file is not a whole workbook ({error}). It may be cut short or damaged. If it is "
            t"an archive, unpack it."
        ) from None
    lines = {
        i + 1 for span in down for i in span[: max(0, len(rows) - span.start)] if _count(rows[i])
    }
    columns = {j for span in across for j in span if j < len(rows[0]) and _is_used(rows, j)}
    return Sheet(rows, merged, sorted(lines), sorted(columns))


def sheet_grid(sheet: Sheet, blanked: set[int]) -> Grid:
    """The sheet as a grid. The `blanked` lines are emptied, so the others keep their numbers."""
    width = len(sheet.rows[0]) if sheet.rows else 0

    def shown_rows(rows: list[list[Cell]]) -> list[list[Cell]]:
        return [[""] * width if i in blanked else row for i, row in enumerate(rows, 1)]

    def below(start: int, verbatim: Collection[int], decimal: str) -> pd.DataFrame:
        merged = [area for area in sheet.merged if area[0].start >= start]
        rows = shown_rows(_unmerged(sheet.rows, merged))
        lines = pd.RangeIndex(start + 1, len(rows) + 1)
        return pd.DataFrame(rows[start:], lines, range(width), dtype=object)

    # Merged cells in the first rows are not filled, since their blanks help to find the header.
    return Grid(shown_rows(sheet.rows[: head_length(width)]), below, blanked=blanked)


def _unmerged(rows: list[list[Cell]], merged: list[Area]) -> list[list[Cell]]:
    """The rows with each merged cell's value in all of its range.

    Rows and columns with nothing of their own stay empty: they only make their neighbours larger.
    A text that is alone in its row is a footnote or a heading, and stays one cell.
    """
    filled, is_used = list(rows), cache(partial(_is_used, rows))
    for down, across in merged:
        if down.start >= len(rows) or across.start >= len(rows[0]):
            continue
        value = rows[down.start][across.start]
        if isinstance(value, str) and len(across) > 1 and _count(rows[down.start]) == 1:
            continue
        columns = [j for j in across if j < len(rows[0]) and is_used(j)]
        for i in down[: len(rows) - down.start]:
            if _count(rows[i]):
                filled[i] = row = filled[i].copy()
                for j in columns:
                    row[j] = value
    return filled


def _count(row: list[Cell]) -> int:
    return len(row) - row.count("")


def _is_used(rows: list[list[Cell]], column: int) -> bool:
    return any(row[column] != "" for row in rows)


def _check_size(raw: bytes) -> None:
    if raw.startswith(b"PK"):
        size = sum(part.file_size for part in zipfile.ZipFile(io.BytesIO(raw)).infolist())
        if size > MOST_UNPACKED:
            raise InputError(
                t"The workbook unpacks to {size / 1e9:,.1f} GB, and at most "
                t"{MOST_UNPACKED / 1e9:g} GB can be read. Save the sheet as CSV."
            )


def _too_many_cells() -> InputError:
    return InputError(
        t"The sheet spans more than {MOST_CELLS:,} cells. Delete any stray cell far from the "
        t"table, or save the sheet as CSV."
    )


def _named(sheet: str | int, names: list[str]) -> str:
    if isinstance(sheet, str) and sheet in names:
        return sheet
    if str(sheet).isdecimal() and 1 <= int(sheet) <= len(names):
        return names[int(sheet) - 1]
    raise InputError(
        t"`sheet=` takes a sheet's name, or its number from 1; got {shown(sheet)}. The sheets are "
        t"{listed(names, 20)}.{suggestion(sheet, names)}"
    )


def _labelled_rows(book: Any, names: list[str]) -> tuple[str, list[list[Cell]]] | None:
    """In a workbook that Julei wrote, the sheet of the data rows with their clusters."""
    for lang in get_args(Lang):
        with language(lang):
            first, name, column = heading("summary"), title("labels"), heading("cluster")
        if name in names and names[0] == first:
            rows = _rows(book, name)
            if rows and column in rows[0]:
                return name, rows
    return None


def _first_with_numbers(book: Any, names: list[str]) -> tuple[str, list[list[Cell]]]:
    """The first sheet with numbers, which skips covers and notes; or else the longest sheet."""
    passed = []
    for name in names:
        rows = _rows(book, name)
        if sum(any(map(is_number, row)) for row in rows[:100]) > 1:
            return name, rows
        passed.append((name, rows))
    return max(passed, key=lambda each: len(each[1]))


def _rows(book: Any, name: str) -> list[list[Cell]]:
    sheet = book.get_sheet_by_name(name, load_merged_cells=False)
    last_row, last_column = sheet.end or (0, 0)
    if (last_row + 1) * (last_column + 1) > MOST_CELLS:
        raise _too_many_cells()
    return [list(map(_cell, row)) for row in sheet.to_python(skip_empty_area=False)]


def _cell(value: Any) -> Cell:
    """A number, or else the text that a CSV file would hold."""
    if isinstance(value, float):
        return int(value) if value.is_integer() and abs(value) < 2**53 else value
    if isinstance(value, datetime.datetime):
        return value.isoformat(" ")
    return value if type(value) is int else str(value)
