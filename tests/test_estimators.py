import inspect
import subprocess
import sys

import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy.spatial.distance import cdist
from sklearn.datasets import make_blobs
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import adjusted_rand_score, silhouette_score
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils import estimator_checks

import julei as jl
from julei.estimators import Breaks, FuzzyCMeans, Hierarchical, KMeans

X, Y = make_blobs(90, centers=[[0, 0], [10, 0], [0, 10]], random_state=0)
FUNCTIONS = {
    Hierarchical: jl.hierarchical,
    KMeans: jl.kmeans,
    FuzzyCMeans: jl.fuzzy_cmeans,
    Breaks: jl.breaks,
}
clusterers = pytest.mark.parametrize("kind", [Hierarchical, KMeans, FuzzyCMeans])


@estimator_checks.parametrize_with_checks([kind() for kind in FUNCTIONS])
def test_the_checks_of_scikit_learn(estimator, check):
    check(estimator)


@pytest.mark.filterwarnings("ignore:X .* feature names")  # The checks provoke it.
@pytest.mark.parametrize("kind", FUNCTIONS)
def test_the_checks_on_names_that_scikit_learn_runs_only_on_its_own(kind):
    checks = [estimator_checks.check_dataframe_column_names_consistency]
    if hasattr(kind, "transform"):
        checks += [
            estimator_checks.check_transformer_get_feature_names_out_pandas,
            estimator_checks.check_set_output_transform_pandas,
        ]
    for check in checks:
        check(kind.__name__, kind())


@pytest.mark.parametrize(("kind", "function"), FUNCTIONS.items())
def test_the_parameters_are_the_functions(kind, function):
    own = {name: each.default for name, each in inspect.signature(kind).parameters.items()}
    theirs = {name: each.default for name, each in inspect.signature(function).parameters.items()}
    own["seed"], theirs["seed"] = own.pop("random_state", 0), theirs.get("seed", 0)
    for name in ("n_clusters", "height", "min_size"):
        own.pop(name, None)
    for name in ("data", "values", "k", "max_k", "of", "rmsstd", "columns", "freq", "progress"):
        theirs.pop(name, None)
    for name in ("exclude", "na", "sort"):  # An estimator uses every cell, in the order given.
        theirs.pop(name, None)
    assert own == theirs


def test_each_gives_its_functions_answer():
    shared, freq = {"scale": "range", "variable_weights": [1, 3]}, np.arange(90) % 4
    for estimator, expected in [
        (
            Hierarchical(7, method="average", **shared),
            jl.hierarchical(X, "average", freq=freq, **shared).cut(7),
        ),
        (
            KMeans(7, n_init=1, random_state=5, **shared),
            jl.kmeans(X, 7, n_init=1, seed=5, freq=freq, **shared),
        ),
        (FuzzyCMeans(4, m=1.5, **shared), jl.fuzzy_cmeans(X, 4, m=1.5, freq=freq, **shared)),
    ]:
        assert np.array_equal(estimator.fit_predict(X, freq=freq), expected.labels)
        assert np.array_equal(estimator.predict(X + 1), expected.predict(X + 1))


def test_breaks_classes_each_column_by_itself():
    expected = [jl.breaks(column, 4, cost="median").cut(4) for column in X.T]
    fitted = Breaks(4, cost="median").fit(X)
    assert np.array_equal(fitted.transform(X).T, [each.labels for each in expected])
    assert np.array_equal(fitted.bounds_, [each.bounds for each in expected])
    assert np.array_equal(Breaks(4, cost="median").fit(X[:, :1]).labels_, expected[0].labels)


@pytest.mark.parametrize("estimator", [*(KMeans(3, p=p) for p in (1, 2, np.inf)), FuzzyCMeans(3)])
def test_transform_measures_to_the_centres_and_score_is_minus_the_loss(estimator):
    estimator.fit(X)
    expected = cdist(X, estimator.cluster_centers_, "minkowski", p=getattr(estimator, "p", 2))
    assert estimator.transform(X) == pytest.approx(expected)
    assert estimator.score(X) == pytest.approx(-estimator.inertia_)


