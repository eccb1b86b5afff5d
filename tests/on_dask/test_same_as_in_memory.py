"""Dask data gives what the same rows give in memory, whose results have oracles of their own."""

import pickle
from typing import get_args

import dask.array as da
import dask.dataframe as dd
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import julei as jl
from julei.measure.scaling import Scale
from julei.present.traits import traits

KEYWORDS = [
    {"missing": "drop"},
    {"missing": "drop", "freq": "n", "scale": "zscore"},
    {"missing": "drop", "columns": ["c", "a"], "scale": "log", "variable_weights": [2, 0.5]},
    {"missing": "drop", "columns": ["a", "b", "c"], "variable_weights": {"b": 0}},
]


def assert_same_tables(ours, theirs):
    expected = theirs.tables()
    assert set(ours.tables()) == set(expected) - {"members", "labels"}
    for name, table in ours.tables().items():
        pd.testing.assert_frame_equal(table, expected[name], rtol=1e-8, atol=1e-10, obj=name)


def first_centers(frame, k):
    return frame.dropna().iloc[:k]


@pytest.mark.parametrize("scale", get_args(Scale))
@pytest.mark.parametrize("freq", [None, "n"])
def test_every_scale(frame, scale, freq):
    frame["far"] = 1e9 + frame["a"].round(1)
    keywords = {"freq": freq, "missing": "pairwise"}
    if scale in ("log", "hellinger"):
        keywords["columns"] = ["a", "b"]
    scaled = jl.standardize(dd.from_pandas(frame, 6), scale, **keywords)
    assert isinstance(scaled, dd.DataFrame)
    expected = jl.standardize(frame, scale, **keywords)
    pd.testing.assert_frame_equal(
        scaled.compute(),
        expected,
        rtol=1e-11,
        atol=1e-13,
        check_dtype=False,
        check_index_type=False,
    )


@pytest.mark.parametrize("seed", range(6))
def test_medians_are_exact(seed):
    random = np.random.default_rng(seed)
    x = random.standard_cauchy((40 + seed, 3)) * [1e-30, 1, 1e30]
    x[:, 1] = np.round(3 * x[:, 1]) * random.choice([-1.0, 1.0], len(x))
    middle = np.median(x, axis=0)
    expected = (x - middle) / np.median(np.abs(x - middle), axis=0)
    assert_array_equal(jl.standardize(da.from_array(x, (9, 2)), "robust").compute(), expected)


def test_standardize_keeps_the_kind(x):
    x[3, 0] = np.nan
    one = jl.standardize(da.from_array(x[:, 0], 200), missing="drop")
    assert_allclose(one.compute(), jl.standardize(x[:, 0], missing="drop"))
    series = pd.Series(x[:, 1], name="y")
    scaled = jl.standardize(dd.from_pandas(series, 3)).compute()
    pd.testing.assert_series_equal(scaled, jl.standardize(series))


@pytest.mark.parametrize("keywords", [*KEYWORDS, {"missing": "pairwise", "scale": "range"}])
def test_kmeans_from_the_same_start(frame, keywords):
    keywords = {**keywords, "init": first_centers(frame, 4), "algorithm": "lloyd"}
    ours, theirs = (jl.kmeans(each, 4, **keywords) for each in (dd.from_pandas(frame, 6), frame))
    assert isinstance(ours.labels, dd.Series)
    assert ours.labels.compute().index.tolist() == frame.index.tolist()
    assert_array_equal(ours.labels.compute(), theirs.labels)
    assert_allclose(ours.distances.compute(), theirs.distances)
    assert (ours.n_iter, ours.converged) == (theirs.n_iter, True)
    assert ours.loss == pytest.approx(theirs.loss)
    assert_same_tables(ours, theirs)


@pytest.mark.parametrize("limits", [{"max_iter": 0}, {"max_iter": 1}, {"tol": 0.05}, {}])
@pytest.mark.parametrize("seed", range(4))
def test_ties_empty_clusters_and_limits(seed, limits):
    x = np.random.default_rng(seed).integers(6, size=(120, 2)) + 1e9
    init = 1e9 + np.array([[0, 0], [2, 0], [90, 0], [0, 2], [0, -70], [2, 2]])
    ours, theirs = (
        jl.kmeans(each, 6, init=init, algorithm="lloyd", **limits)
        for each in (da.from_array(x, ((50, 0, 1, 69), 1)), x)
    )
    assert_array_equal(ours.labels.compute(), theirs.labels)
    assert list(map(str, ours.findings())) == list(map(str, theirs.findings()))
    assert_same_tables(ours, theirs)


