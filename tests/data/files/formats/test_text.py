"""Each form of a text file against its clean twin, and the files that must be refused."""

import gzip
import io
import sys

import numpy as np
import pandas as pd
import pytest

import julei as jl
from julei.data.columns.numbers import numeric

HEADER, ROWS = "town,rain,flow\n", "Bern,1200.5,3\nNew York,7.25,14\nOslo,-8,1500\n"
CLEAN = HEADER + ROWS
TWIN = pd.DataFrame(
    {"rain": [1200.5, 7.25, -8], "flow": [3, 14, 1500]},
    pd.Index(["Bern", "New York", "Oslo"], name="town"),
)


def notes(frame):
    return " ".join(map(str, frame.attrs["notes"]))


FORMS = {
    "clean": (CLEAN, "column town"),
    "CR": (CLEAN.replace("\n", "\r"), ""),
    "tabs": (CLEAN.replace(",", "\t"), ""),
    "full-width commas": (CLEAN.replace(",", "，"), ""),
    "padded": (CLEAN.replace(",", " , "), ""),
    "trailing separators": (HEADER + ROWS.replace("\n", ",\n"), ""),
    "empty column": (CLEAN.replace(",", ",,"), ""),
    "Excel's sep line": ("sep=;\n" + CLEAN.replace(",", ";"), "line 1"),
    "decimal commas": (CLEAN.replace(",", ";").replace(".", ","), "decimal marks"),
    "quoted decimal commas": (
        HEADER + 'Bern,"1200,5",3\nNew York,"7,25",14\nOslo,-8,1500',
        "decimal",
    ),
    "spaces and decimal commas": (
        'town rain flow\nBern 1200,5 3\n"New York" 7,25 14\nOslo -8,0 1500\n',
        "decimal",
    ),
    "thousands": (HEADER + 'Bern,"1,200.5",3\nNew York,7.25,14\nOslo,(8),"$1,500"\n', ""),
    "German thousands": ("town;rain;flow\nBern;1.200,5;3\nNew York;7,25;14\nOslo;-8;1.500", ""),
    "French thousands": (
        "town;rain;flow\nBern;1 200,5;3\nNew York;7,25;14\nOslo;−8;1\u202f500",
        "",
    ),
    "full-width digits": (CLEAN.replace("1200.5", "１２００．５").replace("-8", "－８"), ""),
    "percent": (
        HEADER + "Bern,120050%,3\nNew York,725%,14\nOslo,-800%,1500\n",
        "5% is 0.05, in: rain",
    ),
    "aligned": ("town      rain  flow\nBern  1200.5  3\nNew York  7.25  14\nOslo  -8  1500\n", ""),
    "aligned, with ragged ends": (
        ' town rain\tflow \r\f\r  Bern 1200.5 3\t\r "New York"  7.25 14\r \r Oslo -8 1500 \r  ',
        "",
    ),
    "aligned, with vertical tabs": (
        "town  rain  flow\n\v  Bern  1200.5  3\nNew York  7.25  14 \v\nOslo  -8  1500\n",
        "",
    ),
    "single spaces": (CLEAN.replace(",", " "), ""),
    "aligned by tabs": (CLEAN.replace(",", "\t").replace("Bern", "Bern\t"), ""),
    "Markdown": (
        "```\n| town | rain | flow |\n|---|---:|---:|\n|Bern|1200.5|3|\n|New York|7.25|14|\n"
        "|Oslo|-8|1500|\n```\n",
        "",
    ),
    "titles": ("Water\nMeasured in 2020, by us\n\n" + CLEAN, "line 1-2"),
    "title as wide as the table": ("Rain and flow by town, annual, revised\n" + CLEAN, "line 1"),
    "spaced title": ("Table 1 Rain in 2020\n" + CLEAN.replace(",", "   "), "line 1"),
    "settings": ("Station,12\nYear,2020\n\n" + CLEAN, "line 1-2"),
    "comments": (
        "# made by a logger, v2, 2020\n" + CLEAN.replace("Oslo", "# reset\nOslo"),
        "line 5",
    ),
    "units": (HEADER + ",mm,m³/s\n" + ROWS, "units under the header (line 2)"),
    "labelled units": (HEADER + "name,(mm),(l)\n" + ROWS, "units"),
    "no units": (HEADER + ",-,-\n" + ROWS, "units"),
    "numbered columns": (HEADER + ",(1),(2)\n" + ROWS, "units"),
    "empty rows": (CLEAN.replace("Oslo", ",,\n\nOslo") + "\n\n", "empty rows (line 4-5)"),
    "total": (CLEAN + "Total,1199.75,1517\n", "line 5: Total"),
    "padded total": (CLEAN + "合　计,1199.75,1517\n", "合计"),
    "total on top": (HEADER + "全国,1199.75,1517\n" + ROWS, "summary"),
    "subtotal": (CLEAN.replace("Oslo", "小计,1207.75,17\nOslo"), "line 4"),
    "total in more words": (CLEAN + "Total of all towns,1199.75,1517\n", "line 5"),
    "statistics": (CLEAN + "Average,399.9,505.7\nMax,1200.5,1500\n", "line 5-6"),
    "footnotes": (CLEAN + "* provisional\nSource: Office, 2020\n", "line 5-6"),
    "footnote apart": (CLEAN + "\nDraft\n", "line 6"),
    "header again": (CLEAN.replace("Oslo", HEADER + "Oslo"), "repeated header: line 4"),
}


