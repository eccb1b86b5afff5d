"""The summary says when one unscaled variable carries most of the distance."""

import numpy as np
import pandas as pd
import pytest
from pytest import approx

import julei as jl

X = np.random.default_rng(0).random((30, 4)) * [1, 12, 2, 1]
TABLE = pd.DataFrame(X, columns=["a", "big", "c", "d"])
WEIGHTS = np.array([2, 1, 0.5, 1])
FREQ = np.arange(30) % 3 + 1


def parts_by_definition(metric):
    rows = X.repeat(FREQ, axis=0)
    gaps = (rows[:, None] - rows).reshape(-1, 4)
    if metric == "chebyshev":
        terms = np.abs(gaps) * WEIGHTS
        return (terms * (terms == terms.max(axis=1, keepdims=True))).sum(axis=0)
    if metric == "oblique":
        gaps = gaps * np.sqrt(WEIGHTS)
        return (gaps * (gaps @ np.corrcoef(rows.T))).sum(axis=0)
    power = {"euclidean": 2, "sqeuclidean": 2, "cityblock": 1, "minkowski": 3}[metric]
    return (np.abs(gaps) ** power * WEIGHTS).sum(axis=0)


@pytest.mark.parametrize(
    "metric", ["euclidean", "sqeuclidean", "cityblock", "chebyshev", "minkowski", "oblique"]
)
def test_the_share_is_that_of_the_metric_s_terms(metric):
    p, parts = 3 if metric == "minkowski" else None, parts_by_definition(metric)
    found = jl.distances(TABLE, metric, p=p, variable_weights=WEIGHTS, freq=FREQ)
    assert found.space.dominant_variable == approx((1, parts[1] / parts.sum()))


@pytest.mark.parametrize(
    "method",
    [
        jl.distances,
        jl.hierarchical,
        jl.spanning_tree,
        lambda x, **how: jl.hierarchical(x, precluster=9, **how),
        lambda x, **how: jl.hierarchical(x, **how).cut(2),
        lambda x, **how: jl.kmeans(x, 2, **how),
        lambda x, **how: jl.kmeans_path(x, 3, **how),
        lambda x, **how: jl.fuzzy_cmeans(x, 2, **how),
        lambda x, **how: jl.fuzzy_equivalence(x, "euclidean", **how),
        lambda x, **how: jl.segment(x, 2, **how),
        lambda x, **how: jl.compare(x, 2, **how),
    ],
)
def test_every_summary_says_so_until_the_advice_is_followed(method):
    share = X.var(axis=0)[1] / X.var(axis=0).sum()
    assert f"big carries {share:.0%} of the distance" in repr(method(TABLE))
    assert 'scale="zscore"' in repr(method(TABLE))
    assert "carries" not in repr(method(TABLE, scale="zscore"))


@pytest.mark.parametrize("measure", ["max_min", "geometric_min"])
def test_measures_that_need_values_from_0_up_are_advised_the_range(measure):
    assert 'scale="range"' in repr(jl.fuzzy_equivalence(TABLE, measure))
    assert "carries" not in repr(jl.fuzzy_equivalence(TABLE, measure, scale="range"))


@pytest.mark.parametrize(
    ("data", "keywords"),
    [
        *((TABLE, {"metric": name}) for name in ("seuclidean", "mahalanobis", "lance", "gower")),
        (TABLE, {"columns": ["a", "d"]}),
        (TABLE, {"columns": ["a", "d"], "variable_weights": [100, 1]}),
        (TABLE, {"variable_weights": {"big": 0.01}}),
        (TABLE[["big"]].assign(level=1.5), {}),
    ],
)
def test_nothing_is_said_where_units_decide_nothing(data, keywords):
    assert "carries" not in repr(jl.distances(data, **keywords))


def test_a_large_table_with_gaps_is_judged_on_a_sample():
    x = np.random.default_rng(1).normal(size=(20_000, 3)) * [1, 1, 4] + 1e9
    x[::9, 0] = np.nan
    found = jl.kmeans(x, 2, missing="pairwise").space.dominant_variable
    assert found == approx((2, 16 / (17 + (8 / 9) ** 2)), abs=0.02)


def test_the_command_names_its_flag(julei, examples):
    status, out, _ = julei("hierarchical", examples / "us_arrests.csv", "-k", 2)
    assert status == 0
    assert "Assault carries 96% of the distance" in out
    assert "--scale zscore" in out
