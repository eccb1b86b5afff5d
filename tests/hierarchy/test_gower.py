"""Gower's distance is taken as a squared one."""

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from scipy.cluster.hierarchy import cophenet, linkage

import julei as jl


def survey(gaps=False, n=60):
    random = np.random.default_rng(0)
    group = np.arange(n) % 3
    frame = pd.DataFrame(
        {
            "income": random.normal(size=n) + 5 * group,
            "hours": random.normal(size=n) - 5 * group,
            "job": np.array(["farm", "mine", "shop"])[group],
            "smokes": random.random(n) < 0.2,
        }
    )
    if gaps:
        frame.loc[::7, "hours"] = frame.loc[3::5, "job"] = np.nan
    return frame


@pytest.mark.parametrize("gaps", [False, True])
def test_the_default_is_r_s_ward_on_the_roots(r, gaps):
    frame = survey(gaps)
    tree = jl.hierarchical(frame, metric="gower", missing="pairwise")
    d = "sqrt(suppressWarnings(cluster::daisy(transform(x, smokes = smokes == 'True'), 'gower')))"
    h = f"d <- {d}; h <- hclust(d, 'ward.D2')"
    expected = r(f"{h}; c(cor(d, cophenetic(h)), h$height, cutree(h, 3))", x=frame)
    assert np.r_[tree.cophenetic_correlation, tree.heights, tree.cut(3).labels + 1] == approx(
        expected
    )
    assert ("approximation" in repr(tree)) == gaps


@pytest.mark.parametrize("method", ["ward", "centroid", "median"])
def test_the_geometric_linkages_run_on_the_roots(method):
    roots = np.sqrt(jl.distances(survey(), "gower").condensed)
    tree, expected = jl.hierarchical(survey(), method, metric="gower"), linkage(roots, method)
    assert tree.linkage == approx(expected)
    assert tree.cophenetic_correlation == approx(cophenet(expected, roots)[0])


def test_computed_distances_have_the_same_default():
    freq = np.arange(60) % 3
    direct = jl.hierarchical(survey(), "ward", metric="gower")
    assert jl.hierarchical(jl.distances(survey(), "gower")).linkage == approx(direct.linkage)
    assert "ward" in str(jl.hierarchical(jl.distances(survey(), "gower"), freq=freq).method)


@pytest.mark.parametrize("method", ["ward", "average"])
def test_the_statistics_are_those_of_points_at_the_roots(method):
    squares = jl.distances(survey(), "gower").square
    centering = np.eye(60) - 1 / 60
    values, axes = np.linalg.eigh(-centering @ squares @ centering / 2)
    assert values.min() > -1e-12  # The roots are Euclidean, with an asymmetric variable too.
    tree = jl.hierarchical(survey(), method, metric="gower")
    placed = jl.Tree.from_linkage(tree.linkage, axes * np.sqrt(values.clip(0)))
    for key in ("between_ss", "r2", "pseudo_f", "pseudo_t2"):
        assert tree.statistics[key] == approx(placed.statistics[key], nan_ok=True)
    assert tree.cut(3).within_ss == approx(placed.cut(3).within_ss)
    ours, theirs = (jl.choose_k(each, max_k=6).values for each in (tree, placed))
    for key in ("r2", "pseudo_f", "pseudo_t2"):
        assert ours[key].tolist() == approx(theirs[key].tolist(), nan_ok=True)


def test_compare_includes_the_geometric_linkages():
    table = jl.compare(survey(), 3, metric="gower").table
    assert table.loc["ward", "r2"] == approx(jl.hierarchical(survey(), metric="gower").cut(3).r2)
    assert {"centroid", "median"} < set(table.index)


@pytest.mark.parametrize("options", [{}, {"trim": 0.1, "neighbors": 5}])
def test_types_take_a_range_of_columns(options):
    ranged, listed = (
        jl.hierarchical(survey(), metric="gower", types=types, **options).linkage
        for types in ({"income-hours": "ordinal"}, {"income": "ordinal", "hours": "ordinal"})
    )
    assert np.array_equal(ranged, listed)
