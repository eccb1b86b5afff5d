"""Density linkage, trimming and rows that are cluster means, against their definitions."""

import itertools
import pickle

import numpy as np
import pandas as pd
import pytest
from scipy.cluster.hierarchy import is_valid_linkage
from scipy.spatial.distance import pdist, squareform

import julei as jl
from julei.hierarchy.density import graph, linking
from julei.hierarchy.merges import Merges


def sample(kind, n=45, v=2, seed=0):
    random = np.random.default_rng(seed)
    if kind == "grid":
        return random.integers(7, size=(n, v)).astype(float)
    return random.normal(size=(n, v)) + 5 * random.integers(3, size=(n, 1))


def by_balls(d, dim, neighbors=None, radius=None, freq=None):
    """1/f and d*."""
    r = np.full(len(d), radius) if radius else np.sort(d, axis=1)[:, neighbors - 1]
    sparsity = r**dim / ((d <= r[:, None]) @ (np.ones(len(d)) if freq is None else freq))
    is_adjacent = d <= np.maximum.outer(r, r)
    return sparsity, np.where(is_adjacent, np.add.outer(sparsity, sparsity) / 2, np.inf)


def assert_follows(tree, star, dim, mode=None, sparsity=None, tie_rule=True):
    """Replay the merges: each must be the least allowed, and the first by the tie rule."""
    n = len(star)
    clusters = {i: [i] for i in range(n)}
    for step, (a, b) in enumerate(tree.children[: n - 1 - tree.gaps]):
        pairs = {
            (k, j): star[np.ix_(clusters[k], clusters[j])].min()
            for k, j in itertools.combinations(clusters, 2)
        }

        def is_modal(k, value):
            return sparsity[clusters[k]].min() < value if mode == 1 else len(clusters[k]) >= mode

        early = {
            pair: value
            for pair, value in pairs.items()
            if mode and value < np.inf and not all(is_modal(k, value) for k in pair)
        }
        pairs = early or pairs
        least = min(pairs.values())
        tied = [pair for pair, value in pairs.items() if value <= least * (1 + 1e-12)]
        assert tree.heights[step] == pytest.approx(least ** (1 / dim))
        assert (min(a, b), max(a, b)) in tied
        if tie_rule:
            ranks = [
                (
                    len(clusters[k] + clusters[j]),
                    *sorted([min(clusters[k]), min(clusters[j])])[::-1],
                )
                for k, j in tied
            ]
            assert tied[ranks.index(min(ranks))] == (min(a, b), max(a, b))
            assert tree.ties[step] == (len(tied) > 1)
        clusters[n + step] = clusters.pop(a) + clusters.pop(b)
    for k, j in itertools.combinations(clusters.values(), 2):
        assert np.isinf(star[np.ix_(k, j)]).all()


BALLS = [{"neighbors": 2}, {"neighbors": 5}, {"radius": 1.0}, {"radius": 3.0}]


@pytest.mark.parametrize("ball", BALLS, ids=str)
@pytest.mark.parametrize("kind", ["blobs", "grid"])
@pytest.mark.parametrize("method", ["density", "twostage"])
@pytest.mark.parametrize("route", ["rows", "search"])
def test_merges(method, kind, ball, route, monkeypatch):
    if route == "search":
        monkeypatch.setattr(graph, "TIE_RULE_UP_TO", 0)
        monkeypatch.setattr(linking, "TIE_RULE_UP_TO", 0)
    x = sample(kind)
    sparsity, star = by_balls(squareform(pdist(x)), 2, **ball)
    tree = jl.hierarchical(x, method, **ball)
    mode = ball.get("neighbors", 2) if method == "twostage" else None
    assert_follows(tree, star, 2, mode, tie_rule=route == "rows")
    finite = sparsity > 0
    assert tree.densities[finite] == pytest.approx(100 * sparsity[finite].min() / sparsity[finite])
    assert np.isinf(tree.densities[~finite]).all()


