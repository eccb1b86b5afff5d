"""Trees on preclusters and on given means: their statistics must be those of the rows."""

import json
import pickle

import numpy as np
import pandas as pd
import pytest
from pytest import approx

import julei as jl
from julei.dynamic import preclusters
from julei.partition.statistics import cubic_clustering
from julei.present.drawing.branches import leaf_order

WEIGHTS = np.array([1.0, 4.0, 0.25])


def groups(n=900):
    random = np.random.default_rng(5)
    truth = random.integers(3, size=n)
    return random.normal(size=(n, 3)) + 9 * np.eye(3)[truth], truth


def within(x, labels):
    return np.array(
        [x[labels == c].var(axis=0).sum() * (labels == c).sum() for c in np.unique(labels)]
    )


@pytest.mark.parametrize("method", ["ward", "average", "centroid", "flexible", "twostage", "eml"])
def test_statistics_and_cuts_refer_to_all_rows(method):
    x, _ = groups()
    tree = jl.hierarchical(x, method, precluster=30)
    history, total = tree.history.set_index("clusters"), x.var(axis=0).sum() * len(x)
    assert len(history) == 29 and history["size"].max() == len(x)
    for k in (2, 3, 7):
        cut = tree.cut(k)
        squares = within(x, cut.labels)
        r2 = 1 - squares.sum() / total
        assert cut.labels.tolist() == pd.factorize(cut.labels)[0].tolist()
        assert cut.within_ss == approx(squares)
        assert cut.centers == approx(np.array([x[cut.labels == c].mean(axis=0) for c in range(k)]))
        assert history.loc[k, "r2"] == approx(r2)
        assert history.loc[k, "pseudo_f"] == approx(r2 / (k - 1) / ((1 - r2) / (len(x) - k)))
        variances = np.linalg.eigvalsh(np.cov(x.T))
        ccc = cubic_clustering(variances, len(x), np.array([k]), np.array([r2]))[1]
        assert history.loc[k, "ccc"] == approx(ccc[0])
    assert "An approximation" in str(tree) and "approximated on 30" in str(tree.cut(3))


def test_the_shared_keywords_apply_to_the_rows():
    x, _ = groups()
    counts = np.arange(len(x)) % 3
    table = pd.DataFrame(x + 1e9, columns=list("abc")).assign(n=counts, other=np.arange(len(x)))
    table.loc[4, "b"] = np.nan
    keywords = {"columns": list("abc"), "scale": "zscore", "variable_weights": WEIGHTS}
    keywords |= {"freq": "n", "missing": "drop"}
    tree = jl.hierarchical(table, precluster=40, **keywords)
    cut = tree.cut(4)
    is_used = (counts > 0) & (table.index != 4)
    assert ((cut.labels >= 0) == is_used).all()
    rows = np.repeat(table[list("abc")].to_numpy()[is_used] - 1e9, counts[is_used], axis=0)
    rows = rows / rows.std(axis=0, ddof=1) * np.sqrt(WEIGHTS)
    squares = within(rows, np.repeat(cut.labels[is_used], counts[is_used]))
    assert cut.within_ss == approx(squares)
    assert tree.history["within_ss"].iloc[-4] == approx(squares.sum())
    same = jl.Partition.from_labels(table, cut.labels, **keywords)
    assert (cut.predict(table[is_used]) == same.predict(table[is_used])).all()


def test_enough_preclusters_give_the_exact_tree():
    x = groups(25)[0][np.arange(200) % 25]
    tree, exact = jl.hierarchical(x, precluster=100), jl.hierarchical(x)
    assert tree.heights == approx(exact.heights[-24:])
    assert (tree.cut(5).labels == exact.cut(5).labels).all()


def test_a_draw_finds_a_few_far_rows_and_repeats_by_its_seed(monkeypatch):
    monkeypatch.setattr(preclusters, "_FEWEST", 100)
    monkeypatch.setattr(preclusters, "_ROWS_AT_ONCE", 1000)
    x, truth = groups(6000)
    x[[70, 4000]] += 1000
    truth[[70, 4000]] = 3
    tree = jl.hierarchical(x, precluster=12)
    assert (tree.cut(4).labels == pd.factorize(truth)[0]).all()
    assert (jl.hierarchical(x, precluster=12, threads=1).linkage == tree.linkage).all()
    assert (jl.hierarchical(x, precluster=12, seed=1).linkage != tree.linkage).any()
    x[:] = 0
    assert pickle.loads(pickle.dumps(tree)).cut(4).r2 == approx(tree.history["r2"].iloc[-4])


