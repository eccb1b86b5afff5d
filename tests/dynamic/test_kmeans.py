import pickle
from itertools import combinations, product

import dask.array as da
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.stats import f_oneway
from sklearn.cluster import KMeans

import julei as jl
from tests.dynamic import oracle
from tests.support import array_of, hard_inputs, holds


@hard_inputs("kmeans", "kmeans", "kmeans_predict", "kmedians", "restarts")
def test_hard_inputs(kernels, item):
    options, expected = dict(item["params"]), item["expected"]
    seeds, x = range(options.pop("seeds", 1)), array_of(item)
    algorithms = ["auto", "lloyd", "sequential", "macqueen", "hartigan"]
    if item["op"] == "kmedians":
        options["p"] = 1
    for seed in seeds:
        for algorithm in algorithms if "init" in options else ["auto"]:
            with holds(item):
                result = jl.kmeans(x, algorithm=algorithm, seed=seed, **options)
                assert oracle.renumbered(result.labels) in expected["labels_any_of"]
                assert_array_equal(result.predict(x), result.labels)
                if "loss" in expected:
                    assert_allclose(result.loss, float(expected["loss"]), rtol=1e-12)


@pytest.mark.parametrize("p", [1, 2])
@pytest.mark.parametrize("seed", range(4))
def test_one_variable_is_solved_exactly(seed, p):
    x = np.random.default_rng(seed).exponential(size=15).round(1)

    def loss(cuts):
        runs = np.split(np.sort(x), cuts)
        return sum((np.abs(run - oracle.center(run, p)) ** p).sum() for run in runs)

    best = [min(map(loss, combinations(range(1, 15), k))) for k in range(5)]
    assert_allclose(jl.kmeans_path(x, 5, p=p).losses, best)
    assert jl.kmeans(x, 5, p=p).loss == pytest.approx(best[-1])
    assert "exact optimum" in repr(jl.kmeans(x, 5, p=p))


@pytest.mark.parametrize(
    ("name", "k"),
    [("USArrests", 7), ("iris[1:4]", 10), ("attitude", 8), ("quakes", 12), ("faithful", 15)],
)
def test_the_default_is_as_good_as_ten_starts_of_r(r, name, k):
    runs = f"replicate(15, suppressWarnings(kmeans(x, {k}, 100, nstart = 10))$tot.withinss)"
    median, n, *values = r(f"set.seed(1); x <- scale({name}); c(median({runs}), nrow(x), t(x))")
    assert jl.kmeans(np.reshape(values, (int(n), -1)), k).loss <= median * (1 + 1e-12)


def test_the_shorter_search_of_a_wide_table_converges_below_ten_starts_of_r(r):
    x = oracle.table(1000, 200)
    result = jl.kmeans(x, 20)
    assert result.converged
    assert_array_equal(result.labels, oracle.distances(x, result.centers).argmin(axis=1))
    fit = "set.seed(1); suppressWarnings(kmeans(x, 20, 100, nstart = 10))$tot.withinss"
    assert result.loss <= r(fit, x=pd.DataFrame(x))[0]


def test_a_large_table_is_searched_without_missing_its_far_rows():
    x = oracle.table(40_000, 4, groups=12)
    x[[5, 20_000]] += [[3000], [-3000]]
    one, two = (jl.kmeans(x, 14, threads=threads) for threads in (1, 2))
    assert one.converged and one.sizes[one.labels[[5, 20_000]]].tolist() == [1, 1]
    assert one.loss <= np.median([KMeans(14, random_state=s).fit(x).inertia_ for s in range(3)])
    assert_array_equal(one.labels, two.labels)
    assert_array_equal(one.centers, two.centers)


@pytest.mark.parametrize("p", [1, 1.5, 2, np.inf])
@pytest.mark.parametrize("has_gaps", [False, True])
def test_the_default_repeats_and_ends_at_a_fixed_point(p, has_gaps):
    x = oracle.with_gaps(oracle.table(80, 3), 0) if has_gaps else oracle.table(80, 3)
    first, second = (jl.kmeans(x, 5, p=p, missing="pairwise") for _ in range(2))
    assert first.labels.tolist() == second.labels.tolist() == oracle.renumbered(first.labels)
    assert_array_equal(first.predict(x), first.labels)
    assert_allclose(first.centers, oracle.centers_of(x, first.labels, first.centers, p), atol=1e-9)
    assert first.loss == pytest.approx(oracle.loss(x, first.labels, first.centers, p))


def test_more_starts_keep_the_best():
    x = oracle.table(200, 2, groups=12)
    losses = [jl.kmeans(x, 12, algorithm="lloyd", init="random", n_init=n).loss for n in (1, 4, 30)]
    assert losses[0] >= losses[1] >= losses[2] < losses[0]