@pytest.mark.parametrize(("text", "said"), FORMS.values(), ids=FORMS)
def test_a_form_reads_as_its_clean_twin(saved, text, said):
    frame = jl.read(saved(text))
    pd.testing.assert_frame_equal(frame, TWIN)
    assert said in notes(frame)


def test_a_clean_file_has_one_note(saved):
    assert len(jl.read(saved(CLEAN)).attrs["notes"]) == 1


def test_standard_input(monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(CLEAN.encode("utf-16"))))
    pd.testing.assert_frame_equal(jl.read("-"), TWIN)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "gbk"])
@pytest.mark.parametrize("sep", [",", "  "])
def test_padded_chinese_names(saved, encoding, sep):
    text = "地区,收入,支出\n北  京,1.5,2\n天　津,3,4\n内蒙古,5,6\n".replace(",", sep)
    frame = jl.read(saved(text, encoding))
    assert frame["支出"].to_dict() == {"北京": 2, "天津": 4, "内蒙古": 6}


@pytest.mark.parametrize(("name", "encoding"), [("Zürich", "cp1252"), ("黑龙江省", "gbk")])
def test_the_only_foreign_name_may_come_late(saved, name, encoding):
    frame = jl.read(saved(HEADER + ROWS * 6000 + f"{name},1,2\n", encoding), id=1)
    assert frame.index[-1] == name


def test_an_empty_first_cell_after_a_bare_carriage_return(saved):
    frame = jl.read(saved("a,b,c\r,1,2\r3,4,5\r9,7,8\r"), id="none")
    assert frame.fillna(0).to_numpy().tolist() == [[0, 1, 2], [3, 4, 5], [9, 7, 8]]


@pytest.mark.parametrize("late", ["7  8\n", " 7 8\n", "7\t8\n", "7 8 \r\n", "7 8 "])
def test_padding_may_begin_late_in_spaced_text(saved, late):
    frame = jl.read(saved("a b\n" + "1.5 2.5\n" * 30_000 + late))
    assert (frame.shape, frame.iloc[-1].tolist()) == ((30_001, 2), [7, 8])


def test_forms_that_begin_after_the_head(saved):
    rows = "".join(f"s{i};{i % 7};{i % 5}\n" for i in range(3000))
    frame = jl.read(saved("name;x;y\n" + rows + "late;2,5;n/a\nTotal;1;1\nSource: us\n"))
    assert len(frame) == 3001
    np.testing.assert_array_equal(frame.loc["late"], [2.5, np.nan])


@pytest.mark.parametrize(
    "gap", ["", "NA", "n/a", "NaN", ".", "-", "—", "#N/A", "缺失", " ", "null"]
)
def test_missing_values(saved, gap):
    frame = jl.read(saved(CLEAN.replace("1200.5", gap).replace("1500", gap)))
    np.testing.assert_array_equal(frame, [[np.nan, 3], [7.25, 14], [-8, np.nan]])


@pytest.mark.parametrize("row", ["Rome,,", "Rome,NA,NA", "NA,1,2", "Max,1,2", "#7,1,2", ",1,2"])
@pytest.mark.parametrize("form", [HEADER + ROWS + "{}\n", HEADER + "{}\n" + ROWS])
def test_odd_rows_of_data_are_kept(saved, form, row):
    frame = jl.read(saved(form.format(row)))
    assert sorted(frame.index) == sorted([*TWIN.index, row.split(",")[0]])


