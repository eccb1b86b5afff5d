"""Every route, interpreted and compiled, against the oracle and SciPy."""

from dataclasses import replace

import numpy as np
import pytest
from pytest import approx
from scipy.cluster.hierarchy import linkage
from scipy.spatial.distance import pdist, squareform

import julei as jl
from julei.compute import memory
from julei.compute.neighbors import boxtree, inner_products
from julei.hierarchy import routes
from julei.hierarchy.centers import closest_first, members, without_matrix
from julei.hierarchy.merges import EQUAL_TOLERANCE, children_of
from julei.hierarchy.single import slink
from tests.hierarchy.oracle import Oracle, pairs_of

IN_SCIPY = ["single", "complete", "average", "mcquitty", "ward", "centroid", "median"]
LINKAGES = [
    *((method, {}) for method in [*IN_SCIPY, "flexible", "flexible_average"]),
    *(
        (method, {"squared": True})
        for method in ["single", "complete", "average", "mcquitty", "flexible"]
    ),
    ("flexible_average", {"beta": 0.3}),
    ("median", {"beta": -0.1}),
    ("ward", {"squared": False}),
    (jl.LanceWilliams(0.6, 0.3, 0.05, 0.1), {}),
]


@pytest.fixture(params=["matrix", "tree", "screen", "tree, then matrix"])
def route(request, monkeypatch):
    """Sends small inputs down the routes that large ones take."""
    if request.param != "matrix":
        monkeypatch.setattr(routes, "TIE_RULE_UP_TO", 1)
        monkeypatch.setattr(boxtree, "WIDEST_LEAF", 16)
        monkeypatch.setattr(inner_products, "is_faster", lambda *_: request.param == "screen")
        monkeypatch.setattr(inner_products, "is_precise", lambda *_: True)
        monkeypatch.setattr(without_matrix, "SMALL_MATRIX", 20 if "matrix" in request.param else 1)
        monkeypatch.setattr(members, "matrix_effort", lambda *_: np.inf)
    return request.param


def awkward(kind):
    random = np.random.default_rng(1)
    return {
        "grid": np.indices((7, 6)).reshape(2, -1).T,
        "duplicates": random.integers(3, size=(50, 3)),
        "chain": np.cumsum(np.arange(1.0, 61))[:, None],
        "simplex": 3 * np.eye(25)[:, ::-1][1:],
        "constant": np.ones((20, 2)),
        "far row": np.vstack([random.normal(size=(40, 5)), np.full(5, 1e11)]),
    }[kind]


@pytest.mark.parametrize(("method", "options"), LINKAGES, ids=str)
def test_tie_free_data_gives_the_oracles_tree(method, options, route, kernels):
    x = np.random.default_rng(0).normal(size=(45, 3))
    tree = jl.hierarchical(x, method, **options)
    pairs, heights, _ = Oracle(squareform(pdist(x)), method, **options).run()
    assert pairs_of(tree) == pairs
    assert tree.linkage[:, 2] == approx(heights, rel=1e-11)
    if method in IN_SCIPY and not options:
        assert tree.linkage == approx(linkage(x, method.replace("mcquitty", "weighted")))


@pytest.mark.parametrize("kind", ["grid", "duplicates", "chain", "simplex", "constant"])
@pytest.mark.parametrize("method", IN_SCIPY)
def test_awkward_data_replays_as_valid(kind, method, route, kernels):
    x = awkward(kind)
    Oracle(squareform(pdist(x)), method).replay(jl.hierarchical(x, method))


@pytest.mark.parametrize("method", IN_SCIPY)
def test_a_far_row_and_an_offset_cost_no_digits(method, route):
    x = np.round(awkward("far row") * 2**20) / 2**20
    near = jl.hierarchical(x[:-1], method).history[["height", "between_ss"]]
    for moved in (x, x + 1e9):
        history = jl.hierarchical(moved, method).history[["height", "between_ss"]]
        assert history[:-1].to_numpy() == approx(near.to_numpy(), rel=1e-11)


@pytest.mark.parametrize("kind", ["grid", "duplicates", "simplex"])
@pytest.mark.parametrize("method", [*IN_SCIPY, "flexible"])
def test_ties_follow_the_rule_of_sas(kind, method, kernels):
    x = awkward(kind)
    tree = jl.hierarchical(x, method)
    pairs, _, ties = Oracle(squareform(pdist(x)), method).run()
    assert pairs_of(tree) == pairs
    assert tree.history["tie"].tolist() == ties