def test_as_many_clusters_as_distinct_rows_lose_nothing():
    x = np.array([[0.1, 0.7], [0.3, 0.1], [0.7, 0.9]]).repeat([3, 7, 6], axis=0)
    result = jl.kmeans(x, 3)
    assert (result.loss, result.sizes.tolist(), result.converged) == (0, [3, 7, 6], True)


@pytest.mark.parametrize("freq", [[3, 7, 6], [1001, 13, 10**6 + 1]])
def test_a_row_with_a_frequency_is_its_own_mean(kernels, freq):
    x = [[0.1, 0.7], [0.3, 0.1], [0.7, 0.9]]
    for result in (jl.kmeans(x, 3, freq=freq), jl.adaptive_kmeans(x, 1, max_radius=0, freq=freq)):
        assert (result.loss, result.centers.tolist()) == (0, x)
        assert "farther than R" not in repr(result)


@pytest.mark.parametrize("seed", range(12))
def test_a_tiny_table_reaches_the_least_loss_of_all_partitions(seed):
    random = np.random.default_rng(seed)
    x = random.normal(size=(9, 3)).round(seed % 2) + 1e9 * (seed % 3 == 0)
    x[0] += 1e7 * (seed % 4 == 0)
    freq = random.integers(1, 30, 9) if seed > 5 else np.ones(9)
    members = (np.array(list(product(range(3), repeat=9)))[:, :, None] == range(3)) * freq[:, None]
    pairs = np.einsum("aik,ij,ajk->ak", members, np.square(x[:, None] - x).sum(axis=2), members)
    least = (pairs / np.maximum(2 * members.sum(axis=1), 1)).sum(axis=1).min()
    assert jl.kmeans(x, 3, freq=freq).loss == pytest.approx(least)


def test_tables(examples):
    data = pd.read_csv(examples / "us_arrests.csv", index_col=0)
    result = jl.kmeans(data, 3, scale="zscore", init="maximin")
    tables, clusters = result.tables(), result.labels + 1
    scaled = (data - data.mean()) / data.std()
    centers = scaled.groupby(clusters).mean().to_numpy()
    assert_allclose(tables["centers"], centers)
    assert_allclose(tables["centers_in_original_units"], data.groupby(clusters).mean())
    assert_allclose(tables["center_distances"], oracle.distances(centers, centers))
    own = oracle.distances(scaled.to_numpy(), centers).min(axis=1)
    assert_allclose(tables["labels"]["distance"], own)
    assert_allclose(tables["clusters"]["largest_distance"], pd.Series(own).groupby(clusters).max())
    f = f_oneway(*(rows for _, rows in data.groupby(clusters))).statistic
    assert_allclose(tables["variables"]["descriptive_f"], f)
    assert_allclose(tables["variables"]["r2"], 2 * f / (2 * f + 47))
    seeds = tables["initial_centers"].to_numpy()
    again = jl.kmeans(scaled, 3, init=seeds)
    assert_allclose(tables["iterations"], again.history, atol=1e-12)
    assert_array_equal(again.labels, result.labels)


@pytest.mark.parametrize("scale", ["log", "range"])
def test_medians_in_original_units(scale):
    x = np.exp(oracle.table(41, 2))
    result = jl.kmeans(x, 3, p=1, scale=scale)
    medians = pd.DataFrame(x).groupby(result.labels).median()
    assert_allclose(result.tables()["centers_in_original_units"], medians)


@pytest.mark.parametrize(
    "fit",
    [lambda x: jl.kmeans(x, 3), lambda x: jl.adaptive_kmeans(x, 3), lambda x: jl.kmeans_path(x, 3)],
)
def test_a_result_pickles_and_outlives_changes_to_its_data(fit):
    x = oracle.table(30, 2)
    result, expected = fit(x), fit(x.copy())
    x[:] = 0
    result = pickle.loads(pickle.dumps(result))
    if isinstance(result, jl.KMeansPath):
        result, expected = result.cut(3), expected.cut(3)
    assert repr(result) == repr(expected)
    for name, table in expected.tables().items():
        pd.testing.assert_frame_equal(result.tables()[name], table)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"k": 0}, "k must be at least 1"),
        ({"k": 2.5}, "whole number"),
        ({"k": 5}, "k is 5, but the table has only 4 distinct rows"),
        ({"p": 0.5}, "p must be at least 1"),
        ({"p": 900}, "beyond floating point"),
        ({"p": 1, "algorithm": "hartigan"}, "needs p = 2"),
        ({"algorithm": "loyd"}, "Did you mean 'lloyd'"),
        ({"tol": -1}, "tol must be"),
        ({"max_iter": -1}, "max_iter must be"),
        ({"n_init": 0}, "n_init must be"),
        ({"n_init": 3, "init": "first"}, "the same every time"),
        ({"init": np.array(3)}, "takes the name of a start"),
        ({"init": [0, 0, 0, 1, 1]}, "Partition.from_labels"),
        ({"seed": None}, "seed must be"),
    ],
)
def test_bad_options_are_refused(options, message):
    with pytest.raises(jl.InputError, match=message):
        jl.kmeans([[0, 0], [0, 0], [10, 0], [50, 7], [90, 9]], **{"k": 2, **options})


