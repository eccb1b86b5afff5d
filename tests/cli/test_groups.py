import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import julei as jl


def write_panel(levels_by_year, same_objects=True):
    """Each year lists its rows in another order, and all levels rise past the year before's."""
    random, years = np.random.default_rng(0), []
    for year, levels in enumerate(levels_by_year):
        level = np.repeat(levels, 6)
        x = (level[:, None] + random.normal(0, 0.03, (len(level), 2)) + 3 * year) * 1.5**year
        names = [f"p{i}" if same_objects else f"p{year}.{i}" for i in range(len(level))]
        rows = pd.DataFrame({"name": names, "year": 2000 + year, "level": level})
        years.append(rows.assign(x=x[:, 0], y=x[:, 1]).sample(frac=1, random_state=year))
    pd.concat(years).to_csv("panel.csv", index=False)
    return "panel.csv", "--by", "year", "--columns", "x,y", "-o", "out.csv"


def numbers_by_level():
    return pd.read_csv("out.csv").groupby("level")["cluster"].agg(set).tolist()


@pytest.mark.parametrize("same_objects", [True, False])
@pytest.mark.parametrize(
    "command",
    [
        "kmeans -k 3",
        "kmeans-path --max-k 3 -k 3",
        "hierarchical -k 3",
        "hierarchical -k 3 --precluster 8",
        "hierarchical -k 3 --metric gower",
        "fuzzy-cmeans -k 3",
        "leader --radius 0.9",
    ],
)
def test_a_number_means_the_same_level_in_every_year(julei, command, same_objects):
    name, *flags = command.split()
    status, out, _ = julei(name, *write_panel([[0, 1, 2]] * 4, same_objects), *flags)
    assert (status, out.count("numbered alike for every year")) == (0, 4)
    assert sorted(map(sorted, numbers_by_level())) == [[1], [2], [3]]
    if name == "fuzzy-cmeans":
        rows = pd.read_csv("out.csv")
        assert (rows.filter(like="membership").to_numpy().argmax(axis=1) + 1 == rows.cluster).all()


def test_a_further_cluster_gets_a_new_number(julei):
    panel = write_panel([[0, 1, 2], [0, 2], [0, 1, 2], [0, 2]])
    assert julei("hierarchical", *panel, "--method", "single", "--height", 0.9)[0] == 0
    low, middle, high = numbers_by_level()
    assert (middle, low | high, len(low), len(high)) == ({3}, {1, 2}, 1, 1)


@pytest.mark.parametrize("flags", [[], ["--precluster", 8]])
def test_every_output_follows_the_numbers(julei, flags):
    outputs = ["-o", "m.json", "-o", "w.xlsx", "-o", "r.html"]
    assert julei("hierarchical", *write_panel([[0, 1, 2]] * 3), "-k", 3, *flags, *outputs)[0] == 0
    for year, rows in pd.read_csv("out.csv").groupby("year"):
        clusters = rows["cluster"].tolist()
        assert (jl.load(f"m-{year}.json").predict(rows) + 1).tolist() == clusters
        sheet = pd.read_excel("w.xlsx", "Labels", engine="calamine")
        assert sheet.loc[sheet["year"] == year, "Cluster"].tolist() == clusters
        page = Path(f"r-{year}.html").read_text("utf-8")
        data = json.JSONDecoder().raw_decode(page, page.index('"application/json">') + 19)[0]
        assert [label + 1 for label in data["labels"][data["start"]]] == clusters
        leaves = data["tree"]["cuts"][data["start"]]["leaves"]
        assert leaves[0] + 1 == clusters[0]


def test_categories_are_matched_by_their_labels(julei):
    rows = ["p,red,tall", "p,red,tall", "p,blue,low", "q,blue,low", "q,blue,amid", "q,red,tall"]
    Path("in.csv").write_text("\n".join(["g,hue,build", *rows]))
    flags = "--by g --id none --metric matching --method average -k 2 -o out.csv"
    assert julei("hierarchical", "in.csv", *flags.split())[0] == 0
    assert pd.read_csv("out.csv")["cluster"].tolist() == [1, 1, 2, 2, 2, 1]