@pytest.mark.parametrize(
    "method", ["single", "complete", "mcquitty", "median", jl.LanceWilliams(0.5, 0.5, -1)], ids=str
)
@pytest.mark.parametrize(("n", "levels"), [(30, 4), (280, 3), (280, 3000)])
def test_scattered_ties_in_a_matrix_follow_the_rule_of_sas(method, n, levels):
    condensed = 1.0 + np.random.default_rng(n).integers(levels, size=n * (n - 1) // 2)
    tree = jl.hierarchical(jl.Distances.from_matrix(condensed), method, squared=False)
    oracle = Oracle(squareform(condensed), method, squared=False)
    for pair, height, is_tied in zip(pairs_of(tree), tree.heights, tree.ties, strict=True):
        assert pair == oracle.closest_pairs(EQUAL_TOLERANCE)[0]
        assert (height, is_tied) == (approx(oracle.d[pair]), len(oracle.closest_pairs()) > 1)
        oracle.merge(*pair)


def test_pairs_a_few_roundings_apart_are_tied_only_with_the_least_that_remains(kernels):
    condensed = 1 + 2.0**-50 * np.random.default_rng(12).integers(12, size=40 * 39 // 2)
    tree = jl.hierarchical(jl.Distances.from_matrix(condensed), "complete")
    oracle = Oracle(squareform(condensed), "complete")
    for pair in pairs_of(tree):
        assert pair == oracle.closest_pairs(EQUAL_TOLERANCE)[0]
        largest = np.maximum(*oracle.d[list(pair)])  # The coefficients would round it.
        oracle.merge(*pair)
        oracle.d[pair[0]] = oracle.d[:, pair[0]] = largest


def test_decimals_that_differ_only_as_stored_merge_as_stored_and_are_marked_tied():
    history = jl.hierarchical([96.6, 96.7, 0.1, 0.2], "single").history
    assert 96.7 - 96.6 > 0.2 - 0.1
    assert (history["first"][0], history["tie"].tolist()) == ("OB3", [True, False, False])


def test_single_linkage_keeps_the_tie_rule_when_it_tries_a_spanning_tree_first():
    x = np.random.default_rng(2).integers(40, size=(510, 2))
    pairs, _, ties = Oracle(squareform(pdist(x)), "single").run()
    tree = jl.hierarchical(x, "single")
    assert (pairs_of(tree), tree.history["tie"].tolist()) == (pairs, ties)


def test_single_linkage_without_ties_needs_no_matrix(monkeypatch):
    monkeypatch.setattr(memory, "fits", lambda _: False)
    x = np.random.default_rng(2).normal(size=(510, 2))
    tree = jl.hierarchical(x, "single")
    assert tree.linkage == approx(linkage(x, "single"))
    assert not tree.ties.any()


@pytest.mark.parametrize("lengths", [(1,), (1, 3), (4, 64)])
@pytest.mark.parametrize("method", ["complete", "average", "mcquitty"])
def test_shortlists_of_any_length_find_the_nearest_cluster(method, lengths, monkeypatch):
    monkeypatch.setattr(routes, "TIE_RULE_UP_TO", 1)
    monkeypatch.setattr(without_matrix, "SMALL_MATRIX", 1)
    monkeypatch.setattr(members, "matrix_effort", lambda *_: np.inf)
    monkeypatch.setattr(members, "_LIST_LENGTHS", lengths)
    monkeypatch.setattr(inner_products, "is_faster", lambda *_: True)
    random = np.random.default_rng(2)
    for x in (random.normal(size=(120, 20)), random.integers(3, size=(120, 20))):
        Oracle(squareform(pdist(x)), method).replay(jl.hierarchical(x, method))


def test_single_linkage_keeps_the_tie_rule_when_nearly_every_pair_ties():
    x = np.random.default_rng(2).integers(2, size=(505, 1))
    pairs, _, ties = Oracle(squareform(pdist(x)), "single").run()
    tree = jl.hierarchical(x, "single")
    assert (pairs_of(tree), tree.history["tie"].tolist()) == (pairs, ties)


@pytest.mark.parametrize("method", IN_SCIPY)
def test_frequencies_act_as_copies(method, route):
    random = np.random.default_rng(3)
    x, freq = random.normal(size=(40, 2)), random.integers(4, size=40)
    tree = jl.hierarchical(x, method, freq=freq, scale="zscore")
    copies = jl.hierarchical(x.repeat(freq, axis=0), method, scale="zscore")
    numbers = tree.history.select_dtypes("number")
    expected = copies.history.tail(len(numbers))[numbers.columns]
    assert numbers.to_numpy() == approx(expected.to_numpy(), nan_ok=True, abs=1e-9)
    assert tree.cophenetic_correlation == approx(copies.cophenetic_correlation)
    assert (tree.cut(3).labels == -1).tolist() == (freq == 0).tolist()


@pytest.mark.parametrize(
    "metric", ["sqeuclidean", "cosine", "correlation", "mahalanobis", "cityblock", "sine"]
)
@pytest.mark.parametrize("method", IN_SCIPY)
def test_every_metric_gives_the_tree_of_its_matrix(metric, method, route):
    x = np.random.default_rng(4).normal(size=(40, 5))
    distances = jl.distances(x, metric)
    is_geometric = method in ("ward", "centroid", "median")
    if is_geometric and metric == "cityblock":
        with pytest.raises(jl.InputError, match="needs Euclidean"):
            jl.hierarchical(distances, method)
        return
    is_squared = metric in ("sqeuclidean", "cosine", "correlation")
    matrix = np.sqrt(distances.square) if is_geometric and is_squared else distances.square
    for tree in (jl.hierarchical(x, method, metric=metric), jl.hierarchical(distances, method)):
        Oracle(matrix, method).replay(tree)


@pytest.mark.parametrize("method", IN_SCIPY)
def test_given_distances_give_the_same_tree(method, route, kernels):
    x = np.random.default_rng(5).normal(size=(30, 2))
    tree = jl.hierarchical(jl.Distances.from_matrix(pdist(x)), method)
    assert tree.linkage == approx(jl.hierarchical(x, method).linkage)


@pytest.mark.parametrize("v", [1, 2, 7, 60])
@pytest.mark.parametrize("method", IN_SCIPY)
def test_large_inputs_equal_scipy_on_any_number_of_threads(method, v):
    random = np.random.default_rng(v)
    n = 4300 if method in ("average", "complete") else 2200
    x = random.normal(size=(n, v)) + 4 * random.normal(size=(9, v))[random.integers(9, size=n)]
    found = jl.hierarchical(x, method).linkage
    np.testing.assert_allclose(found, linkage(x, method.replace("mcquitty", "weighted")), rtol=1e-7)
    assert np.array_equal(found, jl.hierarchical(x, method, threads=1).linkage)


def test_a_long_chain_is_finished_one_merge_at_a_time():
    x = np.cumsum(1.01 ** np.arange(2500))[:, None]
    found = jl.hierarchical(x, "ward").linkage
    np.testing.assert_allclose(found[:, 2], linkage(x, "ward")[:, 2], rtol=1e-9)


def test_without_memory_only_the_routes_that_need_a_matrix_are_refused(monkeypatch):
    monkeypatch.setattr(memory, "available", lambda: 70e6)
    x = np.random.default_rng(6).normal(size=(6000, 3))
    for method, metric in [("ward", "cosine"), ("average", "oblique"), ("single", "cityblock")]:
        assert jl.hierarchical(x, method, metric=metric).cut(2).k == 2
    with pytest.raises(jl.InputError, match=r"0\.1 GB for 6,000 .* about 4,200.* single"):
        jl.hierarchical(x, "flexible")
    with pytest.raises(jl.InputError, match="would take"):
        jl.distances(x)


@pytest.mark.parametrize("method", ["complete", "average", "mcquitty"])
def test_free_memory_changes_no_tree(monkeypatch, method):
    x = np.random.default_rng(0).integers(5, size=(6000, 20))  # Ties abound.
    with_plenty = jl.hierarchical(x, method).linkage
    monkeypatch.setattr(memory, "available", lambda: 70e6)
    assert np.array_equal(jl.hierarchical(x, method, threads=1).linkage, with_plenty)


def test_a_large_matrix_is_refused_or_avoided_by_its_size_alone(monkeypatch):
    x = np.random.default_rng(0).normal(size=(4600, 8))
    monkeypatch.setattr(members, "matrix_effort", lambda *_: 1.0)
    with_matrix = jl.hierarchical(x, "complete").linkage
    monkeypatch.setattr(memory, "available", lambda: 70e6)
    with pytest.raises(jl.InputError, match=r"last 4,600 clusters.*ward"):
        jl.hierarchical(x, "complete")
    monkeypatch.setattr(without_matrix, "LARGEST_MATRIX", 4100)
    np.testing.assert_allclose(jl.hierarchical(x, "complete").linkage, with_matrix, rtol=1e-12)


@pytest.mark.parametrize("method", IN_SCIPY)
@pytest.mark.parametrize("groups", [2, 30])
def test_tight_groups_far_from_the_origin_keep_their_digits(route, method, groups):
    random = np.random.default_rng(8)
    x = random.normal(size=(150, 2))
    offsets = np.vstack([[0, 0], 1e12 * random.normal(size=(groups - 1, 2))])
    x += offsets[np.arange(150) % groups]
    x[:20] = 3 + 1e-11 * random.normal(size=(20, 2))  # A yet tighter group within the first
    expected = linkage(pdist(x), method.replace("mcquitty", "weighted"))
    assert jl.hierarchical(x, method).heights == approx(expected[:, 2], rel=1e-9, abs=0)


@pytest.mark.parametrize("levels", [3, 500, 10**9])
def test_slink_gives_valid_merges_or_none(levels, kernels):
    random, replayed = np.random.default_rng(9), 0
    for _ in range(20):
        condensed = random.integers(levels, size=12 * 11 // 2).astype(float)
        if found := slink.merges(condensed, 12):
            tree = jl.hierarchical(jl.Distances.from_matrix(condensed), "single")
            tree = replace(tree, children=children_of(found), heights=found.values)
            Oracle(squareform(condensed), "single").replay(tree)
            replayed += 1
    assert replayed >= {3: 0, 500: 10, 10**9: 20}[levels]


def test_single_linkage_of_a_large_matrix_and_of_a_line():
    x = np.random.default_rng(10).normal(size=(2100, 1))
    for data in (x, jl.Distances.from_matrix(pdist(x))):
        assert jl.hierarchical(data, "single").linkage == approx(linkage(x, "single"))


def test_single_linkage_of_a_large_tied_matrix_joins_only_clusters_that_are_so_near():
    square = squareform(pdist(np.random.default_rng(13).integers(60, size=(2100, 2))))
    tree = jl.hierarchical(jl.Distances.from_matrix(square), "single")
    assert tree.heights == approx(linkage(squareform(square), "single")[:, 2])
    for (earlier, later), height in zip(pairs_of(tree), tree.heights, strict=True):
        assert square[earlier, later] == height
        square[earlier] = square[:, earlier] = np.minimum(square[earlier], square[later])


@pytest.mark.parametrize("v", [2, 10])
def test_rounds_may_stall_at_any_point(v):
    x = np.cumsum(1 + np.arange(3000) / 100)[:, None] * np.linspace(1, 2, v)
    tree = jl.hierarchical(x, "average", squared=True)
    assert tree.heights**2 == approx(linkage(pdist(x, "sqeuclidean"), "average")[:, 2])


def test_a_cluster_that_grows_row_by_row_is_handed_to_the_matrix(monkeypatch):
    random, steps, merge = np.random.default_rng(0), [], closest_first.merge
    x = random.normal(size=(5000, 8)) * np.exp(4 * random.normal(size=(5000, 1)))

    def watched(forest, out, step, stop, *others):
        steps.append((merge(forest, out, step, stop, *others), stop))
        return steps[-1][0]

    monkeypatch.setattr(closest_first, "merge", watched)
    assert jl.hierarchical(x, "average").heights == approx(linkage(x, "average")[:, 2], rel=1e-9)
    assert steps[-1][0] < steps[-1][1]


@pytest.mark.parametrize("method", ["median", "mcquitty"])
def test_tiny_tied_merges_that_do_not_stand_apart_stay_consistent(method, route):
    steps = np.random.default_rng(11).choice([1, 1, 2, 3, 7], 120)
    x = np.append(0, 2.0**21 + np.cumsum(steps))[:, None] - 2.0**20 * (np.arange(121) % 2)[:, None]
    Oracle(squareform(pdist(x)), method).replay(jl.hierarchical(x, method))
