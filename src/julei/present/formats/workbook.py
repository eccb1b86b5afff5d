"""The workbook: a summary, and each table on a sheet of its own, with every digit kept."""

import datetime as dt
import io
import math
import re
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from numbers import Real
from typing import BinaryIO

import numpy as np
import pandas as pd
from rich.cells import cell_len
from xlsxwriter import Workbook
from xlsxwriter.format import Format
from xlsxwriter.worksheet import Worksheet

from julei.compute import progress
from julei.compute.threads import Job
from julei.partition.cuttable import Cuttable
from julei.present.analysis import Analysis
from julei.present.handout import Handout
from julei.present.panel import transitions_within
from julei.text.errors import InputError
from julei.text.tables import (
    MARK,
    columns_of,
    decimals_for,
    headings,
    is_p_value,
    number_text,
    sentences_of,
    suffixes_of,
    worded_index,
)
from julei.text.wording import heading, title
lazy from julei.present.figures import Drawing, drawing_of
lazy from julei.present.formats.picture import write_figure

MOST_ROWS, MOST_COLUMNS = 1_048_575, 16_384  # Of a sheet, below its headings
_LONG = 10**15  # Excel would round an identifier this large, so it is written as text.
_EARLIEST = dt.datetime(1900, 3, 1)  # Excel has no dates before 1900, and gives 1900 a leap day.


def write_workbook(analysis: Analysis, stream: BinaryIO) -> None:
    handout = Handout(analysis)
    analysis, tables = handout.analysis, handout.sheets()
    for key, table in tables.items():
        if table.shape[1] >= MOST_COLUMNS:
            raise InputError(
                t"The table {title(key)!r} has {table.shape[1]:,} columns, and a sheet holds "
                t"{MOST_COLUMNS:,}. Write a .csv file instead."
            )
    lines = [*analysis.summary(), *handout.notes, *handout.reading]
    if analysis.advice and not analysis.follows_advice:
        lines += analysis.advice.summary()
    job = analysis.result.job if isinstance(analysis.result, Cuttable) else Job()
    with job.running(), _book(stream) as book:
        sheets = _Sheets(book)
        sheets.add_summary([*map(str, lines), analysis.command or ""])
        if transitions_within(analysis.result):
            sheets.add_picture(heading("transitions"), drawing_of(analysis, "transitions"))
        for key, table in tables.items():
            for start in range(0, max(1, len(table)), MOST_ROWS):
                sheets.add_table(title(key), table.iloc[start : start + MOST_ROWS])


@contextmanager
def _book(stream: BinaryIO) -> Iterator[Workbook]:
    """Unlike XlsxWriter's own `with`, this zips nothing after an error or Ctrl-C."""
    zipped = _Memory()  # On a full disk, a zip file would fail again during garbage collection.
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        options = {"constant_memory": True, "use_zip64": True, "tmpdir": folder}
        book = Workbook(zipped, options)
        try:
            yield book
            book.close()
        finally:
            # Left open, a sheet's temporary files would write again when garbage-collected.
            for sheet in book.worksheets():
                for file in (sheet.row_data_fh, sheet.fh):
                    with suppress(OSError):
                        file.close()
    stream.write(zipped.getvalue())


class _Memory(io.BytesIO):
    def close(self) -> None:
        """Stay open: an abandoned zip file still writes to this when it is garbage-collected."""


