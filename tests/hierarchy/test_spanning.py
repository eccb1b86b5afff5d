import numpy as np
import pytest
from pytest import approx
from scipy.sparse.csgraph import connected_components, minimum_spanning_tree
from scipy.spatial.distance import pdist, squareform

import julei as jl
from julei.hierarchy import routes

X = np.random.default_rng(0).normal(size=(40, 2))


@pytest.mark.parametrize(
    ("metric", "small"), [("euclidean", 1), ("euclidean", 2000), ("cityblock", 1)]
)
def test_the_edges_equal_scipys(metric, small, kernels, monkeypatch):
    monkeypatch.setattr(routes, "TIE_RULE_UP_TO", small)
    expected = minimum_spanning_tree(squareform(pdist(X, metric))).toarray()
    tree = jl.spanning_tree(X, metric=metric)
    assert (expected + expected.T)[tree.edges["from"], tree.edges["to"]] == approx(
        tree.edges["length"].to_numpy()
    )
    assert tree.linkage == approx(jl.hierarchical(X, "single", metric=metric).linkage)


def test_zahns_rule():
    tree = jl.spanning_tree(X)
    edges = {(a, b): length for a, b, length, _ in tree.edges.to_numpy()}

    def side(node, edge):
        near = [other for other in edges if node in other and other != edge]
        nodes = {end for other in near for end in other} - {node}
        lengths = [length for other, length in edges.items() if nodes & set(other)]
        return np.mean(lengths) if lengths else 0

    kept = np.zeros((40, 40))
    for edge, length in edges.items():
        kept[int(edge[0]), int(edge[1])] = length <= 1.5 * max(side(node, edge) for node in edge)
    count, labels = connected_components(kept, directed=False)
    assert count > 2
    assert tree.cut(inconsistency=1.5).labels.tolist() == labels.tolist()


def test_rounding_does_not_make_an_edge_inconsistent():
    assert jl.spanning_tree([0.1, 0.2, 0.3, 0.5, 0.6, 0.7]).cut(inconsistency=2).k == 1