def test_a_missing_value_keeps_its_place_in_a_series(saved):
    np.testing.assert_array_equal(jl.read(saved("x\n4\nNA\n1\nNA\n"))["x"], [4, np.nan, 1, np.nan])


def test_a_row_with_an_ordinary_name_is_data_though_it_adds_up(saved):
    frame = jl.read(saved(CLEAN + "Rome,1,1\nLima,1200.75,1518\n"))
    assert (len(frame), frame.attrs["set_aside_rows"]) == (5, [])
    assert "may be a summary of other rows: line 6" in notes(frame)


@pytest.mark.parametrize("value", ["1200.5", "7.25", "-8"])
@pytest.mark.parametrize("stray", ["<5", "oops"])
@pytest.mark.parametrize("text", [CLEAN, "town,rain\nBern,1200.5\nRome,7.25\nOslo,-8\n"])
def test_a_stray_cell_is_kept_to_be_reported(saved, text, value, stray):
    frame = jl.read(saved(text.replace(value, stray)))
    with pytest.raises(jl.InputError, match=f"except '{stray}'"):
        numeric(frame["rain"])


def test_text_stays_text(saved):
    frame = jl.read(
        saved("name,zip,pain,ok,x\na,007,None,TRUE,1\nb,120,NA,false,2\nc,9,Mild,True,4")
    )
    assert frame["zip"].tolist() == ["007", "120", "9"]
    assert frame["pain"].fillna("gap").tolist() == ["None", "gap", "Mild"]
    assert frame["ok"].tolist() == [True, False, True]


def test_a_table_of_text(saved):
    frame = jl.read(saved("Survey\nname,eyes,hair\nAnn,blue,red\nBo,blue,fair\n\nSource: us\n"))
    assert frame.to_dict("index") == {
        "Ann": {"eyes": "blue", "hair": "red"},
        "Bo": {"eyes": "blue", "hair": "fair"},
    }


@pytest.mark.parametrize(
    ("text", "columns", "values"),
    [
        ("1.5,2\n3,4\n", [0, 1], [[1.5, 2], [3, 4]]),
        ("1,2,3\n7,5,6\n", [0, 1, 2], [[1, 2, 3], [7, 5, 6]]),
        ("a 1 2\nb 3 4\n", [0, 1], [[1, 2], [3, 4]]),
        ("Flow of the river\n5\n3\n", ["Flow of the river"], [[5], [3]]),
        ("5\n3\n", [0], [[5], [3]]),
        ("x,y\n1,2\n", ["x", "y"], [[1, 2]]),
        ("  x y\na 1 2\nb 3 4\n", ["x", "y"], [[1, 2], [3, 4]]),
        ('"x","y"\n"1",1,2\n"2",3,4\n', ["x", "y"], [[1, 2], [3, 4]]),
        ("x\na 1\nb 3\n", ["x"], [[1], [3]]),
        ("name  top speed\nSite 1  5\nSite 2  3\n", ["top speed"], [[5], [3]]),
        ("Land,2020,2019\na,1,2\nb,3,4\n", ["2020", "2019"], [[1, 2], [3, 4]]),
        ("GDP\n2019 2020\na 1 2\nb 3 4\n", ["2019", "2020"], [[1, 2], [3, 4]]),
        ("sample,400,410\na,1,2\nb,3,4\n", ["400", "410"], [[1, 2], [3, 4]]),
        (",0,1\n0,1,2\n1,3,4\n", ["0", "1"], [[1, 2], [3, 4]]),
        ("0,1\n1.5,2\n3.5,4\n", ["0", "1"], [[1.5, 2], [3.5, 4]]),
        ("a,1900,1950\nb,1920,1980\n", [0, 1], [[1900, 1950], [1920, 1980]]),
        ("name,x,x\na,1,2\nb,3,4\n", ["x", "x_2"], [[1, 2], [3, 4]]),
        ('name,"x\n(kg)",y\na,1,2\nb,3,4\n', ["x (kg)", "y"], [[1, 2], [3, 4]]),
        ("name,x,y,,\na,1,2,,check\nb,3,4,,\nc,5,6,,\n", ["x", "y"], [[1, 2], [3, 4], [5, 6]]),
        (
            "name,men,,women,\n,old,young,old,young\na,1,2,3,4\nb,5,6,7,8\n",
            ["men old", "men young", "women old", "women young"],
            [[1, 2, 3, 4], [5, 6, 7, 8]],
        ),
    ],
)
def test_headers(saved, text, columns, values):
    frame = jl.read(saved(text))
    assert (frame.columns.tolist(), frame.to_numpy().tolist()) == (columns, values)


