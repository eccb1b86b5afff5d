"""Categories are shown by their labels, and their codes are never averaged."""

import re
import zipfile

import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure

import julei as jl
from julei.present.traits import traits

CODED = pd.DataFrame(
    {
        "age": [21.5, 24, 22, 23, 20, 25, 61, 64, 62, 63, 60, 65],
        "pay": [1.0, 3, 2, 1, 3, 2, 8, 9, 7, 8, 9, 7],
        "marital": [1, 1, 1, 1, 1, 2, 7, 7, 7, 7, 4, 2],
    }
)
NAMES = {1: "single", 2: "married", 4: "divorced", 7: "widowed"}
LABELLED = CODED.assign(marital=pd.Categorical(CODED["marital"]).rename_categories(NAMES))
GROUPS = np.arange(12) // 6
CASES = [
    (CODED, {"metric": "gower", "types": {"marital": "nominal"}}, list(map(str, NAMES))),
    (LABELLED, {"metric": "gower"}, list(NAMES.values())),
]


def drawn(plot, partition):
    plot(partition, ax=(figure := Figure()).add_subplot())
    return figure.axes


def words(texts):
    return [text.get_text() for text in texts]


@pytest.mark.parametrize(("table", "keywords", "labels"), [*CASES, (LABELLED, {}, CASES[1][2])])
def test_traits_and_files_give_shares_of_categories(table, keywords, labels, tmp_path):
    partition = jl.Partition.from_labels(table, GROUPS, **keywords)
    expected = [f"marital = {labels[0]} (83%)", f"marital = {labels[3]} (67%)"]
    assert traits(partition)["typically"].tolist() == expected
    for name in ("a.html", "a.xlsx", "a.csv"):
        jl.save(partition, tmp_path / name)
    with zipfile.ZipFile(tmp_path / "a.xlsx") as book:
        sheets = b"".join(map(book.read, book.namelist())).decode()
    for text in (sheets, (tmp_path / "a.html").read_text("utf-8")):
        assert set(re.findall(r"marital = [^)]*\)", text)) == set(expected)
    assert pd.read_csv(tmp_path / "a.csv", dtype=str)["marital"].iloc[6] == labels[3]


@pytest.mark.parametrize(("table", "keywords", "labels"), CASES)
def test_figures_average_only_measurements(table, keywords, labels):
    partition = jl.Partition.from_labels(table, GROUPS, **keywords)
    for plot in (jl.plot.profile, jl.plot.heatmap):
        assert words(drawn(plot, partition)[0].get_xticklabels()) == ["age", "pay"]
    panel = drawn(jl.plot.segments, partition)[-1]
    assert words(panel.get_yticklabels()) == labels
    assert [line.get_ydata()[0] for line in panel.lines[1:]] == [0, 3]


def test_carried_names_are_no_traits():
    named = CODED[["age", "pay"]].assign(name=list("abcdefghijkl"))
    assert "typically" not in traits(jl.Partition.from_labels(named, np.arange(12) // 2))
