import numpy as np
import pandas as pd
import pytest
from pytest import approx
from scipy.spatial.distance import pdist, squareform
from sklearn import metrics

import julei as jl
from julei.compute import products
from tests.support import array_of, hard_inputs, holds

X = np.random.default_rng(0).normal(size=(40, 3))
LABELS = np.append(np.arange(39) % 4, 9)


@pytest.mark.parametrize("metric", ["euclidean", "cityblock"])
def test_equals_scikit_learn(metric, kernels):
    result = jl.evaluate(X, LABELS, metric=metric)
    assert result.silhouettes == approx(metrics.silhouette_samples(X, LABELS, metric=metric))
    assert result.pseudo_f == approx(metrics.calinski_harabasz_score(X, LABELS))
    assert result.davies_bouldin == approx(metrics.davies_bouldin_score(X, LABELS))
    assert jl.evaluate(jl.Distances.from_matrix(pdist(X, metric)), LABELS).silhouette == approx(
        result.silhouette
    )


def test_frequencies_act_as_copies():
    freq = np.arange(40) % 3
    indices = jl.evaluate(X, LABELS, freq=freq).tables()["indices"]
    assert indices.to_numpy() == approx(
        jl.evaluate(X.repeat(freq, axis=0), LABELS.repeat(freq)).tables()["indices"].to_numpy()
    )


def test_one_cluster_has_no_silhouette():
    assert np.isnan(jl.evaluate(X, [0] * 40).silhouette)


@hard_inputs("kmeans", "silhouette", "ch")
def test_hard_input(item):
    with holds(item):
        result = jl.evaluate(array_of(item), item["input"]["labels"])
        assert (result.pseudo_f if item["op"] == "ch" else result.silhouette) == approx(
            float(item["expected"]["value"])
        )


@hard_inputs("kmeans", "feature")
def test_the_hard_input_on_choosing_k(item):
    advice = jl.choose_k(jl.kmeans_path(array_of(item), 4), max_k=4)
    assert advice.k == advice.picks["silhouette"] == item["expected"]["k"]
    assert advice.values.loc[3, "silhouette"] == approx(item["expected"]["silhouette_at_3"])


def test_compare():
    result = jl.compare(X, 3)
    single, ward = (jl.hierarchical(X, method) for method in ("single", "ward"))
    table = result.table
    assert len(table) == 9
    assert result.agreement.loc["single", "ward"] == approx(
        metrics.adjusted_rand_score(single.cut(3).labels, ward.cut(3).labels)
    )
    assert table.loc["ward", "cophenetic_correlation"] == approx(ward.cophenetic_correlation)
    assert table.loc["ward", "silhouette"] == approx(
        metrics.silhouette_score(X, ward.cut(3).labels)
    )
    assert (
        table.loc["single", "dilation"]
        < table.loc["average", "dilation"]
        == 1
        < table.loc["complete", "dilation"]
    )
    assert "ward" not in jl.compare(X, 3, metric="cityblock").table.index


@pytest.mark.parametrize(("k", "v"), [(3, 2), (3, 70), (60, 2)])
@pytest.mark.parametrize("metric", ["euclidean", "sqeuclidean"])
def test_every_route_to_the_silhouette_agrees_with_the_matrix(k, v, metric, monkeypatch):
    random = np.random.default_rng(1)
    labels, freq = np.append(np.arange(299) % k, -1), random.integers(1, 3, 300)
    x = random.normal(size=(300, v))
    x[labels == 0] = 1e6 + x[labels == 0] / 100  # Where products of the rows would cancel
    x[labels == 1] += 1e6
    rows = np.repeat(np.arange(299), freq[:299])
    square = squareform(pdist(x[rows], metric))
    expected = metrics.silhouette_samples(square, labels[rows], metric="precomputed")
    for most in (10**9, 0):
        monkeypatch.setattr(products, "_MOST_MEASURED", most)
        found = jl.evaluate(x, labels, metric=metric, freq=freq).silhouettes
        assert found[rows] == approx(expected, rel=1e-9, abs=1e-12)


@pytest.mark.parametrize("labels", ["cluster", "kind"])
@pytest.mark.parametrize("fit", [jl.kmeans, jl.fuzzy_cmeans])
def test_labels_and_what_julei_wrote_are_not_variables(fit, labels, tmp_path):
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(30, 2)), columns=["x", "y"])
    jl.save(fit(frame.assign(kind=np.arange(30) % 3), 3, columns=["x", "y"]), tmp_path / "a.csv")
    written = jl.read(tmp_path / "a.csv")
    expected = jl.evaluate(frame, written[labels].to_numpy()).silhouette
    exclude = "kind" if labels == "cluster" else None
    assert jl.evaluate(written, labels, exclude=exclude).silhouette == approx(expected)
    if labels == "cluster":
        assert jl.evaluate(written.drop(columns="kind"), labels).silhouette == approx(expected)