def test_the_default_start_finds_a_rare_far_group_in_sorted_rows():
    random = np.random.default_rng(0)
    sizes = [9000, 6000, 3000, 2000, 3]
    truth = np.repeat(np.arange(5), sizes)
    x = random.normal(size=(len(truth), 2))
    x += np.array([[0, 0], [20, 0], [0, 20], [20, 20], [900, 0]])[truth]
    data = da.from_array(x, (4000, 2))
    result = jl.kmeans(data, 5)
    assert "k-means‖" in str(result)
    assert result.sizes.tolist() == sizes
    assert_array_equal(result.labels.compute(), truth)
    assert_array_equal(jl.kmeans(data, 5).centers, result.centers)


def test_few_distinct_rows():
    x = np.zeros((30_000, 2))
    x[[7, 29_000]] = [[1e-3, 0], [0, 1]]
    data = da.from_array(x, (10_000, 2))
    assert jl.kmeans(data, 3).sizes.tolist() == [29_998, 1, 1]
    assert "Constant" not in str(jl.kmeans(data, 2))
    with pytest.raises(jl.InputError, match="only 3 distinct rows"):
        jl.kmeans(data, 4)


@pytest.mark.parametrize("keywords", KEYWORDS)
@pytest.mark.parametrize("m", [2, 1.6])
def test_cmeans_from_the_same_start(frame, keywords, m):
    keywords = {**keywords, "init": first_centers(frame, 3), "m": m, "tol": 1e-2}
    data = dd.from_pandas(frame, 6)
    ours, theirs = (jl.fuzzy_cmeans(each, 3, **keywords) for each in (data, frame))
    assert_array_equal(ours.labels.compute(), theirs.labels)
    assert_allclose(ours.memberships.compute(), theirs.memberships, atol=1e-10)
    assert_allclose(ours.predict_memberships(data).compute(), theirs.predict_memberships(frame))
    for name in ["n_iter", "loss", "partition_coefficient", "partition_entropy", "xie_beni", "r2"]:
        assert getattr(ours, name) == pytest.approx(getattr(theirs, name)), name
    assert_same_tables(ours, theirs)


def test_cmeans_by_default(x):
    ours, theirs = jl.fuzzy_cmeans(da.from_array(x, 400), 3), jl.fuzzy_cmeans(x, 3)
    assert_array_equal(ours.labels.compute(), theirs.labels)
    assert_allclose(ours.memberships.compute(), theirs.memberships, atol=1e-4)


@pytest.mark.parametrize("keywords", KEYWORDS)
def test_a_preclustered_tree_describes_all_rows(frame, keywords):
    tree = jl.hierarchical(dd.from_pandas(frame, 6), precluster=25, **keywords)
    cut = tree.cut(4)
    labels = cut.labels.compute().to_numpy()
    expected = jl.Partition.from_labels(frame, labels, **keywords)
    assert_array_equal(labels, expected.labels)
    assert_same_tables(cut, expected)
    assert tree.history.set_index("clusters").loc[4, "r2"] == pytest.approx(expected.r2)
    assert_allclose(tree.principal_variances, expected.principal_variances, atol=1e-12)
    assert "approximation" in str(tree)


def test_small_clusters_are_left_out_of_a_cut(x):
    x[5] = 1000
    cut = jl.hierarchical(da.from_array(x, 400), precluster=20).cut(2, min_size=5)
    assert np.flatnonzero(cut.labels.compute() < 0).tolist() == [5]
    assert "Rows in no cluster: 1." in str(cut)


@pytest.mark.parametrize("rule", ["nearest", "linear", "quadratic"])
def test_predict_is_lazy_and_survives_saving(frame, rule, tmp_path):
    data, keywords = dd.from_pandas(frame, 6), {"missing": "drop", "freq": "n", "scale": "zscore"}
    keywords |= {"init": first_centers(frame, 3), "algorithm": "lloyd"}
    expected = jl.kmeans(frame, 3, **keywords).predict(frame, rule)
    result = jl.kmeans(data, 3, **keywords)
    jl.save(result, tmp_path / "model.json")
    for model in (pickle.loads(pickle.dumps(result)), jl.load(tmp_path / "model.json")):
        assert_array_equal(model.predict(data[["c", "b", "a"]], rule).compute(), expected)
    array = da.from_array(frame[["a", "b", "c"]].to_numpy(), (100, 2))
    assert_array_equal(result.predict(array[array[:, 0] > 0], rule).compute(), expected)
    with pytest.raises(jl.InputError, match="lack these columns: 'c'"):
        result.predict(data[["a", "b"]], rule)


