"""Merged cells, and hidden rows and columns, in each kind of workbook."""

import zipfile
from pathlib import Path

import pytest
import xlsxwriter

import julei as jl

ROWS = [
    ["name", "region", "x", "old", "y"],
    ["a", "north", 1, 9, 2],
    ["b", None, 3, 9, 5],
    ["c", "south", 4, 8, 4],
    ["d", None, 7, 6, 1],
    ["e", None, 9, 9, 8],
]


def write_xlsx(path, rows, merged=(), hidden_rows=(), hidden_columns=()):
    with xlsxwriter.Workbook(path) as book:
        book.add_worksheet("cover").write(0, 0, "Report")
        sheet = book.add_worksheet("data")
        for area in merged:
            sheet.merge_range(area, "")
        for i, row in enumerate(rows):
            sheet.write_row(i, 0, row)
        for i in hidden_rows:
            sheet.set_row(i, options={"hidden": True})
        for j in hidden_columns:
            sheet.set_column(j, j, options={"hidden": True})
    return path


def write_ods(path):
    def cell(value):
        if value is None:
            return "<table:covered-table-cell/>"
        if not isinstance(value, str):
            return f'<table:table-cell office:value-type="float" office:value="{value}"/>'
        span = {"north": 2, "south": 3}.get(value, 1)
        return (
            f'<table:table-cell office:value-type="string" table:number-rows-spanned="{span}">'
            f"<text:p>{value}</text:p></table:table-cell>"
        )

    columns = (
        '<table:table-column table:number-columns-repeated="3"/>'
        '<table:table-column table:visibility="collapse"/>'
    )
    rows = "".join(
        f'<table:table-row table:visibility="{"filter" if i == 3 else "visible"}">'
        f"{''.join(map(cell, row))}</table:table-row>"
        for i, row in enumerate(ROWS)
    )
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest:manifest/>")
        archive.writestr(
            "content.xml", f'<table:table table:name="a">{columns}{rows}</table:table>'
        )
    return path


@pytest.fixture(params=["xlsx", "xls", "ods"])
def book(request, tmp_path):
    """ROWS with its regions merged, and with the row c and the column old hidden."""
    if request.param == "xls":
        return Path(__file__).with_name("merged_and_hidden.xls")
    if request.param == "ods":
        return write_ods(tmp_path / "a.ods")
    return write_xlsx(tmp_path / "a.xlsx", ROWS, ["B2:B3", "B4:B6"], [3], [3])


def test_a_merged_cell_fills_its_range(book):
    frame = jl.read(book, hidden=True)
    assert frame["region"].tolist() == ["north"] * 2 + ["south"] * 3
    assert (frame.shape, frame.attrs["set_aside_rows"]) == ((5, 4), [])


def test_hidden_rows_and_columns_are_left_out_and_listed(book):
    frame = jl.read(book)
    assert (frame.index.tolist(), frame.columns.tolist()) == (list("abde"), ["region", "x", "y"])
    assert frame.loc["d", "region"] == "south"
    assert frame.attrs["set_aside_rows"] == ["line 4 (hidden)"]
    assert frame.attrs["set_aside_columns"] == ["old (hidden)"]
    assert "empty rows" not in " ".join(frame.attrs["notes"])
    assert jl.read(book, keep_lines=4).index.tolist() == list("abcde")
    assert jl.read(book, skip_lines=2).index.tolist() == list("bde")


def test_merged_titles_headings_and_footnotes_are_no_data(tmp_path):
    rows = [
        ["各地区人口"],
        ["地区", "城镇", None, None, None, "乡村", None],
        [None, "男", None, "女", None, "男", None],
        [None, "老", "少", "老", "少", "老", "少"],
        ["北京", 1, 2, 3, 4, 5, 6],
        ["天津", 7, None, 2, 9, 1, 3],
        ["河北", 4, 1, 6, None, 8, 2],
        ["注：按常住人口计算。"],
    ]
    merged = ["A1:G1", "A2:A4", "B2:E2", "F2:G2", "B3:C3", "D3:E3", "F3:G3", "B6:C6", "E6:E7"]
    frame = jl.read(write_xlsx(tmp_path / "a.xlsx", rows, [*merged, "A8:G8"]))
    assert frame.columns[[0, 3, 5]].tolist() == ["城镇 男 老", "城镇 女 少", "乡村 男 少"]
    assert frame.to_numpy().tolist() == [[1, 2, 3, 4, 5, 6], [7, 7, 2, 9, 1, 3], [4, 1, 6, 9, 8, 2]]


def test_cells_that_are_merged_only_to_be_larger_are_read_once(tmp_path):
    rows = [["name", "x", None, "y"], ["a", 1, None, 2], [], ["b", 3, None, 5], ["c", 4, None, 1]]
    merged = ["B1:C1", "A2:A3", "B2:C3", "D2:D3", "B4:C4", "B5:C5"]
    frame = jl.read(write_xlsx(tmp_path / "a.xlsx", rows, merged))
    assert frame.to_numpy().tolist() == [[1, 2], [3, 5], [4, 1]]


def test_a_filter_that_hides_every_row(tmp_path):
    with pytest.raises(jl.InputError, match="hidden=True"):
        jl.read(write_xlsx(tmp_path / "a.xlsx", ROWS, hidden_rows=range(1, 6)))


def test_a_matrix_is_read_whole(tmp_path):
    rows = [[None, "a", "b", "c"], ["a", 0], ["b", 1, 0], ["c", 2, 3, 0]]
    path = write_xlsx(tmp_path / "a.xlsx", rows, hidden_rows=[2])
    assert jl.Distances.from_file(path).condensed.tolist() == [1, 2, 3]
