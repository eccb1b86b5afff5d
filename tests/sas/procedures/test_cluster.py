"""What no published listing confirms in PROC CLUSTER and TREE, against the formulas."""

import itertools
import math
import pickle

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from scipy.spatial.distance import pdist, squareform

import julei as jl
from julei.sas import run
from tests.sas.programs import figures, made, points, table, value

DATA = points(14)
D = squareform(pdist(DATA))
MEAN, RMS = pdist(DATA).mean(), np.sqrt((pdist(DATA) ** 2).mean())
UPDATES = {
    "ave": lambda k, j, kj, nk, nj, n: (nk * k + nj * j) / (nk + nj),
    "cen": lambda k, j, kj, nk, nj, n: (nk * k + nj * j - nk * nj * kj / (nk + nj)) / (nk + nj),
    "med": lambda k, j, kj, nk, nj, n: (k + j) / 2 - kj / 4,
    "mcq": lambda k, j, kj, nk, nj, n: (k + j) / 2,
    "fle": lambda k, j, kj, nk, nj, n: 1.5 * (k + j) / 2 - 0.5 * kj,
    "war": lambda k, j, kj, nk, nj, n: ((n + nk) * k + (n + nj) * j - n * kj) / (n + nk + nj),
}


def recurrence(method, start):
    d, sizes, found = start.copy(), dict.fromkeys(range(len(start)), 1), []
    while len(sizes) > 1:
        k, j = min(itertools.combinations(sizes, 2), key=lambda pair: d[pair])
        found.append(d[k, j])
        for i in sizes.keys() - {k, j}:
            update = UPDATES[method](d[i, k], d[i, j], d[k, j], sizes[k], sizes[j], sizes[i])
            d[i, k] = d[k, i] = update
        sizes[k] += sizes.pop(j)
    return np.array(found)


def merges(nodes):
    return nodes[nodes["_NAME_"].str.startswith("CL")].sort_values("_NCL_", ascending=False)


@pytest.mark.parametrize("source", ["p", "d(type=distance)"])
@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ("cen", np.sqrt(recurrence("cen", D**2)) / RMS),
        ("med", np.sqrt(recurrence("med", D**2)) / RMS),
        ("mcq", recurrence("mcq", D) / MEAN),
        ("fle beta=-0.5", recurrence("fle", D) / MEAN),
        ("ave nonorm", np.sqrt(recurrence("ave", D**2))),
        ("ave nosquare", recurrence("ave", D) / MEAN),
        ("cen nosquare", recurrence("cen", D) / MEAN),
        ("med nosquare nonorm", recurrence("med", D)),
        ("war nonorm", recurrence("war", D**2 / 2)),
        ("war nosquare", recurrence("war", D / 2) / (pdist(DATA).sum() / 14)),
    ],
    ids=lambda each: each if isinstance(each, str) else "",
)
def test_heights(source, options, expected):
    output = run(f"proc cluster data={source} outtree=a m={options};", {"p": DATA, "d": np.tril(D)})
    assert merges(output.datasets["a"])["_HEIGHT_"].tolist() == pytest.approx(expected)
    history = table(output, "Cluster History")
    printed = history.drop(columns=["R-Square", "Tie"], errors="ignore").iloc[:, -1]
    assert figures(printed) == pytest.approx(expected, rel=1e-4, abs=5e-5)


def test_outtree_describes_every_node():
    data = DATA.assign(name=list("abcdefghijklmn"), f=[1.9, 2] * 7, extra=range(14))
    nodes = made("proc cluster m=com outtree=a; id name; freq f; copy extra;", p=data)
    assert len(nodes) == 27 and nodes.iloc[-1][["_NAME_", "_PARENT_"]].tolist() == ["CL1", ""]
    x, nodes = DATA.to_numpy(), nodes.set_index("_NAME_")

    def rows(name):
        below = nodes.index[nodes["_PARENT_"] == name]
        if not len(below):
            return [int(nodes.loc[name, "extra"])] * int(nodes.loc[name, "_FREQ_"])
        return [row for child in below for row in rows(child)]

    assert sorted(rows("CL1")) == np.repeat(range(14), [1, 2] * 7).tolist()
    for name, node in nodes.iterrows():
        own = x[rows(name)]
        assert node[["x1", "x2"]].tolist() == pytest.approx(own.mean(axis=0))
        if name.startswith("CL"):
            a, b = (x[rows(child)] for child in nodes.index[nodes["_PARENT_"] == name])
            assert node["_RMSSTD_"] == pytest.approx(np.sqrt(own.var(axis=0, ddof=1).mean()))
            assert node["_DIST_"] == pytest.approx(math.dist(a.mean(axis=0), b.mean(axis=0)))
            assert node["_AVLINK_"] == pytest.approx(np.linalg.norm(a[:, None] - b, axis=2).mean())
            assert np.isnan(node["extra"]) and node["name"] == ""