def test_blocks_too_large_to_keep_are_read_in_each_pass(x, monkeypatch):
    reads = []
    data = da.from_array(x, 450).map_blocks(lambda b: reads.append(1) or b, meta=x[:0])
    kept = jl.kmeans(data, 3, init=x[:3])
    assert len(reads) == 2
    monkeypatch.setattr("julei.compute.memory.fits", lambda size: False)
    assert_allclose(jl.kmeans(data, 3, init=x[:3]).history, kept.history)
    assert len(reads) > 2 * kept.n_iter


def test_the_csv_file_is_that_of_the_table_in_memory(frame, tmp_path):
    frame["note"] = "=1+1"
    keywords = {"missing": "drop", "init": first_centers(frame, 3), "algorithm": "lloyd"}
    for name, data in {"ours": dd.from_pandas(frame, 6), "theirs": frame}.items():
        jl.save(jl.kmeans(data, 3, **keywords), tmp_path / f"{name}.csv")
    ours, theirs = (pd.read_csv(tmp_path / f"{name}.csv") for name in ("ours", "theirs"))
    pd.testing.assert_frame_equal(ours, theirs)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (
            lambda data: jl.kmeans(data, 3),
            r"In block 1: The value in row 'r000', column 'b' is miss",
        ),
        (lambda data: jl.kmeans(data, 3, p=1), "p must be 2"),
        (lambda data: jl.kmeans(data, 3, algorithm="hartigan"), "one by one"),
        (lambda data: jl.kmeans(data, 3, init="maximin"), "k-means‖ or a table of centres"),
        (lambda data: jl.fuzzy_cmeans(data, 2, init=["r001", "r002"]), "table of centres"),
        (lambda data: jl.kmeans(data, 3, freq=data["n"]), "name of one of its columns"),
        (lambda data: jl.kmeans(data, 3, columns=["a", "z"]), "^columns names 'z'"),
        (lambda data: jl.kmeans(data[["note"]], 3), "do not hold numbers"),
        (lambda data: jl.kmeans(data[data["n"] > 9], 3), "no rows"),
        (lambda data: jl.kmeans(data, 2, missing="drop").members, "not listed"),
        (lambda data: jl.hierarchical(data), "precluster"),
        (lambda data: jl.segment(data, 3), "compute"),
    ],
)
def test_refusals(frame, call, message):
    with pytest.raises(jl.InputError, match=message):
        call(dd.from_pandas(frame, 6))


@pytest.mark.parametrize("in_blocks", [False, True])
@pytest.mark.parametrize(("far", "k"), [(10, 13), (40, 43)])
def test_far_rows_at_every_scale_get_their_own_clusters(in_blocks, far, k):
    x = np.random.default_rng(0).normal(size=(40_000, 5))
    x[-far:] *= 3000
    x[-1] *= 1e6
    result = jl.kmeans(da.from_array(x, (2000, 5)) if in_blocks else x, k, max_iter=2)
    assert result.sizes[-far:].tolist() == [1] * far


def test_a_column_is_judged_by_its_first_values_wherever_they_come(frame):
    frame = frame.dropna()
    frame["late"] = frame["a"].astype(str).where(np.arange(len(frame)) > 300)
    data = dd.from_pandas(frame, 6)
    assert "Variables (5): a, b, c, n, late." in str(jl.kmeans(data, 2, missing="drop"))
    with pytest.raises(jl.InputError, match="no values in column 'b'"):
        jl.kmeans(data.assign(b=np.nan), 2, missing="pairwise")


def test_a_sample_is_never_passed_off_as_all_rows(x, monkeypatch):
    monkeypatch.setattr("julei.dynamic.on_dask.lloyd.SAMPLED", 50)
    ours, theirs = (
        jl.kmeans(each, 3, init=x[:3], algorithm="lloyd") for each in (da.from_array(x, 300), x)
    )
    pd.testing.assert_frame_equal(traits(ours), traits(theirs))
    for draw in (jl.plot.scatter, jl.plot.heatmap, jl.plot.silhouette):
        assert f"A sample of {len(ours.space)} of 900" in draw(ours).get_title()
        plt.close()
    with pytest.raises(jl.InputError, match="table of their centres"):
        jl.kmeans(x, 3, init=ours)


@pytest.mark.parametrize("index", [pd.RangeIndex(900), pd.Index(7000 + np.arange(900) ** 2)])
def test_the_csv_file_keeps_row_names_that_are_numbers(x, index, tmp_path):
    frame = pd.DataFrame(x, index, list("abc"))
    for name, data in {"ours": dd.from_pandas(frame, 3), "theirs": frame}.items():
        jl.save(jl.kmeans(data, 1), tmp_path / f"{name}.csv")
    pd.testing.assert_frame_equal(*(pd.read_csv(path) for path in tmp_path.glob("*.csv")))
