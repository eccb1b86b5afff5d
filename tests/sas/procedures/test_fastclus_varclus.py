"""The options of PROC FASTCLUS and VARCLUS that no published listing confirms."""

import numpy as np
import pandas as pd
import pytest

import julei as jl
from julei.sas import run
from tests.sas.programs import figures, made, points, table, value

DATA = points(60)
SEEDS = pd.DataFrame({"x1": [0.0, 4, 8, 50], "x2": [0.0, 4, 8, 50]})


def oracle(iterations, drift=False, delete=-1, strict=np.inf, p=2, center=np.mean):
    x, seeds = DATA.to_numpy(), SEEDS.to_numpy(copy=True)

    def assigned():
        d = np.linalg.norm(x[:, None] - seeds, p, axis=2)
        return np.where(d.min(axis=1) > strict, -1, 1) * (d.argmin(axis=1) + 1), d.min(axis=1)

    if drift:
        members = [[] for _ in seeds]
        for row in x:
            k = np.linalg.norm(row - seeds, axis=1).argmin()
            members[k].append(row)
            seeds[k] = np.mean(members[k], axis=0)
    for _ in range(iterations):
        groups = [x[assigned()[0] == k + 1] for k in range(len(seeds))]
        moved = [center(g, axis=0) if len(g) else s for g, s in zip(groups, seeds, strict=True)]
        seeds = np.array([s for g, s in zip(groups, moved, strict=True) if len(g) > delete])
    return seeds, *assigned()


def final_seeds(statistics):
    return statistics.loc[statistics["_TYPE_"] == "SEED", ["x1", "x2"]].to_numpy()


def midrange(x, axis):
    return (x.min(axis=axis) + x.max(axis=axis)) / 2


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ("maxiter=0", oracle(0)),
        ("maxiter=3", oracle(3)),
        ("maxiter=0 drift", oracle(0, drift=True)),
        ("maxiter=2 delete=17", oracle(2, delete=17)),
        ("maxiter=2 strict=1.5", oracle(2, strict=1.5)),
        ("radius=1.5 strict", oracle(1, strict=1.5)),
        ("maxiter=2 least=1", oracle(2, p=1, center=np.median)),
        ("maxiter=2 least=max", oracle(2, p=np.inf, center=midrange)),
    ],
    ids=lambda each: each if isinstance(each, str) else "",
)
def test_updates(options, expected):
    output = run(
        f"proc fastclus data=p seed=s maxc=4 conv=0 {options} out=o outstat=e cluster=c;",
        {"p": DATA, "s": SEEDS},
    )
    seeds, labels, distances = expected
    assert final_seeds(output.datasets["e"]) == pytest.approx(seeds)
    assert output.datasets["o"]["c"].tolist() == labels.tolist()
    assert output.datasets["o"]["DISTANCE"].tolist() == pytest.approx(distances)


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ("maxc=2 replace=none", [0, 2]),
        ("maxc=2 replace=part", [0, 10]),
        ("maxc=2", [0, 11]),
        ("radius=3 replace=none", [0, 10]),
    ],
)
def test_seeds(options, expected):
    output = run(f"proc fastclus {options};", {"p": {"x": [0, 2, 10, 11]}})
    assert figures(table(output, "Initial Seeds")["x"]).tolist() == expected


def test_random_seeds_are_rows_and_repeat():
    program = "proc fastclus maxc=5 replace=random random={} maxiter=0 outstat=a;"
    first, again, other = (final_seeds(made(program.format(n), p=DATA)) for n in (1, 1, 2))
    assert (first == again).all() and (first != other).any() and np.isin(first, DATA).all()


@pytest.mark.parametrize("drift", ["", "drift"])
@pytest.mark.parametrize("unit", [1, 0.07, 0.001])
def test_fractional_frequencies_are_weights(unit, drift):
    """With the small units, first some clusters and then all rows together weigh less than 1."""
    x, f = DATA.to_numpy(), unit * np.random.default_rng(1).uniform(0.1, 1.5, 60)
    output = run(
        f"proc fastclus maxc=3 maxiter=99 conv=0 {drift} out=o outseed=e outstat=s; freq f;",
        {"p": DATA.assign(f=f)},
    )
    out, clusters, statistics = (output.datasets[name] for name in "oes")
    labels = out["CLUSTER"].to_numpy(int) - 1
    sizes = np.bincount(labels, f)
    means = np.array([np.average(x, axis=0, weights=f * (labels == k)) for k in range(3)])
    within = np.bincount(labels, f * ((x - means[labels]) ** 2).sum(axis=1))
    total = f @ ((x - np.average(x, axis=0, weights=f)) ** 2).sum(axis=1)
    assert final_seeds(statistics) == pytest.approx(means)
    assert clusters[["x1", "x2"]].to_numpy() == pytest.approx(means)
    assert clusters["f"].tolist() == pytest.approx(sizes) and "_FREQ_" not in clusters
    assert figures(table(output, "Cluster Summary")["Frequency"]) == pytest.approx(sizes, rel=1e-4)
    freedom = np.where(sizes > 1, sizes - 1, np.nan)
    assert clusters["_RMSSTD_"].tolist() == pytest.approx(
        np.sqrt(within / freedom / 2), nan_ok=True
    )
    overall, n = statistics.set_index("_TYPE_")["OVER_ALL"], f.sum()
    assert overall["RSQ"] == pytest.approx(1 - within.sum() / total)
    assert overall["CRITERION"] == pytest.approx(np.sqrt(within.sum() / n / 2))
    expected = (total / within.sum() - 1) * (n - 3) / 2 if n > 3 else np.nan
    assert overall["PSEUDO_F"] == pytest.approx(expected, nan_ok=True)
    assert "Infty" not in output.listing and "whole part" not in " ".join(output.notes)