def test_rows_that_differ_only_by_their_gaps_cannot_fill_more_clusters():
    x = [[1, 2], [1, np.nan], [np.nan, 2], [7, 7]]
    assert jl.kmeans(x, 2, missing="pairwise").labels.tolist() == [0, 0, 0, 1]
    with pytest.raises(jl.InputError, match="too alike"):
        jl.kmeans(x, 4, missing="pairwise", init=[[1, 2], [1, 2], [1, 2], [7, 7]])


def test_a_matrix_is_refused():
    with pytest.raises(jl.InputError, match="Centres need coordinates"):
        jl.kmeans(jl.distances([1, 2, 4]), 2)


def test_rows_may_be_given_as_a_range():
    x = oracle.table(20, 2)
    assert_array_equal(jl.kmeans(x, 3, init=range(3)).initial_centers, x[:3])


@pytest.mark.parametrize("seed", range(3))
def test_the_search_of_a_small_table_finds_the_best_of_all_partitions(kernels, seed):
    random = np.random.default_rng(seed)
    x, freq = random.normal(size=(8, 2)), random.integers(1, 5, 8)
    members = (np.indices([3] * 8).reshape(8, -1, 1) == np.arange(3)).T * freq
    between = ((members @ x) ** 2).sum(axis=2) / np.maximum(members.sum(axis=2), 1)
    least = (freq @ x**2).sum() - between.sum(axis=0).max()
    assert jl.kmeans(x, 3, freq=freq, n_init=1).loss == pytest.approx(least)


@pytest.mark.parametrize(
    ("arguments", "printed"),
    [
        ("kmeans -k 2 --init Ohio,Texas --tables", "F (descriptive, not a test)"),
        ("kmeans -k 2 --init radius=1,separation=2 --p inf", "within radius 1."),
        ("kmeans-path --max-k 4 -k 2", "Clusters in the cut: 2."),
        ("adaptive-kmeans -k 3 --min-separation 1.5 --max-radius 3", "C = 1.5, R = 3"),
        ("leader --radius 4 --metric cityblock", "Leader"),
    ],
)
def test_commands(julei, examples, arguments, printed):
    name, *flags = arguments.split()
    status, out, _ = julei(
        name, examples / "us_arrests.csv", *flags, "--scale", "zscore", "-o", "a.csv"
    )
    assert status == 0 and printed in out
    assert pd.read_csv("a.csv")["cluster"].min() == 1


def test_a_large_array_is_not_copied_and_its_rows_are_not_used_once_edited(monkeypatch, tmp_path):
    monkeypatch.setattr("julei.data.table.LARGE", 100)
    x = np.random.default_rng(0).normal(size=(40, 2))
    result = jl.kmeans(x, 2)
    assert np.shares_memory(result.space.coordinates.table.values, x)
    jl.save(result, tmp_path / "before.csv")
    text = str(result)
    x[[0, 1]] = x[[1, 0]]
    assert str(result) == text
    with pytest.raises(jl.InputError, match="has been changed"):
        result.predict(x, "linear")
    with pytest.raises(jl.InputError, match="has been changed"):
        jl.save(result, tmp_path / "after.csv")


@pytest.mark.parametrize(
    ("wrap", "p"), [(np.asarray, 1), (np.asarray, 2), (np.asarray, 3), (da.from_array, 2)]
)
def test_distances_make_up_for_gaps_by_the_weights_of_the_variables(wrap, p):
    x, weights = np.random.default_rng(0).normal(size=(30, 3)), np.array([1, 4, 0.25])
    x[::3, 1] = x[::4, 2] = np.nan
    result = jl.kmeans(wrap(x), 2, p=p, variable_weights=weights, missing="pairwise")
    terms = weights * np.abs(x - result.centers[np.asarray(result.labels)]) ** p
    expected = (np.nansum(terms, axis=1) * weights.sum() / (~np.isnan(x) @ weights)) ** (1 / p)
    assert_allclose(result.distances, expected)
    assert_allclose(result.largest_distances.max(), expected.max())
