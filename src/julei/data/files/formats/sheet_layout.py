"""Which cells of a sheet are merged, and which rows and columns are hidden.

calamine reads the values, but tells nothing of hidden cells, nor of merged ones in ods.
"""

import io
import posixpath
import re
import struct
import zipfile
from collections.abc import Iterator
from typing import Any, NamedTuple
from xml.etree import ElementTree
from xml.parsers import expat

lazy import olefile

Area = tuple[range, range]  # Rows and columns, from 0

_HIDDEN = re.compile(rb"""hidden=["'](?:1|true)""")
_MERGED = re.compile(rb"""mergeCell\s[^>]*?ref=["']([A-Z]+)(\d+):([A-Z]+)(\d+)""")
_ATTRIBUTE = re.compile(rb"""(\w+)=["']([^"']*)""")
# The types of record in an xls file. A record is its type, its length and its content.
_SHEET, _ROW, _COLUMNS, _END = 0x85, 0x208, 0x7D, 0x0A


class Layout(NamedTuple):
    merged: list[Area]
    hidden_rows: list[range]
    hidden_columns: list[range]


def layout_of(raw: bytes, book: Any, name: str) -> Layout:
    """The layout of the named sheet. `book` is the workbook in `raw`, opened by calamine."""
    if not raw.startswith(b"PK"):
        return Layout(_merged(book, name), *_hidden_in_xls(raw, book.sheet_names.index(name)))
    archive = zipfile.ZipFile(io.BytesIO(raw))
    if "content.xml" in archive.namelist():
        return _of_ods(archive.read("content.xml"), name)
    if "xl/workbook.xml" in archive.namelist():
        return _of_xlsx(archive.read(_part_of(archive, name)))
    return Layout(_merged(book, name), [], [])  # xlsb


def _merged(book: Any, name: str) -> list[Area]:
    corners = book.get_sheet_by_name(name, load_merged_cells=True).merged_cell_ranges
    return [(range(top, end + 1), range(left, right + 1)) for (top, left), (end, right) in corners]


def _part_of(archive: zipfile.ZipFile, name: str) -> str:
    """The file within an xlsx archive that holds the sheet."""
    sheets = ElementTree.fromstring(archive.read("xl/workbook.xml")).iterfind(".//{*}sheet")
    sheet = next(each for each in sheets if each.get("name") == name)
    key = next(value for attribute, value in sheet.items() if attribute.endswith("}id"))
    links = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
    target = next(link.attrib["Target"] for link in links if link.get("Id") == key)
    path = posixpath.normpath(posixpath.join("/xl", target.removeprefix("xl/")))[1:]
    return {part.lower().replace("\\", "/"): part for part in archive.namelist()}[path.lower()]


def _of_xlsx(xml: bytes) -> Layout:
    """The layout, found by regular expressions: an XML parser would double the reading time."""
    merged = [
        (range(int(top) - 1, int(end)), range(_column(left) - 1, _column(right)))
        for left, top, right, end in _MERGED.findall(xml)
    ]
    rows, columns = [], []
    for found in _HIDDEN.finditer(xml):
        start = xml.rfind(b"<", 0, found.start())
        tag = xml[start + 1 : xml.find(b">", start)]
        element, attributes = tag.split()[0].split(b":")[-1], dict(_ATTRIBUTE.findall(tag))
        if element == b"row" and b"r" in attributes and b"hidden" in attributes:
            rows.append(range(int(attributes[b"r"]) - 1, int(attributes[b"r"])))
        elif element == b"col":
            columns.append(range(int(attributes[b"min"]) - 1, int(attributes[b"max"])))
    return Layout(merged, rows, columns)


def _column(letters: bytes) -> int:
    """A is 1, and AA is 27."""
    return sum((letter - ord("@")) * 26**place for place, letter in enumerate(letters[::-1]))


def _of_ods(xml: bytes, name: str) -> Layout:
    layout = Layout([], [], [])
    if b"table:visibility" not in xml and b"-spanned" not in xml:
        return layout
    is_wanted, rows, cells, columns = False, range(0), range(0), range(0)

    def start(tag: str, attributes: dict[str, str]) -> None:
        nonlocal is_wanted, rows, cells, columns

        def span(first: int, what: str) -> range:
            return range(first, first + int(attributes.get(f"table:number-{what}", 1)))

        is_hidden = attributes.get("table:visibility") in ("collapse", "filter")
        if tag == "table:table":
            is_wanted = attributes.get("table:name") == name
        elif is_wanted and tag == "table:table-column":
            columns = span(columns.stop, "columns-repeated")
            if is_hidden:
                layout.hidden_columns.append(columns)
        elif is_wanted and tag == "table:table-row":
            rows, cells = span(rows.stop, "rows-repeated"), range(0)
            if is_hidden:
                layout.hidden_rows.append(rows)
        elif is_wanted and tag in ("table:table-cell", "table:covered-table-cell"):
            cells = span(cells.stop, "columns-repeated")
            down, across = span(rows.start, "rows-spanned"), span(cells.start, "columns-spanned")
            if len(down) * len(across) > 1:
                layout.merged.append((down, across))

    parser = expat.ParserCreate()
    parser.StartElementHandler = start
    parser.Parse(xml, True)
    return layout


def _hidden_in_xls(raw: bytes, sheet: int) -> tuple[list[range], list[range]]:
    """The hidden rows and columns. An xls file is a series of records, grouped by sheet."""
    with olefile.OleFileIO(io.BytesIO(raw)) as file:
        stream = file.openstream("Workbook" if file.exists("Workbook") else "Book").read()
    starts = [struct.unpack_from("<I", stream, at)[0] for _, at in _records(stream, 0, {_SHEET})]
    rows, columns = [], []
    for record, at in _records(stream, starts[sheet], {_ROW, _COLUMNS}):
        fields = struct.unpack_from("<7H" if record == _ROW else "<5H", stream, at)
        if record == _ROW and fields[6] & 0x20:
            rows.append(range(fields[0], fields[0] + 1))
        elif record == _COLUMNS and fields[4] & 1:
            columns.append(range(fields[0], fields[1] + 1))
    return rows, columns


def _records(stream: bytes, at: int, wanted: set[int]) -> Iterator[tuple[int, int]]:
    """The type and content offset of each wanted record, up to the next end-of-section record."""
    while at + 4 <= len(stream):
        record, length = struct.unpack_from("<HH", stream, at)
        if record == _END:
            return
        if record in wanted:
            yield record, at + 4
        at += 4 + length