def test_options_override(saved):
    assert jl.read(saved("a,10,20\nb,3,4\n"), header=1).columns.tolist() == ["10", "20"]
    assert len(jl.read(saved("a,2019,2020\nb,3,4\n"), header="none")) == 2
    assert jl.read(saved("x\ty\n1,500\t2\n"), decimal=".").iloc[0, 0] == 1500
    assert jl.read(saved("x\ty\n1,500\t2\n"), decimal=",").iloc[0, 0] == 1.5
    assert jl.read(saved("x\n1,5\n2,5\n"), sep="space")["x"].tolist() == [1.5, 2.5]
    assert jl.read(saved("x:y\n1:2\n"), sep=":").shape == (1, 2)
    assert jl.read(saved("n,x\nМосква,1\n", "cp1251"), encoding="cp1251").index[0] == "Москва"


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        ("", {}, "empty"),
        (" \n,,\n", {}, "empty"),
        (HEADER, {}, "no rows"),
        (bytes(range(256)), {}, "not text"),
        (gzip.compress(CLEAN.encode()), {}, "unpack"),
        ("<html><table>", {}, "HTML"),
        (CLEAN + "Rome,1", {}, "middle of line 5"),
        (CLEAN + '"Rome,1,2\n', {}, "quote opened in line 5"),
        (CLEAN.encode("utf-16")[:-1], {}, "cut short"),
        (CLEAN.replace("1500", "1,500"), {}, "Line 4 .* 3 fields"),
        (HEADER + ROWS * 500 + "Rome,1,2,3\n" + ROWS * 50, {}, "Line 1,502"),
        ("n x y\na 1 2\nb   4\nc 5 6\n", {}, "Line 3 .* write NA"),
        ("n x y\n" + "a 1 2\n" * 1500 + "b   4\n" + "c 5 6\n", {}, "Line 1,502 .* write NA"),
        ("name top speed of x\na 1 2\nb 3 4\n", {}, "5 names"),
        ("x\n1,5\n2,5\n", {}, "decimal comma"),
        (",".join("1" * 50_001), {}, "at most 50,000"),
        (CLEAN, {"header": 0}, "counted from 1"),
        (CLEAN, {"header": 9}, "from 1 to 4"),
        (CLEAN, {"sheet": 1}, "does not apply"),
        (CLEAN, {"sep": ",,"}, "one character"),
        (CLEAN, {"decimal": ";"}, "point or a comma"),
        (CLEAN, {"encoding": "klingon"}, "no known encoding"),
        (CLEAN, {"id": "twon"}, "Did you mean 'town'"),
        (CLEAN, {"id": 4}, "from 1 to 3"),
    ],
    ids=lambda value: ascii(value)[:30],
)
def test_refusals(saved, content, options, message):
    with pytest.raises(jl.InputError, match=message):
        jl.read(saved(content), **options)


def test_a_file_that_is_not_there(tmp_path):
    for path in (tmp_path / "absent.csv", tmp_path):
        with pytest.raises(jl.InputError, match="Cannot read"):
            jl.read(path)


@pytest.mark.parametrize("encoding", ["gbk", "utf-8", "utf-8-sig", "utf-16"])
def test_names_beyond_ascii_are_decoded_wherever_they_stand_in_a_long_file(saved, encoding):
    names = [f"站点{i}" if i < 15_000 or i == 59_000 else f"site {i}" for i in range(60_000)]
    text = "名称,x,y\n" + "".join(f"{name},1.5,2.5\n" for name in names)
    assert jl.read(saved(text, encoding), encoding=encoding).index.tolist() == names


@pytest.mark.parametrize("encoding", ["gbk", "utf-8"])
def test_a_damaged_line_far_down_is_named(saved, encoding):
    path = saved(("名称,x\n" + "a,1.5\n" * 80_000).encode(encoding) + b"\xff\xff,2\n")
    with pytest.raises(jl.InputError, match="Line 80,002 is not valid"):
        jl.read(path, encoding=encoding)