@pytest.mark.parametrize("mode", [1, 3, 12])
def test_mode_frequencies_and_dimension(mode, kernels):
    x, freq = sample("blobs", 30, 3), np.random.default_rng(1).integers(1, 5, 30)
    sparsity, star = by_balls(squareform(pdist(x, "cityblock")), 1.5, 4, freq=freq)
    tree = jl.hierarchical(
        x, "twostage", metric="cityblock", neighbors=4, dim=1.5, mode=mode, freq=freq
    )
    assert_follows(tree, star, 1.5, mode, sparsity)


def test_given_distances_have_one_dimension():
    d = pdist(sample("blobs", 25))
    tree = jl.hierarchical(jl.Distances.from_matrix(d), "density", neighbors=3)
    assert_follows(tree, by_balls(squareform(d), 1, 3)[1], 1)


@pytest.mark.parametrize("ball", [{"neighbors": 6}, {"radius": 0.8}], ids=str)
def test_the_search_agrees_with_the_rows_on_many_points(ball, monkeypatch):
    x = sample("blobs", 2500, 3).round(1)
    searched = jl.hierarchical(x, "density", **ball)
    monkeypatch.setattr(graph, "TIE_RULE_UP_TO", 10_000)
    assert searched.heights == pytest.approx(jl.hierarchical(x, "density", **ball).heights)


def test_units_offsets_and_constant_columns_change_nothing():
    x = sample("grid")
    tree = jl.hierarchical(x, "twostage", neighbors=5)
    for other in (x + 1e9, x * 1e-30, np.column_stack([x, np.ones(len(x))])):
        assert (jl.hierarchical(other, "twostage", neighbors=5).children == tree.children).all()


def test_a_tree_that_stops_short(tmp_path):
    x = [0, 1, 2, 3, 50, 51, 52, 100, 200]
    tree = pickle.loads(pickle.dumps(jl.hierarchical(x, "density", radius=1.5)))
    assert tree.gaps == 3 and tree.modal_clusters == 2 and "stops at 4 clusters" in str(tree)
    assert is_valid_linkage(tree.linkage) and np.isfinite(tree.linkage).all()
    assert [tree.cut(k).k for k in range(1, 10)] == list(range(1, 10))
    assert tree.cut(height=np.inf).members == [[0, 1, 2, 3], [4, 5, 6], [7], [8]]
    assert tree.cut(3).members == [[0, 1, 2, 3], [4, 5, 6], [7, 8]]
    assert tree.cut(2, min_size=2).members == [[0, 1, 2, 3], [4, 5, 6]]
    assert tree.history["fusion_density"].tolist()[-3:] == [0, 0, 0]
    jl.save(tree, tmp_path / "tree.png", k=2)
    assert jl.hierarchical(x, "twostage", radius=0.1).gaps == 8


def preliminary(seed=0):
    x = sample("blobs", 120, 3, seed)
    labels = jl.hierarchical(x, "ward").cut(14).labels
    groups = [x[labels == k] for k in range(14)]
    within = np.array([((g - g.mean(axis=0)) ** 2).sum() for g in groups])
    sizes = np.array([len(g) for g in groups])
    table = pd.DataFrame([g.mean(axis=0) for g in groups], columns=list("abc"))
    return x, groups, within, table.assign(n=sizes, s=np.sqrt(within / 3 / (sizes - 1).clip(1)))


def test_hybrid(kernels):
    _, _, within, table = preliminary()
    d2, sizes = squareform(pdist(table[list("abc")], "sqeuclidean")), table["n"].to_numpy()
    star = np.full(d2.shape, np.inf)
    for k, j in itertools.permutations(range(14), 2):
        if all(d2[k, j] < d2[k, i] + d2[j, i] for i in range(14) if i not in (k, j)):
            size = sizes[k] + sizes[j]
            star[k, j] = (within[k] + within[j] + size * d2[k, j] / 4) ** 1.5 / size**2.5
    assert_follows(jl.hierarchical(table, "density", freq="n", rmsstd="s"), star, 3)
    assert_follows(jl.hierarchical(table, "twostage", freq="n", rmsstd="s"), star, 3, 2)
    tree, own = jl.hierarchical(table, "density", freq="n", rmsstd="s"), within**1.5 / sizes**2.5
    assert tree.densities == pytest.approx(100 * own.min() / own)
    assert tree.history["fusion_density"].iloc[0] == pytest.approx(100 * own.min() / star.min())