@pytest.mark.parametrize("command", ["varclus --max-k 2", "hierarchical --of variables -k 2"])
def test_clusters_of_variables_are_matched_by_their_members(julei, command):
    random, sources = np.random.default_rng(0), ([0, 0, 0, 1, 1], [1, 0, 0, 1, 1])
    x = [random.normal(size=(30, 2))[:, each] + random.normal(0, 0.1, (30, 5)) for each in sources]
    frame = pd.DataFrame(np.vstack(x), columns=[*"abcde"]).assign(g=np.repeat(["p", "q"], 30))
    frame.to_csv("in.csv", index=False)
    name, *flags = command.split()
    assert julei(name, "in.csv", "--by", "g", *flags, "-o", "v.csv")[0] == 0
    assert pd.read_csv("v-p.csv")["cluster"].tolist() == [1, 1, 1, 2, 2]
    assert pd.read_csv("v-q.csv")["cluster"].tolist() == [2, 1, 1, 2, 2]


@pytest.mark.parametrize("command", ["segment", "hierarchical --ordered", "kmeans --init a,d"])
def test_runs_and_given_centres_keep_their_order(julei, command):
    rows = zip("abcdabcd", "ppppqqqq", [1, 2, 8, 7, 8, 9, 2, 3], strict=True)
    pd.DataFrame(rows, columns=["name", "g", "x"]).to_csv("in.csv", index=False)
    name, *flags = command.split()
    flags += ["--by", "g", "--id", "name", "-k", 2, "-o", "out.csv"]
    assert julei(name, "in.csv", *flags)[0] == 0
    assert pd.read_csv("out.csv")["cluster"].tolist() == [1, 1, 2, 2] * 2


@pytest.mark.parametrize(
    ("command", "small"),
    [
        ("hierarchical -k 3", [1, 2]),
        ("hierarchical", [1]),
        ("hierarchical -k 2 --min-size 3", [1, 2, 3, 5]),
        ("kmeans -k 3", [1, 1, 1, 2]),
        ("kmeans -k 2 --scale zscore", [1]),
        ("fuzzy-cmeans -k 3", [1, 2]),
        ("segment -k 2 --min-size 3", [1, 2, 3, 5]),
        ("breaks -k 3", [1, 1, 2, 2]),
    ],
)
def test_a_small_group_is_skipped_and_its_rows_are_kept(julei, command, small):
    x = [*small, 1, 3, 2, 10, 12, 11, 30, 32, 31]
    frame = pd.DataFrame({"g": ["small"] * len(small) + ["large"] * 9, "x": x})
    frame.to_csv("in.csv", index=False)
    name, *flags = command.split()
    status, _, err = julei(name, "in.csv", "--by", "g", *flags, "-o", "out.csv")
    assert (status, "Skipped a group. Where g is 'small'" in err) == (0, True)
    rows = pd.read_csv("out.csv")
    assert (rows["x"].tolist(), rows["cluster"].isna().tolist()) == (x, list(frame["g"] == "small"))


def test_a_bad_cell_stops_all_groups(julei):
    Path("in.csv").write_text("g,x,y\np,1,5\np,2,3\np,9,4\nq,1,\nq,2,4\n")
    status, _, err = julei("kmeans", "in.csv", "--by", "g", "-k", 2)
    assert (status, "Where g is 'q'" in err, "is missing" in err) == (2, True, True)


def test_many_groups_print_a_line_each_and_write_every_row(julei):
    values = np.tile([1.0, 1.2, 9.0, 9.1], 60)
    rows = pd.DataFrame({"shop": np.repeat([f"s{i}" for i in range(60)], 4), "x": values})
    rows.sample(frac=1, random_state=0).to_csv("shops.csv", index=False)
    out = julei("hierarchical", "shops.csv", "--by", "shop", "-k", 2, "-o", "out.csv")[1]
    assert (out.count("== shop:"), out.count("2, 2")) == (1, 60)
    written = pd.read_csv("out.csv")
    assert written.groupby(written["x"] > 5)["cluster"].nunique().tolist() == [1, 1]