@pytest.mark.parametrize(("method", "count"), [("sin", 6), ("den k=3", 8), ("ave", 11)])
def test_outtree_of_distances_has_as_many_columns_as_sas_logs(method, count):
    data = pd.DataFrame(D).add_prefix("d").assign(n=list("abcdefghijklmn"))
    program = f"proc cluster data=p(type=distance) m={method} outtree=a; id n;"
    assert made(program, p=data).shape[1] == count


def test_outtree_keeps_raw_values_under_standard():
    data = (DATA * [1, 100]).assign(f=[1, 2] * 7)
    nodes = made("proc cluster m=ward std trim=10 k=3 outtree=a; freq f;", p=data)
    nodes = nodes.set_index("_NAME_")
    leaves = nodes.loc[[f"OB{i + 1}" for i in range(14)]]
    assert leaves[["x1", "x2"]].values.tolist() == data[["x1", "x2"]].values.tolist()
    assert (leaves["_FREQ_"] < 0).any()
    means = np.average(data[["x1", "x2"]], axis=0, weights=leaves["_FREQ_"].clip(0))
    assert nodes.loc["CL1", ["x1", "x2"]].tolist() == pytest.approx(means)


def test_simple_and_standard():
    output = run("proc cluster m=ward simple std;", {"p": DATA})
    simple = table(output, "Simple Statistics")
    skew, kurtosis = stats.skew(DATA, bias=False), stats.kurtosis(DATA, bias=False)
    bimodality = (skew**2 + 1) / (kurtosis + 3 * 13**2 / (12 * 11))
    for column, expected in zip(
        simple.columns[1:], [DATA.mean(), DATA.std(), skew, kurtosis, bimodality], strict=True
    ):
        assert figures(simple[column]) == pytest.approx(np.asarray(expected), abs=5e-5)
    eigenvalues = table(output, "Eigenvalues of the Correlation Matrix")["Eigenvalue"]
    assert figures(eigenvalues) == pytest.approx(np.linalg.eigvalsh(DATA.corr())[::-1])


def test_options_that_hide_things():
    data = {"p": DATA.assign(n=list("abcdefghijklmn"))}
    assert run("proc cluster m=ave noprint;", data).listing == ""
    assert "Cluster History" not in run("proc cluster m=ave p=0;", data).listing
    output = run("proc cluster m=ave noid notie noeigen rsq; id n;", data)
    history = table(output, "Cluster History")
    assert "Eigenvalue" not in output.listing and "Tie" not in history and "R-Square" in history
    assert history["With"].str.match("OB|CL").all()


def test_by_groups_and_missing_rows():
    data = DATA.assign(g=["u"] * 7 + ["v"] * 7)
    data.loc[8, "x1"] = np.nan
    output = run("proc cluster m=ward; by g; proc tree n=2 out=o; by g;", {"p": data})
    alone = run("proc cluster m=ward;", {"p": data[7:]})
    assert table(output, "Cluster History", 1).equals(table(alone, "Cluster History"))
    members = output.datasets["o"]
    assert sorted(members["_NAME_"][members["g"] == "v"]) == [f"OB{i}" for i in (1, 3, 4, 5, 6, 7)]
    assert any("Left out" in note for note in output.notes)


def test_matrices_by_group_named_by_their_own_rows():
    data = pd.DataFrame(
        {"g": [1, 1, 1, 2, 2], "_name_": list("abcde"), "a": [0, 1, 5, 0, 2], "b": [0, 0, 4, 0, 0]}
    ).assign(c=0)
    program = "proc cluster data=p(type=distance) m=sin; by g; proc tree n=2 out=a; by g;"
    assert made(program, p=data)["CLUSNAME"].tolist() == ["CL2", "CL2", "c", "d", "e"]


