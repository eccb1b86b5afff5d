import datetime as dt
import zipfile

import numpy as np
import pandas as pd
import polars as pl
import pytest
from pytest import approx
from python_calamine import CalamineWorkbook

import julei as jl
from julei.compute import progress
from julei.present.formats import workbook
from julei.present.formats.workbook import sheet_name
from julei.present.traits import traits
from julei.text.wording import language, title
from tests.present.gallery import HOSTILE, KINDS, hostile_table, result


@pytest.fixture
def sheets(tmp_path):
    def saved(result, **options):
        jl.save(result, tmp_path / "r.xlsx", **options)
        book = CalamineWorkbook.from_path(tmp_path / "r.xlsx")
        every = (book.get_sheet_by_name(name, load_merged_cells=False) for name in book.sheet_names)
        return {sheet.name: sheet.to_python() for sheet in every}

    return saved


@pytest.mark.parametrize("kind", KINDS)
def test_every_table_has_a_sheet_with_all_its_rows(sheets, kind):
    book = sheets(result(kind), lang="zh")
    with language("zh"):
        assert book["概要"][0] == [str(result(kind).summary()[0])]
        for key, table in result(kind).tables().items():
            assert len(book[title(key)]) == 1 + len(table)


def test_numbers_keep_their_digits_and_the_rows_their_clusters(sheets):
    tree = result("tree")
    book = sheets(tree, k=3)
    history = pd.DataFrame(book["History table"][1:], columns=book["History table"][0])
    assert history["Height"].tolist() == approx(tree.heights.tolist(), rel=1e-15)
    assert history["Pseudo F"].iloc[-1] == ""
    assert sheets(tree, k=3, lang="zh")["分类结果"][0][-2:] == ["Rape", "类"]
    assert book["Labels"][1] == ["Alabama", 13.2, 236, 58, 21.2, 1]
    assert [row[-1] for row in book["Labels"][1:]] == (tree.cut(3).labels + 1).tolist()
    for_five = [row[3].split(", ") for row in book["Members for each k"] if row[0] == 5]
    assert for_five == tree.cut(5).members


def test_text_stays_text(sheets, tmp_path):
    header, *rows = sheets(jl.hierarchical(hostile_table()), k=2)["Labels"]
    assert (header[:4], [row[0] for row in rows]) == (["@id", *HOSTILE[:3]], HOSTILE)
    with zipfile.ZipFile(tmp_path / "r.xlsx") as archive:
        assert not any(b"<f>" in archive.read(name) for name in archive.namelist())


def test_dates_and_long_keys_survive(sheets):
    days = pd.to_datetime(["1850-06-01", "2020-02-29"])
    data = pd.DataFrame({"x": [1, 2], "key": [110101199003074518, 7]}, days)
    rows = sheets(jl.kmeans(data, 2, columns=["x"]))["Labels"]
    assert rows[1][:3] == ["1850-06-01 00:00:00", 1, "110101199003074518"]
    assert rows[2][:3] == [dt.date(2020, 2, 29), 2, 7]


def test_a_long_table_goes_on_and_a_wide_one_is_refused(sheets, monkeypatch, tmp_path):
    monkeypatch.setattr(workbook, "MOST_COLUMNS", 50)
    with pytest.raises(jl.InputError, match="72 columns"):
        sheets(result("distances"))
    assert not list(tmp_path.iterdir())
    monkeypatch.setattr(workbook, "MOST_ROWS", 20)
    book = sheets(result("kmeans"))
    assert (len(book["Labels"]), len(book["Labels (2)"])) == (21, 5)


def test_a_slow_workbook_shows_its_progress(sheets, monkeypatch, capsys):
    monkeypatch.setattr(progress, "QUIET_SECONDS", 0)
    sheets(jl.hierarchical([0, 1, 5, 9], progress=True), k=2)
    assert "Writing a sheet" in capsys.readouterr().err


def test_names_from_a_polars_column_are_written_once(sheets):
    table = pl.DataFrame({"name": [*"abc"], "x": [0, 1, 9], "y": [1, 0, 9]})
    assert sheets(jl.kmeans(table, 2))["Labels"][0][:3] == ["name", "x", "y"]


def test_what_sets_a_cluster_apart():
    data = pd.DataFrame({"up": [0, 0, 6, 6], "flat": [1, 2, 1, 2], "kind": list("aabb")})
    table = traits(jl.Partition.from_labels(data, [0, 0, 1, 1], metric="gower"))
    score = 6 / np.std(data["up"], ddof=1)
    assert table.loc[2].tolist() == [2, f"up = 6 (+{score:.2f}σ)", "", "kind = b (100%)"]
    assert table.loc[1, "low_in"] == f"up = 0 (-{score:.2f}σ)"
    line = jl.Distances.from_matrix(jl.distances([0, 1, 3, 20]).square, list("abcd"))
    assert traits(jl.hierarchical(line).cut(2))["most_central"].tolist() == ["b", "d"]


def test_a_cluster_that_holds_most_rows_has_traits_and_those_not_listed_are_counted():
    data = pd.DataFrame({name: [0] * 9 + [10] for name in "abcdef"}).assign(kind=[*"x" * 9, "y"])
    most, _ = traits(jl.Partition.from_labels(data, [0] * 9 + [1], metric="gower")).iloc
    assert most["low_in"] == "".join(f"{name} = 0 (-3.16σ), " for name in "abcd") + "… (+2)"
    assert most["typically"] == "kind = x (100%)"


@pytest.mark.parametrize(
    ("wanted", "name"),
    [
        ("History", "History table"), ("'hiSTORY'", "hiSTORY table"), ("", "Table"),
        ("a/b[c]:*?\\\n", "a b c"), ("x" * 25 + "'y", "x" * 25), ("a" + "𠀀" * 20, "a" + "𠀀" * 12),
    ],
)  # fmt: skip
def test_no_sheet_has_a_name_that_excel_forbids(wanted, name):
    assert sheet_name(wanted) == name
