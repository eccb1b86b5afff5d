"""Workbooks, and the formats that store their own types."""

import datetime
import pickle
import sys
import zipfile

import numpy as np
import pandas as pd
import pyreadstat
import pytest
import xlsxwriter

import julei as jl
from julei.data.files.formats import workbook as workbooks
from julei.text.wording import language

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


@pytest.mark.parametrize("lang", ["en", "zh"])
@pytest.mark.parametrize("command", ["kmeans", "hierarchical", "segment"])
def test_juleis_own_workbook_is_read_at_its_data(julei, saved, tmp_path, command, lang):
    path, out = saved("name,h,w\nA,2,2\nB,1,2\nC,8,9\nD,9,7\nE,8,8\n"), tmp_path / "o.xlsx"
    assert julei(command, path, "-k", 2, "-o", out, "--lang", lang)[0] == 0
    frame = jl.read(out)
    assert frame[["h", "w"]].equals(jl.read(path))
    assert frame.iloc[:, 2].tolist() == [1, 1, 2, 2, 2]
    assert jl.kmeans(frame, 2).centers.tolist() == jl.kmeans(jl.read(path), 2).centers.tolist()


def test_notes_are_text_that_can_be_worded_again(saved, tmp_path):
    frame = jl.read(saved("name,h\nA,1\nB,2\n"))
    (note,) = frame.copy().attrs["notes"]
    assert note.startswith("Row names are from column name")
    with language("zh"):
        assert str(note).startswith("样品名取自 name 列")
    frame.to_parquet(tmp_path / "a.parquet")
    assert pd.read_parquet(tmp_path / "a.parquet").attrs["notes"] == [note]
    assert pickle.loads(pickle.dumps(frame)).attrs["notes"] == [note]


def test_a_users_sheet_named_labels_is_not_preferred(workbook):
    data, labels = [["x"], [1], [2]], [["code", "meaning"], [1, "low"], [2, "high"]]
    assert jl.read(workbook(Summary=[["About"]], Data=data, Labels=labels))["x"].tolist() == [1, 2]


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
