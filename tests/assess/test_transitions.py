import zipfile
from pathlib import Path

import pandas as pd
import pytest
from matplotlib.figure import Figure

import julei as jl

VALUES = {
    2021: {"a": 1, "b": 8, "c": 9, "e": 2},
    2020: {"a": 1, "b": 2, "c": 9, "d": 8},
    2022: {"e": 9, "b": 8, "a": 1, "d": 2},
}
LONG = pd.DataFrame(
    [(name, year, x) for year, own in VALUES.items() for name, x in own.items()],
    columns=["name", "year", "x"],
)


def fits(index="name"):
    years = LONG.groupby("year", sort=False)
    return {year: jl.kmeans(rows.set_index(index)[["x"]], 2).sorted_by() for year, rows in years}


def sheets(path):
    return pd.read_excel(path, sheet_name=None, engine="calamine")


@pytest.mark.parametrize("index", ["name", ["name", "year"]])
def test_objects_are_followed_by_name_as_they_come_and_go(index):
    tables = jl.transitions(fits(index)).tables()
    assert tables["clusters"].columns.tolist() == [2020, 2021, 2022]
    assert tables["clusters"].fillna(0).T.to_dict("list") == {
        "a": [2, 2, 2], "b": [2, 1, 1], "c": [1, 1, 0], "d": [1, 0, 2], "e": [0, 2, 1],
    }  # fmt: skip
    assert tables["moves"].to_numpy().tolist() == [[2, 0], [2, 2]]
    assert tables["move_shares"].to_numpy().tolist() == [[1, 0], [0.5, 0.5]]


def test_named_clusters_are_matched_by_name_whatever_their_numbers():
    named = {year: each.renamed(["high", "low"]) for year, each in fits().items()}
    named[2021] = named[2021].reordered([1, 0])
    moves = jl.transitions(named).tables()["moves"]
    assert moves.T.to_dict() == {"high": {"high": 2, "low": 0}, "low": {"high": 2, "low": 2}}


def test_what_cannot_be_followed_is_refused():
    one = fits()[2020]
    twice = jl.kmeans(pd.Series([1, 2, 9], list("aab")), 2)
    for other, message in [
        (twice, "several rows are named 'a'"),
        (jl.kmeans(pd.Series([1, 9], list("yz")), 2), "No object"),
        (one.renamed(["p", "q"]), "Only some periods"),
        (jl.hierarchical([1, 2, 9]), "Cut a tree"),
    ]:
        with pytest.raises(jl.InputError, match=message):
            jl.transitions({1: one, 2: other})


def test_the_figure_has_a_bar_for_each_cluster_and_a_band_for_each_move():
    ax = jl.plot.transitions(fits(), ax=Figure().add_subplot())
    assert [bar.get_height() for bar in ax.patches] == [2] * 6
    bands = [each.get_paths()[0].vertices for each in ax.collections]
    assert [round(band[-2, 1] - band[1, 1], 9) for band in bands] == [1] * 6
    assert [label.get_text() for label in ax.get_xticklabels()] == ["2020", "2021", "2022"]


def test_by_writes_one_workbook(julei):
    LONG.to_csv("long.csv", index=False)
    flags = "--by", "year", "-k", 2, "--sort-by", "--names", "high,low", "-o", "all.xlsx"
    assert julei("kmeans", "long.csv", *flags)[0] == 0
    assert [path.name for path in Path().glob("*.xlsx")] == ["all.xlsx"]
    book = sheets("all.xlsx")
    assert book["Clusters by period"].iloc[1].tolist() == ["b", "low", "high", "high"]
    assert book["Transition matrix"].to_numpy().tolist() == [["high", 2, 0], ["low", 2, 2]]
    assert book["Centers"].to_numpy().tolist() == [
        [year, *each] for year in (2020, 2021, 2022) for each in (("high", 8.5), ("low", 1.5))
    ]
    assert len(book["Labels"]) == len(LONG)
    with zipfile.ZipFile("all.xlsx") as archive:
        assert "xl/media/image1.png" in archive.namelist()


def test_groups_that_share_no_objects_have_no_transitions(julei):
    LONG.assign(name=list("abcdefghijkl")).to_csv("long.csv", index=False)
    flags = "--id", "name", "--by", "year", "-k", 2
    assert julei("kmeans", "long.csv", *flags, "-o", "all.xlsx")[0] == 0
    book = sheets("all.xlsx")
    assert "Transition matrix" not in book
    assert book["Members"]["Size"].tolist() == [2] * 6
    status, _, err = julei("kmeans", "long.csv", *flags, "-o", "a.png", "--figure", "transitions")
    assert (status, "needs the same objects" in err) == (2, True)


def test_a_real_panel_is_followed_by_province(julei, shared):
    flags = "--by", "年份", "--columns", "GDP_亿元", "--missing", "drop", "-k", 3
    file = shared / "files" / "province_panel_bom.csv"
    assert julei("kmeans", file, *flags, "--ascending", "-o", "all.xlsx")[0] == 0
    table = sheets("all.xlsx")["Clusters by period"].set_index("Row")
    assert len(table) == 31
    assert (set(table.loc["广东"]), set(table.loc["西藏"])) == ({3}, {1})