@pytest.mark.parametrize("least", ["1", "1.5", "3", "max"])
def test_centres_and_their_scale_under_least(least):
    f = np.random.default_rng(2).uniform(0.1, 1.5, 60)
    program = f"proc fastclus maxc=3 least={least} conv=0 maxiter=99 out=o mean=m; freq f;"
    output, p = run(program, {"p": DATA.assign(f=f)}), float(least.replace("max", "inf"))
    for _, cluster in output.datasets["m"].iterrows():
        own = (output.datasets["o"]["CLUSTER"] == cluster["CLUSTER"]).to_numpy()
        x, center = DATA.to_numpy()[own], cluster[["x1", "x2"]].to_numpy()
        if least == "max":
            assert center == pytest.approx(midrange(x, 0))
            assert cluster["_SCALE_"] == pytest.approx(np.abs(x - center).max())
            continue
        at, below, above = (f[own] @ np.abs(x - center - step) ** p for step in (0, -1e-4, 1e-4))
        assert (at < below).all() and (at < above).all()
        assert cluster["_SCALE_"] == pytest.approx((at.mean() / (f[own].sum() - 1)) ** (1 / p))


def test_a_frequency_that_is_also_analysed_keeps_both_columns():
    means = made("proc fastclus maxc=1 mean=a; var x f; freq f;", p={"x": [0, 4], "f": [1, 3]})
    assert means[["_FREQ_", "x", "f"]].values.tolist() == [[4, 3, 2.5]]


def test_impute_and_the_data_sets():
    data = DATA.copy()
    data.loc[3, "x2"] = np.nan
    output = run("proc fastclus maxc=3 impute list out=o mean=m outseed=e outstat=s;", {"p": data})
    out, means, seeds, statistics = (output.datasets[name] for name in "omes")
    assert out.loc[3, "x2"] == final_seeds(statistics)[int(out.loc[3, "CLUSTER"]) - 1, 1]
    assert seeds.equals(means)
    assert out["_IMPUTE_"].tolist() == [row == 3 for row in range(60)]
    by_cluster = data.groupby(out["CLUSTER"])
    assert means[["x1", "x2"]].to_numpy() == pytest.approx(by_cluster.mean().to_numpy())
    assert means["_RMSSTD_"].tolist() == pytest.approx(
        np.sqrt(by_cluster.var().mean(axis=1)).tolist()
    )
    by_type = statistics.set_index("_TYPE_")
    assert by_type.loc["STD", ["x1", "x2"]].tolist() == pytest.approx(data.std().tolist())
    assert f"{by_type.loc['PSEUDO_F', 'OVER_ALL']:.2f}" == value(output, "Pseudo F Statistic")
    assert figures(table(output, "Cluster Listing")["Cluster"]).tolist() == out["CLUSTER"].tolist()


def factors():
    random = np.random.default_rng(2)
    values = np.repeat(random.normal(size=(80, 3)), [3, 2, 2], axis=1) + random.normal(size=(80, 7))
    return pd.DataFrame(values * np.arange(1, 8), columns=list("abcdefg"))


@pytest.mark.parametrize("option", ["", "cov", "centroid"])
def test_varclus_reads_its_own_outstat(option):
    program = f"proc varclus maxc=3 {option} outstat=s; proc varclus maxc=3 {option}; var a--g;"
    output = run(program, {"p": factors()})
    first, second = (table(output, "R-squared with 3 Clusters", place) for place in (0, 1))
    library = jl.varclus(
        factors(), max_k=3, **({option.replace("cov", "covariance"): True} if option else {})
    )
    assert first.equals(second)
    assert sorted(first.groupby("Cluster")["Variable"].agg(list)) == sorted(library.members)


def test_a_triangle_of_correlations_without_type_rows():
    program = """data r(type=corr); infile cards missover; input _name_ $ a b c; cards;
    a 1
    b .9 1
    c .1 .1 1
    ; proc varclus maxc=2;"""
    assert table(run(program), "R-squared with 2 Clusters")["Cluster"].tolist() == ["1", "1", "2"]


@pytest.mark.parametrize("k", [1, 2, 3, 4])
def test_tree_cuts_what_varclus_made(k):
    program = "proc varclus maxc=4 outtree=t noprint; proc tree n={} out=a; height _propor_;"
    members = made(program.format(k), p=factors())
    expected = jl.varclus(factors(), max_k=k, hierarchy=True).members
    assert sorted(members.groupby("CLUSTER")["_NAME_"].agg(list)) == sorted(expected)
    assert members["CLUSNAME"].str.startswith("CLUS").all()


def test_tree_cannot_cut_below_the_last_level():
    with pytest.raises(jl.InputError, match="no level with 4 clusters"):
        run("proc varclus maxc=3 outtree=t; proc tree n=4 out=a;", {"p": factors()})


def test_varclus_passes_over_the_levels_of_its_outstat():
    output = run("proc varclus maxc=3 outstat=s; proc varclus maxc=3;", {"p": factors()})
    first, second = (table(output, "Summary of the Levels", place) for place in (0, 1))
    assert first.equals(second)


def test_maxiter_and_maxsearch():
    data, found = pd.DataFrame(np.random.default_rng(1).normal(size=(30, 40))), set()
    for sorting, search in [(0, 0), (5, 0), (0, 1)]:
        output = run(f"proc varclus maxc=5 maxiter={sorting} maxsearch={search};", {"p": data})
        explained = figures(table(output, "Summary of the Levels").iloc[:, 1])[-1]
        library = jl.varclus(data, max_k=5, max_iter=sorting, max_search=search)
        assert explained == pytest.approx(40 - library.loss)
        found.add(explained)
    assert len(found) == 3