def test_densities_without_normalising():
    nodes = made("proc cluster m=den r=2 nonorm outtree=a;", p=DATA).set_index("_NAME_")
    densities = nodes.loc[[f"OB{i + 1}" for i in range(14)], "_DENS_"]
    assert densities.tolist() == pytest.approx((D <= 2).sum(axis=1) / (14 * math.pi * 4))


def groups(members):
    return sorted(members.dropna().groupby("CLUSTER")["_NAME_"].agg(sorted).tolist())


def named(partition):
    return sorted(sorted(f"OB{row + 1}" for row in rows) for rows in partition.members)


@pytest.mark.parametrize(
    ("options", "keywords"),
    [
        ("centroid", {}),
        ("eml penalty=1", {"penalty": 1}),
        ("twostage k=4 mode=3", {"neighbors": 4, "mode": 3}),
        ("ward trim=10 k=3", {"trim": 10, "neighbors": 3}),
    ],
)
def test_tree_cuts_what_cluster_made(options, keywords):
    data = points(30, seed=3)
    members = made(f"proc cluster m={options}; proc tree n=5 out=a noprint;", p=data)
    partition = jl.hierarchical(data, options.split()[0], **keywords).cut(5)
    assert len(members) == 30 and groups(members) == named(partition)
    assert members["CLUSNAME"][members["CLUSTER"].notna()].nunique() == 5


def test_level_dock_and_a_tree_that_stops_short():
    data = pd.DataFrame({"x": [0, 1, 2.5, 10, 11.2, 40]})
    single, density = "proc cluster m=sin nonorm;", "proc cluster m=den r=2;"
    three, two = ["OB1", "OB2", "OB3"], ["OB4", "OB5"]
    members = made(f"{single} proc tree level=1.2 out=a;", p=data)
    assert groups(members) == [["OB1", "OB2"], ["OB3"], two, ["OB6"]]
    assert members["CLUSNAME"].tolist() == ["CL5", "CL5", "CL4", "CL4", "OB3", "OB6"]
    assert groups(made(f"{single} proc tree n=2 dock=1 out=a;", p=data)) == [three, two]
    assert groups(made(f"{density} proc tree n=2 dock=1 out=a;", p=data)) == [three, two]
    assert groups(made(f"{density} proc tree n=2 out=a;", p=data)) == [three, two, ["OB6"]]
    members = made(f"{density} proc tree level=70 out=a;", p=data)
    assert groups(members) == [three, ["OB4"], ["OB5"], ["OB6"]]


def test_level_on_a_ward_tree_by_other_heights():
    tree = jl.hierarchical(DATA, "ward")
    r2 = tree.history.set_index("clusters")["r2"]
    for cut in ("height=ncl level=4", f"height=rsq level={(r2[3] + r2[4]) / 2}"):
        assert groups(made(f"proc cluster m=war; proc tree {cut} out=a;", p=DATA)) == named(
            tree.cut(4)
        )


def test_hybrid_on_the_means_from_fastclus():
    data = points(200, seed=4)
    output = run(
        "proc fastclus maxc=12 maxiter=30 mean=m noprint;"
        "proc cluster data=m m=two hybrid rsq; var x1 x2;",
        {"p": data},
    )
    means, history = output.datasets["m"], table(output, "Cluster History")
    tree = jl.hierarchical(
        means, "twostage", columns=["x1", "x2"], freq="_FREQ_", rmsstd="_RMSSTD_"
    )
    assert figures(history["Freq"]).tolist() == tree.history["size"].tolist()
    total = float(value(output, "Root-Mean-Square Total-Sample Standard Deviation"))
    assert total == pytest.approx(np.sqrt(data.var().mean()), rel=1e-6)


