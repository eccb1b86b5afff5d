"""Workbooks, and the formats that store their own types."""

import datetime
import sys
import zipfile

import numpy as np
import pandas as pd
import pyreadstat
import pytest
import xlsxwriter

import julei as jl
from julei.data.files.formats import workbook as workbooks

TABLE = pd.DataFrame({"name": [" a", "b ", "c"], "x": [1.5, np.nan, 3], "y": [4.0, 9, 2]})
TWIN = TABLE[["x", "y"]].set_axis(pd.Index(["a", "b", "c"], name="name"))
ROWS = [["name", "x", "y"], [" a", 1.5, 4], ["b ", None, "9"], ["c", 3, 2]]


def write_parquet(frame, path):
    pytest.importorskip("pyarrow")
    frame.set_index("name").to_parquet(path)


WRITERS = [pyreadstat.write_sav, pyreadstat.write_dta, pyreadstat.write_xport, write_parquet]


@pytest.mark.parametrize("write", WRITERS)
def test_datasets_under_any_name(tmp_path, write):
    write(TABLE, tmp_path / "table.bin")
    pd.testing.assert_frame_equal(jl.read(tmp_path / "table.bin"), TWIN)


@pytest.mark.parametrize("write", WRITERS)
def test_a_dataset_cut_short(tmp_path, saved, write):
    write(pd.concat([TABLE] * 200), tmp_path / "whole")
    with pytest.raises(jl.InputError, match="cut short"):
        jl.read(saved((tmp_path / "whole").read_bytes()[:-203]))


def test_parquet_without_an_engine(saved, monkeypatch):
    for name in ("pyarrow", "pyarrow.parquet", "fastparquet"):
        monkeypatch.setitem(sys.modules, name, None)
    with pytest.raises(jl.InputError, match="pip install pyarrow"):
        jl.read(saved(b"PAR1\x15"))


def test_sheets(workbook):
    path = workbook(cover=[["Report"], ["By us"]], data=ROWS, more=[["z"], [1], [5]])
    frame = jl.read(path)
    pd.testing.assert_frame_equal(frame, TWIN, check_dtype=False)
    assert "'data'; `sheet=` chooses among the others: cover, more" in str(frame.attrs["notes"][0])
    for sheet in ("more", 3, "3"):
        assert jl.read(path, sheet=sheet)["z"].tolist() == [1, 5]
    with pytest.raises(jl.InputError, match="Did you mean 'more'"):
        jl.read(path, sheet="mor")


def test_dates_and_truths_in_a_sheet(workbook):
    days = [datetime.date(2024, 1, 2), datetime.date(2024, 3, 1)]
    frame = jl.read(workbook(a=[["day", "wet", "x"], [days[0], True, 1], [days[1], False, 2]]))
    assert frame.index.date.tolist() == days
    assert frame["wet"].tolist() == [True, False]


def test_ods(tmp_path):
    def cell(value):
        if isinstance(value, str):
            text = f"<text:p>{value}</text:p>"
            return f'<table:table-cell office:value-type="string">{text}</table:table-cell>'
        typed = f'office:value-type="float" office:value="{value}"' if value else ""
        return f"<table:table-cell {typed}></table:table-cell>"

    rows = "".join(f"<table:table-row>{''.join(map(cell, row))}</table:table-row>" for row in ROWS)
    with zipfile.ZipFile(tmp_path / "table.ods", "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest:manifest/>")
        archive.writestr("content.xml", f'<table:table table:name="a">{rows}</table:table>')
    pd.testing.assert_frame_equal(jl.read(tmp_path / "table.ods"), TWIN, check_dtype=False)


def test_workbooks_that_are_refused(workbook, saved, monkeypatch):
    with pytest.raises(jl.InputError, match="sheet is empty"):
        jl.read(workbook(a=[]))
    with pytest.raises(jl.InputError, match="cut short"):
        jl.read(saved(workbook(a=ROWS).read_bytes()[:-100]))
    monkeypatch.setattr(workbooks, "MOST_UNPACKED", 1000)
    with pytest.raises(jl.InputError, match="unpacks to"):
        jl.read(workbook(a=ROWS))


@pytest.mark.parametrize("rows_used", [[0], []])
def test_a_stray_cell_in_the_far_corner(tmp_path, rows_used):
    with xlsxwriter.Workbook(tmp_path / "far.xlsx") as book:
        sheet = book.add_worksheet()
        for row in rows_used:
            sheet.write(row, 0, 1)
        sheet.write(1_000_000, 16_000, 1)
    with pytest.raises(jl.InputError, match="spans more than"):
        jl.read(tmp_path / "far.xlsx")