class _Sheets:
    def __init__(self, book: Workbook) -> None:
        self.book = book
        self.bold = book.add_format({"bold": True})
        self.heads = [
            book.add_format({"bold": True, "top": 2, "bottom": 1, "align": side})
            for side in ("left", "right")
        ]
        self.date = book.add_format({"num_format": "yyyy-mm-dd"})
        self.time = book.add_format({"num_format": "yyyy-mm-dd hh:mm:ss"})
        self.text = book.add_format({"num_format": "@"})  # It stays text when the cell is edited.

    def add_summary(self, lines: list[str]) -> None:
        sheet = self._new(heading("summary"))
        sheet.set_column(0, 0, 120)
        for row, line in enumerate(lines):
            _write_text(sheet, row, 0, line, self.text if row else self.bold)

    def add_picture(self, name: str, draw: Drawing) -> None:
        picture = io.BytesIO()
        write_figure(draw, "png", picture)
        self._new(name).insert_image(
            0, 0, "figure.png", {"image_data": picture, "description": name}
        )

    def add_table(self, name: str, table: pd.DataFrame) -> None:
        sheet, titles = self._new(name), headings(table)
        values = [column.tolist() for _, column in table.items()]
        styles = [self._style(key, table, column) for key, column in table.items()]
        if titles[0]:
            values, styles = [worded_index(table).tolist(), *values], [None, *styles]
        for place, column in enumerate(columns_of(table.iloc[:100])):
            width = max(map(cell_len, [column.heading, *column.cells]))
            sheet.set_column(place, place, min(max(width + 3, 9), 100))
            _write_text(sheet, 0, place, column.heading, self.heads[column.is_number])
        sheet.freeze_panes(1, 1)
        suffixed = {
            (row + 1, place + bool(titles[0])): self._suffixed(table, suffix)
            for (row, place), suffix in suffixes_of(table).items()
        }
        for row, cells in enumerate(zip(*values, strict=True), 1):
            if row % 64 == 1:
                progress.report(t"Writing a sheet", row / len(table))
            for place, value in enumerate(cells):
                kind = type(value)
                if (kind is float and math.isfinite(value)) or (kind is int and abs(value) < _LONG):
                    style = suffixed.get((row, place), styles[place]) if suffixed else styles[place]
                    sheet.write_number(row, place, value, style)
                elif kind is str:
                    _write_text(sheet, row, place, value, self.text)
                elif kind is float and not table.attrs.get("headed_by_user"):
                    _write_text(sheet, row, place, number_text(value), self.text)
                else:
                    self._write(sheet, row, place, value)
        for row, sentence in enumerate(sentences_of(table), len(table) + 2):
            _write_text(sheet, row, 0, str(sentence), self.text)

    def _suffixed(self, table: pd.DataFrame, suffix: str) -> Format:
        """A step's star or bracket goes in the cell's format, so that its value stays a number."""
        decimals = decimals_for("", table)
        digits = "General" if decimals is None else f"0.{'0' * decimals}".rstrip(".")
        marked = {"bold": True, "bg_color": "#FFF2B3"} if suffix.endswith(MARK) else {}
        return self.book.add_format({"num_format": f'{digits}"{suffix}"', **marked})

    def _new(self, wanted: str) -> Worksheet:
        """A sheet with a unique name. Excel ignores case when it compares names."""
        stem = name = sheet_name(wanted)
        taken, number = {sheet.name.casefold() for sheet in self.book.worksheets()}, 1
        while name.casefold() in taken:
            name = f"{stem} ({(number := number + 1)})"
        return self.book.add_worksheet(name)

    def _style(self, key: str, table: pd.DataFrame, column: pd.Series) -> Format | None:
        """Four decimals, unless that would hide small values or lengthen short ones."""
        if column.dtype.kind != "f":
            return None
        if is_p_value(key, table):
            return self.book.add_format({"num_format": '[<0.001]"<0.001";0.000'})
        decimals, values = decimals_for(key, table), column.iloc[:1000].dropna().abs()
        if decimals is None and 0.1 <= values.max() < 1e10 and (values != values.round(4)).any():
            decimals = 4
        return self.book.add_format({"num_format": f"0.{'0' * decimals}"}) if decimals else None

    def _write(self, sheet: Worksheet, row: int, place: int, value: object) -> None:
        if pd.isna(value) is True:
            return
        if isinstance(value, bool | np.bool_):
            sheet.write_boolean(row, place, bool(value))
        elif isinstance(value, Real) and abs(float(value)) < _LONG:
            sheet.write_number(row, place, value)
        elif isinstance(value, dt.datetime) and value.tzinfo is None and value >= _EARLIEST:
            is_day = value.time() == dt.time()
            sheet.write_datetime(row, place, value, self.date if is_day else self.time)
        else:
            _write_text(sheet, row, place, str(value), self.text)


def sheet_name(wanted: str) -> str:
    """The nearest name that Excel allows, with room left for a number such as " (2)"."""
    name = re.sub(r"[\[\]:*?/\\\x00-\x1f]", " ", wanted)
    name = name.encode("utf-16-le")[: 2 * 26].decode("utf-16-le", "ignore").strip("' ")
    return f"{name} table" if name.casefold() == "history" else name or "Table"


def _write_text(sheet: Worksheet, row: int, place: int, text: str, style: Format) -> None:
    if text.startswith("<r>"):  # XlsxWriter would copy this into the file as markup.
        sheet.write_rich_string(row, place, "<", "r", text[2:], style)
    elif text:
        sheet.write_string(row, place, text, style)