def test_average_links_are_measured_only_when_they_are_read(monkeypatch):
    data = {"p": points(40, seed=2).assign(g=[1] * 15 + [2] * 25)}
    cluster = "proc cluster m=ward trim=10 k=3 outtree=t; var x1 x2; by g;"
    with monkeypatch.context() as patch:
        patch.delattr(jl.Tree, "distance_sums")
        output = run(cluster + "proc tree n=2 out=a; by g; copy x:;", data)
        assert len(output.datasets["a"]) == 40
        assert "t" in output.datasets and list(output.datasets) == ["t", "a"]
    nodes = pickle.loads(pickle.dumps(output)).datasets["t"]
    is_cluster, is_pair = nodes["_FREQ_"] > 1, nodes["_FREQ_"] == 2
    assert (nodes["_AVLINK_"].notna() == is_cluster).all()
    assert nodes["_AVLINK_"][is_pair].tolist() == pytest.approx(nodes["_DIST_"][is_pair].tolist())
    for step in ("data b; set t;", "proc sort out=b; by g;", "data b; set t(rename=(x1=y));"):
        assert made(cluster + step, "b", **data)["_AVLINK_"].equals(nodes["_AVLINK_"])
    listed = table(run(cluster + "proc tree list; by g; height _avlink_;", data), "Nodes")
    assert set(listed["Height"]) != {"."}


def test_the_data_sets_can_be_used_as_a_dictionary():
    frames = run("proc cluster m=ward outtree=t;", {"p": DATA}).datasets
    both = frames | {"p": DATA}
    assert both["p"] is DATA and both.copy()["t"] is frames["t"]
    assert made("data b; set t;", "b", **both)["_AVLINK_"].equals(frames.pop("t")["_AVLINK_"])
    assert list(frames) == [] and list(both) == ["t", "p"]


def test_wards_is_ward_and_lines_are_cosmetic():
    program = "proc cluster m=wards; proc tree lines=(color=blue dots) n=3 out=lines;"
    assert groups(made(program, "lines", p=DATA)) == named(jl.hierarchical(DATA, "ward").cut(3))


@pytest.mark.parametrize("cut", ["level=0.1", "n=9", "n=2 dock=1"])
def test_the_trees_of_by_groups_are_not_mixed(cut):
    program, data = f"proc cluster m=ward; by g; proc tree {cut} out=a;", {"g": [1] * 6 + [2] * 8}
    with pytest.raises(jl.InputError, match="several trees"):
        run(program, {"p": DATA.assign(**data)})


def test_leaves_may_share_a_clusters_name():
    data = {"n": ["CL1", "CL1", "CL2", "b"], "x": [0, 1, 10, 12]}
    members = made("proc cluster m=ave; id n; proc tree n=2 out=a;", p=data)
    assert members["CLUSTER"].tolist() == [1, 1, 2, 2]


@pytest.mark.parametrize(
    ("program", "note"),
    [
        ("proc cluster data=p m=ave; proc cluster m=ward; var x1 x2;", "That is a tree"),
        ("proc fastclus data=p maxc=2 out=o; proc cluster m=ave;", "analysed too.*CLUSTER"),
        ("proc cluster data=square m=ave;", "look like distances"),
        ("proc cluster data=upper(type=distance) m=ave;", "not symmetric"),
        ("proc cluster data=square(type=distance) m=ave;", None),
        ("proc cluster data=lower(type=distance) m=ave;", None),
        ("proc cluster data=p m=ave; proc cluster data=p m=ward;", None),
    ],
)
def test_what_sas_does_but_is_seldom_meant_is_noted(program, note):
    square = squareform(pdist(DATA))
    given = {"p": DATA, "square": square, "upper": np.triu(square), "lower": np.tril(square)}
    notes = pd.Series(run(program, given).notes)
    notes = notes[~notes.str.contains("The data set")]
    assert notes.str.contains(note).tolist() == [True] if note else notes.empty


def test_a_triangle_without_its_type_names_the_way_out():
    lower = np.where(np.tri(14), squareform(pdist(DATA)), np.nan)
    with pytest.raises(jl.InputError, match="TYPE=DISTANCE"):
        run("proc cluster m=ave;", {"p": lower})


@pytest.mark.parametrize(
    "step", ["proc cluster m=ave; var x1 _ncl_;", "proc fastclus maxc=2 mean=m;"]
)
def test_a_variable_never_replaces_a_statistic(step):
    with pytest.raises(jl.InputError, match="The output uses the names"):
        run(step, {"p": DATA.assign(_NCL_=1, _GAP_=2)})