def test_a_tree_is_cut_at_a_height_or_where_choose_k_advises():
    assert Hierarchical(None, height=20).fit(X).n_clusters_ == 3
    assert Hierarchical(None).fit(X).n_clusters_ == 3
    with pytest.raises(jl.InputError, match="n_clusters=None"):
        Hierarchical(height=20).fit(X)


def test_a_tree_of_precomputed_distances_or_of_preclusters():
    for estimator, data in [
        (Hierarchical(3, metric="precomputed"), cdist(X, X)),
        (Hierarchical(3, precluster=12), X),
    ]:
        assert adjusted_rand_score(estimator.fit_predict(data), Y) == 1
    assert not hasattr(Hierarchical(metric="precomputed"), "predict")


@pytest.mark.parametrize("table", [pd.DataFrame, pl.DataFrame])
def test_a_table_keeps_its_names_and_categories(table):
    data = table({"size": [1.0, 2.0, 1.5, 2.5], "kind": list("aabb")})
    fitted = Hierarchical(metric="gower", variable_weights={"kind": 5}).fit(data)
    assert fitted.feature_names_in_.tolist() == ["size", "kind"]
    assert fitted.predict(data).tolist() == [0, 0, 1, 1]
    with pytest.raises(jl.InputError, match="do not hold numbers: 'kind'"):
        KMeans(2).fit(data)


def test_rows_with_gaps_are_left_out_on_request():
    data = np.vstack([X, [np.nan, 1]])
    fitted = KMeans(3, missing="drop").fit(data)
    assert fitted.labels_[-1] == fitted.predict(data)[-1] == -1
    assert fitted.score(data) == pytest.approx(-fitted.inertia_)


@clusterers
def test_a_grid_search_over_a_pipeline_finds_the_number_of_clusters(kind):
    def silhouette(pipeline, X, y=None):
        return silhouette_score(X, pipeline.predict(X))

    grid = {f"{kind.__name__.lower()}__n_clusters": [2, 3, 4]}
    search = GridSearchCV(make_pipeline(StandardScaler(), kind()), grid, scoring=silhouette, cv=3)
    assert list(search.fit(X).best_params_.values()) == [3]


@pytest.mark.parametrize("kind", [KMeans, FuzzyCMeans, Breaks])
def test_as_a_step_before_a_classifier(kind):
    pipeline = make_pipeline(kind(), LogisticRegression()).set_output(transform="pandas")
    search = GridSearchCV(pipeline, {f"{kind.__name__.lower()}__n_clusters": [1, 3]}, cv=3)
    assert search.fit(pd.DataFrame(X, columns=["a", "b"]), Y).best_score_ > 0.95


def test_without_scikit_learn_the_error_says_what_to_do(tmp_path):
    (tmp_path / "sklearn.py").write_text("raise ModuleNotFoundError")
    command = [sys.executable, "-c", "import julei.estimators"]
    last = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True).stderr.splitlines()
    assert last[-1].endswith('needs the extra `sklearn`: run pip install "scikit-learn>=1.10"')


@pytest.mark.parametrize(("k", "v", "p"), [(3, 1, 2), (5, 70, 2), (30, 3, 2), (4, 9, 1)])
def test_new_rows_are_measured_alike_in_every_tile(k, v, p):
    old, new = np.split(np.random.default_rng(k).normal(size=(701, v)), [100])
    model = KMeans(k, p=p, algorithm="lloyd", n_init=1, missing="drop").fit(old)
    expected = cdist(new, model.cluster_centers_, "minkowski", p=p)
    new[7, 0] = expected[7] = np.nan
    assert model.transform(new) == pytest.approx(expected, nan_ok=True)
    assert (np.delete(model.predict(new) - expected.argmin(axis=1), 7) == 0).all()
    assert model.score(new) == pytest.approx(-np.nansum(expected.min(axis=1) ** p))


@pytest.mark.parametrize("method", ["predict", "transform", "score"])
@pytest.mark.parametrize(("value", "words"), [(np.nan, "NaN"), (np.inf, "inf"), (1e80, "reach")])
def test_a_new_value_that_cannot_be_measured_is_refused(method, value, words):
    with pytest.raises(ValueError, match=words):
        getattr(KMeans(3).fit(X), method)([[0.0, 1.0], [value, 1.0]])
