import numpy as np
import pandas as pd
from numpy.testing import assert_allclose
from scipy.cluster.hierarchy import cut_tree, ward

import julei as jl
from julei.dynamic.starts import ward as start

X = np.random.default_rng(6).normal(size=(50, 3))


def test_the_first_centres_are_the_means_of_wards_clusters():
    freq = 1 + np.arange(50) % 3
    copies = X.repeat(freq, axis=0)
    means = pd.DataFrame(copies).groupby(cut_tree(ward(copies), 4)[:, 0]).mean()
    result = jl.kmeans(X, 4, init="ward", freq=freq)
    assert_allclose(np.sort(result.initial_centers, axis=0), np.sort(means, axis=0))
    assert "Start: the clusters of Ward's method." in repr(result)


def test_a_path_builds_one_tree(monkeypatch):
    losses = [jl.kmeans(X, k, init="ward").loss for k in range(1, 5)]
    calls, hierarchical = [], jl.hierarchical
    monkeypatch.setattr(
        jl, "hierarchical", lambda *a, **k: calls.append(a) or hierarchical(*a, **k)
    )
    assert_allclose(jl.kmeans_path(X, 4, init="ward").losses, losses)
    assert len(calls) == 1


def test_a_large_table_is_preclustered_and_says_so(monkeypatch):
    monkeypatch.setattr(start, "_MOST_ROWS", 20)
    monkeypatch.setattr(start, "_PRECLUSTERS", 10)
    groups = np.arange(50) % 2
    result = jl.kmeans(X + 20 * groups[:, None], 2, init="ward")
    assert result.labels.tolist() == groups.tolist()
    assert "on up to 10 preclusters" in repr(result)
