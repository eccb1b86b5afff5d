"""Linkage matrices, out to SciPy and seaborn and in from them."""

import pickle

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from scipy.cluster import hierarchy
from scipy.spatial.distance import pdist

import julei as jl
from julei.present.drawing.branches import leaf_order

X = np.random.default_rng(0).normal(size=(24, 3)) + 6 * (np.arange(24) % 3)[:, None]
TREES = {
    "ward": lambda: jl.hierarchical(X),
    "centroid": lambda: jl.hierarchical(X, "centroid"),
    "freq": lambda: jl.hierarchical(X, freq=np.arange(24) % 4 + 1),
    "density": lambda: jl.hierarchical(X, "density", neighbors=3),
    "twostage": lambda: jl.hierarchical(X, "twostage", neighbors=4),
    "eml": lambda: jl.hierarchical(X, "eml"),
    "ordered": lambda: jl.hierarchical(X, ordered=True),
    "fuzzy": lambda: jl.fuzzy_equivalence(X, scale="range"),
    "spanning": lambda: jl.spanning_tree(X),
    "preclustered": lambda: jl.hierarchical(np.vstack([X, X + 0.01]), precluster=24),
}


def numbered(labels):
    return pd.factorize(np.ravel(labels))[0].tolist()


@pytest.mark.parametrize("kind", TREES)
def test_scipy_takes_every_tree(kind):
    tree = TREES[kind]()
    matrix = tree.linkage
    assert hierarchy.is_valid_linkage(matrix, throw=True)
    assert hierarchy.is_valid_im(hierarchy.inconsistent(matrix))
    assert hierarchy.to_tree(matrix).count == 24
    assert sorted(hierarchy.dendrogram(matrix, no_plot=True)["leaves"]) == list(range(24))
    assert hierarchy.is_valid_linkage(hierarchy.optimal_leaf_ordering(matrix, pdist(X)))
    height = tree.heights[-3:-1].mean()
    if not tree.gaps:
        expected = tree.of_leaves.cut(height=height).labels.tolist()
        assert numbered(hierarchy.fcluster(matrix, height, "distance")) == expected
    if tree.monotone and not tree.gaps:
        assert numbered(hierarchy.cut_tree(matrix, 3)) == tree.of_leaves.cut(3).labels.tolist()
    if tree.space.objects.freq is None:
        correlation = hierarchy.cophenet(matrix, tree.space.with_matrix().condensed)[0]
        assert correlation == approx(tree.cophenetic_correlation)
    assert (jl.Tree.from_linkage(matrix).linkage == matrix).all()


def test_scipy_draws_an_ordered_tree_in_order():
    assert hierarchy.leaves_list(TREES["ordered"]().linkage).tolist() == list(range(24))


def test_seaborn_both_ways():
    import seaborn

    rows, columns = jl.hierarchical(X), jl.hierarchical(X, of="variables")
    grid = seaborn.clustermap(X, row_linkage=rows.linkage, col_linkage=columns.linkage)
    assert grid.dendrogram_row.reordered_ind == hierarchy.leaves_list(rows.linkage).tolist()
    drawn = seaborn.clustermap(X).dendrogram_row
    assert leaf_order(jl.Tree.from_linkage(drawn.linkage)).tolist() == drawn.reordered_ind


@pytest.mark.parametrize("method", ["average", "centroid"])
def test_with_the_data_it_is_like_our_own(method):
    matrix = hierarchy.linkage(X, method, optimal_ordering=True)
    matrix.flags.writeable = False
    own, names = jl.hierarchical(X, method), [f"r{row}" for row in range(24)]
    for data in (jl.Distances.from_matrix(pdist(X)), X):
        tree = jl.Tree.from_linkage(matrix, data, names=names)
        assert tree.history["pseudo_f"][:-1].tolist() == approx(
            own.history["pseudo_f"][:-1].tolist()
        )
        assert tree.cut(3).members[1] == names[1::3]
        assert tree.cophenetic_correlation == approx(own.cophenetic_correlation)
    assert tree.cut(3).centers == approx(own.cut(3).centers)
    assert jl.choose_k(tree).k == jl.choose_k(own).k


def test_without_the_data_it_cuts_prints_and_draws(tmp_path):
    matrix = np.asfortranarray(hierarchy.linkage(X, "complete"))
    tree = pickle.loads(pickle.dumps(jl.Tree.from_linkage(matrix)))
    assert tree.cut(3).labels.tolist() == [0, 1, 2] * 8
    assert "No data were given" in str(tree) and "R²" not in str(tree) + str(tree.cut(3))
    assert tree.cut(3).tables()["clusters"]["within_ss"].isna().all()
    for name in ("tree.png", "tree.nwk", "tree.csv"):
        jl.save(tree, tmp_path / name, k=3)
    for needs_data in (jl.choose_k, lambda tree: jl.plot.scatter(tree, 3)):
        with pytest.raises(jl.InputError, match="needs the data"):
            needs_data(tree)


@pytest.mark.parametrize(
    ("matrix", "keywords", "message"),
    [
        ([1, 2, 3], {}, r"shape \(3,\)"),
        ([["a"] * 4], {}, "only numbers"),
        ([[0, 1, np.nan, 2]], {}, "missing or infinite"),
        ([[0, 0.5, 1, 2]], {}, "not a count"),
        ([[0, 3, 1, 2], [1, 2, 2, 3]], {}, "Row 0 .* not yet formed"),
        ([[0, 1, 1, 2], [1, 3, 2, 3]], {}, "Row 1 .* second time"),
        ([[0, 1, -1, 2]], {}, "negative height"),
        ([[0, 1, 1, 2], [2, 3, 2, 4]], {}, "Row 1 .* count"),
        ([[0, 1, 1, 2]], {"names": ["a"]}, "one name for each"),
        ([[0, 1, 1, 2]], {"data": X}, "2 leaves, but the data have 24 rows"),
        ([[0, 1, 1, 2]], {"scale": "zscore"}, "pass `data` too"),
    ],
)
def test_refusals(matrix, keywords, message):
    with pytest.raises(jl.InputError, match=message):
        jl.Tree.from_linkage(matrix, **keywords)
