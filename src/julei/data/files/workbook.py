"""A sheet of an xlsx, xls or ods workbook as a grid."""

import datetime
import io
import zipfile
from collections.abc import Collection
from typing import Any

import pandas as pd

from julei.data.files.cells import Cell, is_number
from julei.data.files.grid import Grid, head_length
from julei.data.objects import joined
from julei.text.errors import InputError, listed, shown, suggestion
from julei.text.wording import Phrase

MOST_UNPACKED = 1e9  # Bytes
MOST_CELLS = 30_000_000


def sheet_grid(raw: bytes, sheet: str | int | None, notes: list[Phrase]) -> Grid:
    import python_calamine as calamine

    try:
        _check_size(raw)
        book = calamine.CalamineWorkbook.from_filelike(io.BytesIO(raw))
        if sheet is None:
            visible = calamine.SheetVisibleEnum.Visible
            names = [each.name for each in book.sheets_metadata if each.visible == visible]
            name, rows = _first_with_numbers(book, names or book.sheet_names)
            if others := pd.Index(book.sheet_names).drop(name).tolist():
                template = "Read the sheet {name}; `sheet=` chooses among the others: {others}."
                notes.append(Phrase(template, name=shown(name), others=joined(pd.Index(others), 8)))
        else:
            rows = _rows(book, _named(sheet, book.sheet_names))
    except calamine.PasswordError:
        raise InputError("The workbook has a password. Save a copy without one.") from None
    except (calamine.CalamineError, zipfile.BadZipFile, OSError) as error:
        if "Cell limit" in str(error):
            raise _too_many_cells() from None
        raise InputError(
            f"The file is not a whole workbook ({error}). It may be cut short or damaged. If it is "
            "an archive, unpack it."
        ) from None

    def below(start: int, verbatim: Collection[int], decimal: str) -> pd.DataFrame:
        lines = pd.RangeIndex(start + 1, len(rows) + 1)
        return pd.DataFrame(rows[start:], lines, range(len(rows[0])), dtype=object)

    return Grid(rows[: head_length(len(rows[0]))] if rows else [], below)


def _check_size(raw: bytes) -> None:
    if raw.startswith(b"PK"):
        size = sum(part.file_size for part in zipfile.ZipFile(io.BytesIO(raw)).infolist())
        if size > MOST_UNPACKED:
            raise InputError(
                f"The workbook unpacks to {size / 1e9:,.1f} GB, and at most "
                f"{MOST_UNPACKED / 1e9:g} GB can be read. Save the sheet as CSV."
            )


def _too_many_cells() -> InputError:
    return InputError(
        f"The sheet spans more than {MOST_CELLS:,} cells. Delete any stray cell far from the "
        "table, or save the sheet as CSV."
    )


def _named(sheet: str | int, names: list[str]) -> str:
    if isinstance(sheet, str) and sheet in names:
        return sheet
    if str(sheet).isdecimal() and 1 <= int(sheet) <= len(names):
        return names[int(sheet) - 1]
    raise InputError(
        f"`sheet=` takes a sheet's name, or its number from 1; got {shown(sheet)}. The sheets are "
        f"{listed(names, 20)}.{suggestion(sheet, names)}"
    )


def _first_with_numbers(book: Any, names: list[str]) -> tuple[str, list[list[Cell]]]:
    """Covers and pages of notes are passed over. Failing numbers, the longest sheet is taken."""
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
