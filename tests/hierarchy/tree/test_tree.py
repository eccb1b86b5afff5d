import pickle

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from scipy.cluster.hierarchy import cophenet, fcluster, is_valid_linkage
from scipy.spatial.distance import pdist

import julei as jl

X = np.random.default_rng(0).normal(size=(30, 3))


def squares(rows):
    return ((rows - rows.mean(axis=0)) ** 2).sum()


@pytest.mark.parametrize(
    ("method", "metric"), [("ward", None), ("centroid", None), ("complete", "cityblock")]
)
def test_history_follows_the_definitions(method, metric, kernels):
    tree = jl.hierarchical(X, method, metric=metric)
    clusters, total, within = [[row] for row in range(30)], squares(X), 0
    for (a, b), row in zip(tree.linkage[:, :2].astype(int), tree.history.itertuples(), strict=True):
        clusters.append(clusters[a] + clusters[b])
        parts, whole = squares(X[clusters[a]]) + squares(X[clusters[b]]), squares(X[clusters[-1]])
        size, k = len(clusters[-1]), row.clusters
        within += whole - parts
        assert (row.size, row.between_ss, row.within_ss) == approx((size, whole - parts, within))
        assert (row.r2, row.semipartial_r2) == approx((1 - within / total, (whole - parts) / total))
        assert row.rmsstd == approx(np.sqrt(whole / 3 / (size - 1)))
        f = (total - within) / (k - 1) / (within / (30 - k)) if k > 1 else np.nan
        t2 = (whole - parts) / (parts / (size - 2)) if size > 2 else np.nan
        assert (row.pseudo_f, row.pseudo_t2) == approx((f, t2), nan_ok=True)


def test_statistics_from_distances_equal_those_from_coordinates(kernels):
    given = jl.hierarchical(jl.Distances.from_matrix(pdist(X)), "average")
    tree = jl.hierarchical(X, "average")
    same = ["between_ss", "r2", "pseudo_f", "pseudo_t2"]
    pd.testing.assert_frame_equal(given.history[same], tree.history[same])
    assert given.history["ccc"].isna().all()
    assert given.cut(4).within_ss == approx(tree.cut(4).within_ss)
    assert given.cut(4).r2 == approx(tree.cut(4).r2)


@pytest.mark.parametrize("method", ["single", "ward", "centroid"])
def test_cophenetic_correlation_equals_scipy(method, kernels):
    tree = jl.hierarchical(X, method)
    assert is_valid_linkage(tree.linkage)
    assert tree.cophenetic_correlation == approx(cophenet(tree.linkage, pdist(X))[0])


def test_cuts_give_exactly_k_clusters_numbered_by_first_appearance():
    tree = jl.hierarchical(np.round(X), "centroid")
    assert not tree.monotone
    for k in range(1, 31):
        assert pd.unique(tree.cut(k).labels).tolist() == list(range(k))
    for height in tree.linkage[:, 2]:
        expected = pd.factorize(fcluster(tree.linkage, height, "distance"))[0]
        assert tree.cut(height=height).labels.tolist() == expected.tolist()


def test_min_size_passes_over_small_clusters():
    tree = jl.hierarchical([0, 1, 3, 20, 22, 25, 90], "single")
    assert tree.cut(2, min_size=3).labels.tolist() == [0, 0, 0, 1, 1, 1, -1]
    assert tree.cut(2, min_size=3).loss == approx(
        squares(np.array([0, 1, 3])) + squares(np.array([20, 22, 25]))
    )
    with pytest.raises(jl.InputError, match="the most is 2"):
        tree.cut(3, min_size=3)


def test_newick_quotes_names_and_needs_no_recursion():
    named = pd.Series([0, 1, 4], ["it's", "a_b", "北京"])
    assert jl.hierarchical(named, "single").to_newick() == "(('it''s':1,'a_b':1):2,北京:3);"
    deep = jl.hierarchical(np.cumsum(np.arange(3000.0))[:, None], "single")
    assert deep.to_newick().startswith("(" * 2999 + "1:1,2:1)")


def test_a_tree_is_frozen_picklable_and_free_of_its_input():
    x = X.copy()
    tree = jl.hierarchical(x)
    x[:] = 0
    history = tree.history
    history.loc[0, "r2"] = 5
    copy = pickle.loads(pickle.dumps(tree))
    pd.testing.assert_frame_equal(copy.history, jl.hierarchical(X).history)
    with pytest.raises(AttributeError):
        tree.heights = None


def test_default_methods():
    def method(*arguments, **keywords):
        return str(jl.hierarchical(*arguments, **keywords).method).split()[0]

    assert method(X) == method(X, metric="mahalanobis") == method(X, metric="sine") == "ward"
    assert method(X, metric="cityblock") == method(X, of="variables") == "average"
    assert method(jl.Distances.from_matrix(pdist(X))) == "average"


def test_the_summary_names_the_conventions():
    frame = pd.DataFrame(X, columns=list("abc")).assign(same=7, note="x")
    frame.loc[3, "a"] = np.nan
    tree = jl.hierarchical(frame, "average", scale="zscore", missing="drop")
    for words in (
        "plain distances",
        "n - 1",
        "any distance: same",
        "along: note",
        "Left out (1): 4",
    ):
        assert words in repr(tree)
    assert tree.linkage == approx(
        jl.hierarchical(np.delete(X, 3, 0), "average", scale="zscore").linkage
    )


@pytest.mark.parametrize(
    ("keywords", "message"),
    [
        ({"method": "wards"}, "Did you mean 'ward'"),
        ({"method": "flexible", "beta": 1}, "below 1"),
        ({"method": "median", "beta": 0.1}, "-0.25 to 0"),
        ({"method": "ward", "beta": 0.1}, "applies only"),
        ({"method": jl.LanceWilliams(1e200, 1e200)}, "overflow"),
        ({"method": jl.LanceWilliams(-1, -1), "squared": True}, "negative"),
        ({"freq": [0.5] * 30}, "whole numbers"),
        ({"freq": [1, 2]}, "each of the 30 rows"),
        ({"threads": 0}, "at least 1"),
        ({"data": pdist(X)}, "Distances.from_matrix"),
        ({"data": jl.distances(X), "scale": "zscore"}, "not to a matrix"),
    ],
)
def test_bad_arguments(keywords, message):
    with pytest.raises(jl.InputError, match=message):
        jl.hierarchical(**{"data": X} | keywords)


@pytest.mark.parametrize("method", ["single", "ward"])
def test_sums_between_sides_agree_from_points_and_from_their_matrix(method):
    random = np.random.default_rng(4)
    x, freq = random.normal(size=(1500, 60)), random.integers(1, 4, 1500)
    tree = jl.hierarchical(x, method, freq=freq)
    listed = jl.Tree.from_linkage(tree.linkage, jl.Distances.from_matrix(pdist(x)), freq=freq)
    assert tree.distance_sums == approx(listed.distance_sums)
    assert tree.cophenetic_correlation == approx(listed.cophenetic_correlation)
