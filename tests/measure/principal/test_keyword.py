"""`components=`: each method must give what it gives on the scores themselves."""

import json
from functools import partial

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import julei as jl

RANDOM = np.random.default_rng(8)
X = RANDOM.normal(size=(45, 5)) + 3 * RANDOM.normal(size=(3, 5)).repeat(15, axis=0)
X = X * [1, 10, 100, 1, 1] + [0, 0, 0, 1e6, 0]
NEW = X[::2] + RANDOM.normal(size=(23, 5))
FOUND = jl.components(X, 2)
NEW_SCORES = (NEW - X.mean(axis=0)) / X.std(axis=0, ddof=1) @ FOUND.coefficients
METHODS = {
    "ward": jl.hierarchical,
    "average": partial(jl.hierarchical, method="average", metric="sqeuclidean"),
    "unit scores": partial(jl.hierarchical, metric="seuclidean"),
    "precluster": partial(jl.hierarchical, precluster=10),
    "spanning_tree": jl.spanning_tree,
    "kmeans": partial(jl.kmeans, k=3),
    "stopped": partial(jl.kmeans, k=3, init="first", max_iter=1),
    "kmeans_path": partial(jl.kmeans_path, max_k=3),
    "adaptive_kmeans": partial(jl.adaptive_kmeans, k=3),
    "leader": partial(jl.leader, radius=1.5),
    "fuzzy_cmeans": partial(jl.fuzzy_cmeans, k=3),
    "fuzzy_equivalence": partial(jl.fuzzy_equivalence, measure="euclidean"),
    "segment": partial(jl.segment, max_k=3),
}


@pytest.mark.parametrize("name", METHODS)
def test_a_method_clusters_the_scores(name, tmp_path):
    result, expected = METHODS[name](X, components=2), METHODS[name](FOUND.scores)
    assert "Principal components kept: 2 of 5" in repr(result)
    assert_allclose(result.tables()["loadings"], FOUND.loadings)
    if hasattr(result, "cut"):
        result, expected = result.cut(3), expected.cut(3)
    assert result.labels.tolist() == expected.labels.tolist()
    assert result.loss == pytest.approx(expected.loss)
    assert "eigenvalues" in result.tables()
    if name != "segment":
        jl.save(result, tmp_path / "model.json")
        for model in (result, jl.load(tmp_path / "model.json")):
            assert model.predict(NEW).tolist() == expected.predict(NEW_SCORES).tolist()


@pytest.mark.parametrize("name", ["ward", "kmeans"])
def test_centres_are_the_means_in_the_original_units(name):
    result = METHODS[name](X, components=2)
    result = result.cut(3) if name == "ward" else result
    means = pd.DataFrame(X).groupby(result.labels).mean()
    assert_allclose(result.tables()["centers_in_original_units"], means)


def test_given_centres_are_turned_into_scores():
    result = jl.kmeans(X, 3, init=X[:3], max_iter=0, components=2)
    expected = jl.kmeans(FOUND.scores, 3, init=FOUND.scores[:3], max_iter=0)
    assert_allclose(result.distances, expected.distances, atol=1e-8)


def test_trimming_finds_the_components_of_the_other_rows():
    tree = jl.hierarchical(X, components=2, trim=0.1, neighbors=4)
    rest = X[tree.cut(2).labels >= 0]
    assert_allclose(tree.tables()["loadings"], jl.components(rest, 2).loadings)


@pytest.mark.parametrize(
    "keywords",
    [{"of": "variables"}, {"metric": "cosine"}, {"variable_weights": [1, 2, 1, 1, 1]}],
)
def test_what_has_no_meaning_on_scores_is_refused(keywords):
    with pytest.raises(jl.InputError, match="`components=`"):
        jl.hierarchical(X, components=2, **keywords)


@pytest.mark.parametrize(
    ("keywords", "version"),
    [
        ({"scale": "zscore", "missing": "zero"}, 1),
        ({"components": 0.8}, 2),
        ({"missing": "median"}, 2),
        ({"scale": "row_zscore"}, 2),
        ({"metric": "spearman"}, 2),
    ],
)
def test_a_model_has_the_oldest_version_that_holds_it(keywords, version, tmp_path):
    result, path = jl.hierarchical(X, **keywords).cut(3), tmp_path / "model.json"
    jl.save(result, path)
    assert json.loads(path.read_text())["version"] == version
    assert jl.load(path).predict(NEW).tolist() == result.predict(NEW).tolist()


def test_each_damaged_entry_of_version_2_is_named(tmp_path):
    jl.save(jl.kmeans(X, 3, components=2, missing="mean"), path := tmp_path / "model.json")
    text = path.read_text()
    keys = [("fills",), ("components",), ("version",), ("metric", "origin"), ("metric", "stretch")]
    for *outer, key in [*keys, *(("components", key) for key in json.loads(text)["components"])]:
        for wrong in (None, "x", [1], [None] * 5):
            document = json.loads(text)
            (document[outer[0]] if outer else document)[key] = wrong
            path.write_text(json.dumps(document))
            with pytest.raises(jl.InputError, match="is damaged"):
                jl.load(path)