def test_ward_on_means_continues_ward_on_the_rows():
    x, _, _, table = preliminary()
    ours = jl.hierarchical(table, "ward", freq="n", rmsstd="s").history
    whole = jl.hierarchical(x, "ward").history.tail(13)
    for column in ("size", "height", "within_ss", "rmsstd", "r2", "pseudo_f", "pseudo_t2"):
        assert ours[column].to_numpy() == pytest.approx(whole[column].to_numpy(), nan_ok=True)


def test_average_on_means_measures_between_the_members():
    _, groups, _, table = preliminary()
    tree = jl.hierarchical(table, "average", squared=True, freq="n", rmsstd="s")
    for (a, b), height in zip(tree.children, tree.heights, strict=True):
        assert height**2 == pytest.approx(((groups[a][:, None] - groups[b]) ** 2).sum(-1).mean())
        groups.append(np.vstack([groups[a], groups[b]]))


@pytest.mark.parametrize("trim", [0.1, 10])
def test_trim_scales_before_and_after(trim):
    x = sample("blobs") * [1, 100]
    scores = (x - x.mean(axis=0)) / x.std(axis=0, ddof=1)
    kept = np.sort(np.argsort(by_balls(squareform(pdist(scores)), 2, 4)[0], kind="stable")[:-4])
    tree = jl.hierarchical(x, "ward", scale="zscore", trim=trim, neighbors=4)
    assert np.flatnonzero(tree.cut(3).labels >= 0).tolist() == kept.tolist()
    assert tree.heights == pytest.approx(jl.hierarchical(x[kept], "ward", scale="zscore").heights)
    assert "low density: 4" in str(tree)


def test_trim_on_a_matrix():
    tree = jl.hierarchical(jl.distances([0, 1, 30, 2, 4]), "single", trim=20, neighbors=2)
    assert tree.cut(2).labels.tolist() == [0, 0, -1, 0, 1]


@pytest.mark.parametrize(
    ("method", "keywords", "message"),
    [
        ("density", {}, "either `neighbors=` or `radius=`"),
        ("density", {"neighbors": 3, "radius": 1}, "either"),
        ("density", {"neighbors": 1}, "at least 2"),
        ("density", {"neighbors": 45}, "below the 45 rows"),
        ("density", {"radius": 0}, "above 0"),
        ("density", {"neighbors": 3, "dim": 5000}, "smaller `dim=`"),
        ("density", {"neighbors": 3, "ordered": True}, "`ordered=` applies only"),
        ("twostage", {"neighbors": 3, "mode": 0}, "mode must be at least 1"),
        ("ward", {"neighbors": 3}, "`neighbors=` applies only"),
        ("ward", {"trim": 0.1}, "either"),
        ("ward", {"trim": 100, "neighbors": 3}, "percentage"),
        ("ward", {"trim": 99, "neighbors": 3}, "at least 2 rows"),
        ("ward", {"rmsstd": [1] * 45}, "`freq=` must give"),
        ("ward", {"rmsstd": [-1] * 45, "freq": [2] * 45}, "row 0 has -1"),
        ("ward", {"rmsstd": [1] * 45, "freq": [2] * 45, "scale": "zscore"}, "own units"),
    ],
)
def test_refusals(method, keywords, message):
    with pytest.raises(jl.InputError, match=message):
        jl.hierarchical(sample("blobs"), method, **keywords)


def test_many_tied_edges_merge_in_their_given_order_on_any_processor():
    values = np.random.default_rng(0).integers(1, 4, 2500).astype(float)
    star = np.column_stack([np.zeros(2500, int), np.arange(1, 2501)])
    links, _ = linking.linked(Merges(star, values), np.ones(2501), 2, False)
    assert links.merges.pairs[:, 1].tolist() == sorted(range(1, 2501), key=lambda i: values[i - 1])
