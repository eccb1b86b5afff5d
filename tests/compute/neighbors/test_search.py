import numpy as np
import pytest
from scipy.spatial.distance import cdist

from julei.compute.duplicates import first_copies
from julei.compute.neighbors import boxtree, inner_products, search


@pytest.mark.parametrize("screened", [False, True])
@pytest.mark.parametrize(("n", "v"), [(5, 1), (70, 2), (150, 9)])
def test_equals_brute_force(n, v, screened, kernels, monkeypatch):
    monkeypatch.setattr(inner_products, "is_faster", lambda *_: screened)
    monkeypatch.setattr(inner_products, "is_precise", lambda *_: True)
    random = np.random.default_rng(n)
    # Two groups so far apart that single precision cannot tell their members apart.
    points = random.normal(size=(n, v)) + 1e8 * random.integers(2, size=(n, 1))
    points[:2] *= 1e30  # And rows beyond its range.
    tree, order = boxtree.build(points, random.random(n) + 0.1, random.random(n))
    tree.group[:] = np.arange(n) // (1 + n // 5)
    boxtree.regroup(tree)
    costs = cdist(points[order], points[order], "sqeuclidean") + np.add.outer(
        tree.spread, tree.spread
    )
    costs /= np.add.outer(tree.divisor, tree.divisor)
    costs[np.equal.outer(tree.group, tree.group)] = np.inf
    found = search.nearest(tree, np.arange(n), 3, None)
    np.testing.assert_allclose(found.cost, np.sort(costs)[:, :3], rtol=1e-13)
    np.testing.assert_allclose(np.take_along_axis(costs, found.slot, 1), found.cost, rtol=1e-13)


@pytest.mark.parametrize("screened", [False, True])
@pytest.mark.parametrize("n", [2, 16, 17, 33, 100, 250, 300, 4000])
def test_every_depth_of_tree_finds_tied_neighbours(n, screened, monkeypatch):
    monkeypatch.setattr(boxtree, "WIDEST_LEAF", 16)
    monkeypatch.setattr(boxtree, "_CACHED", 64)
    monkeypatch.setattr(inner_products, "is_faster", lambda *_: screened)
    points = np.random.default_rng(n).integers(12, size=(n, 3)).astype(float)
    tree, order = boxtree.build(points, np.full(n, 0.5), np.zeros(n))
    costs, k = cdist(points[order], points[order], "sqeuclidean"), min(n - 1, 4)
    np.fill_diagonal(costs, np.inf)
    expected = np.sort(costs)[:, :k]
    for slot, cost in search.nearest(tree, np.arange(n), k, None), search.of_all(tree, k, None):
        assert np.array_equal(cost, expected)
        assert np.array_equal(np.take_along_axis(costs, slot, 1), cost)
        assert (np.diff(np.sort(slot)) > 0).all()


def test_first_copies(kernels):
    points = np.random.default_rng(0).choice([0.0, -0.0, 1.0, 2.5], size=(200, 3))
    expected = (points[:, None] == points).all(axis=2).argmax(axis=1)
    assert first_copies(points).tolist() == expected.tolist()