def test_small_clusters_are_left_out_by_their_rows():
    x, _ = groups()
    x[:3] += 100
    cut = jl.hierarchical(x, precluster=30).cut(3, min_size=10)
    assert np.flatnonzero(cut.labels < 0).tolist() == [0, 1, 2]
    assert cut.within_ss == approx(within(x[3:], cut.labels[3:]))


def test_advice_sees_the_spread_of_the_rows():
    x, _ = groups()
    advice = jl.choose_k(tree := jl.hierarchical(x, precluster=20))
    silhouette = jl.evaluate(x, tree.cut(3)).silhouette
    assert advice.k == 3 and advice.values["silhouette"][3] == approx(silhouette, abs=0.02)
    assert advice.values["ccc"][3] == approx(tree.history["ccc"].iloc[-3])
    noise = np.random.default_rng(0).normal(size=(3000, 3))
    assert jl.choose_k(jl.hierarchical(noise, precluster=20)).k == 1


def test_every_output_covers_the_rows(julei, tmp_path):
    x, truth = groups()
    pd.DataFrame(x, columns=list("abc")).to_csv(tmp_path / "rows.csv", index=False)
    outputs = [word for kind in ("csv", "json", "xlsx", "html") for word in ("-o", f"out.{kind}")]
    status, out, _ = julei("hierarchical", "rows.csv", "--precluster", 20, "--seed", 2, *outputs)
    assert status == 0 and "An approximation" in out
    labels = pd.factorize(truth)[0]
    assert (pd.read_csv("out.csv")["cluster"] == labels + 1).all()
    assert (jl.load("out.json").predict(x) == labels).all()
    assert sum(json.loads((tmp_path / "out.json").read_text())["sizes"]) == len(x)
    assert len(jl.read("out.xlsx", sheet="Preclusters")) == 20


def test_figures_follow_the_cut():
    x, _ = groups()
    tree = jl.hierarchical(x, precluster=20)
    for cut in ({"k": 3}, {"height": tree.heights[-3]}):
        assert len(jl.plot.dendrogram(tree, **cut).patches) == 3
    assert np.count_nonzero(np.diff(tree.cut(3).labels[leaf_order(tree)])) == 2


@pytest.mark.parametrize(
    ("keywords", "message"),
    [
        ({"precluster": 1}, "at least 2"),
        ({"precluster": 2.5}, "precluster"),
        ({"metric": "cityblock"}, "euclidean metric"),
        ({"missing": "pairwise"}, "complete rows"),
        ({"of": "variables"}, "`of=` cannot"),
        ({"ordered": True}, "`ordered=` cannot"),
        ({"trim": 0.1, "neighbors": 3}, "`trim=` cannot"),
        ({"rmsstd": "s"}, "`rmsstd=` cannot"),
        ({"penalty": 1}, "only to eml"),
        ({"data": jl.distances([1, 2, 4])}, "not a matrix"),
        ({"data": [7, 7, 7]}, "2 distinct rows"),
    ],
)
def test_refusals(keywords, message):
    with pytest.raises(jl.InputError, match=message):
        jl.hierarchical(**{"data": groups(30)[0], "precluster": 5, **keywords})


def test_cuts_of_given_means_count_their_own_squares():
    x, _ = groups(120)
    parts = pd.DataFrame(x).groupby(first := np.arange(120) % 8)
    spreads = np.sqrt(parts.var().mean(axis=1))
    cut = jl.hierarchical(parts.mean(), freq=parts.size(), rmsstd=spreads).cut(3)
    squares = within(x, cut.labels[first])
    assert cut.tables()["clusters"]["within_ss"].to_numpy() == approx(squares)
    assert cut.r2 == approx(1 - squares.sum() / (120 * x.var(axis=0).sum()))
