"""A weight of 0 leaves the variable out, and other weights count in the statistics."""

from functools import partial
from typing import get_args

import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest
from pytest import approx

import julei as jl
from julei.hierarchy.linkage import Method
from julei.measure.metrics import MetricName
from julei.measure.scaling import Scale
from julei.measure.similarities import Measure

random = np.random.default_rng(0)
REST = pd.DataFrame(random.random((24, 4)) + np.eye(4)[np.arange(24) % 3], columns=list("abcd"))
NOISE = np.where(np.arange(24) % 5, 1000 * random.normal(size=24), np.nan)


def tree_by(method=None, **options):
    return partial(jl.hierarchical, method=method, **options)


METHODS = {
    **{
        name: tree_by(name, neighbors=4 if name in ("density", "twostage") else None)
        for name in get_args(Method)
    },
    **{
        name: tree_by(metric=name, p=3 if name == "minkowski" else None)
        for name in get_args(MetricName)
        if name != "jaccard"
    },
    **{name: tree_by(scale=name) for name in get_args(Scale)},
    **{
        f"fuzzy {name}": partial(jl.fuzzy_equivalence, measure=name)
        for name in get_args(Measure)
        if name != "jaccard"
    },
    **{f"kmeans {p}": partial(jl.kmeans, k=3, p=p) for p in (1, 2, 3, np.inf)},
    **{cost: partial(jl.segment, max_k=4, cost=cost) for cost in ("squared", "median", "absolute")},
    "trim": tree_by(trim=0.1, neighbors=4, scale="zscore"),
    "precluster": tree_by(precluster=10),
    "ordered": tree_by(ordered=True),
    "spanning_tree": jl.spanning_tree,
    "distances": jl.distances,
    "similarities": jl.similarities,
    "kmeans_path": partial(jl.kmeans_path, max_k=4),
    "leader": partial(jl.leader, radius=1),
    "fuzzy_cmeans": partial(jl.fuzzy_cmeans, k=3),
    "compare": partial(jl.compare, k=3, metric="cityblock"),
    "evaluate": partial(jl.evaluate, labels=np.arange(24) % 3, metric="chebyshev"),
}


def with_noise(rest):
    return pd.concat([rest.iloc[:, :1], pd.Series(NOISE, name="noise"), rest.iloc[:, 1:]], axis=1)


def assert_same(found, expected):
    ours, theirs = found.tables(), expected.tables()
    assert list(ours) == list(theirs)
    for key, table in theirs.items():
        pd.testing.assert_frame_equal(ours[key], table, check_exact=True)


@pytest.mark.parametrize("name", METHODS)
def test_a_weight_of_0_is_the_column_left_out(name):
    found = METHODS[name](with_noise(REST), variable_weights={"noise": 0})
    expected = METHODS[name](REST)
    assert_same(found, expected)
    if hasattr(expected, "cut"):
        assert_same(found.cut(3), expected.cut(3))
    if name in ("ward", "cityblock", "gower", "kmeans_path", "median"):
        assert_same(jl.choose_k(found), jl.choose_k(expected))


@pytest.mark.parametrize("metric", ["euclidean", "cityblock", "lance", "correlation", "jaccard"])
@pytest.mark.parametrize("missing", ["drop", "pairwise", "zero"])
def test_so_it_is_among_other_weights_and_gaps(metric, missing):
    rest = (REST > 0.5) * 1.0 if metric == "jaccard" else REST.copy()
    rest.iloc[::6, 2] = np.nan
    method = tree_by(metric=metric, missing=missing)
    found = method(with_noise(rest), variable_weights=[2, 0, 1, 3, 0.5])
    assert_same(found, method(rest, variable_weights=[2, 1, 3, 0.5]))


@pytest.mark.parametrize("column", [NOISE, np.nan, np.inf, "text"])
@pytest.mark.parametrize("weights", [{"noise": 0}, [1, 1, 1, 1, 0]])
def test_whatever_the_column_holds(column, weights):
    types = {"noise": "nominal", "a": "ordinal"}
    method = tree_by(metric="gower")
    found = method(REST.assign(noise=column), types=types, variable_weights=weights)
    assert_same(found, method(REST, types={"a": "ordinal"}))


@pytest.mark.parametrize("convert", [lambda x: x, pd.DataFrame.to_numpy])
def test_new_rows_may_hold_the_column(convert):
    data = convert(with_noise(REST))
    found = jl.kmeans(data, 3, p=1, variable_weights=[1, 0, 1, 1, 1])
    assert found.r2 == jl.kmeans(REST, 3, p=1).r2
    assert found.predict(data).tolist() == found.labels.tolist()


def test_dask_leaves_the_column_out_too():
    found = jl.kmeans(dd.from_pandas(with_noise(REST), 2), 3, variable_weights=[1, 0, 1, 1, 1])
    assert_same(found, jl.kmeans(dd.from_pandas(REST, 2), 3))


@pytest.mark.parametrize("p", [1, 2, 3, np.inf])
def test_other_weights_count_in_the_statistics_as_in_the_distance(p):
    weights = np.array([4, 1, 0.01, 2])
    stretched = REST * (weights if p == np.inf else weights ** (1 / p))
    for method in (tree_by(metric="minkowski", p=p), partial(jl.kmeans_path, max_k=3, p=p)):
        found, expected = method(REST, variable_weights=weights).cut(3), method(stretched).cut(3)
        assert found.within_ss == approx(expected.within_ss)
        assert found.principal_variances == approx(expected.principal_variances)


@pytest.mark.parametrize(
    ("metric", "p"), [("euclidean", None), ("cityblock", None), ("minkowski", 3)]
)
def test_across_gaps_a_weight_of_2_is_the_column_twice(metric, p):
    gappy = REST.mask(np.eye(24, 4, dtype=bool))
    measure = partial(jl.distances, metric=metric, p=p, missing="pairwise")
    twice = measure(gappy.assign(again=gappy["a"])).condensed
    assert measure(gappy, variable_weights={"a": 2}).condensed == approx(twice)


def test_between_variables_a_frequency_is_so_many_copies():
    freq, method = np.arange(24) % 3 + 1, tree_by(metric="cityblock", of="variables")
    copies = method(REST.loc[REST.index.repeat(freq)]).statistics["within_ss"]
    assert method(REST, freq=freq).statistics["within_ss"] == approx(copies)
